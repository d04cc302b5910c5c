import type { HttpServerRequest } from "@effect/platform"
import { type Caller, type EngineError, type EngineServices, type Throttled, Unauthenticated } from "@firebreak/core"
import { checkedCaller, sourceFinder, Throttle } from "@firebreak/core/internal"
import { Cause, Clock, Effect, Either, Option, Predicate } from "effect"
import type { Operation } from "../operations/Operation.js"
import { type ApiError, apiError } from "./ApiError.js"
import { authenticate, type Hook, HostAuthentication } from "./credentials.js"

type Incoming = HttpServerRequest.HttpServerRequest

export type Identified = Caller | null | undefined | Promise<Caller | null | undefined>

export interface AdmissionOptions {
  /**
   * Recognises the host product's own users, for whom `hostCaller` makes a caller. With null or undefined, the request's
   * API key or session is tried. It must not read the body. If it throws, the request is answered 401.
   */
  readonly authenticate?: (request: Request) => Identified
  /** How many requests each key, session or host user may make in a minute on this server. Agents are not limited. */
  readonly rateLimit?: number | null
  /** The addresses or CIDR blocks of proxies whose `X-Forwarded-For` is believed. */
  readonly trustedProxies?: ReadonlyArray<string>
  /**
   * The peer's address, which a web `Request` does not carry. Without it, all failed logins count as from one source, and
   * no access restriction is met.
   */
  readonly remoteAddress?: (request: Request) => string | null | undefined
}

/** Who sent a request, from where, and whether they may send another. */
export interface Admission {
  readonly sourceOf: (request: Incoming) => string | null
  readonly identify: (
    operation: Operation,
    request: Incoming,
    sourceIp: string | null
  ) => Effect.Effect<Caller, EngineError | Throttled | ApiError, EngineServices>
}

/** The host's own request, or else one with the same target and headers. The `Host` header stays a header. */
const webRequest = ({ source, url, method, headers }: Incoming): Request =>
  source instanceof Request ? source : new Request(`http://localhost/${url.replace(/^\/+/, "")}`, { method, headers })

/** Turning an agent away would hold up its policy, so agents and clusters have no entry here. */
const credentialOf = ({ apiKeyId, sessionId, type, id, homeOrg }: Caller): string | undefined =>
  apiKeyId ??
  sessionId ??
  (id === null || type === "agent" || type === "container_cluster" ? undefined : `${homeOrg}/${type}/${id}`)

/**
 * A browser attaches the credentials that it remembers to a form that another site posts. Any other write from there
 * needs a CORS preflight, which only a host that means to allow it answers.
 */
const isForeignForm = ({ method, headers }: Incoming): boolean =>
  method === "POST" &&
  (headers["sec-fetch-site"] === "cross-site" || headers["sec-fetch-site"] === "same-site") &&
  !/^(?:application\/json|text\/csv)\b/i.test(headers["content-type"] ?? "")

const limiter = (perMinute: number): ((caller: Caller) => Effect.Effect<void, Throttled>) => {
  if (!Number.isSafeInteger(perMinute) || perMinute < 1) throw new RangeError("rateLimit must be an integer from 1")
  const throttle = new Throttle("requests with these credentials", perMinute)
  return (caller) =>
    Effect.flatMap(Clock.currentTimeMillis, (nowMillis) => {
      const credential = credentialOf(caller)
      return (credential === undefined ? null : throttle.take(credential, nowMillis)) ?? Effect.void
    })
}

/**
 * Token libraries refuse by throwing, and so does a hook with a bug. The client learns nothing of the error. The log has
 * the first of each name, which shows a bug and which no stranger can fill.
 */
const asking = (hook: (request: Request) => Identified): Hook => {
  const logged = new Set<string>()
  const refuse = (error: unknown): Effect.Effect<never, Unauthenticated> => {
    const name = Predicate.isError(error) ? error.name : typeof error
    if (logged.has(name)) return new Unauthenticated()
    logged.add(name)
    const line = `authenticate threw, so the request was answered 401. No later ${name} of it is logged`
    return Effect.zipRight(Effect.logWarning(line, Cause.die(error)), new Unauthenticated())
  }
  return (request) =>
    Effect.tryPromise({ try: async () => hook(webRequest(request)), catch: (error) => error }).pipe(
      Effect.catchAll(refuse),
      Effect.map((user) => user && checkedCaller(user))
    )
}

/** It throws on a bad option, so that a host finds out when it starts. */
export const admission = (options: AdmissionOptions): Admission => {
  const { authenticate: hook, rateLimit = null, trustedProxies = [], remoteAddress } = options
  const findSource = Either.getOrThrowWith(
    sourceFinder(trustedProxies),
    () => new RangeError("trustedProxies must be a list of IP addresses and CIDR blocks")
  )
  const limit = rateLimit === null ? undefined : limiter(rateLimit)
  const askHost = hook && asking(hook)

  return {
    sourceOf: (request) =>
      findSource(
        remoteAddress?.(webRequest(request)) ?? Option.getOrUndefined(request.remoteAddress),
        request.headers["x-forwarded-for"]
      ),
    identify: (operation, request, sourceIp) => {
      if (isForeignForm(request)) return apiError(403, "forbidden_error", "A form on another site cannot call this API")
      const own: ReturnType<Admission["identify"]> = (operation.authenticate ?? authenticate)(request, sourceIp)
      const caller = askHost ? Effect.provideService(own, HostAuthentication, askHost) : own
      return limit ? Effect.tap(caller, limit) : caller
    }
  }
}
