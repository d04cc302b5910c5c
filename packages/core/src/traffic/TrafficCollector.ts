import { Effect, Either } from "effect"
import { invalid } from "../base/schema/parse.js"
import { Store } from "../store/catalog/Store.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../store/resources/crud.js"
import { noDetails, Resource } from "../store/resources/Resource.js"
import { CollectorFilterId, CollectorFilterInput, collectorFilterKind } from "./collector.js"

/** Every flow that arrives is held against every filter. */
const mostFilters = 256

const collectorFilters = new Resource({
  kind: collectorFilterKind,
  capability: "traffic_collector",
  input: CollectorFilterInput,
  id: (tx) => CollectorFilterId.make(tx.uuid()),
  build: (fields, { tx, stored, previous }) => {
    if (fields.action === "drop" && fields.target === null) return invalid("target", "is required to drop flows")
    if (fields.action === "aggregate" && fields.transmission === "unicast") {
      return invalid("transmission", "must be broadcast or multicast to aggregate flows")
    }
    const isFull = previous === undefined && tx.view.table(collectorFilterKind).size >= mostFilters
    return isFull
      ? invalid([], `would pass the limit of ${mostFilters} filters`)
      : Either.right({ ...fields, ...stored })
  },
  filters: {},
  details: noDetails
})

export interface ShownCollectorFilter extends ShownBy<typeof collectorFilters> {}
export interface CollectorFilterQuery extends QueryOf<typeof collectorFilters> {}

type Operations = Crud<CollectorFilterId, ShownCollectorFilter, CollectorFilterQuery, CollectorFilterInput>

/** The filters that drop or aggregate flows as they arrive. */
export class TrafficCollector extends Effect.Service<TrafficCollector>()("firebreak/TrafficCollector", {
  effect: Effect.map(Store, (store): Operations => crud(store, collectorFilters))
}) {}
