import type { Traffic, WorkloadId } from "@firebreak/core"
import { FastCheck as fc } from "effect"
import type { FlowSpec } from "../../estate/model.js"
import { type Arbitrary, pick, rarely, some, weighted } from "./choices.js"
import type { EstateIds } from "../../estate/Names.js"
import { hostAddresses, otherAddresses, workloadNames } from "./inventory.js"

/** A generated estate's workload, or an address. */
export type Party =
  { readonly name: string; readonly address?: undefined } | { readonly name?: undefined; readonly address: string }

export interface Question {
  readonly from: Party
  readonly to: Party
  readonly flow: Traffic
}

/** A party as `explain` and the naive evaluator take it, once the estate is built. */
export const endOf = (
  ids: EstateIds,
  party: Party
): { readonly workload: WorkloadId } | { readonly address: string } =>
  party.name === undefined ? { address: party.address } : { workload: ids.workload(party.name) }

const party = weighted<Party>(
  [6, pick(...workloadNames).map((name) => ({ name }))],
  [2, pick(...hostAddresses).map((address) => ({ address }))],
  [2, pick(...otherAddresses).map((address) => ({ address }))]
)

const discovery = [129, 130, 136, 137, 143].map((icmpType) => ({ proto: 58, icmpType }))

const packet = weighted<Traffic>(
  [6, fc.record({ proto: pick(6), port: pick(80, 80, 80, 81, 81, 82) })],
  [3, fc.record({ proto: pick(6, 17, 17), port: pick(0, 52, 53, 67, 68, 79, 80, 82, 83, 546, 547, 65_535) })],
  [1, fc.record({ proto: pick(1, 58), icmpType: pick(0, 3, 8), icmpCode: pick(undefined, 0, 4) })],
  [1, pick({ proto: 1 }, { proto: 47 }, { proto: 0 }, ...discovery)]
)

const details = fc.record({
  fqdn: rarely(pick("API.example.com", "api.example.com.", "a.b.example.com", "example.com", "ai.x.org"), undefined, 2),
  windowsServiceName: rarely(pick("SPOOLER", "other"), undefined, 2),
  processName: rarely(pick("c:\\app.exe", "other"), undefined)
})

/** What one connection carries. Its ports and names lie on and beside the edges of the generated policies. */
export const traffic: Arbitrary<Traffic> = fc.tuple(packet, details).map(([ports, names]) => ({ ...ports, ...names }))

/** Connections to ask about. They do not shrink, so that a failing one stays while the estate around it shrinks. */
export const questions = (count: number): Arbitrary<ReadonlyArray<Question>> =>
  fc.noShrink(some(fc.record({ from: party, to: party, flow: traffic }), count, count))

const flowBetween = (ends: ReadonlyArray<string>, ping: string): Arbitrary<FlowSpec> =>
  fc.record({
    from: pick(...ends),
    to: pick(...ends),
    service: pick("tcp/80", "tcp/80", "tcp/81", "tcp/82", "tcp/53", "udp/80", "udp/67", ping),
    fqdn: rarely(pick("api.example.com", "ai.x.org"), undefined),
    connections: fc.integer({ min: 1, max: 1000 }),
    ago: pick("0 seconds", "59 minutes", "1 hours", "30 days")
  })

/** Past traffic for an estate's `flows`. Its ends are addresses, since a generated workload may have none. */
export const flow: Arbitrary<FlowSpec> = weighted(
  [4, flowBetween([...hostAddresses.filter((address) => address.includes(".")), "192.0.2.1"], "icmp/8/0")],
  [1, flowBetween([...hostAddresses.filter((address) => address.includes(":")), "fd00::9"], "icmpv6/128/0")]
)

/** At least one packet from each stretch of traffic that the generated services, or essential traffic, tell apart. */
export const everyPacket: ReadonlyArray<Traffic> = [
  ...[6, 17].flatMap((proto) => [1, 53, 54, 67, 68, 69, 80, 81, 82, 83].map((port) => ({ proto, port }))),
  ...[1, 58].flatMap((proto) => [
    ...[0, 3, 8, 99].map((icmpType) => ({ proto, icmpType, icmpCode: 9 })),
    { proto, icmpType: 3, icmpCode: 4 }
  ]),
  { proto: 47 },
  { proto: 200 }
]
