import { Clock, Context, Effect, Either, Layer, Option } from "effect"
import { LeaseLost, StorageError } from "../errors.js"
import { ensure } from "../runtime/ensure.js"
import {
  type ArchivedRecord,
  Catalog,
  type Changes,
  type Commit,
  type EncodedRecord,
  type Head,
  origin,
  rememberedCommits
} from "./Catalog.js"
import { EventLog, type EventSelection, type StoredEvent } from "./EventLog.js"
import { FlowStore } from "./FlowStore.js"
import { JobStore } from "./JobStore.js"
import { type Lease, Leases } from "./Leases.js"
import { copyOfFlows, makeMemoryFlows, type StoredFlows } from "./memoryFlows.js"
import { type JobState, makeMemoryJobs } from "./memoryJobs.js"
import { Presence } from "./Presence.js"
import type { Storage } from "./Storage.js"

interface State {
  head: Head
  readonly commits: Map<number, Pick<Commit, "head" | "records">>
  readonly records: Map<string, EncodedRecord>
  readonly archive: Map<string, string>
  events: Array<StoredEvent>
  eventIds: Set<string>
  lastPosition: number
  readonly leases: Map<string, { readonly fence: number; readonly expiresMillis: number }>
  readonly presence: Map<string, Map<string, string>>
  readonly flows: StoredFlows
  readonly jobs: JobState
}

const keyOf = ({ kind, orgId, id }: Omit<ArchivedRecord, "body">): string => `${orgId}/${kind.length}/${kind}/${id}`

const assign = <V>(map: Map<string, V>, key: string, value: V | null): void => {
  if (value === null) map.delete(key)
  else map.set(key, value)
}

const isHeld = (state: State, lease: Lease, nowMillis: number): boolean => {
  const held = state.leases.get(lease.name)
  return held?.fence === lease.fence && held.expiresMillis > nowMillis
}

const makeCatalog = (state: State): Catalog["Type"] => {
  const contains = (head: Head): boolean => state.commits.get(head.revision)?.head.token === head.token

  const changesSince = (since: Head): Changes => {
    if (!contains(since)) return { head: state.head, reset: true, records: [...state.records.values()] }
    const latest = new Map<string, EncodedRecord>()
    for (let revision = since.revision + 1; revision <= state.head.revision; revision++) {
      for (const record of state.commits.get(revision)?.records ?? []) latest.set(keyOf(record), record)
    }
    return { head: state.head, reset: false, records: [...latest.values()] }
  }

  const store = ({ head, records, archived, events }: Commit): void => {
    state.head = head
    state.commits.set(head.revision, { head, records })
    state.commits.delete(head.revision - rememberedCommits)
    for (const record of records) assign(state.records, keyOf(record), record.body === null ? null : record)
    for (const record of archived) assign(state.archive, keyOf(record), record.body)
    for (const event of events) {
      state.events.push({ ...event, position: ++state.lastPosition })
      state.eventIds.add(event.id)
    }
  }

  return {
    changesSince: (since) => Effect.sync(() => changesSince(since)),
    // Deciding and storing happen in one synchronous step, which is all the locking that memory needs.
    transact: <E>(since: Head, decide: (changes: Changes) => Either.Either<Commit | null, E>) =>
      Effect.flatMap(Clock.currentTimeMillis, (nowMillis) =>
        Either.flatMap(decide(changesSince(since)), (commit): Either.Either<void, LeaseLost | StorageError> => {
          if (commit === null) return Either.void
          if (commit.head.revision !== state.head.revision + 1) {
            throw new Error(`Revision ${commit.head.revision} cannot follow revision ${state.head.revision}`)
          }
          const eventIds = commit.events.map(({ id }) => id)
          if (new Set(eventIds).size < eventIds.length || eventIds.some((id) => state.eventIds.has(id))) {
            return Either.left(new StorageError({ message: "Two events have the same id, so nothing was stored" }))
          }
          if (commit.lease && !isHeld(state, commit.lease, nowMillis)) {
            return Either.left(new LeaseLost({ lease: commit.lease.name }))
          }
          store(commit)
          return Either.void
        })
      ),
    contains: (head) => Effect.sync(() => contains(head)),
    readArchive: (kind, orgId, ids) =>
      Effect.sync(() => pick(ids, (id) => state.archive.get(keyOf({ kind, orgId, id }))))
  }
}

const pick = (keys: ReadonlyArray<string>, get: (key: string) => string | undefined): Map<string, string> => {
  const found = new Map<string, string>()
  for (const key of keys) assign(found, key, get(key) ?? null)
  return found
}

const makeEventLog = (state: State): EventLog["Type"] => {
  const exactFields = ["orgId", "id", "type", "severity", "status", "author"] as const
  const select = (selection: EventSelection): Array<StoredEvent> =>
    state.events.filter(
      (event) =>
        exactFields.every((field) => selection[field] === undefined || selection[field] === event[field]) &&
        (selection.containing?.some((text) => event.body.includes(text)) ?? true) &&
        event.timestampMillis >= (selection.fromMillis ?? -Infinity) &&
        event.timestampMillis <= (selection.toMillis ?? Infinity) &&
        event.position > (selection.afterPosition ?? 0) &&
        event.position < (selection.beforePosition ?? Infinity)
    )
  return {
    read: (selection, { order, limit }) =>
      Effect.sync(() =>
        (order === "newest_first" ? select(selection).toReversed() : select(selection)).slice(0, limit)
      ),
    count: (selection) => Effect.sync(() => select(selection).length),
    prune: (orgId, beforeMillis) =>
      Effect.sync(() => {
        const before = state.events.length
        state.events = state.events.filter((event) => event.orgId !== orgId || event.timestampMillis >= beforeMillis)
        state.eventIds = new Set(state.events.map(({ id }) => id))
        return before - state.events.length
      })
  }
}

const makeLeases = (state: State): Leases["Type"] => {
  const renew = (lease: Lease, ttlMillis: number): Effect.Effect<boolean> =>
    Effect.map(Clock.currentTimeMillis, (nowMillis) => {
      if (!isHeld(state, lease, nowMillis)) return false
      state.leases.set(lease.name, { fence: lease.fence, expiresMillis: nowMillis + ttlMillis })
      return true
    })
  return {
    acquire: (name, ttlMillis) =>
      Effect.map(Clock.currentTimeMillis, (nowMillis) => {
        const last = state.leases.get(name)
        if (last !== undefined && last.expiresMillis > nowMillis) return Option.none()
        const fence = (last?.fence ?? 0) + 1
        state.leases.set(name, { fence, expiresMillis: nowMillis + ttlMillis })
        return Option.some({ name, fence })
      }),
    renew,
    release: (lease) => Effect.asVoid(renew(lease, 0))
  }
}

const makePresence = ({ presence: spaces }: State): Presence["Type"] => {
  const open = (name: string): Map<string, string> => ensure(spaces, name, () => new Map())
  return {
    read: (space, keys) =>
      Effect.sync(() => (keys === undefined ? new Map(open(space)) : pick(keys, (key) => open(space).get(key)))),
    write: (space, entries) => Effect.sync(() => entries.forEach((value, key) => assign(open(space), key, value))),
    update: (space, key, change) =>
      Effect.sync(() => {
        const former = open(space).get(key) ?? null
        assign(open(space), key, change(former))
        return former
      })
  }
}

const mapValues = <K, V>(map: ReadonlyMap<K, V> | undefined, copy: (value: V) => V): Map<K, V> =>
  new Map(Array.from(map ?? [], ([key, value]) => [key, copy(value)]))

/** A copy of a state, or else an empty one. What the maps hold never changes, so it is shared. */
const stateFrom = (from?: State): State => ({
  head: from?.head ?? origin,
  commits: new Map(from?.commits),
  records: new Map(from?.records),
  archive: new Map(from?.archive),
  events: [...(from?.events ?? [])],
  eventIds: new Set(from?.eventIds),
  lastPosition: from?.lastPosition ?? 0,
  leases: new Map(from?.leases),
  presence: mapValues(from?.presence, (space) => new Map(space)),
  flows: mapValues(from?.flows, copyOfFlows),
  jobs: mapValues(from?.jobs, ({ job, parts }) => ({ job, parts: new Map(parts) }))
})

const portsOn = (state: State): Context.Context<Storage> =>
  Context.make(Catalog, makeCatalog(state)).pipe(
    Context.add(EventLog, makeEventLog(state)),
    Context.add(FlowStore, makeMemoryFlows(state.flows)),
    Context.add(
      JobStore,
      makeMemoryJobs(state.jobs, (lease, nowMillis) => isHeld(state, lease, nowMillis))
    ),
    Context.add(Leases, makeLeases(state)),
    Context.add(Presence, makePresence(state))
  )

/** One store in memory, which outlives the engines that use it. */
export interface MemoryStore {
  /** Every build of this layer is the same store. */
  readonly layer: Layer.Layer<Storage>
  /** Another store, with what this one holds now. */
  readonly copy: () => MemoryStore
}

const storeOn = (state: State): MemoryStore => ({
  layer: Layer.succeedContext(portsOn(state)),
  copy: () => storeOn(stateFrom(state))
})

export const makeMemoryStore = (): MemoryStore => storeOn(stateFrom())

/** Storage that lives and ends with the process. Each build of the layer is a new, empty store. */
export const memoryStorage: Layer.Layer<Storage> = Layer.syncContext(() => portsOn(stateFrom()))
