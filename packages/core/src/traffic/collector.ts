import { Schema } from "effect"
import { type Address, IpBlock } from "../base/addresses/address.js"
import { AddressSet } from "../base/addresses/AddressSet.js"
import { explained } from "../base/schema/descriptions.js"
import { integer, nullable, ShortText } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../base/schema/ids.js"
import { derivedFromTables } from "../records/catalog/derived.js"
import { defineKind, stamps } from "../records/catalog/Kind.js"
import type { View } from "../records/catalog/View.js"
import { protocols } from "../records/services.js"
import { Transmission } from "./model.js"
import { DataSource, isFrom, type Provenance } from "./sources.js"

export const CollectorFilterId: IdSchema<CollectorFilterId> = idOf("traffic_collector_setting", Uuid)
export type CollectorFilterId = Branded<string, "traffic_collector_setting">

const Block = nullable(Schema.Union(IpBlock, Schema.Literal("")))
const PortOrAny = nullable(integer(-1, 65_535))

export const CollectorFilterInput = Schema.Struct({
  transmission: Transmission,
  action: explained(
    Schema.Literal("drop", "aggregate"),
    "`drop` discards flows as they arrive, and `aggregate` folds the receivers of a broadcast or multicast into one row for each verdict."
  ),
  target: explained(
    nullable(
      Schema.Struct({
        proto: Schema.Literal(protocols.icmp, protocols.tcp, protocols.udp, protocols.icmpv6),
        dstPort: PortOrAny,
        dstIp: Block,
        srcPort: PortOrAny,
        srcIp: Block
      })
    ),
    "The flows to act on, which `drop` needs, where a port of -1 and the block `0.0.0.0/0` are any."
  ),
  dataSource: explained(
    nullable(Schema.Literal(...DataSource.literals, "any", "")),
    "Limits the filter to the flows of one data source; the default is `any`."
  ),
  network: explained(nullable(ShortText), "It is kept and shown but limits nothing, since an org has one network.")
})
export interface CollectorFilterInput extends Schema.Schema.Encoded<typeof CollectorFilterInput> {}

export const CollectorFilter = Schema.Struct({
  id: CollectorFilterId,
  ...CollectorFilterInput.fields,
  /** A stored filter may hold any text here, which stands for any source. */
  dataSource: nullable(ShortText),
  ...stamps
})
export type CollectorFilter = typeof CollectorFilter.Type

export const collectorFilterKind = defineKind({ name: "traffic_collector_setting", schema: CollectorFilter })

interface IncomingFlow extends Provenance {
  readonly transmission: Transmission
  readonly proto: number
  readonly source: Address
  readonly sourcePort: number | null
  readonly destination: Address
  readonly port: number
}

const blockTest = (block: string | null): ((address: Address) => boolean) => {
  if (!block || block === "0.0.0.0/0") return () => true
  const set = AddressSet.ofBlocks([block])
  return (address) => set.has(address)
}

const fitsPort = (wanted: number | null, port: number | null): boolean =>
  wanted === null || wanted === -1 || wanted === port

const testOf = ({ transmission, target, dataSource }: CollectorFilter): ((flow: IncomingFlow) => boolean) => {
  const [isSource, isDestination] = [blockTest(target?.srcIp ?? null), blockTest(target?.dstIp ?? null)]
  const source = DataSource.literals.find((known) => known === dataSource)
  return (flow) =>
    flow.transmission === transmission &&
    (source === undefined || isFrom(flow, source)) &&
    (target === null ||
      (target.proto === flow.proto &&
        fitsPort(target.dstPort, flow.port) &&
        fitsPort(target.srcPort, flow.sourcePort) &&
        isSource(flow.source) &&
        isDestination(flow.destination)))
}

type Collect = (flow: IncomingFlow) => CollectorFilter["action"] | "keep"

/** What an org's filters do with a flow. Dropping wins over aggregating. */
export const collectorOf: (view: View) => Collect = derivedFromTables([collectorFilterKind], (view): Collect => {
  const filters = view.table(collectorFilterKind).allLive()
  const tests = (action: string) => filters.filter((filter) => filter.action === action).map(testOf)
  const [drops, aggregates] = [tests("drop"), tests("aggregate")]
  return (flow) =>
    drops.some((test) => test(flow)) ? "drop" : aggregates.some((test) => test(flow)) ? "aggregate" : "keep"
})

/** Whether some filter could drop a flow of a host with these addresses, or fold away that the host received it. */
export const mayHideFlowsOf = (view: View, addresses: ReadonlyArray<Address>): boolean =>
  hidingTestsOf(view).some((mayHide) => addresses.some(mayHide))

const hidingTestsOf = derivedFromTables([collectorFilterKind], (view) =>
  view
    .table(collectorFilterKind)
    .allLive()
    .map(({ transmission, target }) => {
      const ends = [blockTest(target?.srcIp ?? null), blockTest(target?.dstIp ?? null)]
      return (address: Address): boolean => transmission !== "unicast" || ends.some((isEnd) => isEnd(address))
    })
)
