import { Effect, Either } from "effect"
import { Store } from "../catalog/Store.js"
import { draftCrud, policyResource } from "../provisioning/drafts.js"
import { describedFilters, equals, labelled, refersTo } from "../resources/filters.js"
import { noDetails } from "../resources/Resource.js"
import { NetworkType } from "../rule-sets/model.js"
import { entriesIn, portFilter, protocolFilter } from "../services/filters.js"
import { ServiceId, tidyServices } from "../services/model.js"
import { type Boundary, BoundaryId, BoundaryInput, boundaryKind } from "./model.js"

export const boundaries = policyResource({
  kind: boundaryKind,
  capability: "firewall",
  input: BoundaryInput,
  id: (tx) => BoundaryId.make(tx.serial(boundaryKind)),
  build: (fields, { stored }) =>
    Either.right({ ...fields, ingressServices: tidyServices(fields.ingressServices), ...stored }),
  filters: {
    name: describedFilters.name,
    labels: labelled(({ providers, consumers }: Boundary) => [
      [...providers, ...consumers].flatMap(({ label }) => label ?? [])
    ]),
    service: refersTo(ServiceId, (boundary: Boundary) =>
      boundary.ingressServices.filter((item) => typeof item === "number")
    ),
    port: portFilter((boundary: Boundary, view) => entriesIn(view, boundary.ingressServices)),
    proto: protocolFilter((boundary: Boundary, view) => entriesIn(view, boundary.ingressServices)),
    networkType: equals(NetworkType, (boundary: Boundary) => boundary.networkType)
  },
  details: noDetails
})

/** Enforcement boundaries: denies that have no scope. Selective hosts block what one covers and no rule allows. */
export class Boundaries extends Effect.Service<Boundaries>()("firebreak/Boundaries", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => draftCrud(store, boundaries))
}) {}
