/**
 * Holds policy back from hosts in a static scope until an operator applies it.
 *
 * 1. When a host becomes static, its rules of that moment are archived, and a record of their digest is kept for it.
 * 2. Provisions go on changing its current rules. While their digest differs from the kept one, policy is "staged", and
 *    the host is given the archived rules.
 * 3. Applying the policy archives the current rules in their place.
 */
import { Record } from "effect"
import type { Paced } from "../../base/runtime/pacing.js"
import { updateModeOf } from "../../evaluator/firewall-scopes.js"
import { writeSet } from "../../evaluator/host-policy/address-sets.js"
import { appliedRulesKind, digestIndex } from "../../evaluator/host-policy/model.js"
import { currentRulesOf, type ResolvedRules, supposedRules } from "../../evaluator/host-policy/resolve.js"
import type { PolicyKind } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { inventoryKinds } from "../../records/container-addresses.js"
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
    const parties = rules.linked()
    const linked = parties && { linked: Record.map(parties, (set) => writeSet(set).addresses) }
    tx.put(appliedRulesKind, { ...tx.created(workload.id), digest: rules.digest, ...linked })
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

/** The hosts that a provision makes static, each with the rules that it gives them, and those that it makes adaptive. */
export type StaticChanges = ReadonlyArray<readonly [Workload, ResolvedRules | undefined]>

const movesStaticScopes = (before: View, after: View): boolean =>
  [firewallSettingsKind, labelGroupKind].some(({ active }: PolicyKind) => before.table(active) !== after.table(active))

/** Works out ahead of a provision what `settleStaticScopes` stores. */
export function* staticChangesBetween(before: View, after: View): Paced<StaticChanges> {
  const changes: Array<StaticChanges[number]> = []
  let rulesOf: ((workload: Workload) => ResolvedRules) | undefined
  for (const workload of movesStaticScopes(before, after) ? after.table(workloadKind).find(managedIndex) : []) {
    const isKeeping = storedDigest(after, workload) !== undefined
    if (isStatic(after, workload) !== isKeeping) {
      changes.push([workload, isKeeping ? undefined : (rulesOf ??= yield* supposedRules(after.provisioned))(workload)])
    }
    yield
  }
  return changes
}

/** The rules that a new static host keeps hold its peers' addresses, so they stand only while the inventory does. */
export const stillHold = (changes: StaticChanges, planned: View, head: View): boolean =>
  changes.every(([, rules]) => rules === undefined) ||
  inventoryKinds.every((kind) => head.table(kind) === planned.table(kind))

/**
 * Follows a provision, so that hosts which it made static keep the rules that it gave them, however late they come to
 * ask. `planned` is the view from which the changes were worked out. Hosts that were written since are settled afresh.
 */
export const settleStaticScopes = (tx: Transaction, before: View, planned: View, changes: StaticChanges): void => {
  if (!movesStaticScopes(before, tx.view)) return
  const table = tx.view.table(workloadKind)
  const written = new Set(table.differences(planned.table(workloadKind)).map(({ id }) => id))
  for (const [workload, rules] of changes) if (!written.has(workload.id)) keep(tx, workload, rules)
  for (const workload of [...written].flatMap((id) => table.live(id) ?? [])) settleApplied(tx, workload)
}
