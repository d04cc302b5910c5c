import { HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { type CurrentCaller, type EngineServices, IllegalState, Jobs, type Version } from "@firebreak/core"
import { Context, Effect, Predicate } from "effect"
import type { Call, Group, Handled, Route } from "../operations/Group.js"
import { fullPath, isExportable } from "../operations/Operation.js"
import { isListing, piecesOf } from "../server/collections.js"
import { pathOf } from "../server/target.js"
import { hrefOf } from "../wire/hrefs.js"

/** What a job keeps of a call, so that any server can make it again. It holds no credentials. */
interface Kept extends Pick<Call, "params" | "query" | "clientCompat"> {
  readonly route: string
  readonly path: string
  readonly version: Version
}

/** Clients sleep this long before their first poll, and spin on a 0. */
export const retryAfter = { "retry-after": "1" }

export const asksForExport = (route: Route, { headers }: HttpServerRequest.HttpServerRequest): boolean =>
  isExportable(route.operation) && /(?:^|,)\s*respond-async\s*(?:$|[,;])/i.test(headers["prefer"] ?? "")

/** Queues the reading of a collection. It reads one item first, so that a refusal is answered at once. */
export const startExport = (route: Route, call: Call): Handled<HttpServerResponse.HttpServerResponse> =>
  Effect.gen(function* () {
    const { orgId, version, params, query, clientCompat, request } = call
    yield* route.handle({ ...call, query: Predicate.isRecord(query) ? { ...query, limit: 1 } : query })
    const path = pathOf(request)
    const kept: Kept = { route: fullPath(route.operation), path, version, params, query, clientCompat }
    const description = path.replace(/^\/api\/v2/, "")
    const { id } = yield* (yield* Jobs).submit(orgId, { description, request: JSON.stringify(kept) })
    // Clients append the location to their base URL, so it has no host and no prefix.
    return HttpServerResponse.empty({
      status: 202,
      headers: { location: hrefOf(call, { kind: "job", id }), ...retryAfter }
    })
  })

/** Lets this server run the jobs that `startExport` queues, on this server or on another. */
export const serveExports = (groups: ReadonlyArray<Group>): Effect.Effect<void, never, EngineServices> =>
  Effect.gen(function* () {
    const services = yield* Effect.context<EngineServices>()
    const routes = groups.flatMap((group) => group.routes).filter(({ operation }) => isExportable(operation))
    const failure = (message: string): IllegalState => new IllegalState({ code: "export_failed", message })

    yield* (yield* Jobs).exportWith(({ orgId, input }) =>
      Effect.gen(function* () {
        const { route: pattern, path, ...kept }: Kept = JSON.parse(input.request)
        const route = routes.find(({ operation }) => fullPath(operation) === pattern)
        if (route === undefined) return yield* failure(`This release has no collection at ${input.description}`)
        const request = HttpServerRequest.fromWeb(new Request(`http://localhost${path}`))
        const call: Call = { ...kept, orgId, body: undefined, request, isExport: true }
        const listing = yield* Effect.catchTag(route.handle(call), "ApiError", ({ problems }) =>
          failure(problems[0].message)
        )
        if (!isListing(listing)) return yield* Effect.dieMessage(`${pattern} gave no page`)
        const { total, matched } = listing
        return { parts: piecesOf(route.operation.reply, listing, call), outcome: () => ({ total, matched }) }
      }).pipe(Effect.mapInputContext((job: Context.Context<CurrentCaller>) => Context.merge(services, job)))
    )
  })
