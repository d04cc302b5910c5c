import { Effect, Either } from "effect"
import { invalid } from "../../base/schema/parse.js"
import { type Label, LabelId, LabelInput, labelKind } from "../../records/labels.js"
import { Store } from "../../store/catalog/Store.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { equals, externalDataFilters, FilterText, named } from "../../store/resources/filters.js"
import { noDetails, Resource } from "../../store/resources/Resource.js"
import { checkDimension } from "./rules.js"
import { policyUsage, usesOf } from "./usage.js"

// Consoles show these words for a scope that leaves the key open, so a label with such a value would mislead.
const reservedValues = new Map([
  ["app", "All Applications"],
  ["env", "All Environments"],
  ["loc", "All Locations"]
])

/** `prod ` looks like `prod`, but the rules of the one would pass over the workloads of the other. */
const padded = /^[\s\p{Cc}\p{Cf}]|[\s\p{Cc}\p{Cf}]$/u

export const labels = new Resource({
  kind: labelKind,
  capability: "objects",
  input: LabelInput,
  id: (tx) => LabelId.make(tx.serial(labelKind)),
  fixed: ["key"],
  build: (fields, { tx, stored, previous }) => {
    if (reservedValues.get(fields.key) === fields.value) return invalid("value", "is reserved")
    // A stored label may have such a value, and its other fields can still be changed.
    if (fields.value !== previous?.value && padded.test(fields.value)) {
      return invalid("value", "must not begin or end with a space or another invisible character")
    }
    return Either.map(checkDimension(tx.view, fields.key), () => ({ ...fields, ...stored }))
  },
  filters: {
    key: equals(FilterText, (label: Label) => label.key),
    value: named((label: Label) => label.value),
    ...externalDataFilters
  },
  details: noDetails,
  usage: ({ id }, view) => {
    const uses = usesOf(view, { kind: labelKind.name, id })
    return {
      ...policyUsage(uses),
      workload: uses.by("workload"),
      containerWorkload: uses.by("container_workload"),
      containerWorkloadProfile: uses.by("container_workload_profile"),
      virtualService: uses.by("virtual_service"),
      virtualServer: uses.by("virtual_server"),
      pairingProfile: uses.by("pairing_profile"),
      permission: uses.by("permission") || uses.by("service_account"),
      firewallCoexistenceScope: uses.inSettings((settings) =>
        settings.firewallCoexistence.map(({ scope }) => scope.map((label) => ({ label })))
      ),
      blockedConnectionRejectScope: uses.inSettings((settings) => settings.blockedConnectionRejectScopes)
    }
  }
})

export interface ShownLabel extends ShownBy<typeof labels> {}
export interface LabelQuery extends QueryOf<typeof labels> {}

type Operations = Crud<LabelId, ShownLabel, LabelQuery, LabelInput>

/** The key and value pairs by which policy selects workloads. */
export class Labels extends Effect.Service<Labels>()("firebreak/Labels", {
  effect: Effect.map(Store, (store): Operations => crud(store, labels))
}) {}
