import { Schema } from "effect"
import { defaulted, flag, list, many, Name, nullable } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../base/schema/ids.js"
import { Scope } from "./actors.js"
import { definePolicyKind, stamps } from "./catalog/Kind.js"
import { LabelId } from "./labels.js"

export const FirewallSettingsId: IdSchema<FirewallSettingsId> = idOf("firewall_settings", Serial)
export type FirewallSettingsId = Branded<number, "firewall_settings">

/** An org has one record of firewall settings. */
export const firewallSettingsId: FirewallSettingsId = FirewallSettingsId.make(1)

// Unlike a ruleset's, an empty list of scopes here means none.
const scopes = many(Scope, 1000)

/** Under the first two, rules govern IPv6 as they do IPv4. */
export const ipv6Modes: ReadonlyArray<string> = ["open", "policy_based", "blocked"]

export const FirewallSettingsInput = Schema.Struct({
  /** Workloads in these scopes are given changes as staged policy, which an operator applies. */
  staticPolicyScopes: scopes,
  containersInheritHostPolicyScopes: scopes,
  blockedConnectionRejectScopes: scopes,
  loopbackInterfacesInPolicyScopes: scopes,
  ipForwardingEnabledScopes: scopes,
  ruleHitCountEnabledScopes: scopes,
  firewallCoexistence: many(
    Schema.Struct({
      scope: list(LabelId),
      illumioPrimary: Schema.Boolean,
      workloadMode: nullable(Schema.Literal("enforced", "illuminated"))
    }),
    1000
  ),
  ikeAuthenticationType: defaulted(Schema.Literal("psk", "certificate"), "psk"),
  allowCaptivePortalOutbound: flag(false),
  allowDhcpClient: flag(true),
  /** Whether a host may ask any DNS server, even one that an override deny covers. */
  dnsOutranksOverrideDeny: flag(false),
  allowTraceroute: flag(true),
  allowIpv6: flag(true),
  ipv6Mode: defaulted(Name, "open"),
  logDroppedMulticast: flag(true),
  logDroppedBroadcast: flag(false),
  networkDetectionMode: defaulted(Name, "single_private_brn")
})
export interface FirewallSettingsInput extends Schema.Schema.Encoded<typeof FirewallSettingsInput> {}

export const FirewallSettings = Schema.Struct({ id: FirewallSettingsId, ...FirewallSettingsInput.fields, ...stamps })
export type FirewallSettings = typeof FirewallSettings.Type

export const firewallSettingsKind = definePolicyKind({ name: "firewall_settings", schema: FirewallSettings })
