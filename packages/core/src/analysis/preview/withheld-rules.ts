import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import { customRulesOf } from "../../evaluator/decisions/custom-rules.js"
import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import type { Identity } from "../../evaluator/decisions/Identity.js"
import { can } from "../../evaluator/meaning/capabilities.js"
import { ruleSides } from "../../evaluator/meaning/scopes.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { Capability } from "../../records/agents.js"
import { workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { mayReadRule, type NamedRule, type NamedWorkload, nameOf, showRule } from "../decisions/names.js"

/** An allow rule or a custom rule that selects some hosts and does nothing there, because they cannot carry it out. */
export interface WithheldRule {
  readonly rule: NamedRule
  /** What the rule needs and some of those hosts lack. */
  readonly needs: ReadonlyArray<Capability>
  readonly numHosts: number
  /** The first of them that the caller may read. */
  readonly hosts: ReadonlyArray<NamedWorkload>
}

const hostsShown = 20

/** The withheld rules that the caller may read, in the policy's order. */
export function* withheldRules(reading: Reading, { view, policy }: Evaluator): Paced<Array<WithheldRule>> {
  if (policy.rules.every(({ action, demands }) => action !== "custom" && demands === null)) return []
  const lacksOf = derived((identity: Identity) => {
    const lacks = new Map<CompiledRule, Array<Capability>>()
    for (const side of ruleSides) {
      for (const rule of identity.withheldOn(side))
        ensure(lacks, rule, () => []).push(...identity.lackedFor(rule, side))
    }
    return lacks
  })
  const customLacksOf = derived((identity: Identity) =>
    Array.from(customRulesOf(identity), (rule) => [rule, ["ip_tables_rules"]] as const)
  )
  const found = new Map<CompiledRule, { needs: Set<Capability>; numHosts: number; hosts: Array<NamedWorkload> }>()
  for (const workload of view.table(workloadKind).allLive()) {
    const identity = policy.identityOf(view, workload)
    const custom = workload.agent && !can(workload.agent, "ip_tables_rules") ? customLacksOf(identity) : []
    for (const [rule, lacked] of [...lacksOf(identity), ...custom]) {
      const entry = ensure(found, rule, () => ({ needs: new Set<Capability>(), numHosts: 0, hosts: [] }))
      for (const need of lacked) entry.needs.add(need)
      if (!workloads.may(reading, "read", workload)) continue
      if (++entry.numHosts <= hostsShown) entry.hosts.push(nameOf(workload))
    }
    yield
  }
  return policy.rules.flatMap((rule) => {
    const entry = found.get(rule)
    if (entry === undefined || !mayReadRule(reading, rule)) return []
    return {
      ...entry,
      rule: showRule(reading, rule),
      needs: Capability.literals.filter((need) => entry.needs.has(need))
    }
  })
}
