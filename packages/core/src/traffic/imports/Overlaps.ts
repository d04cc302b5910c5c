/**
 * Finds the files that hold some of another's records, such as two exports of one log or an edited copy.
 *
 * 1. Each imported file keeps a sample of its records, as hashes: its first, its last and some evenly spread between.
 * 2. Every record that is read is looked up among the samples of the files before it.
 * 3. Two exports that overlap share the first or the last record of the earlier one, unless it holds all of the later one,
 *    which is then found if it has one of the other samples.
 *
 * A record is hashed by its values and not by its text, so it is found in another layout too.
 */
import { Array as Arr } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import { mix } from "../logs/RecentTable.js"
import { type LogRecord, none } from "../logs/record.js"

/** All files of a run share this many samples, but each has its first and its last record. */
export const mostSamples = 128

/** A file with samples, and the import that has it, which is null for a file of this run. */
export interface Sampled {
  readonly name: string
  readonly digest: string
  readonly importId: number | null
  readonly samples: ReadonlyArray<number>
}

export interface Overlap {
  readonly file: string
  readonly sharesWith: string
  readonly importId: number | null
  /** The first and the last line that is known to be shared. */
  readonly firstLine: number
  readonly lastLine: number
  /** False where the records may only look alike, as rows of one second do when a log has no source ports. */
  readonly isCertain: boolean
}

interface Shared {
  readonly samples: Set<number>
  readonly firstLine: number
  readonly seconds: number
  lastLine: number
  isDistinctive: boolean
}

/** A sample is two hashes, of 30 and of 22 bits. The first is a small integer, which is quick to look up. */
const [shortSize, restSize] = [2 ** 30, 2 ** 22]

/** Reads the records of a run's files, one file after the other. */
export class Overlaps {
  readonly found: Array<Overlap> = []
  private readonly shortHashes = new Set<number>()
  /** A record that several files have stands under the last of them. */
  private readonly owners = new Map<number, Sampled>()
  private readonly shared = new Map<Sampled, Shared>()
  private readonly samplesEach: number
  private samples: Array<number> = []
  private last: LogRecord | undefined
  private records = 0
  private stride = 1

  constructor(
    earlier: Iterable<Sampled>,
    numFiles: number,
    private readonly undatedSeconds: number
  ) {
    this.samplesEach = Math.max(1, Math.floor(mostSamples / numFiles) - 1)
    for (const file of earlier) this.remember(file)
  }

  add(record: LogRecord): void {
    this.last = record
    if (this.records++ % this.stride === 0 && this.samples.push(this.sampleOf(record)) > this.samplesEach) {
      this.samples = this.samples.filter((_, index) => index % 2 === 0)
      this.stride *= 2
    }
    if (this.owners.size > 0 && this.shortHashes.has(this.hashOf(record, 1) & (shortSize - 1))) this.compare(record)
  }

  /** Gives the file's samples. A log that has grown is not compared with what it was, whose lines were left out. */
  endFile({ name, digest }: Pick<Sampled, "name" | "digest">, grownFrom: ReadonlyArray<string>): Array<number> {
    for (const [other, { samples, firstLine, lastLine, isDistinctive }] of this.shared) {
      if (grownFrom.includes(other.digest)) continue
      const isCertain = isDistinctive || samples.size > other.samples.length / 2
      this.found.push({ file: name, sharesWith: other.name, importId: other.importId, firstLine, lastLine, isCertain })
    }
    const samples = Arr.dedupe(this.last === undefined ? [] : [...this.samples, this.sampleOf(this.last)])
    this.remember({ name, digest, importId: null, samples })
    this.shared.clear()
    ;[this.samples, this.last, this.records, this.stride] = [[], undefined, 0, 1]
    return samples
  }

  private remember(file: Sampled): void {
    for (const sample of file.samples) {
      this.shortHashes.add(sample % shortSize)
      this.owners.set(sample, file)
    }
  }

  private compare(record: LogRecord): void {
    const sample = this.sampleOf(record)
    const other = this.owners.get(sample)
    if (other === undefined) return
    const { line, first: seconds } = record
    const shared = ensure(this.shared, other, () => ({
      samples: new Set<number>(),
      firstLine: line,
      lastLine: line,
      seconds,
      isDistinctive: false
    }))
    shared.samples.add(sample)
    shared.lastLine = line
    const isOneOfAKind = seconds !== this.undatedSeconds && (record.sourcePort !== none || record.details !== undefined)
    shared.isDistinctive ||= isOneOfAKind || seconds !== shared.seconds
  }

  private sampleOf(record: LogRecord): number {
    return (this.hashOf(record, 2) & (restSize - 1)) * shortSize + (this.hashOf(record, 1) & (shortSize - 1))
  }

  private hashOf(record: LogRecord, seed: number): number {
    const { source, destination, sourcePort, destinationPort, proto, icmpType, first, last, bytes, place } = record
    const ends = mix(mix(mix(mix(mix(0, seed), source.hash), sourcePort), destination.hash), destinationPort)
    const values = mix(mix(mix(mix(ends, proto), icmpType), bytes), place)
    return first === this.undatedSeconds ? values : mix(mix(values, first * 1000), last)
  }
}
