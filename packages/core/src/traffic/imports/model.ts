import { Option, Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import { Count, integer, list, text } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../../base/schema/ids.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import { spellingsOfZone, timeZoneIn } from "../logs/LocalZone.js"
import { flowLogFormats } from "../logs/record.js"
import { mostSamples } from "./Overlaps.js"

export const importLimits = {
  batchFlows: 5000,
  files: 50_000,
  /** Of one org. An import expires with its flows. */
  imports: 10_000,
  /** The ends of one import that may be given by name. */
  names: 100_000,
  /** The addresses in one page of handovers. */
  handoversAtOnce: 2000,
  /** Further reasons are counted together. */
  reasons: 100
} as const

export const FlowImportId: IdSchema<FlowImportId> = idOf("flow_import", Serial)
export type FlowImportId = Branded<number, "flow_import">

/** The first half of a SHA-256, in hexadecimal. */
const Digest = text(32, 32)
export const FileName = text(1, 1024)

/** A file as it is recognised later. All of this is about its text, so a name or a compression makes no difference. */
export const ImportedFile = Schema.Struct({
  name: FileName,
  bytes: Count,
  digest: Digest,
  /** Of its first bytes: see `fingerprint.ts`. It is null where those are a mere header, with which other files begin too. */
  startDigest: Schema.NullOr(Digest),
  /** Of a log that has grown, how much had been imported before. */
  knownBytes: Count,
  /** Hashes of some of its records: see `Overlaps.ts`. */
  samples: Schema.optional(list(Count, { max: mostSamples }))
})
export type ImportedFile = typeof ImportedFile.Type

/** What was left out for one reason, and where the first of it is. The reason reads on from "The line". */
export const Skipped = Schema.Struct({ reason: text(1, 1024), count: Count, file: FileName, firstLine: Count })
export type Skipped = typeof Skipped.Type

/** How the logs of a run are read. */
export const ReadingOptions = Schema.Struct({
  format: explained(
    Schema.optional(Schema.Literal(...flowLogFormats)),
    "The format of the files, which by default is recognised for each."
  ),
  timeZone: explained(
    Schema.optional(
      Schema.String.pipe(Schema.filter((text) => Option.isSome(timeZoneIn(text)) || `must be ${spellingsOfZone}`))
    ),
    "The zone of times that name none, UTC by default."
  ),
  allowOverlap: explained(
    Schema.optional(Schema.Boolean),
    "Takes logs that hold records of others, which then count twice."
  )
})

export const BatchNumber = integer(1, 2 ** 31)

const summary = {
  /** Of the files and of all the batches. A run with the same digest sends the same batches, and may so resume this one. */
  digest: Digest,
  formats: list(text(1, 32), { max: 32 }),
  numBatches: BatchNumber,
  /** The times of the first and of the last connection, in seconds since 1970. */
  fromSeconds: Count,
  toSeconds: Count,
  /** The time that records without one were given, and from which retention was counted. */
  readAtSeconds: Count,
  /** The imports of which this one goes on with a log. */
  continues: list(Count, { max: importLimits.imports }),
  skipped: list(Skipped, { max: importLimits.reasons + 1 })
}

/** What a client has found in the files, before it sends any of it. */
export const FlowImportInput = Schema.Struct({
  ...summary,
  files: list(ImportedFile, { min: 1, max: importLimits.files })
})
export type FlowImportInput = typeof FlowImportInput.Type

export const FlowImport = Schema.Struct({
  id: FlowImportId,
  /** That of its first file. */
  name: FileName,
  status: Schema.Literal("unfinished", "complete", "undoing"),
  numFiles: Count,
  ...summary,
  numBatchesStored: Count,
  /** The records that were stored. One stands for a kind of connection in one hour. */
  numFlows: Count,
  ...stamps
})
export interface FlowImport extends Schema.Schema.Type<typeof FlowImport> {}

export const flowImportKind = defineKind({ name: "flow_import", schema: FlowImport })

/** An import's files may be many, so they lie in the archive, under its id. */
export const filesArchive = "flow_import_files"

/** What a run needs to know of an earlier import. */
export const EarlierImport = Schema.Struct({
  id: Count,
  status: FlowImport.fields.status,
  digest: Digest,
  readAtSeconds: Count,
  files: Schema.Array(ImportedFile)
})
export type EarlierImport = typeof EarlierImport.Type

/** Some of an org's imports, oldest first, with the server's time. It is empty after the last. */
export const EarlierImports = Schema.Struct({ nowSeconds: Count, imports: Schema.Array(EarlierImport) })
export type EarlierImports = typeof EarlierImports.Type

/** For each flow of a batch, the index of its file in the import and its first line there. */
export const origins = {
  files: list(Count, { max: importLimits.batchFlows }),
  lines: list(Count, { max: importLimits.batchFlows })
}

export const HostNames = list(text(1, 1024), { max: importLimits.names })

export const NamedAddress = Schema.Struct({ name: Schema.String, address: Schema.String })
export type NamedAddress = typeof NamedAddress.Type

/** Some addresses with the times at which they changed hands, and where the next page starts, if there is one. */
export const HandoverPage = Schema.Struct({
  addresses: Schema.Array(Schema.Struct({ address: Schema.String, seconds: Schema.Array(Count) })),
  next: Schema.NullOr(Count)
})
export type HandoverPage = typeof HandoverPage.Type
