import { type Brand, Option, Schema, SchemaAST } from "effect"

export type Id = string | number

/** An id that is told from others by its kind. Each has a name of its own, such as `LabelId`, for an editor to show. */
export type Branded<A extends Id, Name extends string> = A & Brand.Brand<Name>

const IdOf = Symbol.for("firebreak/IdOf")

/** The kind of record whose id this schema describes, if it describes one. */
export const kindOfId = (ast: SchemaAST.AST): string | undefined =>
  Option.getOrUndefined(SchemaAST.getAnnotation<string>(ast, IdOf))

/** The brand is on both sides of the schema, so that inputs take typed ids too. */
export interface IdSchema<I> extends Schema.Schema<I> {
  /** Brands a value that is known to be such an id. It throws if the value has the wrong form. */
  readonly make: (value: Id) => I
}

const withMake = <I>(schema: Schema.Schema<I>): IdSchema<I> =>
  Object.assign(schema, { make: (value: Id): I => Schema.decodeUnknownSync(schema)(value) })

/** An id of one kind of record. Wherever it stands in a record it is a reference, which the catalog checks and indexes. */
export const idOf = <A extends Id, const Name extends string>(
  kind: Name,
  base: Schema.Schema<A>
): IdSchema<Branded<A, Name>> => withMake(partId(kind, base).annotations({ [IdOf]: kind }))

/** An id of something that lives inside a record, such as a rule. It is no reference. */
export const partId = <A extends Id, const Name extends string>(
  name: Name,
  base: Schema.Schema<A>
): IdSchema<Branded<A, Name>> => withMake(Schema.typeSchema(base.pipe(Schema.brand(name))))

export const Serial = Schema.Number.pipe(
  Schema.filter((n) => Number.isSafeInteger(n) && n >= 1, {
    description: "an integer from 1",
    jsonSchema: { type: "integer", minimum: 1 }
  })
)

export const Uuid = Schema.String.pipe(
  Schema.pattern(/^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, { description: "a lower-case UUID" })
)

export const OrgId: IdSchema<OrgId> = idOf("org", Serial)
export type OrgId = Branded<number, "org">

/** The org that a new store starts with. Its owners also govern what the whole server shares. */
export const firstOrg: OrgId = OrgId.make(1)
