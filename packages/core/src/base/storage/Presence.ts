import { Context, type Effect } from "effect"
import type { StorageError } from "../errors.js"

/**
 * The port for facts that change too often for the catalog, such as heartbeats and the idle time of sessions.
 * All servers on a store share them, and they make no revision. A backup keeps only how far syslog has got and the
 * certificate authority of `firebreak serve`.
 */
export class Presence extends Context.Tag("firebreak/Presence")<
  Presence,
  {
    /**
     * @rule presence/read `read` gives the values of those keys that exist in the space: all of them without a list,
     *   and none for an empty list.
     */
    readonly read: (
      space: string,
      keys?: ReadonlyArray<string>
    ) => Effect.Effect<ReadonlyMap<string, string>, StorageError>

    /**
     * @rule presence/write `write` sets each key within its space, and removes those whose value is null. It makes no
     *   revision.
     */
    readonly write: (space: string, entries: ReadonlyMap<string, string | null>) => Effect.Effect<void, StorageError>

    /**
     * `change` may run more than once.
     *
     * @rule presence/update `update` changes one key atomically across all connections, even a key that does not exist
     *   yet, and gives its former value. Null stands for absence, both ways.
     * @rule presence/throw When `change` throws, that update fails and changes nothing. No other update fails with it.
     */
    readonly update: (
      space: string,
      key: string,
      change: (current: string | null) => string | null
    ) => Effect.Effect<string | null, StorageError>
  }
>() {}
