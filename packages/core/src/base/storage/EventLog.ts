import { Context, type Effect } from "effect"
import type { StorageError } from "../errors.js"

/** An event as a store holds it: the fields that queries narrow by, and the whole event as JSON text. */
export interface EncodedEvent {
  readonly id: string
  readonly orgId: number
  readonly timestampMillis: number
  readonly type: string
  readonly severity: string
  readonly status: string | null
  readonly author: string
  readonly body: string
}

/**
 * A reader who resumes after a position must skip nothing.
 *
 * @rule events/positions Events are numbered 1, 2, 3 and so on across all orgs, in the order of the commits and then of
 *   their lists.
 */
export interface StoredEvent extends EncodedEvent {
  readonly position: number
}

/**
 * @rule events/selection `read` and `count` take the events that match every field that is given. Positions are
 *   exclusive bounds. Times are inclusive ones, and may be fractions, huge or infinite.
 * @rule events/containing With `containing`, the body must hold at least one of those texts, in that very case. No
 *   character is a wildcard.
 */
export interface EventSelection {
  readonly orgId?: number
  readonly id?: string
  readonly type?: string
  readonly severity?: string
  readonly status?: string
  readonly author?: string
  readonly containing?: readonly [string, ...Array<string>]
  readonly fromMillis?: number
  readonly toMillis?: number
  readonly afterPosition?: number
  readonly beforePosition?: number
}

/** The port for reading audit events. They are written by `Catalog.transact`, with the change that they record. */
export class EventLog extends Context.Tag("firebreak/EventLog")<
  EventLog,
  {
    /**
     * @rule events/pages `read` goes by position, not by time, from either end, and gives at most `limit` events, which
     *   may be 0. It may stop short, as where events are large or far apart, but is empty only if none match.
     */
    readonly read: (
      selection: EventSelection,
      page: { readonly order: "oldest_first" | "newest_first"; readonly limit: number }
    ) => Effect.Effect<ReadonlyArray<StoredEvent>, StorageError>

    readonly count: (selection: EventSelection) => Effect.Effect<number, StorageError>

    /**
     * @rule events/prune `prune` deletes one org's events from strictly before the time, and says how many. Their
     *   positions are never used again.
     */
    readonly prune: (orgId: number, beforeMillis: number) => Effect.Effect<number, StorageError>
  }
>() {}
