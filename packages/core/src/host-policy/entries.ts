import { type Address, bitsOf, formatAddress, type Range } from "../addresses/address.js"
import { AddressSet } from "../addresses/AddressSet.js"
import type { CompiledRule } from "../decisions/compile.js"
import type { Entry } from "../decisions/ports.js"
import { hashSecret as sha256 } from "../users/secrets.js"
import type { HostAddressSet, HostEntry, HostService, SourceRule } from "./model.js"

export const digestOf = (content: unknown): string => sha256(JSON.stringify(content))

export const everywhere = AddressSet.ofBlocks(["0.0.0.0/0", "::/0"])

const nowhere = AddressSet.of([])

export const setOf = (addresses: Iterable<Address>): AddressSet =>
  AddressSet.of(Array.from(addresses, (address) => ({ first: address, last: address })))

export const unionOf = (sets: ReadonlyArray<AddressSet>): AddressSet => {
  const [only, ...others] = new Set(sets.filter(({ ranges }) => ranges.length > 0))
  if (only === undefined) return nowhere
  if (others.length === 0) return only
  // `flatMap` takes several times as long.
  const all = [...only.ranges]
  for (const { ranges } of others) for (const range of ranges) all.push(range)
  return AddressSet.of(all)
}

const formatRange = ({ first, last }: Range): string => {
  if (first === last) return formatAddress(first)
  const hostMask = last - first
  const isBlock = (hostMask & (hostMask + 1n)) === 0n && (first & hostMask) === 0n
  return isBlock
    ? `${formatAddress(first)}/${bitsOf(first) - hostMask.toString(2).length}`
    : `${formatAddress(first)}-${formatAddress(last)}`
}

const written = new WeakMap<AddressSet, HostAddressSet>()

const writeSet = (set: AddressSet): HostAddressSet => {
  let text = written.get(set)
  if (text === undefined) {
    const addresses = set.ranges.map(formatRange)
    written.set(set, (text = { id: digestOf(addresses).slice(0, 32), addresses }))
  }
  return text
}

const serviceOf = ({ proto, ports, icmpType, icmpCode, windows }: Entry): HostService => ({
  proto,
  port: ports?.first ?? null,
  toPort: ports?.last ?? null,
  icmpType,
  icmpCode,
  processName: windows?.processName ?? null,
  windowsServiceName: windows?.serviceName ?? null
})

export const sourceOf = ({ origin }: CompiledRule): SourceRule => ({
  kind: origin.kind,
  id: origin.rule.id,
  ruleSet: origin.ruleSet?.id ?? null
})

/** Some traffic with some peers. */
export interface Opening {
  readonly addresses: AddressSet
  readonly fqdns?: ReadonlyArray<string>
  readonly entries: ReadonlyArray<Entry>
}

/** An entry together with the address set that it names. */
export interface Line {
  readonly entry: HostEntry
  readonly set: HostAddressSet
  /** The entry names its set by a hash, so this covers the addresses without reading them again. */
  readonly digest: string
}

/** The entries for what one rule opens or closes, or for essential traffic when the rule is null. */
export const linesOf = (rule: CompiledRule | null, openings: ReadonlyArray<Opening>): Array<Line> => {
  const action = rule?.action ?? "essential"
  if (action === "custom") return []
  const flags = rule?.origin.kind === "sec_rule" ? rule.origin.rule : undefined
  return openings
    .filter(({ addresses, entries }) => addresses.ranges.length > 0 && entries.length > 0)
    .map(({ addresses, fqdns = [], entries }) => {
      const set = writeSet(addresses)
      const entry = {
        action,
        rule: rule && sourceOf(rule),
        addressSet: set.id,
        fqdns,
        services: entries.map(serviceOf),
        stateless: flags?.stateless ?? false,
        secConnect: flags?.secConnect ?? false,
        machineAuth: flags?.machineAuth ?? false,
        useWorkloadSubnets: flags?.useWorkloadSubnets ?? []
      } as const
      return { entry, set, digest: digestOf(entry).slice(0, 32) }
    })
}

export const distinctSets = (sets: ReadonlyArray<HostAddressSet>): Array<HostAddressSet> => [
  ...new Map(sets.map((set) => [set.id, set])).values()
]
