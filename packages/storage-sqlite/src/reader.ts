import type { StorageError } from "@firebreak/core"
import { failure, type ReadFile, SqliteReader } from "@firebreak/storage-sql/driver"
import { Effect, Layer, Mailbox, Option, Stream } from "effect"
import { Worker } from "node:worker_threads"
import { lockTimeoutMillis } from "./driver.js"
import { libraryPath } from "./library.js"

// The thread is given as text, so that it is the same from source, from a build and from a bundle. It sends a page for
// each message of `true`, as JSON, which costs the main thread less than a clone of the rows.
const program = `
const { parentPort, workerData: { library, path, text, parameters, pageRows } } = require("node:worker_threads")
const database = new (require(library))(path, { readonly: true, timeout: ${lockTimeoutMillis} })
const statement = database.prepare(text).raw()
const names = statement.columns().map(({ name }) => name)
const rows = statement.iterate(parameters)
parentPort.on("message", (isWanted) => {
  if (!isWanted) {
    rows.return()
    database.close()
    return parentPort.close()
  }
  const page = []
  for (let next; page.length < pageRows && !(next = rows.next()).done; ) page.push(next.value)
  parentPort.postMessage(JSON.stringify([names, page]))
})`

type Page = readonly [names: ReadonlyArray<string>, tuples: ReadonlyArray<ReadonlyArray<unknown>>]

const pagesAhead = 4

const readFile: ReadFile = (query) =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const failed = (cause: unknown): StorageError => failure(`The database ${query.path} failed`, cause)
      const pages = yield* Mailbox.make<string, StorageError>()
      const { worker } = yield* Effect.acquireRelease(
        Effect.try({
          try: () => {
            const workerData = { ...query, library: libraryPath() }
            const worker = new Worker(program, { eval: true, execArgv: [], workerData })
            worker.on("message", (page: string) => pages.unsafeOffer(page))
            worker.on("error", (error) => Effect.runSync(pages.fail(failed(error))))
            return { worker, exited: new Promise((resolve) => worker.once("exit", resolve)) }
          },
          catch: failed
        }),
        // Terminating a thread that is inside SQLite can abort the process, so it is asked to stop instead.
        ({ worker, exited }) => Effect.promise(() => (worker.postMessage(false), exited))
      )
      for (let page = 0; page < pagesAhead; page++) worker.postMessage(true)
      const next = Effect.flatMap(
        Effect.asSomeError(Effect.catchTag(pages.take, "NoSuchElementException", Effect.die)),
        (json) => {
          const [names, tuples]: Page = JSON.parse(json)
          if (tuples.length === 0) return Effect.fail(Option.none<StorageError>())
          worker.postMessage(true)
          return Effect.succeed(
            tuples.map((tuple) => {
              const row: Record<string, unknown> = {}
              names.forEach((name, index) => (row[name] = tuple[index]))
              return row
            })
          )
        }
      )
      return Stream.repeatEffectOption(next)
    })
  )

/** Runs each long query on a thread of its own, since SQLite's driver blocks the one that calls it. */
export const threadedReader: Layer.Layer<never> = Layer.succeed(SqliteReader, readFile)
