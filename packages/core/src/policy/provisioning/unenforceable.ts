// An allow rule that hosts cannot carry out allows nothing, which is safe. A restriction that they cannot carry out has no
// safe reading. Clients expect to store such things, so the draft takes them, and a provision refuses them by name.
import { Either } from "effect"
import type { OrRefusal, Reference } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { networksOf } from "../../evaluator/meaning/secure-connect.js"
import { actsAtSource, entriesOf } from "../../evaluator/meaning/traffic.js"
import type { Actor } from "../../records/actors.js"
import { type Boundary, boundaryKind } from "../../records/boundaries.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { firewallSettingsKind, ipv6Modes } from "../../records/firewall-settings.js"
import { ipListKind } from "../../records/ip-lists.js"
import { type DenyRule, ruleSetKind } from "../../records/rule-sets.js"
import { secureConnectGatewayKind } from "../../records/secure-connect.js"
import { serviceKind } from "../../records/services.js"
import { virtualServerKind } from "../../records/virtual-servers.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { mayRead } from "./changes.js"

export interface Finding {
  readonly subject: string
  /** What the finding is about. Once that record changes, it is a new finding. */
  readonly record: Pick<Stored, "id" | "revision">
  /** The policy object that the record is, or is a deny rule of. */
  readonly object: Reference
  readonly reason: string
}

type Deny = Pick<Boundary | DenyRule, "providers" | "consumers" | "ingressServices" | "enabled" | "id" | "revision">

const isList = ({ ipList }: Actor): boolean => ipList !== undefined

/** The ways in which a deny, or a part of it, would block nothing. */
const flawsOf = (view: View, { providers, consumers, ingressServices }: Deny): Array<string> => {
  const services = ingressServices.flatMap((id) => (typeof id === "number" && view.table(serviceKind).get(id)) || [])
  const sources = consumers.flatMap(({ ipList }) => (ipList && view.table(ipListKind).get(ipList)) ?? [])
  const flaws: Array<string> = []
  for (const { id, name, windowsEgressServices } of services) {
    if (windowsEgressServices.length > 0) {
      flaws.push(`no host tests the windows_egress_services of the service "${name}" in a deny`)
    }
    if (providers.some(isList) && entriesOf(view, [id]).some((entry) => !actsAtSource(entry, { action: "deny" }))) {
      flaws.push(`only a host can tell the programs in the windows_services of "${name}", and a provider is an IP list`)
    }
  }
  for (const { name, ipRanges, fqdns } of sources) {
    if (ipRanges.length === 0 && fqdns.length > 0)
      flaws.push(`its consumer "${name}" has only fqdns, which match no source`)
  }
  if (providers.every(isList) && consumers.every(isList)) {
    flaws.push("it has only IP lists on both sides, so no host is given it. Select workloads on one side")
  }
  return flaws
}

/** A host has one way to an address. */
const overlappingGateways = (view: View): Array<Finding> => {
  const gateways = view.table(secureConnectGatewayKind).allLive()
  return gateways.flatMap((record) =>
    gateways
      .filter((other) => other.id < record.id && networksOf(other).overlaps(networksOf(record)))
      .map((other) => ({
        subject: `The secure connect gateway "${record.name}"`,
        record,
        object: { kind: secureConnectGatewayKind.name, id: record.id },
        reason: `has a network that overlaps one of "${other.name}"`
      }))
  )
}

const findingsIn = (reading: Reading, view: View): Array<Finding> => {
  const ofDeny = (subject: string, deny: Deny, object: Reference): Array<Finding> =>
    (deny.enabled ? flawsOf(view, deny) : []).map((flaw) => ({
      subject,
      record: deny,
      object,
      reason: `would block nothing: ${flaw}`
    }))
  const ruleSets = view
    .table(ruleSetKind)
    .allLive()
    .filter(({ enabled, denyRules }) => enabled && denyRules.length > 0)
  return [
    ...ruleSets.flatMap((ruleSet) => {
      const where = mayRead(reading, "ruleSets", ruleSet)
        ? `the ruleset "${ruleSet.name}"`
        : "a ruleset outside your scope"
      return ruleSet.denyRules.flatMap((rule) =>
        ofDeny(`Deny rule ${rule.id} of ${where}`, rule, { kind: ruleSetKind.name, id: ruleSet.id })
      )
    }),
    ...view
      .table(boundaryKind)
      .allLive()
      .flatMap((boundary) =>
        ofDeny(`The boundary "${boundary.name}"`, boundary, { kind: boundaryKind.name, id: boundary.id })
      ),
    ...view
      .table(virtualServerKind)
      .allLive()
      .filter(({ mode }) => mode === "enforced")
      .map((record) => ({
        subject: `The virtual server "${record.name}"`,
        record,
        object: { kind: virtualServerKind.name, id: record.id },
        reason: "has the mode enforced, but no load balancer is programmed. Set its mode to unmanaged"
      })),
    ...overlappingGateways(view),
    ...view
      .table(firewallSettingsKind)
      .allLive()
      .filter(({ ipv6Mode }) => !ipv6Modes.includes(ipv6Mode))
      .map((record) => ({
        subject: "The firewall settings",
        record,
        object: { kind: firewallSettingsKind.name, id: record.id },
        reason: `have the ipv6_mode "${record.ipv6Mode}", which must be one of ${ipv6Modes.join(", ")}`
      }))
  ]
}

const keyOf = ({ record, reason }: Finding): string => `${record.id} ${record.revision} ${reason}`

const mostNamed = 10

/** What is unenforceable in an active policy, and the one before it lacked or had in another form. */
export const newlyUnenforceable = (before: View, after: Reading): Array<Finding> => {
  const found = findingsIn(after, after.view.provisioned)
  const known = new Set(found.length === 0 ? [] : findingsIn(after, before.provisioned).map(keyOf))
  return found.filter((finding) => !known.has(keyOf(finding)))
}

export const checkEnforceable = (before: View, after: Reading): OrRefusal<void> => {
  const added = newlyUnenforceable(before, after)
  if (added.length === 0) return Either.void
  const sentences = added.slice(0, mostNamed).map(({ subject, reason }) => `${subject} ${reason}`)
  const more = added.length > mostNamed ? [`There are ${added.length - mostNamed} more`] : []
  return illegal("not_enforceable", [...sentences, ...more].join(". "))
}
