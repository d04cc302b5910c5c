// Under format 1 some values of a policy were stored and did nothing. This says what such a policy really had in force.
import { ensure } from "../../base/runtime/ensure.js"
import { sameData } from "../../base/runtime/sameData.js"
import { dnsQueries } from "../../evaluator/meaning/essential.js"
import { entriesOf, overlaps } from "../../evaluator/meaning/traffic.js"
import { type Boundary, boundaryKind } from "../../records/boundaries.js"
import type { PolicyKind, Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type FirewallSettings, firewallSettingsKind } from "../../records/firewall-settings.js"
import { type IpList, IpListId, ipListKind } from "../../records/ip-lists.js"
import { type Rule, type RuleSet, ruleSetKind } from "../../records/rule-sets.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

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

/** Writes to the draft each object of a policy of format 1 that was not in force as written, in the form in which it was. */
export const writeWhatWasInForce = (tx: Transaction, view: View): void => {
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
