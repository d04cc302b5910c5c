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

export interface StoredEvent extends EncodedEvent {
  /** Positions start at 1 and rise in commit order, so that a reader who resumes after one skips nothing. */
  readonly position: number
}

/** Every field that is given must match. Positions are exclusive bounds and times inclusive ones. */
export interface EventSelection {
  readonly orgId?: number
  readonly id?: string
  readonly type?: string
  readonly severity?: string
  readonly status?: string
  readonly author?: string
  /** The body must hold at least one of these texts, in this very case. */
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
    /** It may stop short of `limit`, as where events are large or far apart. Only an empty answer means that none match. */
    readonly read: (
      selection: EventSelection,
      page: { readonly order: "oldest_first" | "newest_first"; readonly limit: number }
    ) => Effect.Effect<ReadonlyArray<StoredEvent>, StorageError>

    readonly count: (selection: EventSelection) => Effect.Effect<number, StorageError>

    /** Deletes an org's events from before the given time, and says how many. Their positions are never used again. */
    readonly prune: (orgId: number, beforeMillis: number) => Effect.Effect<number, StorageError>
  }
>() {}
