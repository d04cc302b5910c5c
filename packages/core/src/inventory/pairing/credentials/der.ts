// Splits DER into its elements, without building a tree. Tickets need no more, and the X.509 library cannot hold a
// revocation list of more than about a thousand entries.
import { concatBytes } from "@noble/hashes/utils"

export interface Element {
  readonly tag: number
  readonly body: Uint8Array
  /** With its tag and its length. */
  readonly whole: Uint8Array
}

export const sequenceTag = 0x30

/** The bytes as one unsigned number. */
export const numberIn = (bytes: Uint8Array): number => bytes.reduce((number, byte) => number * 256 + byte, 0)

/** The element with which the bytes begin. It throws if they do not hold all of it. */
export const firstIn = (bytes: Uint8Array): Element => {
  const [tag = 0, size = 0] = bytes.subarray(0, 2)
  const start = size < 0x80 ? 2 : 2 + size - 0x80
  const end = start + (size < 0x80 ? size : numberIn(bytes.subarray(2, start)))
  if (end > bytes.length) throw new RangeError("The element is cut short")
  return { tag, body: bytes.subarray(start, end), whole: bytes.subarray(0, end) }
}

export function* elementsIn(bytes: Uint8Array): Generator<Element> {
  for (let rest = bytes; rest.length > 0;) {
    const element = firstIn(rest)
    yield element
    rest = rest.subarray(element.whole.length)
  }
}

export const sequenceOf = (elements: ReadonlyArray<Uint8Array>): Uint8Array => {
  const body = concatBytes(...elements)
  const head = Uint8Array.of(sequenceTag, 0x84, 0, 0, 0, 0)
  new DataView(head.buffer).setUint32(2, body.length)
  return concatBytes(head, body)
}
