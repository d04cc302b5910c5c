import { type JobStatus, type TrafficQuery, TrafficQueryId } from "@firebreak/core"
import { explained, FlowQuery, formatSeconds, LongText, parse, RowRange, Timestamp } from "@firebreak/core/internal"
import { Either, Predicate, Schema } from "effect"
import { body, type Body } from "../operations/body.js"
import { collection, json, type JsonReply, noContent, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { unfiltered } from "../operations/resource.js"
import { AuthorRef } from "../wire/common.js"
import { HrefText } from "../wire/forms.js"
import { hrefOf } from "../wire/hrefs.js"
import { writtenAs } from "../wire/write.js"
import { flowList } from "./api.js"
import { requiredKeys, searchBody, selectingParts } from "./search.js"

const statuses = {
  pending: "queued",
  running: "working",
  done: "completed",
  failed: "failed",
  cancelling: "cancel_requested",
  cancelled: "cancelled"
} as const satisfies Record<JobStatus, string>

const Status = Schema.Literal(...Object.values(statuses))
const optional = Schema.optional

/** The Go client stops at a date that is not RFC 3339 with a zone. */
const echoedDate = (sent: unknown, seconds: number): string =>
  Schema.is(Timestamp)(sent) ? sent.toUpperCase() : formatSeconds(seconds)

const record = writtenAs(
  Schema.Struct({
    href: HrefText,
    status: Status,
    result: optional(Schema.Union(HrefText, Schema.Struct({ message: Schema.String }))),
    rules: explained(optional(Status), "How far `update_rules` has come in judging the rows under the draft."),
    queryParameters: Schema.Unknown,
    matchesCount: explained(optional(Schema.Int), "How many rows matched, before `max_results` cut them."),
    flowsCount: explained(optional(Schema.Int), "How many rows the result holds."),
    regions: optional(Schema.Array(Schema.Struct({ pceFqdn: Schema.String, responded: Schema.Boolean }))),
    createdBy: AuthorRef,
    createdAt: Schema.String,
    updatedAt: Schema.String,
    generatedAt: optional(Schema.String)
  }),
  (found: TrafficQuery, place) => {
    const { id, status, notes, search, counts, failure, draftStatus, endedAt } = found
    const href = hrefOf(place, { kind: "traffic_query", id })
    return {
      ...found,
      href,
      status: statuses[status],
      result: status === "done" ? `${href}/download` : failure === null ? undefined : { message: failure },
      rules: draftStatus === null ? undefined : statuses[draftStatus],
      queryParameters: {
        ...notes,
        start_date: echoedDate(notes["start_date"], search.fromSeconds),
        end_date: echoedDate(notes["end_date"], search.toSeconds),
        max_results: search.limit
      },
      matchesCount: counts?.matches,
      flowsCount: counts?.rows,
      regions: found.regions ?? undefined,
      generatedAt: status === "done" ? (endedAt ?? undefined) : undefined
    }
  }
)

const one = json(record, 202)

const accepted: JsonReply<TrafficQuery> = {
  ...one,
  render: (found, place) => ({ ...one.render(found, place), headers: { "content-location": found.id } })
}

const parseName = parse(Schema.Struct({ query_name: LongText }))

const namedSearch: Body<{ readonly query: FlowQuery; readonly sent: Readonly<Record<string, unknown>> }> = {
  ast: Schema.Struct({ queryName: LongText, ...FlowQuery.fields }).ast,
  required: requiredKeys,
  *read(json, place) {
    const sent = Predicate.isRecord(json) ? json : {}
    const name = parseName("query_name" in sent ? { query_name: sent["query_name"] } : {})
    return Either.zipWith(yield* searchBody.read(json, place), name, (query, named) => ({
      query,
      sent: { ...named, ...selectingParts(sent) }
    }))
  }
}

const cancellation = { ...body(Schema.Struct({ status: optional(Schema.Literal("cancel_requested")) })), whenEmpty: {} }

const flag = optional(Schema.Boolean)

/** The operations under one of the two spellings of their path. */
export const queriesApi = (spelling: "traffic_flows/async_queries" | "traffic_flows_async_queries") => {
  const all = { path: `${org}/${spelling}`, experimental: true, auditable: false } as const
  const single = { ...all, path: `${all.path}/:id`, params: { id: TrafficQueryId } } as const
  return {
    list: operation({
      ...all,
      method: "GET",
      summary: "List the caller's traffic queries",
      query: unfiltered,
      // Clients poll a query by looking for it in this list.
      defaultLimit: Infinity,
      reply: collection(record)
    }),
    create: operation({ ...all, method: "POST", summary: "Queue a traffic query", body: namedSearch, reply: accepted }),
    get: operation({ ...single, method: "GET", summary: "Get a traffic query", reply: json(record) }),
    cancel: operation({
      ...single,
      method: "PUT",
      summary: "Cancel a traffic query",
      body: cancellation,
      reply: noContent
    }),
    delete: operation({ ...single, method: "DELETE", summary: "Delete a traffic query", reply: noContent }),
    download: operation({
      ...single,
      method: "GET",
      path: `${single.path}/download`,
      summary: "Download the flows of a completed query, as JSON or as CSV",
      query: query(Schema.Struct({ includeDraftPolicyInCsv: flag })),
      reply: { ...flowList, textType: "text/csv" }
    }),
    updateRules: operation({
      ...single,
      method: "PUT",
      path: `${single.path}/update_rules`,
      summary: "Judge the flows of a completed query under the draft policy",
      query: query(Schema.Struct({ ...RowRange.fields, labelBasedRules: flag }), { limit: "limit" }),
      reply: { ...noContent, status: 202 }
    })
  }
}
