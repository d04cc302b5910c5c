import type { IpList, Question, Traffic, Workload } from "@firebreak/core"
import { holderAmong } from "./holders.js"
import { byId, type World } from "./world.js"

/** A generated party goes by a name, and must go through `arbitraries.endOf` first. */
export type Party = Pick<Question["source"], "workload" | "address"> & { readonly name?: never }

export interface End {
  readonly workload: Workload | undefined
  readonly address: string | null
}

export interface Pair {
  readonly from: End
  readonly to: End
}

const digits = (parts: ReadonlyArray<string>, radix: number, width: number): string =>
  parts.map((part) => Number.parseInt(part, radix).toString(2).padStart(width, "0")).join("")

const spell = (text: string): string => {
  if (!text.includes(":")) return digits(text.split("."), 10, 8)
  // A URL rewrites any IPv6 address as groups of hex digits.
  const [head = "", tail = ""] = new URL(`http://[${text}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => digits(half.match(/\w+/g) ?? [], 16, 16))
  return head + tail.padStart(128 - head.length, "0")
}

const spelled = new Map<string, string>()

/** An address as 32 or 128 binary digits, which sort as the addresses do. Parsing is slow, so each is kept. */
const written = (text: string): string => {
  const known = spelled.get(text) ?? spell(text)
  spelled.set(text, known)
  return known
}

const mapped = `${"0".repeat(80)}${"1".repeat(16)}`

/** An IPv4-mapped address is the IPv4 address. */
const bits = (text: string): string => (written(text).startsWith(mapped) ? written(text).slice(96) : written(text))

/** The first and the last address of a block or a range. It is IPv4 if it is a part of the mapped ones, and not all. */
const boundsOf = (block: string, last: string | null): readonly [string, string] => {
  const [first = "", prefix] = block.split("/")
  const width = written(first).length
  const kept = written(first).slice(0, Number(prefix ?? width))
  const [low, high] = [kept.padEnd(width, "0"), last === null ? kept.padEnd(width, "1") : written(last)]
  const isIpv4 = [low, high].every((end) => end.length === 32 || end.startsWith(mapped))
  const isAllMapped = low === mapped.padEnd(128, "0") && high === mapped.padEnd(128, "1")
  return isIpv4 && !isAllMapped ? [low.slice(-32), high.slice(-32)] : [low, high]
}

const sameFamily = (a: string, b: string): boolean => bits(a).length === bits(b).length

/** `block` is an address or a CIDR block, or with `last` the start of a range. */
export const inBlock = (address: string | null, block: string, last: string | null = null): boolean => {
  if (address === null) return false
  const [low, high] = boundsOf(block, last)
  return bits(address).length === low.length && low <= bits(address) && bits(address) <= high
}

export const inList = (address: string | null, { ipRanges }: IpList): boolean => {
  const holding = ipRanges.filter(({ fromIp, toIp }) => inBlock(address, fromIp, toIp))
  return holding.length > 0 && !holding.some((range) => range.exclusion)
}

/** The subnets of the addresses that count, but for those wider than an IPv4 /16 or an IPv6 /48. */
export const subnetsOf = ({ interfaces, ignoredInterfaceNames, addresses }: Workload): Array<string> =>
  interfaces.flatMap(({ name, address, cidrBlock }) => {
    if (address === null || cidrBlock === null || ignoredInterfaceNames.includes(name)) return []
    const hostBits = written(address).length - cidrBlock
    const counts = addresses.some((held) => inBlock(address, held.address))
    return counts && hostBits <= (bits(address).length === 32 ? 16 : 80) ? `${address}/${cidrBlock}` : []
  })

export const hasName = ({ fqdn }: Traffic, pattern: string): boolean => {
  const expression = pattern.replace(/\.$/, "").replaceAll(".", "\\.").replaceAll("*", "[^.]*")
  return fqdn !== undefined && new RegExp(`^${expression}\\.?$`, "i").test(fqdn)
}

/** The ends that a party may stand for. */
const endsOf = (world: World, { workload: id, address }: Party): Array<End> => {
  if (id !== undefined) {
    const workload = byId(world.workloads, id)
    const addresses = address === undefined ? workload.addresses.map((held) => held.address) : [address]
    return (addresses.length > 0 ? addresses : [null]).map((address) => ({ workload, address }))
  }
  if (address === undefined) throw new TypeError("A party needs a workload or an address")
  const claims = world.workloads.flatMap((workload) =>
    workload.addresses.filter((held) => inBlock(address, held.address)).map((held) => ({ workload, ...held }))
  )
  return [{ workload: holderAmong(claims), address }]
}

export const pairsOf = (world: World, source: Party, destination: Party): Array<Pair> =>
  endsOf(world, source).flatMap((from) => endsOf(world, destination).map((to) => ({ from, to })))

export const routable = (pairs: ReadonlyArray<Pair>): ReadonlyArray<Pair> => {
  const possible = pairs.filter(({ from, to }) => !from.address || !to.address || sameFamily(from.address, to.address))
  return possible.length > 0 ? possible : pairs
}
