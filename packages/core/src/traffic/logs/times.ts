import { parseSeconds } from "../time.js"
import type { LocalZone } from "./LocalZone.js"
import { quoted, unreadable } from "./record.js"
import { digitsIn } from "./values.js"

export type DateOrder = "day-first" | "month-first"

/** From 1973 to 2106. Within these years, the size of a number shows its unit. */
const [earliest, latest] = [1e8, 2 ** 32]

const epochSeconds = (count: number): number | undefined => {
  let seconds = count
  for (let step = 0; step < 3 && seconds >= latest; step++) seconds /= 1000
  return seconds >= earliest && seconds < latest ? seconds : undefined
}

const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ")

const yearFirst = /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?<rest>.*)$/
const unordered = /^(?<a>\d\d?)[-/](?<b>\d\d?)[-/](?<year>\d{4}|\d\d)(?!\d)(?<rest>.*)$/
const spellings = [
  yearFirst,
  /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4}|\d\d)(?<rest>.*)$/,
  /^(?:[a-z]+,? )?(?<day>\d\d?)[ -](?<month>[a-z]{3})[a-z]*[ -](?<year>\d{4}|\d\d)(?<rest>.*)$/i,
  /^(?:[a-z]+,? )?(?<month>[a-z]{3})[a-z]*\.? (?<day>\d\d?),? (?<year>\d{4})(?<rest>.*)$/i,
  unordered
]
const timeOfDay =
  /^(?:(?:T|,?\s+(?:@ )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s?([AP]M)?\s?(Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?(?: [A-Z]{3,4})?)?)?$/i

/** The order of day and month, by the first date in the text that can have only one. */
export const dateOrderIn = (text: string): DateOrder | undefined => {
  for (const [, a, , b] of text.matchAll(/(?<![\w/.-])(\d\d?)([-/])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/-])/g)) {
    if (Number(a) > 12 !== Number(b) > 12) return Number(a) > 12 ? "day-first" : "month-first"
  }
  return undefined
}

const twoDigits = (value: string | number): string => String(value).padStart(2, "0")

const dateIn = (text: string, order: DateOrder | undefined): readonly [date: string, rest: string] | undefined => {
  const parts = spellings.reduce<Record<string, string> | undefined>(
    (found, spelling) => found ?? spelling.exec(text)?.groups,
    undefined
  )
  if (parts === undefined) return undefined
  const { a = "", b = "", year = "", rest = "" } = parts
  const known = order ?? dateOrderIn(text)
  if (known === undefined && Number(a) !== Number(b)) {
    throw unreadable(
      `has the date ${quoted(text)}, whose day and month could be either way round. Write it as YYYY-MM-DD`
    )
  }
  const { day = known === "day-first" ? a : b, month = known === "day-first" ? b : a } = parts
  const monthNumber = digitsIn(month) ?? months.indexOf(month.toLowerCase()) + 1
  return [`${year.padStart(4, "20")}-${twoDigits(monthNumber)}-${twoDigits(day)}`, rest]
}

/** Reads a date with a time, or a count of seconds, milliseconds, microseconds or nanoseconds. */
export const secondsIn = (
  text: string,
  order: DateOrder | undefined,
  local: LocalZone,
  notBefore?: number
): number | undefined => {
  const count = digitsIn(text) ?? (/^\d+(?:[.,]\d+)?$/.test(text) ? Number(text.replace(",", ".")) : undefined)
  if (count !== undefined) return epochSeconds(count)
  const [date, rest = ""] = (text.length < 64 && dateIn(text, order)) || []
  const time = timeOfDay.exec(rest)
  if (date === undefined || time === null) return undefined
  const [, hours = "0", minutes = "00", seconds = "00", fraction = "0", half, utc, zone, zoneMinutes = "00"] = time
  const hour = half === undefined ? hours : (Number(hours) % 12) + (half.toUpperCase() === "PM" ? 12 : 0)
  const whole = parseSeconds(`${date}T${twoDigits(hour)}:${minutes}:${seconds}${zone ?? "+00"}:${zoneMinutes}`, "start")
  if (whole === undefined || whole < 0) return undefined
  const shown = whole + Number(`0.${fraction}`)
  return (utc ?? zone) === undefined ? Math.max(0, local.secondsAt(shown, notBefore)) : shown
}

/** Reads seconds, or nfdump's `01:02:03.456`. */
export const durationIn = (text: string): number | undefined => {
  const [, days = 0, hours = 0, minutes = 0, seconds] =
    /^(?:(?:(\d{1,4})d ?)?(\d{1,4}):(\d\d):)?(\d{1,9}(?:[.,]\d+)?(?:e-\d+)?)$/.exec(text) ?? []
  if (seconds === undefined) return undefined
  return ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds.replace(",", "."))
}
