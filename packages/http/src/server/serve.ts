import { type HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { Provisioning } from "@firebreak/core"
import { Effect, Predicate } from "effect"
import { asksForExport, startExport } from "../jobs/exports.js"
import type { Call, Handled, Route } from "../operations/Group.js"
import { countHeaders, type Operation } from "../operations/Operation.js"
import { defaultLimit } from "../operations/resource.js"
import type { Place } from "../wire/hrefs.js"
import { apiError, invalidInput } from "./ApiError.js"
import { isListing, piecesOf } from "./collections.js"
import { parseJson, readBytes } from "./payload.js"
import { respond } from "./respond.js"
import { jsonArray, respondWithStream } from "./streams.js"

/** A request whose caller and path are known, and whose query and body are still to be read. */
export interface Addressed extends Omit<Call, "query" | "body"> {
  readonly search: Readonly<Record<string, string | ReadonlyArray<string>>>
}

/** A write goes to the draft even when it is addressed to a version's number, provided that the version exists. */
const draftPlace = ({ orgId, version }: Place): Handled<Place> => {
  if (version === "active") {
    return Effect.fail(
      apiError(406, "cannot_modify_active_policy", "The active policy cannot be changed. Write to the draft")
    )
  }
  const exists =
    version === "draft" ? Effect.void : Effect.flatMap(Provisioning, (history) => history.version(orgId, version))
  return Effect.as(exists, { orgId, version: "draft" })
}

const bodyOf = ({ body }: Operation, request: HttpServerRequest.HttpServerRequest, place: Place): Handled<unknown> =>
  Effect.gen(function* () {
    if (body === undefined) return undefined
    const bytes = yield* readBytes(request)
    const given = body.textType ? bytes : yield* parseJson(bytes)
    if (given !== undefined) return yield* body.read(given, place)
    return yield* body.whenEmpty ? body.read(body.whenEmpty, place) : invalidInput("The request needs a JSON body")
  })

/** Reads the query and the body, calls the handler and writes its result. */
export const serve = (
  route: Route,
  { search, ...addressed }: Addressed
): Handled<HttpServerResponse.HttpServerResponse> =>
  Effect.gen(function* () {
    const { operation } = route
    const { reply } = operation
    const { request } = addressed
    const given = operation.query === undefined ? undefined : yield* operation.query.read(search, addressed)
    const asked = { orgId: addressed.orgId, version: operation.versionIn?.(given) ?? addressed.version }
    const place = operation.editsDraft ? yield* draftPlace(asked) : asked
    const call = { ...addressed, ...place, query: given, body: yield* bodyOf(operation, request, place) }
    if (asksForExport(route, request)) return yield* startExport(route, call)
    const limit = operation.defaultLimit ?? defaultLimit
    const result = yield* route.handle(
      reply.isCollection && Predicate.isRecord(given) ? { ...call, query: { limit, ...given } } : call
    )
    if (reply.isCollection && isListing(result) && result.more !== undefined) {
      const headers = { ...countHeaders(result) }
      return yield* respondWithStream(request, jsonArray(piecesOf(reply, result, place)), { headers })
    }
    const rendered = reply.render(result, place)
    return HttpServerResponse.isServerResponse(rendered) ? rendered : respond(reply.status, rendered)
  })
