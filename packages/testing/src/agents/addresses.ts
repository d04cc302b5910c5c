// Addresses as a simulated host reads them. It shares no code with the engine, so that it can be held against it.
import ipaddr from "ipaddr.js"

type Address = ipaddr.IPv4 | ipaddr.IPv6

export const isAddress = (text: string): boolean =>
  ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text)

/** ipaddr.js takes `::1.2.3.4` for a mapped address, so a URL spells IPv6 in hexadecimal first. */
const written = (text: string): Address =>
  ipaddr.parse(text.includes(":") ? new URL(`http://[${text.replace(/%.*/, "")}]`).hostname.slice(1, -1) : text)

/** An address as packets carry it. An IPv6 address has many spellings, and a mapped one is sent as IPv4. */
export const canonical = (text: string): string =>
  ipaddr.IPv6.isValid(text) ? ipaddr.process(written(text).toString()).toString() : text

export const familyOf = (text: string): "ipv4" | "ipv6" => (canonical(text).includes(":") ? "ipv6" : "ipv4")

/** The first digit is the address's length, so that a block such as ::/0 holds no IPv4 address. */
const numberOf = (text: string): bigint => {
  const bytes = written(text).toByteArray()
  return bytes.reduce((sum, byte) => (sum << 8n) + BigInt(byte), BigInt(bytes.length))
}

const rangeOf = (item: string): readonly [first: bigint, last: bigint] => {
  const [first = "", rest = first] = item.split(/[/-]/)
  if (!item.includes("/")) return [numberOf(first), numberOf(rest)]
  const hostMask = (1n << BigInt((first.includes(":") ? 128 : 32) - Number(rest))) - 1n
  return [numberOf(first) & ~hostMask, numberOf(first) | hostMask]
}

/** The test of whether an address is among some addresses, blocks and ranges. */
export const among = (items: ReadonlyArray<string>): ((address: string) => boolean) => {
  const ranges = items.map(rangeOf)
  return (address) => {
    if (!isAddress(address)) return false
    const sent = numberOf(canonical(address))
    return ranges.some(([first, last]) => first <= sent && sent <= last)
  }
}
