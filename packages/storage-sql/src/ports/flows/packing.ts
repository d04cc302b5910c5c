// How flows and their tallies are written in rows.
import { dayOf, ensure, type FlowKind, Recent, type Sightings, type Tally, tallyOf } from "@firebreak/core/internal"
import type { StoredFlow } from "@firebreak/core/ports"
import { createHash } from "node:crypto"
import type { Tuple } from "../../database/table.js"
import { flowDays } from "../../schema/trafficTables.js"

export const states = 8

const latestOf = ({ lastSeconds, state }: Sightings): number => lastSeconds * states + state

/** Selects a row of `flowKinds` as one text. Either driver takes as long over each column of a row as over this. */
export const flowText = `concat_ws(' ', proto, port, first_seconds, latest, connections, bytes_in, bytes_out,
  source, destination, decision, traits)`

/** Selects all the tallies of a row of `flowKinds`, which the query calls `kinds`. They hold no space. */
export const talliesText = `concat((select tallies from ${flowDays.name} as days
  where ${flowDays.key.map((column) => `days.${column} = kinds.${column}`).join(" and ")}), recent)`

/** Reads the texts that `flowText` selects. */
export class FlowTextReader {
  private text = ""
  private at = 0

  /** Reads a text that has `talliesText` and a space before it. */
  readWithDays(text: string): StoredFlow {
    this.text = text
    const days: Array<number> = []
    // Only the time of each tally is needed, which is far quicker to pick out than to unpack.
    for (this.at = 0; text.charCodeAt(this.at) === 0x5b; this.at = text.indexOf("]", this.at) + 2) {
      this.at = text.indexOf(",", this.at) + 1
      days.push(dayOf(this.number() / states))
    }
    const isAscending = days.every((day, index) => day > (days[index - 1] ?? -1))
    return this.read(text, this.at + 1, isAscending ? days : [...new Set(days)].sort((a, b) => a - b))
  }

  read(text: string, start = 0, days?: ReadonlyArray<number>): StoredFlow {
    this.text = text
    this.at = start
    const proto = this.number()
    const port = this.number()
    const firstSeconds = this.number()
    const latest = this.number()
    const connections = this.number()
    const bytesIn = this.number()
    const bytesOut = this.number()
    const source = this.field()
    const destination = this.field()
    const decision = this.field()
    const traits = text.slice(this.at)
    const lastSeconds = Math.floor(latest / states)
    const state = latest - lastSeconds * states
    // prettier-ignore
    const flow = { source, destination, proto, port, decision, traits,
      firstSeconds, lastSeconds, state, connections, bytesIn, bytesOut }
    return days === undefined ? flow : Object.assign(flow, { days })
  }

  private field(): string {
    const start = this.at
    this.at = this.text.indexOf(" ", start) + 1
    return this.text.slice(start, this.at - 1)
  }

  /** No number of a flow is negative. */
  private number(): number {
    let value = 0
    for (let digit; (digit = this.text.charCodeAt(this.at++) - 0x30) >= 0;) value = value * 10 + digit
    return value
  }
}

const variants = new Recent<string, Map<string, number>>(1000)

const variantOf = ({ decision, traits }: FlowKind): number => {
  const known = variants.get(traits) ?? variants.set(traits, new Map())
  return ensure(known, decision, () =>
    createHash("sha256")
      .update(decision + traits)
      .digest()
      .readUIntBE(0, 6)
  )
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
