/** The notation's schema for rules. It is plain data that refers to things by name, and leaves out what is the default. */
import { Schema } from "effect"
import { IpTablesRuleInput, NetworkType } from "../rule-sets.js"
import { Sid } from "../security-principals.js"

export const Text = Schema.String
export const maybe = Schema.optional
export const Flag = maybe(Schema.Boolean)
export const listOf = <A>(item: Schema.Schema<A>): Schema.optional<Schema.Array$<Schema.Schema<A>>> =>
  maybe(Schema.Array(item))
export const oneOrMore = <A>(item: Schema.Schema<A>): Schema.Schema<A | ReadonlyArray<A>> =>
  Schema.Union(Schema.Array(item), item)
export const byName = <A>(value: Schema.Schema<A>): Schema.optional<Schema.Schema<Readonly<Record<string, A>>>> =>
  maybe(Schema.Record({ key: Text, value }))

/** An editor shows a description beside the field, and the JSON Schema holds a part with an identifier only once. */
export const explained = <A>(identifier: string, description: string, schema: Schema.Schema<A>): Schema.Schema<A> =>
  schema.annotations({ identifier, description })

export const Selector = explained(
  "Labels",
  'Terms by label key. A term is a value, "@group" for a label group, or either behind "!" to exclude it. A value that itself starts with "!", "@" or "=" goes behind "=".',
  Schema.Record({ key: Text, value: oneOrMore(Text) })
)
export type Selector = typeof Selector.Type

export const Side = explained(
  "Side",
  "Labels, `all` for every workload, `containerHost`, or `workload:`, `ipList:`, `virtualService:` or `virtualServer:` and a name. A list takes in each of its items.",
  oneOrMore(Schema.Union(Text, Selector))
)
export type Side = typeof Side.Type

export const Ports = explained(
  "Ports",
  "`tcp/5432`, `udp/8000-8100`, `tcp`, `icmp/3/4` (type and code), `icmpv6`, `proto/47` for any other protocol, or `any`.",
  oneOrMore(Text)
)

export const ServiceNames = explained(
  "Services",
  "TCP or UDP ports such as `tcp/5432`, or a service's name. A name that looks like ports goes behind `service:`.",
  oneOrMore(Text)
)

export const externalFields = { externalDataSet: maybe(Text), externalDataReference: maybe(Text) }

const traffic = { from: Side, to: Side, services: ServiceNames, enabled: Flag, networkType: maybe(NetworkType) }

const scoped = {
  ...traffic,
  name: maybe(Text.annotations({ description: "The rule's description." })),
  extraScope: maybe(
    Schema.Boolean.annotations({ description: "Lets the sources be anywhere, rather than in the ruleset's scope." })
  ),
  egressServices: maybe(oneOrMore(Text))
}

const Resolution = maybe(
  Schema.Array(Schema.Literal("workloads", "virtual_services")).annotations({
    description: "What this side's labels are tested against. The default is workloads."
  })
)

export const RuleSpec = Schema.Struct({
  ...scoped,
  services: maybe(ServiceNames),
  resolveFrom: Resolution,
  resolveTo: Resolution,
  secConnect: Flag,
  stateless: Flag,
  machineAuth: Flag,
  users: maybe(Schema.Array(Sid).annotations({ description: "The SIDs of the user groups that the rule is for." })),
  useWorkloadSubnets: listOf(Schema.Literal("from", "to")),
  ...externalFields
})
export type RuleSpec = typeof RuleSpec.Type

export const DenyRuleSpec = Schema.Struct({ ...scoped, override: Flag })
export type DenyRuleSpec = typeof DenyRuleSpec.Type

export const IpTablesRuleSpec = Schema.Struct({
  name: scoped.name,
  hosts: Side,
  ipVersion: Schema.Literal(4, 6),
  statements: IpTablesRuleInput.fields.statements,
  enabled: Flag
})
export type IpTablesRuleSpec = typeof IpTablesRuleSpec.Type

export const BoundarySpec = Schema.Struct(traffic)
export type BoundarySpec = typeof BoundarySpec.Type
