import type { Paced } from "../../base/runtime/pacing.js"
import type { Connection, Host } from "./Connection.js"
import { forEachDay } from "./days.js"

/** With fewer days of traffic than this, the days on which something was seen say nothing about it. */
const enoughDays = 3

/** Tells what recurs from what happened once, by how much history the window has. */
export class Rhythm {
  /** The days on which something must be seen to count as regular. */
  readonly regularDays: number
  readonly hasHistory: boolean

  constructor(
    /** The days for which the window has traffic. */
    readonly numDays: number
  ) {
    this.hasHistory = numDays >= enoughDays
    this.regularDays = Math.min(enoughDays, Math.ceil(numDays / 2))
  }

  /** A day counts if a tenth as many workloads talked as on the busiest, so that a stray flow or a scan adds none. */
  static *of(hosts: ReadonlyArray<Host>): Paced<Rhythm> {
    const talkers = new Map<number, number>()
    for (const { occupant, outgoing, number } of hosts) {
      let days = 0n
      for (const each of outgoing) {
        if (each.outcome === "made" && (occupant ?? each.destination.host.occupant) !== null) days |= each.days
      }
      // Strangers may be many, and come on one day.
      const weight = occupant === null ? 0.001 : 1
      forEachDay(days, (day) => talkers.set(day, (talkers.get(day) ?? 0) + weight))
      if (number % 64 === 0) yield
    }
    const busiest = Math.max(0, ...talkers.values())
    return new Rhythm([...talkers.values()].filter((count) => count >= busiest / 10).length)
  }

  isRegular(connection: Connection): boolean {
    return this.hasHistory ? connection.numDays >= this.regularDays : connection.count >= 5
  }

  /** Seen on at least half of the days, which leaves room for weekends. */
  isDaily(connection: Connection): boolean {
    return this.hasHistory && connection.numDays >= Math.max(enoughDays, this.numDays / 2)
  }
}
