// A backup is lines of JSON in UTF-8: a header, then an array for each row of each table that the header lists, then
// a trailer with the SHA-256 of all the lines before it.
import { StorageError } from "@firebreak/core"
import { Effect, Schema, Stream } from "effect"

/** The part of the header that no later format will change. */
export const Signature = Schema.Struct({ firebreak: Schema.Literal("backup"), format: Schema.Int })

export const Header = Schema.Struct({
  ...Signature.fields,
  revision: Schema.NonNegativeInt,
  eventPosition: Schema.NonNegativeInt,
  tables: Schema.Array(
    Schema.Struct({ name: Schema.String, columns: Schema.Array(Schema.String), rows: Schema.NonNegativeInt })
  )
})
export type Header = typeof Header.Type

export const trailer = (sha256: string): string => JSON.stringify({ sha256 })

export interface Progress {
  /** The rows done so far, over all tables. */
  readonly rows: number
  readonly totalRows: number
}

export interface ProgressOptions {
  /** Called at the start and after each batch of rows. */
  readonly onProgress?: (progress: Progress) => Effect.Effect<void>
}

/** Makes a function that counts further rows as done and reports the total. */
export const progressOf = (
  header: Header,
  { onProgress }: ProgressOptions
): ((rows: number) => Effect.Effect<void>) => {
  const totalRows = header.tables.reduce((sum, { rows }) => sum + rows, 0)
  let done = 0
  return (rows) =>
    Effect.suspend(() => {
      done += rows
      return onProgress?.({ rows: done, totalRows }) ?? Effect.void
    })
}

export const refusal = (reason: string): StorageError =>
  new StorageError({ message: `The backup ${reason}, so nothing was restored` })

const newline = 0x0a
const longestLineBytes = 256 * 1024 * 1024

/** Splits bytes into lines, each with its newline and otherwise unchanged, since the checksum is of the bytes. */
export const splitLines = <E, R>(source: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Buffer, E | StorageError, R> =>
  Stream.suspend(() => {
    let partial: Array<Uint8Array> = []
    let partialBytes = 0
    const split = (bytes: Uint8Array): Effect.Effect<Array<Buffer>, StorageError> => {
      const lines: Array<Buffer> = []
      let start = 0
      for (let end = bytes.indexOf(newline); end !== -1; end = bytes.indexOf(newline, start)) {
        lines.push(Buffer.concat([...partial, bytes.subarray(start, end + 1)]))
        partial = []
        partialBytes = 0
        start = end + 1
      }
      partial.push(Buffer.from(bytes.subarray(start)))
      partialBytes += bytes.length - start
      return partialBytes > longestLineBytes ? refusal("has a line of more than 256 MiB") : Effect.succeed(lines)
    }
    const unfinished = Stream.suspend(() => (partialBytes === 0 ? Stream.empty : Stream.make(Buffer.concat(partial))))
    return source.pipe(Stream.mapEffect(split), Stream.flattenIterables, Stream.concat(unfinished))
  })
