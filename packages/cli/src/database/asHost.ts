import { nativeScrypt } from "@firebreak/connectors"
import { engineLayer, onBehalfOf, systemCaller } from "@firebreak/core"
import { sqlStorage } from "@firebreak/storage-sql"
import { Effect, Layer } from "effect"
import type { DatabaseFlags } from "./Location.js"
import { openDatabase } from "./open.js"

/**
 * Runs an operator's work on an engine of its own, with every permission. Without `create` the database is neither made
 * nor migrated, since the flags may name the wrong one, and servers of an older release may be running on the right one.
 */
export const asHost =
  (flags: DatabaseFlags, { create = false } = {}) =>
  <A, E, R>(work: Effect.Effect<A, E, R>) => {
    const storage = Layer.provide(sqlStorage({ migrate: create }), openDatabase(flags, { create }))
    return work.pipe(
      onBehalfOf(systemCaller),
      Effect.provide(Layer.provideMerge(engineLayer, Layer.merge(storage, nativeScrypt)))
    )
  }
