import { Schema } from "effect"
import { flag, list, text } from "../../base/schema/fields.js"
import { byName, listOf, maybe, oneOrMore, Text } from "../../records/notation/model.js"
import { AssertionSpec, LabelSet, LabelsSpec, PolicySpec } from "../../records/notation/object-specs.js"
import { Version } from "../../store/versions/history.js"
import { type ObjectDiff, type Review, ReviewOptions } from "../changes/model.js"

export const policyFileLimits = {
  files: 10_000,
  /** In UTF-16 units. The longest IP list fits. */
  fileLength: 8 * 2 ** 20,
  totalLength: 16 * 2 ** 20,
  testHosts: 1000,
  /** How many problems an answer lists. */
  problems: 100
} as const

export const Owner = Schema.String.pipe(
  Schema.pattern(/^[A-Za-z][\w.-]{0,63}$/, {
    description: "a name of at most 64 letters, digits, '_', '.' and '-' that starts with a letter"
  })
)

export const TestHost = Schema.Struct({ labels: LabelSet, address: maybe(oneOrMore(Text)), os: maybe(Text) })
export type TestHost = typeof TestHost.Type

export const TestsSpec = Schema.Struct({
  hosts: byName(TestHost),
  expect: listOf(
    Text.annotations({ description: "`web reaches db on tcp/5432`, or `web never reaches db on tcp/22`." })
  )
})

/** One file. Any file may hold any of these, and the folder is read as a whole. */
export const PolicyFileSpec = Schema.Struct({
  owner: maybe(Owner),
  labels: LabelsSpec,
  ...PolicySpec.fields,
  assertions: byName(AssertionSpec),
  tests: maybe(TestsSpec)
}).annotations({ title: "Firebreak policy" })

/** An export's paths are relative to its folder. In a request, a path only says where a problem is. */
export const PolicyFile = Schema.Struct({ path: text(1, 4096), content: Schema.String })
export type PolicyFile = typeof PolicyFile.Type

export const FilesRequest = Schema.Struct({ files: list(PolicyFile, { max: policyFileLimits.files }) })
export interface FilesRequest extends Schema.Schema.Encoded<typeof FilesRequest> {}

export const PlanRequest = Schema.Struct({
  ...FilesRequest.fields,
  /** Lets the files have objects that another owner's files have had. */
  takeOver: flag(false)
})
export interface PlanRequest extends Schema.Schema.Encoded<typeof PlanRequest> {}

export const ApplyFilesRequest = Schema.Struct({
  ...PlanRequest.fields,
  ...ReviewOptions.fields,
  /** Goes ahead although most of the owner's objects of some kind would be deleted. */
  deleteMany: flag(false)
})
export interface ApplyFilesRequest extends Schema.Schema.Encoded<typeof ApplyFilesRequest> {}

export const ExportQuery = Schema.Struct({ version: Schema.optional(Version), owner: Schema.optional(Owner) })
export interface ExportQuery extends Schema.Schema.Encoded<typeof ExportQuery> {}

export interface PolicyExport {
  readonly owner: string
  readonly files: ReadonlyArray<PolicyFile>
  readonly numObjects: number
  /** The objects that were left out because they belong to another owner's files. */
  readonly numOwnedElsewhere: number
}

export interface Place {
  readonly file: string
  readonly line: number
}

/** Something that keeps the files from being used. It has no place if it is about the folder as a whole. */
export const Problem = Schema.Struct({
  file: Schema.NullOr(Schema.String),
  line: Schema.NullOr(Schema.Int),
  reason: Schema.String
})
export type Problem = typeof Problem.Type

/**
 * | Cause           | The object                                                                        |
 * | --------------- | --------------------------------------------------------------------------------- |
 * | `drift_changed` | was changed on the server since the last apply, and this one undoes that          |
 * | `drift_deleted` | was deleted on the server, and this apply makes it again                          |
 * | `taken_over`    | was not the files', and this apply changes it or takes it from another owner      |
 * | `pending_kept`  | is the files' and unchanged, and somebody's pending edit of it stays in the draft |
 * | `not_owned`     | is in no files, and is left alone                                                 |
 */
export const NoteCause = Schema.Literal("drift_changed", "drift_deleted", "taken_over", "pending_kept", "not_owned")

export interface Note extends Pick<ObjectDiff, "kind" | "name" | "edited"> {
  readonly cause: typeof NoteCause.Type
}

/** Files that have problems are `invalid`, and have no digest. */
export interface PolicyPlan extends Omit<Review, "outcome" | "digest"> {
  readonly outcome: Review["outcome"] | "invalid"
  readonly digest: string | null
  readonly problems: ReadonlyArray<Problem>
  readonly notes: ReadonlyArray<Note>
}

export const TestResult = Schema.Struct({
  file: Schema.String,
  line: Schema.Int,
  /** The expectation as it is written, or the assertion's name. */
  name: Schema.String,
  /** An assertion is `untested` if the test hosts hold no pair that it is about. */
  status: Schema.Literal("passed", "failed", "untested"),
  reason: Schema.NullOr(Schema.String)
})
export type TestResult = typeof TestResult.Type

export const TestReport = Schema.Struct({
  outcome: Schema.Literal("passed", "failed", "invalid"),
  problems: Schema.Array(Problem),
  results: Schema.Array(TestResult)
})
export interface TestReport extends Schema.Schema.Type<typeof TestReport> {}

export const defaultOwner = "main"
