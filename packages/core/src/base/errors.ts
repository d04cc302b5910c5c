import { Either, Schema } from "effect"

const Target = { kind: Schema.String, id: Schema.Union(Schema.String, Schema.Number) }

/** Names one record by its kind and id. */
export const Reference = Schema.Struct(Target)
export type Reference = typeof Reference.Type

const spoken = (kind: string): string => kind.replaceAll("_", " ")
const named = ({ kind, id }: Reference): string => `${spoken(kind)} ${id}`

/** The input breaks a rule. `path` leads to the field, and is empty when the input as a whole is at fault. */
export class InvalidInput extends Schema.TaggedError<InvalidInput>()("InvalidInput", {
  path: Schema.Array(Schema.Union(Schema.String, Schema.Number)),
  reason: Schema.String
}) {
  override get message(): string {
    return `${this.path.join(".") || "The input"} ${this.reason}`
  }
}

/** The record that the call addresses does not exist. */
export class NotFound extends Schema.TaggedError<NotFound>()("NotFound", Target) {
  override get message(): string {
    return `There is no ${named(this)}`
  }
}

/** The input refers to a record that does not exist, or that is deleted. */
export class UnknownReference extends Schema.TaggedError<UnknownReference>()("UnknownReference", Target) {
  override get message(): string {
    return `The input refers to ${named(this)}, which does not exist`
  }
}

/** Another record of this kind, `id`, already has the value that `constraint` names. */
export class Duplicate extends Schema.TaggedError<Duplicate>()("Duplicate", { ...Target, constraint: Schema.String }) {
  override get message(): string {
    return `The ${spoken(this.constraint)} must be unique, and ${named(this)} has the same`
  }
}

/** The record cannot be deleted while `holder` refers to it. */
export class InUse extends Schema.TaggedError<InUse>()("InUse", { ...Target, holder: Reference }) {
  override get message(): string {
    return `Cannot delete ${named(this)} while ${named(this.holder)} refers to it`
  }
}

export class AlreadyDeleted extends Schema.TaggedError<AlreadyDeleted>()("AlreadyDeleted", Target) {
  override get message(): string {
    return `The ${named(this)} is already deleted`
  }
}

/** The record is built in, and cannot be changed or deleted. */
export class Immutable extends Schema.TaggedError<Immutable>()("Immutable", Target) {
  override get message(): string {
    return `The ${named(this)} is built in and cannot be changed`
  }
}

/** The call is well formed, but the present state rules it out. `code` is stable, for programs to match on. */
export class IllegalState extends Schema.TaggedError<IllegalState>()("IllegalState", {
  code: Schema.String,
  message: Schema.String
}) {}

/** Somebody else has changed what the caller saw before making this call. `code` is stable, for programs to match on. */
export class Conflict extends Schema.TaggedError<Conflict>()("Conflict", {
  code: Schema.Literal("record_changed", "pending_changes_differ", "suggestions_differ"),
  message: Schema.String
}) {}

/** The write was to happen only at another revision of the record than its present one. */
export class RevisionMismatch extends Schema.TaggedError<RevisionMismatch>()("RevisionMismatch", {}) {
  override get message(): string {
    return "The record has changed since that revision. Fetch it again"
  }
}

/** A provision or revert of a subset also needs these objects. */
export class MissingDependencies extends Schema.TaggedError<MissingDependencies>()("MissingDependencies", {
  missing: Schema.Array(Reference)
}) {
  override get message(): string {
    return `The change also needs ${this.missing.map(named).join(", ")}`
  }
}

/** The credentials are missing or wrong. Where they could be guessed at, the error never says which part was wrong. */
export class Unauthenticated extends Schema.TaggedError<Unauthenticated>()("Unauthenticated", {
  explanation: Schema.optional(Schema.String)
}) {
  override get message(): string {
    return this.explanation ?? "The credentials are missing or wrong"
  }
}

export class Forbidden extends Schema.TaggedError<Forbidden>()("Forbidden", { permission: Schema.String }) {
  override get message(): string {
    return `The caller lacks the permission ${this.permission} here`
  }
}

/** Work that runs one at a time is already running. */
export class Busy extends Schema.TaggedError<Busy>()("Busy", { work: Schema.String }) {
  override get message(): string {
    return `Another ${this.work} is still running`
  }
}

/** Something other than storage cannot serve the call now, and may later. `code` is stable, for programs to match on. */
export class Unavailable extends Schema.TaggedError<Unavailable>()("Unavailable", {
  code: Schema.String,
  message: Schema.String
}) {}

/** Storage failed. A write that ends so stored all of its changes or none. */
export class StorageError extends Schema.TaggedError<StorageError>()("StorageError", {
  message: Schema.String,
  /** True if it is unknown which, as when the answer to a commit was lost. */
  mayBeStored: Schema.optional(Schema.Boolean),
  cause: Schema.optional(Schema.Defect)
}) {}

/** A supercluster cannot do this here and now. Its message is for the caller, unlike those of other storage errors. */
export class RegionError extends StorageError {
  constructor(
    readonly code: "not_leader" | "no_majority" | "region_unanswered" | "region_outdated" | "too_many_held_writes",
    message: string,
    cause?: string
  ) {
    super({ message, cause })
  }
}

/** The write ran under a lease that has expired or passed to another holder, so it stored nothing. */
export class LeaseLost extends Schema.TaggedError<LeaseLost>()("LeaseLost", { lease: Schema.String }) {
  override get message(): string {
    return `The lease ${this.lease} was lost, so nothing was stored`
  }
}

const Refusal = Schema.Union(
  InvalidInput,
  NotFound,
  UnknownReference,
  Duplicate,
  InUse,
  AlreadyDeleted,
  Immutable,
  IllegalState,
  Conflict,
  RevisionMismatch,
  MissingDependencies,
  Forbidden
)

/** Every way in which a rule turns down a call. A refused call changes nothing. */
export type Refusal = typeof Refusal.Type

export const EngineError = Schema.Union(Refusal, Unauthenticated, Busy, Unavailable, StorageError, LeaseLost)
export type EngineError = typeof EngineError.Type

export type OrRefusal<A> = Either.Either<A, Refusal>
