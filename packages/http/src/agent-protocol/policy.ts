import { HostEntry, HostIpTablesRule, HostPolicy, type SourceRule } from "@firebreak/core/schemas"
import { Schema } from "effect"
import { RefShape, written } from "../wire/forms.js"
import { hrefOf } from "../wire/hrefs.js"

const RuleRef = written<SourceRule>(RefShape, ({ kind, id, ruleSet }, { orgId }) => ({
  href: hrefOf({ orgId, version: "active" }, { kind, id }, ruleSet)
}))

const Entries = Schema.Array(Schema.Struct({ ...HostEntry.fields, rule: Schema.NullOr(RuleRef) }))

export const HostPolicyRecord = Schema.Struct({
  ...HostPolicy.fields,
  inbound: Entries,
  outbound: Entries,
  ipTablesRules: Schema.Array(Schema.Struct({ ...HostIpTablesRule.fields, rule: RuleRef }))
})
