import { type FlowImport, FlowImportId, FlowImports } from "@firebreak/core"
import {
  type Batch,
  BatchNumber,
  EarlierImports,
  explained,
  FlowImportInput,
  FlowReport,
  formatSeconds,
  HandoverPage,
  HostNames,
  importLimits,
  inOneStep,
  largerLogsAdvice,
  list,
  LogColumn,
  logFileLimits,
  LogFileOptions,
  NamedAddress,
  OptionalText,
  origins,
  Skipped
} from "@firebreak/core/internal"
import { Effect, Schema } from "effect"
import { type Body, body, catchRefusal, type Read } from "../operations/body.js"
import { implement } from "../operations/Group.js"
import { collection, created, json, noContent, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { pageOf, unfiltered } from "../operations/resource.js"
import { using } from "../operations/using.js"
import { stamps } from "../wire/common.js"
import { contentsOf, sentFile } from "../wire/files.js"
import { href } from "../wire/forms.js"
import { readerOf } from "../wire/read.js"

const use = using(FlowImports)

const TimestampRange = Schema.Struct({ firstDetected: Schema.String, lastDetected: Schema.String })

const ImportRecord = Schema.Struct({
  href: href(FlowImportId),
  name: Schema.String,
  status: Schema.Literal("unfinished", "complete", "undoing"),
  formats: Schema.Array(Schema.String),
  numFiles: Schema.Int,
  numFlows: Schema.Int,
  numBatches: Schema.Int,
  numBatchesStored: Schema.Int,
  timestampRange: TimestampRange,
  skipped: Schema.Array(Skipped),
  ...stamps
})

const present = (record: FlowImport): typeof ImportRecord.Type => ({
  ...record,
  href: record.id,
  timestampRange: { firstDetected: formatSeconds(record.fromSeconds), lastDetected: formatSeconds(record.toSeconds) }
})

const otherFile = { file: Schema.String, importId: Schema.NullOr(Schema.Int) }

const LogFilesRecord = Schema.Struct({
  imported: explained(Schema.NullOr(ImportRecord), "The import that holds the flows, or null if nothing was stored."),
  refusal: explained(OptionalText, "In a dry run, why the files cannot be imported."),
  files: Schema.Array(Schema.Struct({ name: Schema.String, columns: Schema.Array(LogColumn) })),
  formats: Schema.Array(Schema.String),
  numFlows: explained(
    Schema.Int,
    "One flow stands for the connections from one address to one port of another, in one hour."
  ),
  timestampRange: Schema.NullOr(TimestampRange),
  examples: Schema.Array(FlowReport),
  skipped: explained(
    Schema.Array(Skipped),
    "What could not be used, counted by its reason, with the first of each kind."
  ),
  numGuessed: Schema.Int,
  assumedZone: OptionalText,
  repeats: Schema.Array(Schema.Struct({ ...otherFile, sameAs: Schema.String, hasGrown: Schema.Boolean })),
  overlaps: Schema.Array(
    Schema.Struct({
      ...otherFile,
      sharesWith: Schema.String,
      firstLine: Schema.Int,
      lastLine: Schema.Int,
      isCertain: Schema.Boolean
    })
  )
})

const NumberedBatch = Schema.Struct({
  number: BatchNumber,
  flows: list(FlowReport, { max: importLimits.batchFlows }),
  ...origins
})
const readBatch = readerOf(NumberedBatch.ast)

type NumberedBatch = Batch & { readonly number: number }

const batchBody: Body<NumberedBatch> = {
  ast: NumberedBatch.ast,
  // Core checks the batch, and each flow by itself, so that a bad one does not cost the others.
  read: inOneStep((json, place) => catchRefusal(() => readBatch(json, place, [])) as Read<NumberedBatch>)
}

const all = { path: `${org}/traffic_flows/imports`, experimental: true } as const
const one = { ...all, path: `${all.path}/:id`, params: { id: FlowImportId } } as const

const api = {
  list: operation({
    ...all,
    method: "GET",
    summary: "List the imports of flow logs",
    query: unfiltered,
    reply: collection(ImportRecord)
  }),
  files: operation({
    ...all,
    method: "GET",
    path: `${all.path}/files`,
    summary: "List the files of the imports after a given one",
    query: query(Schema.Struct({ after: Schema.optional(Schema.Int) })),
    reply: json(EarlierImports)
  }),
  handovers: operation({
    ...all,
    method: "GET",
    path: `${all.path}/handovers`,
    summary: "List the times at which addresses changed hands",
    query: query(Schema.Struct({ from: Schema.optional(Schema.Int) })),
    reply: json(HandoverPage)
  }),
  addresses: operation({
    ...all,
    method: "POST",
    path: `${all.path}/addresses`,
    auditable: false,
    summary: "Find the addresses of the workloads that a log gives by name",
    body: body(Schema.Struct({ names: HostNames })),
    reply: json(Schema.Array(NamedAddress))
  }),
  start: operation({
    ...all,
    method: "POST",
    summary: "Start an import of flow logs, or find the one that has this digest",
    body: body(FlowImportInput),
    reply: created(ImportRecord)
  }),
  importFiles: operation({
    ...all,
    method: "POST",
    path: `${all.path}/logs`,
    summary: "Import flow logs from their files, or say what that would do",
    body: body(
      Schema.Struct({
        files: list(sentFile(logFileLimits.fileBytes, largerLogsAdvice), { min: 1, max: logFileLimits.files }),
        ...LogFileOptions.fields
      })
    ),
    oversizeAdvice: largerLogsAdvice,
    reply: json(LogFilesRecord)
  }),
  get: operation({ ...one, method: "GET", summary: "Get an import of flow logs", reply: json(ImportRecord) }),
  addBatch: operation({
    ...one,
    method: "POST",
    path: `${one.path}/batches`,
    summary: "Store an import's next batch of flows",
    body: batchBody,
    reply: json(ImportRecord)
  }),
  undo: operation({ ...one, method: "DELETE", summary: "Undo an import of flow logs", reply: noContent })
}

export const flowImports = implement("flow_imports", api, {
  list: ({ orgId, query }) =>
    Effect.map(
      use(({ list }) => list(orgId)),
      (imports) => pageOf(imports.map(present), query)
    ),
  files: ({ orgId, query }) => use(({ earlier }) => earlier(orgId, query.after)),
  handovers: ({ orgId, query }) => use(({ handovers }) => handovers(orgId, query.from)),
  addresses: ({ orgId, body }) => use(({ addressesOf }) => addressesOf(orgId, body.names)),
  start: ({ orgId, body }) =>
    Effect.map(
      use(({ start }) => start(orgId, body)),
      present
    ),
  importFiles: ({ orgId, body }) =>
    Effect.gen(function* () {
      const files = yield* contentsOf(body.files)
      const report = yield* use(({ importFiles }) => importFiles(orgId, { ...body, files }))
      return { ...report, imported: report.imported && present(report.imported) }
    }),
  get: ({ orgId, params }) =>
    Effect.map(
      use(({ get }) => get(orgId, params.id)),
      present
    ),
  addBatch: ({ orgId, params, body }) =>
    Effect.map(
      use(({ addBatch }) => addBatch(orgId, params.id, body)),
      present
    ),
  undo: ({ orgId, params }) => use(({ undo }) => undo(orgId, params.id))
})
