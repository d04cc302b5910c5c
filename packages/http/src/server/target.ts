import type { HttpServerRequest } from "@effect/platform"

/** The values of a query string's parameters, by name. One that is repeated has a list. */
export type Search = Readonly<Record<string, string | ReadonlyArray<string>>>

export interface Target {
  readonly method: string
  readonly url: string
}

/**
 * The request's path without its query. A request meant for a proxy names the origin too, which is dropped. So are
 * repeated and trailing slashes, since the Go client doubles one. The PCE's guide still reads an org's records below
 * `/api/v1`. A write there would have that version's body, so it is not taken.
 */
export const pathOf = ({ url, method }: Target): string => {
  const path = url
    .replace(/^https?:\/\/[^/?]*|[?#].*/gs, "")
    .replace(/(?<=\/)\/+/g, "")
    .replace(/(?<=.)\/$/, "")
  const isRead = method === "GET" || method === "HEAD"
  return isRead ? path.replace(/^\/api\/v1(?=\/orgs\/)/, "/api/v2") : path
}

export const searchOf = ({ url }: HttpServerRequest.HttpServerRequest): Search => {
  const start = url.indexOf("?")
  if (start < 0) return {}
  const search: Record<string, string | Array<string>> = Object.create(null)
  for (const [name, value] of new URLSearchParams(url.slice(start))) {
    const known = search[name]
    if (Array.isArray(known)) known.push(value)
    else search[name] = known === undefined ? value : [known, value]
  }
  return search
}
