import { Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import { described, externalData, flag, many } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../../base/schema/ids.js"
import { defineKind, nameAndExternalClaims, stamps } from "../../records/catalog/Kind.js"
import { LabelId } from "../../records/labels.js"
import { ServicePort } from "../../records/services.js"

export const assertionLimit = 200

export const AssertionId: IdSchema<AssertionId> = idOf("assertion", Serial)
export type AssertionId = Branded<number, "assertion">

/** Labels of one key are alternatives and different keys must all hold, as in a rule. An empty list is every workload. */
const Workloads = many(Schema.Struct({ label: LabelId, exclusion: flag(false) }), 1000)

/** It names labels and ports, never groups or services, so that no change to the policy can change what it says. */
export const AssertionInput = Schema.Struct({
  ...described,
  enabled: explained(flag(true), "True by default; a disabled assertion guards nothing, and can still be checked."),
  reaches: explained(
    Schema.Literal("never", "always"),
    "With `never`, none of the traffic gets from any source to any destination; with `always`, all of it gets from each to each."
  ),
  sources: explained(
    Workloads,
    "The labels of the workloads that connect, combined as in a rule, where an empty list is every workload."
  ),
  destinations: explained(
    Workloads,
    "The labels of the workloads that are connected to, where an empty list is every workload."
  ),
  services: explained(
    many(ServicePort, 100),
    "The protocols and ports that it is about, where an empty list is all traffic."
  ),
  ...externalData
})
export interface AssertionInput extends Schema.Schema.Encoded<typeof AssertionInput> {}

/** An `empty` assertion is about no pair of workloads, so it neither holds nor is broken. */
export const AssertionStatus = Schema.Literal("holds", "broken", "empty")
export type AssertionStatus = typeof AssertionStatus.Type

export const Assertion = Schema.Struct({ id: AssertionId, ...AssertionInput.fields, ...stamps })
export type Assertion = typeof Assertion.Type

export const assertionKind = defineKind({ name: "assertion", schema: Assertion, unique: nameAndExternalClaims })

/** Marks an assertion whose breach has been reported, so that all the servers together report it once. */
export const breachKind = defineKind({
  name: "assertion_breach",
  dependent: true,
  schema: Schema.Struct({ id: Serial, assertion: AssertionId, ...stamps })
})
