import { InvalidInput } from "@firebreak/core"
import {
  currentSeconds,
  type FlowLogFormat,
  flowLogFormats,
  type Hash,
  importLimits,
  importLogs,
  type NamedAddress,
  type ReadLogs,
  type RunOptions,
  spellingsOfZone,
  timeZoneIn,
  tryLogs
} from "@firebreak/core/internal"
import { Console, type DateTime, Effect, Schema, Scope } from "effect"
import { createHash } from "node:crypto"
import { printable, printJson } from "../analysis/text.js"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { oneOf, optional, type Syntax, toggle } from "../command/Flag.js"
import { limitHeapGrowth } from "../serve/heap.js"
import { logsAt } from "./files.js"
import { progressLine } from "./progress.js"
import { connectionsShown, dryRunText, expiredNote, listing, outcomeText, readingNotes, undoneText } from "./report.js"
import { addressesOf, importServer, importsPath, ShownImport, toWire } from "./server.js"
import { spoolOnDisk } from "./spool.js"

const formatName = oneOf("FORMAT", flowLogFormats)

const zoneName: Syntax<DateTime.TimeZone> = { placeholder: "ZONE", expected: spellingsOfZone, parse: timeZoneIn }

const newHash = (): Hash => {
  const hash = createHash("sha256")
  return { update: (bytes) => void hash.update(bytes), hex: () => hash.copy().digest("hex") }
}

type LookUp = (names: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<NamedAddress>, Failure, Scope.Scope>

/** A dry run needs the server only for names, so without one it says so, and counts their lines as skipped. */
const lookingUpIfPossible =
  (client: Effect.Effect<Client, Failure, Scope.Scope>): LookUp =>
  (names) =>
    Effect.catchAll(
      Effect.flatMap(client, (server) => addressesOf(server, names)),
      ({ message }) => Effect.as(Console.error(`Hosts that are given by name could not be looked up. ${message}`), [])
    )

/** Runs work on the logs, with its progress shown for as long as it lasts. */
const running = <A>(
  {
    format,
    timeZone,
    allowOverlap
  }: {
    readonly format: FlowLogFormat | null
    readonly timeZone: DateTime.TimeZone | null
    readonly allowOverlap: boolean
  },
  lookUp: LookUp,
  work: (options: RunOptions<Failure>) => Effect.Effect<A, Failure | InvalidInput>
): Effect.Effect<A, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const inCommand = Scope.extend(yield* Effect.scope)
    const tools: Omit<RunOptions<Failure>, "onProgress"> = {
      format: format ?? undefined,
      timeZone: timeZone ?? undefined,
      allowOverlap,
      newHash,
      newSpool: inCommand(spoolOnDisk),
      addressesOf: (names) => inCommand(lookUp(names))
    }
    return yield* Effect.scoped(Effect.flatMap(progressLine, (onProgress) => work({ ...tools, onProgress })))
  }).pipe(
    Effect.mapError((error) =>
      error instanceof InvalidInput
        ? new Failure({ message: printable(`${error.path[0] ?? "The import"} ${error.reason}`) })
        : error
    )
  )

/** Waits for a slow reader, so that output of any size takes no memory. */
const print = (text: string): Effect.Effect<void> =>
  Effect.async((resume) => void process.stdout.write(text, () => resume(Effect.void)))

const printConnections = ({ formats, numBatches, batch, skipped }: ReadLogs<Failure>): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    yield* print(`{\n  "format": ${JSON.stringify(formats.join(",") || null)},\n  "connections": [`)
    for (let index = 0; index < numBatches; index++) {
      const lines = (yield* batch(index)).flows.map((flow) => `\n    ${JSON.stringify(toWire(flow))}`)
      yield* print(`${index === 0 ? "" : ","}${lines.join(",")}`)
    }
    yield* print(`\n  ],\n  "skipped": ${JSON.stringify(toWire(skipped))}\n}\n`)
  })

export const importFlowsCommand: Command = defineCommand({
  details: `A FILE may be gzipped, or a folder. What has been imported before is left out, and a run that was cut short resumes.\n${credentialsHelp}`,
  flags: {
    ...clientFlags,
    format: optional(
      formatName,
      `One of ${flowLogFormats.join(", ")} (default: that which each file is found to have)`
    ),
    timeZone: optional(zoneName, "The zone of times that name none, as nfdump's do not (default: UTC)"),
    allowOverlap: toggle("Take files that hold records of others, which then count twice"),
    dryRun: toggle("Show the connections that the files hold, however old, and store nothing")
  },
  run: (flags, { operands, environment }) =>
    Effect.gen(function* () {
      yield* limitHeapGrowth
      const logs = yield* logsAt(operands)
      if (flags.dryRun) {
        const nowSeconds = yield* currentSeconds
        const read = yield* running(flags, lookingUpIfPossible(connect(flags, environment)), (options) =>
          tryLogs(logs, options, nowSeconds)
        )
        if (flags.json)
          return yield* Effect.zipRight(
            printConnections(read),
            Effect.forEach([...expiredNote(read), ...readingNotes(read)], (note) => Console.error(note), {
              discard: true
            })
          )
        const first = read.numBatches === 0 ? [] : (yield* read.batch(0)).flows.slice(0, connectionsShown)
        return yield* Console.log(dryRunText(read, first))
      }
      const client = yield* connect(flags, environment)
      const outcome = yield* running(
        flags,
        (names) => addressesOf(client, names),
        (options) => importLogs(logs, importServer(client), options)
      )
      const { imported, ...rest } = outcome
      yield* flags.json
        ? printJson(toWire({ import: imported?.json ?? null, ...rest }))
        : Console.log(outcomeText(outcome))
    })
})

export const importListCommand: Command = defineCommand({
  details: credentialsHelp,
  flags: clientFlags,
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const { json, value } = yield* client.get(
        importsPath,
        { max_results: importLimits.imports },
        Schema.Array(ShownImport)
      )
      yield* flags.json
        ? printJson(json)
        : Console.log(value.length === 0 ? "No flow logs are imported." : listing(value))
    })
})

export const importUndoCommand: Command = defineCommand({
  details: `ID is the number that "firebreak import list" shows.\n${credentialsHelp}`,
  flags: { ...clientFlags, dryRun: toggle("Say what it would do, and change nothing") },
  run: (flags, { operand, environment }) =>
    Effect.gen(function* () {
      if (!/^[1-9]\d*$/.test(operand)) return yield* new Failure({ message: "ID must be an import's number" })
      const client = yield* connect(flags, environment)
      const { json, value } = yield* client.get(`${importsPath}/${operand}`, {}, ShownImport)
      if (!flags.dryRun) yield* client.delete(`${importsPath}/${operand}`)
      yield* flags.json
        ? printJson(json)
        : Console.log(`${flags.dryRun ? "It would undo" : "Undone:"} ${undoneText(value)}.`)
    })
})
