/** The notation's schema for policy objects. Each is written under its name, in the section of its kind. */
import { Schema } from "effect"
import { FirewallSettingsInput } from "../firewall-settings.js"
import { RansomwareRisk } from "../services.js"
import { VirtualServerMode } from "../virtual-servers.js"
import {
  BoundarySpec,
  byName,
  DenyRuleSpec,
  explained,
  externalFields,
  Flag,
  IpTablesRuleSpec,
  listOf,
  maybe,
  oneOrMore,
  Ports,
  RuleSpec,
  Selector,
  ServiceNames,
  Side,
  Text
} from "./model.js"

const described = { description: maybe(Text), ...externalFields }

/** Values by key, as in `{ role: "web", env: "prod" }`. */
export const LabelSet = byName(Text)

export const LabelGroupSpec = Schema.Struct({ ...described, key: Text, labels: listOf(Text), groups: listOf(Text) })
export type LabelGroupSpec = typeof LabelGroupSpec.Type

const program = { serviceName: maybe(Text), processName: maybe(Text) }

const WindowsPorts = Text.annotations({ description: "Ports as elsewhere, or `*/135` for a port of any protocol." })

export const LongServiceSpec = Schema.Struct({
  ...described,
  ports: maybe(Ports),
  windows: listOf(Schema.Struct({ port: maybe(WindowsPorts), ...program })),
  windowsEgress: listOf(Schema.Struct(program)),
  processName: maybe(Text),
  ransomware: maybe(RansomwareRisk)
})
export type LongServiceSpec = typeof LongServiceSpec.Type

export const ServiceSpec = Schema.Union(Ports, LongServiceSpec)
export type ServiceSpec = typeof ServiceSpec.Type

const Address = explained(
  "Address",
  'An address, a CIDR block, a `first-last` range, any of these behind "!" to exclude it, or a domain name. A name that looks like an address goes behind `fqdn:`.',
  Text
)

const Addresses = Schema.Array(Schema.Union(Address, Schema.Struct({ address: Address, description: maybe(Text) })))

export const LongIpListSpec = Schema.Struct({ ...described, addresses: Addresses })
export type LongIpListSpec = typeof LongIpListSpec.Type

export const IpListSpec = Schema.Union(Addresses, LongIpListSpec)
export type IpListSpec = typeof IpListSpec.Type

export const VirtualServiceSpec = Schema.Struct({
  ...described,
  labels: LabelSet,
  service: ServiceNames,
  applyTo: maybe(Schema.Literal("host_only", "internal_bridge_network")),
  ipOverrides: listOf(Text),
  addresses: listOf(
    Schema.Struct({
      ip: maybe(Text),
      fqdn: maybe(Text),
      port: maybe(Schema.Number),
      network: maybe(Text),
      description: maybe(Text)
    })
  )
})
export type VirtualServiceSpec = typeof VirtualServiceSpec.Type

export const VirtualServerSpec = Schema.Struct({
  ...described,
  labels: LabelSet,
  listens: maybe(
    Schema.Struct({ address: Text, port: Text, name: maybe(Text) }).annotations({
      description: "The address and the one port on which the load balancer listens."
    })
  ),
  service: maybe(Text.annotations({ description: "A service's name. The default is All Services." })),
  pool: maybe(Side),
  mode: maybe(VirtualServerMode)
})
export type VirtualServerSpec = typeof VirtualServerSpec.Type

export const SecureConnectGatewaySpec = Schema.Struct({
  description: maybe(Text),
  address: Text,
  networks: Schema.Array(Text),
  certificate: Text.annotations({ description: "The gateway's own certificate, in PEM." }),
  ikeId: maybe(Text.annotations({ description: "Its name in IKE. The default is the certificate's subject." }))
})
export type SecureConnectGatewaySpec = typeof SecureConnectGatewaySpec.Type

export const RuleSetSpec = Schema.Struct({
  ...described,
  scope: maybe(oneOrMore(Selector).annotations({ description: "With none, the ruleset covers the whole org." })),
  enabled: Flag,
  rules: listOf(RuleSpec),
  denyRules: listOf(DenyRuleSpec),
  ipTablesRules: listOf(IpTablesRuleSpec)
})
export type RuleSetSpec = typeof RuleSetSpec.Type

export const scopeSettings = [
  "staticPolicyScopes",
  "containersInheritHostPolicyScopes",
  "blockedConnectionRejectScopes",
  "loopbackInterfacesInPolicyScopes",
  "ipForwardingEnabledScopes",
  "ruleHitCountEnabledScopes"
] as const

/** The settings that refer to nothing, and so are written as the API has them. */
export const PlainSettings = FirewallSettingsInput.omit(...scopeSettings, "firewallCoexistence")

const Scopes = listOf(Selector)

export const FirewallSettingsSpec = Schema.Struct({
  ikeAuthenticationType: maybe(PlainSettings.fields.ikeAuthenticationType.from),
  allowCaptivePortalOutbound: Flag,
  allowDhcpClient: Flag,
  dnsOutranksOverrideDeny: Flag,
  allowTraceroute: Flag,
  allowIpv6: Flag,
  ipv6Mode: maybe(Text),
  logDroppedMulticast: Flag,
  logDroppedBroadcast: Flag,
  networkDetectionMode: maybe(Text),
  staticPolicyScopes: Scopes,
  containersInheritHostPolicyScopes: Scopes,
  blockedConnectionRejectScopes: Scopes,
  loopbackInterfacesInPolicyScopes: Scopes,
  ipForwardingEnabledScopes: Scopes,
  ruleHitCountEnabledScopes: Scopes,
  firewallCoexistence: listOf(
    Schema.Struct({
      scope: Selector,
      illumioPrimary: Schema.Boolean,
      workloadMode: maybe(Schema.Literal("enforced", "illuminated"))
    })
  )
})
export type FirewallSettingsSpec = typeof FirewallSettingsSpec.Type

const Hosts = Schema.Union(Schema.Literal("all"), Selector)

export const AssertionSpec = Schema.Struct({
  ...described,
  from: Hosts,
  reaches: Schema.Literal("never", "always"),
  to: Hosts,
  services: maybe(Ports),
  enabled: Flag
})
export type AssertionSpec = typeof AssertionSpec.Type

export const PolicySpec = Schema.Struct({
  labelGroups: byName(LabelGroupSpec),
  services: byName(ServiceSpec),
  ipLists: byName(IpListSpec),
  virtualServices: byName(VirtualServiceSpec),
  virtualServers: byName(VirtualServerSpec),
  secureConnectGateways: byName(SecureConnectGatewaySpec),
  ruleSets: byName(RuleSetSpec),
  boundaries: byName(BoundarySpec),
  firewallSettings: maybe(FirewallSettingsSpec)
})
export type PolicySpec = typeof PolicySpec.Type

export const LabelsSpec = byName(Schema.Array(Text))
