import type { HttpServerRequest } from "@effect/platform"
import { fullPath, type Operation } from "../operations/Operation.js"
import { type ApiError, apiError, excerpt } from "./ApiError.js"

/** The request's path without its query. The Go client doubles a slash, so repeated and trailing ones are dropped. */
export const pathOf = ({ url }: HttpServerRequest.HttpServerRequest): string =>
  (url.split("?", 1)[0] ?? "").replace(/\/+/g, "/").replace(/(?<=.)\/$/, "")

/** How well a route fits a path: one digit for each segment, higher where it is fixed. Undefined when it does not fit. */
const fit = (operation: Operation, segments: ReadonlyArray<string>): string | undefined => {
  const parts = fullPath(operation).split("/")
  const digits = parts.map((part, index) => (part.startsWith(":") ? "0" : part === segments[index] ? "1" : undefined))
  return parts.length === segments.length && !digits.includes(undefined) ? digits.join("") : undefined
}

/** The 405 for a path that is served, but not with this method. */
export const wrongMethod = (
  operations: ReadonlyArray<Operation>,
  request: HttpServerRequest.HttpServerRequest
): ApiError | undefined => {
  const segments = pathOf(request).split("/")
  const fits = operations.map((operation) => ({ method: operation.method, fit: fit(operation, segments) }))
  const best = fits
    .flatMap((candidate) => candidate.fit ?? [])
    .toSorted()
    .at(-1)
  const allowed: Array<string> = fits
    .filter((candidate) => best !== undefined && candidate.fit === best)
    .map(({ method }) => method)
  if (allowed.length === 0 || allowed.includes(request.method)) return undefined
  const allow = allowed.join(", ")
  return apiError(405, "method_not_allowed_error", `This route does not take ${request.method}. It takes ${allow}`, {
    allow
  })
}

export const unmatched = (
  operations: ReadonlyArray<Operation>,
  request: HttpServerRequest.HttpServerRequest
): ApiError =>
  wrongMethod(operations, request) ??
  apiError(404, "not_found_error", `Route not found: ${request.method} ${excerpt(pathOf(request))}`)
