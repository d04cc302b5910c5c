import { Clock, Context, Effect, Either } from "effect"
import { type LeaseLost, RegionError, type StorageError } from "../../base/errors.js"
import type { RandomBytes } from "../../base/runtime/Entropy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { firstOrg } from "../../base/schema/ids.js"
import type { FlowStore } from "../../base/storage/FlowStore.js"
import type { Presence } from "../../base/storage/Presence.js"
import { View } from "../../records/catalog/View.js"
import { type Region, regionNamed, regionsOf, reportsTo, termOf } from "../../records/regions.js"
import type { Workload } from "../../records/workloads.js"
import { systemCaller } from "../access/Caller.js"
import type { FailedWrites } from "../catalog/failed-writes.js"
import type { ReadModel } from "../catalog/ReadModel.js"
import { Transaction } from "../catalog/Transaction.js"
import type { Exchange } from "./Exchange.js"
import { type Batch, type HeldWrites, storedThrough } from "./HeldWrites.js"
import { Leadership } from "./Leadership.js"

interface Parts {
  readonly name: string
  readonly url: string
  /** The policy database alone, without the held writes. */
  readonly policy: ReadModel
  readonly held: HeldWrites
  readonly exchange: Exchange
  readonly failedWrites: FailedWrites
  readonly entropy: RandomBytes
  /** The two databases' own, of which the engine's is put together. */
  readonly presence: { readonly own: Presence["Type"]; readonly shared: Presence["Type"] }
  /** Those that this region has recorded. */
  readonly flows: FlowStore["Type"]
}

/** The region that this server is part of. */
export class OwnRegion {
  readonly name: string
  readonly leadership: Leadership
  /** What is still to be passed on to the leader of this region's `Presence`, by space and key. */
  readonly outbox = new Map<string, Map<string, string | null>>()
  /** The policy database as this process last saw it. */
  readonly view: Effect.Effect<View>
  readonly leads: Effect.Effect<boolean>
  /** What the engine reads and writes: the policy database with the held writes. */
  readonly model: ReadModel

  constructor(readonly parts: Parts) {
    const { name, policy, held } = parts
    this.name = name
    this.leadership = new Leadership(name)
    this.view = Effect.map(policy.lastKnown, (snapshot) => new View(snapshot, firstOrg))
    this.leads = Effect.zipWith(this.view, Clock.currentTimeMillis, (view, now) => this.leadership.leads(view, now))
    // A leader holds nothing but for a moment after it begins to lead, and each round reads the log for it.
    const asLeader = Effect.zipRight(policy.latest, held.lastKnown)
    this.model = {
      ...policy,
      latest: Effect.flatMap(this.leads, (leads) => (leads ? asLeader : held.latest)),
      lastKnown: held.lastKnown,
      after: (seen) => held.after(seen)
    }
  }

  others(view: View): Array<Region> {
    return regionsOf(view).filter(({ id }) => id !== this.name)
  }

  leaderIn(view: View): Region | undefined {
    return regionNamed(view, this.leadership.term(view).leader)
  }

  /** A workload without an agent is no region's more than another's. */
  isOwn(view: View, { agent }: Workload): boolean {
    return agent === null || reportsTo(view, agent, this.name)
  }

  /** Whether another region answered the last round, and a view has all that it knew then. */
  isInStep(view: View, name: string): boolean {
    const status = this.leadership.statuses.get(name)
    return name === this.name || (status?.numHeld === 0 && status.revision <= view.snapshot.head.revision)
  }

  /** Whether the policy database has all that the leader had in the last round. */
  readonly isCurrent: Effect.Effect<boolean> = Effect.gen(this, function* () {
    const view = yield* this.view
    const leader = this.leadership.statuses.get(termOf(view).leader)
    return (yield* this.leads) || (leader?.leads === true && leader.revision <= view.snapshot.head.revision)
  })

  /** The refusal of what only the leader may do. */
  notLeader(view: View, what = "takes this change"): RegionError {
    const { leader } = this.leadership.term(view)
    if (leader === this.name) {
      const cause = `The region ${leader} cannot reach a majority of the regions`
      return new RegionError("no_majority", `${cause}, so it takes no change: another may lead by now`)
    }
    const url = regionNamed(view, leader)?.url ?? leader
    return new RegionError("not_leader", `Only the supercluster's leader ${what}. That is ${url}`)
  }

  checkLeads(view: View, nowMillis: number): Either.Either<void, RegionError> {
    return this.leadership.leads(view, nowMillis) ? Either.void : Either.left(this.notLeader(view))
  }

  readonly requireLeader: Effect.Effect<void, StorageError> = Effect.gen(this, function* () {
    yield* this.checkLeads(yield* this.view, yield* Clock.currentTimeMillis)
  })

  /** Stores a region's held writes, and gives the number of its last that is stored. */
  storeBatch(from: string, batch: Batch): Effect.Effect<number, StorageError | LeaseLost> {
    const { held } = this.parts
    return this.write(function* (tx) {
      return Either.right(yield* held.store(tx, from, batch))
    })
  }

  /** A region that has come to lead stores what it has held before any newer write, which that would otherwise undo. */
  readonly storeHeld: Effect.Effect<void, StorageError | LeaseLost> = Effect.gen(this, function* () {
    while (true) {
      const batch = this.parts.held.batchAfter(storedThrough((yield* this.view).snapshot, this.name))
      if (batch.writes.length === 0) return
      yield* this.storeBatch(this.name, batch)
    }
  })

  /** Holds what a transaction has done, where this region does not lead. It refuses unless all of that can be held. */
  hold(tx: Transaction): Effect.Effect<void, StorageError> {
    const performed = tx.holdable()
    if (performed === null) return Effect.fail(this.notLeader(tx.view))
    return performed.length === 0 ? Effect.void : this.parts.held.hold(tx, performed)
  }

  /** Writes the policy database whether or not this region leads, for the work that decides which one does. */
  write<A, E>(change: (tx: Transaction) => Paced<Either.Either<A, E>>): Effect.Effect<A, E | StorageError | LeaseLost> {
    const { policy, entropy } = this.parts
    return Effect.flatMap(Clock.currentTimeMillis, (nowMillis) =>
      policy.transactInSlices<A, E>(function* (head) {
        const tx = Transaction.begin(head, firstOrg, { caller: systemCaller, entropy, nowMillis })
        const outcome = yield* change(tx)
        return Either.isLeft(outcome)
          ? Either.left(outcome.left)
          : Either.right({ result: outcome.right, write: yield* tx.finish(null) })
      })
    ).pipe(Effect.map(([result]) => result))
  }
}

/** Null for a standalone server. */
export class CurrentRegion extends Context.Reference<CurrentRegion>()("firebreak/CurrentRegion", {
  defaultValue: (): OwnRegion | null => null
}) {}

/** Whether this server writes the policy database, as a standalone one does. */
export const isLeading: Effect.Effect<boolean> = Effect.flatMap(
  CurrentRegion,
  (region) => region?.leads ?? Effect.succeed(true)
)

/** For work that the leader does for all regions. */
export const whileLeading = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<void, E, R> =>
  Effect.asVoid(Effect.whenEffect(work, isLeading))
