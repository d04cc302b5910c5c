// A diff gives each rule as one line of a policy file. These cut such a line up for display. They decode no escape, so a
// character that would not show stays spelled out.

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

export interface Term {
  readonly kind?: string
  readonly text: string
}

const references = new Map([
  ["ipList", "IP list"],
  ["workload", "workload"],
  ["virtualService", "virtual service"],
  ["virtualServer", "virtual server"]
])

/** One side of a rule, term by term. */
export const actorsOf = (side: string): Array<Term> => {
  if (side.startsWith("[")) return itemsOf(side).flatMap(actorsOf)
  if (side.startsWith("{")) {
    return entriesOf(side)
      .toSorted(([a], [b]) => a.localeCompare(b))
      .flatMap(([kind, values]) => itemsOf(values).map((text) => ({ kind, text: unquoted(text) })))
  }
  const [, prefix = "", name = ""] = /^(\w+):(.*)$/s.exec(unquoted(side)) ?? []
  const kind = references.get(prefix)
  return [kind === undefined ? { text: side === "all" ? "All workloads" : unquoted(side) } : { kind, text: name }]
}
