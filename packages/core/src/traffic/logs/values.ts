/** Reads the values of cells. Each function gives undefined for text that is not such a value. */
import type { Verdict } from "../../evaluator/meaning/precedence.js"
import { protocolNumber } from "../../records/services.js"
import { none } from "./record.js"

/** A name without its case, spaces and marks. */
export const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, "")

export const isBlank = (text: string): boolean =>
  text === "" ||
  text === "-" ||
  (text.charCodeAt(0) > 57 && /^(n\/?a|null|nan|none)$/i.test(text)) ||
  text === "(empty)"

/** Nearly every number in a log is plain digits, and this reads those several times faster than a pattern does. */
export const digitsIn = (text: string): number | undefined => {
  if (text.length === 0 || text.length > 15) return undefined
  let value = 0
  for (let index = 0; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 48
    if (digit < 0 || digit > 9) return undefined
    value = value * 10 + digit
  }
  return value
}

/** A data frame writes `443.0`, and a spreadsheet `1,024`. `1.000` may be one or a thousand, and is refused. */
const spelledNumber = (text: string): number | undefined => {
  const isGrouped = /^[1-9]\d{0,2}(?:(?:[,'’\s]\d{3})+(?:\.00?)?|(?:\.\d{3}){2,})$/.test(text)
  const digits = isGrouped ? text.replace(/\.00?$|\D/g, "") : /^(\d+)(?:[.,]00?)?$/.exec(text)?.[1]
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : undefined
}

export const wholeNumberIn = (text: string): number | undefined => digitsIn(text) ?? spelledNumber(text)

const atMost = (most: number, value: number | undefined): number | undefined =>
  value !== undefined && value >= 0 && value <= most ? value : undefined

export const portIn = (text: string): number | undefined => atMost(65_535, wholeNumberIn(text))

export const octetIn = (text: string): number | undefined => atMost(255, wholeNumberIn(text))

export const protocolIn = (text: string): number | undefined =>
  octetIn(text) ?? atMost(255, protocolNumber(bare(text).replace(/^icmp6$/, "icmpv6")))

/** The console of a PCE writes `1.2 MB`, in powers of 1,024. */
export const bytesIn = (text: string): number | undefined => {
  const whole = wholeNumberIn(text)
  if (whole !== undefined) return whole
  const [, amount, unit = ""] = /^(\d[\d,]*(?:\.\d+)?) ?(?:([KMGT])i?B?|B|bytes?)$/i.exec(text) ?? []
  if (amount === undefined) return undefined
  const number = Number(amount.replace(/,(?=\d{3})/g, "").replace(",", "."))
  return atMost(Number.MAX_SAFE_INTEGER, Math.round(number * 1024 ** " KMGT".indexOf(unit.toUpperCase())))
}

const meaning = <A>(value: A, words: string): Array<[string, A]> => words.split(" ").map((word) => [word, value])

const verdicts = new Map<string, Verdict>([
  ...meaning<Verdict>("allowed", "ACCEPT accept accepted allow allowed permit permitted pass passed forwarded a"),
  ...meaning<Verdict>("blocked", "REJECT reject rejected deny denied drop dropped block blocked discard discarded d"),
  ...meaning<Verdict>("potentially_blocked", "potentiallyblocked"),
  ...meaning<Verdict>("unknown", "unknown")
])

/** A PCE adds the cause, as in "Blocked by Boundary". */
export const verdictIn = (text: string): Verdict | undefined =>
  verdicts.get(text) ?? verdicts.get(bare(text.replace(/[ _](by|across)[ _].*/i, "")))

const truths = new Map([...meaning(true, "true yes t y 1"), ...meaning(false, "false no f n 0")])

export const truthIn = (text: string): boolean | undefined => truths.get(text.toLowerCase())

export const tcpFlag = { fin: 1, syn: 2, rst: 4, psh: 8, ack: 16 } as const

/** Reads `18`, `0x12`, `...A..S.` and `SYN,ACK`. Flags only add to other evidence, so any other text is none. */
export const tcpFlagsIn = (text: string): number => {
  const number = digitsIn(text) ?? (/^0x[\da-f]{1,4}$/i.test(text) ? Number(text) : undefined)
  if (number !== undefined) return number & 0xff
  const letters = text.replace(/FIN|SYN|RST|PSH|ACK|URG|ECE|CWR/gi, (word) => word.charAt(0).toUpperCase())
  if (!/^[FSRPAUEC.,|+ -]+$/.test(letters)) return none
  return [..."FSRPA"].reduce((flags, letter, bit) => (letters.includes(letter) ? flags | (1 << bit) : flags), 0)
}

/**
 * The ICMP type and code in a port's column: `3.1`, or NetFlow's 256 times the type plus the code. A smaller number is
 * the type alone, unless the column is known to be NetFlow's.
 */
export const icmpIn = (text: string, isNetFlow: boolean): readonly [type: number, code: number] | undefined => {
  const [, left = "", right = ""] = /^(\d{1,3})[.,/:](\d{1,3})$/.exec(text) ?? []
  const [type, code] = [octetIn(left), octetIn(right)]
  if (type !== undefined && code !== undefined) return [type, code]
  const number = portIn(text)
  if (number === undefined) return undefined
  return number > 255 || isNetFlow ? [number >> 8, number & 255] : [number || none, none]
}
