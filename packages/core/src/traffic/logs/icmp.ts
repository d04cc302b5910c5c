import { protocols } from "../../records/services.js"

/** The ICMP types that are answered by another type, such as an echo request by an echo reply. */
const pairs: Readonly<Record<number, ReadonlyArray<readonly [request: number, reply: number]>>> = {
  [protocols.icmp]: [
    [8, 0],
    [13, 14],
    [15, 16],
    [17, 18]
  ],
  [protocols.icmpv6]: [
    [128, 129],
    [139, 140]
  ]
}

/** The type of the request that this type answers, if it is a reply. */
export const icmpRequestOf = (proto: number, type: number): number | undefined =>
  pairs[proto]?.find(([, reply]) => reply === type)?.[0]

export const isIcmpRequest = (proto: number, type: number): boolean =>
  pairs[proto]?.some(([request]) => request === type) ?? false

/** Zeek also pairs the messages of routers, neighbours and multicast listeners. */
const zeekPairs: Readonly<Record<number, ReadonlyArray<number>>> = {
  [protocols.icmp]: [9, 10],
  [protocols.icmpv6]: [130, 131, 133, 134, 135, 136, 144, 145]
}

/** Where a code would stand, Zeek gives the other type of such a pair. */
export const isPairedInZeek = (proto: number, type: number): boolean =>
  [...(pairs[proto]?.flat() ?? []), ...(zeekPairs[proto] ?? [])].includes(type)
