import { Effect, Either } from "effect"
import { invalid, under } from "../../base/schema/parse.js"
import { checkOnePerKey } from "../../inventory/labels/rules.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { type Label, labelsOf } from "../../records/labels.js"
import { workloadKind } from "../../records/workloads.js"
import { Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { Resource } from "../../store/resources/Resource.js"
import { type NamedWorkload, nameOf } from "../decisions/names.js"
import { AcceptanceId, AcceptanceInput, acceptanceKind, type AcceptedEnd, isAnyEnd } from "./acceptance.js"

const mostAcceptances = 1000

export interface ShownAcceptedEnd {
  /** A workload outside the caller's scope has its id for a name. */
  readonly workload: NamedWorkload | null
  readonly labels: ReadonlyArray<Label>
  readonly address: string | null
}

const showEnd = (reading: Reading, { workload: id, labels, address }: AcceptedEnd): ShownAcceptedEnd => {
  const workload = id && reading.view.table(workloadKind).live(id)
  const named = workload && workloads.may(reading, "read", workload) ? nameOf(workload) : id && { id, name: id }
  return { workload: named, labels: labelsOf(reading.view, labels), address }
}

export const acceptances = new Resource({
  kind: acceptanceKind,
  // Whoever may write the rule that would allow a flow may also say that it needs none.
  capability: "rule_sets",
  input: AcceptanceInput,
  id: (tx) => AcceptanceId.make(tx.serial(acceptanceKind)),
  build: (fields, { tx, stored, previous }) =>
    Either.gen(function* () {
      if (fields.reason.trim() === "") return yield* invalid("reason", "must not be blank")
      if (isAnyEnd(fields.source) && isAnyEnd(fields.destination) && fields.services.length === 0) {
        return yield* invalid([], "must name a source, a destination or services, or every preview would pass")
      }
      if (previous === undefined && tx.view.table(acceptanceKind).size >= mostAcceptances) {
        return yield* invalid([], `would pass the limit of ${mostAcceptances} acceptances`)
      }
      for (const side of ["source", "destination"] as const) {
        yield* Either.mapLeft(checkOnePerKey(tx.view, fields[side].labels), under(side))
      }
      return { ...fields, ...stored }
    }),
  // The labels of a named workload may change, so only those that the acceptance itself demands tie it to a scope.
  within: ({ source, destination }, reach) => [source, destination].some(({ labels }) => reach.coversLabels(labels)),
  filters: {},
  details: ({ source, destination }, reading) => ({
    source: showEnd(reading, source),
    destination: showEnd(reading, destination)
  })
})

export interface ShownAcceptance extends ShownBy<typeof acceptances> {}
export interface AcceptanceQuery extends QueryOf<typeof acceptances> {}

type Operations = Crud<AcceptanceId, ShownAcceptance, AcceptanceQuery, AcceptanceInput>

/** The flows that operators have agreed to lose. */
export class Acceptances extends Effect.Service<Acceptances>()("firebreak/Acceptances", {
  effect: Effect.map(Store, (store): Operations => crud(store, acceptances))
}) {}
