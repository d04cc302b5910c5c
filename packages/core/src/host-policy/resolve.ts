import { Array as Arr, Effect } from "effect"
import type { AddressSet } from "../addresses/AddressSet.js"
import type { View } from "../catalog/View.js"
import type { CompiledRule } from "../decisions/compile.js"
import { type Identity, type Part, reaches, type Route } from "../decisions/Identity.js"
import { type Policy, policyOf } from "../decisions/Policy.js"
import type { Entry } from "../decisions/ports.js"
import type { LabelSet } from "../decisions/selectors.js"
import { isInScopes } from "../firewall-settings/scopes.js"
import { atOnce, paced } from "../runtime/paced.js"
import type { Workload } from "../workloads/model.js"
import { Directory, type Role, scopeKey } from "./Directory.js"
import { digestOf, distinctSets, everywhere, type Line, linesOf, type Opening, sourceOf, unionOf } from "./entries.js"
import type { HostRules } from "./model.js"

const precedence = ["override_deny", "allow", "deny"] as const

/** The source cannot see the program at the other end, so it tests only the protocol and the port. */
const asPacket = (entry: Entry): Entry => ({ ...entry, windows: null })

const applyTo = ({ traits }: Identity, entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> =>
  traits.isWindows ? entries : entries.filter(({ windows }) => windows === null)

const groupBy = <K, A>(items: Iterable<A>, keyOf: (item: A) => K): Map<K, Array<A>> => {
  const groups = new Map<K, Array<A>>()
  for (const item of items) if (groups.get(keyOf(item))?.push(item) === undefined) groups.set(keyOf(item), [item])
  return groups
}

/** What was worked out for the far side of each rule, for as long as that side stays the same. */
class PeerCache<A> {
  private readonly byRule = new Map<CompiledRule, { readonly changedAt: number; readonly byScope: Map<string, A> }>()

  constructor(
    private readonly directory: Directory,
    private readonly farSide: Role
  ) {}

  get({ rule, labels }: Part, derive: () => A): A {
    const changedAt = this.directory.changedAt(rule, this.farSide)
    let known = this.byRule.get(rule)
    if (known?.changedAt !== changedAt) this.byRule.set(rule, (known = { changedAt, byScope: new Map() }))
    const key = scopeKey(rule, labels)
    const value = known.byScope.get(key) ?? derive()
    known.byScope.set(key, value)
    return value
  }
}

/** Turns the rules of each identity into addresses, and does so again only when one of its peers has changed. */
class Resolver {
  readonly directory: Directory
  private readonly consumers: PeerCache<AddressSet>
  private readonly providers: PeerCache<ReadonlyArray<Line>>
  private readonly resolved = new Map<Identity, { readonly generation: number; readonly rules: HostRules }>()

  constructor(private readonly policy: Policy) {
    this.directory = new Directory(policy.rules)
    this.consumers = new PeerCache(this.directory, "consumes")
    this.providers = new PeerCache(this.directory, "provides")
  }

  rulesOf(view: View, workload: Workload): HostRules {
    if (!this.directory.isAt(view)) atOnce(this.directory.follow(view))
    const { generation } = this.directory
    const identity = this.policy.identityOf(view, workload)
    const known = this.resolved.get(identity)
    if (known?.generation === generation) return known.rules
    const rules =
      known !== undefined && !this.hasChanged(identity, known.generation)
        ? known.rules
        : this.resolve(identity, isInScopes(view, "blockedConnectionRejectScopes", workload.labels))
    this.resolved.set(identity, { generation, rules })
    return rules
  }

  private hasChanged({ provides, consumes }: Identity, since: number): boolean {
    return (
      provides.some(({ rule }) => this.directory.changedAt(rule, "consumes") > since) ||
      consumes.some(({ rule }) => this.directory.changedAt(rule, "provides") > since)
    )
  }

  private resolve(identity: Identity, rejects: boolean): HostRules {
    const provided = groupBy(identity.provides, ({ rule }) => rule)
    const consumed = groupBy(identity.consumes, ({ rule }) => rule)
    const routes = groupBy(identity.routes.all, ({ rule }) => rule)
    const inbound = this.inOrder(provided, (rule, part) =>
      linesOf(rule, [{ addresses: this.consumersOf(part), entries: applyTo(identity, part.entries) }])
    )
    const outbound = this.inOrder(consumed, (rule, part) => [
      ...this.providersOf(part),
      ...linesOf(rule, this.remotesOf(routes.get(rule) ?? []))
    ])
    const content = {
      blockedConnectionAction: rejects ? "reject" : "drop",
      inbound: inbound.map(({ entry }) => entry),
      outbound: outbound.map(({ entry }) => entry),
      ipTablesRules: this.policy.inOrder(new Set(provided.keys())).flatMap((rule) => {
        if (rule.origin.kind !== "ip_tables_rule") return []
        const { ipVersion, statements } = rule.origin.rule
        return { rule: sourceOf(rule), ipVersion, statements }
      })
    } as const
    // The entries name their address sets by hash, so the digest covers the addresses without reading them again.
    const addressSets = distinctSets([...inbound, ...outbound].map(({ set }) => set))
    return { digest: digestOf(content), ...content, addressSets }
  }

  private inOrder(
    parts: ReadonlyMap<CompiledRule, ReadonlyArray<Part>>,
    linesFor: (rule: CompiledRule, part: Part) => ReadonlyArray<Line>
  ): Array<Line> {
    const rules = this.policy.inOrder(new Set(parts.keys()))
    return precedence
      .flatMap((action) => rules.filter((rule) => rule.action === action))
      .flatMap((rule) => {
        const all = (parts.get(rule) ?? []).map((part) => linesFor(rule, part))
        // A host that is on one side of a rule in several ways may be given the same entry by each.
        const keyed = (line: Line): [string, Line] => [JSON.stringify(line.entry), line]
        return all.length === 1 ? all.flat() : [...new Map(all.flat().map(keyed)).values()]
      })
  }

  private consumersOf(provider: Part): AddressSet {
    const { rule } = provider
    const admitted = (labels: LabelSet | null): boolean => labels === null || reaches(rule, labels, provider.labels)
    return this.consumers.get(provider, () =>
      unionOf([
        ...this.directory
          .membersOf(rule, "consumes")
          .flatMap(({ group, part }) => (admitted(part.labels) ? group.seenBy(rule) : [])),
        ...rule.consumers.remotes.flatMap(({ addresses, labels }) => (admitted(labels) ? addresses : []))
      ])
    )
  }

  /** Providers differ in their ports, through virtual services and Windows entries, so each list of ports is an entry. */
  private providersOf(consumer: Part): ReadonlyArray<Line> {
    const { rule } = consumer
    return this.providers.get(consumer, () => {
      const offers = this.directory
        .membersOf(rule, "provides")
        .filter(({ part }) => reaches(rule, consumer.labels, part.labels))
        .map(({ group, part }) => ({ group, entries: applyTo(group.identity, part.entries).map(asPacket) }))
      // The order must not depend on which provider was seen first, or two servers would disagree on the digest.
      const openings = Object.entries(Arr.groupBy(offers, ({ entries }) => JSON.stringify(entries)))
        .toSorted(([a], [b]) => (a < b ? -1 : 1))
        .map(([, same]) => ({
          addresses: unionOf(same.map(({ group }) => group.seenBy(rule))),
          entries: same[0].entries
        }))
      return linesOf(rule, openings)
    })
  }

  private remotesOf(routes: ReadonlyArray<Route>): Array<Opening> {
    return [...groupBy(routes, ({ remote }) => remote)].flatMap(([remote, toRemote]) => {
      const fqdns = remote.fqdns.map(({ pattern }) => pattern)
      const opening = (addresses: AddressSet, named: AddressSet, entries: ReadonlyArray<Entry>): Array<Opening> => [
        { addresses, entries },
        ...(fqdns.length > 0 ? [{ addresses: named, fqdns, entries }] : [])
      ]
      const entries = [...new Set(toRemote.map(({ entry }) => entry))]
      const [anywhere, onWindows] = Arr.partition(entries, ({ windows }) => windows !== null)
      const plain = opening(remote.addresses, everywhere, anywhere)
      if (onWindows.length === 0) return plain
      const { windows } = this.directory
      return [
        ...plain,
        ...opening(windows.without(windows.without(remote.addresses)), windows, onWindows.map(asPacket))
      ]
    })
  }
}

const resolvers = new WeakMap<Policy, Resolver>()

const resolverOf = (provisioned: View): Resolver => {
  const policy = policyOf(provisioned)
  let resolver = resolvers.get(policy)
  if (resolver === undefined) resolvers.set(policy, (resolver = new Resolver(policy)))
  return resolver
}

/** The active policy's rules for one workload. Hosts of one identity are given the same object. */
export const currentRulesOf = ({ provisioned }: View, workload: Workload): HostRules =>
  resolverOf(provisioned).rulesOf(provisioned, workload)

/** The first host after a provision needs every workload looked at. This does so without holding other requests up. */
export const prepareRules = ({ provisioned }: View): Effect.Effect<void> =>
  Effect.suspend(() => {
    const { directory } = resolverOf(provisioned)
    return directory.isAt(provisioned) ? Effect.void : paced(() => directory.follow(provisioned))
  })
