/**
 * Lets rules that take in the same workloads on one side be handled together there.
 *
 * Three thousand rules from "all workloads" to one host each have one side in common. If each workload kept a list of its
 * rules, those lists would hold nine million items. So the rules of one side and one list of scopes form a `RuleGroup`, and
 * a workload only has a `Membership` of each group that it is in. What follows from a membership is worked out once, for
 * all who share it.
 */
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { Numbering } from "../classes/Numbering.js"
import { copiesOf, isInScope, type RuleSide, scopesFor, shareCopy } from "../meaning/scopes.js"
import type { LabelSet, Selector } from "../meaning/selectors.js"
import { appliesTo, type Entry } from "../meaning/traffic.js"
import type { CompiledRule, Remote } from "./compile.js"
import type { Offer, RemoteOffer } from "./Offers.js"

/** The providers of a rule that are known by address, and that a consumer with these labels may use. */
export const remotesReached = (rule: CompiledRule, consumer: LabelSet): Array<Remote> =>
  rule.providers.remotes.filter(
    ({ labels }) => labels === null || (isInScope(rule, "providers", labels) && shareCopy(rule, consumer, labels))
  )

/** How workloads are on one side of some rules: as themselves, or as the hosts of a virtual service. */
export interface Standing {
  /** The labels that the scopes test. They may be those of any member, since all are in the same copies. */
  readonly labels: LabelSet
  readonly isWindows: boolean
  /** Null for workloads as themselves. */
  readonly service: {
    /** False when peers are given the service's override addresses in the place of its hosts'. */
    readonly isSeenByPeers: boolean
    /** The ports that it has on these hosts, in the place of the rules'. */
    readonly entries: ReadonlyArray<Entry>
  } | null
}

/** One list always gives the same list, by which results are shared. */
const forAnyHost = derived((entries: ReadonlyArray<Entry>) => entries.filter((entry) => appliesTo(entry, false)))

export class Membership {
  readonly labels: LabelSet
  readonly isSeenByPeers: boolean

  constructor(
    readonly group: RuleGroup,
    readonly standing: Standing,
    /** The names of the copies of the group's scopes that the members are in. */
    readonly copyNames: ReadonlyArray<string>
  ) {
    this.labels = standing.labels
    this.isSeenByPeers = standing.service?.isSeenByPeers ?? true
  }

  /** The entries that one of the group's rules opens or closes on providers with this membership. */
  entriesOf(rule: CompiledRule): ReadonlyArray<Entry> {
    const entries = this.standing.service?.entries ?? rule.entries
    return this.standing.isWindows || entries.every(({ windows }) => windows === null) ? entries : forAnyHost(entries)
  }

  /** For consumers, the numbers of the copies that they are in. */
  copies(): Array<number> {
    return this.copyNames.map((name) => this.group.numberOf(name))
  }

  /** For providers, what the rules open or close on them. */
  offers(): Array<Offer> {
    const { labels, isSeenByPeers } = this
    const offers: Array<Offer> = []
    for (const rule of this.group.rules) {
      const consumers = this.group.groups.of(rule, "consumers")
      for (const name of rule.intraScope ? this.copyNames : everyCopy) {
        const copy = consumers.numberOf(name)
        const guard = rule.consumers.remotes.length === 0 ? copy : null
        for (const entry of this.entriesOf(rule)) offers.push({ rule, labels, isSeenByPeers, entry, copy, guard })
      }
    }
    return offers
  }

  /** For consumers, what the rules open or close towards providers that are addresses. */
  routes(): Array<RemoteOffer> {
    return this.group.rulesToRemotes.flatMap((rule) =>
      remotesReached(rule, this.labels).flatMap((remote) =>
        (remote.entries ?? rule.entries).map((entry) => ({ rule, remote, entry, guard: null }))
      )
    )
  }
}

/** The name of the one copy that a rule with unscoped consumers has. */
const everyCopy = [""]

export class RuleGroup {
  /** In the order of the policy. */
  readonly rules: Array<CompiledRule> = []
  readonly rulesToRemotes: Array<CompiledRule> = []
  private readonly memberships = new Map<string, Membership>()
  private readonly copyNumbers = new Map<string, number>()

  constructor(
    readonly groups: RuleGroups,
    readonly side: RuleSide,
    /** One of the rules. Whom it takes in on this side, they all do. */
    readonly example: CompiledRule
  ) {}

  /** `service` tells apart the virtual services and their ports. */
  membership(standing: Standing, service = ""): Membership {
    const names = copiesOf({ scopes: scopesFor(this.example, this.side), intraScope: true }, standing.labels)
    const key = `${names.join("|")} ${standing.isWindows} ${service}`
    return ensure(this.memberships, key, () => new Membership(this, standing, [...new Set(names)]))
  }

  /**
   * Gives a copy of the consumers' side a number, so that a decision compares numbers in the place of labels: a rule joins
   * two ends when they hold the same one. Only the copies that some end is in are ever numbered.
   */
  numberOf(copyName: string): number {
    return ensure(this.copyNumbers, copyName, () => this.groups.copyCount++)
  }
}

/** A larger set of labels is that of a label group, which all that name the group share. */
const fewLabels = 8

/** The groups of one policy's rules. */
export class RuleGroups {
  copyCount = 0
  readonly on: Readonly<Record<RuleSide, Array<RuleGroup>>> = { providers: [], consumers: [] }
  private readonly byRule = {
    providers: new Map<CompiledRule, RuleGroup>(),
    consumers: new Map<CompiledRule, RuleGroup>()
  }

  static *of(rules: ReadonlyArray<CompiledRule>): Paced<RuleGroups> {
    const groups = new RuleGroups()
    const [labelSets, scopeTexts] = [new Numbering<object>(), new Numbering<string>()]
    const scopeNumbers = new Map<ReadonlyArray<Selector>, number>()
    const labelsText = (labels: Selector[number]["included"]): string =>
      labels === null ? "*" : labels.size > fewLabels ? `#${labelSets.of(labels)}` : [...labels].sort().join()
    const textOf = (selector: Selector): string =>
      JSON.stringify(selector.map(({ key, included, excluded }) => [key, labelsText(included), labelsText(excluded)]))

    for (const side of ["providers", "consumers"] as const) {
      const byKey = new Map<string, RuleGroup>()
      for (const [index, rule] of rules.entries()) {
        const { selector, workloads, virtualServices } = rule[side]
        const scopes = scopesFor(rule, side)
        const scope = ensure(scopeNumbers, scopes, () => scopeTexts.of(scopes.map(textOf).join()))
        const named = [...workloads, ...virtualServices.keys()].join()
        const key = `${scope} ${rule.demands?.needs.join()} ${named} ${selector && textOf(selector)}`
        const group = ensure(byKey, key, () => new RuleGroup(groups, side, rule))
        if (group.rules.push(rule) === 1) groups.on[side].push(group)
        if (rule.providers.remotes.length > 0) group.rulesToRemotes.push(rule)
        groups.byRule[side].set(rule, group)
        if (index % 256 === 0) yield
      }
    }
    return groups
  }

  of(rule: CompiledRule, side: RuleSide): RuleGroup {
    const group = this.byRule[side].get(rule)
    if (group === undefined) throw new Error("The rule is of another policy")
    return group
  }
}
