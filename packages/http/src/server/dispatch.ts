import { HttpRouter, HttpServerRequest, type HttpServerResponse } from "@effect/platform"
import {
  type Caller,
  type EngineError,
  type EngineServices,
  firstOrg,
  onBehalfOf,
  OrgId,
  type Version,
  withOneRevision
} from "@firebreak/core"
import { Effect, Either, Option, Schema } from "effect"
import type { Route } from "../operations/Group.js"
import type { Operation } from "../operations/Operation.js"
import type { Place } from "../wire/hrefs.js"
import { type ApiError, apiError, excerpt } from "./ApiError.js"
import { authenticate } from "./credentials.js"
import { toApiError } from "./errors.js"
import { respondWithError } from "./respond.js"
import { serve } from "./serve.js"
import { pathOf, wrongMethod } from "./unmatched.js"

export interface Settings {
  readonly clientCompat: boolean
  /** Every operation, for telling a wrong method from an unknown resource. */
  readonly operations: ReadonlyArray<Operation>
}

type Segments = Readonly<Record<string, string | undefined>>

const nobody: Caller = { type: "host", id: null, name: "anonymous", homeOrg: firstOrg, grants: [] }

const serial = (text: string): number | undefined => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined)

const notFound = (what: string, text: string): ApiError =>
  apiError(404, "not_found_error", `Resource not found. There is no ${what} "${excerpt(text)}"`)

/** An org that is not the caller's and one that does not exist look the same. */
const orgOf = ({ org }: Segments, caller: Caller): Either.Either<OrgId, ApiError> => {
  if (org === undefined) return Either.right(caller.homeOrg)
  const orgId = serial(org)
  const isOwn =
    orgId === caller.homeOrg || caller.grants === "all" || caller.grants.some((grant) => grant.orgId === orgId)
  return orgId !== undefined && isOwn
    ? Either.right(OrgId.make(orgId))
    : Either.left(apiError(403, "forbidden_error", `The caller has no access to org "${excerpt(org)}"`))
}

const versionOf = ({ pversion = "draft" }: Segments): Either.Either<Version, ApiError> =>
  pversion === "draft" || pversion === "active"
    ? Either.right(pversion)
    : Either.fromNullable(serial(pversion), () => notFound("policy version", pversion))

const paramsOf = (operation: Operation, segments: Segments): Either.Either<object, ApiError> => {
  const params: Record<string, unknown> = {}
  for (const [name, schema] of Object.entries(operation.params ?? {})) {
    const text = segments[name] ?? ""
    params[name] = [text, serial(text)].find(Schema.is(schema))
    if (params[name] === undefined) return Either.left(notFound("resource with the id", text))
  }
  return Either.right(params)
}

/** Serves one route: it finds out who is calling, reads the request, calls the handler and writes the response. */
export const dispatch = (
  route: Route,
  { clientCompat, operations }: Settings
): Effect.Effect<
  HttpServerResponse.HttpServerResponse,
  never,
  EngineServices | HttpServerRequest.HttpServerRequest | HttpServerRequest.ParsedSearchParams | HttpRouter.RouteContext
> => {
  const { operation } = route
  const { reply } = operation
  const spellings = { ...operation.query?.spellings, ...operation.spellings }

  return Effect.gen(function* () {
    const request = yield* HttpServerRequest.HttpServerRequest
    const segments = yield* HttpRouter.params
    const refuse = (place: Place) => (error: EngineError | ApiError) => toApiError(error, place, spellings)

    const identity = operation.open
      ? nobody
      : yield* Effect.mapError(
          (operation.authenticate ?? authenticate)(request),
          refuse({ orgId: firstOrg, version: "draft" })
        )
    const orgId = yield* orgOf(segments, identity)
    const [version, params] = yield* Either.all([versionOf(segments), paramsOf(operation, segments)]).pipe(
      // A fixed segment such as `bulk_create` is taken for an id when it comes with another method than its own.
      Either.mapLeft((error) => wrongMethod(operations, request) ?? error)
    )
    const sourceIp = Option.getOrNull(request.remoteAddress)
    const facts = { method: request.method, endpoint: pathOf(request), status: reply.status, sourceIp }
    const search = yield* HttpServerRequest.ParsedSearchParams
    return yield* serve(route, { orgId, version, params, search, clientCompat, request }).pipe(
      onBehalfOf({ ...identity, request: facts }),
      Effect.mapError(refuse({ orgId, version }))
    )
  }).pipe(
    withOneRevision,
    Effect.catchAll((error) => Effect.succeed(respondWithError(error)))
  )
}
