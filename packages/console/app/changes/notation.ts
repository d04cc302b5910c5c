// A diff gives each rule as one line of a policy file. These cut such a line up for display. They decode no escape, so a
// character that would not show stays spelled out.
import type { Party } from "../policy/actors.js"

/** The items of `[a, b]`, or the entries of `{ a: 1, b: 2 }`. Any other text is its own only item. */
export const itemsOf = (text: string): Array<string> => {
  if (!/^[[{]/.test(text)) return [text]
  const items = [""]
  let depth = 0
  for (const [token] of text.slice(1, -1).matchAll(/"(?:\\.|[^"\\])*"|[^"[\]{},]+|./gs)) {
    if (token === "[" || token === "{") depth++
    if (token === "]" || token === "}") depth--
    if (token === "," && depth === 0) items.push("")
    else items[items.length - 1] += token
  }
  return items.map((item) => item.trim()).filter(Boolean)
}

export const unquoted = (text: string): string => text.replace(/^"([^"\\]+)"$/, "$1")

/** The keys and values of `{ a: 1, b: [2, 3] }`. */
export const entriesOf = (text: string): Array<readonly [key: string, value: string]> =>
  itemsOf(text).map((entry) => {
    const [, key = "", value = entry] = /^("(?:\\.|[^"\\])*"|.*?): (.*)$/s.exec(entry) ?? []
    return [unquoted(key), value]
  })

const references = new Map([
  ["ipList", "IP list"],
  ["workload", "workload"],
  ["virtualService", "virtual service"],
  ["virtualServer", "virtual server"]
])

/** A value of a key: `web`, `@group`, either behind `!`, or behind `=` a value that itself starts with a sign. */
const labelOf = (key: string, term: string): Party => {
  const [, quote = "", not, mark, name = ""] = /^("(?=.*\\))?(!?)([@=]?)(.*)$/s.exec(term) ?? []
  return { key, kind: mark === "@" ? `${key} group` : key, text: quote + name, exclusion: not === "!" }
}

/** `all`, `role=web` or `ipList:Offices`. */
export const partyOf = (term: string): Party => {
  if (term === "all") return { isAll: true, text: "All workloads" }
  const [, prefix = "", name = ""] = /^(\w+):(.*)$/s.exec(term) ?? []
  const kind = references.get(prefix)
  if (kind !== undefined) return { kind, text: name }
  const [, key, value = ""] = /^([^="]+)=(.*)$/s.exec(term) ?? []
  return key === undefined ? { text: term === "containerHost" ? "Container hosts" : term } : labelOf(key, value)
}

/** One side of a rule or one scope, term by term. */
export const actorsOf = (side: string): Array<Party> => {
  if (side.startsWith("[")) return itemsOf(side).flatMap(actorsOf)
  return side.startsWith("{")
    ? entriesOf(side).flatMap(([key, values]) => itemsOf(values).map((text) => labelOf(key, unquoted(text))))
    : [partyOf(unquoted(side))]
}
