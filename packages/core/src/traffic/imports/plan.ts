// Decides what is new in the files of a run, so that no record is counted twice.
import { Effect, Stream } from "effect"
import { InvalidInput } from "../../base/errors.js"
import { fingerprintOf, type Hash, KnownFiles } from "./fingerprint.js"
import { type EarlierImport, type ImportedFile, importLimits } from "./model.js"
import type { Sampled } from "./Overlaps.js"

export interface Log<E> {
  readonly name: string
  /** Its text in UTF-8. It is read more than once, and may have grown in between. A piece lasts only until the next is taken. */
  readonly bytes: Stream.Stream<Uint8Array, E>
}

export interface Progress {
  readonly step: "checking" | "reading" | "storing"
  readonly done: number
  /** In bytes of text, or while storing in batches. It is not known while checking. */
  readonly total: number | null
}

/** What a run needs of the platform. */
export interface Tools {
  readonly newHash: () => Hash
  readonly onProgress: (progress: Progress) => void
}

/** A file that was left out, or of which only the end was read. */
export interface Repeat {
  readonly file: string
  /** The file that holds the same text, and its import, which is null for a file of this run. */
  readonly sameAs: string
  readonly importId: number | null
  readonly hasGrown: boolean
}

export interface Plan<E> {
  /** Each with the digests of the files that it has grown from. */
  readonly files: ReadonlyArray<{
    readonly file: ImportedFile
    readonly log: Log<E>
    readonly grownFrom: ReadonlyArray<string>
  }>
  /** The files whose records are stored. */
  readonly imported: ReadonlyArray<Sampled>
  readonly repeats: ReadonlyArray<Repeat>
  /** The imports of some of these files that never finished. Their files count as new. */
  readonly unfinished: ReadonlyArray<EarlierImport>
}

/** A file of an earlier import, or else of this run. */
export type KnownFile = ImportedFile & { readonly origin: EarlierImport | null }

export const knownFilesOf = (imports: ReadonlyArray<EarlierImport>): KnownFiles<KnownFile> => {
  const known = new KnownFiles<KnownFile>()
  for (const origin of imports) for (const file of origin.files) known.add({ ...file, origin })
  return known
}

const counts = ({ origin }: KnownFile): boolean => origin === null || origin.status === "complete"

const overlapRefusal = (name: string, { name: other, origin }: KnownFile): InvalidInput =>
  new InvalidInput({
    path: [name],
    reason:
      `begins as ${other} ${origin === null ? "" : `of import ${origin.id} `}does, but is not that file with lines added, ` +
      `so some records would count twice. ${origin === null ? "Leave one of them out" : "Undo that import first"}`
  })

export const planOf = <E>(
  logs: ReadonlyArray<Log<E>>,
  earlier: ReadonlyArray<EarlierImport>,
  { newHash, onProgress }: Tools
): Effect.Effect<Plan<E>, E | InvalidInput> =>
  Effect.gen(function* () {
    const known = knownFilesOf(earlier)
    const files: Array<Plan<E>["files"][number]> = []
    const repeats: Array<Repeat> = []
    const unfinished = new Set<EarlierImport>()
    let done = 0
    const count = (piece: Uint8Array): Uint8Array => {
      onProgress({ step: "checking", done: (done += piece.length), total: null })
      return piece
    }

    for (const log of logs) {
      const { parts, ...print } = yield* fingerprintOf(Stream.map(log.bytes, count), known, newHash())
      if (print.bytes === 0) continue
      const part = [...parts, known.withDigest(print.digest)].findLast((each) => each !== undefined && counts(each))
      if (part !== undefined) {
        const hasGrown = part.bytes < print.bytes
        repeats.push({ file: log.name, sameAs: part.name, importId: part.origin?.id ?? null, hasGrown })
        if (!hasGrown) continue
      }
      const file = { name: log.name, ...print, knownBytes: part?.bytes ?? 0 }
      const rival = known.overlapping(file)
      if (rival !== undefined && counts(rival)) return yield* overlapRefusal(log.name, rival)
      for (const other of [...parts, rival]) if (other?.origin && !counts(other)) unfinished.add(other.origin)
      known.add({ ...file, origin: null })
      if (files.push({ file, log, grownFrom: parts.map(({ digest }) => digest) }) > importLimits.files) {
        return yield* new InvalidInput({ path: [], reason: `must have at most ${importLimits.files} new files` })
      }
    }
    const imported = earlier
      .filter(({ status }) => status === "complete")
      .flatMap(({ id, files }) =>
        files.map(({ name, digest, samples = [] }) => ({ name, digest, importId: id, samples }))
      )
    return { files, imported, repeats, unfinished: [...unfinished] }
  })
