import {
  HttpApiBuilder,
  HttpApiSwagger,
  HttpApp,
  HttpLayerRouter,
  HttpRouter,
  HttpServer,
  HttpServerError,
  HttpServerRequest,
  HttpServerResponse,
  OpenApi
} from "@effect/platform"
import type { Engine, EngineServices } from "@firebreak/core"
import { Cause, Chunk, Clock, Context, Effect, Layer, Logger, LogLevel, Runtime, type Scope } from "effect"
import { groups } from "../groups.js"
import { serveExports } from "../jobs/exports.js"
import type { Route } from "../operations/Group.js"
import { apiPrefix } from "../operations/Operation.js"
import { admission, type AdmissionOptions } from "./admission.js"
import { apiError, excerpt } from "./ApiError.js"
import { define } from "./definition.js"
import { dispatch, type Settings } from "./dispatch.js"
import { respond, respondWithError } from "./respond.js"
import { pathOf, unmatched } from "./unmatched.js"

export interface HttpOptions extends AdmissionOptions {
  /** Where the specification and today's clients cannot both be satisfied, side with the clients. */
  readonly clientCompat?: boolean
  /** Makes the id that a response has in `X-Request-Id` and in the log. The default is a random UUID. */
  readonly newRequestId?: () => string
}

const definition = define(groups)
const operations = groups.flatMap(({ routes }) => routes.map(({ operation }) => operation))

/** The OpenAPI document of the REST API. */
export const openApiDocument = (): OpenApi.OpenAPISpec => OpenApi.fromApi(definition)

type Dispatched = Effect.Effect<
  HttpServerResponse.HttpServerResponse,
  never,
  Exclude<Effect.Effect.Context<ReturnType<typeof dispatch>>, EngineServices>
>

/** Serves a route on the engine that took the request. */
class Dispatcher extends Context.Reference<Dispatcher>()("firebreak/http/Dispatcher", {
  defaultValue:
    () =>
    (route: Route): Dispatched =>
      Effect.dieMessage(`No engine stands behind ${route.name}`)
}) {}

const buildRouter: Effect.Effect<HttpApp.Default, never, Scope.Scope> = Effect.gen(function* () {
  // Building a layer takes about a millisecond, so the routes of a group share one.
  const handlers = groups.map(({ name, routes }) =>
    HttpApiBuilder.group(definition, name, (group) =>
      routes
        .map((route) => group.handleRaw(route.name, () => Effect.flatMap(Dispatcher, (serve) => serve(route))))
        .reduce((all, one) => ({ ...all, handlers: Chunk.appendAll(all.handlers, one.handlers) }))
    )
  )
  const api = Layer.provide(
    HttpApiBuilder.api(definition),
    handlers.reduce((all, handler) => Layer.merge(all, handler))
  )
  const context = yield* Layer.build(
    Layer.mergeAll(api, HttpApiBuilder.Router.Live, HttpApiBuilder.Middleware.layer, HttpServer.layerContext)
  )
  const app = yield* Effect.provide(HttpApiBuilder.httpApp, context).pipe(
    HttpRouter.withRouterConfig({ ignoreDuplicateSlashes: true, caseSensitive: true, maxParamLength: 2048 })
  )
  return Effect.provide(app, context)
})

let router: HttpApp.Default | undefined

const routesOf = (settings: Settings): Effect.Effect<HttpApp.Default, never, EngineServices> =>
  Effect.map(Effect.context<EngineServices>(), (services) => {
    // The router takes longer to build than an engine and holds nothing of one, so all in a process share it.
    router ??= Effect.runSync(Effect.scoped(buildRouter))
    const known = new Map<Route, Dispatched>()
    return Effect.provideService(router, Dispatcher, (route) => {
      const dispatched: Dispatched =
        known.get(route) ?? Effect.mapInputContext(dispatch(route, settings), (own) => Context.merge(services, own))
      known.set(route, dispatched)
      return dispatched
    })
  })

/** The page holds Swagger UI and the document inline. */
const docsPage = HttpLayerRouter.toHttpEffect(HttpApiSwagger.layerHttpLayerRouter({ api: definition, path: "/docs" }))

const recover = (
  request: HttpServerRequest.HttpServerRequest,
  requestId: string,
  cause: Cause.Cause<unknown>
): Effect.Effect<HttpServerResponse.HttpServerResponse> => {
  if (Cause.isInterruptedOnly(cause)) return Effect.interrupt
  const error = Cause.squash(cause)
  if (HttpServerError.isServerError(error) && error._tag === "RouteNotFound") {
    return Effect.succeed(respondWithError(unmatched(operations, request)))
  }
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
    yield* serveExports(groups)
    const routes = yield* routesOf({ clientCompat: options.clientCompat ?? false, operations, ...admission(options) })
    const docs = yield* Effect.cached(Effect.scoped(docsPage))

    const route = (request: HttpServerRequest.HttpServerRequest, path: string): HttpApp.Default<unknown> => {
      if (request.method !== "GET") return routes
      if (path === `${apiPrefix}/openapi.json`) return Effect.sync(() => respond(200, { json: openApiDocument() }))
      return path === "/docs" ? Effect.scoped(Effect.flatten(docs)) : routes
    }

    return Effect.gen(function* () {
      const request = yield* HttpServerRequest.HttpServerRequest
      const startedMillis = yield* Clock.currentTimeMillis
      const requestId = options.newRequestId?.() ?? crypto.randomUUID()
      const path = pathOf(request)
      const response = yield* Effect.catchAllCause(route(request, path), (cause) => recover(request, requestId, cause))
      const elapsedMillis = (yield* Clock.currentTimeMillis) - startedMillis
      yield* Effect.logInfo(`${request.method} ${excerpt(path)} ${response.status} ${elapsedMillis}ms ${requestId}`)
      return HttpServerResponse.setHeader(response, "x-request-id", requestId)
    })
  })

/** The REST API of an engine as a web-standard handler, to mount in another host. It logs only failures of its own. */
export const createHandler = (engine: Engine, options?: HttpOptions): ((request: Request) => Promise<Response>) => {
  // The routes hold no resource, so their scope can end as soon as they are built.
  const app = Runtime.runSync(engine.runtime)(Effect.scoped(httpApp(options)))
  const handle = HttpApp.toWebHandlerRuntime(engine.runtime)(Logger.withMinimumLogLevel(app, LogLevel.Warning))
  return (request) => handle(request)
}
