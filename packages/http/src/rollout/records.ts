import {
  EnforcementMode,
  EnforceOutcome,
  ExposureCounts,
  ObjectionCause,
  OptionalText,
  Stage
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { EndRecord, RuleName, WorkloadName } from "../analysis/records.js"
import { LabelSummary } from "../wire/common.js"

const hostMode = {
  workload: WorkloadName,
  mode: EnforcementMode,
  revert: Schema.NullOr(Schema.Struct({ mode: EnforcementMode, at: Schema.String }))
}

const Objections = Schema.Array(Schema.Struct({ cause: ObjectionCause, reason: Schema.String }))

const LostTraffic = Schema.Struct({
  direction: Schema.Literal("inbound", "outbound"),
  peer: EndRecord,
  proto: Schema.Int,
  port: Schema.NullOr(Schema.Int),
  isManagement: Schema.Boolean,
  connections: Schema.Int,
  lastSeen: Schema.String
})

export const EnforceRecord = Schema.Struct({
  counts: Schema.Record({ key: EnforceOutcome, value: Schema.Int }),
  hosts: Schema.Array(
    Schema.Struct({
      ...hostMode,
      outcome: EnforceOutcome,
      formerMode: EnforcementMode,
      objections: Objections,
      caveats: Schema.Array(Schema.String),
      hoursObserved: Schema.NullOr(Schema.Number),
      lostTraffic: Schema.Array(LostTraffic)
    })
  )
})

const appliedMode = { ...hostMode, isApplied: Schema.Boolean }

export const ConfirmRecord = Schema.Struct({
  hosts: Schema.Array(Schema.Struct({ ...appliedMode, isConfirmed: Schema.Boolean }))
})

export const StatusRecord = Schema.Struct({
  total: Schema.Int,
  numApplied: Schema.Int,
  hosts: Schema.Array(Schema.Struct(appliedMode))
})

const listing = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct({ total: Schema.Int, listed: Schema.Array(Schema.Struct(fields)) })

const progress = {
  total: Schema.Int,
  stages: Schema.Record({ key: Stage, value: Schema.Int }),
  enforcedPercent: Schema.Int,
  numReady: Schema.Int
}

const reportedHost = { ...hostMode, application: OptionalText }
const CheckedHosts = listing({
  ...reportedHost,
  hoursObserved: Schema.Number,
  objections: Objections,
  lostTraffic: Schema.Array(LostTraffic)
})

const Rules = listing({
  rule: RuleName,
  action: Schema.Literal("allow", "deny", "override_deny"),
  description: OptionalText,
  from: Schema.String,
  to: Schema.String,
  services: Schema.String,
  text: Schema.String,
  hits: Schema.Int,
  lastUsed: OptionalText
})

export const ReportRecord = Schema.Struct({
  orgName: Schema.String,
  generatedAt: Schema.String,
  mode: Schema.Literal("selective", "full"),
  flowsSince: OptionalText,
  unansweredRegions: Schema.Array(Schema.String),
  estate: Schema.Struct(progress),
  applications: listing({ name: OptionalText, labels: Schema.Array(LabelSummary), ...progress }),
  ready: CheckedHosts,
  notReady: Schema.Struct({
    ...CheckedHosts.fields,
    causes: Schema.Array(Schema.Struct({ cause: ObjectionCause, numHosts: Schema.Int }))
  }),
  onTrial: listing(reportedHost),
  silent: listing({
    workload: WorkloadName,
    application: OptionalText,
    cause: Schema.Literal("not_heard", "no_flows"),
    isManaged: Schema.Boolean,
    since: OptionalText
  }),
  rules: Schema.NullOr(Schema.Struct({ unused: Rules, used: Rules })),
  ransomware: Schema.NullOr(
    Schema.Struct({
      coveragePercent: Schema.Number,
      estateCoveragePercent: Schema.Number,
      history: Schema.Array(
        Schema.Struct({
          date: Schema.String,
          workloads: Schema.Int,
          coveragePercent: Schema.Number,
          byExposure: ExposureCounts
        })
      )
    })
  )
})

export const KeyRecord = Schema.Struct({
  activationCode: OptionalText,
  command: Schema.String,
  installCommand: OptionalText,
  serverUrl: Schema.String,
  caFingerprint: OptionalText,
  expiresAt: Schema.String,
  labels: Schema.Array(LabelSummary),
  workload: Schema.NullOr(WorkloadName),
  warning: OptionalText
})
