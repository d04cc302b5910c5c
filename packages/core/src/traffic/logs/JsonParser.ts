import { Predicate } from "effect"
import { type Layout, layoutOf } from "./columns.js"
import type { Cells } from "./dialects.js"
import { JsonObjects } from "./JsonObjects.js"
import type { FileParser, FlowLogFormat, LineSink } from "./record.js"
import { recordOf, type RowContext } from "./rows.js"

/** A record of a JSON log, as if it were a row of a table. */
interface Row {
  readonly layout: Layout
  readonly cells: Cells
  /** Its own text, where it is one of several in its object. */
  readonly text?: string
}

const field = (json: unknown, name: string): unknown => (Predicate.isRecord(json) ? json[name] : undefined)

const list = (json: unknown, name: string): ReadonlyArray<unknown> => {
  const value = field(json, name)
  return Array.isArray(value) ? value : []
}

const cell = (value: unknown): string =>
  Predicate.isString(value)
    ? value
    : value === undefined || value === null
      ? ""
      : Predicate.isNumber(value)
        ? String(value)
        : "?"

const tuple = "place time src dst sport dport protocol flow-direction"
const counters = "packets-sent bytes-sent packets-received bytes-received"
const nsgVersion1 = layoutOf(`${tuple} decision`.split(" "), "azure")
const nsgVersion2 = layoutOf(`${tuple} decision flow-state ${counters}`.split(" "), "azure")
const virtualNetwork = layoutOf(`${tuple} flow-state encryption ${counters}`.split(" "), "azure")

/** One record may hold millions of tuples, so each row is made only when it is taken. */
function* tuplesOf(json: unknown, flows: ReadonlyArray<unknown>, isVirtualNetwork: boolean): Generator<Row> {
  for (const flow of flows) {
    for (const group of list(flow, isVirtualNetwork ? "flowGroups" : "flows")) {
      const names = [field(json, "resourceId"), field(json, "macAddress"), field(flow, "aclID"), field(group, "mac")]
      const place = names.map((name) => cell(name).slice(-40)).join()
      for (const value of list(group, "flowTuples")) {
        const text = cell(value)
        const cells = [place, ...text.replace(",T,", ",6,").replace(",U,", ",17,").split(",", virtualNetwork.width)]
        const layout = isVirtualNetwork ? virtualNetwork : cells.length > nsgVersion1.width ? nsgVersion2 : nsgVersion1
        yield { layout, cells, text }
      }
    }
  }
}

const azureRows = (json: unknown): Iterable<Row> | undefined => {
  const flowRecords = field(json, "flowRecords")
  const flows = field(flowRecords ?? field(json, "properties"), "flows")
  return Array.isArray(flows) ? tuplesOf(json, flows, flowRecords !== undefined) : undefined
}

const gcpConnection = ["src_ip", "src_port", "dest_ip", "dest_port", "protocol"]
const gcpPayload = ["end_time", "reporter", "bytes_sent", "packets_sent", "disposition"]
const gcp = layoutOf(["start_time", ...gcpConnection, ...gcpPayload], "gcp")

const gcpRows = (json: unknown): Array<Row> | undefined => {
  const payload = field(json, "jsonPayload") ?? json
  const connection = field(payload, "connection")
  if (field(connection, "src_ip") === undefined) return undefined
  const values = [
    field(payload, "start_time") ?? field(payload, "end_time") ?? field(json, "timestamp"),
    ...gcpConnection.map((name) => field(connection, name)),
    ...gcpPayload.map((name) => field(payload, name))
  ]
  return [{ layout: gcp, cells: values.map(cell) }]
}

const zeekEnds = ["orig_h", "orig_p", "resp_h", "resp_p"]
const zeekFields = ["ts", "proto", "ip_proto", "duration", "conn_state", "history", "orig_pkts", "resp_pkts"]
const zeek = layoutOf([...zeekEnds.map((name) => `id.${name}`), ...zeekFields, "orig_bytes", "resp_bytes"], "zeek")

const zeekRows = (json: unknown): Array<Row> | undefined => {
  const ends = zeekEnds.map(
    (name) => field(json, `id.${name}`) ?? field(json, `id_${name}`) ?? field(field(json, "id"), name)
  )
  if (ends[0] === undefined) return undefined
  const values = [
    ...ends,
    ...zeekFields.map((name) => field(json, name) ?? (name === "ip_proto" ? field(json, "proto") : undefined)),
    ...["orig", "resp"].map((end) => field(json, `${end}_ip_bytes`) ?? field(json, `${end}_bytes`))
  ]
  return [{ layout: zeek, cells: values.map(cell) }]
}

const readers = [
  ["azure", azureRows],
  ["gcp", gcpRows],
  ["zeek", zeekRows]
] as const

const parsed = (text: string): unknown => {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** Reads a file of JSON records. Its first record that is understood settles the format. */
export class JsonParser implements FileParser {
  private readonly objects = new JsonObjects((text, line) => this.readObject(text, line))
  format: FlowLogFormat | null

  constructor(
    named: FlowLogFormat | undefined,
    private readonly context: RowContext,
    private readonly sink: LineSink
  ) {
    this.format = named ?? null
  }

  write(text: string): void {
    this.objects.write(text)
  }

  end(): void {
    this.objects.end()
  }

  private readObject(text: string, line: number): void {
    const json = parsed(text)
    if (json === undefined) return this.sink("is not JSON, or was cut short", line, text.trimEnd())
    for (const [format, rowsOf] of readers) {
      const rows = (this.format ?? format) === format ? rowsOf(json) : undefined
      if (rows === undefined) continue
      this.format = format
      for (const { layout, cells, text: own = text } of rows) {
        const isShort = cells.length <= Math.max(layout.at.verdict, layout.at.state)
        this.sink(isShort ? "has a flow tuple with too few values" : recordOf(cells, layout, this.context), line, own)
      }
      return
    }
    this.sink(
      `is JSON, but no flow record of ${this.format === null ? "Azure, GCP or Zeek" : `the format ${this.format}`}`,
      line,
      text
    )
  }
}
