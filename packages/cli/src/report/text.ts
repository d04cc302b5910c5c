import { Stage } from "@firebreak/core/internal"
import { counted, printable, table } from "../analysis/text.js"
import { andMore, minuteText, observedText, revertText } from "../rollout/enforceReport.js"
import {
  applicationName,
  type Day,
  exposures,
  figure,
  type Progress,
  reasonsOf,
  type Report,
  type Rule,
  silenceOf,
  stageNames
} from "./model.js"

const section = <Row>(
  title: string,
  { total, listed }: { readonly total: number; readonly listed: ReadonlyArray<Row> },
  header: ReadonlyArray<string>,
  cellsOf: (row: Row) => ReadonlyArray<string>
): Array<string> =>
  total === 0
    ? []
    : [
        [`${title}: ${figure(total)}`, table([header, ...listed.map(cellsOf)]), ...andMore(total, listed.length)].join(
          "\n"
        )
      ]

const progressCells = ({ total, stages, enforced_percent: percent, num_ready: ready }: Progress): Array<string> => [
  figure(total),
  `${percent}%`,
  ...Stage.literals.map((stage) => figure(stages[stage])),
  figure(ready)
]

const ruleCells = ({ rule, action, from, to, services }: Rule): Array<string> => [
  rule.name ?? "",
  action,
  from,
  to,
  services
]
const ruleHeader = ["IN", "ACTION", "FROM", "TO", "SERVICES"]

const ransomwareSection = ({ ransomware }: Report): Array<string> => {
  if (ransomware === null) return []
  const { coverage_percent: managed, estate_coverage_percent: estate, history } = ransomware
  const cellsOf = ({ date, coverage_percent: percent, by_exposure: counts }: Day): Array<string> => [
    date,
    `${percent}%`,
    ...exposures.map((exposure) => figure(counts[exposure]))
  ]
  const weekly = history.filter((_, index) => (history.length - 1 - index) % 7 === 0).slice(-8)
  const header = ["DATE", "COVERAGE", "CRITICAL", "HIGH", "MEDIUM", "LOW", "PROTECTED"]
  const title = `Ransomware coverage: ${managed}% of the managed servers, and ${estate}% of the whole estate`
  return [`${title}\n${table([header, ...weekly.map(cellsOf)])}`]
}

export const asText = (report: Report): string => {
  const { estate, rules, flows_since: since, mode } = report
  const stages = Stage.literals.map((stage) => stageNames[stage].toUpperCase())
  const named = (host: Pick<Report["silent"]["listed"][number], "workload" | "application">): Array<string> => [
    host.workload.name,
    applicationName(host.application)
  ]
  const enforced = figure(estate.stages.full + estate.stages.selective)
  const flows = since === null ? "No flows are recorded" : `The flows go back to ${since.slice(0, 10)}`
  return [
    printable(
      `${report.org_name}: ${enforced} of ${counted(estate.total, "host")} enforced (${estate.enforced_percent}%). ${flows}.`
    ),
    ...section("Applications", report.applications, ["APPLICATION", "HOSTS", "ENFORCED", ...stages, "READY"], (row) => [
      applicationName(row.name),
      ...progressCells(row)
    ]),
    ...section("On trial", report.on_trial, ["HOST", "APPLICATION", "MODE", "UNLESS CONFIRMED"], (host) => [
      ...named(host),
      host.mode,
      revertText(host)
    ]),
    ...section(`Ready for ${mode} enforcement`, report.ready, ["HOST", "APPLICATION", "MODE", "OBSERVED"], (host) => [
      ...named(host),
      host.mode,
      observedText(host.hours_observed)
    ]),
    ...section("Not ready", report.not_ready, ["HOST", "APPLICATION", "WHY"], (host) => [
      ...named(host),
      reasonsOf(host)
    ]),
    ...section("Silent hosts", report.silent, ["HOST", "APPLICATION", "WHY"], (host) => [
      ...named(host),
      silenceOf(host)
    ]),
    ...(rules === null
      ? []
      : [
          ...section("Unused rules", rules.unused, ruleHeader, ruleCells),
          ...section("Rules in use", rules.used, ["HITS", "LAST USE (UTC)", ...ruleHeader], (rule) => [
            figure(rule.hits),
            minuteText(rule.last_used ?? ""),
            ...ruleCells(rule)
          ])
        ]),
    ...ransomwareSection(report)
  ].join("\n\n")
}
