import { type Address, familyOf, formatAddress, unmapped } from "../base/addresses/address.js"
import type { StoredFlow } from "../base/storage/FlowStore.js"
import { Verdict } from "../evaluator/meaning/precedence.js"
import type { View } from "../records/catalog/View.js"
import { holdingOf, type Marks } from "./holders.js"
import { type Flow, type FlowEnd, FlowState, type FlowTraits, type TimeWindow } from "./model.js"
import { remember } from "./remember.js"

// A stored flow names addresses and no workloads, so it may be recorded before the workloads are.

/** Hexadecimal digits that sort as the addresses do. An IPv6 address has 33 of them, of which the first is 1. */
export const addressKeyOf = (address: Address): string =>
  familyOf(address) === 4 ? `0${address.toString(16).padStart(8, "0")}` : address.toString(16)

/** The end of a broadcast or multicast has two addresses: the one that it was sent to, and that of one receiver. */
export const receiverKey = (sentTo: Address, receiver: Address): string =>
  `m${addressKeyOf(sentTo)}/${addressKeyOf(receiver)}`

/** A range that holds every `receiverKey`, and no other key. */
export const receiverKeys = ["m", "n"] as const

export const stateCode = (state: FlowState | null): number =>
  state === null ? 0 : FlowState.literals.indexOf(state) + 1

/** An end, and the one that takes its place in the flows that lie wholly within some time. */
interface DatedEnd extends FlowEnd {
  readonly except?: TimeWindow & { readonly end: FlowEnd }
}

const endDuring = (end: DatedEnd, { firstSeconds, lastSeconds }: StoredFlow): FlowEnd =>
  end.except && firstSeconds >= end.except.fromSeconds && lastSeconds <= end.except.toSeconds ? end.except.end : end

const endAt = (view: View, key: string, mark: number | undefined): DatedEnd => {
  const [shown, held = shown] = key.startsWith("m") ? key.slice(1).split("/") : [key]
  // A flow of stored format 1 may be keyed by the mapped form of an IPv4 address.
  const address = unmapped(BigInt(`0x${shown}`))
  const ip = formatAddress(address)
  const isReceiver = held !== shown
  const hostIp = isReceiver ? formatAddress(unmapped(BigInt(`0x${held}`))) : ip
  const { workload, isUnproven, except } = holdingOf(view, hostIp, mark)
  const end = { address, ip, workload, isReceiver, isUnproven }
  return except === undefined
    ? end
    : { ...end, except: { ...except, end: { ...end, workload: except.workload, isUnproven: false } } }
}

/** Ties stored flows to the workloads that held their addresses. */
export const resolver = (view: View): ((stored: StoredFlow) => Flow) => {
  const endsOf = remember((mark: number | undefined) => remember((key: string) => endAt(view, key, mark)))
  const traitsOf = remember((json: string) => {
    const { sourceMark, destinationMark, ...traits }: FlowTraits & Marks = JSON.parse(json)
    return { traits, sourceAt: endsOf(sourceMark), destinationAt: endsOf(destinationMark) }
  })
  const verdictOf = remember((text: string) => Verdict.literals.find((verdict) => verdict === text) ?? "unknown")
  return (stored) => {
    const { traits, sourceAt, destinationAt } = traitsOf(stored.traits)
    return {
      source: endDuring(sourceAt(stored.source), stored),
      destination: endDuring(destinationAt(stored.destination), stored),
      proto: stored.proto,
      port: stored.port,
      decision: verdictOf(stored.decision),
      traits,
      firstSeconds: stored.firstSeconds,
      lastSeconds: stored.lastSeconds,
      state: stored.state === 0 ? null : (FlowState.literals[stored.state - 1] ?? null),
      connections: stored.connections,
      bytesIn: stored.bytesIn,
      bytesOut: stored.bytesOut,
      ...(stored.days && { days: stored.days })
    }
  }
}
