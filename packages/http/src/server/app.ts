import { HttpApp, HttpServerRequest, HttpServerResponse, OpenApi } from "@effect/platform"
import { type Engine, type EngineServices, withOneRevision } from "@firebreak/core"
import { checkOptions, closedTest, derived, engineClosed, withoutIsolation } from "@firebreak/core/internal"
import { Cause, Clock, Context, Effect, Logger, LogLevel, Runtime, type Scope } from "effect"
import { isFromPage } from "../console/cookie.js"
import { type ConsoleFiles, isConsolePath, serveConsole } from "../console/site.js"
import { groups } from "../groups.js"
import { serveExports } from "../jobs/exports.js"
import { meterOf } from "../metrics/requests.js"
import type { Route } from "../operations/Group.js"
import { apiPrefix } from "../operations/Operation.js"
import { admission, type AdmissionOptions } from "./admission.js"
import { apiError, excerpt } from "./ApiError.js"
import { define } from "./definition.js"
import { type Arrival, dispatch, type Settings } from "./dispatch.js"
import { respond, respondWithError, withoutChallenge } from "./respond.js"
import { type Match, Router } from "./Router.js"
import { pathOf, type Target } from "./target.js"
import { unknownRoute, wrongMethod } from "./unmatched.js"

export interface HttpOptions extends AdmissionOptions {
  /** Unpairing deletes the workload, and a label dimension shows only what was set, as Terraform expects. */
  readonly clientCompat?: boolean
  /**
   * Follow the specification's letter, although today's clients lose data by it: lists of workloads and services stop
   * at 500, a new workload needs both names, and a flow's state is spelled `timed-out`.
   */
  readonly strictSpec?: boolean
  /** Serves the console under `/console/`. Give it `consoleFiles` of `firebreak/console`. */
  readonly console?: ConsoleFiles | undefined
  /** Makes the id that a response has in `X-Request-Id` and in the log. The default is a random UUID. */
  readonly newRequestId?: () => string
}

export const knownOptions = {
  authenticate: true,
  rateLimit: true,
  trustedProxies: true,
  remoteAddress: true,
  clientCompat: true,
  strictSpec: true,
  console: true,
  newRequestId: true
} as const

const router = new Router(groups.flatMap(({ routes }) => routes))
const definitionOf = derived(define)
const meters = derived(meterOf)

/** The OpenAPI document of the REST API. */
export const openApiDocument = (): OpenApi.OpenAPISpec => OpenApi.fromApi(definitionOf(groups))

/** Whether a request is for this API, rather than for another route of the product that it is mounted in. */
export const isServed = (target: Target, options: Pick<HttpOptions, "console">): boolean => {
  const path = pathOf(target)
  if (path.startsWith(`${apiPrefix}/`) || path === "/docs" || router.methodsAt(path).length > 0) return true
  return options.console !== undefined && path !== "/" && isConsolePath(path)
}

const docsPage = Effect.flatMap(
  Effect.promise(() => import("./docs-page.js")),
  ({ docsPageOf }) => docsPageOf(definitionOf(groups))
)

const refuseAsClosed: HttpApp.Default = Effect.sync(() => {
  const { code, message } = engineClosed()
  return respondWithError(apiError(503, code, message))
})

const recover = (
  requestId: string,
  cause: Cause.Cause<unknown>
): Effect.Effect<HttpServerResponse.HttpServerResponse> => {
  if (Cause.isInterruptedOnly(cause)) return Effect.interrupt
  // A defect may quote stored data, so the client gets only the id by which to find it in the log.
  const failure = apiError(500, "internal_server_error", `The server failed. Its log has the cause under ${requestId}`)
  return Effect.as(Effect.logError(`Request ${requestId} failed`, cause), respondWithError(failure))
}

/**
 * The REST API with its OpenAPI document and a docs page that needs no other file, to serve with `HttpServer.serve`.
 * It logs one line for each request. The line has no query, header or body, so it holds no secret.
 */
export const httpApp = (
  options: HttpOptions = {}
): Effect.Effect<HttpApp.Default, never, EngineServices | Scope.Scope> =>
  Effect.gen(function* () {
    checkOptions(options, knownOptions)
    const services = withoutIsolation(yield* Effect.context<EngineServices>())
    yield* Effect.provide(serveExports(groups), services)
    const isClosed = yield* closedTest
    const docs = yield* Effect.cached(Effect.scoped(docsPage))
    const { clientCompat = false, strictSpec = false } = options
    const settings: Settings = { clientCompat, strictSpec, router, ...admission(options) }

    // Adding to a context copies it, so the engine's many services go in last. A mounted handler runs in the engine's
    // own runtime, whose services would copy every answer.
    const routed = (match: Match<Route>, arrival: Arrival): HttpApp.Default =>
      Effect.suspend(() => dispatch(match, arrival, settings)).pipe(
        Effect.mapInputContext((own: Context.Context<never>) => Context.merge(services, withoutIsolation(own))),
        withOneRevision
      )

    const unrouted = ({ request, path }: Arrival): HttpApp.Default<unknown> => {
      const { method } = request
      const isRead = method === "GET" || method === "HEAD"
      if (isRead && path === "/docs") return Effect.scoped(Effect.flatten(docs))
      if (isRead && options.console && isConsolePath(path)) return serveConsole(options.console, request, path)
      return Effect.sync(() =>
        isRead && path === `${apiPrefix}/openapi.json`
          ? respond(200, { json: openApiDocument() })
          : respondWithError(wrongMethod(method, router.methodsAt(path)) ?? unknownRoute(method, path))
      )
    }

    return Effect.withFiberRuntime((fiber) => {
      const request = Context.unsafeGet(fiber.currentContext, HttpServerRequest.HttpServerRequest)
      const clock = Context.get(fiber.currentDefaultServices, Clock.Clock)
      const startedNanos = clock.unsafeCurrentTimeNanos()
      const requestId = options.newRequestId?.() ?? crypto.randomUUID()
      const [method, path] = [request.method, pathOf(request)]
      const match = router.find(method, path)
      const meter = match && meters(match.route.operation)
      if (meter && fiber.currentSpan?._tag === "Span") fiber.currentSpan.attribute("http.route", meter.route)

      const answer = isClosed()
        ? refuseAsClosed
        : match
          ? routed(match, { request, path })
          : unrouted({ request, path })
      return Effect.interruptible(answer).pipe(
        Effect.catchAllCause((cause) => recover(requestId, cause)),
        Effect.flatMap((response) => {
          const elapsedMillis = Number(clock.unsafeCurrentTimeNanos() - startedNanos) / 1e6
          meter?.record(response.status, elapsedMillis)
          const line = `${method} ${excerpt(path)} ${response.status} ${Math.round(elapsedMillis)}ms ${requestId}`
          const hasOwnLogin = options.authenticate !== undefined || isFromPage(request)
          const sent = hasOwnLogin ? withoutChallenge(response) : response
          return Effect.as(Effect.logInfo(line), HttpServerResponse.setHeader(sent, "x-request-id", requestId))
        })
      )
    })
  })

/** The REST API of an engine as a web-standard handler, to mount in another host. It logs only failures of its own. */
export const createHandler = (engine: Engine, options?: HttpOptions): ((request: Request) => Promise<Response>) => {
  // The routes hold no resource, so their scope can end as soon as they are built.
  const app = Runtime.runSync(engine.runtime)(Effect.scoped(httpApp(options)))
  const handle = HttpApp.toWebHandlerRuntime(engine.runtime)(Logger.withMinimumLogLevel(app, LogLevel.Warning))
  return (request) => handle(request)
}
