import { protocols } from "@firebreak/core/internal"
import { Console, type Effect, Option, Schema, Struct } from "effect"

const named = new Map<string, number>(Object.entries(Struct.omit(protocols, "any")))

export interface Ports {
  readonly proto: number
  /** For ICMP, these two are the type and the code. */
  readonly first: number | undefined
  readonly second: number | undefined
}

/** Reads `tcp/443`, `udp/137-138`, `icmp/8`, `icmp/3/4` and `tcp`. `443/tcp` is the same as the first, and so is `443`. */
export const parsePorts = (text: string): Option.Option<Ports> => {
  const ordered = text
    .toLowerCase()
    .replace(/^([\d-]+)(?:\/(tcp|udp))?$/, (_, ports, name = "tcp") => `${name}/${ports}`)
  const [, transport, icmp, ...numbers] =
    /^(?:(tcp|udp)|(icmp|icmpv6))(?:\/(\d{1,5})(?:([-/])(\d{1,5}))?)?$/.exec(ordered) ?? []
  const [first, separator, second] = numbers
  const proto = named.get(transport ?? icmp ?? "")
  if (proto === undefined || separator === (icmp === undefined ? "/" : "-")) return Option.none()
  const [from, to] = [first, second].map((digits) => (digits === undefined ? undefined : Number(digits)))
  return Option.some({ proto, first: from, second: to })
}

export const portText = ({ proto, port }: { readonly proto: number; readonly port: number | null }): string => {
  const name = [...named].find(([, number]) => number === proto)?.[0] ?? `protocol ${proto}`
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
