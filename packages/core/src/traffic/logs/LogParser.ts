import { JsonParser } from "./JsonParser.js"
import { type FileParser, type FlowLogFormat, type LineSink, unreadable } from "./record.js"
import type { RowContext } from "./rows.js"
import { TableParser } from "./TableParser.js"

/** Enough to see how a file starts, however much space stands before that. */
const longestLead = 65_536

export const startsAsJson = (text: string): boolean => /^\s*(?:\{|\[\s*[{\]])/.test(text)

/** Reads one file of any format. Its first marks show whether it is JSON or a table. */
export class LogParser implements FileParser {
  private lead = ""
  private parser: FileParser | undefined

  constructor(
    private readonly named: FlowLogFormat | undefined,
    private readonly context: RowContext,
    private readonly sink: LineSink
  ) {}

  get format(): FlowLogFormat | null {
    return this.parser?.format ?? null
  }

  write(text: string): void {
    if (this.parser !== undefined) return this.parser.write(text)
    this.lead += text
    if (/\S\s*\S/.test(this.lead.slice(0, longestLead).trimStart()) || this.lead.length >= longestLead) this.start()
  }

  end(): void {
    ;(this.parser ?? this.start()).end()
  }

  private start(): FileParser {
    const text = this.lead.replace(/^\uFEFF/, "")
    const isJson = startsAsJson(text)
    const { named } = this
    const isJsonFormat = named === "azure" || named === "gcp"
    if (named !== undefined && named !== "zeek" && isJson !== isJsonFormat && text.trim() !== "") {
      throw unreadable(`is ${isJson ? "" : "not "}JSON, so it does not have the format ${named}`)
    }
    this.lead = ""
    this.parser = new (isJson ? JsonParser : TableParser)(named, this.context, this.sink)
    this.parser.write(text)
    return this.parser
  }
}
