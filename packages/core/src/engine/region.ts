// Puts a region's storage together from its two databases, so that the rest of the engine runs as on a standalone server.
import { Context, Effect, Either, Layer } from "effect"
import { activitySpaces } from "../accounts/users/Activity.js"
import { revertTrials } from "../analysis/enforcement/trials.js"
import type { StorageError } from "../base/errors.js"
import { Entropy } from "../base/runtime/Entropy.js"
import { Catalog } from "../base/storage/Catalog.js"
import { EventLog } from "../base/storage/EventLog.js"
import { FlowStore } from "../base/storage/FlowStore.js"
import { Presence } from "../base/storage/Presence.js"
import type { Storage } from "../base/storage/Storage.js"
import { heartbeatSpaces } from "../inventory/agents/last-heartbeats.js"
import { markSilent, takeBackSilence } from "../inventory/agents/offline-timer.js"
import { storeHeartbeat, storeStatus } from "../inventory/agents/reports.js"
import { watchSpace } from "../inventory/agents/silence.js"
import { trustSpace } from "../inventory/authority/agents.js"
import { faultSpace } from "../operations/events/syslog/progress.js"
import { monitorSpaces } from "../operations/health/Monitor.js"
import { endQuarantines, startQuarantines } from "../operations/quarantine/writes.js"
import { describeRegion } from "../operations/supercluster/facts.js"
import { roundSpace } from "../operations/supercluster/rounds.js"
import { serverCounterKind } from "../records/catalog/counters.js"
import type { Kind } from "../records/catalog/Kind.js"
import { FailedWrites } from "../store/catalog/failed-writes.js"
import { Kinds, makeReadModel } from "../store/catalog/ReadModel.js"
import { Exchange, type RegionLink } from "../store/regions/Exchange.js"
import { heldWriteKind, HeldWrites } from "../store/regions/HeldWrites.js"
import { type Holdable, raiseEvents } from "../store/regions/Holdable.js"
import { CurrentRegion, OwnRegion } from "../store/regions/OwnRegion.js"
import { type Keeping, regionalPresence } from "../store/regions/presence.js"
import { regionalFlows } from "../traffic/regions.js"
import { lossSpace } from "../traffic/retention.js"
import { kinds } from "./kinds.js"

const byName = <A extends { readonly name: string }>(all: ReadonlyArray<A>): ReadonlyMap<string, A> =>
  new Map(all.map((each) => [each.name, each]))

/** All that a region can write without its leader. */
const holdables = byName<Holdable>([
  storeHeartbeat,
  storeStatus,
  markSilent,
  takeBackSilence,
  startQuarantines,
  endQuarantines,
  revertTrials,
  describeRegion,
  raiseEvents
])

const ownSpaces = new Set([watchSpace, trustSpace, faultSpace, lossSpace, roundSpace, ...Object.values(monitorSpaces)])

const keepingOf = (space: string): Keeping => {
  if (space.startsWith(heartbeatSpaces) || Object.values(activitySpaces).includes(space)) return "relayed"
  return ownSpaces.has(space) ? "own" : "shared"
}

/** The leases are in the region's database, so the policy database cannot check one. Each write decides under its lock. */
const withoutLeases = (catalog: Catalog["Type"]): Catalog["Type"] => ({
  ...catalog,
  transact: (since, decide) =>
    catalog.transact(since, (changes) => Either.map(decide(changes), (commit) => commit && { ...commit, lease: null }))
})

export interface RegionOptions {
  /** The region's public URL. Its host is the region's name. */
  readonly url: string
  /** The primary on the leader, and a standby of that on a member. */
  readonly policy: Context.Context<Storage>
  readonly own: Context.Context<Storage>
  readonly link: RegionLink
}

export const regionNameOf = (url: string): string => new URL(url).hostname.replace(/^\[|\]$/g, "")

export const regionStorage = ({ url, policy, own, link }: RegionOptions): Layer.Layer<Storage, StorageError> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const [name, entropy, failedWrites] = [regionNameOf(url), yield* Entropy, new FailedWrites()]
      const modelOf = (catalog: Catalog["Type"], known: ReadonlyMap<string, Kind>) =>
        Effect.provide(
          makeReadModel,
          Context.add(Context.make(Catalog, failedWrites.watchCatalog(catalog)), Kinds, known)
        )
      const models = {
        policy: yield* modelOf(withoutLeases(Context.get(policy, Catalog)), kinds),
        log: yield* modelOf(Context.get(own, Catalog), byName<Kind>([heldWriteKind, serverCounterKind]))
      }
      const region = new OwnRegion({
        name,
        url,
        entropy,
        failedWrites,
        policy: models.policy,
        held: new HeldWrites({ region: name, ...models, holdables, entropy }),
        exchange: new Exchange(name, link),
        presence: { own: Context.get(own, Presence), shared: Context.get(policy, Presence) },
        flows: Context.get(own, FlowStore)
      })
      // Until the catalog has been read, a member would look like a standalone server.
      yield* region.parts.held.latest
      return Context.merge(own, Context.pick(Catalog, EventLog)(policy)).pipe(
        Context.add(Presence, regionalPresence(region, keepingOf)),
        Context.add(FlowStore, regionalFlows(region, Context.get(policy, FlowStore))),
        Context.add(CurrentRegion, region)
      )
    })
  )
