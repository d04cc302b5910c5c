import { longestTrialSeconds, shortestTrialSeconds } from "@firebreak/core/internal"
import { Clock, Duration, Effect, Option } from "effect"
import { optional, type Syntax, type Values, wholeNumber } from "../command/Flag.js"

const secondsIn: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 }

/** In seconds. A bare number is refused, since ten seconds and ten minutes are easily taken for each other. */
export const trialLength: Syntax<number> = {
  placeholder: "DURATION",
  expected: "a number with its unit, from 10s to 30d, such as 10m or 2h",
  parse: (value) => {
    const [, count, unit = ""] = /^(\d{1,9})([smhd])$/.exec(value) ?? []
    const seconds = Number(count) * (secondsIn[unit] ?? NaN)
    return Option.liftPredicate(seconds, () => seconds >= shortestTrialSeconds && seconds <= longestTrialSeconds)
  }
}

/** What the guard weighs, for `enforce` and for the report that foretells it. */
export const evidenceFlags = {
  days: optional(wholeNumber("N", 1, 10_000), "Weigh the flows of the last so many days (default: all recorded flows)"),
  minHours: optional(wholeNumber("N", 0, 8760), "For how many hours a host must have been observed (default: 24)")
}

export const evidenceOf = ({
  days,
  minHours
}: Values<typeof evidenceFlags>): Effect.Effect<{
  readonly start_date: string | undefined
  readonly min_hours: number | undefined
}> =>
  Effect.map(Clock.currentTimeMillis, (now) => ({
    start_date: days === null ? undefined : new Date(now - Duration.toMillis(Duration.days(days))).toISOString(),
    min_hours: minHours ?? undefined
  }))
