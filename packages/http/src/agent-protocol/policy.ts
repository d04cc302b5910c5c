import type { PolicyAnswer } from "@firebreak/core"
import {
  AddressSetChange,
  derived,
  HostEntry,
  HostIpTablesRule,
  HostPolicy,
  type SourceRule,
  WithheldRule
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { RefShape, written } from "../wire/forms.js"
import { hrefOf, type Place } from "../wire/hrefs.js"
import { JsonBytes } from "../wire/JsonBytes.js"
import { writerOf } from "../wire/write.js"

const RuleRef = written<SourceRule>(RefShape, ({ kind, id, ruleSet }, { orgId }) => ({
  href: hrefOf({ orgId, version: "active" }, { kind, id }, ruleSet)
}))

const Entries = Schema.Array(Schema.Struct({ ...HostEntry.fields, rule: Schema.NullOr(RuleRef) }))

const HostPolicyRecord = Schema.Struct({
  ...HostPolicy.fields,
  inbound: Entries,
  outbound: Entries,
  ipTablesRules: Schema.Array(Schema.Struct({ ...HostIpTablesRule.fields, rule: RuleRef })),
  withheldRules: Schema.Array(Schema.Struct({ ...WithheldRule.fields, rule: RuleRef }))
})

const StagedEntries = Schema.Array(
  Schema.Struct({ ...Entries.value.fields, hasHiddenPeers: Schema.optional(Schema.Boolean) })
)

/** A caller with a limited scope gets no digest, and is told which entries have peers that are left out. */
export const StagedPolicyRecord = Schema.Struct({
  ...HostPolicyRecord.omit("secureConnect").fields,
  digest: Schema.optional(HostPolicy.fields.digest),
  inbound: StagedEntries,
  outbound: StagedEntries
})

export const PolicyAnswerRecord = Schema.Struct({
  ...HostPolicyRecord.fields,
  addressSetChanges: Schema.optional(Schema.Array(AddressSetChange))
})

type AddressSet = HostPolicy["addressSets"][number]

const writeEntries = writerOf(PolicyAnswerRecord.omit("addressSets").ast)
const encodeSet = derived((set: AddressSet) => JsonBytes.of(set))

/** A set of addresses can take a megabyte and go to thousands of agents at once, so all are sent one copy of it. */
export const writePolicy = (policy: HostPolicy, changes: PolicyAnswer["changes"], place: Place): JsonBytes =>
  JsonBytes.withField(
    writeEntries(changes.length === 0 ? policy : { ...policy, addressSetChanges: changes }, place),
    "address_sets",
    JsonBytes.list(policy.addressSets.map(encodeSet))
  )
