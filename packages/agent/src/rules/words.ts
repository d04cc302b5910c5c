import type { Family } from "../addresses.js"
import type { Direction } from "../outcomes.js"

export const ip: Readonly<Record<Family, string>> = { 4: "ip", 6: "ip6" }

export const opposite: Readonly<Record<Direction, Direction>> = { inbound: "outbound", outbound: "inbound" }

/** Where a packet that travels in this direction has the other end's address. */
export const peerField: Readonly<Record<Direction, string>> = { inbound: "saddr", outbound: "daddr" }

/** The packet that opens a TCP connection, and any other TCP packet. */
export const syn = "tcp flags & (syn | ack) == syn"
export const notSyn = "tcp flags & (syn | ack) != syn"

export const tcpOrUdp = "meta l4proto { 6, 17 }"

/** Linux gives clients the ports from here up, unless it is told otherwise. */
export const firstClientPort = 32_768

/** The bits of the conntrack label that the rules use. */
export const labels = { seen: 120, sawSyn: 121, reversed: 122 } as const

export const rule = (...words: ReadonlyArray<string>): string => words.filter((word) => word !== "").join(" ")

export const when = <A>(condition: boolean, ...items: ReadonlyArray<A>): ReadonlyArray<A> => (condition ? items : [])
