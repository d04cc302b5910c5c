import { Clock, Context, Effect, Either } from "effect"
import type { Forbidden, LeaseLost, NotFound, StorageError, Unavailable } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { CurrentLease } from "../../base/runtime/exclusive.js"
import { atOnce, inOneStep, type Paced, paced } from "../../base/runtime/pacing.js"
import { firstOrg, type OrgId } from "../../base/schema/ids.js"
import { Catalog } from "../../base/storage/Catalog.js"
import { NotAnId } from "../../records/catalog/NotAnId.js"
import { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { orgKind } from "../../records/orgs.js"
import { Access } from "../access/Access.js"
import { CurrentCaller } from "../access/Caller.js"
import type { Permission } from "../access/roles.js"
import type { EventType } from "../audit/types.js"
import { recordHandovers } from "../handovers/handovers.js"
import { CurrentRegion } from "../regions/OwnRegion.js"
import { FailedWrites } from "./failed-writes.js"
import { requireWritable } from "./listen-only.js"
import { makeReadModel, type ReadModel } from "./ReadModel.js"
import { type Reading, Transaction } from "./Transaction.js"

class Pinned extends Context.Reference<Pinned>()("firebreak/Pinned", {
  defaultValue: (): Map<ReadModel, Snapshot> | null => null
}) {}

/** Makes all the reads of `effect` see one revision: the head at its first read, and after that only its own writes. */
export const withOneRevision = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => Effect.provideService(effect, Pinned, new Map()))

class AcceptsLastKnown extends Context.Reference<AcceptsLastKnown>()("firebreak/AcceptsLastKnown", {
  defaultValue: () => false
}) {}

/** While storage is down, the reads of `effect` see the last revision that this process knew, rather than fail. */
export const withLastKnownRevision = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.provideService(effect, AcceptsLastKnown, true)

/** An operation that reads the catalog on behalf of the current caller. */
export type Read<A, E = never> = Effect.Effect<A, E | Forbidden | NotFound | StorageError, CurrentCaller>

/** An operation that writes the catalog on behalf of the current caller. */
export type Write<A, E = never> = Read<A, E | LeaseLost | Unavailable>

interface WriteCall {
  readonly permission: Permission
  readonly event: EventType
  /** A member of a supercluster may make it. It refuses any other, also one that would change nothing in its copy. */
  readonly isHoldable?: boolean
}

/** How services read and write the catalog. `read` and `write` take a permission, so none can forget to name one. */
export class Store extends Effect.Service<Store>()("firebreak/Store", {
  scoped: Effect.gen(function* () {
    const region = yield* CurrentRegion
    const failedWrites = region?.parts.failedWrites ?? new FailedWrites()
    const model =
      region?.model ??
      (yield* Effect.updateService(makeReadModel, Catalog, (catalog) => failedWrites.watchCatalog(catalog)))
    const { readArchive } = yield* Catalog
    const entropy = yield* Entropy

    const pin = (snapshot: Snapshot): Effect.Effect<Snapshot> =>
      Effect.map(Pinned, (pins) => {
        pins?.set(model, snapshot)
        return snapshot
      })

    /** The head revision, even within `withOneRevision`, whose pin it moves. */
    const latest = Effect.flatMap(model.latest, pin)

    /** Lets go of the revision that this request sees, before a long wait. Its next read sees the head. */
    const unpin = Effect.map(Pinned, (pins) => void pins?.delete(model))

    const headOrLastKnown = Effect.catchAll(model.latest, (error) =>
      Effect.flatMap(Effect.all([AcceptsLastKnown, model.lastKnown]), ([isAccepted, known]) =>
        isAccepted && known !== Snapshot.empty ? Effect.succeed(known) : error
      )
    )

    /** The revision that this request sees. */
    const snapshot = Effect.withFiberRuntime<Snapshot, StorageError>((fiber) => {
      const pins = Context.get(fiber.currentContext, Pinned)
      const pinned = pins?.get(model)
      if (pinned !== undefined) return Effect.succeed(pinned)
      // Of first reads that run side by side, the one that is answered first sets the revision for all.
      return Effect.map(headOrLastKnown, (head) => {
        const first = pins?.get(model) ?? head
        pins?.set(model, first)
        return first
      })
    })

    /** What the whole server shares, such as users and login settings. */
    const serverView = Effect.map(snapshot, (head) => new View(head, firstOrg))

    const authorize = <R extends Reading>(
      reading: R,
      permission: Permission
    ): Either.Either<R, Forbidden | NotFound> =>
      typeof reading.view.orgId !== "number"
        ? Either.left(new NotAnId(orgKind.name, reading.view.orgId))
        : Either.flatMap(reading.access.require(permission), () =>
            Either.map(reading.view.requireLive(orgKind, reading.view.orgId), () => reading)
          )

    const read = (orgId: OrgId, permission: Permission): Read<Reading> =>
      Effect.flatMap(CurrentCaller, (caller) =>
        Effect.flatMap(snapshot, (head) => {
          const view = new View(head, orgId)
          return authorize({ view, access: new Access(caller, view) }, permission)
        })
      )

    const checkLeads = (view: View, nowMillis: number): Either.Either<void, StorageError> =>
      region?.checkLeads(view, nowMillis) ?? Either.void

    const commitBy =
      (run: typeof model.transactInSlices) =>
      <A, E>(
        orgId: OrgId,
        change: (tx: Transaction) => Paced<Either.Either<A, E>>
      ): Effect.Effect<A, E | StorageError | LeaseLost, CurrentCaller> =>
        Effect.gen(function* () {
          const caller = yield* CurrentCaller
          const lease = yield* CurrentLease
          const clock = yield* Clock.clockWith(Effect.succeed)
          const begin = (head: Snapshot): Transaction =>
            Transaction.begin(head, orgId, { caller, entropy, nowMillis: clock.unsafeCurrentTimeMillis() })
          if (region !== null && !(yield* region.leads)) {
            const tx = begin(yield* model.latest)
            const result = yield* yield* paced(() => change(tx))
            yield* Effect.zipRight(region.hold(tx), Effect.flatMap(model.lastKnown, pin))
            return result
          }
          if (region !== null) yield* region.storeHeld
          const [result, head] = yield* run<A, E | StorageError>(function* (head) {
            const tx = begin(head)
            const outcome = yield* change(tx)
            if (Either.isLeft(outcome)) return Either.left(outcome.left)
            yield* recordHandovers(tx, head)
            const decided = { result: outcome.right, write: yield* tx.finish(lease) }
            // The region may have stopped leading while the write waited its turn, or was worked out.
            return Either.map(checkLeads(tx.view, clock.unsafeCurrentTimeMillis()), () => decided)
          })
          yield* pin(head)
          return result
        })

    const commitAtOnce = commitBy((decide) => model.transact((head) => atOnce(decide(head))))
    const commitInSlices = commitBy(model.transactInSlices)

    /** A write that checks no permission and raises its own events, for work such as making the first org. */
    const transact = <A, E>(orgId: OrgId, change: (tx: Transaction) => Either.Either<A, E>) =>
      commitAtOnce(orgId, inOneStep(change))

    const checked = <A, E>(
      { permission, event, isHoldable }: WriteCall,
      change: (tx: Transaction) => Paced<Either.Either<A, E>>
    ) =>
      function* (tx: Transaction): Paced<Either.Either<A, E | Forbidden | NotFound | Unavailable | StorageError>> {
        const isBookkeeping = permission[1] === "read"
        const allowed = Either.all([
          authorize(tx, permission),
          isBookkeeping ? Either.void : requireWritable(tx.view),
          isBookkeeping || isHoldable ? Either.void : checkLeads(tx.view, tx.circumstances.nowMillis)
        ])
        if (Either.isLeft(allowed)) return Either.left(allowed.left)
        const outcome = yield* change(tx)
        if (Either.isRight(outcome)) tx.conclude(event)
        return outcome
      }

    /**
     * Runs `change` on the head revision, and commits what it did together with the audit event or not at all.
     * It is synchronous, so nothing slow can run under the write lock. Listen-only mode refuses it, unless it is
     * the bookkeeping of a read.
     */
    const write = <A, E>(
      orgId: OrgId,
      call: WriteCall,
      change: (tx: Transaction) => Either.Either<A, E>
    ): Write<A, E> => commitAtOnce(orgId, checked(call, inOneStep(change)))

    /** The same for a long change. Reads go on while it is worked out. It may run twice, so it must act only on `tx`. */
    const writeInSlices = <A, E>(
      orgId: OrgId,
      call: WriteCall,
      change: (tx: Transaction) => Paced<Either.Either<A, E>>
    ): Write<A, E> => commitInSlices(orgId, checked(call, change))

    const { lastKnown, after, isClosed } = model
    /** These check no permission. They are for the engine's own work, and for finding out who is calling. */
    const unchecked = {
      snapshot,
      serverView,
      latest,
      lastKnown,
      after,
      write: transact,
      writeInSlices: commitInSlices,
      readArchive
    }
    return { read, write, writeInSlices, unchecked, unpin, isClosed, failedWrites }
  })
}) {}
