import { Effect, Either, Schema } from "effect"
import { IpBlock } from "../base/addresses/address.js"
import { type InvalidInput, type Refusal, UnknownReference } from "../base/errors.js"
import { paced } from "../base/runtime/pacing.js"
import { daySeconds } from "../base/runtime/time.js"
import { explained } from "../base/schema/descriptions.js"
import { defaulted, exactlyOneOf, flag, integer, list, many, nullable, ShortText, text } from "../base/schema/fields.js"
import { invalid } from "../base/schema/parse.js"
import { referencesOf } from "../base/schema/references.js"
import { parseInSlices } from "../base/schema/slices.js"
import { Verdict } from "../evaluator/meaning/precedence.js"
import type { View } from "../records/catalog/View.js"
import { IpListId } from "../records/ip-lists.js"
import { LabelGroupId } from "../records/label-groups.js"
import { LabelId } from "../records/labels.js"
import { WorkloadId } from "../records/workloads.js"
import { ReportedBoundary, type TimeWindow, trafficLimits, Transmission } from "./model.js"
import { AnyPort } from "./report.js"
import { DataSource } from "./sources.js"
import { parseSeconds, spellingsOfTime } from "./time.js"

const actorFields = {
  label: Schema.optional(LabelId),
  labelGroup: explained(Schema.optional(LabelGroupId), "A label group, as it is in the draft."),
  workload: Schema.optional(WorkloadId),
  ipList: explained(Schema.optional(IpListId), "An IP list, as it is in the draft."),
  ipAddress: explained(Schema.optional(IpBlock), "An address or a CIDR block."),
  actors: explained(Schema.optional(Schema.Literal("ams")), "Any workload."),
  fqdn: explained(
    Schema.optional(text(1, 254)),
    "A domain name in any letter case, where `*` stands for any characters within one label."
  ),
  transmission: Schema.optional(Transmission)
}

export const FlowActor = Schema.Struct(actorFields).pipe(
  Schema.filter((actor) => exactlyOneOf<Readonly<Record<string, unknown>>>(actor, Object.keys(actorFields)))
)
export type FlowActor = typeof FlowActor.Type

/** Alternatives, each of which is a list of actors that must all match. An empty alternative counts for nothing. */
const Groups = many(list(FlowActor), trafficLimits.queryItems)

const EndFilter = Schema.Struct({
  include: explained(Groups, "Alternatives, each a list of actors that must all match, where none means all."),
  exclude: explained(Groups, "Alternatives to leave out, each a list of actors that must all match.")
})
export type EndFilter = typeof EndFilter.Type

/** Every field that is set must match. Names compare without case. */
export const FlowService = Schema.Struct({
  proto: nullable(integer(-1, 255)),
  port: nullable(AnyPort),
  toPort: nullable(AnyPort),
  processName: nullable(text(0, 1024)),
  windowsServiceName: nullable(ShortText)
}).pipe(Schema.filter(({ port, toPort }) => !toPort || toPort >= (port ?? 0) || "has `toPort` below `port`"))
export type FlowService = typeof FlowService.Type

const Services = many(FlowService, trafficLimits.queryItems)
const anything = { include: [], exclude: [] }

/** Which flows to find. An empty list of includes or of decisions stands for all. */
export const FlowQuery = Schema.Struct({
  startDate: explained(
    nullable(ShortText),
    "An RFC 3339 time, a time without a zone (UTC) or a date (the whole day); the default is a day before now."
  ),
  endDate: explained(nullable(ShortText), "Spelled like `start_date`; the default is a day after now."),
  sources: defaulted(EndFilter, anything),
  destinations: defaulted(EndFilter, anything),
  sourcesDestinationsQueryOp: explained(
    defaulted(Schema.Literal("and", "or"), "and"),
    "Whether both ends must match their includes, the default, or either end that has any; excludes always apply."
  ),
  services: explained(
    defaulted(Schema.Struct({ include: Services, exclude: Services }), anything),
    "The protocols, ports and processes to find or leave out, where an empty `include` means all."
  ),
  policyDecisions: explained(
    many(Verdict),
    "The verdicts to find, as the reporting end gave them at the time, where an empty list means all."
  ),
  boundaryDecisions: explained(
    many(ReportedBoundary),
    "The values of `boundary_decision` to find, where an empty list means all."
  ),
  dataSources: explained(
    Schema.optional(Schema.Struct({ include: many(DataSource), exclude: many(DataSource) })),
    "A flow is from a `server` or an `endpoint` by its agent's type, an uploaded one from both `flowlink` and `server`, and none from a `scanner`."
  ),
  excludeWorkloadsFromIpListQuery: explained(
    flag(true),
    "Unless this is false, an IP list matches only addresses that are no workload's."
  ),
  maxResults: explained(
    nullable(integer(0, trafficLimits.queryRows)),
    "The most rows, newest first; the default is the limit, 100,000 for a search and 200,000 for a background query."
  )
})
export interface FlowQuery extends Schema.Schema.Encoded<typeof FlowQuery> {}

/** A query whose defaults are filled in and whose window is fixed. */
export type FlowSearch = Omit<typeof FlowQuery.Type, "startDate" | "endDate" | "maxResults"> &
  TimeWindow & { readonly limit: number }

/** The window between two dates, by default a day before and after now. Go's zero time counts as no date. */
export const windowOf = (
  { startDate, endDate }: Pick<FlowQuery, "startDate" | "endDate">,
  nowSeconds: number
): Either.Either<TimeWindow, InvalidInput> => {
  const read = (given: string | null | undefined, edge: "start" | "end", otherwise: number): number | undefined =>
    !given || given === "0001-01-01T00:00:00Z" ? otherwise : parseSeconds(given, edge)
  const fromSeconds = read(startDate, "start", nowSeconds - daySeconds)
  const toSeconds = read(endDate, "end", nowSeconds + daySeconds)
  if (fromSeconds === undefined) return invalid("startDate", `must be ${spellingsOfTime}`)
  if (toSeconds === undefined) return invalid("endDate", `must be ${spellingsOfTime}`)
  return fromSeconds <= toSeconds
    ? Either.right({ fromSeconds, toSeconds })
    : invalid("startDate", "must not be after `endDate`")
}

const parseQuery = parseInSlices(FlowQuery)
const referencesIn = referencesOf(FlowQuery)

export const searchOf = (
  input: FlowQuery,
  { view, nowSeconds, mostRows }: { readonly view: View; readonly nowSeconds: number; readonly mostRows: number }
): Effect.Effect<FlowSearch, Refusal> =>
  Effect.gen(function* () {
    const query = yield* yield* paced(() => parseQuery(input))
    const { startDate: _start, endDate: _end, maxResults, ...filter } = query
    const limit = maxResults ?? mostRows
    if (limit > mostRows) return yield* invalid("maxResults", `must be an integer from 0 to ${mostRows}`)
    // What is deleted only in the draft is still in force, and may still be asked about.
    const unknown = referencesIn(query).find((target) => !view.resolves(target) && !view.provisioned.resolves(target))
    if (unknown !== undefined) return yield* Either.left(new UnknownReference(unknown))
    return { ...filter, ...(yield* windowOf(query, nowSeconds)), limit }
  })
