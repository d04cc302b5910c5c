/**
 * This process's copy of the catalog, which several servers may share and write.
 *
 * All records are held in memory as one `Snapshot`, which never changes. Requests read that, and storage is asked only
 * what has been committed since.
 *
 * 1. A read asks the catalog for the changes after the snapshot that it holds, and applies them to get the next one.
 * 2. A write takes the catalog's write lock, catches up in the same way, and decides on that snapshot. So it never acts
 *    on a state that another server has already changed.
 * 3. Once the catalog has stored the commit, the snapshot with the write in it becomes the current one, and whoever
 *    waits for a new revision is woken. A write that fails leaves memory as it was.
 *
 * A long write decides before it takes the lock, in slices, while this process's other writes wait their turn. Under the
 * lock it only checks that the head is still the same. If another server has written meanwhile, it decides again there.
 */
import { Context, Effect, Either, type Scope } from "effect"
import { type LeaseLost, StorageError } from "../../base/errors.js"
import { freshRun } from "../../base/runtime/freshRun.js"
import { atOnce, type Paced, paced } from "../../base/runtime/pacing.js"
import { waitingLine } from "../../base/runtime/waitingLine.js"
import { Catalog, type Changes, type Commit } from "../../base/storage/Catalog.js"
import type { Kind } from "../../records/catalog/Kind.js"
import { Snapshot } from "../../records/catalog/Snapshot.js"
import { traced } from "./traced.js"

/** Every kind of record by its stored name. The engine supplies it, since the kinds belong to the layers above. */
export class Kinds extends Context.Tag("firebreak/Kinds")<Kinds, ReadonlyMap<string, Kind>>() {}

/**
 * The read model from which a new engine catches up, where another in this process has already built it. An engine
 * whose storage does not know that revision reloads.
 */
export class InheritedModel extends Context.Reference<InheritedModel>()("firebreak/InheritedModel", {
  defaultValue: (): Snapshot | null => null
}) {}

interface Decided<A> {
  readonly result: A
  /** Null when the write changes nothing. */
  readonly write: { readonly commit: Commit; readonly snapshot: Snapshot } | null
}

export interface ReadModel {
  /** The read model at the store's head, as of some moment after this call began. */
  readonly latest: Effect.Effect<Snapshot, StorageError>
  /** The newest revision that this process has seen. It queries nothing. */
  readonly lastKnown: Effect.Effect<Snapshot>
  /** Waits until this process holds another revision than `seen`, through a write or a catch-up. It queries nothing. */
  readonly after: (seen: Snapshot) => Effect.Effect<Snapshot>
  /** Decides on the head revision under the store's write lock. Memory changes only once the commit is stored. */
  readonly transact: <A, E>(
    decide: (head: Snapshot) => Either.Either<Decided<A>, E>
  ) => Effect.Effect<readonly [A, Snapshot], E | StorageError | LeaseLost>
  /** The same for a decision that takes long. It may be made twice, and then the first is thrown away. */
  readonly transactInSlices: <A, E>(
    decide: (head: Snapshot) => Paced<Either.Either<Decided<A>, E>>
  ) => Effect.Effect<readonly [A, Snapshot], E | StorageError | LeaseLost>
  /** Whether the engine's scope has ended, after which every read and write fails. */
  readonly isClosed: () => boolean
}

/** Keeps this process's read model in step with the catalog, which other processes write too. */
export const makeReadModel: Effect.Effect<ReadModel, never, Catalog | Kinds | Scope.Scope> = Effect.gen(function* () {
  const catalog = yield* Catalog
  const kinds = yield* Kinds
  const writer = waitingLine()
  const waiters = new Set<() => void>()
  let current = (yield* InheritedModel) ?? Snapshot.empty

  // A store in memory would go on working, and take writes that nobody can ever read.
  let isClosed = false
  yield* Effect.addFinalizer(() => Effect.sync(() => (isClosed = true)))
  const closed = (): StorageError => new StorageError({ message: "The engine has been closed" })

  // `current` is only the base for the next catch-up. Should a race leave it on a history that the store has lost,
  // that catch-up finds its token gone and reloads.
  const publish = (snapshot: Snapshot, reset: boolean): Snapshot => {
    if (reset || snapshot.head.revision > current.head.revision) {
      current = snapshot
      for (const check of waiters) check()
    }
    return snapshot
  }

  const after: ReadModel["after"] = (seen) =>
    Effect.async((resume) => {
      const check = (): void => {
        if (current.head.token === seen.head.token) return
        waiters.delete(check)
        resume(Effect.succeed(current))
      }
      waiters.add(check)
      check()
      return Effect.sync(() => waiters.delete(check))
    })

  const catchUp = (base: Snapshot, changes: Changes): Either.Either<Snapshot, StorageError> =>
    changes.head.token === current.head.token
      ? Either.right(current)
      : Either.map(base.advance(changes, kinds), (next) => publish(next, changes.reset))

  // An earlier query could miss a write that was acknowledged before the caller's request.
  const latest = freshRun(
    Effect.suspend(() => {
      if (isClosed) return closed()
      const base = current
      const changes = catalog.changesSince(base.head)
      return traced("catalog.catch_up")(Effect.flatMap(changes, (found) => catchUp(base, found)))
    })
  )

  /** A commit that reported a failure may have been stored all the same, as when only the reply was lost. */
  const checkWhetherStored = (commit: Commit, failure: StorageError): Effect.Effect<void, StorageError> =>
    catalog.contains(commit.head).pipe(
      Effect.mapError(
        () =>
          new StorageError({
            message: `${failure.message}. The write may have been stored`,
            mayBeStored: true,
            cause: failure
          })
      ),
      Effect.flatMap((stored) =>
        stored ? Effect.void : new StorageError({ message: failure.message, cause: failure })
      )
    )

  const underLock: ReadModel["transact"] = <A, E>(decide: (head: Snapshot) => Either.Either<Decided<A>, E>) =>
    Effect.gen(function* () {
      if (isClosed) return yield* closed()
      const base = current
      const seen: { outcome?: Decided<A> & { readonly head: Snapshot } } = {}
      yield* catalog
        .transact(base.head, (changes) =>
          Either.flatMap(catchUp(base, changes), (head) =>
            Either.map(decide(head), (decided) => (seen.outcome = { ...decided, head }).write?.commit ?? null)
          )
        )
        .pipe(
          Effect.catchAll((error): Effect.Effect<void, E | StorageError | LeaseLost> => {
            const write = seen.outcome?.write
            return write && error instanceof StorageError ? checkWhetherStored(write.commit, error) : Effect.fail(error)
          }),
          traced("catalog.write")
        )
      if (seen.outcome === undefined) return yield* Effect.dieMessage("The catalog ended a write without deciding it")
      const { result, write, head } = seen.outcome
      return [result, write === null ? head : publish(write.snapshot, false)] as const
    })

  const transact: ReadModel["transact"] = (decide) => writer(underLock(decide))

  const transactInSlices: ReadModel["transactInSlices"] = (decide) =>
    writer(
      Effect.gen(function* () {
        const planned = yield* latest
        const ahead = yield* paced(() => decide(planned))
        return yield* underLock((head) => (head.head.token === planned.head.token ? ahead : atOnce(decide(head))))
      })
    )

  return { latest, lastKnown: Effect.sync(() => current), after, transact, transactInSlices, isClosed: () => isClosed }
})
