import { type InvalidInput, type Receipt, trafficLimits } from "@firebreak/core"
import {
  BatchId,
  decompressed,
  FlowReport,
  type GapReport,
  GapReports,
  inOneStep,
  list,
  parse
} from "@firebreak/core/internal"
import { Effect, Either, Option, Schema, Stream } from "effect"
import { type Body, catchRefusal, eachOf, type Item, type Read, readEach } from "../operations/body.js"
import { problemOf } from "../operations/bulk.js"
import type { Handled } from "../operations/Group.js"
import { type ApiError, invalidInput, type Problem } from "../server/ApiError.js"
import { maxBodyBytes } from "../server/body-limits.js"
import type { Place } from "../wire/hrefs.js"
import { readerOf } from "../wire/read.js"
import { FlowRecord } from "./record.js"

const readReport = readerOf(FlowReport.ast, [FlowRecord.ast])

const report: Body<FlowReport> = {
  ast: FlowReport.ast,
  // Core checks each report itself, and to check it here too would nearly double the time that ingest takes.
  read: inOneStep((json, place) => catchRefusal(() => readReport(json, place, [])) as Read<FlowReport>)
}

export type Reports = ReadonlyArray<Item<FlowReport>>

export const uploadedReports: Body<Reports> = eachOf(report, trafficLimits.uploadFlows)

const listOf = (item: Schema.Schema.Any) => list(Schema.make<unknown>(item.ast), { max: trafficLimits.agentFlows })
const parseBatch = parse(Schema.Struct({ batch_id: BatchId, flows: listOf(Schema.Unknown), gaps: GapReports }))

interface Batch {
  readonly batchId: string
  readonly reports: Reports
  readonly gaps: ReadonlyArray<GapReport> | undefined
}

export const batchBody: Body<Batch> = {
  ast: Schema.Struct({ batchId: BatchId, flows: listOf(FlowReport), gaps: GapReports }).ast,
  *read(json, place) {
    const batch = parseBatch(json)
    if (Either.isLeft(batch)) return Either.left(batch.left)
    const { batch_id: batchId, gaps, flows } = batch.right
    return Either.right({ batchId, gaps, reports: yield* readEach(report, flows, place) })
  }
}

export interface Failure extends Problem {
  readonly index: number
}

/** Records the reports that could be read, and gives every failure by its place among all that were sent. */
export const recordEach = (
  reports: Reports,
  place: Place,
  record: (flows: ReadonlyArray<FlowReport>) => Handled<Receipt>
): Handled<Receipt & { readonly failures: ReadonlyArray<Failure> }> => {
  const unread: Array<{ readonly index: number; readonly error: InvalidInput | ApiError }> = []
  const flows: Array<FlowReport> = []
  const places: Array<number> = []
  reports.forEach(({ value }, index) => {
    if (Either.isLeft(value)) return void unread.push({ index, error: value.left })
    flows.push(value.right)
    places.push(index)
  })
  return Effect.map(record(flows), (receipt) => ({
    ...receipt,
    failures: [...unread, ...receipt.refused.map(({ index, error }) => ({ index: places[index] ?? index, error }))]
      .map(({ index, error }) => ({ index, ...problemOf(error, place) }))
      .sort((a, b) => a.index - b.index)
  }))
}

const compressionOf = ([first = 0, second = 0]: Uint8Array): "gzip" | "deflate" | undefined => {
  if (first === 0x1f && second === 0x8b) return "gzip"
  return (first & 0x8f) === 8 && (first * 256 + second) % 31 === 0 ? "deflate" : undefined
}

/**
 * Clients say `deflate` of a body that is not compressed, so only the bytes count. Even those can mislead: the text of
 * an address such as 80.1.2.3 starts as a zlib stream does.
 */
export const inflated = (bytes: Uint8Array): Effect.Effect<Uint8Array, ApiError> => {
  const format = compressionOf(bytes)
  if (format === undefined) return Effect.succeed(bytes)
  return Effect.gen(function* () {
    const chunks: Array<Uint8Array<ArrayBuffer>> = []
    const size = yield* decompressed(bytes, format, () => "damaged").pipe(
      Stream.runFoldWhile(
        0,
        (total) => total <= maxBodyBytes,
        (total, chunk) => (chunks.push(chunk), total + chunk.length)
      ),
      Effect.option
    )
    if (Option.isNone(size)) {
      return format === "deflate" && bytes[0] !== 0x78 ? bytes : yield* invalidInput("The compressed body is damaged")
    }
    if (size.value > maxBodyBytes) return yield* invalidInput(`The body inflates to over ${maxBodyBytes / 2 ** 20} MiB`)
    return new Uint8Array(yield* Effect.promise(() => new Blob(chunks).arrayBuffer()))
  })
}
