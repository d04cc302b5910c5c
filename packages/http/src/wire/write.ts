import { derived } from "@firebreak/core/internal"
import { Predicate, Schema, SchemaAST } from "effect"
import { alternativesOf, formOf, written } from "./forms.js"
import type { Place } from "./hrefs.js"
import { snakeCase } from "./names.js"

/** Turns a value in core's terms into wire JSON. Only the fields that the schema names are written. */
type Writer = (value: unknown, place: Place) => unknown

/** What a schema's values may be: something with a form of its own, an object or a list. */
export const shapesOf = (
  ast: SchemaAST.AST
): { readonly write?: Writer; readonly struct?: SchemaAST.TypeLiteral; readonly item?: SchemaAST.AST } => {
  const alternatives = alternativesOf(ast)
  const plain = alternatives.filter((type) => formOf(type)?.write === undefined)
  const tuple = plain.find(SchemaAST.isTupleType)
  return {
    write: alternatives.map(formOf).find((candidate) => candidate?.write !== undefined)?.write,
    struct: plain.find(SchemaAST.isTypeLiteral),
    item: tuple && (tuple.rest[0]?.type ?? SchemaAST.unknownKeyword)
  }
}

/** Compiles the writer of a schema. Encoding through `Schema` would cost several times the `JSON.stringify` after it. */
export const writerOf: (ast: SchemaAST.AST) => Writer = derived((ast: SchemaAST.AST) => {
  const own = formOf(ast)
  if (own?.write !== undefined) return own.write
  const { write, struct, item: itemAst } = shapesOf(ast)
  const writeStruct = struct && structWriter(struct)
  const writeItem = itemAst && writerOf(itemAst)
  const takesNull = admitsNull(ast)

  return (value, place) => {
    if (value === null || value === undefined) return value === null && !takesNull ? undefined : value
    if (writeItem !== undefined && Array.isArray(value)) return value.map((item) => writeItem(item, place))
    if (writeStruct !== undefined && Predicate.isRecord(value)) return writeStruct(value, place)
    return write === undefined ? value : write(value, place)
  }
})

const structWriter = (
  struct: SchemaAST.TypeLiteral
): ((value: Readonly<Record<string, unknown>>, place: Place) => unknown) => {
  const [rest] = struct.indexSignatures
  if (rest !== undefined) {
    const write = writerOf(rest.type)
    return (value, place) =>
      Object.fromEntries(Object.entries(value).map(([key, item]) => [snakeCase(key), write(item, place)]))
  }
  const fields = struct.propertySignatures.map(({ name, type }) => ({
    name: String(name),
    wireName: snakeCase(String(name)),
    write: writerOf(type)
  }))
  // V8 turns an object into a slow hash table when many fields are added to it by name, but not when it has them already.
  const blank = Object.fromEntries(fields.map(({ wireName }) => [wireName, undefined]))
  return (value, place) => {
    const json: Record<string, unknown> = { ...blank }
    for (const { name, wireName, write } of fields) json[wireName] = write(value[name], place)
    return json
  }
}

/** Writes a value as another, simpler to describe. */
export const writtenAs = <A, B, I>(
  schema: Schema.Schema<B, I>,
  convert: (value: A, place: Place) => B
): Schema.Schema<A> => {
  const write = writerOf(schema.ast)
  return written<A>(schema, (value, place) => write(convert(value, place), place))
}

/** A field that is left out when it is null. Several clients crash on a null there, or tell variants apart by their keys. */
export const omittedWhenNull = <A, I>(schema: Schema.Schema<A, I>): Schema.optional<Schema.Schema<A | null>> =>
  // The writer leaves out a null that the schema does not admit, so only the type has to change.
  Schema.optional(Schema.make<A | null>(schema.ast))

export const admitsNull = (ast: SchemaAST.AST): boolean =>
  ast._tag === "Union"
    ? ast.types.some(admitsNull)
    : ast._tag === "UnknownKeyword" || (ast._tag === "Literal" && ast.literal === null)

/** One of two structs, told apart by a key that only the first has. */
export const eitherBy = <A extends object, AI, B extends object, BI>(
  key: keyof A,
  first: Schema.Schema<A, AI>,
  second: Schema.Schema<B, BI>
): Schema.Schema<A | B> => {
  const [writeFirst, writeSecond] = [writerOf(first.ast), writerOf(second.ast)]
  return written<A | B>(Schema.Union(first, second), (value, place) =>
    (key in value ? writeFirst : writeSecond)(value, place)
  )
}
