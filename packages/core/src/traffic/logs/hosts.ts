import { AddressSet } from "../../base/addresses/AddressSet.js"
import { familyOf, formatAddress, parseAddress } from "../../base/addresses/address.js"
import { ensure } from "../../base/runtime/ensure.js"
import { hashOfText } from "./RecentTable.js"

/** An address, with what the readers ask of it for each line worked out once. */
export interface Host {
  /** The canonical text, by which hosts are compared. */
  readonly ip: string
  readonly hash: number
  readonly isIpv6: boolean
  /** A multicast group or the broadcast address, which only ever receives. */
  readonly isGroup: boolean
  /** The name by which the log gives it, if it does. */
  readonly name: string | undefined
  /** The times at which the address changed hands. */
  readonly handovers: ReadonlyArray<number>
}

const never: ReadonlyArray<number> = []

export const noHost: Host = { ip: "", hash: 0, isIpv6: false, isGroup: false, name: undefined, handovers: never }

/** Whether the address was in the same hands at two times. */
export const isSameTerm = ({ handovers }: Host, one: number, other: number): boolean => {
  for (const seconds of handovers) if (one < seconds !== other < seconds) return false
  return true
}

/** Gives the address of a host that a file names. */
export type Resolver = (name: string) => string | undefined

/** Gives the times at which an address changed hands. */
export type Handovers = (ip: string) => ReadonlyArray<number> | undefined

const groups = AddressSet.ofBlocks(["224.0.0.0/4", "255.255.255.255", "ff00::/8"])

const hostAt = (text: string, name: string | undefined, handoversOf?: Handovers): Host | undefined => {
  const address = parseAddress(text)
  if (address === undefined) return undefined
  const ip = formatAddress(address)
  const handovers = handoversOf?.(ip) ?? never
  return { ip, hash: hashOfText(ip), isIpv6: familyOf(address) === 6, isGroup: groups.has(address), name, handovers }
}

/** Whether text that is no address could be a host's name. */
export const isName = (text: string): boolean => /\p{L}/u.test(text) && !/[:/]/.test(text)

/** The 32 bits of an IPv4 address in its usual spelling. A map finds them several times faster than new text. */
const bitsOf = (text: string): number | undefined => {
  let [bits, octet, dots] = [0, -1, 0]
  for (let index = 0; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 48
    if (digit === -2 && octet >= 0) {
      bits = (bits << 8) | octet
      octet = -1
      dots++
    } else if (digit < 0 || digit > 9 || octet === 0 || (octet = Math.max(octet, 0) * 10 + digit) > 255) {
      return undefined
    }
  }
  return dots === 3 && octet >= 0 ? (bits << 8) | octet : undefined
}

const mostRemembered = 100_000

/** Reads an address or a name. */
export const hostReader = (resolve?: Resolver, handoversOf?: Handovers): ((text: string) => Host | undefined) => {
  const known = new Map<string | number, Host>()
  return (text) => {
    const bits = bitsOf(text)
    const held = known.get(bits ?? text)
    if (held !== undefined) return held
    // A substring keeps the whole of the text that it was cut from in memory, so what is kept is a copy.
    const copy = (): string => text.split("").join("")
    const host =
      hostAt(text, undefined, handoversOf) ??
      (isName(text) ? hostAt(resolve?.(text) ?? "", copy(), handoversOf) : undefined)
    if (host === undefined) return undefined
    if (known.size >= mostRemembered) known.clear()
    known.set(bits ?? host.name ?? copy(), host)
    return host
  }
}

export interface NamedHost {
  readonly name?: string | null | undefined
  readonly hostname?: string | null | undefined
  readonly addresses: ReadonlyArray<string>
}

/**
 * Finds a host by its hostname, the first part of that, or its name, in any case. It gives the first IPv4 address, or
 * failing that the first of any. A name that fits hosts with different addresses gives none, in whichever way it fits each,
 * so that nobody gets another host's flows by naming a workload after it.
 */
export const addressByName = (hosts: Iterable<NamedHost>): Resolver => {
  const known = new Map<string, Set<string | undefined>>()
  for (const { name, hostname, addresses } of hosts) {
    const address = addresses.find((text) => !text.includes(":")) ?? addresses[0]
    for (const text of [hostname, name, /^(?!\d+\.)[^.]+/.exec(hostname ?? "")?.[0]]) {
      if (text) ensure(known, text.toLowerCase(), () => new Set()).add(address)
    }
  }
  return (name) => {
    const [address, ...others] = known.get(name.toLowerCase().replace(/\.$/, "")) ?? []
    return others.length === 0 ? address : undefined
  }
}
