import { Either } from "effect"
import { familyOf, formatAddress, IpBlock, parseAddress, unmappedText } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import type { InvalidInput } from "../../base/errors.js"
import { list } from "../../base/schema/fields.js"
import { parse } from "../../base/schema/parse.js"
import type { Caller } from "./Caller.js"

/** Finds the address that a request came from, given its peer and its `X-Forwarded-For` header. */
type SourceFinder = (peer: string | undefined, forwardedFor: string | undefined) => string | null

const withoutPort = (hop: string): string => hop.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2")

const parseBlocks = parse(list(IpBlock))

/**
 * Each proxy appends the peer that it saw, so the header is believed from its end only as far as the hops are trusted.
 * When a trusted one names its peer by something other than an address, the source is unknown rather than that proxy.
 */
export const sourceFinder = (trustedProxies: ReadonlyArray<string>): Either.Either<SourceFinder, InvalidInput> =>
  Either.map(parseBlocks(trustedProxies), (blocks): SourceFinder => {
    const proxies = AddressSet.ofBlocks(blocks)
    return (peer, forwardedFor) => {
      if (peer === undefined) return null
      let source = unmappedText(peer)
      if (forwardedFor === undefined || blocks.length === 0) return source
      for (const hop of forwardedFor.split(",").reverse()) {
        const [near, far] = [parseAddress(source), parseAddress(withoutPort(hop.trim()))]
        if (near === undefined || !proxies.has(near)) break
        if (far === undefined) return null
        source = formatAddress(far)
      }
      return source
    }
  })

/** What failures are counted by. One IPv6 host commands a whole /64, so that counts as one source. */
export const sourceKey = ({ request }: Caller): string => {
  const address = parseAddress(request?.sourceIp ?? "")
  if (address === undefined) return "unknown"
  return formatAddress(familyOf(address) === 4 ? address : (address >> 64n) << 64n)
}
