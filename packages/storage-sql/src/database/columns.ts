import { Predicate } from "effect"

interface Types {
  readonly integer: number
  readonly text: string
  readonly nullable_text: string | null
}

export type ColumnType = keyof Types
export type Value = Types[ColumnType]
export type Columns = Readonly<Record<string, ColumnType>>
export type Row<C extends Columns> = { readonly [Name in keyof C]: Types[C[Name]] }

// PostgreSQL refuses NUL, and UTF-8 has no form for a lone surrogate. Each is stored as U+0001 and four hex digits,
// as is U+0001 itself, so every string comes back as it went in. JSON text holds none of them and is stored as it is.
/* oxlint-disable no-control-regex */
const unstorable = /[\u0000\u0001\p{Surrogate}]/gu
const escaped = /\u0001([0-9a-f]{4})/g

const mayBeUnstorable = /[\u0000\u0001\ud800-\udfff]/

const escapeText = (text: string): string =>
  mayBeUnstorable.test(text)
    ? text.replace(unstorable, (unit) => `\u0001${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : text

const unescapeText = (text: string): string =>
  text.includes("\u0001")
    ? text.replace(escaped, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
    : text

export const encodeParameter = (value: unknown): unknown =>
  Predicate.isString(value) ? escapeText(value) : Array.isArray(value) ? value.map(encodeParameter) : value

/** Drivers return a 64-bit integer as a number, a bigint or a string, depending on their settings. */
export const rowDecoder = <C extends Columns>(columns: C): ((raw: Readonly<Record<string, unknown>>) => Row<C>) => {
  const entries = Object.entries(columns)
  return (raw) => {
    const row: Record<string, Value> = {}
    for (const [name, type] of entries) {
      const value = raw[name]
      row[name] = type === "integer" ? Number(value) : value === null ? null : unescapeText(String(value))
    }
    return row as Row<C>
  }
}

/** Brings a bound such as `Infinity` into the range of an integer column. */
export const clampInteger = (value: number): number =>
  Math.max(Number.MIN_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, value))
