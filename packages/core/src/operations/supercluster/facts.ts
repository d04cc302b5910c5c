import { Effect, Either, Order } from "effect"
import { sameData } from "../../base/runtime/sameData.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { firstOrg } from "../../base/schema/ids.js"
import { type RegionFacts, regionNamed } from "../../records/regions.js"
import { Store } from "../../store/catalog/Store.js"
import type { Holdable } from "../../store/regions/Holdable.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { makeOwnHosts } from "../quarantine/own-hosts.js"
import { storeRegion } from "./record.js"

export const describeRegion: Holdable<{ readonly name: string; readonly facts: Partial<RegionFacts> }, void, never> = {
  name: "region_facts",
  apply: (tx, { name, facts }) => {
    const before = regionNamed(tx.view, name)
    if (before !== undefined && !sameData(before, { ...before, ...facts })) {
      storeRegion(tx, "supercluster.update_region", before, { ...before, ...facts, ...tx.updated(before) })
    }
    return Either.void
  }
}

/** In one order, since every host's policy names them. */
export const ownEndpoints: Effect.Effect<RegionFacts["endpoints"]> = Effect.map(ServerIdentity, ({ endpoints }) =>
  endpoints.toSorted((a, b) => Order.string(a.address, b.address))
)

const describe = ({ name }: OwnRegion, facts: Partial<RegionFacts>) =>
  Effect.flatMap(Store, ({ unchecked }) =>
    unchecked.write(firstOrg, (tx) => tx.perform(describeRegion, { name, facts }))
  )

/** A server resolves its name as it starts. The last to start has the say, unless the name did not resolve. */
export const announceAddress = (region: OwnRegion) =>
  Effect.flatMap(ownEndpoints, (endpoints) =>
    describe(region, { url: region.parts.url, ...(endpoints.length > 0 && { endpoints }) })
  )

export const announceMachines = (region: OwnRegion) =>
  Effect.flatMap(Effect.flatten(makeOwnHosts), (own) => describe(region, { machines: [...own.keys()].sort() }))
