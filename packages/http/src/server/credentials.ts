import type { HttpServerRequest } from "@effect/platform"
import { Authentication, type Caller, type EngineError, Unauthenticated } from "@firebreak/core"
import { Context, Effect, Either, Encoding } from "effect"
import { cookieCredentials } from "../console/cookie.js"

/** The two halves of a request's Basic credentials, if it has any. */
export const basicCredentials = (
  request: HttpServerRequest.HttpServerRequest
): readonly [username: string, secret: string] | undefined => {
  const [, encoded = ""] = /^basic +(\S+)$/i.exec(request.headers["authorization"] ?? "") ?? []
  const text = Either.getOrElse(Encoding.decodeBase64String(encoded), () => "")
  const colon = text.indexOf(":")
  return colon < 0 ? undefined : [text.slice(0, colon), text.slice(colon + 1)]
}

export type Hook = (
  request: HttpServerRequest.HttpServerRequest
) => Effect.Effect<Caller | null | undefined, Unauthenticated>

/** How the embedding product recognises its own users, if it has any. */
export class HostAuthentication extends Context.Reference<HostAuthentication>()("firebreak/http/HostAuthentication", {
  defaultValue: (): Hook | null => null
}) {}

const byCredentials = (
  request: HttpServerRequest.HttpServerRequest,
  sourceIp: string | null
): Effect.Effect<Caller, EngineError, Authentication> => {
  const credentials = basicCredentials(request) ?? cookieCredentials(request)
  if (credentials === undefined) return Effect.fail(new Unauthenticated())
  return Effect.flatMap(Authentication, (service) => service.authenticate(...credentials, sourceIp))
}

/** The host's user, or else the holder of the request's API key or session. */
export const authenticate = (
  request: HttpServerRequest.HttpServerRequest,
  sourceIp: string | null
): Effect.Effect<Caller, EngineError, Authentication> =>
  Effect.flatMap(HostAuthentication, (hook) =>
    hook === null
      ? byCredentials(request, sourceIp)
      : Effect.flatMap(hook(request), (caller) => (caller ? Effect.succeed(caller) : byCredentials(request, sourceIp)))
  )
