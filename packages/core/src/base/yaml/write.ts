/**
 * Writes plain data as YAML. The same data always gives the same bytes, and a line holds only characters that show as
 * themselves, so that it is safe on a terminal and hides nothing from a reviewer. The `yaml` package promises neither.
 */
import { Predicate } from "effect"

const plain = /^[\p{L}\p{N}_][\p{L}\p{N}_./()'+-]*(?:[ :=][\p{L}\p{N}_./()'+-]+)*$/u

/** What YAML 1.2, or the 1.1 of some editors, would take for a number, a date, a truth value or nothing. */
const notText = /^(?:[\d_:+-]*\.?[\d_]*(?:e[+-]?\d+)?|0[box][\da-f_]+|\d{4}-\d.*|true|false|null|yes|no|on|off|y|n)$/i

const escaped = (character: string): string => {
  const code = character.codePointAt(0) ?? 0
  return code > 0xff_ff ? `\\U${code.toString(16).padStart(8, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`
}

/** Text in double quotes, as YAML reads it back. */
export const quoted = (text: string): string =>
  JSON.stringify(text).replace(/(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, escaped)

const scalar = (text: string): string =>
  plain.test(text) && !notText.test(text) && !/\p{Default_Ignorable_Code_Point}/u.test(text) ? text : quoted(text)

const fieldsOf = (value: object): Array<[string, unknown]> =>
  (value instanceof Map ? [...value] : Object.entries(value)).filter(([, field]) => field !== undefined)

/** On one line, as in `{ from: all, services: [tcp/80, tcp/443] }`. A field that is undefined is left out. */
export const lineOf = (value: unknown): string => {
  if (typeof value === "string") return scalar(value)
  if (Array.isArray(value)) return `[${value.map(lineOf).join(", ")}]`
  if (!Predicate.isObject(value)) return String(value)
  const fields = fieldsOf(value).map(([key, field]) => `${scalar(key)}: ${lineOf(field)}`)
  return fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`
}

const width = 100

const isNested = (value: unknown): boolean => Array.isArray(value) && value.some(Predicate.isObject)

/**
 * A mapping as lines. Its first `depth` levels have a line for each field. Below them a value stays on one line if it is
 * short, and each item of a list has one line however long it is.
 */
export const linesOf = (mapping: object, depth: number, indent = ""): Array<string> =>
  fieldsOf(mapping).flatMap(([key, value]) => {
    const [head, line] = [`${indent}${scalar(key)}:`, lineOf(value)]
    if (!Predicate.isObject(value) || line.length === 2) return `${head} ${line}`
    const parts = Array.isArray(value) ? [value] : fieldsOf(value).map(([, field]) => field)
    if (depth <= 1 && head.length + line.length < width && !parts.some(isNested)) return `${head} ${line}`
    return Array.isArray(value)
      ? [head].concat(value.map((item) => `${indent}  - ${lineOf(item)}`))
      : [head].concat(linesOf(value, depth - 1, `${indent}  `))
  })
