/**
 * Writes the JSON of a long list in one pass. It is the same as `JSON.stringify` makes of what `writerOf` gives, without
 * the objects in between, and with each field's name encoded once.
 */
import { derived } from "@firebreak/core/internal"
import type { SchemaAST } from "effect"
import { formOf } from "./forms.js"
import type { Place } from "./hrefs.js"
import { braces, brackets, comma, fragmentOf, JsonOutput } from "./JsonOutput.js"
import { snakeCase } from "./names.js"
import { admitsNull, shapesOf, writerOf } from "./write.js"

/** It writes nothing for a value that is left out. */
type Emitter<A = unknown> = (output: JsonOutput, value: A, place: Place) => void

type Fields = Readonly<Record<string, unknown>>

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null

const emitterOf: (ast: SchemaAST.AST) => Emitter = derived((ast: SchemaAST.AST): Emitter => {
  const write = writerOf(ast)
  const { struct, item } = shapesOf(ast)
  const isMechanical = formOf(ast)?.write === undefined
  const emitStruct = isMechanical && struct?.indexSignatures.length === 0 ? structEmitter(struct) : undefined
  const emitList = isMechanical && item !== undefined ? listEmitter(emitterOf(item)) : undefined
  return (output, value, place) => {
    if (emitList !== undefined && Array.isArray(value)) emitList(output, value, place)
    else if (emitStruct !== undefined && isObject(value) && !Array.isArray(value)) emitStruct(output, value, place)
    else output.value(write(value, place))
  }
})

const listEmitter =
  <A>(emit: Emitter<A>): Emitter<ReadonlyArray<A>> =>
  (output, items, place) => {
    const start = output.length
    for (const item of items) {
      output.byte(comma)
      const end = output.length
      emit(output, item, place)
      if (output.length === end) output.value(null)
    }
    output.enclose(start, brackets)
  }

const structEmitter = ({ propertySignatures }: SchemaAST.TypeLiteral): Emitter<Fields> => {
  const fields = propertySignatures.map(({ name, type }) => ({
    name: String(name),
    opening: fragmentOf(`,${JSON.stringify(snakeCase(String(name)))}:`),
    isAsGiven: isAsGiven(type),
    takesNull: admitsNull(type),
    emit: emitterOf(type)
  }))
  return (output, record, place) => {
    const start = output.length
    for (const field of fields) {
      const value = record[field.name]
      const before = output.length
      output.fragment(field.opening)
      const end = output.length
      if (field.isAsGiven && (value !== null || field.takesNull)) output.value(value)
      else field.emit(output, value, place)
      if (output.length === end) output.length = before
    }
    output.enclose(start, braces)
  }
}

/** Most fields are plain text, numbers or booleans, which need no emitter. */
const isAsGiven = (ast: SchemaAST.AST): boolean =>
  formOf(ast) === undefined && Object.values(shapesOf(ast)).every((shape) => shape === undefined)

/** Lists are written one at a time, so they share a buffer that holds some hundreds of records. */
let shared: JsonOutput | undefined

/** The writer of a list. Each item is presented just before it is written, so that its presentation is soon garbage. */
export const listWriter = <A>(
  record: SchemaAST.AST,
  present: (item: A) => unknown
): ((items: ReadonlyArray<A>, place: Place) => Uint8Array) => {
  const emit = emitterOf(record)
  const emitList = listEmitter<A>((output, item, place) => emit(output, present(item), place))
  return (items, place) => {
    shared ??= new JsonOutput(2 ** 19)
    shared.length = 0
    emitList(shared, items, place)
    return shared.take()
  }
}
