import { Schema } from "effect"
import type { Reference } from "../../base/errors.js"
import { flag, LongText, Name, nullable } from "../../base/schema/fields.js"
import { Serial } from "../../base/schema/ids.js"
import type { Author } from "../../records/catalog/Kind.js"
import type { Difference } from "../../records/notation/differences.js"
import type { UpdateType } from "../../records/pending.js"
import { Override, Selection } from "../../records/policy-versions.js"
import { Version } from "../../store/versions/history.js"
import type { Preview } from "../preview/Previews.js"

/** An object that differs between two states of the policy, with each field and rule that does. */
export interface ObjectDiff {
  /** The kind of record, such as `rule_set`. */
  readonly kind: string
  /** Null for what a plan has yet to create. */
  readonly object: Reference | null
  readonly name: string
  readonly action: UpdateType
  /** Who last edited the object, where it is stored. `name` is null for a caller who may not read events. */
  readonly edited: { readonly at: string; readonly by: Author; readonly name: string | null } | null
  readonly differences: ReadonlyArray<Difference>
}

export const DiffQuery = Schema.Struct({
  /** The default is the active policy. */
  from: Schema.optional(Version),
  /** The default is the draft. */
  to: Schema.optional(Version),
  preview: Schema.optional(Schema.Boolean)
})
export interface DiffQuery extends Schema.Schema.Encoded<typeof DiffQuery> {}

export interface Diff {
  readonly activeVersion: number
  readonly changes: ReadonlyArray<ObjectDiff>
  /** Only from the active policy to the draft. A provision that is given it makes these changes active, or nothing. */
  readonly digest: string | null
  readonly preview: Preview | null
}

/** What every call takes that makes a version only after a preview. */
export const ReviewOptions = Schema.Struct({
  message: nullable(LongText),
  /** Goes ahead although recorded flows would be blocked, or a region's are missing. */
  force: flag(false),
  ...Override.fields,
  dryRun: flag(false),
  /** From a diff, a plan or a dry run. The call is refused unless it would do just what was shown there. */
  digest: Schema.optional(Name)
})

export const ProvisionRequest = Schema.Struct({ ...Selection.fields, ...ReviewOptions.fields })
export interface ProvisionRequest extends Schema.Schema.Encoded<typeof ProvisionRequest> {}

export const RollbackRequest = Schema.Struct({ version: Serial, ...ReviewOptions.fields })
export interface RollbackRequest extends Schema.Schema.Encoded<typeof RollbackRequest> {}

/** Why changes were not made. Each cause has an option that overrides it. */
export const Obstacle = Schema.Struct({
  cause: Schema.Literal("blocks_flows", "region_unanswered", "breaks_assertions", "deletes_many"),
  reason: Schema.String
})
export type Obstacle = typeof Obstacle.Type

/** A dry run is `planned` unless it would be refused. Only `applied` has changed the policy. */
export const ReviewOutcome = Schema.Literal("unchanged", "planned", "refused", "applied")

export interface Review {
  readonly outcome: typeof ReviewOutcome.Type
  readonly changes: ReadonlyArray<ObjectDiff>
  /** Null if nothing changes. */
  readonly preview: Preview | null
  readonly obstacles: ReadonlyArray<Obstacle>
  readonly digest: string
  /** The version that is active after the call. */
  readonly activeVersion: number
  /** The pending changes that the call leaves in the draft, of those that the caller may see. */
  readonly numLeftPending: number
}
