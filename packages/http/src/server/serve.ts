import { type HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { Provisioning } from "@firebreak/core"
import { Effect, Predicate } from "effect"
import type { Call, Handled, Route } from "../operations/Group.js"
import type { Operation } from "../operations/Operation.js"
import { defaultLimit } from "../operations/resource.js"
import type { Place } from "../wire/hrefs.js"
import { apiError, invalidInput } from "./ApiError.js"
import { parseJson, readBytes } from "./payload.js"
import { respond } from "./respond.js"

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
    const given = body.isRaw ? bytes : yield* parseJson(bytes)
    if (given !== undefined) return yield* body.read(given, place)
    return yield* body.whenEmpty ? body.read(body.whenEmpty, place) : invalidInput("The request needs a JSON body")
  })

/** Reads the query and the body, calls the handler and writes its result. */
export const serve = (
  { operation, handle }: Route,
  { search, ...addressed }: Addressed
): Handled<HttpServerResponse.HttpServerResponse> =>
  Effect.gen(function* () {
    const { reply } = operation
    const given = operation.query === undefined ? undefined : yield* operation.query.read(search, addressed)
    const asked = { orgId: addressed.orgId, version: operation.versionIn?.(given) ?? addressed.version }
    const place = operation.editsDraft ? yield* draftPlace(asked) : asked
    const query =
      reply.isCollection && Predicate.isRecord(given)
        ? { limit: operation.defaultLimit ?? defaultLimit, ...given }
        : given
    const body = yield* bodyOf(operation, addressed.request, place)
    const rendered = reply.render(yield* handle({ ...addressed, ...place, query, body }), place)
    return HttpServerResponse.isServerResponse(rendered) ? rendered : respond(reply.status, rendered)
  })
