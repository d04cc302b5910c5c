import { DateTime, Option } from "effect"
import { daySeconds } from "../../base/runtime/time.js"
import { remember } from "../remember.js"

/** Clocks are put forward and back only on a quarter of an hour. */
const stepSeconds = 900

export const spellingsOfZone = "a time zone, such as Europe/Berlin or +02:00"

export const timeZoneIn = (text: string): Option.Option<DateTime.TimeZone> => DateTime.zoneFromString(text)

/** The zone of the times in a log that name none. */
export class LocalZone {
  /** Whether the log has had such a time. */
  isUsed = false
  private readonly offsetAt: (step: number) => number

  constructor(zone: DateTime.TimeZone = DateTime.zoneMakeOffset(0)) {
    this.offsetAt = remember(
      (step: number) =>
        DateTime.zonedOffset(DateTime.setZone(DateTime.unsafeMake(step * stepSeconds * 1000), zone)) / 1000
    )
  }

  /** The time at which the zone's clocks showed this. Of the two in an hour that repeats, it is the first after `notBefore`. */
  secondsAt(shown: number, notBefore = -Infinity): number {
    this.isUsed = true
    const offsetAt = (seconds: number): number => this.offsetAt(Math.floor(seconds / stepSeconds))
    const [before, after] = [offsetAt(shown - daySeconds), offsetAt(shown + daySeconds)]
    const fits = (offset: number): boolean => offsetAt(shown - offset) === offset && shown - offset >= notBefore
    return shown - (before === after || fits(before) || !fits(after) ? before : after)
  }
}
