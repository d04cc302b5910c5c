import { identity, Schema, type SchemaAST } from "effect"
import type { Reference } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import { onFirstCall } from "../../base/runtime/onFirstCall.js"
import { Count, type ExternalData } from "../../base/schema/fields.js"
import { decodeStored } from "../../base/schema/guard.js"
import type { Id } from "../../base/schema/ids.js"
import { referencesOf } from "../../base/schema/references.js"

/** Who made a change. The id is null for the engine itself. */
export const Author = Schema.Struct({
  type: Schema.Literal("system", "user", "service_account", "agent", "container_cluster", "host"),
  id: Schema.NullOr(Schema.Union(Schema.String, Schema.Number))
})
export type Author = typeof Author.Type

/** One update of a record, or a run of updates that one editor made to one fetched copy. */
const RecentEdit = Schema.Struct({
  /** The record's `updatedAt` before it. */
  from: Schema.String,
  /** The fields that it changed. One inside another is written as `agent.status`. */
  fields: Schema.Array(Schema.String),
  /** A digest of the editor and of the copy, if the update said which copy it was based on. */
  copy: Schema.optional(Schema.String)
})

/** What every record carries beside its id and its own fields. */
export const stamps = {
  /** The revision that last wrote the record. Two records with one id and one revision are the same. */
  revision: Count,
  createdAt: Schema.String,
  createdBy: Author,
  updatedAt: Schema.String,
  updatedBy: Author,
  deletedAt: Schema.NullOr(Schema.String),
  deletedBy: Schema.NullOr(Author),
  /** The latest updates, oldest first and with none missing between them. See `resources/revise.ts`. */
  recentEdits: Schema.optional(Schema.Array(RecentEdit))
}

export interface Stored<I extends Id = Id> extends Schema.Struct.Type<typeof stamps> {
  readonly id: I
}

/** The name of a uniqueness constraint, and the value that a record holds under it. */
export type Claim = readonly [constraint: string, value: string]

/** How one kind of record is decoded and indexed. The functions are methods, so that any kind is a `Kind<Stored>`. */
export interface Kind<A extends Stored = Stored> {
  readonly name: string
  /** The shape of a record. */
  readonly ast: SchemaAST.AST
  /** A server-wide kind has one table that all orgs see. */
  readonly serverWide: boolean
  /** A soft-deleted record stays readable by id. A draft one stays until its deletion is provisioned. */
  readonly deletion: "hard" | "soft" | "draft"
  /** A dependent record never blocks the deletion of what it refers to. It goes with it. */
  readonly dependent: boolean
  /** For a provisionable kind, the kind that holds its active records. */
  readonly active: Kind<A> | null
  decode(json: unknown): A
  /** The record without those of its parts that are marked deleted, such as rules. */
  settled(record: A): A
  references(record: A): ReadonlyArray<Reference>
  claims(record: A): ReadonlyArray<Claim>
  /** Every key under which `Table.find` finds the record. */
  keys(record: A): ReadonlyArray<string>
}

export interface PolicyKind<A extends Stored = Stored> extends Kind<A> {
  readonly active: Kind<A>
}

interface Definition<A extends Stored, I> {
  readonly name: string
  readonly schema: Schema.Schema<A, I>
  readonly serverWide?: boolean
  readonly deletion?: Kind["deletion"]
  readonly dependent?: boolean
  readonly unique?: (record: A) => ReadonlyArray<Claim>
  readonly index?: (record: A) => ReadonlyArray<string>
  readonly settled?: (record: A) => A
}

export const deletedKey = "deleted"
export const referenceKey = ({ kind, id }: Reference): string => `ref:${kind}:${id}`
export const claimKey = ([constraint, value]: Claim): string => `unique:${constraint}:${value}`

export const defineKind = <A extends Stored, I>(definition: Definition<A, I>): Kind<A> => {
  const { name, schema, serverWide = false, deletion = "hard", dependent = false } = definition
  const isGone = (record: A): boolean => deletion === "soft" && record.deletedAt !== null
  const settled = definition.settled ?? identity
  const idsIn = onFirstCall(() => referencesOf(schema, { except: "id" }))

  const references = (record: A): ReadonlyArray<Reference> => (record.deletedAt === null ? idsIn(settled(record)) : [])
  const claims = (record: A): ReadonlyArray<Claim> => (isGone(record) ? [] : (definition.unique?.(record) ?? []))
  const keys = (record: A): ReadonlyArray<string> =>
    isGone(record)
      ? [deletedKey]
      : [
          ...references(record).map(referenceKey),
          ...claims(record).map(claimKey),
          ...(definition.index?.(record) ?? [])
        ]

  const decode = decodeStored(schema)
  const { ast } = schema
  return { name, ast, serverWide, deletion, dependent, active: null, decode, settled, references, claims, keys }
}

/** A kind whose records are edited as a draft and take effect when they are provisioned. */
export const definePolicyKind = <A extends Stored, I>(definition: Definition<A, I>): PolicyKind<A> => {
  const plain = defineKind(definition)
  // A ruleset may hold thousands of rules, and a provision puts the same record in several tables.
  const shared = { ...plain, settled: derived(plain.settled), keys: derived(plain.keys) }
  return { ...shared, deletion: "draft", active: { ...shared, name: `active_${definition.name}` } }
}

/** An empty part and a null one are the same, and a pair with both parts empty claims nothing. */
export const externalClaim = (record: ExternalData, constraint = "external_data"): ReadonlyArray<Claim> =>
  record.externalDataSet || record.externalDataReference
    ? [[constraint, JSON.stringify([record.externalDataSet ?? "", record.externalDataReference ?? ""])]]
    : []

/** The claims of most named records: their name and their external data. */
export const nameAndExternalClaims = (record: ExternalData & { readonly name: string }): ReadonlyArray<Claim> => [
  ["name", record.name],
  ...externalClaim(record)
]
