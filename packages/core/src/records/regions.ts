import { Either, Order, Schema } from "effect"
import type { InvalidInput } from "../base/errors.js"
import type { ServerFacts } from "../base/runtime/ServerIdentity.js"
import { Count } from "../base/schema/fields.js"
import { invalid } from "../base/schema/parse.js"
import type { Agent } from "./agents.js"
import { derivedFromTables } from "./catalog/derived.js"
import { defineKind, stamps } from "./catalog/Kind.js"
import type { View } from "./catalog/View.js"

/** What a region says of itself. */
export const RegionFacts = Schema.Struct({
  /** Where agents and the other regions reach its servers. The host is the region's name. */
  url: Schema.String,
  /** What that name resolves to. */
  endpoints: Schema.Array(Schema.Struct({ address: Schema.String, port: Count })),
  /** The addresses of its servers and databases. */
  machines: Schema.Array(Schema.String)
})
export type RegionFacts = typeof RegionFacts.Type

const Region = Schema.Struct({
  /** Its name, which clients know as `pce_fqdn`. */
  id: Schema.String,
  ...RegionFacts.fields,
  /** The last term in which it led, or 0. Each promotion starts a term, so the region with the highest is the leader. */
  term: Count,
  /** Whether it counts towards a majority. One does not until the leader has heard from it. */
  votes: Schema.Boolean,
  ...stamps
})
export type Region = typeof Region.Type

/** A catalog without regions is a standalone server's. */
export const regionKind = defineKind({ name: "region", schema: Region, serverWide: true })

/** The last of a region's held writes that the leader has stored. It outlives the region, which may join again. */
export const regionProgressKind = defineKind({
  name: "region_progress",
  schema: Schema.Struct({ id: Schema.String, storedThrough: Count, ...stamps }),
  serverWide: true
})

/** Notes that an agent of the org has been at a region or was sent there, so that it may have flows of the org's. */
export const regionUseKind = defineKind({ name: "region_use", schema: Schema.Struct({ id: Schema.String, ...stamps }) })

/** The oldest comes first. */
export const regionsOf = derivedFromTables([regionKind], (view): ReadonlyArray<Region> =>
  view.table(regionKind).allLive()
)

export const regionNamed = (view: View, name: string | null): Region | undefined =>
  name === null ? undefined : view.table(regionKind).get(name.toLowerCase())

/** The region of a name in a record, or else the oldest, which took over all that the standalone server had. */
export const regionFor = (view: View, name: string | null): Region | undefined =>
  regionNamed(view, name) ?? regionsOf(view)[0]

/** Whether an agent reports to the named region. Without regions, all agents report to every server. */
export const reportsTo = (view: View, { activePceFqdn }: Agent, name: string): boolean =>
  (regionFor(view, activePceFqdn)?.id ?? name) === name

/** A time in which one region leads. */
export interface Term {
  readonly number: number
  readonly leader: string
}

/** Of two promotions that took the same number, the name decides. */
export const byTerm: Order.Order<Term> = Order.struct({ number: Order.number, leader: Order.string })

export const noTerm: Term = { number: 0, leader: "" }

export const termOf = (view: View): Term =>
  regionsOf(view).reduce((last, { term, id }) => (term > last.number ? { number: term, leader: id } : last), noTerm)

/** A region that has led may hold uploads of any org. */
export const mayHaveFlowsOf = (view: View, { id, term }: Region): boolean =>
  term > 0 || view.table(regionUseKind).get(id) !== undefined

const allRegions = derivedFromTables([regionKind], (view): Pick<ServerFacts, "endpoints"> => ({
  endpoints: regionsOf(view).flatMap(({ endpoints }) => endpoints)
}))

/** Every host may reach every region. So an agent can move, and all regions give a host the very same policy. */
export const serversIn = (view: View, own: ServerFacts): Pick<ServerFacts, "endpoints"> =>
  view.table(regionKind).size === 0 ? own : allRegions(view)

/** A standalone server takes any name, as existing clients expect. */
export const checkRegion = (view: View, field: string, name: string): Either.Either<void, InvalidInput> => {
  const names = regionsOf(view).map(({ id }) => id)
  return names.length === 0 || regionNamed(view, name) !== undefined
    ? Either.void
    : invalid(field, `must be a region of the supercluster: ${names.join(", ")}`)
}
