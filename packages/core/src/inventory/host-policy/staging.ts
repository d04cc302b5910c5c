/**
 * Holds policy back from hosts in a static scope until an operator applies it.
 *
 * 1. When a host becomes static, its rules of that moment are archived, and a record of their digest is kept for it.
 * 2. Provisions go on changing its current rules. While their digest differs from the kept one, policy is "staged", and
 *    the host is given the archived rules.
 * 3. Applying the policy archives the current rules in their place.
 */
import { updateModeOf } from "../../evaluator/firewall-scopes.js"
import { appliedRulesKind, digestIndex } from "../../evaluator/host-policy/model.js"
import { currentRulesOf, type ResolvedRules } from "../../evaluator/host-policy/resolve.js"
import type { PolicyKind } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { firewallSettingsKind } from "../../records/firewall-settings.js"
import { labelGroupKind } from "../../records/label-groups.js"
import { managedIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

export const rulesArchive = "host_rules"

const isStatic = (view: View, { agent, labels }: Workload): boolean =>
  agent !== null && updateModeOf(view, labels) === "static"

const storedDigest = (view: View, { id }: Workload): string | undefined => view.table(appliedRulesKind).get(id)?.digest

/** The digest of the rules that a static host keeps. Other hosts keep none: they follow the current ones. */
export const keptDigestOf = (view: View, workload: Workload): string | undefined => {
  const digest = storedDigest(view, workload)
  return digest !== undefined && isStatic(view, workload) ? digest : undefined
}

export const isStaged = (view: View, workload: Workload): boolean => {
  const kept = keptDigestOf(view, workload)
  return kept !== undefined && kept !== currentRulesOf(view, workload).digest
}

/** Hosts that keep the same rules share one archived copy, which goes with the last of them. */
const keep = (tx: Transaction, workload: Workload, rules: ResolvedRules | undefined): void => {
  const former = storedDigest(tx.view, workload)
  if (former === rules?.digest) return
  const keepers = (digest: string): number => tx.view.table(appliedRulesKind).count(digestIndex(digest))
  if (rules === undefined) tx.remove(appliedRulesKind, workload.id)
  else {
    if (keepers(rules.digest) === 0) tx.archive(rulesArchive, rules.digest, rules.list())
    tx.put(appliedRulesKind, { ...tx.created(workload.id), digest: rules.digest })
  }
  if (former !== undefined && keepers(former) === 0) tx.archive(rulesArchive, former, null)
}

/** Gives a static host what is staged for it. */
export const applyCurrentRules = (tx: Transaction, workload: Workload): void =>
  keep(tx, workload, isStatic(tx.view, workload) ? currentRulesOf(tx.view, workload) : undefined)

/** Starts keeping rules for a host that has become static, and stops for one that is static no more. */
export const settleApplied = (tx: Transaction, workload: Workload): void => {
  const { view } = tx
  if (isStatic(view, workload) !== (storedDigest(view, workload) !== undefined)) applyCurrentRules(tx, workload)
}

/** Follows a provision. Hosts that it made static keep the rules that it gave them, however late they come to ask. */
export const settleStaticScopes = (tx: Transaction, before: View): void => {
  const { view } = tx
  const isSame = ({ active }: PolicyKind): boolean => view.table(active) === before.table(active)
  if (isSame(firewallSettingsKind) && isSame(labelGroupKind)) return
  for (const workload of view.table(workloadKind).find(managedIndex)) settleApplied(tx, workload)
}
