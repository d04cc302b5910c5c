const [encoder, decoder] = [new TextEncoder(), new TextDecoder()]
const [openList, comma, closeList] = [encoder.encode("["), encoder.encode(","), encoder.encode("]")]

/** JSON that is already encoded. Its chunks may be shared by any number of responses, so nothing may change them. */
export class JsonBytes {
  private constructor(readonly chunks: ReadonlyArray<Uint8Array>) {}

  static of(json: unknown): JsonBytes {
    return new JsonBytes([encoder.encode(JSON.stringify(json))])
  }

  static list(items: ReadonlyArray<JsonBytes>): JsonBytes {
    return new JsonBytes([openList, ...betweenCommas(items), closeList])
  }

  /** The items of a written list, without its brackets. They can stand among the items of `list`, and nowhere else. */
  static itemsOf(list: Uint8Array): JsonBytes {
    return new JsonBytes([list.subarray(1, -1)])
  }

  /** An object that has at least one field, with one more after those. */
  static withField(object: unknown, name: string, value: JsonBytes): JsonBytes {
    const opening = `${JSON.stringify(object).slice(0, -1)},${JSON.stringify(name)}:`
    return new JsonBytes([encoder.encode(opening), ...value.chunks, encoder.encode("}")])
  }

  get length(): number {
    return this.chunks.reduce((sum, { length }) => sum + length, 0)
  }

  /** The same bytes in few chunks. Short ones are joined, and long ones stay shared. */
  gathered(): Array<Uint8Array> {
    const gathered: Array<Uint8Array> = []
    let short: Array<Uint8Array> = []
    for (const chunk of this.chunks) {
      if (chunk.length < longChunkBytes) short.push(chunk)
      else {
        gathered.push(joined(short), chunk)
        short = []
      }
    }
    return [...gathered, joined(short)]
  }

  toString(): string {
    return decoder.decode(joined(this.chunks))
  }
}

const longChunkBytes = 16_384

const betweenCommas = (items: ReadonlyArray<JsonBytes>): Array<Uint8Array> => {
  const chunks: Array<Uint8Array> = []
  for (const item of items) {
    if (chunks.length > 0) chunks.push(comma)
    for (const chunk of item.chunks) chunks.push(chunk)
  }
  return chunks
}

export const joined = (chunks: ReadonlyArray<Uint8Array>): Uint8Array => {
  let length = 0
  for (const chunk of chunks) length += chunk.length
  const bytes = new Uint8Array(length)
  let offset = 0
  for (const chunk of chunks) {
    bytes.set(chunk, offset)
    offset += chunk.length
  }
  return bytes
}
