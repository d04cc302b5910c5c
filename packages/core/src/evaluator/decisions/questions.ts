import { Either, Schema } from "effect"
import { IpAddress, parseAddress } from "../../base/addresses/address.js"
import { type OrRefusal, UnknownReference } from "../../base/errors.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import { integer, LongText, text } from "../../base/schema/fields.js"
import { invalid } from "../../base/schema/parse.js"
import { ContainerWorkloadId, containerWorkloadKind } from "../../records/containers.js"
import { hasPorts, IcmpType, isIcmp, protocols, ServiceId, serviceKind } from "../../records/services.js"
import { WorkloadId, workloadKind } from "../../records/workloads.js"
import { entriesOf, type Entry, entryOf } from "../meaning/traffic.js"
import type { Evaluator } from "./Evaluator.js"
import { type End, occupantOf } from "./matching.js"

/** A workload or a container workload, an address, or either of the two at one particular address. */
export const Party = Schema.Struct({
  workload: Schema.optional(WorkloadId),
  containerWorkload: Schema.optional(ContainerWorkloadId),
  address: Schema.optional(IpAddress)
})
export type Party = typeof Party.Type

/** Two ends, and between them either one kind of packet or all the traffic of a service. */
export const Question = Schema.Struct({
  source: Party,
  destination: Party,
  proto: Schema.optional(integer(-1, 255)),
  port: Schema.optional(integer(0, 65_535)),
  icmpType: Schema.optional(IcmpType),
  icmpCode: Schema.optional(IcmpType),
  service: Schema.optional(ServiceId),
  fqdn: Schema.optional(text(1, 254)),
  processName: Schema.optional(LongText),
  windowsServiceName: Schema.optional(LongText)
})
export interface Question extends Schema.Schema.Type<typeof Question> {}

export const endsOf = (
  evaluator: Evaluator,
  role: "source" | "destination",
  party: Party
): OrRefusal<ReadonlyArray<End>> => {
  const address = party.address === undefined ? undefined : parseAddress(party.address)
  if (party.address !== undefined && address === undefined) return invalid([role, "address"], "must be an IP address")
  const { workload, containerWorkload } = party
  if (workload !== undefined && containerWorkload !== undefined) {
    return invalid(role, "cannot be both a workload and a container workload")
  }
  const id = workload ?? containerWorkload
  if (id === undefined) {
    return address === undefined
      ? invalid(role, "needs a workload or an address")
      : Either.right([evaluator.endOf(address)])
  }
  const ends = workload ? evaluator.endsOf(workload) : containerWorkload && evaluator.endsOfContainer(containerWorkload)
  if (!ends?.length) {
    return Either.left(new UnknownReference({ kind: (workload ? workloadKind : containerWorkloadKind).name, id }))
  }
  if (address === undefined) return Either.right(ends)
  const chosen = ends.filter((end) => end.address === address)
  return chosen.length > 0
    ? Either.right(chosen)
    : invalid([role, "address"], "must be one of that workload's addresses")
}

/** Keeps one address of each zone, so that hosts with many addresses stay cheap to pair up. A `few` are left as they are. */
export const distinctEnds = (evaluator: Evaluator, ends: ReadonlyArray<End>, few = 4): ReadonlyArray<End> => {
  if (ends.length <= few) return ends
  const keyOf = ({ address, holder }: End): string =>
    `${address === null ? null : evaluator.zoneOf(address).number}|${holder && occupantOf(holder)?.id}`
  return [...groupBy(ends, keyOf).values()].map(([first]) => first)
}

/** The entries that a question asks about, or null when it leaves the traffic open. */
export const askedEntries = (evaluator: Evaluator, question: Question): OrRefusal<ReadonlyArray<Entry> | null> => {
  const { service, proto, port, icmpType = null, icmpCode = null } = question
  if ((icmpType !== null || icmpCode !== null) && !isIcmp(proto ?? null))
    return invalid("icmpType", "needs `proto` 1 or 58")
  if (icmpCode !== null && icmpType === null) return invalid("icmpCode", "needs an `icmpType` beside it")
  if (service !== undefined) {
    if (proto !== undefined || port !== undefined) return invalid("service", "cannot be given beside `proto` or `port`")
    if (evaluator.view.table(serviceKind).get(service) === undefined) {
      return Either.left(new UnknownReference({ kind: serviceKind.name, id: service }))
    }
    const entries = entriesOf(evaluator.view, [service])
    return entries.length === 0 ? invalid("service", "has no protocol or port to ask about") : Either.right(entries)
  }
  if (proto === undefined)
    return port === undefined ? Either.right(null) : invalid("proto", "is required beside a `port`")
  const isPortGiven = port !== undefined && (hasPorts(proto) || proto === protocols.any)
  return Either.right([entryOf({ proto, port: isPortGiven ? port : null, toPort: null, icmpType, icmpCode })])
}
