import { EnforcementMode, RoleName } from "@firebreak/core/internal"
import { Schema } from "effect"
import { Span } from "../input.js"

const Text = Schema.String
const maybe = Schema.optional
const Flag = maybe(Schema.Boolean)
const list = <A>(item: Schema.Schema<A>): Schema.optional<Schema.Array$<Schema.Schema<A>>> => maybe(Schema.Array(item))
const oneOrMore = <A>(item: Schema.Schema<A>): Schema.Schema<A | ReadonlyArray<A>> =>
  Schema.Union(Schema.Array(item), item)
const byName = <A>(value: Schema.Schema<A>): Schema.optional<Schema.Schema<Readonly<Record<string, A>>>> =>
  maybe(Schema.Record({ key: Text, value }))

/** Values by key, as in `{ role: "web", env: "prod" }`. */
const LabelSet = byName(Text)

/** Terms by key. A term is a label's value, `@group` for a label group, or either behind `!` to exclude it. */
const Selector = Schema.Record({ key: Text, value: oneOrMore(Text) })
export type Selector = typeof Selector.Type

/** A selector, `all` for every workload, or `workload:`, `ipList:`, `virtualService:` or `virtualServer:` and a name. */
const Side = oneOrMore(Schema.Union(Text, Selector))
export type Side = typeof Side.Type

/** `tcp/5432`, `udp/8000-8100`, `tcp`, `icmp/3/4` (type and code), `icmpv6`, a protocol's number, or `any`. */
const Ports = oneOrMore(Text)

const Workload = Schema.Struct({
  labels: LabelSet,
  /** Each address gets an interface of its own. */
  address: maybe(oneOrMore(Text)),
  /** A workload that has a mode or an agent is managed. */
  mode: maybe(EnforcementMode),
  /** A simulated agent of the double's fleet pairs for it. Otherwise a managed workload sends no heartbeats and needs none. */
  agent: Flag,
  os: maybe(Text),
  offline: Flag,
  suspended: Flag
})
export type WorkloadSpec = typeof Workload.Type

const WindowsService = Schema.Struct({ port: maybe(Text), serviceName: maybe(Text), processName: maybe(Text) })

const Service = Schema.Union(Ports, Schema.Struct({ ports: maybe(Ports), windows: Schema.Array(WindowsService) }))
export type ServiceSpec = typeof Service.Type

const Binding = Schema.Struct({
  workload: Text,
  /** New ports by the port at which the replaced entry starts, as in `{ "tcp/9000": "9100" }`. */
  portOverrides: byName(Text)
})
export type BindingSpec = typeof Binding.Type

const VirtualService = Schema.Struct({
  labels: LabelSet,
  /** TCP and UDP ports, or the name of one service. */
  service: Ports,
  ipOverrides: list(Text),
  addresses: list(Schema.Struct({ ip: maybe(Text), fqdn: maybe(Text), port: maybe(Schema.Number) })),
  boundTo: list(Schema.Union(Text, Binding))
})
export type VirtualServiceSpec = typeof VirtualService.Type

const VirtualServer = Schema.Struct({
  labels: LabelSet,
  /** The address and the one port on which the load balancer listens. */
  listens: maybe(Schema.Struct({ address: Text, port: Text }))
})

/** Each of `services` is a service's name or TCP or UDP ports. */
const traffic = { from: Side, to: Side, services: Ports, enabled: Flag }
const scoped = {
  ...traffic,
  /** Becomes the rule's description, and finds its id afterwards. */
  name: maybe(Text),
  /** Lets the sources be anywhere, rather than in the destination's scope. */
  extraScope: Flag
}

const Resolution = list(Schema.Literal("workloads", "virtual_services"))

const Rule = Schema.Struct({
  ...scoped,
  services: maybe(Ports),
  /** What each side's labels are tested against. The default is workloads. */
  resolveFrom: Resolution,
  resolveTo: Resolution
})

const RuleSet = Schema.Struct({
  /** With none, the ruleset covers the whole org. */
  scope: maybe(oneOrMore(Selector)),
  enabled: Flag,
  rules: list(Rule),
  denyRules: list(Schema.Struct({ ...scoped, override: Flag }))
})
export type RuleSetSpec = typeof RuleSet.Type

const Boundary = Schema.Struct(traffic)
export type TrafficSpec = Omit<typeof Rule.Type, "name">

const Policy = Schema.Struct({
  /** A group comes after its sub-groups. */
  labelGroups: byName(Schema.Struct({ key: Text, labels: list(Text), groups: list(Text) })),
  services: byName(Service),
  /** Addresses, CIDR blocks, `first-last` ranges, any of these behind `!` to exclude it, and domain names. */
  ipLists: byName(Schema.Array(Text)),
  virtualServices: byName(VirtualService),
  virtualServers: byName(VirtualServer),
  ruleSets: byName(RuleSet),
  boundaries: byName(Boundary)
})
export type PolicySpec = typeof Policy.Type

const User = Schema.Struct({
  /** A scope has one label's value, or `@group`, for each of its keys. */
  roles: maybe(
    oneOrMore(
      Schema.Union(RoleName, Schema.Struct({ role: RoleName, scope: Schema.Record({ key: Text, value: Text }) }))
    )
  ),
  fullName: maybe(Text),
  password: maybe(Text)
})

const Flow = Schema.Struct({
  /** Each end is a workload's name or an address. */
  from: Text,
  to: Text,
  /** Such as `tcp/5432` or `icmp/8/0`. */
  service: Text,
  fqdn: maybe(Text),
  processName: maybe(Text),
  connections: maybe(Schema.Number),
  /** How long before the building of the estate it was seen. */
  ago: maybe(Span)
})
export type FlowSpec = typeof Flow.Type

export const Estate = Schema.Struct({
  /** Values by key. Labels that a workload, group, virtual service or virtual server carries need no entry here. */
  labels: byName(Schema.Array(Text)),
  workloads: byName(Workload),
  ...Policy.fields,
  /** Local users by e-mail address. Each gets a password and an API key. */
  users: byName(User),
  /** Past traffic, which is recorded with the verdicts of the provisioned policy. */
  flows: list(Flow),
  /** Policy that is written after the rest is provisioned, and left in the draft. */
  pending: maybe(Policy)
})

/** An org's inventory, policy, users and traffic, all by name. It is plain data, so it can come from JSON. */
export type Estate = typeof Estate.Type
