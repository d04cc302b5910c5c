import { type DateTime, Either } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import type { ColumnMap } from "./column-map.js"
import { Folder } from "./Folder.js"
import { type Handovers, hostReader, type Resolver } from "./hosts.js"
import { LocalZone } from "./LocalZone.js"
import { LogParser } from "./LogParser.js"
import { attempt, type FlowLogFormat, isHarmless, type LogRecord, quoted, unreadable } from "./record.js"
import { HourlyTotals, type LoggedReport } from "./reports.js"
import type { RowContext } from "./rows.js"

export interface FlowLogOptions {
  /** Left out, each file's format is recognised from its first lines. */
  readonly format?: FlowLogFormat | undefined
  /** What some columns of a table hold, whatever their headings say. */
  readonly map?: ColumnMap | undefined
  /** The address of an end that a file gives by name. */
  readonly resolve?: Resolver | undefined
  /** With these, the connections of an address's holders are kept apart. */
  readonly handoversOf?: Handovers | undefined
  /** The zone of times that name none. The default is UTC. */
  readonly timeZone?: DateTime.TimeZone | undefined
  /** Sees each record before it is folded. */
  readonly onRecord?: ((record: LogRecord) => void) | undefined
  /** The time of records that give none, in seconds since 1970. */
  readonly undatedSeconds: number
}

export interface SkippedLines {
  /** It reads on from "The line", as in "has no destination port". */
  readonly reason: string
  readonly count: number
  readonly firstLine: number
}

export interface FlowLogSummary {
  /** Null for a file that is empty. */
  readonly format: FlowLogFormat | null
  /** The records that were read, of which several may make one connection. */
  readonly records: number
  readonly skipped: ReadonlyArray<SkippedLines>
}

/** Together they take about 100 MiB when they are full. */
const [openConnections, openTotals] = [2 ** 18, 2 ** 16]

/** Reads one file into the folder, and counts what it holds. */
class LogFile {
  readonly parser: LogParser
  /** The lines up to this one were read in an earlier run. */
  readBefore = 0
  private records = 0
  private readonly skipped = new Map<string, { reason: string; count: number; firstLine: number }>()
  private firstFault: string | undefined

  constructor(index: number, { format, onRecord }: FlowLogOptions, context: RowContext, folder: Folder) {
    this.parser = new LogParser(format, context, (outcome, line, text) => {
      if (line <= this.readBefore) return
      if (typeof outcome === "string") return this.skip(outcome, line, text)
      this.records++
      outcome.file = index
      outcome.line = line
      onRecord?.(outcome)
      folder.add(outcome)
    })
  }

  end(): FlowLogSummary {
    this.parser.end()
    if (this.records === 0 && this.readBefore === 0 && this.firstFault !== undefined) {
      const what = this.parser.format === null ? "is not a flow log of a known format" : "has no flow that can be read"
      throw unreadable(`${what}. ${this.firstFault}`)
    }
    return { format: this.parser.format, records: this.records, skipped: [...this.skipped.values()] }
  }

  private skip(reason: string, line: number, text: string): void {
    const known = this.skipped.get(reason)
    if (known !== undefined) return void known.count++
    this.skipped.set(reason, { reason, count: 1, firstLine: line })
    if (!isHarmless(reason)) this.firstFault ??= `Line ${line} ${reason}: ${quoted(text)}`
  }
}

/**
 * Reads the flow logs of one run, piece by piece and in bounded memory. The same text gives the same reports in the same
 * order, however it is cut into pieces.
 *
 * 1. `LogParser` recognises a file's format, and turns its lines into records.
 * 2. `Folder` folds the records of all files into connections, each from a client to a server.
 * 3. `HourlyTotals` adds up the connections that are alike, and makes the reports.
 *
 * The reason of a failure reads on from the file's name. A failure ends its file, whose earlier records stay in the run.
 */
export class FlowLogReader {
  private readonly settled: Array<LoggedReport> = []
  private readonly totals = new HourlyTotals(openTotals, (report) => this.settled.push(report))
  private readonly folder = new Folder(openConnections, (connection) => this.totals.add(connection))
  private readonly context: RowContext
  private files = 0
  private file: LogFile | undefined

  constructor(private readonly options: FlowLogOptions) {
    const { resolve, handoversOf, undatedSeconds, timeZone, map } = options
    this.context = { hostOf: hostReader(resolve, handoversOf), undatedSeconds, zone: new LocalZone(timeZone), map }
  }

  /** Whether some time has named no zone. */
  get hasLocalTimes(): boolean {
    return this.context.zone.isUsed
  }

  /** How many connections had nothing to show which end is the server. It is whole once `end` has been used up. */
  get guessed(): number {
    return this.folder.guessed
  }

  /** Leaves out the records on the first lines of the next file, as of a log that has grown. Its header is still read. */
  skipLines(count: number): void {
    this.file = Object.assign(this.detachFile(), { readBefore: count })
  }

  /** Reads the next piece of the present file. A piece may end anywhere. */
  write(text: string): Either.Either<void, InvalidInput> {
    const file = this.detachFile()
    return Either.map(
      attempt(() => file.parser.write(text)),
      () => void (this.file = file)
    )
  }

  /** Ends the present file. The next piece starts another. */
  endFile(): Either.Either<FlowLogSummary, InvalidInput> {
    return attempt(() => this.detachFile().end())
  }

  /** Hands over the connections that need not be held any longer. Call it after each piece, or memory grows. */
  take(): Iterable<LoggedReport> {
    return this.settled.splice(0)
  }

  /** Hands over all other connections, once the last file has ended. */
  *end(): Iterable<LoggedReport> {
    yield* this.take()
    for (const _ of this.folder.end()) if (this.settled.length > 0) yield* this.take()
    yield* this.totals.rest()
  }

  private detachFile(): LogFile {
    const file = this.file ?? new LogFile(this.files++, this.options, this.context, this.folder)
    this.file = undefined
    return file
  }
}
