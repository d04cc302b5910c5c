import { Unzip, UnzipInflate, unzipSync } from "fflate/browser"
import { SaxesParser } from "saxes"
import type { Paced } from "../runtime/pacing.js"
import { type Allowance, Unreadable } from "./Sheet.js"

export type Attributes = Readonly<Record<string, string | undefined>>

/** Elements are named without their prefix, which differs between the programs that write them. */
export interface XmlVisitor {
  readonly open: (name: string, attributes: Attributes) => void
  readonly text?: (text: string) => void
  readonly close?: (name: string) => void
}

/** Deflate packs about 1,000 to 1 at best, so one step unpacks at most 4 MiB. */
const packedStep = 4096
const textStep = 32_768

/** Real sheets pack about 10 to 1, and the dullest some 40 to 1. */
const mostRatio = 200
const anyRatioUpTo = 2 ** 20

/** The XML parser remembers every open element. */
const deepest = 64

export const damaged = (): Unreadable => new Unreadable("is a damaged workbook. Open it and save it again as xlsx")

const localName = (name: string): string => name.slice(name.indexOf(":") + 1)

/** Runs a step of a library, whose errors all mean that the file is not what it should be. */
const orDamaged = (step: () => unknown): void => {
  try {
    step()
  } catch (error) {
    throw error instanceof Unreadable ? error : damaged()
  }
}

const parserFor = ({ open, text, close }: XmlVisitor): SaxesParser => {
  const parser = new SaxesParser()
  let depth = 0
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > deepest) throw damaged()
    open(localName(name), attributes)
  })
  parser.on("closetag", ({ name }) => (depth--, close?.(localName(name))))
  if (text !== undefined) for (const event of ["text", "cdata"] as const) parser.on(event, text)
  return parser
}

/**
 * The zip archive of XML parts that an xlsx file is. A part is unpacked and parsed a little at a time, and is never in
 * memory whole. The archive's directory states each part's size: one that would unpack hugely is refused unread, and one
 * that outgrows its stated size is refused there and then.
 */
export class Package {
  private readonly parts = new Map<
    string,
    { readonly name: string; readonly size: number; readonly originalSize: number }
  >()

  constructor(
    private readonly bytes: Uint8Array,
    private readonly allowance: Allowance
  ) {
    let count = 0
    orDamaged(() =>
      unzipSync(bytes, {
        filter: (part) => {
          if (++count > 10_000) throw damaged()
          this.parts.set(part.name.toLowerCase(), part)
          return false
        }
      })
    )
  }

  has(path: string): boolean {
    return this.parts.has(path.toLowerCase())
  }

  *visit(path: string, visitor: XmlVisitor): Paced<void> {
    const [parser, decoder] = [parserFor(visitor), new TextDecoder("utf-8", { fatal: true })]
    for (const chunk of this.unpacked(path)) {
      for (let at = 0; at < chunk.length; at += textStep) {
        orDamaged(() => parser.write(decoder.decode(chunk.subarray(at, at + textStep), { stream: true })))
        yield
      }
      yield
    }
    orDamaged(() => parser.close())
  }

  /** Gives an empty chunk for each step that unpacks nothing, so that its reader can pause. */
  private *unpacked(path: string): Generator<Uint8Array> {
    const part = this.parts.get(path.toLowerCase())
    if (part === undefined) throw damaged()
    if (part.originalSize > Math.max(anyRatioUpTo, mostRatio * Math.min(part.size, this.bytes.length))) {
      throw new Unreadable(`unpacks to over ${mostRatio} times its size, which no real workbook does`)
    }
    this.allowance.take("inflatedBytes", part.originalSize)
    const chunks: Array<Uint8Array> = []
    let [size, isWhole] = [0, false]
    const unzip = new Unzip((file) => {
      if (file.name !== part.name) return
      file.ondata = (error, chunk, isLast) => {
        if (error !== null || (size += chunk.length) > part.originalSize) throw damaged()
        chunks.push(chunk)
        isWhole = isLast
      }
      file.start()
    })
    unzip.register(UnzipInflate)
    for (let at = 0; at < this.bytes.length && !isWhole; at += packedStep) {
      const end = at + packedStep
      orDamaged(() => unzip.push(this.bytes.subarray(at, end), end >= this.bytes.length))
      yield* chunks.length === 0 ? [new Uint8Array()] : chunks.splice(0)
    }
    if (!isWhole || size !== part.originalSize) throw damaged()
  }
}
