import { Schema } from "effect"
import ipaddr from "ipaddr.js"

/** An IP address as a number. IPv6 is shifted far above IPv4, so that no range spans both and they never match. */
export type Address = bigint

/** The addresses from `first` to `last`, both included. */
export interface Range {
  readonly first: Address
  readonly last: Address
}

const ipv6Base = 1n << 128n

export const familyOf = (address: Address): 4 | 6 => (address < ipv6Base ? 4 : 6)

const octet = String.raw`(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
const dottedQuad = new RegExp(`^${[octet, octet, octet, octet].join("\\.")}$`)

/** Only the plain spellings count. Octal, hexadecimal and short IPv4 forms mean different hosts to different tools. */
export const parseAddress = (text: string): Address | undefined => {
  if (text.length > 45) return undefined
  if (!text.includes(":")) {
    const match = dottedQuad.exec(text)
    if (match === null) return undefined
    return BigInt(((Number(match[1]) * 256 + Number(match[2])) * 256 + Number(match[3])) * 256 + Number(match[4]))
  }
  if (text.includes("%") || !ipaddr.IPv6.isValid(text)) return undefined
  const dotted = text.lastIndexOf(":") + 1
  if (text.includes(".")) {
    // ipaddr.js reads `::1.2.3.4` as `::ffff:1.2.3.4`, so a dotted tail is taken apart here.
    const [head, tail] = [parseAddress(`${text.slice(0, dotted)}0:0`), parseAddress(text.slice(dotted))]
    return head === undefined || tail === undefined ? undefined : head + tail
  }
  return ipv6Base + ipaddr.IPv6.parse(text).parts.reduce((sum, part) => (sum << 16n) + BigInt(part), 0n)
}

/** The canonical text of an address. */
export const formatAddress = (address: Address): string => {
  if (familyOf(address) === 4) {
    const bits = Number(address)
    return `${bits >>> 24}.${(bits >>> 16) & 255}.${(bits >>> 8) & 255}.${bits & 255}`
  }
  const bytes = Array.from({ length: 16 }, (_, index) => Number((address >> BigInt(8 * (15 - index))) & 255n))
  return ipaddr.fromByteArray(bytes).toString()
}

export const bitsOf = (address: Address): 32 | 128 => (familyOf(address) === 4 ? 32 : 128)

/** The range of one address or of a CIDR block, whose host bits are ignored. */
export const parseBlock = (text: string): (Range & { readonly prefix: number }) | undefined => {
  const [, host = "", digits] = /^([^/]+)(?:\/(0|[1-9]\d{0,2}))?$/.exec(text) ?? []
  const address = parseAddress(host)
  if (address === undefined) return undefined
  const prefix = digits === undefined ? bitsOf(address) : Number(digits)
  if (prefix > bitsOf(address)) return undefined
  const hostMask = (1n << BigInt(bitsOf(address) - prefix)) - 1n
  return { first: address & ~hostMask, last: address | hostMask, prefix }
}

export const IpAddress = Schema.String.pipe(
  Schema.filter((text) => parseAddress(text) !== undefined, {
    description: "an IPv4 or IPv6 address, without a prefix",
    jsonSchema: {}
  })
)

export const IpBlock = Schema.String.pipe(
  Schema.filter((text) => parseBlock(text) !== undefined, {
    description: "an IPv4 or IPv6 address or CIDR block",
    jsonSchema: {}
  })
)
