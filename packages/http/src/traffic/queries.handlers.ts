import { TrafficQueries } from "@firebreak/core"
import { Effect, Stream } from "effect"
import { type Group, type Handlers, implement } from "../operations/Group.js"
import { pageOf } from "../operations/resource.js"
import { using } from "../operations/using.js"
import { attachment, respondWithStream } from "../server/streams.js"
import { queriesApi } from "./queries.api.js"
import { flowsAsJson } from "./flow-json.js"
import { tableWriter } from "./table.js"

const use = using(TrafficQueries)

/** The Go client asks for CSV by sending no `Accept` at all. Of the two types, the one of the higher quality wins. */
const wantsCsv = (accept: string | undefined): boolean => {
  if (!accept) return true
  const qualityOf = (type: string): number => {
    const range = accept
      .toLowerCase()
      .split(",")
      .find((item) => item.trim().startsWith(type))
    return range === undefined ? 0 : Number(/;\s*q=([\d.]+)/.exec(range)?.[1] ?? 1)
  }
  return qualityOf("text/csv") > qualityOf("application/json")
}

const handlers: Handlers<ReturnType<typeof queriesApi>> = {
  list: ({ orgId, query }) =>
    Effect.map(
      use(({ list }) => list(orgId)),
      (queries) => pageOf(queries, query)
    ),
  create: ({ orgId, body }) => use(({ submit }) => submit(orgId, body.query, body.sent)),
  get: ({ orgId, params }) => use(({ get }) => get(orgId, params.id)),
  cancel: ({ orgId, params }) => use(({ cancel }) => cancel(orgId, params.id)),
  delete: ({ orgId, params }) => use((service) => service.delete(orgId, params.id)),
  // `label_based_rules` trades rules for speed on a PCE. Here every kind of rule is considered at no more cost.
  updateRules: ({ orgId, params, query: { offset, limit } }) =>
    use(({ judgeDraft }) => judgeDraft(orgId, params.id, { offset, limit })),
  download: (call) =>
    Effect.gen(function* () {
      const { orgId, params, query, request } = call
      const { rows, ...shape } = yield* use(({ download }) => download(orgId, params.id))
      if (!wantsCsv(request.headers["accept"])) {
        return yield* respondWithStream(request, flowsAsJson(call, rows))
      }
      const { heading, write } = tableWriter(shape, query.includeDraftPolicyInCsv ?? false)
      return yield* respondWithStream(request, Stream.concat(Stream.succeed(heading), Stream.map(rows, write)), {
        contentType: "text/csv; charset=utf-8",
        headers: attachment(`${params.id}.csv`)
      })
    })
}

export const trafficQueries: ReadonlyArray<Group> = [
  implement("traffic_queries", queriesApi("traffic_flows/async_queries"), handlers),
  implement("traffic_queries_with_underscore", queriesApi("traffic_flows_async_queries"), handlers)
]
