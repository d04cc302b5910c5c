/**
 * How long a route's body may be. The limit is worked out from the route's schemas, so it holds the longest body that
 * they allow, and a new field cannot outgrow it.
 */
import { derived, maxItemsOf } from "@firebreak/core/internal"
import { Option, Predicate, SchemaAST } from "effect"
import type { Operation } from "../operations/Operation.js"
import { alternativesOf, formOf } from "../wire/forms.js"

export const mebibyte = 2 ** 20
export const maxBodyBytes = 32 * mebibyte
/** For a sender who has not been identified yet, and who could be anybody. It holds the pairing of a large host. */
export const maxStrangerBytes = mebibyte

/** A character outside the basic plane, written as two escapes. */
const characterBytes = 12
/** A value that has no bound of its own, such as a number, an address or a timestamp, with its name and its indentation. */
const plainBytes = 1024
/** Clients send a whole record where a reference is expected, or in a field that is ignored. */
const recordBytes = mebibyte / 4

const sum = (sizes: ReadonlyArray<number>): number => sizes.reduce((total, size) => total + size, 0)

/** Input bounds its lists. In a record that is sent back, a list of mere words is a short one, such as `caps` or `usage`. */
const mostWords = 1000
const isWord = (ast: SchemaAST.AST): boolean =>
  alternativesOf(ast).every(({ _tag }) => _tag === "StringKeyword" || _tag === "BooleanKeyword" || _tag === "Literal")

const maxLengthOf = (ast: SchemaAST.AST): number | undefined => {
  const bounds = Option.getOrUndefined(SchemaAST.getJSONSchemaAnnotation(ast))
  return Predicate.hasProperty(bounds, "maxLength") ? Number(bounds.maxLength) : undefined
}

const mostBytesOf = (ast: SchemaAST.AST, items = maxItemsOf(ast)): number => {
  const form = formOf(ast)
  if (form === undefined) return bytesOfStructure(ast, items)
  const shaped = mostBytesOf(form.shape.ast, Math.min(items, maxItemsOf(form.shape.ast)))
  return form.read === undefined ? shaped : Math.max(shaped, recordBytes)
}

const bytesOfStructure = (ast: SchemaAST.AST, items: number): number => {
  switch (ast._tag) {
    case "Refinement":
      return characterBytes * (maxLengthOf(ast) ?? 0) + mostBytesOf(ast.from, items)
    case "Transformation":
      return mostBytesOf(ast.from)
    case "Union":
      return Math.max(...ast.types.map((type) => mostBytesOf(type)))
    case "TypeLiteral":
      if (ast.indexSignatures.some(({ type }) => !isWord(type))) return Infinity
      if (ast.indexSignatures.length > 0) return mostWords * plainBytes
      return plainBytes + sum(ast.propertySignatures.map(({ type }) => mostBytesOf(type)))
    case "TupleType":
      return sum([
        ...ast.elements.map(({ type }) => mostBytesOf(type)),
        ...ast.rest.map(({ type }) => (items === Infinity && isWord(type) ? mostWords : items) * mostBytesOf(type))
      ])
    case "UnknownKeyword":
      return recordBytes
    case "Suspend":
      return Infinity
    default:
      return plainBytes
  }
}

/** A whole number of mebibytes. */
export const bodyLimitOf: (operation: Operation) => number = derived(({ open, body }: Operation) => {
  if (open || body === undefined) return maxStrangerBytes
  if (body.textType !== undefined) return maxBodyBytes
  const most = sum([body.ast, ...(body.echoes ?? [])].map((ast) => mostBytesOf(ast)))
  return Math.min(maxBodyBytes, mebibyte * Math.ceil(most / mebibyte))
})
