import type { StorageError } from "@firebreak/core"
import { Catalog, EventLog, FlowStore, JobStore, Leases, Presence, type Storage } from "@firebreak/core/ports"
import { Context, Effect, Layer } from "effect"
import { Database } from "../database/Database.js"
import { makeLongQuery } from "../database/longQuery.js"
import { migrate, requireCurrentFormat } from "../schema/migrate.js"
import { makeCatalog } from "./catalog.js"
import { makeEventLog } from "./eventLog.js"
import { makeFlows } from "./flows/store.js"
import { makeJobs } from "./jobs.js"
import { makeLeases } from "./leases.js"
import { makePresence } from "./presence.js"

const makePorts = Effect.gen(function* () {
  const database = yield* Database
  yield* database.use("read", requireCurrentFormat)
  return Context.make(Catalog, makeCatalog(database)).pipe(
    Context.add(EventLog, makeEventLog(database)),
    Context.add(FlowStore, makeFlows(database, yield* makeLongQuery(database))),
    Context.add(JobStore, makeJobs(database)),
    Context.add(Leases, yield* makeLeases(database)),
    Context.add(Presence, makePresence(database))
  )
})

/** Storage on a database. With `migrate: false` it changes no table, and fails unless `migrate` has been run. */
export const sqlStorage = (options: { readonly migrate: boolean }): Layer.Layer<Storage, StorageError, Database> =>
  Layer.scopedContext(options.migrate ? Effect.zipRight(migrate, makePorts) : makePorts)
