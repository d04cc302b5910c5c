/**
 * Parses long JSON in slices, and refuses an excess before any of it is built.
 *
 * 1. `outlineOf` reads the text once and builds no value. It counts what the text holds. In each long list or object it
 *    notes some commas, which cut it into parts. A part is some short members, or a single long one.
 * 2. `valueOf` gives each short part to `JSON.parse`, which alone decides what is valid, and joins the results.
 */
import { Either, Predicate } from "effect"
import type { Paced } from "./pacing.js"

const partLength = 65_536

export interface JsonLimits {
  readonly depth: number
  /** The items of one list, or the fields of one object. */
  readonly members: number
  /** The lists and objects of the whole text. */
  readonly containers: number
}

const unlimited: JsonLimits = { depth: Infinity, members: Infinity, containers: Infinity }

/** The text between `start` and `end`, neither included. */
interface Part {
  readonly start: number
  readonly end: number
  readonly long: Container | undefined
}

/** A list or an object, from bracket to bracket. */
interface Container {
  readonly start: number
  readonly end: number
  readonly parts: ReadonlyArray<Part>
}

/** A container whose end has not been reached. */
class Open {
  commas = 0
  private readonly parts: Array<Part> = []
  private partStart: number
  private lastComma: number
  private long: Container | undefined

  constructor(readonly start: number) {
    this.partStart = this.lastComma = start
  }

  comma(at: number): void {
    this.commas++
    this.lastComma = at
    if (this.long !== undefined || at - this.partStart > partLength) this.cut(at)
  }

  addLong(member: Container): void {
    if (this.lastComma > this.partStart) this.cut(this.lastComma)
    this.long ??= member
  }

  close(end: number): Container {
    this.cut(end)
    return { start: this.start, end, parts: this.parts }
  }

  private cut(end: number): void {
    this.parts.push({ start: this.partStart, end, long: this.long })
    this.partStart = end
    this.long = undefined
  }
}

export interface Outline {
  readonly text: string
  readonly containers: number
  /** The outermost list or object, if it is long. */
  readonly long: Container | undefined
}

const [quote, comma, backslash] = [0x22, 0x2c, 0x5c]
const [openList, closeList, openObject, closeObject] = [0x5b, 0x5d, 0x7b, 0x7d]

/** The place of the closing quote. If that is not before `end`, it is where to go on looking. */
const endOfString = (text: string, start: number, end: number): number => {
  let at = start
  for (let code; at < end && (code = text.charCodeAt(at)) !== quote;) at += code === backslash ? 2 : 1
  return at
}

/** Gives the limit that the text is over, if there is one. */
export function* outlineOf(text: string, limits: JsonLimits): Paced<Either.Either<Outline, keyof JsonLimits>> {
  const open: Array<Open> = []
  let long: Container | undefined
  let [containers, inString, at] = [0, false, 0]

  const readUpTo = (end: number): keyof JsonLimits | undefined => {
    for (; at < end; at++) {
      const code = text.charCodeAt(at)
      if (inString || code === quote) {
        at = endOfString(text, inString ? at : at + 1, end)
        inString = at >= end
        // The loop steps past a closing quote, but must not step past where the next slice begins.
        if (inString) at--
      } else if (code === comma) {
        const inner = open.at(-1)
        inner?.comma(at)
        if (inner !== undefined && inner.commas >= limits.members) return "members"
      } else if (code === openList || code === openObject) {
        if (open.push(new Open(at)) > limits.depth) return "depth"
        if (++containers > limits.containers) return "containers"
      } else if (code === closeList || code === closeObject) {
        const inner = open.pop()
        if (inner === undefined || at - inner.start <= partLength) continue
        const outer = open.at(-1)
        if (outer === undefined) long ??= inner.close(at)
        else outer.addLong(inner.close(at))
      }
    }
    return undefined
  }

  while (at < text.length) {
    const excess = readUpTo(Math.min(at + partLength, text.length))
    if (excess !== undefined) return Either.left(excess)
    yield
  }
  // Text that is cut short ends in a bracket that it does not have, which `JSON.parse` then misses.
  for (let inner = text.length > partLength ? open.pop() : undefined; inner !== undefined; inner = open.pop()) {
    if (open.length === 0) long ??= inner.close(text.length)
    else open.at(-1)?.addLong(inner.close(text.length))
  }
  return Either.right({ text, containers, long })
}

/** Parses a part between brackets, with null in the place of its long member. An error's position is in the whole text. */
const parsePart = (text: string, { start, end, long }: Part, opening: string, closing: string): unknown => {
  const inner =
    long === undefined
      ? text.slice(start + 1, end)
      : `${text.slice(start + 1, long.start)}null${text.slice(long.end + 1, end)}`
  try {
    return JSON.parse(opening + inner + closing)
  } catch (error) {
    const offset = Number(/ at position (\d+)/.exec(String(error))?.[1] ?? opening.length + inner.length)
    const at = start + 1 + offset - opening.length
    throw syntaxError(long !== undefined && at > long.start ? at + long.end - long.start - "null".length + 1 : at)
  }
}

const syntaxError = (at: number): SyntaxError => new SyntaxError(`Invalid JSON at position ${at}`)

function* build(text: string, { start, end, parts }: Container): Paced<object> {
  const [opening, closing] = [text.charAt(start), text.charAt(end)]
  const whole: object = opening === "[" ? [] : {}
  for (const part of parts) {
    const parsed = parsePart(text, part, opening, closing)
    const long = part.long && (yield* build(text, part.long))
    const names = Array.isArray(parsed) || !Predicate.isRecord(parsed) ? [] : Object.keys(parsed)
    if (Array.isArray(whole) && Array.isArray(parsed) && parsed.length > 0) {
      for (const item of parsed) whole.push(long ?? item)
    } else if (Predicate.isRecord(parsed) && names.length > 0) {
      // An assignment would take `__proto__` for the prototype.
      for (const name of names) Object.defineProperty(whole, name, { ...plainField, value: long ?? parsed[name] })
    } else if (parts.length > 1) throw syntaxError(part.end)
    yield
  }
  return whole
}

const plainField = { enumerable: true, writable: true, configurable: true }

/** What `JSON.parse` makes of the text. Like that, it throws a `SyntaxError`. */
export function* valueOf({ text, long }: Outline): Paced<unknown> {
  if (long === undefined) return JSON.parse(text)
  parsePart(text, { start: -1, end: text.length, long }, "", "")
  return yield* build(text, long)
}

/** `JSON.parse` in slices, for text that the engine wrote itself. */
export function* parseOwnJson(text: string): Paced<unknown> {
  if (text.length <= partLength) return JSON.parse(text)
  return yield* valueOf(Either.getOrThrow(yield* outlineOf(text, unlimited)))
}
