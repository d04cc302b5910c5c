import { ObjectionCause, Stage } from "@firebreak/core/internal"
import { Schema } from "effect"
import { OptionalText } from "../client/names.js"
import { hostMode, Loss, minuteText, Objections, trafficText } from "../rollout/enforceReport.js"

const listing = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct({ total: Schema.Number, listed: Schema.Array(Schema.Struct(fields)) })

const Progress = Schema.Struct({
  total: Schema.Number,
  stages: Schema.Record({ key: Stage, value: Schema.Number }),
  enforced_percent: Schema.Number,
  num_ready: Schema.Number
})
export type Progress = typeof Progress.Type

const host = { ...hostMode, application: OptionalText }
const Hosts = listing({
  ...host,
  hours_observed: Schema.Number,
  objections: Objections,
  lost_traffic: Schema.Array(Loss)
})

const Rules = listing({
  rule: Schema.Struct({ name: OptionalText }),
  action: Schema.String,
  description: OptionalText,
  from: Schema.String,
  to: Schema.String,
  services: Schema.String,
  text: Schema.String,
  hits: Schema.Number,
  last_used: OptionalText
})
export type Rule = (typeof Rules.Type)["listed"][number]

export const exposures = ["critical", "high", "medium", "low", "fully_protected"] as const

const Day = Schema.Struct({
  date: Schema.String,
  workloads: Schema.Number,
  coverage_percent: Schema.Number,
  by_exposure: Schema.Record({ key: Schema.Literal(...exposures), value: Schema.Number })
})
export type Day = typeof Day.Type

export const Report = Schema.Struct({
  org_name: Schema.String,
  generated_at: Schema.String,
  mode: Schema.String,
  flows_since: OptionalText,
  estate: Progress,
  applications: listing({ name: OptionalText, ...Progress.fields }),
  ready: Hosts,
  not_ready: Schema.Struct({
    ...Hosts.fields,
    causes: Schema.Array(Schema.Struct({ cause: ObjectionCause, num_hosts: Schema.Number }))
  }),
  on_trial: listing(host),
  silent: listing({
    workload: hostMode.workload,
    application: OptionalText,
    cause: Schema.Literal("not_heard", "no_flows"),
    is_managed: Schema.Boolean,
    since: OptionalText
  }),
  rules: Schema.NullOr(Schema.Struct({ unused: Rules, used: Rules })),
  ransomware: Schema.NullOr(
    Schema.Struct({
      coverage_percent: Schema.Number,
      estate_coverage_percent: Schema.Number,
      history: Schema.Array(Day)
    })
  )
})
export type Report = typeof Report.Type

export const stageNames: Readonly<Record<typeof Stage.Type, string>> = {
  full: "Full",
  selective: "Selective",
  visibility_only: "Visibility only",
  inactive: "Agent inactive",
  unmanaged: "No agent"
}

export const causeNames: Readonly<Record<typeof ObjectionCause.Type, string>> = {
  unmanaged: "No agent",
  offline: "Agent not heard",
  suspended: "Agent suspended",
  quarantined: "In quarantine",
  policy_failed: "Policy failed to apply",
  policy_staged: "Policy is staged",
  little_evidence: "Too little evidence",
  region_unanswered: "A region did not respond",
  management_lost: "Would lose management access",
  no_management_rule: "No rule for management access",
  blocks_traffic: "Would block traffic in use",
  breaks_assertion: "Would break an assertion"
}

export const applicationName = (name: string | null): string => name ?? "(no application)"

export const figure = (count: number): string => count.toLocaleString("en")

export const percentText = (percent: number): string => `${Math.floor(percent)}%`

export const reasonsOf = ({ objections, lost_traffic: [loss] }: Report["ready"]["listed"][number]): string =>
  [...objections.map(({ reason }) => `${reason}.`), ...(loss ? [`For example, ${trafficText(loss)}.`] : [])].join(" ")

export const silenceOf = ({ since, is_managed: isManaged }: Report["silent"]["listed"][number]): string =>
  since === null ? `No flows${isManaged ? "" : ", and no agent"}` : `Agent not heard since ${minuteText(since)} UTC`
