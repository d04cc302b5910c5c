/** How an operation is called: its method, its path, and whether it has pages or takes text rather than JSON. */
export type Route = readonly [method: string, pattern: string, trait?: "paged" | "text"]

type Values = Readonly<Record<string, unknown>>

export interface Target {
  readonly href?: string
  readonly params?: Values
  readonly query?: Values
}

const apiPrefix = "/api/v2"

const paramsIn = (href: string, pattern: string): Values => {
  const expected = pattern.split("/")
  return Object.fromEntries(
    href.split("/").flatMap((segment, index) => {
      const place = expected[index]
      if (place?.startsWith(":")) return [[place.slice(1), decodeURIComponent(segment)]]
      if (place === segment) return []
      throw new TypeError(`The href ${href} does not fit ${pattern}`)
    })
  )
}

/** The path and the query of a call. */
export const targetOf = ([, pattern]: Route, org: number, { href, params, query = {} }: Target): string => {
  const fromHref = href === undefined ? {} : paramsIn(href, pattern.replace(apiPrefix, ""))
  const places = [":org", ":pversion", ...pattern.split("/")]
  const stray = Object.keys(params ?? {}).find((name) => !places.includes(`:${name}`))
  if (stray !== undefined) throw new TypeError(`${pattern} has no \`params.${stray}\``)
  const values: Values = { org, pversion: "draft", ...fromHref, ...params }
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => {
    const value = String(values[name] ?? "")
    // A URL drops these segments, and the call would then go to the resource above.
    if (/^\.{0,2}$/.test(value)) throw new TypeError(`${pattern} needs \`params.${name}\`, or an \`href\` that has it`)
    return encodeURIComponent(value)
  })
  const search = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]))
  return search.length === 0 ? path : `${path}?${new URLSearchParams(search)}`
}
