/**
 * Turns the active policy into the list of entries that a host's firewall holds.
 *
 * 1. A host's identity says which groups of rules it is a member of. Each membership has a `Section` of entries, which all
 *    hosts with that membership share.
 * 2. A section is filled from the addresses on the far side of each of its rules, which `Peers` supplies.
 * 3. When a workload changes, the sections that used its addresses are emptied, and are filled again when a host next
 *    asks. All other sections stand.
 * 4. A host's digest is the sum of its sections', so it costs the same however many entries those have. The
 *    entries are put in one list only for a host that downloads them.
 *
 * A provision makes a new `Policy`, and with it a new resolver.
 */
import { type Effect, Iterable } from "effect"
import { digestOfSum, summableDigestOf } from "../../base/digests.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { atOnce, type Paced, paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { managedIndex, type Workload, workloadKind } from "../../records/workloads.js"
import { type CompiledRule, referenceToRule } from "../decisions/compile.js"
import { customRulesOf } from "../decisions/custom-rules.js"
import type { Identity } from "../decisions/Identity.js"
import { type Policy, policyOf, preparePolicy } from "../decisions/Policy.js"
import type { Membership, RuleGroup } from "../decisions/RuleGroup.js"
import { isInScopes } from "../firewall-scopes.js"
import { dnsQueries } from "../meaning/essential.js"
import { ruleActions } from "../meaning/precedence.js"
import { type RuleSide, ruleSides } from "../meaning/scopes.js"
import { overlaps } from "../meaning/traffic.js"
import { distinctSets } from "./address-sets.js"
import type { HostLine } from "./entries.js"
import type { HostRules, LinkedParties } from "./model.js"
import { Peers, type Reader } from "./Peers.js"
import { sharedUnion } from "./unions.js"

/** The rules of some hosts, as of the revision at which they were asked for. */
export class ResolvedRules {
  constructor(
    readonly sum: bigint,
    readonly list: () => HostRules,
    /** Null unless a rule demands IPsec with somebody. */
    readonly linked: () => LinkedParties | null
  ) {}

  get digest(): string {
    return digestOfSum(this.sum)
  }
}

interface Filled {
  readonly side: RuleSide
  readonly byRule: ReadonlyArray<readonly [CompiledRule, ReadonlyArray<HostLine>]>
  /** The sum of the lines' digests, which does not depend on how rules happen to be grouped. */
  readonly sum: bigint
  readonly linked: ReadonlyArray<LinkedParties>
}

const linkedIn = (filled: ReadonlyArray<Filled>): LinkedParties | null => {
  const all = filled.flatMap(({ linked }) => linked)
  const union = (field: keyof LinkedParties) => sharedUnion(all.map((parties) => parties[field]))
  return all.length === 0 ? null : { hosts: union("hosts"), behindGateways: union("behindGateways") }
}

class Section implements Reader {
  filled: Filled | undefined

  constructor(readonly membership: Membership) {}

  forget(): void {
    this.filled = undefined
  }
}

type Settings = Omit<HostRules, "digest" | "inbound" | "outbound" | "addressSets">
type BlockAction = HostRules["blockedConnectionAction"]

/** All of an identity's rules that does not depend on its peers. */
interface Outline {
  readonly settings: Settings
  readonly settingsDigest: bigint
  readonly sections: ReadonlyArray<Section>
}

const overridesDns = derived(({ rules }: RuleGroup) =>
  rules.some(
    ({ action, entries }) =>
      action === "override_deny" && entries.some((entry) => dnsQueries.some((query) => overlaps(entry, query)))
  )
)

/** The rules with the longest address sets are in most hosts' policies, so a few hosts take in nearly all of them. */
const sampleHosts = 20

class Resolver {
  private readonly peers: Peers
  private readonly sections = new Map<Membership, Section>()
  /** The firewall settings may test labels that no rule does, so an identity's hosts can differ in how they block. */
  private readonly outlines: Record<BlockAction, Map<Identity, Outline>> = { drop: new Map(), reject: new Map() }
  private sampled: View | undefined

  constructor(private readonly policy: Policy) {
    this.peers = new Peers(policy)
  }

  /** Does the long steps that the first host to ask after a change would otherwise take in one go. */
  *prepare(view: View): Paced<void> {
    const { directory } = this.peers
    yield* directory.follow(view)
    if (view.hasTablesOf(this.sampled)) return
    this.sampled = view.alone
    for (const host of Iterable.take(view.table(workloadKind).find(managedIndex), sampleHosts)) {
      for (const section of this.outlineFor(view, host).sections) {
        for (const rule of section.filled ? [] : section.membership.group.rules) {
          if (!directory.isAt(view)) return
          yield void this.peers.linesOf(rule, section.membership, section)
        }
        if (directory.isAt(view)) this.fill(section)
      }
    }
  }

  isAt(view: View): boolean {
    return this.peers.directory.isAt(view)
  }

  rulesOf(view: View, workload: Workload): ResolvedRules {
    const { directory } = this.peers
    if (!directory.isAt(view)) atOnce(directory.follow(view))
    const outline = this.outlineFor(view, workload)
    const filled = outline.sections.map((section) => this.fill(section))
    let sum = outline.settingsDigest
    for (const each of filled) sum += each.sum
    return new ResolvedRules(
      sum,
      () => this.listed(digestOfSum(sum), outline.settings, filled),
      () => linkedIn(filled)
    )
  }

  private fill(section: Section): Filled {
    if (section.filled !== undefined) return section.filled
    const { membership } = section
    const byRule = membership.group.rules.map((rule) => [rule, this.peers.linesOf(rule, membership, section)] as const)
    let sum = 0n
    for (const [, lines] of byRule) for (const { digest } of lines) sum += digest
    const linked = byRule.flatMap(([rule, lines]) =>
      lines.length > 0 && rule.demands?.tunnelled ? this.peers.linkedBy(rule, membership, section) : []
    )
    return (section.filled = { side: membership.group.side, byRule, sum, linked })
  }

  private listed(digest: string, settings: Settings, filled: ReadonlyArray<Filled>): HostRules {
    const rankOf = ({ action }: CompiledRule): number => ruleActions.findIndex((each) => each === action)
    const linesOn = (side: RuleSide): Array<HostLine> => {
      const lines = filled
        .flatMap((each) => (each.side === side ? each.byRule : []))
        .filter(([, lines]) => lines.length > 0)
        .sort(([a], [b]) => rankOf(a) - rankOf(b) || this.policy.placeOf(a) - this.policy.placeOf(b))
        .flatMap(([, lines]) => lines)
      // A host that is on one side of a rule in several ways may be given the same entry by each.
      return [...new Map(lines.map((line) => [line.digest, line])).values()]
    }
    const [inbound, outbound] = [linesOn("providers"), linesOn("consumers")]
    return {
      digest,
      ...settings,
      inbound: inbound.map(({ entry }) => entry),
      outbound: outbound.map(({ entry }) => entry),
      addressSets: distinctSets([...inbound, ...outbound].map(({ set }) => set))
    }
  }

  private outlineFor(view: View, workload: Workload): Outline {
    const identity = this.policy.identityOf(view, workload)
    const blockAction = isInScopes(view, "blockedConnectionRejectScopes", workload.labels) ? "reject" : "drop"
    return ensure(this.outlines[blockAction], identity, () => {
      const settings = this.settingsOf(identity, blockAction)
      const sections = ruleSides
        .flatMap((side) => identity.membershipsOn(side))
        .map((membership) => ensure(this.sections, membership, () => new Section(membership)))
      return { settings, settingsDigest: summableDigestOf(settings), sections }
    })
  }

  private settingsOf(identity: Identity, blockedConnectionAction: BlockAction): Settings {
    const { policy } = this
    const withheld = ruleSides.flatMap((side) => identity.withheldOn(side))
    const deniesDns =
      policy.restrictions.includes("ipv6") ||
      identity.membershipsOn("consumers").some(({ group }) => overridesDns(group))
    return {
      blockedConnectionAction,
      ipTablesRules: policy.inOrder(customRulesOf(identity)).flatMap((rule) => {
        if (rule.origin.kind !== "ip_tables_rule") return []
        const { ipVersion, statements } = rule.origin.rule
        return { rule: referenceToRule(rule), ipVersion, statements }
      }),
      withheldRules: policy.inOrder(new Set(withheld)).map((rule) => ({
        rule: referenceToRule(rule),
        needs: [...new Set(ruleSides.flatMap((side) => identity.lackedFor(rule, side)))]
      })),
      // The setting changes nothing for a host that nothing keeps from DNS, so a static one has nothing staged.
      restrictions: policy.restrictions.filter((restriction) => restriction !== "dns" || deniesDns)
    }
  }
}

const resolverOf = derived((policy: Policy) => new Resolver(policy))

/** The active policy's rules for one workload. */
export const currentRulesOf = ({ provisioned }: View, workload: Workload): ResolvedRules =>
  resolverOf(policyOf(provisioned)).rulesOf(provisioned, workload)

export interface PreparedRules {
  /** False once they have been moved to another revision, from which `currentRulesOf` would bring them back in one step. */
  readonly areStillReady: () => boolean
}

/** The first host after a provision needs every workload looked at. This does so without holding other requests up. */
export const prepareRules = ({ provisioned }: View): Effect.Effect<PreparedRules> =>
  paced(function* () {
    const resolver = resolverOf(yield* preparePolicy(provisioned))
    yield* resolver.prepare(provisioned)
    return { areStillReady: () => resolver.isAt(provisioned) }
  })

/** The rules of a what-if's own policy and workloads. It has a resolver to itself, so those of the hosts stay as they are. */
export function* supposedRules(view: View): Paced<(workload: Workload) => ResolvedRules> {
  const resolver = new Resolver(yield* preparePolicy(view))
  yield* resolver.prepare(view)
  return (workload) => resolver.rulesOf(view, workload)
}
