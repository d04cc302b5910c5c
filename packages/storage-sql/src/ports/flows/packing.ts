// How flows and their tallies are written in rows.
import { dayOf, type FlowKind, Recent, type Sightings, type Tally, tallyOf } from "@firebreak/core/internal"
import type { StoredFlow } from "@firebreak/core/ports"
import { createHash } from "node:crypto"
import type { Row } from "../../database/columns.js"
import type { Tuple } from "../../database/table.js"

export const states = 8

const latestOf = ({ lastSeconds, state }: Sightings): number => lastSeconds * states + state

export const flowColumns = {
  source: "text",
  destination: "text",
  proto: "integer",
  port: "integer",
  decision: "text",
  traits: "text",
  first_seconds: "integer",
  latest: "integer",
  connections: "integer",
  bytes_in: "integer",
  bytes_out: "integer"
} as const

export const flowOfRow = (row: Row<typeof flowColumns>): StoredFlow => ({
  source: row.source,
  destination: row.destination,
  proto: row.proto,
  port: row.port,
  decision: row.decision,
  traits: row.traits,
  firstSeconds: row.first_seconds,
  lastSeconds: Math.floor(row.latest / states),
  state: row.latest % states,
  connections: row.connections,
  bytesIn: row.bytes_in,
  bytesOut: row.bytes_out
})

const variants = new Recent<string, number>(1000)

const variantOf = ({ decision, traits }: FlowKind): number => {
  const text = decision + traits
  return variants.get(text) ?? variants.set(text, createHash("sha256").update(text).digest().readUIntBE(0, 6))
}

/** The values of `kindColumns`. */
// prettier-ignore
export const keyOf = (orgId: number, kind: FlowKind): Tuple =>
  [orgId, kind.source, kind.destination, kind.proto, kind.port, variantOf(kind)]

const compare = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1)

/** All writers lock the rows of kinds in this one order, so they cannot deadlock. */
export const inLockOrder = (a: FlowKind, b: FlowKind): number =>
  compare(a.source, b.source) ||
  compare(a.destination, b.destination) ||
  a.proto - b.proto ||
  a.port - b.port ||
  compare(a.decision, b.decision) ||
  compare(a.traits, b.traits)

/** The values of a row of `flowKinds`. */
// prettier-ignore
export const kindTuple = (orgId: number, kind: FlowKind, total: Sightings, oldestDay: number, recent: string): Tuple => [
  orgId, kind.source, kind.destination, kind.proto, kind.port, variantOf(kind), kind.decision, kind.traits,
  total.firstSeconds, latestOf(total), total.connections, total.bytesIn, total.bytesOut,
  oldestDay, dayOf(total.lastSeconds), recent
]

/** A tally of one bucket leaves out its hours, which follow from its times. */
type Packed = readonly [
  importId: number,
  latest: number,
  durationSeconds: number,
  connections: number,
  bytesIn: number,
  bytesOut: number,
  hourBits?: number
]

/** Each tally is a JSON array with a comma after it, so that the database can join two lists as it joins any text. */
export const pack = (seen: Sightings, importId: number, hourBits?: number): string =>
  `[${importId},${latestOf(seen)},${seen.lastSeconds - seen.firstSeconds},${seen.connections},${seen.bytesIn},${seen.bytesOut}${hourBits === undefined ? "" : `,${hourBits}`}],`

/** A pattern for `like`, which finds the lists that have a tally of this import. */
export const withImport = (importId: number): string => `%[${importId},%`

export const unpack = (text: string | null): Array<Tally> => {
  const list: ReadonlyArray<Packed> = text ? JSON.parse(`[${text.slice(0, -1)}]`) : []
  return list.map(([importId, latest, durationSeconds, connections, bytesIn, bytesOut, hourBits]) => {
    const lastSeconds = Math.floor(latest / states)
    const [firstSeconds, state] = [lastSeconds - durationSeconds, latest % states]
    return tallyOf({ firstSeconds, lastSeconds, state, connections, bytesIn, bytesOut }, importId, hourBits)
  })
}
