import { Effect, Either } from "effect"
import { type Boundary, BoundaryId, BoundaryInput, boundaryKind } from "../../records/boundaries.js"
import { NetworkType } from "../../records/rule-sets.js"
import { ServiceId, tidyServices } from "../../records/services.js"
import { Store } from "../../store/catalog/Store.js"
import type { QueryOf, ShownBy } from "../../store/resources/crud.js"
import { describedFilters, equals, labelled, refersTo } from "../../store/resources/filters.js"
import { noDetails } from "../../store/resources/Resource.js"
import { draftCrud, type DraftCrud, policyResource } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"
import { entriesIn, portFilter, protocolFilter } from "../services/filters.js"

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

export interface ShownBoundary extends ShownBy<typeof boundaries> {}
export interface BoundaryQuery extends QueryOf<typeof boundaries>, AtVersion {}

type Operations = DraftCrud<BoundaryId, ShownBoundary, BoundaryQuery, BoundaryInput>

/** Enforcement boundaries: denies that have no scope. Selective hosts block what one covers and no rule allows. */
export class Boundaries extends Effect.Service<Boundaries>()("firebreak/Boundaries", {
  effect: Effect.map(Store, (store): Operations => draftCrud(store, boundaries))
}) {}
