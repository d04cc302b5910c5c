import { parsePorts, protocolName, protocols, type WrittenPorts } from "@firebreak/core/internal"
import { Console, type Effect, Option, Schema } from "effect"

/** Reads `tcp/443`, `udp/137-138`, `icmp/8`, `icmp/3/4` and `tcp` in any case. `443/tcp` and `443` are the first too. */
export const readPorts = (text: string): Option.Option<WrittenPorts> => {
  const ordered = text
    .toLowerCase()
    .replace(/^([\d-]+)(?:\/(tcp|udp))?$/, (_, ports, name = "tcp") => `${name}/${ports}`)
  return Option.filter(Option.fromNullable(parsePorts(ordered)), ({ proto }) => proto !== protocols.any)
}

export const portText = ({ proto, port }: { readonly proto: number; readonly port: number | null }): string => {
  const name = protocolName(proto)?.toLowerCase() ?? `protocol ${proto}`
  return port === null ? name : `${name}/${port}`
}

export const LabelList = Schema.Array(Schema.Struct({ key: Schema.String, value: Schema.String }))

export const labelText = (labels: typeof LabelList.Type): string =>
  labels
    .map(({ key, value }) => `${key}=${value}`)
    .sort()
    .join(",") || "(no labels)"

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`

/** Names come from users and hosts, and must not steer the terminal. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cf}]/gu, "\uFFFD")

/** Rows in columns, indented. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string>>): string => {
  const cells = rows.map((row) => row.map(printable))
  const widthOf = (column: number): number => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0)
  const widths = (cells[0] ?? []).map((_, column) => widthOf(column))
  return cells
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd())
    .join("\n")
}

export const printJson = (json: unknown): Effect.Effect<void> => Console.log(JSON.stringify(json, null, 2))

/** Such as "the flows of eu.example.com are missing, since it did not respond". */
export const missingRegions = (names: ReadonlyArray<string>): string =>
  `the flows of ${names.join(", ")} are missing, since ${names.length === 1 ? "that region" : "those regions"} did not respond`
