import { Effect } from "effect"
import { Pacer } from "../../base/runtime/pacing.js"
import { daySeconds } from "../../base/runtime/time.js"
import type { LoggedReport } from "../logs/reports.js"
import { trafficLimits } from "../model.js"
import type { FlowReport } from "../report.js"
import { formatSeconds, parseSeconds } from "../time.js"
import { digestOf, type Hash } from "./fingerprint.js"
import { type ImportedFile, importLimits, type Skipped } from "./model.js"

/** Flows, and for each the index of its file and its first line. */
export interface Batch {
  readonly flows: ReadonlyArray<FlowReport>
  readonly files: ReadonlyArray<number>
  readonly lines: ReadonlyArray<number>
}

/** Holds batches as JSON, in memory or on a disk. */
export interface Spool<E> {
  readonly add: (json: Uint8Array) => Effect.Effect<void, E>
  readonly get: (index: number) => Effect.Effect<Uint8Array, E>
}

export interface Retention {
  readonly readAtSeconds: number
  /** Whether the connections that are past retention are kept among the others, to be shown. */
  readonly keepsExpired: boolean
}

export interface Batched<E> {
  readonly numFlows: number
  readonly numBatches: number
  readonly batch: (index: number) => Effect.Effect<Batch, E>
  readonly digest: string
  readonly fromSeconds: number
  readonly toSeconds: number
  /** The flows that are past retention, and the time of the latest. */
  readonly expired: { readonly skipped: Skipped; readonly lastSeen: string } | null
}

export const pastRetention = `older than the ${trafficLimits.retentionDays} days for which flows are kept`

const emptyBatch = (): { [K in keyof Batch]: Array<Batch[K][number]> } => ({ flows: [], files: [], lines: [] })

const secondsOf = (time: string): number => Math.max(0, parseSeconds(time, "start") ?? 0)

/** Cuts a reader's connections into batches. A reader writes all times in one form, in which they sort as text. */
export class Batches<E> {
  private open = emptyBatch()
  private numFlows = 0
  private numBatches = 0
  private firstSeen = "9"
  private lastSeen = "0"
  private expired: { count: number; lastSeen: string; readonly file: number; readonly line: number } | undefined
  private readonly keptSince: string
  private readonly pacer = new Pacer()

  constructor(
    private readonly spool: Spool<E>,
    private readonly hash: Hash,
    private readonly retention: Retention
  ) {
    this.keptSince = formatSeconds(retention.readAtSeconds - trafficLimits.retentionDays * daySeconds)
  }

  add(reports: Iterable<LoggedReport>, onReport: (report: LoggedReport) => void): Effect.Effect<void, E> {
    return Effect.gen(this, function* () {
      for (const report of reports) {
        onReport(report)
        this.take(report)
        if (this.open.flows.length === importLimits.batchFlows) yield* this.flush()
      }
    })
  }

  end(files: ReadonlyArray<ImportedFile>): Effect.Effect<Batched<E>, E> {
    return Effect.map(this.open.flows.length > 0 ? this.flush() : Effect.void, () => {
      const { spool, hash, expired } = this
      for (const { digest } of files) hash.update(new TextEncoder().encode(digest))
      return {
        numFlows: this.numFlows,
        numBatches: this.numBatches,
        batch: (index) => Effect.map(spool.get(index), (json): Batch => JSON.parse(new TextDecoder().decode(json))),
        digest: digestOf(hash),
        fromSeconds: secondsOf(this.firstSeen),
        toSeconds: secondsOf(this.lastSeen),
        expired:
          expired === undefined
            ? null
            : {
                skipped: {
                  reason: `is ${pastRetention}`,
                  count: expired.count,
                  file: files[expired.file]?.name ?? "",
                  firstLine: expired.line
                },
                lastSeen: expired.lastSeen
              }
      }
    })
  }

  private take({ file, line, ...flow }: LoggedReport): void {
    const last = flow.timestampRange?.lastDetected ?? this.keptSince
    const first = flow.timestampRange?.firstDetected ?? last
    if (last < this.keptSince) {
      this.expired ??= { count: 0, lastSeen: last, file, line }
      this.expired.count++
      if (last > this.expired.lastSeen) this.expired.lastSeen = last
      if (!this.retention.keepsExpired) return
    }
    if (first < this.firstSeen) this.firstSeen = first
    if (last > this.lastSeen) this.lastSeen = last
    this.open.flows.push(flow)
    this.open.files.push(file)
    this.open.lines.push(line)
  }

  private flush(): Effect.Effect<unknown, E> {
    const json = new TextEncoder().encode(JSON.stringify(this.open))
    this.hash.update(json)
    this.numFlows += this.open.flows.length
    this.numBatches++
    this.open = emptyBatch()
    return Effect.zipRight(this.spool.add(json), this.pacer.pause)
  }
}
