/**
 * Turns the active policy into the list of entries that a host's firewall holds.
 *
 * 1. A host's identity says which rules it provides and consumes. Each of those is a `Section`, in order of precedence.
 * 2. A section is filled with the addresses on the rule's far side, which come from the `Directory`. Hosts in the same
 *    copies of a rule share those addresses, and hosts of one identity share the whole list.
 * 3. When a workload changes, the directory names the rules whose addresses it touches. Their sections are emptied, and
 *    are filled again when a host next asks. All other sections stand.
 *
 * A provision makes a new `Policy`, and with it a new resolver.
 */
import { Array as Arr, type Effect, Iterable } from "effect"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { digestOf } from "../../base/digests.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import { atOnce, type Paced, paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { managedIndex, type Workload, workloadKind } from "../../records/workloads.js"
import { type CompiledRule, referenceToRule, type Remote } from "../decisions/compile.js"
import { type Identity, type RulePart, remotesReached } from "../decisions/Identity.js"
import { type Policy, policyOf, preparePolicy } from "../decisions/Policy.js"
import { isInScopes } from "../firewall-scopes.js"
import { dnsQueries, type Opening } from "../meaning/essential.js"
import { ruleActions } from "../meaning/precedence.js"
import { type RuleSide, ruleSides, scopeKey, shareCopy } from "../meaning/scopes.js"
import type { LabelSet } from "../meaning/selectors.js"
import { actsAtSource, appliesTo, type Entry, overlaps } from "../meaning/traffic.js"
import { distinctSets } from "./address-sets.js"
import { Directory, type GroupPart } from "./Directory.js"
import { type HostLine, hostLinesOf, type RuleOpening } from "./entries.js"
import type { HostRules } from "./model.js"

/** The source cannot see the program at the other end, so it tests only the protocol and the port. */
const asPacket = (entry: Entry): Entry => ({ ...entry, windows: null })

const isForAnyHost = (entry: Entry): boolean => appliesTo(entry, false)

/** Where all of them apply, the answer is the very list that was given. */
const applyTo = ({ traits }: Identity, entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> =>
  traits.isWindows || entries.every(isForAnyHost) ? entries : entries.filter(isForAnyHost)

const atSource = (rule: CompiledRule, entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> =>
  entries.every((entry) => actsAtSource(entry, rule)) ? entries : entries.filter((entry) => actsAtSource(entry, rule))

/** The lines that let one rule's consumers in, for a provider with these ports. */
type InboundLines = (entries: ReadonlyArray<Entry>) => ReadonlyArray<HostLine>

/** The rules of one identity, while all of its sections are current. */
interface Holder {
  rules: HostRules | undefined
}

/** The entries that one rule gives one identity in one direction. */
interface Section {
  readonly side: RuleSide
  readonly rule: CompiledRule
  readonly parts: ReadonlyArray<RulePart>
  readonly holder: Holder
  lines: ReadonlyArray<HostLine> | undefined
}

const overridesDns = ({ side, rule }: Section): boolean =>
  side === "consumers" &&
  rule.action === "override_deny" &&
  rule.entries.some((entry) => dnsQueries.some((query) => overlaps(entry, query)))

type BlockAction = HostRules["blockedConnectionAction"]

interface Resolved {
  readonly identity: Identity
  readonly settings: Pick<HostRules, "blockedConnectionAction" | "ipTablesRules"> &
    Partial<Pick<HostRules, "restrictions" | "withheldRules">>
  /** In order of precedence. */
  readonly sections: ReadonlyArray<Section>
  readonly holder: Holder
}

/** What was worked out from the far side of each rule, for as long as that side stays the same. */
class PeerCache<A> {
  private readonly byRule = new Map<CompiledRule, Map<string, A>>()
  private readonly readers = new Map<CompiledRule, Array<Section>>()

  get({ rule, labels }: RulePart, derive: () => A): A {
    const byScope = ensure(this.byRule, rule, () => new Map<string, A>())
    return ensure(byScope, scopeKey(rule, labels), derive)
  }

  addReader(section: Section): void {
    ensure(this.readers, section.rule, () => []).push(section)
  }

  /** Its readers let go at once. If each waited to be asked again, each could be left with its own copy of a long set. */
  forget(rule: CompiledRule): void {
    for (const section of this.readers.get(rule) ?? []) section.holder.rules = section.lines = undefined
    this.readers.delete(rule)
    this.byRule.delete(rule)
  }
}

const rulesIn = ({ settings, sections }: Resolved): HostRules => {
  const lines: Record<RuleSide, Array<HostLine>> = { providers: [], consumers: [] }
  for (const section of sections) lines[section.side].push(...(section.lines ?? []))
  const { providers: inbound, consumers: outbound } = lines
  return {
    digest: digestOf([settings, ...[inbound, outbound].map((side) => side.map(({ digest }) => digest).join(""))]),
    restrictions: [],
    withheldRules: [],
    ...settings,
    inbound: inbound.map(({ entry }) => entry),
    outbound: outbound.map(({ entry }) => entry),
    addressSets: distinctSets([...inbound, ...outbound].map(({ set }) => set))
  }
}

/** The rules with the longest address sets are in most hosts' policies, so a few hosts take in nearly all of them. */
const sampleHosts = 20

class Resolver {
  private readonly directory: Directory
  private readonly consumers = new PeerCache<InboundLines>()
  private readonly providers = new PeerCache<ReadonlyArray<HostLine>>()
  /** The firewall settings may test labels that no rule does, so an identity's hosts can differ in how they block. */
  private readonly resolved: Record<BlockAction, Map<Identity, Resolved>> = { drop: new Map(), reject: new Map() }
  private isSampled = false

  constructor(private readonly policy: Policy) {
    this.directory = new Directory(policy.rules, (rule, side) =>
      (side === "providers" ? this.providers : this.consumers).forget(rule)
    )
  }

  /** Does the long steps that the first host to ask would otherwise take in one go. */
  *prepare(view: View): Paced<void> {
    yield* this.directory.follow(view)
    if (this.isSampled) return
    this.isSampled = true
    for (const host of Iterable.take(view.table(workloadKind).find(managedIndex), sampleHosts)) {
      const { identity, sections } = this.resolvedFor(view, host)
      for (const section of sections) if (this.directory.isAt(view)) yield this.fill(section, identity)
    }
  }

  rulesOf(view: View, workload: Workload): HostRules {
    if (!this.directory.isAt(view)) atOnce(this.directory.follow(view))
    const known = this.resolvedFor(view, workload)
    if (known.holder.rules !== undefined) return known.holder.rules
    for (const section of known.sections) this.fill(section, known.identity)
    return (known.holder.rules = rulesIn(known))
  }

  private resolvedFor(view: View, workload: Workload): Resolved {
    const identity = this.policy.identityOf(view, workload)
    const blockAction = isInScopes(view, "blockedConnectionRejectScopes", workload.labels) ? "reject" : "drop"
    return ensure(this.resolved[blockAction], identity, () => this.outline(identity, blockAction))
  }

  private fill(section: Section, identity: Identity): void {
    if (section.lines !== undefined) return
    const farSide = section.side === "providers" ? this.consumers : this.providers
    section.lines = this.linesIn(section, identity)
    farSide.addReader(section)
  }

  /** All of an identity's rules that does not depend on its peers. */
  private outline(identity: Identity, blockedConnectionAction: BlockAction): Resolved {
    const holder: Holder = { rules: undefined }
    const sectionsOf = (side: RuleSide): Array<Section> => {
      const parts = groupBy(identity.partsOn(side), ({ rule }) => rule)
      return this.policy
        .inOrder(new Set(parts.keys()))
        .map((rule) => ({ side, rule, parts: parts.get(rule) ?? [], holder, lines: undefined }))
    }
    const all = [...sectionsOf("providers"), ...sectionsOf("consumers")]
    const restrictions = this.policy.restrictions.filter(
      (restriction) => restriction !== "dns" || this.policy.restrictions.includes("ipv6") || all.some(overridesDns)
    )
    const withheldRules = this.withheldFrom(identity)
    // Empty lists are left out of the digest, so a static host that kept its rules without them has nothing staged.
    const settings = {
      blockedConnectionAction,
      ...(restrictions.length > 0 && { restrictions }),
      ...(withheldRules.length > 0 && { withheldRules }),
      ipTablesRules: all.flatMap(({ side, rule }) => {
        if (side !== "providers" || rule.origin.kind !== "ip_tables_rule") return []
        const { ipVersion, statements } = rule.origin.rule
        return { rule: referenceToRule(rule), ipVersion, statements }
      })
    } as const
    const sections = ruleActions.flatMap((action) => all.filter(({ rule }) => rule.action === action))
    return { identity, settings, sections, holder }
  }

  private withheldFrom(identity: Identity): HostRules["withheldRules"] {
    return this.policy.inOrder(new Set(ruleSides.flatMap((side) => identity.withheldOn(side)))).map((rule) => ({
      rule: referenceToRule(rule),
      needs: [...new Set(ruleSides.flatMap((side) => identity.lackedFor(rule, side)))]
    }))
  }

  private linesIn({ side, parts }: Section, identity: Identity): ReadonlyArray<HostLine> {
    const lines = parts.map((part) => (side === "providers" ? this.inboundOf(part, identity) : this.outboundOf(part)))
    if (lines.length === 1 && lines[0] !== undefined) return lines[0]
    // A host that is on one side of a rule in several ways may be given the same entry by each.
    return [...new Map(lines.flat().map((line) => [line.digest, line])).values()]
  }

  private inboundOf(provider: RulePart, identity: Identity): ReadonlyArray<HostLine> {
    const linesFor = this.consumers.get(provider, () => {
      const peers = this.consumersOf(provider)
      return derived((entries: ReadonlyArray<Entry>) =>
        hostLinesOf(
          provider.rule,
          peers.map((some) => ({ ...some, entries }))
        )
      )
    })
    return linesFor(applyTo(identity, provider.entries))
  }

  private consumersOf({ rule, labels: provider }: RulePart): Array<Omit<RuleOpening, "entries">> {
    const admitted = (labels: LabelSet | null): boolean => shareCopy(rule, labels, provider)
    const members = this.directory.membersOf(rule, "consumers").filter(({ part }) => admitted(part.labels))
    const addresses = AddressSet.union([
      this.directory.addressesOf(members, rule),
      ...rule.consumers.remotes.flatMap(({ addresses, labels }) => (admitted(labels) ? addresses : []))
    ])
    return [{ addresses }, { addresses: this.directory.withdrawnFrom(members, rule), isForOpenConnections: true }]
  }

  private outboundOf(consumer: RulePart): ReadonlyArray<HostLine> {
    const { rule, labels } = consumer
    return this.providers.get(consumer, () => {
      const remotes = [...new Set(remotesReached(rule, labels))]
      return hostLinesOf(rule, [
        ...this.providersOf(consumer),
        ...remotes.flatMap((remote) => this.waysTo(remote, rule))
      ])
    })
  }

  /** Providers differ in their ports, through virtual services and Windows entries, so each list of ports is an entry. */
  private providersOf({ rule, labels }: RulePart): Array<RuleOpening> {
    const members = this.directory
      .membersOf(rule, "providers")
      .filter(({ part }) => shareCopy(rule, labels, part.labels))
    const entriesOf = ({ group, part }: GroupPart): ReadonlyArray<Entry> =>
      atSource(rule, applyTo(group.identity, part.entries))
    const texts = new Map<ReadonlyArray<Entry>, string>()
    const textOf = (entries: ReadonlyArray<Entry>): string =>
      ensure(texts, entries, () => JSON.stringify(entries.map(asPacket)))
    // The order must not depend on which provider was seen first, or two servers would disagree on the digest.
    return [...groupBy(members, (member) => textOf(entriesOf(member)))]
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([, same]) => {
        const entries = entriesOf(same[0]).map(asPacket)
        return [
          { addresses: this.directory.addressesOf(same, rule), entries },
          { addresses: this.directory.withdrawnFrom(same, rule), entries, isForOpenConnections: true }
        ]
      })
  }

  private waysTo(remote: Remote, rule: CompiledRule): Array<Opening> {
    const fqdns = remote.fqdns.map(({ pattern }) => pattern)
    const opening = (addresses: AddressSet, named: AddressSet, entries: ReadonlyArray<Entry>): Array<Opening> => [
      { addresses, entries },
      ...(fqdns.length > 0 ? [{ addresses: named, fqdns, entries }] : [])
    ]
    const [onWindows, anywhere] = Arr.partition(atSource(rule, remote.entries ?? rule.entries), isForAnyHost)
    const plain = opening(remote.addresses, AddressSet.everywhere, anywhere)
    if (onWindows.length === 0) return plain
    const { windows } = this.directory
    return [...plain, ...opening(windows.without(windows.without(remote.addresses)), windows, onWindows.map(asPacket))]
  }
}

const resolverOf = derived((policy: Policy) => new Resolver(policy))

/** The active policy's rules for one workload. Hosts of one identity are given the same object. */
export const currentRulesOf = ({ provisioned }: View, workload: Workload): HostRules =>
  resolverOf(policyOf(provisioned)).rulesOf(provisioned, workload)

/** The first host after a provision needs every workload looked at. This does so without holding other requests up. */
export const prepareRules = ({ provisioned }: View): Effect.Effect<void> =>
  paced(function* () {
    yield* resolverOf(yield* preparePolicy(provisioned)).prepare(provisioned)
  })

/** The rules of a what-if's own policy and workloads. It has a resolver to itself, so those of the hosts stay as they are. */
export function* supposedRules(view: View): Paced<(workload: Workload) => HostRules> {
  const resolver = new Resolver(yield* preparePolicy(view))
  yield* resolver.prepare(view)
  return (workload) => resolver.rulesOf(view, workload)
}
