import { InvalidInput } from "@firebreak/core"
import { maxItemsOf } from "@firebreak/core/internal"
import { Predicate, Schema, SchemaAST } from "effect"
import { unknownField } from "../server/ApiError.js"
import { alternativesOf, formOf, type Path } from "./forms.js"
import type { Place } from "./hrefs.js"
import { snakeCase } from "./names.js"

/** Turns wire JSON into core's terms. It throws to refuse, and passes on a value of the wrong type for the schema to name. */
export type Reader = (json: unknown, place: Place, path: Path, later?: Later) => unknown

/** The steps that fill long lists in, for a caller who runs them between other requests. A step may add more. */
export type Later = Array<() => void>

const itemsEachStep = 100

/**
 * Compiles the reader of a schema. Clients send back records that they fetched, so a name that is only in `echoes`, the
 * schemas of what we send at the same place, is dropped. Any other unknown name is refused.
 */
export const readerOf = (ast: SchemaAST.AST, echoes: ReadonlyArray<SchemaAST.AST> = []): Reader => {
  const alternatives = alternativesOf(ast)
  const echoed = echoes.flatMap(alternativesOf).flatMap((echo) => alternativesOf(formOf(echo)?.shape.ast ?? echo))
  const form = alternatives.map(formOf).find((candidate) => candidate?.read !== undefined)
  const struct = alternatives.find((type) => type._tag === "TypeLiteral" && formOf(type)?.read === undefined)
  const tuple = alternatives.find((type) => type._tag === "TupleType" && formOf(type)?.read === undefined)
  const readStruct = struct?._tag === "TypeLiteral" ? structReader(struct, echoed) : undefined
  const readList = tuple?._tag === "TupleType" ? listReader(tuple, maxItemsOf(ast), echoed) : undefined

  return (json, place, path, later) => {
    if (json === null) return null
    if (readList !== undefined && Array.isArray(json)) return readList(json, place, path, later)
    const isStruct = Predicate.isRecord(json) && !(form !== undefined && "href" in json)
    if (readStruct !== undefined && isStruct) return readStruct(json, place, path, later)
    return form?.read === undefined ? json : form.read(json, place, path)
  }
}

const itemsOf = (ast: SchemaAST.AST): Array<SchemaAST.AST> =>
  ast._tag === "TupleType" ? ast.rest.map(({ type }) => type) : []

const listReader = (
  tuple: SchemaAST.TupleType,
  max: number,
  echoes: ReadonlyArray<SchemaAST.AST>
): ((items: ReadonlyArray<unknown>, place: Place, path: Path, later?: Later) => unknown) => {
  const readItem = readerOf(itemsOf(tuple)[0] ?? SchemaAST.unknownKeyword, echoes.flatMap(itemsOf))
  return (items, place, path, later) => {
    if (items.length > max) throw new InvalidInput({ path, reason: `must be a list of at most ${max} items` })
    const readAt = (index: number): unknown => readItem(items[index], place, [...path, index], later)
    if (later === undefined || items.length <= itemsEachStep) return items.map((_, index) => readAt(index))
    const values: Array<unknown> = []
    const step = (): void => {
      const end = Math.min(items.length, values.length + itemsEachStep)
      while (values.length < end) values.push(readAt(values.length))
      if (end < items.length) later.push(step)
    }
    later.push(step)
    return values
  }
}

const fieldsOf = (ast: SchemaAST.AST): ReadonlyArray<SchemaAST.PropertySignature> =>
  ast._tag === "TypeLiteral" ? ast.propertySignatures : []

/** Fields that cannot be empty, and for which Terraform sends empty text when they are not set. */
const blankable = new Set(["to_ip", "ven_type", "workload_mode"])

/**
 * Go clients send null for a list that they do not mean to touch, and for the unused half of a choice of references or
 * objects. It is never taken for an empty list, which as a scope is the whole org and as a ruleset's rules deletes them.
 */
const isNullAbsent = ({ type, isOptional }: SchemaAST.PropertySignature): boolean => {
  const alternatives = alternativesOf(type)
  const stated = alternatives.map((inner) => formOf(inner)?.nullIsAbsent).find(Predicate.isNotUndefined)
  if (stated !== undefined) return stated
  if (Schema.is(Schema.make(type))(null)) return false
  const isCompound = (inner: SchemaAST.AST): boolean =>
    inner._tag === "TupleType" || inner._tag === "TypeLiteral" || formOf(inner) !== undefined
  return isOptional && alternatives.every(isCompound)
}

const structReader = (
  struct: SchemaAST.TypeLiteral,
  echoes: ReadonlyArray<SchemaAST.AST>
): ((json: Readonly<Record<string, unknown>>, place: Place, path: Path, later?: Later) => unknown) => {
  const echoed = echoes.flatMap(fieldsOf).map(({ name, type }) => ({ wireName: snakeCase(String(name)), type }))
  const dropped = new Set(echoed.map(({ wireName }) => wireName))
  const fields = new Map(
    struct.propertySignatures.map((field) => {
      const { name, type } = field
      const wireName = snakeCase(String(name))
      const read = readerOf(
        type,
        echoed.flatMap((echo) => (echo.wireName === wireName ? [echo.type] : []))
      )
      const absences = new Set<unknown>([
        ...(isNullAbsent(field) ? [null] : []),
        ...(blankable.has(wireName) ? [""] : [])
      ])
      const hasForm = alternativesOf(type).some((inner) => formOf(inner) !== undefined)
      return [wireName, { name: String(name), read, absences, hasForm }]
    })
  )
  return (json, place, path, later) => {
    const value: Record<string, unknown> = {}
    for (const wireName of Object.keys(json)) {
      const given = json[wireName]
      const field = fields.get(wireName)
      if (field === undefined) {
        if (!dropped.has(wireName)) throw unknownField(path, wireName)
      } else if (field.absences.size === 0 || !field.absences.has(given)) {
        // Most values need no reader, and so no path is built for them.
        const isPlain = !field.hasForm && typeof given !== "object"
        value[field.name] = isPlain ? given : field.read(given, place, [...path, field.name], later)
      }
    }
    return value
  }
}
