import { atOnce, Stage, writeCsv } from "@firebreak/core/internal"
import { exposures, type Progress, reasonsOf, type Report, type Rule, silenceOf } from "./model.js"

// One table holds all the lists, so that any reader of CSV takes it. A filter on the first column gives each of them.
const columns = [
  "section",
  "name",
  "application",
  "mode",
  "detail",
  "time",
  "hosts",
  "percent",
  ...Stage.literals,
  "ready",
  "hours_observed",
  "action",
  "hits",
  ...exposures
] as const

type Row = Partial<Record<(typeof columns)[number], string | number | null>>

const progressRow = ({ total, stages, enforced_percent: percent, num_ready: ready }: Progress): Row => ({
  hosts: total,
  percent,
  ...stages,
  ready
})

const hostRow = (section: string, host: Report["ready"]["listed"][number]): Row => ({
  section,
  name: host.workload.name,
  application: host.application,
  mode: host.mode,
  detail: reasonsOf(host),
  hours_observed: host.hours_observed
})

const ruleRow = (section: string, { rule, action, text, hits, last_used: time }: Rule): Row => ({
  section,
  name: rule.name,
  detail: text,
  time,
  action,
  hits
})

const rowsOf = (report: Report): Array<Row> => [
  { section: "estate", name: report.org_name, time: report.generated_at, ...progressRow(report.estate) },
  ...report.applications.listed.map((row) => ({
    section: "application",
    name: row.name,
    application: row.name,
    ...progressRow(row)
  })),
  ...report.on_trial.listed.map(({ workload, application, mode, revert }) => ({
    section: "on_trial",
    name: workload.name,
    application,
    mode,
    detail: `Returns to ${revert?.mode}`,
    time: revert?.at ?? null
  })),
  ...report.ready.listed.map((host) => hostRow("ready", host)),
  ...report.not_ready.listed.map((host) => hostRow("not_ready", host)),
  ...report.silent.listed.map((host) => ({
    section: "silent",
    name: host.workload.name,
    application: host.application,
    detail: silenceOf(host),
    time: host.since
  })),
  ...(report.rules?.unused.listed ?? []).map((rule) => ruleRow("unused_rule", rule)),
  ...(report.rules?.used.listed ?? []).map((rule) => ruleRow("used_rule", rule)),
  ...(report.ransomware?.history ?? []).map((day) => ({
    section: "ransomware",
    time: day.date,
    hosts: day.workloads,
    percent: day.coverage_percent,
    ...day.by_exposure
  }))
]

export const asCsv = (report: Report): string => {
  const rows = rowsOf(report).map((row) => columns.map((column) => row[column] ?? ""))
  return Buffer.concat(atOnce(writeCsv([columns, ...rows]))).toString()
}
