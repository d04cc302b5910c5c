import { HttpServerResponse } from "@effect/platform"
import type { Rendered } from "../operations/Operation.js"
import type { ApiError } from "./ApiError.js"

/** The type has no charset suffix, because Terraform fails the call when it has one. */
export const respond = (status: number, { json, headers = {} }: Rendered): HttpServerResponse.HttpServerResponse =>
  json === undefined
    ? HttpServerResponse.empty({ status, headers })
    : HttpServerResponse.text(JSON.stringify(json), { status, headers, contentType: "application/json" })

export const respondWithError = ({ status, problems, headers }: ApiError): HttpServerResponse.HttpServerResponse =>
  respond(status, { json: problems, ...(headers && { headers }) })
