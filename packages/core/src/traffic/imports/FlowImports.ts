import { Effect, Either, Option, Schema } from "effect"
import { type Busy, IllegalState, type InvalidInput, type Refusal, type StorageError } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import { Count, list } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { parseInSlices } from "../../base/schema/slices.js"
import { FlowStore } from "../../base/storage/FlowStore.js"
import { addressHistoryKind } from "../../records/address-history.js"
import type { View } from "../../records/catalog/View.js"
import { CurrentCaller, onBehalfOf } from "../../store/access/Caller.js"
import { holdMemory } from "../../store/access/MemoryBudget.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { requireWritable } from "../../store/catalog/listen-only.js"
import { handoversOf } from "../holders.js"
import { recordImported } from "../imported.js"
import { bucketsOfBatch } from "../intake.js"
import { timeZoneIn } from "../logs/LocalZone.js"
import type { FlowLogFormat } from "../logs/record.js"
import { reasonOf } from "../logs/upload.js"
import { addressOfName } from "../names.js"
import type { FlowReport, Receipt } from "../report.js"
import { currentSeconds } from "../time.js"
import type { Batch } from "./Batches.js"
import { importFiles, logFileLimits, LogFiles, type LogFilesReport } from "./files.js"
import { inMemory, logOfText } from "./in-memory.js"
import { countBatch, create, lacksBatch, remove, startUndoing } from "./lifecycle.js"
import {
  BatchNumber,
  type EarlierImport,
  type EarlierImports,
  FileName,
  filesArchive,
  type FlowImport,
  FlowImportId,
  FlowImportInput,
  flowImportKind,
  type HandoverPage,
  HostNames,
  type ImportedFile,
  importLimits,
  type NamedAddress,
  origins,
  ReadingOptions,
  type Skipped
} from "./model.js"
import { knownFilesOf } from "./plan.js"
import { allEarlier, importLogs, type ImportOutcome, type ImportServer, type RunOptions, tryLogs } from "./run.js"

const [toRead, toWrite] = [
  ["flow_upload", "read"],
  ["flow_upload", "write"]
] as const

const Logs = Schema.Struct({
  logs: list(Schema.Struct({ name: FileName, text: Schema.String }), { min: 1, max: importLimits.files }),
  ...ReadingOptions.fields
})
/** Flow logs as text. Without a format, that of each is recognised. */
export interface FlowLogs extends Schema.Schema.Type<typeof Logs> {}

export interface LogContents {
  readonly formats: ReadonlyArray<FlowLogFormat>
  readonly connections: ReadonlyArray<FlowReport>
  readonly skipped: ReadonlyArray<Skipped>
  readonly assumedZone: ImportOutcome["assumedZone"]
}

const parseLogs = parse(Logs)
const parseFiles = parse(LogFiles)
const parseInput = parseInSlices(FlowImportInput)
const parseNames = parseInSlices(HostNames)
const parseAfter = parse(Count)
const parseBatch = parse(
  Schema.Struct({ number: BatchNumber, flows: list(Schema.Unknown, { max: importLimits.batchFlows }), ...origins })
)

const filteredReason = "is dropped by a filter of the traffic collector"

/** Imports of flow logs. Each can be undone, and no file is counted twice. */
export class FlowImports extends Effect.Service<FlowImports>()("firebreak/FlowImports", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const flowStore = yield* FlowStore

    const withFiles = (
      orgId: OrgId,
      records: ReadonlyArray<FlowImport>
    ): Effect.Effect<Array<EarlierImport>, StorageError> =>
      Effect.map(
        store.unchecked.readArchive(
          filesArchive,
          orgId,
          records.map(({ id }) => String(id))
        ),
        (bodies) =>
          records.map(({ id, status, digest, readAtSeconds }) => {
            const files: ReadonlyArray<ImportedFile> = JSON.parse(bodies.get(String(id)) ?? "[]")
            return { id, status, digest, readAtSeconds, files }
          })
      )

    const earlierIn = (view: View, after: number): Effect.Effect<EarlierImports, StorageError> => {
      let files = 0
      const page = view
        .table(flowImportKind)
        .allLive()
        .filter(({ id, numFiles }) => id > after && (files += numFiles) <= importLimits.files)
      return Effect.all({ nowSeconds: currentSeconds, imports: withFiles(view.orgId, page) })
    }

    const earlier = (orgId: OrgId, after = 0): Read<EarlierImports, Refusal> =>
      Effect.flatMap(store.read(orgId, toRead), ({ view }) =>
        Effect.flatMap(parseAfter(after), (id) => earlierIn(view, id))
      )

    const addressesOf = (orgId: OrgId, names: ReadonlyArray<string>): Read<ReadonlyArray<NamedAddress>, Refusal> =>
      Effect.gen(function* () {
        const { view } = yield* store.read(orgId, toWrite)
        const wanted = yield* yield* paced(() => parseNames(names))
        return wanted.flatMap((name) => {
          const address = addressOfName(view, name)
          return address === undefined ? [] : { name, address }
        })
      })

    const handovers = (orgId: OrgId, from = 0): Read<HandoverPage, Refusal> =>
      Effect.gen(function* () {
        const { view } = yield* store.read(orgId, toWrite)
        const addresses: Array<HandoverPage["addresses"][number]> = []
        for (const { ordinal, record } of view.table(addressHistoryKind).rowsFrom(yield* parseAfter(from))) {
          if (addresses.length === importLimits.handoversAtOnce) return { addresses, next: ordinal }
          addresses.push({ address: record.id, seconds: handoversOf(record) })
        }
        return { addresses, next: null }
      })

    const start = (orgId: OrgId, given: FlowImportInput): Write<FlowImport, Refusal> =>
      Effect.gen(function* () {
        const { view } = yield* store.read(orgId, toWrite)
        const input = yield* yield* paced(() => parseInput(given))
        const table = view.table(flowImportKind)
        const same = table.allLive().find(({ digest, status }) => digest === input.digest && status !== "undoing")
        if (same !== undefined) return same
        const known = knownFilesOf((yield* allEarlier((after) => earlierIn(view, after))).imports)
        for (const file of input.files) {
          const other = known.overlapping(file)?.origin
          if (!other) continue
          const message = `Import ${other.id} has records of ${file.name} already`
          return yield* new IllegalState({ code: "flow_import_overlaps", message })
        }
        const started = yield* store.write(orgId, { permission: toWrite, event: "flow_import.create" }, (tx) =>
          // The files are compared outside the lock, so that is done again if another import has begun since.
          (tx.view.table(flowImportKind).last()?.id ?? 0) > (table.last()?.id ?? 0)
            ? Either.right(null)
            : create(tx, input)
        )
        return started ?? (yield* start(orgId, input))
      })

    /** What the server has left out of a batch, by the places that the batch gives. */
    const skippedOf = (
      view: View,
      record: FlowImport,
      batch: Omit<Batch, "flows"> & { readonly flows: ReadonlyArray<unknown> },
      { refused, filtered }: Receipt
    ): Effect.Effect<Array<Skipped>, StorageError> =>
      Effect.gen(function* () {
        const found = refused.map(({ index, error }) => ({ index, reason: reasonOf(error), count: 1 }))
        if (filtered > 0) found.push({ index: -1, reason: filteredReason, count: filtered })
        // Only the first of a reason needs its place, and finding that takes work.
        const isCounted = found.every(({ reason }) => record.skipped.some((each) => each.reason === reason))
        if (isCounted) return found.map(({ reason, count }) => ({ reason, count, file: record.name, firstLine: 0 }))
        const intake = { view, nowSeconds: yield* currentSeconds, reporter: null }
        const isFiltered = (flow: unknown): boolean => bucketsOfBatch([flow], intake).filtered > 0
        const files = (yield* withFiles(view.orgId, [record]))[0]?.files ?? []
        return found.map(({ index, reason, count }) => {
          const at = index < 0 ? batch.flows.findIndex(isFiltered) : index
          return {
            reason,
            count,
            file: files[batch.files[at] ?? 0]?.name ?? record.name,
            firstLine: batch.lines[at] ?? 0
          }
        })
      })

    const addBatch = (
      orgId: OrgId,
      id: FlowImportId,
      given: Batch & { readonly number: number }
    ): Write<FlowImport, Refusal> =>
      Effect.gen(function* () {
        const { view } = yield* store.read(orgId, toWrite)
        const record = yield* view.require(flowImportKind, id)
        const batch = yield* parseBatch(given)
        const { number, flows } = batch
        for (const field of ["files", "lines"] as const) {
          if (batch[field].length !== flows.length) return yield* invalid(field, "must have one item for each flow")
        }
        if (!(yield* lacksBatch(record, number))) return record
        yield* requireWritable(view)
        // Flows may be in another database, which a restored catalog that gives an id out again knows nothing of.
        const receipt = yield* recordImported(
          view,
          { importId: id, batchId: `${record.digest}/${number}` },
          flows
        ).pipe(
          store.failedWrites.watch("flows", () => flows.length > 0),
          Effect.provideService(FlowStore, flowStore)
        )
        const numFlows = flows.length - receipt.refused.length - receipt.filtered
        const skipped = yield* skippedOf(view, record, batch, receipt)
        const counted = yield* store.write(orgId, { permission: toWrite, event: "flow_import.complete" }, (tx) => {
          const present = tx.view.table(flowImportKind).get(id)
          if (present === undefined || present.status === "undoing") return Either.right(null)
          return Either.right(
            present.numBatchesStored < number ? countBatch(tx, present, { numFlows, skipped }) : present
          )
        })
        if (counted !== null) return counted
        // The undoing may have passed before this batch was stored.
        yield* flowStore.forget(orgId, id)
        return yield* new IllegalState({ code: "flow_import_undone", message: "The import has been undone" })
      }).pipe(Effect.uninterruptible)

    const undo = (orgId: OrgId, id: FlowImportId): Write<void, Refusal> =>
      Effect.gen(function* () {
        yield* store.write(orgId, { permission: toWrite, event: "flow_import.undo" }, (tx) =>
          Either.flatMap(tx.view.require(flowImportKind, id), (record) => startUndoing(tx, record))
        )
        yield* flowStore.forget(orgId, id)
        yield* store.unchecked.write(orgId, (tx) => remove(tx, id))
      })

    type Failure = Effect.Effect.Error<Write<unknown, Refusal>>

    /** A run's effects need no services, so the caller is bound to each. */
    const prepare = <A extends typeof ReadingOptions.Type>(
      orgId: OrgId,
      parsed: () => Either.Either<A, InvalidInput>
    ) =>
      Effect.gen(function* () {
        yield* store.read(orgId, toWrite)
        const request = yield* parsed()
        const { format, timeZone, allowOverlap = false } = request
        const bound = onBehalfOf(yield* CurrentCaller)
        const options: RunOptions<Failure> = {
          ...inMemory,
          format,
          timeZone: timeZone === undefined ? undefined : Option.getOrUndefined(timeZoneIn(timeZone)),
          allowOverlap,
          addressesOf: (names) => bound(addressesOf(orgId, names))
        }
        const server: ImportServer<FlowImport, Failure> = {
          earlier: (after) => bound(earlier(orgId, after)),
          handovers: (from) => bound(handovers(orgId, from)),
          start: (input) => bound(start(orgId, input)),
          addBatch: (id, batch) => bound(addBatch(orgId, FlowImportId.make(id), batch)),
          undo: (id) => bound(undo(orgId, FlowImportId.make(id)))
        }
        return { request, options, server }
      })

    return {
      /** Imports what is new in some logs. */
      importLogs: (orgId: OrgId, input: FlowLogs): Write<ImportOutcome, Refusal> =>
        Effect.flatMap(
          prepare(orgId, () => parseLogs(input)),
          ({ request, options, server }) => importLogs(request.logs.map(logOfText), server, options)
        ),

      /**
       * Like `importLogs`, for files of a limited size, with a map of their columns and a dry run that foretells the
       * import.
       */
      importFiles: (orgId: OrgId, input: LogFiles): Write<LogFilesReport, Refusal | Busy> =>
        Effect.flatMap(
          prepare(orgId, () => parseFiles(input)),
          ({ request, options, server }) =>
            Effect.scoped(Effect.zipRight(holdMemory(logFileLimits.heldBytes), importFiles(request, server, options)))
        ),

      /** The connections that some logs hold, however old. It stores nothing. */
      readLogs: (orgId: OrgId, input: FlowLogs): Write<LogContents, Refusal> =>
        Effect.gen(function* () {
          const { request, options } = yield* prepare(orgId, () => parseLogs(input))
          const { formats, skipped, assumedZone, numBatches, batch } = yield* tryLogs(
            request.logs.map(logOfText),
            options,
            yield* currentSeconds
          )
          const batches = yield* Effect.forEach(Array(numBatches).keys(), batch)
          return { formats, connections: batches.flatMap(({ flows }) => flows), skipped, assumedZone }
        }),

      /** Lists the imports of flow logs. Oldest first. */
      list: (orgId: OrgId): Read<ReadonlyArray<FlowImport>> =>
        Effect.map(store.read(orgId, toRead), ({ view }) => view.table(flowImportKind).allLive()),

      /** Gives one import of flow logs. */
      get: (orgId: OrgId, id: FlowImportId): Read<FlowImport> =>
        Effect.flatMap(store.read(orgId, toRead), ({ view }) => view.require(flowImportKind, id)),

      /** Takes an import's flows out, and forgets its files. */
      undo,

      // The steps of a run, for the routes. See `run.ts`.
      earlier,
      handovers,
      addressesOf,
      start,
      addBatch
    }
  })
}) {}
