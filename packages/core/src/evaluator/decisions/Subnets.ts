/**
 * Gives the rules that have `use_workload_subnets` their subnets.
 *
 * Such a rule takes in, on that side, every address in the subnet of a workload that it selects. So it is compiled as if
 * it also had an IP list of those subnets, one for each copy of its scope, and all that reads a policy follows from that.
 *
 * The lists depend on the inventory. After a write only the workloads that differ are read, and the policy is compiled
 * again only if a list has changed, which a host that moves within its subnet or goes offline does not bring about.
 */
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived, Shared, Turns } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { sameData } from "../../base/runtime/sameData.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { Table } from "../../records/catalog/Table.js"
import type { View } from "../../records/catalog/View.js"
import { ruleSetKind } from "../../records/rule-sets.js"
import { subnetsOf } from "../../records/workload-addresses.js"
import { type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { isTestedAtSource } from "../meaning/capabilities.js"
import { type RuleSide, ruleSides, scopeKey } from "../meaning/scopes.js"
import type { LabelSet } from "../meaning/selectors.js"
import { type CompiledRule, type Remote, remotesUnder } from "./compile.js"
import type { Identity } from "./Identity.js"
import type { Policy } from "./Policy.js"
import type { Membership, RuleGroup } from "./RuleGroup.js"

/** Whether the compiled rules depend on the workloads too. */
export const usesSubnets = derivedFromTables([ruleSetKind], (view) =>
  view
    .table(ruleSetKind)
    .allLive()
    .some(({ rules }) => rules.some(({ useWorkloadSubnets }) => useWorkloadSubnets.length > 0))
)

const takesSubnets = ({ origin, demands }: CompiledRule, side: RuleSide): boolean =>
  origin.kind === "sec_rule" &&
  origin.rule.useWorkloadSubnets.includes(side) &&
  !(side === "consumers" && demands?.needs.some(isTestedAtSource))

const rulesUsingSubnets = derived(({ rules, side }: RuleGroup) => rules.filter((rule) => takesSubnets(rule, side)))

interface Member {
  readonly identity: Identity
  readonly subnets: ReadonlyArray<string>
}

/** The subnets of one copy of one side of a rule, with the labels of some workload in that copy. */
type Lists = Map<string, { readonly labels: LabelSet; readonly subnets: Set<string> }>

export class Subnets {
  private readonly members = new Map<WorkloadId, Member>()
  private readonly sharedFor = derivedFromTables([workloadKind], () => new Shared<Policy>())
  private readonly turns = new Turns()
  private last: { readonly table: Table<Workload>; readonly lists: unknown; readonly policy: Policy } | undefined

  private constructor(
    private readonly plain: Policy,
    private readonly compile: (rules: ReadonlyArray<CompiledRule>) => Paced<Policy>
  ) {}

  /** Null when no rule of the policy uses subnets. */
  static of(plain: Policy, compile: Subnets["compile"]): Subnets | null {
    return plain.rules.some((rule) => ruleSides.some((side) => takesSubnets(rule, side)))
      ? new Subnets(plain, compile)
      : null
  }

  policyAt(view: View): Paced<Policy> {
    return this.sharedFor(view).steps(() => this.turns.take(() => this.moveTo(view)))
  }

  private *moveTo(view: View): Paced<Policy> {
    const { last } = this
    const table = view.table(workloadKind)
    let isSame = true
    for (const { id } of last?.table.differences(table) ?? table.values()) {
      const member = this.memberOf(view, table.live(id))
      const former = this.members.get(id)
      isSame &&= member?.identity === former?.identity && sameData(member?.subnets, former?.subnets)
      if (member === undefined) this.members.delete(id)
      else this.members.set(id, member)
      yield
    }
    if (isSame && last !== undefined) return (this.last = { ...last, table }).policy

    const found = this.gather()
    const lists = this.plain.rules.flatMap((rule) =>
      ruleSides.map((side) => inOrder(found[side].get(rule)).map(([copy, { subnets }]) => [copy, [...subnets].sort()]))
    )
    const policy =
      last !== undefined && sameData(lists, last.lists)
        ? last.policy
        : yield* this.compile(this.plain.rules.map((rule) => withLists(rule, found)))
    return (this.last = { table, lists, policy }).policy
  }

  private memberOf(view: View, workload: Workload | undefined): Member | undefined {
    const subnets = workload === undefined ? [] : subnetsOf(workload)
    return workload && subnets.length > 0 ? { identity: this.plain.identityOf(view, workload), subnets } : undefined
  }

  private gather(): Record<RuleSide, Map<CompiledRule, Lists>> {
    const byMembership = new Map<Membership, Set<string>>()
    for (const { identity, subnets } of this.members.values()) {
      for (const membership of ruleSides.flatMap((side) => identity.membershipsOn(side))) {
        if (membership.standing.service !== null || rulesUsingSubnets(membership.group).length === 0) continue
        for (const subnet of subnets) ensure(byMembership, membership, () => new Set()).add(subnet)
      }
    }
    const found = { providers: new Map<CompiledRule, Lists>(), consumers: new Map<CompiledRule, Lists>() }
    for (const [{ group, labels }, subnets] of byMembership) {
      for (const rule of rulesUsingSubnets(group)) {
        const lists = ensure(found[group.side], rule, (): Lists => new Map())
        const list = ensure(lists, scopeKey(rule, labels), () => ({ labels, subnets: new Set<string>() }))
        for (const subnet of subnets) list.subnets.add(subnet)
      }
    }
    return found
  }
}

/** Sorted, so that all servers give hosts the same policy. */
const inOrder = (lists: Lists | undefined) => [...(lists ?? [])].sort(([a], [b]) => (a < b ? -1 : 1))

const withLists = (rule: CompiledRule, found: Record<RuleSide, Map<CompiledRule, Lists>>): CompiledRule => {
  if (!found.providers.has(rule) && !found.consumers.has(rule)) return rule
  const remotesOn = (side: RuleSide): Array<Remote> => [
    ...rule[side].remotes,
    ...remotesUnder(
      rule.demands,
      inOrder(found[side].get(rule)).map(([, { labels, subnets }]) => ({
        addresses: AddressSet.ofBlocks([...subnets]),
        fqdns: [],
        labels,
        entries: null
      }))
    )
  ]
  return {
    ...rule,
    providers: { ...rule.providers, remotes: remotesOn("providers") },
    consumers: { ...rule.consumers, remotes: remotesOn("consumers") }
  }
}
