import { Chunk, Clock, Deferred, Effect, Either, Option, Schema, Stream } from "effect"
import type { Forbidden, InvalidInput, NotFound, Refusal, StorageError } from "../../base/errors.js"
import { paced, yieldToEventLoop } from "../../base/runtime/pacing.js"
import { sameData } from "../../base/runtime/sameData.js"
import { Count, integer, Name, patchOf, Timestamp } from "../../base/schema/fields.js"
import { type OrgId, partId, Uuid } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { EventLog, type EventSelection, type StoredEvent } from "../../base/storage/EventLog.js"
import { Author } from "../../records/catalog/Kind.js"
import { notFound } from "../../records/catalog/View.js"
import type { CurrentCaller } from "../../store/access/Caller.js"
import { authorKey, severities, textsAbout } from "../../store/audit/events.js"
import {
  EventSettings,
  eventSettingsId,
  eventSettingsKind,
  eventSettingsOf,
  keptSinceMillis,
  settingsChanged
} from "../../store/audit/settings.js"
import { type EventType, isEventType } from "../../store/audit/types.js"
import { type Read, Store, withOneRevision, type Write } from "../../store/catalog/Store.js"
import type { Page } from "../../store/resources/listing.js"
import { type Patch, patched } from "../../store/resources/Resource.js"
import { type Conditions } from "../../store/resources/revise.js"
import { settingsRecord } from "../../store/resources/settings.js"
import { followInterval, readPage } from "./pages.js"
import { showEvents, type ShownEvent } from "./shown.js"

export const EventId = partId("event", Uuid)

export const EventQuery = Schema.Struct({
  // Clients of the PCE ask for types that this engine never raises, and find no events.
  type: Schema.optional(Schema.make<EventType>(Name.ast)),
  severity: Schema.optional(Schema.Literal(...severities)),
  status: Schema.optional(Schema.Literal("success", "failure")),
  /** Both ends are included. */
  from: Schema.optional(Timestamp),
  to: Schema.optional(Timestamp),
  author: Schema.optional(Schema.Struct({ ...Author.fields, id: Schema.NullOr(Schema.Union(Name, Count)) })),
  /** A record that the event changed, or of which it changed a part. The record may be gone. */
  object: Schema.optional(Schema.Struct({ kind: Name, id: Schema.Union(Name, Count) })),
  /** The last event of the previous page. Many events can share a time, so a time cannot mark where a page ends. */
  before: Schema.optional(Uuid),
  limit: Schema.optional(Count)
})
export interface EventQuery extends Schema.Schema.Type<typeof EventQuery> {}

const Resumption = Schema.Struct({
  /** The position of the last event that the reader has dealt with. Without it, the oldest event comes first. */
  after: Schema.optional(Count),
  /** How long to wait when there is no such event yet. */
  waitSeconds: Schema.optional(integer(0, 300))
})
export interface Resumption extends Schema.Schema.Type<typeof Resumption> {}

const KnownType = Name.pipe(Schema.filter(isEventType, { description: "one of eventTypes" }))

const Following = Schema.Struct({
  after: Resumption.fields.after,
  /** Only events of these types. The default is all. */
  types: Schema.optional(Schema.Array(KnownType))
})
export interface Following extends Schema.Schema.Type<typeof Following> {}

const parseQuery = parse(EventQuery)
const parseResumption = parse(Resumption)
const parseFollowing = parse(Following)
const parseSettings = parse(EventSettings)
const storedSettings = settingsRecord(eventSettingsKind, eventSettingsId, eventSettingsOf)
const parsePatch = parse(patchOf(EventSettings))
const isEventId = Schema.is(EventId)

/** The first events that a query finds, and the others in batches if there are any. */
interface EventScan extends Page<ShownEvent> {
  readonly more: Stream.Stream<ReadonlyArray<ShownEvent>, StorageError> | undefined
}

/** Where the next page begins, and how many events may still follow. */
interface Cursor {
  readonly position: number
  readonly left: number
}

const cursorAfter = (page: ReadonlyArray<StoredEvent>, wanted: number): Option.Option<Cursor> => {
  const last = page.length < wanted ? page.at(-1) : undefined
  return Option.fromNullable(last && { position: last.position, left: wanted - page.length })
}

/** The audit trail. */
export class Events extends Effect.Service<Events>()("firebreak/Events", {
  scoped: Effect.gen(function* () {
    const store = yield* Store
    const log = yield* EventLog
    const closed = yield* Effect.acquireRelease(Deferred.make<void>(), Deferred.succeed<void>(undefined))

    /** Expired events are out of sight at once, although they are deleted only now and then. */
    const open = (orgId: OrgId) =>
      Effect.zipWith(store.read(orgId, ["events", "read"]), Clock.currentTimeMillis, ({ view }, nowMillis) => ({
        view,
        kept: { orgId, fromMillis: keptSinceMillis(view, nowMillis) }
      }))

    /** Like `list`, for more events than memory should hold. */
    const scan = (orgId: OrgId, query: EventQuery = {}): Read<EventScan, InvalidInput> =>
      Effect.gen(function* () {
        const { view, kept } = yield* open(orgId)
        const { type, severity, status, author, object, from, to, before, limit = Infinity } = yield* parseQuery(query)
        const [mark] = before ? yield* log.read({ ...kept, id: before }, { order: "newest_first", limit: 1 }) : []
        if (before && !mark) return yield* invalid("before", "must be the id of an event that is still kept")
        const selection: EventSelection = {
          ...kept,
          ...(type && { type }),
          ...(severity && { severity }),
          ...(status && { status }),
          ...(author && { author: authorKey(author) }),
          ...(object && { containing: textsAbout(object) }),
          ...(from && { fromMillis: Math.max(kept.fromMillis, Date.parse(from)) }),
          ...(to && { toMillis: Date.parse(to) }),
          ...(mark && { beforePosition: mark.position })
        }
        const shown = (page: ReadonlyArray<StoredEvent>) => paced(() => showEvents(view, page))
        const first = yield* readPage(log, selection, "newest_first", limit)
        // The count leaves out what was committed after the first page was read, as the later pages do.
        const newest = first[0] && { beforePosition: first[0].position + 1 }
        const matched = newest === undefined && limit > 0 ? 0 : yield* log.count({ ...selection, ...newest })
        const pageAt = ({ position, left }: Cursor) =>
          yieldToEventLoop.pipe(
            Effect.zipRight(readPage(log, { ...selection, beforePosition: position }, "newest_first", left)),
            Effect.flatMap((page) => Effect.map(shown(page), (events) => [events, cursorAfter(page, left)] as const))
          )
        const more = Option.map(cursorAfter(first, Math.min(limit, matched)), (at) => Stream.paginateEffect(at, pageAt))
        return {
          items: yield* shown(first),
          matched,
          total: sameData(selection, kept) ? matched : yield* log.count(kept),
          more: Option.getOrUndefined(more)
        }
      })

    const list = (orgId: OrgId, query?: EventQuery): Read<Page<ShownEvent>, InvalidInput> =>
      Effect.flatMap(scan(orgId, query), ({ more = Stream.empty, ...page }) =>
        Effect.map(Stream.runCollect(more), (rest) => ({ ...page, items: [page.items, ...rest].flat() }))
      )

    const get = (orgId: OrgId, id: string): Read<ShownEvent> =>
      Effect.gen(function* () {
        const { view, kept } = yield* open(orgId)
        const found = isEventId(id) ? yield* log.read({ ...kept, id }, { order: "newest_first", limit: 1 }) : []
        const [event] = yield* paced(() => showEvents(view, found))
        return event ?? (yield* notFound("event", id))
      })

    const waitFor = (orgId: OrgId, afterPosition: number, waitSeconds: number): Read<Array<ShownEvent>> =>
      Effect.gen(function* () {
        const deadlineMillis = (yield* Clock.currentTimeMillis) + 1000 * waitSeconds
        while (true) {
          const { view, kept } = yield* withOneRevision(open(orgId))
          const page = yield* readPage(log, { ...kept, afterPosition }, "oldest_first")
          if (page.length > 0 || (yield* Clock.currentTimeMillis) >= deadlineMillis) {
            return yield* paced(() => showEvents(view, page))
          }
          yield* Effect.timeoutOption(store.unchecked.after(view.snapshot), followInterval)
        }
      })

    const next = (orgId: OrgId, resumption: Resumption = {}): Read<Array<ShownEvent>, InvalidInput> =>
      Effect.flatMap(parseResumption(resumption), ({ after = 0, waitSeconds = 0 }) => {
        const events = waitFor(orgId, after, waitSeconds)
        return waitSeconds === 0 || store.isClosed() ? events : Effect.raceFirst(events, Effect.as(closed, []))
      })

    /** Every committed event after a position, until the engine closes. */
    const follow = (
      orgId: OrgId,
      following: Following = {}
    ): Stream.Stream<ShownEvent, Forbidden | InvalidInput | NotFound | StorageError, CurrentCaller> =>
      Stream.unwrap(
        Effect.map(parseFollowing(following), ({ after = 0, types }) =>
          Stream.paginateChunkEffect(after, (position) =>
            Effect.zipWith(
              next(orgId, { after: position, waitSeconds: 300 }),
              Deferred.isDone(closed),
              (events, isClosed) => [
                Chunk.unsafeFromArray(events.filter(({ type }) => types?.includes(type) ?? true)),
                isClosed ? Option.none() : Option.some(events.at(-1)?.position ?? position)
              ]
            )
          )
        )
      )

    const settings = (orgId: OrgId): Read<EventSettings> =>
      Effect.map(store.read(orgId, ["event_settings", "read"]), ({ view }) => eventSettingsOf(view))

    const settingsRevision = (orgId: OrgId): Read<number> =>
      Effect.map(store.read(orgId, ["event_settings", "read"]), ({ view }) => storedSettings.revision(view))

    const updateSettings = (
      orgId: OrgId,
      patch: Patch<EventSettings>,
      conditions?: Conditions
    ): Write<EventSettings, Refusal> =>
      store.write(orgId, { permission: ["event_settings", "write"], event: settingsChanged }, (tx) =>
        Either.gen(function* () {
          const fields = yield* parseSettings(patched(eventSettingsOf(tx.view), yield* parsePatch(patch)))
          yield* storedSettings.change(tx, fields, conditions)
          return fields
        })
      )

    return {
      /** Lists the events that pass the query's filters. Newest first. */
      list,
      scan,
      /** Gives one event by its id. */
      get,
      /**
       * The next committed events, oldest first. A reader that passes on the last position skips and repeats none. A
       * call that waits gives none when its time is up or the engine closes.
       */
      next,
      follow,
      /** Gives how long events are kept, from which severity, and in which format they go to syslog. */
      settings,
      /** What the `ifRevision` of `updateSettings` is held against. */
      settingsRevision,
      /** Changes the settings for events that the patch gives. */
      updateSettings
    }
  })
}) {}
