import { type CurrentCaller, engineLayer, Health, onBehalfOf, systemCaller } from "@firebreak/core"
import { sqlStorage } from "@firebreak/storage-sql"
import { Effect, Layer } from "effect"
import type { Outcome } from "../command/Command.js"
import type { DatabaseFlags } from "../database/Location.js"
import { openDatabase } from "../database/open.js"

/** Acts on a database that a server has set up. It is neither made nor migrated, since servers may be running on it. */
export const operate = (flags: DatabaseFlags, act: (health: Health) => Outcome<CurrentCaller>): Outcome =>
  Effect.flatMap(Health, act).pipe(
    onBehalfOf(systemCaller),
    Effect.provide(
      engineLayer.pipe(
        Layer.provide(sqlStorage({ migrate: false })),
        Layer.provide(openDatabase(flags, { create: false }))
      )
    )
  )
