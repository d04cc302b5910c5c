// The report as one page, which needs no script, no other file and no network.
import { Stage } from "@firebreak/core/internal"
import { counted } from "../analysis/text.js"
import { minuteText, observedText, revertText } from "../rollout/enforceReport.js"
import { bar, legend, type Part, percentPlot, ring, stackedPlot } from "./charts.js"
import { type Content, type Markup, markup } from "./markup.js"
import {
  applicationName,
  causeNames,
  type Day,
  exposures,
  figure,
  percentText,
  type Progress,
  reasonsOf,
  type Report,
  type Rule,
  silenceOf,
  stageNames
} from "./model.js"
import { style } from "./style.js"

type Column<Row> = readonly [heading: string, look: string, cell: (row: Row) => Content]

const table = <Row>(
  { total, listed }: { readonly total: number; readonly listed: ReadonlyArray<Row> },
  columns: ReadonlyArray<Column<Row>>
): Content =>
  total > 0 &&
  markup`<div class="scroll"><table>
<thead><tr>${columns.map(([heading, look]) => markup`<th scope="col"${look === "number" && markup` class="number"`}>${heading}</th>`)}</tr></thead>
<tbody>${listed.map((row) => markup`<tr>${columns.map(([, look, cell]) => markup`<td class="${look}">${cell(row)}</td>`)}</tr>\n`)}</tbody>
</table></div>${total > listed.length && markup`<p class="more">And ${figure(total - listed.length)} more.</p>`}`

const section = (title: string, lead: string, content: Content): Markup =>
  markup`<section><h2>${title}</h2><p>${lead}</p>${content}</section>\n`

const dateText = (time: string, dateStyle: "long" | "medium" = "long"): string =>
  new Date(time).toLocaleDateString("en-GB", { dateStyle, timeZone: "UTC" })

const stagesOf = ({ stages }: Progress): Array<Part> =>
  Stage.literals.map((key) => ({ key, name: stageNames[key], count: stages[key] }))

const hostColumns: ReadonlyArray<Column<Pick<Report["silent"]["listed"][number], "workload" | "application">>> = [
  ["Host", "name", ({ workload }) => workload.name],
  ["Application", "short", ({ application }) => applicationName(application)]
]

const summary = ({ estate, ready, silent, rules, ransomware, mode }: Report): Markup => {
  const enforced = estate.stages.full + estate.stages.selective
  const figures = [
    [figure(ready.total), `${ready.total === 1 ? "host" : "hosts"} ready for ${mode} enforcement`],
    ...(ransomware ? [[percentText(ransomware.estate_coverage_percent), "ransomware coverage, whole estate"]] : []),
    ...(rules
      ? [[`${figure(rules.used.total)} of ${figure(rules.unused.total + rules.used.total)}`, "rules in use"]]
      : []),
    [figure(silent.total), silent.total === 1 ? "silent host" : "silent hosts"]
  ]
  return markup`<section class="summary">${ring(stagesOf(estate), `${estate.enforced_percent}%`, "enforced")}<div>
<h2>${figure(enforced)} of ${counted(estate.total, "host")} ${enforced === 1 ? "enforces" : "enforce"} policy</h2>${legend(stagesOf(estate))}
<dl>${figures.map(([value = "", name = ""]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl></div></section>\n`
}

const applications = ({ applications: all }: Report): Content =>
  all.total > 0 &&
  section(
    "Progress by application",
    "Every host counts, with an agent or without. The applications with the most hosts left come first.",
    table(all, [
      ["Application", "name", ({ name }) => applicationName(name)],
      ["Hosts by mode", "chart", (row) => bar(stagesOf(row))],
      ["Enforced", "number", (row) => `${row.enforced_percent}%`],
      ["Hosts", "number", ({ total }) => figure(total)],
      ["No agent", "number", ({ stages }) => figure(stages.unmanaged)],
      ["Ready", "number", (row) => figure(row.num_ready)]
    ])
  )

const exposureNames = { critical: "Critical", high: "High", medium: "Medium", low: "Low", fully_protected: "Protected" }

const exposuresOf = (day: Day): Array<Part> =>
  exposures.map((key) => ({ key, name: exposureNames[key], count: day.by_exposure[key] }))

const ransomwareTrend = ({ ransomware }: Report): Content => {
  const [first, last] = [ransomware?.history.at(0), ransomware?.history.at(-1)]
  if (!ransomware || !first || !last) return null
  const { history, coverage_percent: percent } = ransomware
  const title = "Ransomware exposure"
  if (history.every(({ workloads }) => workloads === 0))
    return section(title, "No server has an agent yet, so none is protected.", null)
  const change =
    percentText(first.coverage_percent) === percentText(percent)
      ? ""
      : `, ${percent > first.coverage_percent ? "up" : "down"} from ${percentText(first.coverage_percent)} on ${dateText(first.date)}`
  const [coverage, byExposure] = [
    "Coverage of the servers with an agent",
    "Servers with an agent, by their worst open port"
  ]
  const lead = `Coverage is how well policy shuts the ports that ransomware spreads through. It is ${percentText(percent)} on the servers with an agent${change}. Over the whole estate it is ${percentText(ransomware.estate_coverage_percent)}.`
  if (history.length === 1) {
    const today = exposuresOf(last)
    return section(
      title,
      `${lead} The record starts today, so there is no trend yet.`,
      markup`<div class="today"><h3>${byExposure}</h3>${bar(today)}${legend(today)}</div>`
    )
  }
  return section(
    title,
    lead,
    markup`<div class="pair">
<div><h3>${coverage}</h3>${percentPlot(
      coverage,
      history.map((day) => ({ date: day.date, percent: day.coverage_percent }))
    )}</div>
<div><h3>${byExposure}</h3>${stackedPlot(
      byExposure,
      history.map((day) => ({ date: day.date, parts: exposuresOf(day) }))
    )}${legend(exposuresOf(last))}</div></div>`
  )
}

const readiness = ({ ready, not_ready: notReady, on_trial: onTrial, mode }: Report): Content => [
  onTrial.total > 0 &&
    section(
      "On trial",
      "These hosts return to their former mode unless somebody confirms the new one.",
      table(onTrial, [
        ...hostColumns,
        ["Mode", "short", (host) => host.mode.replace("_", " ")],
        ["Unless confirmed", "soft", (host) => revertText(host).replace("_", " ")]
      ])
    ),
  section(
    `Ready for ${mode} enforcement`,
    ready.total === 0
      ? "No host is waiting."
      : `${counted(ready.total, "host")} would lose none of the recorded traffic, and could still be managed.`,
    table(ready, [
      ...hostColumns,
      ["Mode", "short", (host) => host.mode.replace("_", " ")],
      ["Observed", "number", (host) => observedText(host.hours_observed)]
    ])
  ),
  notReady.total > 0 &&
    section(
      "Not ready yet",
      `Enforcing is not yet safe on ${counted(notReady.total, "host")} with an agent. A host may have several reasons.`,
      [
        table({ total: notReady.causes.length, listed: notReady.causes }, [
          ["Reason", "name", ({ cause }) => causeNames[cause]],
          [
            "Share of these hosts",
            "chart",
            ({ cause, num_hosts: count }) => bar([{ key: "cause", name: causeNames[cause], count }], notReady.total)
          ],
          ["Hosts", "number", (row) => figure(row.num_hosts)]
        ]),
        markup`<h3>Host by host</h3>`,
        table(notReady, [...hostColumns, ["Why", "soft", reasonsOf]])
      ]
    )
]

const silence = ({ silent }: Report): Markup =>
  section(
    "Silent hosts",
    silent.total === 0
      ? "Every agent is heard, and every host has traffic."
      : "They may be gone, or their traffic may be going unrecorded.",
    table(silent, [...hostColumns, ["Why", "soft", silenceOf]])
  )

const ruleColumns: ReadonlyArray<Column<Rule>> = [
  [
    "Rule",
    "rule",
    ({ rule, description }) =>
      markup`<b>${description ?? rule.name}</b>${description !== null && markup`<small>${rule.name}</small>`}`
  ],
  ["Action", "short", ({ action }) => markup`<span class="tag ${action}">${action.replace("_", " ")}</span>`],
  [
    "Traffic",
    "traffic",
    ({ from, to, services }) => markup`${from} <span class="soft">→</span> ${to}<small>${services}</small>`
  ]
]

const ruleUse = ({ rules }: Report): Content =>
  rules !== null && [
    rules.unused.total > 0 &&
      section(
        "Unused rules",
        "No recorded connection matched these. An allow may no longer be needed, while an unused deny still guards.",
        table(rules.unused, ruleColumns)
      ),
    rules.used.total > 0 &&
      section(
        "Rules in use",
        "A hit is a recorded connection that the rule settles. The busiest come first.",
        table(rules.used, [
          ...ruleColumns,
          ["Hits", "number", ({ hits }) => figure(hits)],
          ["Last use", "number", (rule) => rule.last_used && dateText(rule.last_used, "medium")]
        ])
      )
  ]

export const asHtml = (report: Report): string => {
  const { org_name: name, generated_at: time, flows_since: since } = report
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${name}: segmentation report, ${dateText(time)}</title><style>${style}</style></head>
<body><header><p class="kicker">Segmentation report</p><h1>${name}</h1>
<p>${dateText(time)} · ${since === null ? "No traffic is recorded" : `From the traffic since ${dateText(since)}`}</p></header>
<main>${[summary, applications, ransomwareTrend, readiness, silence, ruleUse].map((part) => part(report))}</main>
<footer>Made by Firebreak at ${minuteText(time)} UTC. A host in full enforcement blocks all that no rule allows, and one in selective
enforcement blocks what a rule denies. In visibility only, it reports its traffic and blocks nothing.</footer></body></html>
`.text
}
