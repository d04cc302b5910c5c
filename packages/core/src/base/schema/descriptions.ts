import { Schema, SchemaAST } from "effect"

/**
 * A field with the sentence that the OpenAPI document shows for it, in which other fields have their wire names. The
 * sentence goes on the field and not on its type, whose own description is the wording of errors.
 */
export function explained<S extends Schema.Schema.Any>(field: S, description: string): Schema.propertySignature<S>
export function explained<F extends Schema.PropertySignature.All>(field: F, description: string): F
export function explained(
  field: Schema.Schema.Any | Schema.PropertySignature.Any,
  description: string
): Schema.PropertySignature.All {
  return (Schema.isPropertySignature(field) ? field : Schema.propertySignature(field)).annotations({ description })
}

const withType = (
  { name, isOptional, isReadonly }: SchemaAST.PropertySignature,
  type: SchemaAST.AST,
  annotations: SchemaAST.Annotations | undefined
): SchemaAST.PropertySignature => new SchemaAST.PropertySignature(name, type, isOptional, isReadonly, annotations)

/** What a transformation takes. A struct with defaults has its descriptions on the other side, so they are copied. */
export const inputSideOf = ({ from, to }: SchemaAST.Transformation): SchemaAST.AST => {
  if (from._tag !== "TypeLiteral" || to._tag !== "TypeLiteral") return from
  const fields = from.propertySignatures.map((field) =>
    withType(field, field.type, to.propertySignatures.find(({ name }) => name === field.name)?.annotations)
  )
  return new SchemaAST.TypeLiteral(fields, from.indexSignatures, from.annotations)
}

/** Gives the fields of an encoded schema, at every depth, the descriptions of the schema that it was made from. */
const describedLike = (encoded: SchemaAST.AST, source: SchemaAST.AST | undefined): SchemaAST.AST => {
  if (source === undefined || source === encoded) return encoded
  if (source._tag === "Transformation") return describedLike(encoded, inputSideOf(source))
  if (source._tag === "Refinement") {
    return encoded._tag === "Refinement" && encoded.filter === source.filter
      ? new SchemaAST.Refinement(describedLike(encoded.from, source.from), encoded.filter, encoded.annotations)
      : describedLike(encoded, source.from)
  }
  if (encoded._tag === "Union" && source._tag === "Union") {
    const types = encoded.types.map((type, index) => describedLike(type, source.types[index]))
    return SchemaAST.Union.make(types, encoded.annotations)
  }
  if (encoded._tag === "TupleType" && source._tag === "TupleType") {
    const rest = encoded.rest.map(
      ({ type }, index) => new SchemaAST.Type(describedLike(type, source.rest[index]?.type))
    )
    return new SchemaAST.TupleType(encoded.elements, rest, encoded.isReadonly, encoded.annotations)
  }
  if (encoded._tag === "TypeLiteral" && source._tag === "TypeLiteral") {
    const fields = encoded.propertySignatures.map((field) => {
      const original = source.propertySignatures.find(({ name }) => name === field.name)
      return withType(field, describedLike(field.type, original?.type), original?.annotations)
    })
    return new SchemaAST.TypeLiteral(fields, encoded.indexSignatures, encoded.annotations)
  }
  return encoded
}

/** An input as its caller gives it. Unlike `Schema.encodedBoundSchema` alone, it keeps the descriptions. */
export const withoutDefaults = <A, I>(input: Schema.Schema<A, I>): Schema.Schema<I> =>
  Schema.make(describedLike(SchemaAST.encodedBoundAST(input.ast), input.ast))
