import type { Problem } from "@firebreak/client"
import type { InvalidInput } from "@firebreak/core"
import { Data } from "effect"
import { wirePath } from "../wire/names.js"

export type { Problem }

/** A failure as the client sees it. */
export class ApiError extends Data.TaggedError("ApiError")<{
  readonly status: number
  readonly problems: readonly [Problem, ...Array<Problem>]
  readonly headers?: Readonly<Record<string, string>>
}> {}

export const apiError = (status: number, token: string, message: string, headers?: ApiError["headers"]): ApiError =>
  new ApiError({ status, problems: [{ token, message }], ...(headers && { headers }) })

/** No client has a branch for 400, 409 or 422. Every refusal of input is a 406. */
export const invalidInput = (message: string): ApiError => apiError(406, "input_validation_error", message)

/** Text from a request goes back in a message only this long. */
export const excerpt = (text: string): string => (text.length > 200 ? `${text.slice(0, 200)}...` : text)

export const invalidUri = (href: string): ApiError => apiError(406, "invalid_uri", `Invalid URI: {${excerpt(href)}}`)

export const unknownField = (path: InvalidInput["path"], name: string): ApiError =>
  invalidInput(`${path.length > 0 ? `${wirePath(path)}.` : ""}${excerpt(name)} is not a known field`)
