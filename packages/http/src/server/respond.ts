import { Headers, HttpServerResponse } from "@effect/platform"
import { Stream } from "effect"
import type { Rendered } from "../operations/Operation.js"
import { JsonBytes } from "../wire/JsonBytes.js"
import type { ApiError } from "./ApiError.js"

/** It has no charset suffix, because Terraform fails the call when it has one. */
const contentType = "application/json"

/** Node sends text together with the headers, which is quicker than encoding it first, but its length must be known. */
const textResponse = (text: string, options: HttpServerResponse.Options): HttpServerResponse.HttpServerResponse =>
  /[^ -~]/.test(text)
    ? HttpServerResponse.text(text, options)
    : HttpServerResponse.raw(text, { contentLength: text.length, ...options })

export const respond = (status: number, { json, headers = {} }: Rendered): HttpServerResponse.HttpServerResponse => {
  if (json === undefined) return HttpServerResponse.empty({ status, headers })
  const options = { status, headers, contentType }
  if (!(json instanceof JsonBytes)) return textResponse(JSON.stringify(json), options)
  const chunks = json.gathered()
  return chunks.length === 1 && chunks[0] !== undefined
    ? HttpServerResponse.uint8Array(chunks[0], options)
    : HttpServerResponse.stream(Stream.fromIterable(chunks), { ...options, contentLength: json.length })
}

export const respondWithError = ({ status, problems, headers }: ApiError): HttpServerResponse.HttpServerResponse =>
  respond(status, { json: problems, ...(headers && { headers }) })

/** A Basic challenge would make a browser lay its own login box over a page that has a login of its own. */
export const withoutChallenge = (
  response: HttpServerResponse.HttpServerResponse
): HttpServerResponse.HttpServerResponse =>
  response.status === 401
    ? HttpServerResponse.setBody(
        HttpServerResponse.empty({ status: 401, headers: Headers.remove(response.headers, "www-authenticate") }),
        response.body
      )
    : response
