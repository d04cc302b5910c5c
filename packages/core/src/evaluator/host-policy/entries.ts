import { AddressSet } from "../../base/addresses/AddressSet.js"
import { shortDigestOf, summableDigestOf } from "../../base/digests.js"
import { derived } from "../../base/runtime/derived.js"
import { type CompiledRule, referenceToRule } from "../decisions/compile.js"
import type { Opening } from "../meaning/essential.js"
import type { RuleSide } from "../meaning/scopes.js"
import type { Entry } from "../meaning/traffic.js"
import { writeSet } from "./address-sets.js"
import type { HostAddressSet, HostEntry, HostService } from "./model.js"

const serviceOf = ({ proto, ports, icmpType, icmpCode, windows }: Entry): HostService => ({
  proto,
  port: ports?.first ?? null,
  toPort: ports?.last ?? null,
  icmpType,
  icmpCode,
  processName: windows?.processName ?? null,
  windowsServiceName: windows?.serviceName ?? null
})

const servicesOf = derived((entries: ReadonlyArray<Entry>) => entries.map(serviceOf))

/** An entry together with the address set that it names. */
export interface HostLine {
  readonly entry: HostEntry
  readonly set: HostAddressSet
  /** The entry names its set by a hash, so this covers the addresses without reading them again. */
  readonly digest: bigint
}

/** Some traffic with some peers. With `isForOpenConnections`, they may open no new one. */
export interface RuleOpening extends Opening {
  readonly isForOpenConnections?: boolean
}

const demandsOn = ({ demands }: CompiledRule): Pick<HostEntry, "networkType" | "egressServices" | "userGroups"> => ({
  ...(demands?.needs.includes("network_type") && { networkType: "non_brn" }),
  ...(demands?.needs.includes("egress_services") && {
    egressServices: demands.programs.map(({ processName, serviceName }) => ({
      processName: processName?.toLowerCase() || null,
      windowsServiceName: serviceName?.toLowerCase() || null
    }))
  }),
  ...(demands?.needs.includes("user_groups") && { userGroups: demands.userGroups })
})

export const isEmpty = ({ addresses, entries }: Opening): boolean =>
  addresses.ranges.length === 0 || entries.length === 0

export const hostEntryOf = (
  action: HostEntry["action"],
  { addresses, fqdns = [], entries }: Opening,
  rule: CompiledRule | null = null
): Omit<HostLine, "digest"> => {
  const set = writeSet(addresses)
  const flags = rule?.origin.kind === "sec_rule" ? rule.origin.rule : undefined
  const entry = {
    action,
    rule: rule && referenceToRule(rule),
    addressSet: set.id,
    fqdns,
    services: servicesOf(entries),
    stateless: flags?.stateless ?? false,
    secConnect: flags?.secConnect ?? false,
    machineAuth: flags?.machineAuth ?? false,
    useWorkloadSubnets: flags?.useWorkloadSubnets ?? [],
    ...(rule && demandsOn(rule))
  }
  return { entry, set }
}

/** A rule with many scopes gives many entries that differ only in their addresses, so the rest is hashed once. */
const commonDigestOf = derived((rule: CompiledRule) =>
  derived((entries: ReadonlyArray<Entry>) =>
    shortDigestOf(hostEntryOf("allow", { addresses: AddressSet.empty, entries }, rule).entry)
  )
)

/** The entries for what one rule opens or closes. */
export const hostLinesOf = (
  rule: CompiledRule,
  side: RuleSide,
  openings: ReadonlyArray<RuleOpening>
): Array<HostLine> => {
  const { action } = rule
  const lines: Array<HostLine> = []
  for (const opening of openings) {
    if (action === "custom" || isEmpty(opening)) continue
    const { entry, set } = hostEntryOf(opening.isForOpenConnections ? "allow_open" : action, opening, rule)
    const digest = summableDigestOf([commonDigestOf(rule)(opening.entries), side, entry.action, set.id, ...entry.fqdns])
    lines.push({ entry, set, digest })
  }
  return lines
}
