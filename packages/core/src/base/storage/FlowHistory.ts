/**
 * The past of one kind of flow, kept at two grains so that a window of any length is answered from few records.
 *
 * 1. Each bucket is added to a tally of its hour and to a tally of its day. Both go by its last sighting, and the tallies
 *    of each import are kept apart, so that it can be taken out again.
 * 2. A window takes the days that lie wholly within it from their tallies, and only the days that it cuts from their hours.
 * 3. A day may have lost its hours, at the row limit. Its tally still knows in which of them the flow was seen, so the window
 *    counts the whole day if the flow was seen in an hour that they share, and otherwise none of it.
 *
 * A store also keeps the total, which answers any window that holds all of it (`isWithin`) without the history.
 */
import { Array as Arr } from "effect"
import { daySeconds } from "../runtime/time.js"
import { dayOf, type FlowKind, flowOf, hourOf, merged, type Sightings } from "./buckets.js"
import type { FlowSelection, StoredFlow } from "./FlowStore.js"

/** Sightings that ended in one hour, or on one day. */
export interface Tally extends Sightings {
  /** Zero for flows that came by no import. */
  readonly importId: number
  /** The hours of that day in which the flow was seen, with the lowest bit for the first. */
  readonly hourBits: number
}

type Window = Pick<FlowSelection, "fromSeconds" | "toSeconds">

const dayOfTally = ({ lastSeconds }: Sightings): number => dayOf(lastSeconds)

/** The hours of a day that a time overlaps. */
const hourBitsOf = (day: number, fromSeconds: number, toSeconds: number): number => {
  const [first, last] = [Math.max(hourOf(fromSeconds) - day * 24, 0), Math.min(hourOf(toSeconds) - day * 24, 23)]
  return first > last ? 0 : 2 ** (last + 1) - 2 ** first
}

export const tallyOf = (
  seen: Sightings,
  importId: number,
  hourBits: number = hourBitsOf(dayOfTally(seen), seen.firstSeconds, seen.lastSeconds)
): Tally => {
  const { firstSeconds, lastSeconds, state, connections, bytesIn, bytesOut } = seen
  return { firstSeconds, lastSeconds, state, connections, bytesIn, bytesOut, importId, hourBits }
}

export const isWithin = ({ firstSeconds, lastSeconds }: Sightings, { fromSeconds, toSeconds }: Window): boolean =>
  fromSeconds <= firstSeconds && lastSeconds <= toSeconds

const overlaps = ({ firstSeconds, lastSeconds }: Sightings, { fromSeconds, toSeconds }: Window): boolean =>
  fromSeconds <= lastSeconds && firstSeconds <= toSeconds

/** Whether a window may hold some of a day's buckets and not others. */
const cuts = (window: Window, day: Tally): boolean =>
  overlaps(day, window) &&
  (window.fromSeconds > Math.max(day.firstSeconds, dayOfTally(day) * daySeconds) || window.toSeconds < day.lastSeconds)

/** A day's first sighting is before its midnight only if one bucket lasted from then until that midnight. */
const wasSeenIn = ({ fromSeconds, toSeconds }: Window, day: Tally): boolean =>
  Math.max(fromSeconds, day.firstSeconds) < dayOfTally(day) * daySeconds ||
  (day.hourBits & hourBitsOf(dayOfTally(day), fromSeconds, toSeconds)) !== 0

type Order = (a: Tally, b: Tally) => number

const byDay: Order = (a, b) => dayOfTally(a) - dayOfTally(b) || a.importId - b.importId

const byHour: Order = (a, b) =>
  hourOf(a.lastSeconds) - hourOf(b.lastSeconds) ||
  hourOf(a.firstSeconds) - hourOf(b.firstSeconds) ||
  a.importId - b.importId

/** Flows mostly arrive in order of time, so the place is sought from the end. */
const addInOrder = (tallies: Array<Tally>, added: Tally, order: Order): void => {
  const index = tallies.findLastIndex((tally) => order(tally, added) <= 0)
  const held = tallies[index]
  if (held === undefined || order(held, added) < 0) tallies.splice(index + 1, 0, added)
  else tallies[index] = tallyOf(merged(held, added), held.importId, held.hourBits | added.hourBits)
}

const totalOf = (tallies: ReadonlyArray<Sightings>): Sightings | undefined =>
  tallies.length === 0 ? undefined : tallies.reduce(merged)

export class FlowHistory {
  constructor(
    /** Oldest first. */
    public days: Array<Tally> = [],
    /** By day. A day has all of its hours or no entry, so a store loads only the days that it will read or change. */
    readonly hours: Map<number, Array<Tally>> = new Map()
  ) {}

  get total(): Sightings | undefined {
    return totalOf(this.days)
  }

  get oldestDay(): number {
    return dayOf(this.days[0]?.lastSeconds ?? Infinity)
  }

  copy(): FlowHistory {
    return new FlowHistory([...this.days], new Map(Array.from(this.hours, ([day, tallies]) => [day, [...tallies]])))
  }

  hasDay(day: number): boolean {
    return this.days.findLast((tally) => dayOfTally(tally) === day) !== undefined
  }

  add(tally: Tally): void {
    const day = dayOfTally(tally)
    const hours = this.hours.get(day)
    if (hours !== undefined) addInOrder(hours, tally, byHour)
    else if (!this.hasDay(day)) this.hours.set(day, [tally])
    this.addToDay(tally)
  }

  /** It leaves the hours as they are, which will do for a copy that only shows which days are needed. */
  addToDay(tally: Tally): void {
    addInOrder(this.days, tally, byDay)
  }

  /** The days whose hours `flow` needs. */
  daysCutBy(window: Window): Array<number> {
    return this.days.filter((day) => cuts(window, day)).map(dayOfTally)
  }

  /** The flow as a window has it, or undefined if it was not seen then. */
  flow(kind: FlowKind, selection: Window & Pick<FlowSelection, "withDays">): StoredFlow | undefined {
    const counted: Array<Tally> = []
    for (const day of this.days) {
      if (!overlaps(day, selection)) continue
      const hours = cuts(selection, day) ? this.hours.get(dayOfTally(day)) : undefined
      if (hours === undefined && wasSeenIn(selection, day)) counted.push(day)
      for (const hour of hours ?? [])
        if (hour.importId === day.importId && overlaps(hour, selection)) counted.push(hour)
    }
    const seen = totalOf(counted)
    const flow = seen && flowOf(kind, seen)
    return flow && selection.withDays ? { ...flow, days: Arr.dedupeAdjacent(counted.map(dayOfTally)) } : flow
  }

  /** Drops the days before that of an hour, and that day too if the flow has not been seen since the hour began. */
  expire(hour: number): void {
    const isOver = this.days.every(({ lastSeconds }) => hourOf(lastSeconds) < hour)
    this.keep((tally) => !isOver && dayOfTally(tally) >= Math.floor(hour / 24))
  }

  forget(importId: number): void {
    this.keep((tally) => tally.importId !== importId)
  }

  private keep(isKept: (tally: Tally) => boolean): void {
    if (this.days.every(isKept)) return
    this.days = this.days.filter(isKept)
    for (const [day, tallies] of this.hours) {
      if (tallies.some(isKept)) this.hours.set(day, tallies.filter(isKept))
      else this.hours.delete(day)
    }
  }
}
