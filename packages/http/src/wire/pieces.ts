/**
 * Writes a large answer a piece at a time, as the client takes it. Records never change, so a slow reader of a long IP
 * list holds one piece of its text, and other requests are served between the pieces.
 */
import { isLarge, leftAfter } from "@firebreak/core/internal"
import { Predicate, type SchemaAST } from "effect"
import { alternativesOf, formOf } from "./forms.js"
import type { Place } from "./hrefs.js"
import { snakeCase } from "./names.js"
import { writerOf } from "./write.js"

const pieceLength = 65_536

/** Cuts a list into runs of about `allowance` values. An item that has more is a run by itself. */
export function* runsOf<A>(items: Iterable<A>, allowance?: number): Generator<Array<A>> {
  let run: Array<A> = []
  let left = allowance
  for (const item of items) {
    left = leftAfter(item, left)
    if (left < 0 && run.length > 0) {
      yield run
      run = []
      left = leftAfter(item, allowance)
    }
    run.push(item)
  }
  if (run.length > 0) yield run
}

function* listText(ast: SchemaAST.AST, items: ReadonlyArray<unknown>, place: Place): Generator<string> {
  const write = writerOf(ast)
  let opening = "["
  for (const run of runsOf(items)) {
    yield opening
    opening = ","
    if (run.length === 1) yield* textOf(ast, run[0], place)
    else yield JSON.stringify(run.map((item) => write(item, place))).slice(1, -1)
  }
  yield "]"
}

function* structText(ast: SchemaAST.TypeLiteral, value: Record<string, unknown>, place: Place): Generator<string> {
  let separator = ""
  yield "{"
  for (const { name, type } of ast.propertySignatures) {
    const field = value[String(name)]
    if (!isLarge(field) && writerOf(type)(field, place) === undefined) continue
    yield `${separator}${JSON.stringify(snakeCase(String(name)))}:`
    separator = ","
    yield* textOf(type, field, place)
  }
  yield "}"
}

function* textOf(ast: SchemaAST.AST, value: unknown, place: Place): Generator<string> {
  const [shape, ...others] = isLarge(value) ? alternativesOf(ast) : []
  const plain = others.length === 0 && shape !== undefined && formOf(shape)?.write === undefined ? shape : undefined
  const [item] = plain?._tag === "TupleType" ? plain.rest : []
  if (item !== undefined && Array.isArray(value)) yield* listText(item.type, value, place)
  else if (plain?._tag === "TypeLiteral" && plain.indexSignatures.length === 0 && Predicate.isRecord(value)) {
    yield* structText(plain, value, place)
  } else yield JSON.stringify(writerOf(ast)(value, place)) ?? "null"
}

/** JSON that is still to be written. Its pieces make the same text as the schema's writer does. */
export class JsonPieces {
  constructor(
    private readonly ast: SchemaAST.AST,
    private readonly value: unknown,
    private readonly place: Place
  ) {}

  *[Symbol.iterator](): Generator<string> {
    let piece = ""
    for (const text of textOf(this.ast, this.value, this.place)) {
      piece += text
      if (piece.length < pieceLength) continue
      yield piece
      piece = ""
    }
    if (piece !== "") yield piece
  }

  toString(): string {
    return [...this].join("")
  }
}
