// A run on files that were sent to the server whole, as the console sends them. They are held in memory, so they have limits.
import { Effect, Either, Option, Schema, Stream, Struct } from "effect"
import { InvalidInput } from "../../base/errors.js"
import { explained } from "../../base/schema/descriptions.js"
import { flag, list } from "../../base/schema/fields.js"
import { invalid } from "../../base/schema/parse.js"
import { sheetLimits } from "../../base/sheets/Sheet.js"
import { ColumnMap, keyOfColumn, type LogColumn } from "../logs/column-map.js"
import { columnsIn } from "../logs/heading.js"
import { type Line, Lines } from "../logs/Lines.js"
import { startsAsJson } from "../logs/LogParser.js"
import { type FlowLogFormat, quoted } from "../logs/record.js"
import { isEmpty } from "../logs/TableParser.js"
import type { FlowReport } from "../report.js"
import { formatSeconds } from "../time.js"
import { logOfFile } from "./in-memory.js"
import { FileName, type FlowImport, importLimits, ReadingOptions } from "./model.js"
import type { Log } from "./plan.js"
import { carryOut, type ImportOutcome, type ImportServer, type Rehearsal, rehearse, type RunOptions } from "./run.js"

const mebibyte = 2 ** 20

/** The bounds on the files of one call, all of them together. */
export const logFileLimits = {
  files: 1000,
  fileBytes: sheetLimits.fileBytes,
  unpackedBytes: 128 * mebibyte,
  flows: 200_000,
  /** What a call counts in the memory budget: the reader's tables and the flows that wait to be stored. */
  heldBytes: 96 * mebibyte
} as const

export const largerLogsAdvice = 'The command "firebreak import flows" takes logs of any size'

export const LogFileOptions = Schema.Struct({
  ...ReadingOptions.fields,
  map: explained(ColumnMap, "Each a `column` of a table's header, and the `field` to read it as, whatever its name."),
  dryRun: explained(flag(false), "Says what is new in the files and young enough to keep, and stores nothing.")
})

export const LogFiles = Schema.Struct({
  files: list(Schema.Struct({ name: FileName, content: Schema.Uint8ArrayFromSelf }), {
    min: 1,
    max: logFileLimits.files
  }),
  ...LogFileOptions.fields
})
/** Flow logs as the bytes of their files, plain or gzipped. */
export interface LogFiles extends Schema.Schema.Encoded<typeof LogFiles> {}

export interface LogFilesReport extends Omit<ImportOutcome, "isResumed" | "replaced"> {
  /** Why an import would be refused. Only a dry run has it, since an import fails instead. */
  readonly refusal: string | null
  /** How the header of each file is read. A file that has none has no columns. */
  readonly files: ReadonlyArray<{ readonly name: string; readonly columns: ReadonlyArray<LogColumn> }>
  readonly formats: ReadonlyArray<FlowLogFormat>
  /** The new flows that the files hold, with their times and the first few of them. */
  readonly numFlows: number
  readonly timestampRange: { readonly firstDetected: string; readonly lastDetected: string } | null
  readonly examples: ReadonlyArray<FlowReport>
}

const examplesShown = 10

const tooLarge = (limit: string): InvalidInput =>
  new InvalidInput({ path: [], reason: `is over the limit of ${limit}. ${largerLogsAdvice}` })

/** Each log is read several times, and counts as far as it has been read at the most. */
const withinLimit = (logs: ReadonlyArray<Log<InvalidInput>>): Array<Log<InvalidInput>> => {
  let total = 0
  return logs.map(({ name, bytes }) => {
    let furthest = 0
    const counted = Stream.mapAccumEffect(bytes, 0, (before, piece) => {
      const after = before + piece.length
      total += Math.max(0, after - furthest)
      furthest = Math.max(furthest, after)
      return total > logFileLimits.unpackedBytes
        ? Effect.fail(tooLarge(`${logFileLimits.unpackedBytes / mebibyte} MiB once unpacked`))
        : Effect.succeed([after, piece] as const)
    })
    return { name, bytes: counted }
  })
}

const withFewFlows = <E>(options: RunOptions<E>): RunOptions<E | InvalidInput> => ({
  ...options,
  newSpool: Effect.map(options.newSpool, ({ add, get }) => {
    let batches = 0
    return {
      get,
      add: (json): Effect.Effect<void, E | InvalidInput> =>
        ++batches * importLimits.batchFlows > logFileLimits.flows
          ? Effect.fail(tooLarge(`${logFileLimits.flows.toLocaleString("en")} flows`))
          : add(json)
    }
  })
})

const headLength = 65_536

/** A file that cannot be read has no columns, and the run says why. */
const columnsOf = (log: Log<InvalidInput>, { format, map }: typeof LogFiles.Type): Effect.Effect<Array<LogColumn>> => {
  const decoder = new TextDecoder()
  return log.bytes.pipe(
    Stream.runFoldWhile(
      "",
      (head) => head.length < headLength,
      (head, piece) => head + decoder.decode(piece, { stream: true })
    ),
    Effect.orElseSucceed(() => ""),
    Effect.map((head) => {
      if (startsAsJson(head) || head.includes("\0")) return []
      const found: Array<Line> = []
      const lines = new Lines((line) => isEmpty(line.text) || found.push(line))
      lines.write(head)
      lines.end()
      return columnsIn(found, format, map)
    })
  )
}

/** A map that has no effect is a slip, which would leave a column misread. */
const checkMap = (map: ColumnMap, files: LogFilesReport["files"]): Either.Either<void, InvalidInput> => {
  const headings = new Set(files.flatMap(({ columns }) => columns.map(({ heading }) => keyOfColumn(heading))))
  const unused = map.find(({ column }) => !headings.delete(keyOfColumn(column)))
  return unused === undefined
    ? Either.void
    : invalid("map", `names the column ${quoted(unused.column)} twice, or no file has it`)
}

const nothingRead = {
  formats: [],
  numFlows: 0,
  timestampRange: null,
  examples: [],
  skipped: [],
  numGuessed: 0,
  assumedZone: null,
  repeats: [],
  overlaps: []
} as const

const findings = <E>({
  read,
  repeats,
  skipped
}: Rehearsal<E>): Effect.Effect<Omit<LogFilesReport, "files" | "imported" | "refusal">, E> =>
  Effect.map(read.numBatches === 0 ? Effect.succeedNone : Effect.asSome(read.batch(0)), (first) => ({
    ...Struct.pick(read, "formats", "numFlows", "numGuessed", "assumedZone", "overlaps"),
    repeats,
    skipped,
    timestampRange: Option.isNone(first)
      ? null
      : { firstDetected: formatSeconds(read.fromSeconds), lastDetected: formatSeconds(read.toSeconds) },
    examples: Option.isNone(first) ? [] : first.value.flows.slice(0, examplesShown)
  }))

/** A run's refusal has a file's name in the place of a field. */
const causeOf = ({ path, reason }: InvalidInput): string => `${path[0] ?? "This import"} ${reason}`

export const importFiles = <E>(
  request: typeof LogFiles.Type,
  server: ImportServer<FlowImport, E>,
  given: RunOptions<E>
): Effect.Effect<LogFilesReport, E | InvalidInput> =>
  Effect.gen(function* () {
    if (request.files.reduce((sum, { content }) => sum + content.length, 0) > logFileLimits.fileBytes) {
      return yield* tooLarge(`${logFileLimits.fileBytes / mebibyte} MiB`)
    }
    const logs = withinLimit(request.files.map(logOfFile))
    const files = yield* Effect.forEach(logs, (log) =>
      Effect.map(columnsOf(log, request), (columns) => ({ name: log.name, columns }))
    )
    const options = withFewFlows({ ...given, map: request.map })
    const rehearsal = yield* Effect.catchIf(
      rehearse<E | InvalidInput>(logs, server, options),
      (error): error is InvalidInput => error instanceof InvalidInput,
      Effect.succeed
    )
    const isUnread = rehearsal instanceof InvalidInput
    // Where no header was found, the file's own fault says more than that the map fits none.
    if (!isUnread || files.some(({ columns }) => columns.length > 0)) yield* checkMap(request.map, files)
    const refusal = isUnread ? rehearsal : rehearsal.refusal
    if (refusal !== null && !request.dryRun) {
      return yield* new InvalidInput({ path: [], reason: `cannot be imported: ${causeOf(refusal)}` })
    }
    const found = isUnread ? nothingRead : yield* findings(rehearsal)
    const report = { ...found, files, refusal: refusal && causeOf(refusal), imported: null }
    if (isUnread || request.dryRun) return report
    const { imported, skipped } = yield* carryOut<FlowImport, E | InvalidInput>(rehearsal, server, options)
    return { ...report, imported, skipped }
  })
