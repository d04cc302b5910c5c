import { Schema } from "effect"
import type { AddressSet } from "../../base/addresses/AddressSet.js"
import { defaulted, OptionalText } from "../../base/schema/fields.js"
import { Uuid } from "../../base/schema/ids.js"
import { Capability, ForwardedTraffic } from "../../records/agents.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import { IpTablesRuleInput, IpTablesStatement } from "../../records/rule-sets.js"
import { EnforcementMode, VisibilityLevel } from "../../records/workloads.js"
import { Restriction } from "../meaning/restrictions.js"

const OptionalInt = Schema.NullOr(Schema.Int)

/** The rule that an entry came from. A boundary is in no ruleset. */
export const SourceRule = Schema.Struct({
  kind: Schema.Literal("sec_rule", "deny_rule", "ip_tables_rule", "enforcement_boundary"),
  id: Schema.Int,
  ruleSet: OptionalInt
})
export type SourceRule = typeof SourceRule.Type

/** Null leaves a field open. The two names are in lower case, and only a Windows host's inbound entries have them. */
export const HostService = Schema.Struct({
  proto: OptionalInt,
  port: OptionalInt,
  toPort: OptionalInt,
  icmpType: OptionalInt,
  icmpCode: OptionalInt,
  processName: OptionalText,
  windowsServiceName: OptionalText
})
export type HostService = typeof HostService.Type

const HostProgram = HostService.pick("processName", "windowsServiceName")

export const HostEntry = Schema.Struct({
  /**
   * Two of these go only to agents that declare the capability. `quarantine` blocks in every mode, idle too, and matches no
   * DHCP request that comes in or answer that goes out. `allow_open` allows a connection that is open already, and
   * matches no new one.
   */
  action: Schema.Literal("essential", "quarantine", "override_deny", "allow", "allow_open", "deny"),
  /** Null for an entry that comes from no rule, such as essential traffic. */
  rule: Schema.NullOr(SourceRule),
  /** The id of the address set that holds the other end. */
  addressSet: Schema.String,
  /** When there are any, the host must also have looked the other end up under a name that fits one of them. */
  fqdns: Schema.Array(Schema.String),
  services: Schema.Array(HostService),
  stateless: Schema.Boolean,
  secConnect: Schema.Boolean,
  machineAuth: Schema.Boolean,
  /** The address set holds those subnets already. */
  useWorkloadSubnets: Schema.Array(Schema.Literal("providers", "consumers")),
  // Each of these narrows the entry, and is sent only to an agent that has declared it.
  networkType: Schema.optional(Schema.Literal("non_brn")),
  /** What the source may be running. Each is a service of the rule's `egressServices`. */
  egressServices: Schema.optional(Schema.Array(HostProgram)),
  /** The SIDs of the groups to one of which the user at the source must belong. */
  userGroups: Schema.optional(Schema.Array(Schema.String))
})
export type HostEntry = typeof HostEntry.Type

/** Addresses, CIDR blocks and ranges written `first-last`, in order and without overlap. The id is a hash of them. */
export const HostAddressSet = Schema.Struct({ id: Schema.String, addresses: Schema.Array(Schema.String) })
export type HostAddressSet = typeof HostAddressSet.Type

/** A set told as its difference from the set `base`, which the agent holds. One that is unchanged is its own base. */
export const AddressSetChange = Schema.Struct({
  id: Schema.String,
  base: Schema.String,
  removed: Schema.Array(Schema.String),
  added: Schema.Array(Schema.String)
})
export type AddressSetChange = typeof AddressSetChange.Type

export const HostIpTablesRule = Schema.Struct({
  rule: SourceRule,
  ipVersion: IpTablesRuleInput.fields.ipVersion,
  /** A host is sent none if any has a flaw. */
  statements: Schema.Array(IpTablesStatement)
})

/** An allow rule that selects the host and allows nothing there, because its agent lacks what the rule needs. */
export const WithheldRule = Schema.Struct({ rule: SourceRule, needs: Schema.Array(Capability) })
export type WithheldRule = typeof WithheldRule.Type

/** The part of a policy that hosts of one identity share, and that static policy holds back. */
export const HostRules = Schema.Struct({
  digest: Schema.String,
  blockedConnectionAction: Schema.Literal("drop", "reject"),
  /** In each direction, the first entry that matches a new connection settles it. */
  inbound: Schema.Array(HostEntry),
  outbound: Schema.Array(HostEntry),
  addressSets: Schema.Array(HostAddressSet),
  ipTablesRules: Schema.Array(HostIpTablesRule),
  withheldRules: defaulted(Schema.Array(WithheldRule), []),
  restrictions: defaulted(Schema.Array(Restriction), [])
})
export type HostRules = typeof HostRules.Type

/** Those whom a host's rules join to it by IPsec. */
export type LinkedParties = Readonly<Record<"hosts" | "behindGateways", AddressSet>>

/** With whom a host keeps IPsec links. An identity is a name in IKE, and the subject of a certificate. */
export const HostLinks = Schema.Struct({
  identity: Schema.String,
  /** The PEM certificate that signs the hosts' own. It is null until the first host asks for one. */
  authority: OptionalText,
  /** The host's own addresses may be among them. */
  peers: Schema.Array(Schema.Struct({ address: Schema.String, identity: Schema.String, online: Schema.Boolean })),
  /** The rules name more peers than a host is given. */
  peersLeftOut: Schema.Boolean,
  /** Each with those of its networks that the rules use. */
  gateways: Schema.Array(
    Schema.Struct({
      name: Schema.String,
      address: Schema.String,
      networks: Schema.Array(Schema.String),
      ikeId: OptionalText,
      certificate: Schema.String
    })
  )
})
export type HostLinks = typeof HostLinks.Type

/** All that one host must enforce. Two policies with one digest are the same. */
export const HostPolicy = Schema.Struct({
  /** A host whose agent has lifted its rules is told to be idle. An idle one is given no entries. */
  suspended: Schema.Boolean,
  enforcementMode: EnforcementMode,
  visibilityLevel: VisibilityLevel,
  logTraffic: Schema.Boolean,
  /** The host is cut off. Its mode is then `full`, and its entries hold only the little that is left to it. */
  quarantined: Schema.Boolean,
  allowTraceroute: Schema.Boolean,
  /** Whether the host is a router, whose forwarding policy leaves alone. */
  ipForwarding: Schema.Boolean,
  forwardedTraffic: ForwardedTraffic,
  /** Absent for a host that keeps no link. */
  secureConnect: Schema.optional(HostLinks),
  ...HostRules.omit("restrictions").fields
})
export interface HostPolicy extends Schema.Schema.Type<typeof HostPolicy> {}

export const digestIndex = (digest: string): string => `digest:${digest}`

/** Which rules a static host keeps, by its workload's id. The rules themselves are archived under their digest. */
export const appliedRulesKind = defineKind({
  name: "applied_rules",
  schema: Schema.Struct({
    id: Uuid,
    digest: Schema.String,
    /** The `LinkedParties` of those rules, which the policy's digest needs without a read of the archive. */
    linked: Schema.optional(
      Schema.Struct({ hosts: Schema.Array(Schema.String), behindGateways: Schema.Array(Schema.String) })
    ),
    ...stamps
  }),
  index: ({ digest }) => [digestIndex(digest)]
})
