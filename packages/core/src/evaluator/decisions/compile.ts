import { AddressSet } from "../../base/addresses/AddressSet.js"
import { fqdnMatcher } from "../../base/addresses/fqdn.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Actor } from "../../records/actors.js"
import type { Capability } from "../../records/agents.js"
import type { Boundary } from "../../records/boundaries.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { ipListKind } from "../../records/ip-lists.js"
import { addressesOf } from "../../records/ip-ranges.js"
import {
  type DenyRule,
  type IpTablesRule,
  type Rule,
  type RuleSet,
  type RuleSetId,
  scopesOf
} from "../../records/rule-sets.js"
import { securityPrincipalKind } from "../../records/security-principals.js"
import { hasPorts, type Service, type ServiceId, serviceKind } from "../../records/services.js"
import { type VirtualServerId, virtualServerKind, vipPortOf } from "../../records/virtual-servers.js"
import { type VirtualService, type VirtualServiceId, virtualServiceKind } from "../../records/virtual-services.js"
import type { WorkloadId } from "../../records/workloads.js"
import { isTestedAtSource, needsOf } from "../meaning/capabilities.js"
import type { RuleAction } from "../meaning/precedence.js"
import { type RuleSide, type Scoped, wholeOrg } from "../meaning/scopes.js"
import { tunnelledFor } from "../meaning/secure-connect.js"
import { admits, type LabelSet, labelSetOf, type Selector, selectorOf } from "../meaning/selectors.js"
import { entriesOf, type Entry, entryOf } from "../meaning/traffic.js"

/** The record that a compiled rule came from. */
export type Origin =
  | { readonly kind: "sec_rule"; readonly rule: Rule; readonly ruleSet: RuleSet }
  | { readonly kind: "deny_rule"; readonly rule: DenyRule; readonly ruleSet: RuleSet }
  | { readonly kind: "ip_tables_rule"; readonly rule: IpTablesRule; readonly ruleSet: RuleSet }
  | { readonly kind: "enforcement_boundary"; readonly rule: Boundary; readonly ruleSet: null }

/** Its test is private, so that compiled rules can be compared as data. */
class NamePattern {
  readonly #test: (name: string) => boolean

  constructor(readonly pattern: string) {
    this.#test = fqdnMatcher(pattern)
  }

  matches(name: string): boolean {
    return this.#test(name)
  }
}

/** A party that is known only by address or name. It enforces nothing, so a rule on it acts at the other end alone. */
export interface Remote {
  readonly addresses: AddressSet
  /** Patterns for the name that the source looked up. They count only for a destination. */
  readonly fqdns: ReadonlyArray<NamePattern>
  /** Null for an IP list, which no scope narrows. */
  readonly labels: LabelSet | null
  /** The ports of a destination that brings its own. Null stands for those of the rule. */
  readonly entries: ReadonlyArray<Entry> | null
}

export interface CompiledVirtualService {
  readonly id: VirtualServiceId
  readonly labels: LabelSet
  readonly entries: ReadonlyArray<Entry>
  /** Peers see these addresses in the place of the bound workloads. */
  readonly overrides: Remote | null
  readonly serviceAddresses: ReadonlyArray<Remote>
}

export interface CompiledSide {
  /** Null when the side selects no workloads by label. */
  readonly selector: Selector | null
  readonly workloads: ReadonlySet<WorkloadId>
  /** Those that the side names, and those that its labels select. */
  readonly virtualServices: ReadonlyMap<VirtualServiceId, CompiledVirtualService>
  readonly virtualServers: ReadonlyArray<Remote & { readonly id: VirtualServerId }>
  /** Everything on this side that is matched by address or name. */
  readonly remotes: ReadonlyArray<Remote>
}

export interface CompiledRule extends Scoped {
  readonly origin: Origin
  /** A custom rule is handed to its providers as it is, and decides nothing. */
  readonly action: RuleAction | "custom"
  readonly providers: CompiledSide
  readonly consumers: CompiledSide
  readonly entries: ReadonlyArray<Entry>
  /** Null for a rule that any host can carry out. */
  readonly demands: Demands | null
}

/** What an allow rule asks of hosts, beyond matching packets. */
export interface Demands {
  readonly needs: ReadonlyArray<Capability>
  /** The consumers that are known only by address, and were left out because nothing there could meet the needs. */
  readonly unqualified: ReadonlyArray<Remote>
  /** Null unless the rule demands IPsec. Then it matches no plain address but these, and no name. */
  readonly tunnelled: AddressSet | null
  /** The parties of such a rule that are known by address or name, as it names them. */
  readonly named: Readonly<Record<RuleSide, ReadonlyArray<Remote>>>
  readonly programs: Service["windowsEgressServices"]
  /** SIDs. */
  readonly userGroups: ReadonlyArray<string>
}

const present = <A>(record: A | undefined, id: Stored["id"]): A => {
  if (record === undefined) throw new Error(`The policy refers to ${id}, which it lacks`)
  return record
}

const fqdnsOf = (patterns: ReadonlyArray<string>): Remote["fqdns"] =>
  patterns.map((pattern) => new NamePattern(pattern))

const compileVirtualService = (view: View, service: VirtualService): CompiledVirtualService => {
  const labels = labelSetOf(view, service.labels)
  const entries = entriesOf(view, service.service === null ? service.servicePorts : [service.service])
  const onPort = (port: number): Array<Entry> =>
    entries
      .filter(({ proto }) => proto === null || hasPorts(proto))
      .map((entry) => ({ ...entry, ports: { first: port, last: port } }))
  return {
    id: service.id,
    labels,
    entries,
    overrides:
      service.ipOverrides.length === 0
        ? null
        : { addresses: AddressSet.ofBlocks(service.ipOverrides), fqdns: [], labels, entries },
    serviceAddresses: service.serviceAddresses.map(({ ip, fqdn, port }) => ({
      addresses: AddressSet.ofBlocks(ip === null ? [] : [ip]),
      fqdns: fqdnsOf(fqdn === null ? [] : [fqdn]),
      labels,
      entries: port === null ? entries : onPort(port)
    }))
  }
}

/** `ams` makes plain labels beside it moot, but exclusions still narrow it. */
export const sideSelector = (view: View, actors: ReadonlyArray<Actor>): Selector | null => {
  const everyWorkload = actors.some((actor) => actor.actors === "ams")
  const entries = actors.filter(({ label, labelGroup }) => label !== undefined || labelGroup !== undefined)
  if (everyWorkload)
    return selectorOf(
      view,
      entries.filter(({ exclusion }) => exclusion)
    )
  return entries.length === 0 ? null : selectorOf(view, entries)
}

interface SideOptions {
  readonly resolveAs?: ReadonlyArray<"workloads" | "virtual_services">
  /** Names and extra service addresses count only among the providers. */
  readonly isDestination?: boolean
}

const sideCompiler = (view: View): ((actors: ReadonlyArray<Actor>, options?: SideOptions) => CompiledSide) => {
  const allServices = view
    .table(virtualServiceKind)
    .allLive()
    .map((service) => compileVirtualService(view, service))
  const servicesById = new Map(allServices.map((service) => [service.id, service]))

  const compile = (
    actors: ReadonlyArray<Actor>,
    { resolveAs = ["workloads"], isDestination = false }: SideOptions
  ): CompiledSide => {
    const selector = sideSelector(view, actors)
    const services = [
      ...actors.flatMap(({ virtualService: id }) => (id === undefined ? [] : present(servicesById.get(id), id))),
      ...(selector && resolveAs.includes("virtual_services")
        ? allServices.filter(({ labels }) => admits(selector, labels))
        : [])
    ]
    const ipLists = actors.flatMap(({ ipList: id }): Array<Remote> => {
      if (id === undefined) return []
      const list = present(view.table(ipListKind).get(id), id)
      const fqdns = fqdnsOf(isDestination ? list.fqdns.map(({ fqdn }) => fqdn) : [])
      return [{ addresses: addressesOf(list), fqdns, labels: null, entries: null }]
    })
    const virtualServers = actors.flatMap(({ virtualServer: id }) => {
      if (id === undefined) return []
      const server = present(view.table(virtualServerKind).get(id), id)
      const vip = vipPortOf(view, server)
      const entries = vip === undefined ? [] : [entryOf({ proto: vip.protocol, port: vip.port, toPort: null })]
      return [
        {
          id,
          addresses: AddressSet.ofBlocks(vip ? [vip.vip] : []),
          fqdns: [],
          labels: labelSetOf(view, server.labels),
          entries
        }
      ]
    })
    const serviceRemotes = services.flatMap(({ overrides, serviceAddresses }) => [
      ...(overrides === null ? [] : [overrides]),
      ...(isDestination ? serviceAddresses : [])
    ])
    return {
      selector: resolveAs.includes("workloads") ? selector : null,
      workloads: new Set(actors.flatMap(({ workload }) => workload ?? [])),
      virtualServices: new Map(services.map((service) => [service.id, service])),
      virtualServers,
      remotes: [...ipLists, ...virtualServers, ...serviceRemotes]
    }
  }

  // Many rules have the same side, such as all workloads or one role.
  const known = new Map<string, CompiledSide>()
  return (actors, options = {}) => ensure(known, JSON.stringify([actors, options]), () => compile(actors, options))
}

const counts = (record: Stored & { readonly enabled: boolean }): boolean => record.enabled && record.deletedAt === null

const demandsOf = (
  view: View,
  rule: Rule,
  { providers, consumers }: Record<RuleSide, CompiledSide>
): Demands | null => {
  const needs = needsOf(rule)
  if (needs.length === 0) return null
  return {
    needs,
    unqualified: needs.some(isTestedAtSource) ? consumers.remotes : [],
    tunnelled: tunnelledFor(view, needs),
    named: { providers: providers.remotes, consumers: consumers.remotes },
    programs: rule.egressServices.flatMap((id) => present(view.table(serviceKind).get(id), id).windowsEgressServices),
    userGroups: rule.consumingSecurityPrincipals.flatMap((id) => view.table(securityPrincipalKind).get(id)?.sid ?? [])
  }
}

/** What is left of some parties that are known by address, under a rule's demand for IPsec. */
export const remotesUnder = (demands: Demands | null, remotes: ReadonlyArray<Remote>): ReadonlyArray<Remote> => {
  const tunnelled = demands?.tunnelled
  if (!tunnelled) return remotes
  return remotes
    .map((remote) => ({ ...remote, addresses: remote.addresses.within(tunnelled), fqdns: [] }))
    .filter(({ addresses }) => addresses.ranges.length > 0)
}

const sideUnder = (demands: Demands | null, side: CompiledSide): CompiledSide =>
  demands?.tunnelled ? { ...side, remotes: remotesUnder(demands, side.remotes) } : side

type Parties = Pick<CompiledRule, "providers" | "consumers" | "entries"> & Partial<Pick<CompiledRule, "demands">>

export interface RuleSources {
  readonly ruleSets: ReadonlyArray<RuleSet>
  readonly boundaries: ReadonlyArray<Boundary>
}

/** Resolves the rules that count, with their groups, lists and services, into the form that decisions are made from. */
export function* compileRules(view: View, { ruleSets, boundaries }: RuleSources): Paced<Array<CompiledRule>> {
  const side = sideCompiler(view)
  const ofService = new Map<ServiceId, ReadonlyArray<Entry>>()
  // A service may have thousands of entries, and thousands of rules may name it.
  const entriesIn = ({ ingressServices }: Pick<Rule, "ingressServices">): ReadonlyArray<Entry> => {
    const [only] = ingressServices
    return ingressServices.length === 1 && typeof only === "number"
      ? ensure(ofService, only, () => entriesOf(view, ingressServices))
      : entriesOf(view, ingressServices)
  }
  const allowing = (rule: Rule): Parties => {
    const consumers = side(rule.consumers, { resolveAs: rule.resolveLabelsAs.consumers })
    const providers = side(rule.providers, { resolveAs: rule.resolveLabelsAs.providers, isDestination: true })
    const demands = demandsOf(view, rule, { providers, consumers })
    return {
      providers: sideUnder(demands, providers),
      consumers: demands?.unqualified.length ? { ...consumers, remotes: [] } : sideUnder(demands, consumers),
      entries: entriesIn(rule),
      demands
    }
  }
  const denying = (rule: DenyRule | Boundary): Parties => ({
    providers: side(rule.providers, { isDestination: true }),
    consumers: side(rule.consumers),
    entries: entriesIn(rule)
  })

  const rules: Array<CompiledRule> = []
  for (const ruleSet of ruleSets.filter(counts)) {
    const scopes = scopesOf(ruleSet).map((scope) => selectorOf(view, scope))
    for (const rule of ruleSet.rules.filter(counts)) {
      const origin = { kind: "sec_rule", rule, ruleSet } as const
      yield void rules.push(compiled(origin, "allow", scopes, !rule.unscopedConsumers, allowing(rule)))
    }
    for (const rule of ruleSet.denyRules.filter(counts)) {
      const [origin, action] = [{ kind: "deny_rule", rule, ruleSet }, rule.override ? "override_deny" : "deny"] as const
      yield void rules.push(compiled(origin, action, scopes, !rule.unscopedConsumers, denying(rule)))
    }
    for (const rule of ruleSet.ipTablesRules.filter(counts)) {
      const parties = { providers: side(rule.actors), consumers: side([]), entries: [] }
      yield void rules.push(compiled({ kind: "ip_tables_rule", rule, ruleSet }, "custom", scopes, true, parties))
    }
  }
  for (const rule of boundaries.filter(counts)) {
    const origin = { kind: "enforcement_boundary", rule, ruleSet: null } as const
    yield void rules.push(compiled(origin, "deny", wholeOrg, false, denying(rule)))
  }
  return rules
}

/** Every compiled rule is made here, so that all have one shape and the engine keeps the hot path monomorphic. */
const compiled = (
  origin: Origin,
  action: CompiledRule["action"],
  scopes: ReadonlyArray<Selector>,
  intraScope: boolean,
  { providers, consumers, entries, demands = null }: Parties
): CompiledRule => ({ origin, action, scopes, intraScope, providers, consumers, entries, demands })

/** Names a rule of any type, or a boundary. */
export interface RuleReference {
  readonly kind: Origin["kind"]
  readonly id: number
  /** Null for a boundary. */
  readonly ruleSet: RuleSetId | null
}

export const referenceToRule = ({ origin }: Pick<CompiledRule, "origin">): RuleReference => ({
  kind: origin.kind,
  id: origin.rule.id,
  ruleSet: origin.ruleSet?.id ?? null
})
