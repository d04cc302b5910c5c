import { backup, Database } from "@firebreak/storage-sql"
import { Console, Effect, type Scope, Stream } from "effect"
import { existsSync, rmSync } from "node:fs"
import { open, rename } from "node:fs/promises"
import { dirname } from "node:path"
import { type Command, defineCommand } from "../command/Command.js"
import { attempt, cannot, Failure } from "../command/Failure.js"
import { openDatabase } from "../database/open.js"
import { reportProgress } from "./progress.js"
import { backupFlags, openTraffic } from "./traffic.js"

interface Destination {
  readonly write: (bytes: Uint8Array) => Effect.Effect<void, Failure>
  readonly finish: Effect.Effect<void, Failure>
}

const standardOutput: Destination = {
  write: (bytes) =>
    Effect.async((resume) => {
      process.stdout.write(bytes, (error) => resume(error ? cannot("write the backup")(error) : Effect.void))
    }),
  finish: Effect.void
}

/** The file gets its name only once it is whole and on disk. */
const newFile = (path: string): Effect.Effect<Destination, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    if (existsSync(path)) return yield* new Failure({ message: `${path} already exists, and is left as it is` })
    const action = `write ${path}`
    const partial = `${path}.${process.pid}.partial`
    const file = yield* Effect.acquireRelease(
      attempt(action, () => open(partial, "wx", 0o600)),
      (file) => Effect.promise(() => file.close().finally(() => rmSync(partial, { force: true })))
    )
    // Windows cannot open a folder, and needs no sync of one.
    const syncFolder = Effect.ignore(
      Effect.tryPromise(async () => {
        const folder = await open(dirname(path))
        await folder.sync().finally(() => folder.close())
      })
    )
    return {
      write: (bytes) => attempt(action, () => file.appendFile(bytes)),
      finish: attempt(action, () => file.sync().then(() => rename(partial, path))).pipe(Effect.zipRight(syncFolder))
    }
  })

/** A supercluster has flows in its policy database too, and a backup holds those of only one database. */
const refuseRegions = Effect.flatMap(Database, ({ use }) =>
  use("long_read", ({ sql, rows }) =>
    rows({ id: "text" }, sql`select id from firebreak_records where kind = 'region' and body is not null`)
  )
).pipe(
  Effect.filterOrFail(
    (regions) => regions.length === 0,
    () => new Failure({ message: "This is a supercluster. Back each of its databases up by itself, as the --database" })
  )
)

export const backupCommand: Command = defineCommand({
  details: [
    "With - as the FILE, the backup goes to stdout. It restores into SQLite or PostgreSQL alike.",
    "It does not hold the secret key, so keep a copy of that too."
  ].join("\n"),
  flags: backupFlags,
  run: (flags, { operand: path }) =>
    Effect.gen(function* () {
      const destination = path === "-" ? standardOutput : yield* newFile(path)
      const traffic = yield* openTraffic(flags, { create: false })
      if (traffic !== undefined) yield* refuseRegions
      yield* Stream.runForEach(backup({ ...reportProgress(), traffic }), destination.write)
      yield* destination.finish
      yield* Console.error("The backup is complete.")
    }).pipe(Effect.provide(openDatabase(flags, { create: false })))
})
