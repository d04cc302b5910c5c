import * as NodeStream from "@effect/platform-node/NodeStream"
import { restore } from "@firebreak/storage-sql"
import { Console, Effect, Exit, type Scope } from "effect"
import { existsSync, rmSync } from "node:fs"
import { open } from "node:fs/promises"
import type { Readable } from "node:stream"
import { type Command, defineCommand } from "../command/Command.js"
import { attempt, cannot, type Failure } from "../command/Failure.js"
import { describe, locate, type Location } from "../database/Location.js"
import { openDatabase } from "../database/open.js"
import { reportProgress } from "./progress.js"
import { backupFlags, openTraffic } from "./traffic.js"

const openInput = (path: string): Effect.Effect<Readable, Failure> =>
  path === "-"
    ? Effect.succeed(process.stdin)
    : attempt(`read ${path}`, async () => (await open(path)).createReadStream())

/**
 * A failed restore rolls back, but would leave an empty SQLite file where there was none. The file stays if it has a
 * log, since that means that another process has opened it meanwhile.
 */
const removeNewFileOnFailure = (location: Location): Effect.Effect<void, never, Scope.Scope> =>
  location.type === "sqlite" && !existsSync(location.filename)
    ? Effect.addFinalizer((exit) =>
        Exit.isFailure(exit) && !existsSync(`${location.filename}-wal`)
          ? Effect.ignore(Effect.try(() => rmSync(location.filename)))
          : Effect.void
      )
    : Effect.void

export const restoreCommand: Command = defineCommand({
  details: "With - as the FILE, the backup comes from stdin. A truncated or altered backup restores nothing.",
  flags: backupFlags,
  run: (flags, { operand: path }) =>
    Effect.gen(function* () {
      const location = locate(flags)
      const input = yield* openInput(path)
      const bytes = NodeStream.fromReadable<Failure>(() => input, cannot(`read ${path}`))
      yield* removeNewFileOnFailure(location)
      if (flags.trafficDatabase !== null) yield* removeNewFileOnFailure(flags.trafficDatabase)
      const { revision } = yield* Effect.provide(
        Effect.flatMap(openTraffic(flags, { create: true }), (traffic) =>
          restore(bytes, { ...reportProgress(), traffic })
        ),
        openDatabase(flags, { create: true })
      )
      yield* Console.error(`Restored revision ${revision} to ${describe(location)}.`)
    })
})
