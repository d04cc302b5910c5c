/**
 * Reads one YAML document as plain data, and remembers the line of each part. It refuses whatever YAML would otherwise
 * drop or change without a word: a key that repeats, a tag, and a second document.
 */
import { Either } from "effect"
import { Composer, isAlias, isMap, isScalar, Lexer, LineCounter, type ParsedNode, Parser, type CST } from "yaml"
import type { InvalidInput } from "../errors.js"
import type { Paced } from "../runtime/pacing.js"
import { quoted } from "./write.js"

export interface YamlDocument {
  /** Null for a text that holds only comments. */
  readonly value: unknown
  /** The line of the part at this path, or of the nearest part that holds it. */
  readonly lineAt: (path: InvalidInput["path"]) => number
  /** How the number or truth value at this path was typed: `010` where the value is 10. */
  readonly typedAt: (path: InvalidInput["path"]) => string | undefined
}

export class YamlMistake extends Error {
  constructor(
    readonly line: number,
    reason: string
  ) {
    super(reason)
  }
}

const deepest = 32

/** An alias stands for all that its anchor holds, so a few lines could stand for more than any memory holds. */
const mostRepeatedParts = 200_000

const quoteHint = "Put text that starts with `!`, `@`, `*` or `&` in quotes"

interface Part {
  readonly value: unknown
  readonly size: number
}

/** Turns nodes into data. It throws `YamlMistake`. */
class Conversion {
  /** For each list and mapping, where each of its parts starts in the text. */
  readonly offsets = new Map<unknown, ReadonlyMap<string | number, number>>()
  /** The text of each number and truth value, under its offset. */
  readonly typed = new Map<number, string>()
  private readonly anchors = new Map<string, Part>()
  private repeated = 0

  constructor(private readonly mistake: (offset: number, reason: string) => YamlMistake) {}

  *part(node: ParsedNode | null): Paced<Part> {
    if (node === null) return { value: null, size: 1 }
    const [offset] = node.range
    if (isAlias(node)) {
      const part = this.anchors.get(node.source)
      if (part === undefined) throw this.mistake(offset, `There is no anchor ${quoted(node.source)}. ${quoteHint}`)
      this.repeated += part.size
      if (this.repeated > mostRepeatedParts) throw this.mistake(offset, "The aliases repeat too much")
      return part
    }
    if (node.tag !== undefined) throw this.mistake(offset, `YAML takes ${quoted(node.tag)} for a tag. ${quoteHint}`)
    const part = isScalar(node) ? { value: node.value, size: 1 } : yield* this.collection(node)
    if (node.anchor !== undefined) this.anchors.set(node.anchor, part)
    return part
  }

  private *collection(node: Extract<ParsedNode, { items: unknown }>): Paced<Part> {
    const offsets = new Map<string | number, number>()
    const entries: Array<readonly [string | number, unknown]> = []
    let size = 1
    for (const [index, item] of node.items.entries()) {
      const [first, inner] = "key" in item ? [item.key, item.value] : [item, item]
      const key = "key" in item ? String((yield* this.part(item.key)).value) : index
      if (offsets.has(key)) throw this.mistake(first.range[0], `${quoted(String(key))} is given twice`)
      const part = yield* this.part(inner)
      offsets.set(key, first.range[0])
      if (isScalar(inner) && typeof inner.value !== "string") this.typed.set(first.range[0], inner.source)
      entries.push([key, part.value])
      size += part.size
      yield
    }
    const value = isMap(node) ? Object.fromEntries(entries) : entries.map(([, item]) => item)
    this.offsets.set(value, offsets)
    return { value, size }
  }
}

function* read(source: string): Paced<YamlDocument> {
  const text = source.replace(/\r(?!\n)/g, "\n")
  const lines = new LineCounter()
  const lineOf = (offset: number): number => lines.linePos(offset).line
  const mistake = (offset: number, reason: string): YamlMistake => new YamlMistake(lineOf(offset), reason)

  lines.addNewLine(0)
  const parser = new Parser(lines.addNewLine)
  const tokens: Array<CST.Token> = []
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme))
    if (parser.stack.length > deepest) throw mistake(parser.offset, "This is nested too deeply")
    yield
  }
  tokens.push(...parser.end())

  // The package's own search for repeated keys takes quadratic time.
  const composer = new Composer({ schema: "core", stringKeys: true, uniqueKeys: false })
  const [document, second] = composer.compose(tokens, true, text.length)
  const [error] = document?.errors ?? []
  if (error !== undefined) {
    const hint = /^(?:BAD_SCALAR_START|TAG_RESOLVE_FAILED)$/.test(error.code) ? `. ${quoteHint}` : ""
    throw mistake(error.pos[0], `This is not valid YAML: ${error.message}${hint}`)
  }
  if (second !== undefined) throw mistake(second.range[0], "A second document starts here. Give it a file of its own")

  const conversion = new Conversion(mistake)
  const { value } = yield* conversion.part(document?.contents ?? null)
  const { offsets, typed } = conversion
  const offsetAt = (path: InvalidInput["path"]): number => {
    let [holder, offset] = [value, 0]
    for (const key of path) {
      const found = offsets.get(holder)?.get(key)
      if (found === undefined) break
      offset = found
      holder = Reflect.get(Object(holder), key)
    }
    return offset
  }
  return { value, lineAt: (path) => lineOf(offsetAt(path)), typedAt: (path) => typed.get(offsetAt(path)) }
}

export function* readYaml(text: string): Paced<Either.Either<YamlDocument, YamlMistake>> {
  try {
    return Either.right(yield* read(text))
  } catch (error) {
    if (error instanceof YamlMistake) return Either.left(error)
    throw error
  }
}
