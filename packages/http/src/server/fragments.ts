import { groups } from "../groups.js"
import { apiPrefix, fullPath, type Operation } from "../operations/Operation.js"
import { fitsParameter } from "./dispatch.js"

/** Whether the pieces of a text lie on an operation's path from this segment on. The outer two may be cut short. */
const liesAt = (operation: Operation, segments: ReadonlyArray<string>, pieces: ReadonlyArray<string>): boolean =>
  pieces.every((piece, index) => {
    const segment = segments[index]
    if (segment === undefined) return false
    const [isFirst, isLast] = [index === 0, index === pieces.length - 1]
    if (piece === "" && (isFirst || isLast)) return true
    if (!segment.startsWith(":")) {
      if (isFirst) return isLast ? segment.includes(piece) : segment.endsWith(piece)
      return isLast ? segment.startsWith(piece) : segment === piece
    }
    const fits = (text: string): boolean => fitsParameter(operation, segment.slice(1), text)
    // Any misspelt word would pass for a parameter that takes any text, so that needs the segment before it.
    return fits(piece) && (Boolean(pieces[index - 1]) || !fits("any_text"))
  })

/**
 * Whether the path of a request to one of the API's routes can contain this text, as with `/labels/3` and
 * `/draft/rule_sets`, but not `/lables` or `/labels/:id`. With a method, the route must take that.
 */
export const isPartOfRoute = (text: string, method?: string): boolean => {
  const isRead = method === undefined || method === "GET"
  if (isRead && ["/docs", `${apiPrefix}/openapi.json`].some((path) => path.includes(text))) return true
  const pieces = (isRead ? text.replace(/^\/api\/v1(?=\/orgs)/, apiPrefix) : text).split("/")
  return groups.some(({ routes }) =>
    routes.some(({ operation }) => {
      if (operation.method !== (method ?? operation.method)) return false
      const segments = fullPath(operation).split("/")
      return segments.some((_, start) => liesAt(operation, segments.slice(start), pieces))
    })
  )
}
