const encoder = new TextEncoder()
const [quote, backslash, space, tilde] = [0x22, 0x5c, 0x20, 0x7e]
const colon = 0x3a
export const comma = 0x2c
export const [braces, brackets] = [
  { open: 0x7b, close: 0x7d },
  { open: 0x5b, close: 0x5d }
]

const isPlain = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype

/** Text that is written often, such as a field's name, in words of four bytes so that it is copied in few steps. */
export interface Fragment {
  readonly words: Int32Array
  readonly length: number
}

export const fragmentOf = (text: string): Fragment => {
  const bytes = encoder.encode(text)
  const padded = new Uint8Array(4 * Math.ceil(bytes.length / 4))
  padded.set(bytes)
  const view = new DataView(padded.buffer)
  return {
    words: Int32Array.from({ length: padded.length / 4 }, (_, index) => view.getInt32(4 * index, true)),
    length: bytes.length
  }
}

const [nullText, trueText, falseText] = [fragmentOf("null"), fragmentOf("true"), fragmentOf("false")]

/** A buffer into which JSON is written as UTF-8, byte for byte as `JSON.stringify` gives it. */
export class JsonOutput {
  /** Setting it back takes away what was written since. */
  length = 0
  private bytes: Uint8Array
  private view: DataView

  constructor(readonly usualBytes: number) {
    this.bytes = new Uint8Array(usualBytes)
    this.view = new DataView(this.bytes.buffer)
  }

  byte(code: number): void {
    this.reserve(1)
    this.bytes[this.length++] = code
  }

  fragment({ words, length }: Fragment): void {
    this.reserve(length + 3)
    const { view, length: start } = this
    for (let index = 0; index < words.length; index++) view.setInt32(start + 4 * index, words[index] ?? 0, true)
    this.length = start + length
  }

  /** Writes any value, or nothing for undefined. */
  value(value: unknown): void {
    if (typeof value === "string") this.string(value)
    else if (value === null) this.fragment(nullText)
    else if (typeof value === "boolean") this.fragment(value ? trueText : falseText)
    else if (typeof value === "number" && Number.isFinite(value)) this.digits(String(value))
    else if (isPlain(value)) this.object(value)
    else if (value !== undefined) this.text(JSON.stringify(value))
  }

  /** Makes an object or a list of the members that were written from `start`, each of them after a comma. */
  enclose(start: number, { open, close }: typeof braces): void {
    if (this.length === start) this.byte(open)
    else this.bytes[start] = open
    this.byte(close)
  }

  /** Gives what was written, and starts again. */
  take(): Uint8Array {
    const written = this.bytes.slice(0, this.length)
    this.length = 0
    if (this.bytes.length > this.usualBytes) this.resize(this.usualBytes)
    return written
  }

  private string(text: string): void {
    this.reserve(text.length + 2)
    const { bytes } = this
    let at = this.length
    bytes[at++] = quote
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index)
      if (code < space || code > tilde || code === quote || code === backslash) return this.text(JSON.stringify(text))
      bytes[at++] = code
    }
    bytes[at++] = quote
    this.length = at
  }

  private object(fields: Readonly<Record<string, unknown>>): void {
    const start = this.length
    for (const name in fields) {
      if (fields[name] === undefined) continue
      this.byte(comma)
      this.string(name)
      this.byte(colon)
      this.value(fields[name])
    }
    this.enclose(start, braces)
  }

  private digits(text: string): void {
    for (let index = 0; index < text.length; index++) this.byte(text.charCodeAt(index))
  }

  private text(json: string): void {
    this.reserve(3 * json.length)
    this.length += encoder.encodeInto(json, this.bytes.subarray(this.length)).written
  }

  private reserve(more: number): void {
    if (this.length + more > this.bytes.length) this.resize(2 * (this.length + more))
  }

  private resize(size: number): void {
    const bytes = new Uint8Array(size)
    bytes.set(this.bytes.subarray(0, this.length))
    this.bytes = bytes
    this.view = new DataView(bytes.buffer)
  }
}
