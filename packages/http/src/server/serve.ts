import { HttpServerResponse } from "@effect/platform"
import { Provisioning } from "@firebreak/core"
import { holdMemory, paced } from "@firebreak/core/internal"
import { Effect, Predicate, type Scope } from "effect"
import { asksForExport, startExport } from "../jobs/exports.js"
import type { Body } from "../operations/body.js"
import { conditionsOf, etagOf } from "../operations/conditions.js"
import type { Call, Handled, Route } from "../operations/Group.js"
import { defaultLimit } from "../operations/resource.js"
import type { Place } from "../wire/hrefs.js"
import { apiError, invalidInput } from "./ApiError.js"
import { isListing } from "./collections.js"
import { checkGate } from "./gates.js"
import { readQuery } from "./parameters.js"
import { parseJson, readBytes } from "./payload.js"
import { send, sendInBatches } from "./sending.js"

/** A request whose caller and path are known, and whose query and body are still to be read. */
interface Addressed extends Omit<Call, "query" | "body"> {
  /** How long the body may be. */
  readonly maxBytes: number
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

/** Work that holds part of the memory budget until the request has been answered. */
type Holding<A> = Effect.Effect<A, Effect.Effect.Error<Handled<A>>, Effect.Effect.Context<Handled<A>> | Scope.Scope>

const givenBody = (body: Body<unknown>, { request, maxBytes }: Addressed, advice?: string): Holding<unknown> =>
  Effect.gen(function* () {
    const bytes = yield* readBytes(request, maxBytes, advice)
    const given = body.textType ? bytes : yield* parseJson(bytes)
    return given !== undefined ? given : (body.whenEmpty ?? (yield* invalidInput("The request needs a JSON body")))
  })

const answer = (route: Route, addressed: Addressed): Holding<HttpServerResponse.HttpServerResponse> =>
  Effect.gen(function* () {
    const { operation } = route
    const { reply, body: expected, reservesBytes } = operation
    const { orgId, params, clientCompat, strictSpec, request } = addressed
    if (expected !== undefined) yield* checkGate(operation, orgId)
    const query = yield* readQuery(operation, request, addressed)
    const asked = { orgId, version: operation.versionIn?.(query) ?? addressed.version }
    const place = operation.editsDraft ? yield* draftPlace(asked) : asked
    const given = expected && (yield* givenBody(expected, addressed, operation.oversizeAdvice))
    const body = expected && (yield* yield* paced(() => expected.read(given, place)))
    const conditions = operation.method === "GET" ? undefined : yield* conditionsOf(operation, request, given)
    const call: Call = {
      orgId,
      version: place.version,
      params,
      query,
      body,
      conditions,
      clientCompat,
      strictSpec,
      request
    }
    if (asksForExport(route, request)) return yield* startExport(route, call)
    if (reservesBytes !== undefined) yield* holdMemory(reservesBytes)
    const limit = operation.defaultLimit ?? defaultLimit
    const result = yield* route.handle(
      reply.isCollection && Predicate.isRecord(query) ? { ...call, query: { limit, ...query } } : call
    )
    if (reply.isCollection && isListing(result) && result.more !== undefined) {
      return yield* sendInBatches(operation, call, result)
    }
    const rendered = reply.render(result, place)
    if (HttpServerResponse.isServerResponse(rendered)) return rendered
    const etag = operation.conditional ? etagOf(result) : undefined
    const tagged = etag === undefined ? rendered : { ...rendered, headers: { ...rendered.headers, etag } }
    return yield* send(operation, call, tagged)
  })

/** Reads the query and the body, calls the handler and writes its result. */
export const serve = (route: Route, addressed: Addressed): Handled<HttpServerResponse.HttpServerResponse> =>
  Effect.scoped(answer(route, addressed))
