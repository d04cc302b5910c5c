import {
  AssertionSpec,
  byName,
  EnforcementMode,
  Flag,
  LabelSet,
  LabelsSpec,
  listOf,
  maybe,
  oneOrMore,
  PolicySpec as PolicyNotation,
  RoleName,
  Text,
  VirtualServiceSpec as VirtualServiceNotation
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { Span } from "../input.js"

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

const Binding = Schema.Struct({
  workload: Text,
  /** New ports by the port at which the replaced entry starts, as in `{ "tcp/9000": "9100" }`. */
  portOverrides: byName(Text)
})
export type BindingSpec = typeof Binding.Type

const VirtualService = Schema.Struct({ ...VirtualServiceNotation.fields, boundTo: listOf(Schema.Union(Text, Binding)) })
export type VirtualServiceSpec = typeof VirtualService.Type

/** The notation of policy files, with bindings. A label group comes after its sub-groups. */
const Policy = Schema.Struct({ ...PolicyNotation.fields, virtualServices: byName(VirtualService) })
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
  labels: LabelsSpec,
  workloads: byName(Workload),
  ...Policy.fields,
  assertions: byName(AssertionSpec),
  /** Local users by e-mail address. Each gets a password and an API key. */
  users: byName(User),
  /** Past traffic, which is recorded with the verdicts of the provisioned policy. */
  flows: listOf(Flow),
  /** Policy that is written after the rest is provisioned, and left in the draft. */
  pending: maybe(Policy)
})

/** An org's inventory, policy, users and traffic, all by name. It is plain data, so it can come from JSON. */
export type Estate = typeof Estate.Type
