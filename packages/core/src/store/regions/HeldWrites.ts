/**
 * The writes that a region has made and that its copy of the policy database does not show yet.
 *
 * 1. A write is appended to a log, which is the catalog of the region's own database. All of its servers share that.
 * 2. Readers see the policy database with the log's writes laid over it, so a write counts at once, leader or no leader.
 * 3. The leader is sent the log in order, runs each write, and stores the number of the last in the same commit.
 * 4. When replication brings that number back, the writes up to it are no longer laid over, and leave the log.
 *
 * So a write is stored once, and one that a lost leader had not yet replicated is sent to the next.
 */
import { Array as Arr, Clock, Deferred, Effect, Either, FiberId, Schema } from "effect"
import { RegionError, type StorageError } from "../../base/errors.js"
import type { RandomBytes } from "../../base/runtime/Entropy.js"
import { freshRun } from "../../base/runtime/freshRun.js"
import { atOnce, type Paced, paced } from "../../base/runtime/pacing.js"
import { Count } from "../../base/schema/fields.js"
import { firstOrg, OrgId } from "../../base/schema/ids.js"
import { serverCounterKind } from "../../records/catalog/counters.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { regionProgressKind } from "../../records/regions.js"
import { type Caller, systemCaller } from "../access/Caller.js"
import type { ReadModel } from "../catalog/ReadModel.js"
import { Transaction } from "../catalog/Transaction.js"
import { recordHandovers } from "../handovers/handovers.js"
import type { Holdable, Performed } from "./Holdable.js"

const HeldWrite = Schema.Struct({
  id: Count,
  name: Schema.String,
  orgId: Count,
  /** These two are JSON. */
  caller: Schema.String,
  input: Schema.String,
  ...stamps
})
type HeldWrite = typeof HeldWrite.Type

export const heldWriteKind = defineKind({ name: "held_write", schema: HeldWrite, serverWide: true })

/** Past this many, a region takes only urgent writes until it reaches its leader. */
const mostHeld = 100_000

const batchLimits = { writes: 500, characters: 4_000_000 }

export interface Batch {
  /** The number of the write before these. */
  readonly after: number
  readonly writes: ReadonlyArray<HeldWrite>
}

export const storedThrough = (snapshot: Snapshot, region: string): number =>
  new View(snapshot, firstOrg).table(regionProgressKind).get(region)?.storedThrough ?? 0

const writesIn = (log: Snapshot): Array<HeldWrite> => new View(log, firstOrg).table(heldWriteKind).allLive()

const following = (log: Snapshot, number: number): Array<HeldWrite> => writesIn(log).filter(({ id }) => id > number)

const sizeOf = (log: Snapshot): number => new View(log, firstOrg).table(heldWriteKind).size

/** The policy database at one revision, with the held writes up to a number. */
interface Overlay {
  readonly base: Snapshot
  readonly log: Snapshot
  readonly through: number
  readonly snapshot: Snapshot
}

interface Parts {
  readonly region: string
  readonly policy: ReadModel
  readonly log: ReadModel
  readonly holdables: ReadonlyMap<string, Holdable>
  readonly entropy: RandomBytes
}

export class HeldWrites {
  /** Opens when a write is held. */
  readonly hasNew = Effect.unsafeMakeLatch()
  private log = Snapshot.empty
  private logMoved = Deferred.unsafeMake<void>(FiberId.none)
  private overlay: Overlay | null = null

  constructor(private readonly parts: Parts) {}

  /** The policy database as this process last saw it, with the held writes. It queries nothing. */
  readonly lastKnown: Effect.Effect<Snapshot> = this.withBoth((base, log) => {
    const { overlay } = this
    if (overlay?.base === base && overlay.log === log) return Effect.succeed(overlay.snapshot)
    if (sizeOf(log) > 0) return this.laidOver
    this.overlay = null
    return Effect.succeed(base)
  })

  /** The log is read first, and taken last: it may have lost writes that only the newer policy has. */
  readonly latest: Effect.Effect<Snapshot, StorageError> = freshRun(
    Effect.gen(this, function* () {
      const log = yield* this.parts.log.latest
      yield* this.parts.policy.latest
      if (log !== this.log) {
        const moved = this.logMoved
        this.log = log
        this.logMoved = Deferred.unsafeMake(FiberId.none)
        yield* Deferred.succeed(moved, undefined)
      }
      return yield* this.lastKnown
    })
  )

  private readonly laidOver: Effect.Effect<Snapshot> = freshRun(
    this.withBoth((base, log) => paced(() => this.layOver(base, log)))
  )

  get count(): number {
    return sizeOf(this.log)
  }

  /** Waits until `lastKnown` is another than `seen`. */
  after(seen: Snapshot): Effect.Effect<Snapshot> {
    return Effect.gen(this, function* () {
      while (true) {
        const [base, moved] = [yield* this.parts.policy.lastKnown, this.logMoved]
        const now = yield* this.lastKnown
        if (now.head.token !== seen.head.token) return now
        yield* Effect.raceFirst(this.parts.policy.after(base), Deferred.await(moved))
      }
    })
  }

  /** The oldest of the writes that follow a number, as many as the leader takes in one commit. */
  batchAfter(after: number): Batch {
    let characters = 0
    const writes = Arr.takeWhile(
      following(this.log, after).slice(0, batchLimits.writes),
      ({ input }, index) => (characters += input.length) <= batchLimits.characters || index === 0
    )
    return { after, writes }
  }

  /** What the leader does with a region's batch. It gives the number of that region's last write that is stored. */
  *store(tx: Transaction, from: string, { after, writes }: Batch): Paced<number> {
    const stored = storedThrough(tx.view.snapshot, from)
    // A new leader may lack writes that the former one had taken. The sender then starts again from there.
    const fresh = after > stored ? [] : writes.filter(({ id }) => id > stored)
    const last = fresh.at(-1)
    if (last === undefined) return stored
    for (const write of fresh) yield* this.replay(tx, write)
    tx.put(regionProgressKind, { ...tx.created(from), storedThrough: last.id })
    return last.id
  }

  /** Stores what a transaction has performed, all or none. */
  hold({ orgId, circumstances }: Transaction, performed: ReadonlyArray<Performed>): Effect.Effect<void, StorageError> {
    return Effect.gen(this, function* () {
      if (this.count >= mostHeld && !performed.some(({ write }) => write.isUrgent)) {
        return yield* new RegionError(
          "too_many_held_writes",
          "This region takes no more changes until it reaches its leader"
        )
      }
      const stored = storedThrough(yield* this.parts.policy.lastKnown, this.parts.region)
      const caller = JSON.stringify(circumstances.caller)
      yield* this.edit(circumstances.nowMillis, (tx) => {
        for (const { write, input } of performed) {
          // A number is at least the time, so a region whose database was replaced repeats none that the leader has had.
          const last = tx.view.table(serverCounterKind).get(heldWriteKind.name)?.last ?? 0
          const id = tx.serial(heldWriteKind, Math.max(last + 1, stored + 1, circumstances.nowMillis) - last)
          tx.put(heldWriteKind, { ...tx.created(id), name: write.name, orgId, caller, input: JSON.stringify(input) })
        }
      })
      yield* this.hasNew.open
    })
  }

  /** Removes from the log what the policy database shows. */
  prune(): Effect.Effect<void, StorageError> {
    return Effect.gen(this, function* () {
      const stored = storedThrough(yield* this.parts.policy.lastKnown, this.parts.region)
      const done = writesIn(this.log).filter(({ id }) => id <= stored)
      if (done.length === 0) return
      yield* this.edit(yield* Clock.currentTimeMillis, (tx) => done.forEach(({ id }) => tx.remove(heldWriteKind, id)))
    })
  }

  /** Runs a held write as of its own time. One that is refused now, as for an agent that was unpaired, changes nothing. */
  private *replay(outer: Transaction, { name, orgId, caller, input, createdAt }: HeldWrite): Paced<void> {
    const write = this.parts.holdables.get(name)
    if (write === undefined) throw new Error(`The held write ${name} needs a newer release`)
    const author: Caller = JSON.parse(caller)
    const tx = outer.within(OrgId.make(orgId), author, Date.parse(createdAt))
    const before = tx.view.snapshot
    // The input was stored by `hold`, under the name of the write that takes it.
    yield void tx.attempt(() => write.apply(tx, JSON.parse(input) as never))
    yield* recordHandovers(tx, before)
  }

  /** The log is taken first, since a later one may have lost writes that only a later policy has. */
  private withBoth<A>(use: (base: Snapshot, log: Snapshot) => Effect.Effect<A>): Effect.Effect<A> {
    return Effect.suspend(() => {
      const { log } = this
      return Effect.flatMap(this.parts.policy.lastKnown, (base) => use(base, log))
    })
  }

  private begin(snapshot: Snapshot, nowMillis: number): Transaction {
    return Transaction.begin(snapshot, firstOrg, { caller: systemCaller, entropy: this.parts.entropy, nowMillis })
  }

  private edit(nowMillis: number, change: (tx: Transaction) => void): Effect.Effect<void, StorageError> {
    const written = this.parts.log.transact((head) => {
      const tx = this.begin(head, nowMillis)
      change(tx)
      return Either.right({ result: null, write: atOnce(tx.finish(null)) })
    })
    // The write is made under no lease.
    return Effect.asVoid(Effect.zipRight(Effect.catchTag(written, "LeaseLost", Effect.die), this.latest))
  }

  /** While the policy database stands still, as it does when the region is cut off, only the new writes are run. */
  private *layOver(base: Snapshot, log: Snapshot): Paced<Snapshot> {
    const start =
      this.overlay?.base === base ? this.overlay : { snapshot: base, through: storedThrough(base, this.parts.region) }
    let { snapshot, through } = start
    for (const held of following(log, through)) {
      const tx = this.begin(snapshot, 0)
      yield* this.replay(tx, held)
      through = held.id
      snapshot = tx.view.snapshot.at({ revision: base.head.revision, token: `${base.head.token}+${through}` })
    }
    this.overlay = { base, log, through, snapshot }
    return snapshot
  }
}
