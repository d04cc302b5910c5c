/**
 * Tells whether a log, or the first part of it, has been imported before.
 *
 * A file is known by the digest of its text. To find out that a log has grown, its digest must also be taken at the length
 * that it had before, and that length must be known in time, as the text is read only once. So each known file is listed
 * under the digest of its start: its first 4,096 bytes, or of a shorter file, the most that is a power of two. A new
 * file's digest is taken at each of those thirteen lengths, and then at the length of every file that starts as it does.
 */
import { Effect, Stream } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import type { ImportedFile } from "./model.js"

/** A running SHA-256. Core's own is portable but slow, so a command brings the platform's. */
export interface Hash {
  update(bytes: Uint8Array): void
  /** In hexadecimal, of all bytes so far. More may follow. */
  hex(): string
}

export const digestOf = (hash: Hash): string => hash.hex().slice(0, 32)

/** No header is this long, so two files that agree in so many bytes have records in common. */
const longestStart = 4096

export const sharesStart = (a: ImportedFile, b: ImportedFile): boolean =>
  Math.min(a.bytes, b.bytes) >= longestStart && a.startDigest === b.startDigest

/** Files by what they hold. */
export class KnownFiles<F extends ImportedFile> {
  private readonly byDigest = new Map<string, F>()
  private readonly byStart = new Map<string, Map<number, F>>()

  add(file: F): void {
    this.byDigest.set(file.digest, file)
    if (file.startDigest !== null) ensure(this.byStart, file.startDigest, () => new Map()).set(file.bytes, file)
  }

  withDigest(digest: string): F | undefined {
    return this.byDigest.get(digest)
  }

  /** One file for each length. */
  startingWith(digest: string | null): Array<F> {
    return [...(this.byStart.get(digest ?? "")?.values() ?? [])]
  }

  /** A known file with records that this one would bring again. */
  overlapping(file: ImportedFile): F | undefined {
    return (
      this.withDigest(file.digest) ??
      this.startingWith(file.startDigest).find((other) => sharesStart(file, other) && other.bytes > file.knownBytes)
    )
  }
}

export interface Fingerprint<F> extends Pick<ImportedFile, "bytes" | "digest" | "startDigest"> {
  /** The known files that hold its first part or all of it, shortest first. */
  readonly parts: ReadonlyArray<F>
}

export const fingerprintOf = <F extends ImportedFile, E>(
  text: Stream.Stream<Uint8Array, E>,
  known: KnownFiles<F>,
  hash: Hash
): Effect.Effect<Fingerprint<F>, E> => {
  const parts: Array<F> = []
  let [bytes, nextStart] = [0, 1]
  let startDigest: string | null = null
  /** The lengths of known files that are yet to be reached, longest first. */
  let lengths: Array<number> = []

  const stop = (): void => {
    const digest = digestOf(hash)
    if (bytes === nextStart) {
      startDigest = digest
      nextStart = bytes < longestStart ? bytes * 2 : Infinity
      lengths = [...lengths, ...known.startingWith(digest).map((file) => file.bytes)].sort((a, b) => b - a)
    }
    lengths = lengths.filter((length) => length > bytes)
    const part = known.withDigest(digest)
    if (part !== undefined && part.startDigest !== null) parts.push(part)
  }

  const add = (piece: Uint8Array): void => {
    for (let rest = piece; rest.length > 0;) {
      const next = Math.min(nextStart, lengths.at(-1) ?? Infinity)
      const size = Math.min(rest.length, next - bytes)
      hash.update(rest.subarray(0, size))
      rest = rest.subarray(size)
      bytes += size
      if (bytes === next) stop()
    }
  }

  return Stream.runForEach(text, (piece) => Effect.sync(() => add(piece))).pipe(
    Effect.map(() => ({ bytes, digest: digestOf(hash), startDigest, parts }))
  )
}

/** A short file without records may be no more than the header with which every file of its format begins. */
export const asImported = (file: ImportedFile, records: number): ImportedFile =>
  records === 0 && file.knownBytes === 0 && file.bytes < longestStart ? { ...file, startDigest: null } : file
