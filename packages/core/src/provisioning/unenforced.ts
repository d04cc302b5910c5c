import type { Kind, Stored } from "../catalog/Kind.js"
import type { Transaction } from "../catalog/Transaction.js"
import { changeOf } from "../events/model.js"
import { firewallSettingsKind } from "../firewall-settings/model.js"
import { ruleSetKind } from "../rule-sets/model.js"
import { serviceKind } from "../services/model.js"
import { virtualServerKind } from "../virtual-servers/model.js"
import type { Change } from "./changes.js"

type Check = (tx: Transaction, change: Change) => void

const type = "sec_policy.not_enforced"

/** Each test is filed under the field's name in the REST API, and holds when the field asks for a restriction. */
const check =
  <A extends Stored>(kind: Kind<A>, tests: Readonly<Record<string, (record: A) => boolean>>): Check =>
  (tx, change) => {
    const record = change.kind === kind ? tx.view.provisioned.table(kind).get(change.draft.id) : undefined
    if (record === undefined) return
    const fields = Object.entries(tests).flatMap(([field, asks]) => (asks(record) ? field : []))
    if (fields.length === 0) return
    tx.raise({
      type,
      severity: "warning",
      changes: [changeOf(kind.name, [record, record])],
      notifications: [{ type, info: { fields } }]
    })
  }

const checks: ReadonlyArray<Check> = [
  check(firewallSettingsKind, {
    allow_ipv6: ({ allowIpv6 }) => !allowIpv6,
    ipv6_mode: ({ ipv6Mode }) => ipv6Mode !== "open",
    allow_dhcp_client: ({ allowDhcpClient }) => !allowDhcpClient,
    allow_traceroute: ({ allowTraceroute }) => !allowTraceroute
  }),
  // A deny that is not narrowed blocks more than was meant, which gives nobody a false sense of safety.
  check(ruleSetKind, {
    network_type: ({ rules }) => rules.some(({ networkType }) => networkType === "non_brn"),
    egress_services: ({ rules }) => rules.some(({ egressServices }) => egressServices.length > 0)
  }),
  check(serviceKind, { windows_egress_services: ({ windowsEgressServices }) => windowsEgressServices.length > 0 }),
  check(virtualServerKind, { mode: ({ mode }) => mode === "enforced" })
]

/**
 * Clients expect some fields back that nothing here acts on, so they cannot be refused. Once the changes are active,
 * this warns of each object in which such a field reads as if it blocked traffic.
 */
export const warnOfUnenforced = (tx: Transaction, changes: ReadonlyArray<Change>): void => {
  for (const change of changes) for (const warn of checks) warn(tx, change)
}
