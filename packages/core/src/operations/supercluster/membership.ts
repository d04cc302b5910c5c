// What `firebreak serve` and `firebreak supercluster` do to a supercluster. No route leads here: whoever calls these has
// the region's databases and the secret key.
import { Array as Arr, Effect, Either } from "effect"
import { type EngineError, IllegalState } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { inOneStep } from "../../base/runtime/pacing.js"
import { firstOrg } from "../../base/schema/ids.js"
import { Presence } from "../../base/storage/Presence.js"
import { changeAuthority, readAuthority } from "../../inventory/authority/record.js"
import { View } from "../../records/catalog/View.js"
import { orgViews } from "../../records/org-views.js"
import { type RegionFacts, regionKind, regionNamed, regionsOf, reportsTo, termOf } from "../../records/regions.js"
import { managedIndex, workloadKind } from "../../records/workloads.js"
import { changeOf } from "../../store/audit/events.js"
import { Store } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { awaitRevision } from "../../store/regions/atLeader.js"
import type { Question } from "../../store/regions/Exchange.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { ownEndpoints } from "./facts.js"
import { storeRegion } from "./record.js"

/** Every server asks every region for its status each second. */
const mostRegions = 32

const factsOf = ({ parts }: OwnRegion): Effect.Effect<RegionFacts> =>
  Effect.map(ownEndpoints, (endpoints) => ({ url: parts.url, endpoints, machines: [] }))

/** Makes a standalone server's region the leader of a new supercluster. It says whether it did. */
export const foundSupercluster = (region: OwnRegion): Effect.Effect<boolean, EngineError> =>
  Effect.gen(function* () {
    if (regionsOf(yield* region.view).length > 0) return false
    const facts = yield* factsOf(region)
    // The region's database may remember an earlier supercluster.
    const term = region.leadership.term(yield* region.view).number + 1
    return yield* region.write(
      inOneStep((tx) => {
        if (regionsOf(tx.view).length > 0) return Either.right(false)
        storeRegion(tx, "supercluster.create", undefined, { ...tx.created(region.name), ...facts, term, votes: true })
        return Either.right(true)
      })
    )
  })

/** The answer is the revision that has the region. */
const askToJoin: Question<RegionFacts, number> = { name: "join", patience: "30 seconds" }

const addMember = (tx: Transaction, name: string, facts: RegionFacts): Either.Either<void, IllegalState> => {
  if (regionNamed(tx.view, name) !== undefined) return Either.void
  if (regionsOf(tx.view).length >= mostRegions) {
    return illegal("too_many_regions", `A supercluster has at most ${mostRegions} regions`)
  }
  return Either.right(
    storeRegion(tx, "supercluster.join", undefined, { ...tx.created(name), ...facts, term: 0, votes: false })
  )
}

export const takeMembers = (region: OwnRegion): void => {
  const { exchange, presence, policy } = region.parts
  exchange.offer(askToJoin, (facts, from) =>
    Effect.gen(function* () {
      yield* region.requireLeader
      // The member's servers issue their certificates under the shared authority, whose record they cannot write.
      const authority = yield* readAuthority
      if (authority !== null) {
        yield* changeAuthority((stored) => ({
          ...(stored ?? authority),
          names: Arr.union(stored?.names ?? [], [from])
        }))
      }
      yield* region.write(inOneStep((tx) => addMember(tx, from, facts)))
      return (yield* policy.lastKnown).head.revision
    }).pipe(Effect.provideService(Presence, presence.shared))
  )
}

/** Has the leader add this region, and waits until its standby shows that. It gives the leader's URL. */
export const joinSupercluster = (region: OwnRegion): Effect.Effect<string, EngineError> =>
  Effect.gen(function* () {
    const leader = region.leaderIn(yield* region.view)
    if (leader === undefined) {
      const message = "The policy database has no leader. Start the leader's servers with --region-database first"
      return yield* new IllegalState({ code: "no_supercluster", message })
    }
    if (leader.id === region.name) {
      return yield* illegal("region_name_taken", `${leader.id} is the leader's name. Each region needs its own`)
    }
    const revision = yield* region.parts.exchange.ask(leader, askToJoin, yield* factsOf(region))
    if (yield* awaitRevision(region, revision)) return leader.url
    const message =
      "The leader has added the region, but the standby has not followed. Mend replication, and join again"
    return yield* new IllegalState({ code: "standby_not_following", message })
  })

const agentsIn = ({ snapshot }: View, name: string): number =>
  orgViews(snapshot)
    .map((view) =>
      [...view.table(workloadKind).find(managedIndex)].filter(
        ({ agent }) => agent?.paired && reportsTo(view, agent, name)
      )
    )
    .reduce((sum, hosts) => sum + hosts.length, 0)

const remove = (tx: Transaction, name: string, force: boolean): Either.Either<void, IllegalState> => {
  const { view } = tx
  const region = regionNamed(view, name)
  const names = regionsOf(view).map(({ id }) => id)
  if (region === undefined) {
    return illegal("unknown_region", `There is no region ${name}. The database has ${names.join(", ") || "none"}`)
  }
  const isLast = names.length === 1
  if (!isLast && termOf(view).leader === region.id) {
    return illegal("region_leads", `${region.id} is the leader, which can be removed only after all others`)
  }
  const agents = isLast || force ? 0 : agentsIn(view, region.id)
  if (agents > 0) {
    const message = `${region.id} still has agents: ${agents}. Move them first, or add --force to let them go offline`
    return illegal("region_has_agents", message)
  }
  tx.remove(regionKind, region.id)
  const changes = [changeOf(regionKind.name, [region, null])]
  return Either.right(tx.raise({ type: "supercluster.remove", severity: "warning", changes }))
}

/** Removing the last region makes the database a standalone server's again. */
export const removeRegion = (name: string, { force }: { readonly force: boolean }) =>
  Effect.flatMap(Store, ({ unchecked }) => unchecked.write(firstOrg, (tx) => remove(tx, name, force)))

/** The names of the catalog's regions. */
export const regionNames = Effect.flatMap(Store, ({ unchecked }) =>
  Effect.map(unchecked.latest, (snapshot) => regionsOf(new View(snapshot, firstOrg)).map(({ id }) => id))
)
