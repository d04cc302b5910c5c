import type { HttpServerRequest, HttpServerResponse } from "@effect/platform"
import {
  anonymousCaller,
  Authentication,
  type Caller,
  type EngineError,
  type EngineServices,
  firstOrg,
  onBehalfOf,
  OrgId,
  type Throttled,
  type Version
} from "@firebreak/core"
import { derived } from "@firebreak/core/internal"
import { Cause, Effect, Either, Schema } from "effect"
import type { Route } from "../operations/Group.js"
import type { Operation } from "../operations/Operation.js"
import type { Place } from "../wire/hrefs.js"
import type { Admission } from "./admission.js"
import { type ApiError, apiError, excerpt } from "./ApiError.js"
import { bodyLimitOf, maxStrangerBytes } from "./body-limits.js"
import { basicCredentials } from "./credentials.js"
import { toApiError } from "./errors.js"
import { respondWithError } from "./respond.js"
import type { Match, Router } from "./Router.js"
import { serve } from "./serve.js"
import { wrongMethod } from "./unmatched.js"

export interface Settings extends Admission {
  readonly clientCompat: boolean
  readonly strictSpec: boolean
  readonly router: Router<Route>
}

export interface Arrival {
  readonly request: HttpServerRequest.HttpServerRequest
  /** As `pathOf` gives it. */
  readonly path: string
}

type Segments = Readonly<Record<string, string | undefined>>

const serial = (text: string): number | undefined => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined)

const notFound = (what: string, text: string): ApiError =>
  apiError(404, "not_found_error", `Resource not found. There is no ${what} "${excerpt(text)}"`)

/** An org that is not the caller's and one that does not exist look the same. */
const orgOf = ({ org }: Segments, caller: Caller): Either.Either<OrgId, ApiError> => {
  if (org === undefined) return Either.right(caller.homeOrg)
  const orgId = serial(org)
  if (orgId === caller.homeOrg) return Either.right(caller.homeOrg)
  const isOwn = caller.grants === "all" || caller.grants.some((grant) => grant.orgId === orgId)
  return orgId !== undefined && isOwn
    ? Either.right(OrgId.make(orgId))
    : Either.left(apiError(403, "forbidden_error", `The caller has no access to org "${excerpt(org)}"`))
}

const versionOf = ({ pversion = "draft" }: Segments): Either.Either<Version, ApiError> =>
  pversion === "draft" || pversion === "active"
    ? Either.right(pversion)
    : Either.fromNullable(serial(pversion), () => notFound("policy version", pversion))

const guardOf = derived((schema: Schema.Schema.AnyNoContext): ((value: unknown) => boolean) => Schema.is(schema))

const valueOf = (schema: Schema.Schema.AnyNoContext, text: string): string | number | undefined =>
  [text, serial(text)].find((value) => guardOf(schema)(value))

const paramsOf = (operation: Operation, segments: Segments): Either.Either<object, ApiError> => {
  const params: Record<string, unknown> = {}
  for (const [name, schema] of Object.entries(operation.params ?? {})) {
    const text = segments[name] ?? ""
    params[name] = valueOf(schema, text)
    if (params[name] === undefined) return Either.left(notFound("resource with the id", text))
  }
  return Either.right(params)
}

/** Whether this text could stand for a parameter in the operation's path. */
export const fitsParameter = (operation: Operation, name: string, text: string): boolean => {
  const schema = operation.params?.[name]
  if (schema !== undefined) return valueOf(schema, text) !== undefined
  return name === "pversion" ? Either.isRight(versionOf({ pversion: text })) : serial(text) !== undefined
}

/** The status under which the audit trail records a failure, if it does. Logins record their own, and arrive as `ApiError`. */
const auditedAs = (cause: Cause.Cause<EngineError | Throttled | ApiError>): 401 | 403 | 500 | undefined => {
  if (!Cause.isFailType(cause)) return Cause.isDie(cause) ? 500 : undefined
  const { error } = cause
  if (error._tag === "Unauthenticated") return 401
  return error._tag === "Forbidden" || (error._tag === "ApiError" && error.status === 403) ? 403 : undefined
}

/** Serves one route: it finds out who is calling, reads the request, calls the handler and writes the response. */
export const dispatch = (
  { route, segments }: Match<Route>,
  { request, path }: Arrival,
  { clientCompat, strictSpec, router, sourceOf, identify }: Settings
): Effect.Effect<HttpServerResponse.HttpServerResponse, never, EngineServices> => {
  const { operation } = route
  const { method } = request
  const facts = { method, endpoint: path, status: operation.reply.status, sourceIp: sourceOf(request) }
  // A failure is recorded and worded with as much as was known when it happened.
  let caller = anonymousCaller
  let place: Place = { orgId: firstOrg, version: "draft" }

  const asCaller = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
    onBehalfOf(Object.assign({}, caller, { request: facts }))(effect)

  const answer = Effect.gen(function* () {
    if (!operation.open) caller = yield* identify(operation, request, facts.sourceIp)
    const orgId = yield* orgOf(segments, caller)
    const [version, params] = yield* Either.mapLeft(
      Either.all([versionOf(segments), paramsOf(operation, segments)]),
      // A fixed segment such as `bulk_create` is taken for an id when it comes with another method than its own.
      (error) => wrongMethod(method, router.methodsAt(path)) ?? error
    )
    place = { orgId, version }
    const maxBytes = caller === anonymousCaller ? maxStrangerBytes : bodyLimitOf(operation)
    return yield* asCaller(serve(route, { orgId, version, params, clientCompat, strictSpec, request, maxBytes }))
  })

  const refuse = (cause: Cause.Cause<EngineError | Throttled | ApiError>) => {
    const status = auditedAs(cause)
    const recorded =
      status === undefined
        ? Effect.void
        : Effect.flatMap(Authentication, ({ recordFailure }) =>
            asCaller(recordFailure(status, basicCredentials(request)?.[0], Cause.squash(cause)))
          )
    const spellings = { ...operation.query?.spellings, ...operation.spellings }
    return Effect.catchAll(Effect.zipRight(recorded, Effect.failCause(cause)), (error) =>
      Effect.as(
        error._tag === "StorageError" ? Effect.logWarning(`${method} ${excerpt(path)}: ${error.message}`) : Effect.void,
        respondWithError(toApiError(error, place, spellings))
      )
    )
  }

  return Effect.catchAllCause(answer, refuse)
}
