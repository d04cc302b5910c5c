// How flows and their tallies are written in rows.
import {
  byKind,
  dayOf,
  ensure,
  type FlowKind,
  Recent,
  type Sightings,
  type Tally,
  tallyOf
} from "@firebreak/core/internal"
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

/** Reads a text of fields, each of which has one mark after it. That is several times quicker than `split` or `JSON.parse`. */
class Fields {
  private at = 0

  constructor(private readonly text: string) {}

  /** No number of a flow is negative. */
  number(): number {
    let value = 0
    for (let digit; (digit = this.text.charCodeAt(this.at++) - 0x30) >= 0 && digit <= 9;) value = value * 10 + digit
    return value
  }

  word(): string {
    const start = this.at
    this.at = this.text.indexOf(" ", start) + 1
    return this.text.slice(start, this.at - 1)
  }

  rest(): string {
    return this.text.slice(this.at)
  }

  /** Steps over a mark, if that is what comes next. */
  skip(mark: string): boolean {
    const isNext = this.text[this.at] === mark
    if (isNext) this.at++
    return isNext
  }

  skipPast(end: string): void {
    this.at = this.text.indexOf(end, this.at) + end.length
  }
}

/** Reads a text that `flowText` selects. */
export const flowOfText = (text: string): StoredFlow => {
  const fields = new Fields(text)
  const proto = fields.number()
  const port = fields.number()
  const firstSeconds = fields.number()
  const latest = fields.number()
  const lastSeconds = Math.floor(latest / states)
  const connections = fields.number()
  const bytesIn = fields.number()
  const bytesOut = fields.number()
  // prettier-ignore
  return { source: fields.word(), destination: fields.word(), proto, port, decision: fields.word(), traits: fields.rest(),
    firstSeconds, lastSeconds, state: latest - lastSeconds * states, connections, bytesIn, bytesOut }
}

/** Reads a text that has `talliesText` and a space before that of `flowText`. */
export const flowWithDaysOfText = (text: string): StoredFlow => {
  const [fields, days] = [new Fields(text), new Array<number>()]
  // Only the time of each tally is needed, which is far quicker to pick out than to unpack.
  for (; fields.skip("["); fields.skipPast("],")) {
    fields.number()
    days.push(dayOf(fields.number() / states))
  }
  fields.skip(" ")
  const isAscending = days.every((day, index) => day > (days[index - 1] ?? -1))
  return Object.assign(flowOfText(fields.rest()), {
    days: isAscending ? days : [...new Set(days)].sort((a, b) => a - b)
  })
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

/** The columns of `flowKinds` that make a `FlowKind`. */
export const flowKindFields = {
  source: "text",
  destination: "text",
  proto: "integer",
  port: "integer",
  decision: "text",
  traits: "text"
} as const

/** The values of `kindColumns`. */
// prettier-ignore
export const keyOf = (orgId: number, kind: FlowKind): Tuple =>
  [orgId, kind.source, kind.destination, kind.proto, kind.port, variantOf(kind)]

/** All writers lock the rows of kinds in this one order, so they cannot deadlock. */
export const inLockOrder: (a: FlowKind, b: FlowKind) => number = byKind

/** The values of a row of `flowKinds`. */
// prettier-ignore
export const kindTuple = (orgId: number, kind: FlowKind, total: Sightings, oldestDay: number, recent: string): Tuple => [
  orgId, kind.source, kind.destination, kind.proto, kind.port, variantOf(kind), kind.decision, kind.traits,
  total.firstSeconds, latestOf(total), total.connections, total.bytesIn, total.bytesOut,
  oldestDay, dayOf(total.lastSeconds), recent
]

/**
 * Each tally is a JSON array with a comma after it, so that the database can join and cut lists as it does any text. That of
 * one bucket leaves out its hours, which follow from its times.
 */
export const pack = (seen: Sightings, importId: number, hourBits?: number): string =>
  `[${importId},${latestOf(seen)},${seen.lastSeconds - seen.firstSeconds},${seen.connections},${seen.bytesIn},${seen.bytesOut}${hourBits === undefined ? "" : `,${hourBits}`}],`

/** A pattern for `like`, which finds the lists that have a tally of this import. */
export const withImport = (importId: number): string => `%[${importId},%`

export const packDays = (days: ReadonlyArray<Tally>): string =>
  days.map((each) => pack(each, each.importId, each.hourBits)).join("")

export const packHours = (hours: ReadonlyArray<Tally>): string =>
  hours.map((each) => pack(each, each.importId)).join("")

export const unpack = (text: string | null): Array<Tally> => {
  const tallies: Array<Tally> = []
  for (const numbers = new Fields(text ?? ""); numbers.skip("[");) {
    const importId = numbers.number()
    const latest = numbers.number()
    const lastSeconds = Math.floor(latest / states)
    const seen = {
      firstSeconds: lastSeconds - numbers.number(),
      lastSeconds,
      state: latest - lastSeconds * states,
      connections: numbers.number(),
      bytesIn: numbers.number(),
      bytesOut: numbers.number()
    }
    // After the closing bracket comes the comma that ends the tally.
    const hourBits = numbers.skip(",") ? undefined : numbers.number()
    if (hourBits !== undefined) numbers.skip(",")
    tallies.push(tallyOf(seen, importId, hourBits))
  }
  return tallies
}
