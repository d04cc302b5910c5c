/**
 * Brings an org's policy from format 1 to format 2 without changing what any host does.
 *
 * Under format 1 some values were stored and did nothing. They act under format 2, so left in the active policy they would
 * cut or open traffic at the moment of an upgrade. Instead:
 *
 * 1. A new version of the policy says what was really in force.
 * 2. The draft keeps each object as it was written, which makes the values pending changes.
 * 3. Health names those objects, until an operator has previewed and provisioned them, or reverted them.
 */
import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { ensure } from "../../base/runtime/ensure.js"
import { sameData } from "../../base/runtime/sameData.js"
import { dnsQueries } from "../../evaluator/meaning/essential.js"
import { entriesOf, overlaps } from "../../evaluator/meaning/traffic.js"
import { type Boundary, boundaryKind } from "../../records/boundaries.js"
import type { PolicyKind, Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type FirewallSettings, firewallSettingsKind } from "../../records/firewall-settings.js"
import { type IpList, IpListId, ipListKind } from "../../records/ip-lists.js"
import { type Org, orgKind, policyFormat } from "../../records/orgs.js"
import { type Rule, type RuleSet, ruleSetKind } from "../../records/rule-sets.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { type Change, pendingChanges } from "./changes.js"
import { commit } from "./commit.js"

const overridesDns = (view: View): boolean =>
  view
    .table(ruleSetKind)
    .allLive()
    .flatMap(({ enabled, denyRules }) => (enabled ? denyRules : []))
    .filter(({ enabled, override }) => enabled && override)
    .flatMap(({ ingressServices }) => entriesOf(view, ingressServices))
    .some((entry) => dnsQueries.some((query) => overlaps(entry, query)))

const settingsInForce = (active: View, settings: FirewallSettings): FirewallSettings => ({
  ...settings,
  allowIpv6: true,
  ipv6Mode: settings.ipv6Mode === "policy_based" ? "policy_based" : "open",
  allowDhcpClient: true,
  allowTraceroute: true,
  dnsOutranksOverrideDeny: overridesDns(active)
})

const ruleInForce = (rule: Rule): Rule => ({
  ...rule,
  stateless: false,
  useWorkloadSubnets: [],
  networkType: rule.networkType === "non_brn" ? "brn" : rule.networkType,
  egressServices: []
})

/** Writes to the draft each active object that was not in force as written, in the form in which it was. */
const writeWhatWasInForce = (tx: Transaction): void => {
  const view = tx.view.provisioned
  const restamped = <A extends Stored>(record: A, next: A): A =>
    sameData(record, next) ? record : { ...next, ...tx.updated(record) }
  const rewrite = <A extends Stored>(kind: PolicyKind<A>, inForce: (record: A) => A): void => {
    for (const record of view.table(kind).allLive()) {
      const next = restamped(record, inForce(record))
      if (next !== record) tx.put(kind, next)
    }
  }

  // A deny went by a list's addresses alone, while allow rules used its names. So denies get a copy without the names.
  const copies = new Map<IpListId, IpListId>()
  const copyOf = (list: IpList): IpListId =>
    ensure(copies, list.id, () => {
      const id = IpListId.make(tx.serial(ipListKind))
      const name = `${list.name.slice(0, 200)} (addresses only, ${id})`
      tx.put(ipListKind, {
        ...list,
        ...tx.created(id),
        name,
        fqdns: [],
        externalDataSet: null,
        externalDataReference: null
      })
      return id
    })
  const denyInForce = <D extends Pick<Boundary, "providers">>(deny: D): D => ({
    ...deny,
    providers: deny.providers.map((actor) => {
      const list = actor.ipList && view.table(ipListKind).get(actor.ipList)
      return list && list.fqdns.length > 0 ? { ...actor, ipList: copyOf(list) } : actor
    })
  })

  rewrite(firewallSettingsKind, (settings) => settingsInForce(view, settings))
  rewrite(boundaryKind, denyInForce)
  rewrite(ruleSetKind, (ruleSet): RuleSet => ({
    ...ruleSet,
    rules: ruleSet.rules.map((rule) => restamped(rule, ruleInForce(rule))),
    denyRules: ruleSet.denyRules.map((rule) => restamped(rule, denyInForce(rule)))
  }))
}

const message = "Upgrade: what was in force, without the values that did nothing until now"

export const upgradePolicy = (tx: Transaction, org: Org): OrRefusal<void> =>
  Either.gen(function* () {
    const { view } = tx
    writeWhatWasInForce(tx)
    const changes = pendingChanges(tx.view).filter(({ draft }) => draft.revision === tx.revision)
    if (changes.length > 0) yield* commit(tx, changes, message)
    // The draft gets its own forms back, and has no use for the copied lists.
    for (const { kind, draft } of changes) {
      tx.put(kind, view.table(kind).get(draft.id) ?? { ...draft, ...tx.deleted(draft) })
    }
    tx.put(orgKind, { ...org, policyFormat, upgradeRevision: tx.revision })
    tx.conclude("sec_policy.create")
  })

/** The objects whose values an upgrade has made pending, and that are pending still. */
export const pendingSinceUpgrade = (view: View): Array<Change> => {
  const revision = view.table(orgKind).get(view.orgId)?.upgradeRevision ?? null
  if (revision === null) return []
  return pendingChanges(view).filter(
    ({ active, updateType }) => updateType === "update" && active?.revision === revision
  )
}
