import { Clock, Effect } from "effect"
import { Recent } from "../base/runtime/Recent.js"
import { daySeconds, timestampOf } from "../base/runtime/time.js"

const spelling = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d{1,9})?(Z|[+-]\d\d:?\d\d)?)?$/i

export const spellingsOfTime = "a date or a time, such as 2024-01-02 or 2024-01-02T03:04:05Z"

const parseAny = (text: string, edge: "start" | "end"): number | undefined => {
  const [, date, time = edge === "start" ? "00:00:00" : "23:59:59", zone = "Z"] = spelling.exec(text) ?? []
  const millis = Date.parse(`${date}T${time}${zone.toUpperCase()}`)
  if (date === undefined || Number.isNaN(millis)) return undefined
  // `Date.parse` takes 30 February for a day in March.
  const day = Number(date.slice(8))
  return day <= 28 || new Date(date).getUTCDate() === day ? millis / 1000 : undefined
}

/** Flows come by the thousand and fall on few days, so a day is read or written once, and the time of day by arithmetic. */
const [midnights, dates] = [new Recent<string, number | undefined>(200), new Recent<number, string>(200)]

const inUtc = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?Z$/

const twoDigitsAt = (text: string, at: number): number => (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48

/** Whole seconds since 1970. A time with no zone is in UTC, and a date alone stands for that `edge` of its day. */
export const parseSeconds = (text: string, edge: "start" | "end"): number | undefined => {
  if (!inUtc.test(text)) return parseAny(text, edge)
  const date = text.slice(0, 10)
  const midnight = midnights.get(date) ?? midnights.set(date, parseAny(date, "start"))
  if (midnight === undefined) return undefined
  return midnight + twoDigitsAt(text, 11) * 3600 + twoDigitsAt(text, 14) * 60 + twoDigitsAt(text, 17)
}

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`)

export const formatSeconds = (seconds: number): string => {
  const day = Math.floor(seconds / daySeconds)
  const date = dates.get(day) ?? dates.set(day, timestampOf(day * daySeconds * 1000).replace(/T.*/, "T"))
  const clock = Math.floor(seconds) - day * daySeconds
  return `${date}${twoDigits(Math.floor(clock / 3600))}:${twoDigits(Math.floor(clock / 60) % 60)}:${twoDigits(clock % 60)}Z`
}

export const currentSeconds: Effect.Effect<number> = Effect.map(Clock.currentTimeMillis, (millis) =>
  Math.floor(millis / 1000)
)
