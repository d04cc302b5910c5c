import { type ApiError, apiError, excerpt } from "./ApiError.js"

/** The 405 for a path that is served, but only with other methods. */
export const wrongMethod = (method: string, allowed: ReadonlyArray<string>): ApiError | undefined => {
  if (allowed.length === 0 || allowed.includes(method === "HEAD" ? "GET" : method)) return undefined
  const allow = allowed.join(", ")
  return apiError(405, "method_not_allowed_error", `This route does not take ${method}. It takes ${allow}`, { allow })
}

export const unknownRoute = (method: string, path: string): ApiError =>
  apiError(404, "not_found_error", `Route not found: ${method} ${excerpt(path)}`)
