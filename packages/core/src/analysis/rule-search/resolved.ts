import { parseAddress } from "../../base/addresses/address.js"
import { atOnce } from "../../base/runtime/pacing.js"
import { type CompiledRule, type Origin, sideSelector } from "../../evaluator/decisions/compile.js"
import { rulesOf } from "../../evaluator/decisions/Identity.js"
import { compilePolicy } from "../../evaluator/decisions/Policy.js"
import { isInScope, type RuleSide, ruleSides, scopesFor } from "../../evaluator/meaning/scopes.js"
import { admits, labelSetOf, type Selector } from "../../evaluator/meaning/selectors.js"
import type { Actor } from "../../records/actors.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { ipListKind } from "../../records/ip-lists.js"
import { addressesOf } from "../../records/ip-ranges.js"
import { keyIndex, type LabelId, labelKind } from "../../records/labels.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { ruleSetKind } from "../../records/rule-sets.js"
import { workloadKind } from "../../records/workloads.js"
import type { Reach } from "../../store/access/Reach.js"

export const ruleKeyOf = ({ kind, rule }: Origin): string => `${kind}/${rule.id}`

const keysOf = (rules: ReadonlyArray<CompiledRule>): Set<string> =>
  new Set(rules.map(({ origin }) => ruleKeyOf(origin)))

const switchedOn = <A>(record: A): A => ({ ...record, enabled: true })

/** The policy with every rule counting, because a search also finds those that are disabled or that ask for a user. */
const wholePolicyOf = derivedFromTables(Object.values(policyKinds), (view) => {
  const ruleSets = view
    .table(ruleSetKind)
    .allLive()
    .map((ruleSet) => ({
      ...switchedOn(ruleSet),
      rules: ruleSet.rules.map((rule) => ({ ...switchedOn(rule), consumingSecurityPrincipals: [] })),
      denyRules: ruleSet.denyRules.map(switchedOn),
      ipTablesRules: ruleSet.ipTablesRules.map(switchedOn)
    }))
  return atOnce(compilePolicy(view, { ruleSets, boundaries: [] }))
})

/** The labels of one key that pass a selector, in which the key may be constrained several times. */
const passing = (view: View, selector: Selector, key: string): Array<LabelId> => {
  const ofKey = selector.filter((constraint) => constraint.key === key)
  const [fewest] = ofKey.flatMap(({ included }) => included ?? []).toSorted((a, b) => a.size - b.size)
  const candidates = fewest ?? [...view.table(labelKind).find(keyIndex(key))].map(({ id }) => id)
  return [...candidates].filter((label) => admits(ofKey, new Map([[key, label]])))
}

const isSatisfiable = (view: View, selector: Selector): boolean =>
  selector.every(({ key }) => passing(view, selector, key).length > 0)

/** Whether one side of a rule can take in something with labels that pass `wanted`. */
const canSelect = (view: View, rule: CompiledRule, role: RuleSide, wanted: Selector): boolean => {
  const { selector, workloads, virtualServices, virtualServers } = rule[role]
  const scopes = scopesFor(rule, role)
  const named = [
    ...[...workloads].map((id) => labelSetOf(view, view.table(workloadKind).get(id)?.labels ?? [])),
    ...[...virtualServices.values(), ...virtualServers].flatMap(({ labels }) => labels ?? [])
  ]
  return (
    named.some((labels) => admits(wanted, labels) && isInScope(rule, role, labels)) ||
    (selector !== null && scopes.some((scope) => isSatisfiable(view, [...wanted, ...selector, ...scope])))
  )
}

/** The rules that take in an actor which is not given by labels. */
const rulesNaming = (view: View, role: RuleSide, actor: Actor): ReadonlyArray<CompiledRule> => {
  const policy = wholePolicyOf(view)
  const { virtualService } = actor
  const workload = actor.workload && view.table(workloadKind).get(actor.workload)
  const ipList = actor.ipList && view.table(ipListKind).get(actor.ipList)
  if (workload) {
    const identity = policy.identityOf(view, workload)
    const addresses = workload.addresses.flatMap(({ address }) => parseAddress(address) ?? [])
    return [
      ...rulesOf(identity.membershipsOn(role)),
      ...policy.rules.filter((rule) =>
        rule[role].remotes.some((remote) => addresses.some((a) => remote.addresses.has(a)))
      )
    ]
  }
  if (ipList) {
    const wanted = addressesOf(ipList)
    const overlapping = new Set(policy.addressSets.filter((set) => set.overlaps(wanted)))
    return policy.rules.filter((rule) => rule[role].remotes.some(({ addresses }) => overlapping.has(addresses)))
  }
  return policy.rules.filter((rule) => {
    const service = virtualService && rule[role].virtualServices.get(virtualService)
    return service && isInScope(rule, role, service.labels)
  })
}

/** The keys of the rules of which one side can apply to the actors. A rule that is marked deleted applies to nothing. */
export const rulesApplyingTo = (view: View, role: RuleSide, actors: ReadonlyArray<Actor>): ReadonlySet<string> => {
  const isByLabel = ({ label, labelGroup }: Actor): boolean => label !== undefined || labelGroup !== undefined
  const wanted = sideSelector(view, actors)
  return keysOf([
    ...(wanted === null ? [] : wholePolicyOf(view).rules.filter((rule) => canSelect(view, rule, role, wanted))),
    ...actors.filter((actor) => !isByLabel(actor)).flatMap((actor) => rulesNaming(view, role, actor))
  ])
}

/** The keys of the rules that act on a workload inside the reach, or that select by labels inside it. */
export const rulesTouching = (view: View, reach: Reach): ReadonlySet<string> => {
  const policy = wholePolicyOf(view)
  const inside = view
    .table(workloadKind)
    .allLive()
    .filter(({ labels }) => reach.coversLabels(labels))
  const identities = [...new Set(inside.map((workload) => policy.identityOf(view, workload)))]
  const selectsInside = (rule: CompiledRule, role: RuleSide): boolean => {
    const { selector } = rule[role]
    if (selector === null) return false
    return scopesFor(rule, role).some((scope) => {
      const both = [...selector, ...scope]
      return isSatisfiable(view, both) && reach.coversLabels(both.flatMap(({ key }) => passing(view, both, key)))
    })
  }
  return keysOf([
    ...rulesOf(identities.flatMap((identity) => ruleSides.flatMap((side) => identity.membershipsOn(side)))),
    ...policy.rules.filter((rule) => selectsInside(rule, "providers") || selectsInside(rule, "consumers"))
  ])
}
