import { InvalidInput } from "@firebreak/core"
import { isPartOfRoute } from "@firebreak/http"
import { Schema } from "effect"

/** Picks out requests, for a fault or from the log. */
export const RequestFilter = Schema.Struct({
  method: Schema.optional(Schema.Literal("GET", "POST", "PUT", "DELETE")),
  /** Text that the request's path must contain, such as `/labels` or `/agent/v1/heartbeat`. */
  path: Schema.optional(Schema.String)
})
export type RequestFilter = typeof RequestFilter.Type

export const fitsFilter = (
  request: { readonly method: string; readonly path: string },
  { method = request.method, path = "" }: { readonly method?: string; readonly path?: string }
): boolean => method === request.method && request.path.includes(path)

/** A filter that nothing can fit would let a test pass without testing anything. */
export const checkRoute = ({ method, path }: RequestFilter): void => {
  if (path === undefined || isPartOfRoute(path, method)) return
  const reason = isPartOfRoute(path)
    ? `is "${path}", and no route that contains it takes ${method}`
    : `is "${path}", which no route contains. Give a part of a real path, such as /labels/3, with no pattern or query`
  throw new InvalidInput({ path: ["path"], reason })
}
