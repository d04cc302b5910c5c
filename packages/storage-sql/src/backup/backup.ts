import type { StorageError } from "@firebreak/core"
import { Effect, Stream } from "effect"
import { createHash } from "node:crypto"
import { Database, type Session } from "../database/Database.js"
import { scan, tupleOf } from "../database/table.js"
import { readTip } from "../ports/head.js"
import { formatVersion, requireCurrentFormat } from "../schema/migrate.js"
import { type BackedUp, backedUp, countRows, type TrafficOptions } from "./contents.js"
import { type Header, progressOf, type ProgressOptions, trailer } from "./format.js"

/** The database as of one moment, in a form that restores into either kind. Servers may go on writing meanwhile. */
export const backup = (
  options: ProgressOptions & TrafficOptions = {}
): Stream.Stream<Uint8Array, StorageError, Database> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const session = yield* (yield* Database).snapshot
      yield* requireCurrentFormat(session)
      const traffic = options.traffic ? yield* Effect.tap(options.traffic.snapshot, requireCurrentFormat) : session
      const holderOf = ({ isTraffic }: BackedUp): Session => (isTraffic ? traffic : session)
      const { head, eventPosition } = yield* readTip(session)
      const tables = yield* Effect.forEach(backedUp, (entry) =>
        Effect.map(countRows(holderOf(entry), entry), (rows) => ({
          name: entry.table.name,
          columns: Object.keys(entry.table.columns),
          rows
        }))
      )
      const header: Header = {
        firebreak: "backup",
        format: formatVersion,
        revision: head.revision,
        eventPosition,
        tables
      }
      const advance = progressOf(header, options)
      yield* advance(0)

      const hash = createHash("sha256")
      const encode = (lines: ReadonlyArray<unknown>): Uint8Array => {
        const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""))
        hash.update(bytes)
        return bytes
      }
      const rows = Stream.flatMap(Stream.fromIterable(backedUp), (entry) => {
        const { table, where = "true" } = entry
        const names = Object.keys(table.columns)
        return scan(holderOf(entry), table, where).pipe(
          Stream.filter((page) => page.length > 0),
          Stream.tap((page) => advance(page.length)),
          Stream.map((page) => encode(page.map((row) => tupleOf(names, row))))
        )
      })
      return Stream.make(encode([header])).pipe(
        Stream.concat(rows),
        Stream.concat(Stream.sync(() => Buffer.from(`${trailer(hash.digest("hex"))}\n`)))
      )
    })
  )
