// Reads the new part of a run's files, and puts their connections aside in batches. Nothing is sent yet, so a file that
// turns out to be damaged in its last line has cost nothing.
import { DateTime, Effect, Either, Stream } from "effect"
import { InvalidInput } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import type { ColumnMap } from "../logs/column-map.js"
import { FlowLogReader, type FlowLogSummary } from "../logs/FlowLogReader.js"
import type { Handovers, Resolver } from "../logs/hosts.js"
import { Lines } from "../logs/Lines.js"
import type { FlowLogFormat, LogRecord } from "../logs/record.js"
import type { LoggedReport } from "../logs/reports.js"
import { type Batched, Batches, type Retention, type Spool } from "./Batches.js"
import { asImported } from "./fingerprint.js"
import { type ImportedFile, importLimits, type NamedAddress, type Skipped } from "./model.js"
import { type Overlap, Overlaps } from "./Overlaps.js"
import type { Log, Plan, Tools } from "./plan.js"
import { SkipCounter } from "./skipped.js"

export interface ReadOptions<E> extends Tools, Retention {
  readonly format: FlowLogFormat | undefined
  readonly map?: ColumnMap
  /** The zone of times that name none. The default is UTC. */
  readonly timeZone: DateTime.TimeZone | undefined
  readonly handoversOf?: Handovers
  readonly newSpool: Effect.Effect<Spool<E>, E>
  /** The addresses of those names that are a workload's. */
  readonly addressesOf: (names: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<NamedAddress>, E>
}

export interface ReadLogs<E> extends Batched<E> {
  readonly files: ReadonlyArray<ImportedFile>
  readonly formats: ReadonlyArray<FlowLogFormat>
  readonly skipped: ReadonlyArray<Skipped>
  /** The connections that did not show which end is the server. */
  readonly numGuessed: number
  /** The zone in which times that name none were read. It is null if there was no such time. */
  readonly assumedZone: string | null
  readonly overlaps: ReadonlyArray<Overlap>
}

/** The first `length` bytes. A file that has been cut short since it was measured fails. */
const firstBytes = <E>({ name, bytes }: Log<E>, length: number): Stream.Stream<Uint8Array, E | InvalidInput> =>
  Stream.suspend(() => {
    let left = length
    const changed = new InvalidInput({ path: [name], reason: "was cut short while it was being read" })
    return bytes.pipe(
      Stream.map((piece) => piece.subarray(0, (left -= piece.length) + piece.length)),
      Stream.rechunk(1),
      Stream.takeUntil(() => left <= 0),
      Stream.concat(Stream.suspend(() => (left > 0 ? Stream.fail(changed) : Stream.empty)))
    )
  })

const textOf = <E>(log: Log<E>, length: number): Stream.Stream<string, E | InvalidInput> =>
  Stream.suspend(() => {
    const decoder = new TextDecoder()
    return Stream.map(firstBytes(log, length), (piece) => decoder.decode(piece, { stream: true }))
  })

/** A last line that has no end counts too, since it was read then, however much of it there was. */
const countLines = <E>(text: Stream.Stream<string, E>): Effect.Effect<number, E> => {
  let count = 0
  const lines = new Lines(() => count++)
  return Effect.map(
    Stream.runForEach(text, (piece) => Effect.sync(() => lines.write(piece))),
    () => (lines.end(), count)
  )
}

const readOnce = <E>(
  { files: planned, imported }: Plan<E>,
  options: ReadOptions<E>,
  resolve: Resolver,
  onReport: (report: LoggedReport) => void = () => {}
): Effect.Effect<ReadLogs<E>, E | InvalidInput> =>
  Effect.gen(function* () {
    const { format, map, timeZone, handoversOf, readAtSeconds: undatedSeconds, onProgress } = options
    const overlaps = new Overlaps(imported, planned.length, undatedSeconds)
    const onRecord = (record: LogRecord): void => overlaps.add(record)
    const reader = new FlowLogReader({ format, map, resolve, handoversOf, timeZone, undatedSeconds, onRecord })
    const batches = new Batches(yield* options.newSpool, options.newHash(), options)
    const total = planned.reduce((sum, { file }) => sum + file.bytes, 0)
    let done = 0

    const read = (file: ImportedFile, log: Log<E>): Effect.Effect<FlowLogSummary, E | InvalidInput> =>
      Effect.gen(function* () {
        const named = Either.mapLeft(({ reason }: InvalidInput) => new InvalidInput({ path: [file.name], reason }))
        if (file.knownBytes > 0) reader.skipLines(yield* countLines(textOf(log, file.knownBytes)))
        yield* Stream.runForEach(textOf(log, file.bytes), (text) => {
          onProgress({ step: "reading", done: (done += text.length), total })
          return Effect.flatMap(named(reader.write(text)), () => batches.add(reader.take(), onReport))
        })
        return yield* named(reader.endFile())
      })

    const files: Array<ImportedFile> = []
    const formats = new Set<FlowLogFormat>()
    const skipped = new SkipCounter()
    for (const { file, log, grownFrom } of planned) {
      const summary = yield* read(file, log)
      if (summary.format !== null) formats.add(summary.format)
      for (const lines of summary.skipped) skipped.add({ ...lines, file: file.name })
      files.push({ ...asImported(file, summary.records), samples: overlaps.endFile(file, grownFrom) })
    }
    yield* batches.add(reader.end(), onReport)
    const batched = yield* batches.end(files)
    return {
      ...batched,
      files,
      formats: [...formats],
      skipped: skipped.all,
      numGuessed: reader.guessed,
      assumedZone: reader.hasLocalTimes ? (timeZone ? DateTime.zoneToString(timeZone) : "UTC") : null,
      overlaps: overlaps.found
    }
  })

/** The address of every name at first, since a reader goes on to a line's second end only if the first has one. */
const standIn = "240.0.0.1"

/** Few logs give their ends by name. One that does is read twice: first for the names, and then with their addresses. */
export const readLogs = <E>(plan: Plan<E>, options: ReadOptions<E>): Effect.Effect<ReadLogs<E>, E | InvalidInput> =>
  Effect.gen(function* () {
    const names = new Set<string>()
    const note = (name: string): string | undefined => {
      if (name.length > limits.nameLength) return undefined
      // A substring would keep the whole piece that it was cut from in memory.
      if (names.size <= importLimits.names) names.add(name.split("").join(""))
      return standIn
    }
    // A reader also asks for what is no name, such as the cells of a repeated header, but makes no connection of those.
    let hasNamedEnds = false
    const first = yield* readOnce(plan, options, note, ({ src, dst }) => {
      hasNamedEnds ||= src.ip === standIn || dst.ip === standIn
    })
    if (!hasNamedEnds) return first
    if (names.size > importLimits.names) {
      return yield* new InvalidInput({ path: [], reason: `must give at most ${importLimits.names} hosts by name` })
    }
    const addresses = new Map((yield* options.addressesOf([...names])).map(({ name, address }) => [name, address]))
    return yield* readOnce(plan, options, (name) => addresses.get(name))
  })
