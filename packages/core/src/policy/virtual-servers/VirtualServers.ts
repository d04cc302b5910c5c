import { Effect, Either, Struct } from "effect"
import { unmappedText } from "../../base/addresses/address.js"
import { checkOnePerKey } from "../../inventory/labels/rules.js"
import type { View } from "../../records/catalog/View.js"
import { labelsOf } from "../../records/labels.js"
import { Port, Protocol } from "../../records/services.js"
import {
  type DiscoveredVirtualServer,
  DiscoveredVirtualServerId,
  DiscoveredVirtualServerInput,
  discoveredVirtualServerKind,
  type VirtualServer,
  VirtualServerId,
  VirtualServerInput,
  virtualServerKind,
  VirtualServerMode,
  vipPortOf
} from "../../records/virtual-servers.js"
import { Store } from "../../store/catalog/Store.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import {
  describedFilters,
  equals,
  externalDataFilters,
  type Filter,
  FilterText,
  labelled,
  refersTo,
  where
} from "../../store/resources/filters.js"
import { asGiven, noDetails, Resource } from "../../store/resources/Resource.js"
import { draftCrud, type DraftCrud, policyResource } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"

type VipPort = DiscoveredVirtualServer["vipPort"]

const vipFilters = <A>(
  of: (record: A, view: View) => VipPort | undefined
): { vip: Filter<A, string>; vipPort: Filter<A, number>; vipProto: Filter<A, number> } => ({
  vip: where(FilterText, (record, part, view) => {
    const vip = of(record, view)?.vip
    return vip !== undefined && [vip, unmappedText(vip)].some((text) => text.includes(unmappedText(part)))
  }),
  vipPort: equals(Port, (record, view) => of(record, view)?.port),
  vipProto: equals(Protocol, (record, view) => of(record, view)?.protocol)
})

export const virtualServers = policyResource({
  kind: virtualServerKind,
  capability: "virtual_servers",
  input: VirtualServerInput,
  id: (tx) => VirtualServerId.make(tx.uuid()),
  build: (fields, { tx, stored }) =>
    Either.map(checkOnePerKey(tx.view, fields.labels), () => ({ ...fields, ...stored })),
  filters: {
    ...describedFilters,
    ...externalDataFilters,
    ...vipFilters((server: VirtualServer, view) => vipPortOf(view, server)),
    labels: labelled(({ labels }: VirtualServer) => [labels]),
    mode: equals(VirtualServerMode, ({ mode }: VirtualServer) => mode),
    discoveredVirtualServer: refersTo(DiscoveredVirtualServerId, (server: VirtualServer) => [
      server.discoveredVirtualServer
    ])
  },
  details: (server, { view }) => ({
    labelRecords: labelsOf(view, server.labels),
    vipPort: vipPortOf(view, server) ?? null
  })
})

export const discoveredVirtualServers = new Resource({
  kind: discoveredVirtualServerKind,
  capability: "virtual_servers",
  input: DiscoveredVirtualServerInput,
  id: (tx) => DiscoveredVirtualServerId.make(tx.uuid()),
  build: asGiven,
  filters: { name: describedFilters.name, ...vipFilters((server: DiscoveredVirtualServer) => server.vipPort) },
  details: noDetails
})

export interface ShownVirtualServer extends ShownBy<typeof virtualServers> {}
export interface VirtualServerQuery extends QueryOf<typeof virtualServers>, AtVersion {}

type Operations = DraftCrud<VirtualServerId, ShownVirtualServer, VirtualServerQuery, VirtualServerInput>

export interface ShownDiscoveredVirtualServer extends ShownBy<typeof discoveredVirtualServers> {}
export interface DiscoveredVirtualServerQuery extends QueryOf<typeof discoveredVirtualServers> {}

type Discovering = Crud<
  DiscoveredVirtualServerId,
  ShownDiscoveredVirtualServer,
  DiscoveredVirtualServerQuery,
  DiscoveredVirtualServerInput
>

/** Labelled load-balancer addresses that rules can name as providers. */
export class VirtualServers extends Effect.Service<VirtualServers>()("firebreak/VirtualServers", {
  effect: Effect.map(Store, (store): Operations => draftCrud(store, virtualServers))
}) {}

/** The addresses and ports on which load balancers listen. To move a virtual server, register another and point at it. */
export class DiscoveredVirtualServers extends Effect.Service<DiscoveredVirtualServers>()(
  "firebreak/DiscoveredVirtualServers",
  {
    effect: Effect.map(Store, (store): Omit<Discovering, "update"> =>
      Struct.omit(crud(store, discoveredVirtualServers), "update")
    )
  }
) {}
