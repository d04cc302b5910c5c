/** Lets a caller say what the columns of a table hold. The header is reworded, and then read as any other is. */
import { Record as Rec, Schema } from "effect"
import { many, Name } from "../../base/schema/fields.js"
import { type Field, ignored, type Layout, mayHold } from "./columns.js"
import { type Cells, dialects } from "./dialects.js"
import { unreadable } from "./record.js"
import { bare } from "./values.js"

/** Each name is also a heading that is understood. The first of its fields is the one that a map fills. */
const mappable = {
  source: ["source", "packetSource"],
  destination: ["destination", "packetDestination"],
  source_port: ["sourcePort"],
  destination_port: ["destinationPort"],
  protocol: ["protocol"],
  first_seen: ["first"],
  last_seen: ["last"],
  date: ["date"],
  verdict: ["verdict"],
  connections: ["count"],
  bytes_sent: ["bytes"],
  bytes_received: ["bytesBack"]
} as const satisfies Record<string, ReadonlyArray<Field>>

const fieldNames = Rec.keys(mappable)

export const ColumnMap = many(Schema.Struct({ column: Name, field: Schema.Literal(...fieldNames, ignored) }), 500)
export type ColumnMap = Schema.Schema.Type<typeof ColumnMap.from>

/** Equal for a heading and the name by which a map calls its column. */
export const keyOfColumn = (heading: string): string => bare(heading) || heading.trim()

/** A mapped column gets a heading that says so, and any other that could be taken for its field is not read. */
export const reworded = (header: Cells, map: ColumnMap = []): Cells => {
  if (map.length === 0) return header
  const byColumn = new Map(map.map(({ column, field }) => [keyOfColumn(column), field]))
  const mapped = header.map((heading) => byColumn.get(keyOfColumn(heading)))
  const taken = fieldNames.filter((name) => mapped.includes(name))
  const twice = taken.find((name) => mapped.indexOf(name) !== mapped.lastIndexOf(name))
  if (twice !== undefined) throw unreadable(`has two columns that are mapped to ${twice}`)
  return header.map((heading, column) => {
    const [name, own] = [mapped[column], bare(heading)]
    if (name === ignored) return ignored
    // A heading that fits may say more than the field, as "Client" does.
    if (name !== undefined) return mayHold(own, mappable[name][0]) ? heading : name
    return taken.some((other) => mappable[other].some((field) => mayHold(own, field))) ? ignored : heading
  })
}

/** `field` is null for a column that is not read, and `other` for one that is read as something that no map can name. */
export const LogColumn = Schema.Struct({
  heading: Schema.String,
  field: Schema.NullOr(Schema.Literal(...fieldNames, "other"))
})
export type LogColumn = typeof LogColumn.Type

/** What `rows.ts` reads of any format, beside the fields that a map can name. A dialect reads its own. */
const details: ReadonlyArray<Field> = [
  "icmpType",
  "icmpCode",
  "duration",
  "answered",
  "packets",
  "packetsBack",
  "tcpFlags",
  "logStatus"
]

export const describeColumns = (
  header: Cells,
  { format, at, placeColumns }: Pick<Layout, "format" | "at" | "placeColumns">
): Array<LogColumn> => {
  const read = new Set([...[...details, ...(dialects[format].reads ?? [])].map((field) => at[field]), ...placeColumns])
  return header.flatMap((heading, column): Array<LogColumn> => {
    const name = fieldNames.find((each) => mappable[each].some((field) => at[field] === column))
    return heading === ""
      ? []
      : [{ heading: heading.slice(0, 255), field: name ?? (read.has(column) ? "other" : null) }]
  })
}
