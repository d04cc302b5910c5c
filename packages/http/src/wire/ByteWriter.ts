/** Puts a text together as bytes. Where most of it is encoded already, that is several times quicker than joining strings. */
export class ByteWriter {
  private buffer = new Uint8Array(1024)
  private length = 0

  bytes(bytes: Uint8Array): this {
    this.reserve(bytes.length).set(bytes, this.length)
    this.length += bytes.length
    return this
  }

  /** The text must be ASCII. */
  ascii(text: string): this {
    const [buffer, start] = [this.reserve(text.length), this.length]
    for (let index = 0; index < text.length; index++) buffer[start + index] = text.charCodeAt(index)
    this.length += text.length
    return this
  }

  /** A safe integer that is not negative, with zeros before it up to a width. */
  integer(value: number, width = 1): this {
    let digits = 1
    for (let bound = 10; bound <= value || digits < width; bound *= 10) digits++
    const buffer = this.reserve(digits)
    for (let at = this.length + digits - 1, rest = value; at >= this.length; at--) {
      const next = Math.floor(rest / 10)
      buffer[at] = 0x30 + (rest - next * 10)
      rest = next
    }
    this.length += digits
    return this
  }

  /** What has been written since the last call. */
  take(): Uint8Array {
    const taken = this.buffer.slice(0, this.length)
    this.length = 0
    return taken
  }

  private reserve(more: number): Uint8Array {
    if (this.length + more > this.buffer.length) {
      const larger = new Uint8Array(2 * (this.length + more))
      larger.set(this.buffer)
      this.buffer = larger
    }
    return this.buffer
  }
}
