import type { Reference } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import type { ScopeEntry } from "../../records/actors.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type FirewallSettings, firewallSettingsKind } from "../../records/firewall-settings.js"
import { type RuleSet, ruleSetKind } from "../../records/rule-sets.js"
import type { Usage } from "../../store/resources/Resource.js"

/** Answers where a label, a label group or another object is used, in the draft or in the active policy. */
interface Uses {
  /** By any record of the kind with this name. */
  readonly by: (kind: string) => boolean
  readonly inRuleSetScopes: boolean
  readonly inRules: boolean
  readonly inSettings: (
    scopes: (settings: FirewallSettings) => ReadonlyArray<ReadonlyArray<Partial<ScopeEntry>>>
  ) => boolean
}

const keysInRules = derived((ruleSet: RuleSet) => new Set(ruleSetKind.keys({ ...ruleSet, scopes: [] })))

export const usesOf = (view: View, target: Reference): Uses => {
  const key = referenceKey(target)
  const tables = view.snapshot.tables(view.orgId)
  const names = (entry: Partial<ScopeEntry>): boolean =>
    (target.kind === "label" ? entry.label : entry.labelGroup) === target.id
  const ruleSets = [ruleSetKind, ruleSetKind.active].flatMap((kind) => [...view.table(kind).find(key)])
  const settings = [firewallSettingsKind, firewallSettingsKind.active].flatMap((kind) => view.table(kind).allLive())
  return {
    by: (kind) => [kind, `active_${kind}`].some((name) => (tables.get(name)?.count(key) ?? 0) > 0),
    inRuleSetScopes: ruleSets.some(({ scopes }) => scopes.flat().some(names)),
    inRules: ruleSets.some((ruleSet) => keysInRules(ruleSet).has(key)),
    inSettings: (scopes) => settings.some((record) => scopes(record).flat().some(names))
  }
}

/** The uses that labels and label groups have in common. */
export const policyUsage = (uses: Uses): Usage => ({
  labelGroup: uses.by("label_group"),
  ruleset: uses.inRuleSetScopes,
  rule: uses.inRules,
  enforcementBoundary: uses.by("enforcement_boundary"),
  staticPolicyScopes: uses.inSettings((settings) => settings.staticPolicyScopes),
  containersInheritHostPolicyScopes: uses.inSettings((settings) => settings.containersInheritHostPolicyScopes),
  loopbackInterfacesInPolicyScopes: uses.inSettings((settings) => settings.loopbackInterfacesInPolicyScopes)
})
