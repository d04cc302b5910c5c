// What the agent reads from the server. These schemas are narrower than the server's own, because whatever they admit
// may be written into a ruleset. Fields that they do not name are dropped, so that a newer server can add some.
import { Either, ParseResult, Predicate, Record, Schema, String as Text } from "effect"
import { Address, Span } from "./addresses.js"
import { Failure } from "./Failure.js"

const upTo = (max: number): Schema.Schema<number> => Schema.Int.pipe(Schema.between(0, max))

export const Port = upTo(65_535)
const Rule = Schema.Struct({ href: Schema.String })

const oneOf = <const A extends ReadonlyArray<string>>(...words: A): Schema.Schema<A[number]> =>
  Schema.Literal(...words).annotations({
    message: () => ({ message: `must be one of ${words.join(", ")}`, override: true })
  })

const Service = Schema.Struct({
  proto: Schema.NullOr(upTo(255)),
  port: Schema.NullOr(Port),
  toPort: Schema.NullOr(Port),
  icmpType: Schema.NullOr(upTo(255)),
  icmpCode: Schema.NullOr(upTo(255)),
  // Only a Windows host is sent these. To ignore one would open its port to every process.
  processName: Schema.Null,
  windowsServiceName: Schema.Null
})
export type Service = typeof Service.Type

const Entry = Schema.Struct({
  action: oneOf("essential", "quarantine", "override_deny", "allow", "allow_open", "deny"),
  rule: Schema.NullOr(Rule),
  addressSet: Schema.String,
  fqdns: Schema.Array(Schema.String),
  services: Schema.Array(Service),
  stateless: Schema.Boolean,
  secConnect: Schema.Boolean,
  machineAuth: Schema.Boolean
})
export type Entry = typeof Entry.Type

const Links = Schema.Struct({
  identity: Schema.String,
  authority: Schema.NullOr(Schema.String),
  peers: Schema.Array(Schema.Struct({ address: Address, identity: Schema.String, online: Schema.Boolean })),
  peersLeftOut: Schema.Boolean,
  gateways: Schema.Array(
    Schema.Struct({
      name: Schema.String,
      address: Address,
      networks: Schema.Array(Span),
      ikeId: Schema.NullOr(Schema.String),
      certificate: Schema.String
    })
  )
})
export type Links = typeof Links.Type

export const HostCertificate = Schema.Struct({
  identity: Schema.String,
  certificate: Schema.String,
  authority: Schema.String
})

export const orElse = <A, I>(schema: Schema.Schema<A, I>, value: NoInfer<A>) =>
  Schema.optionalWith(schema, { default: () => value })

const Statement = Schema.Struct({
  tableName: oneOf("filter", "mangle", "nat"),
  chainName: oneOf("PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING"),
  /** Free text, which `iptables/parameters.ts` checks before it is used. */
  parameters: Schema.String
})

export const CustomRule = Schema.Struct({
  rule: Rule,
  ipVersion: orElse(oneOf("4", "6"), "4"),
  /** Empty if the server holds them back, and null in a policy that release 0.1.0 saved. */
  statements: orElse(Schema.NullOr(Schema.Array(Statement)), null)
})
export type CustomRule = typeof CustomRule.Type

// The defaults are what release 0.1.0 did, whose saved policies lack those fields.
const policyFields = {
  digest: Schema.String,
  suspended: Schema.Boolean,
  enforcementMode: oneOf("idle", "visibility_only", "selective", "full"),
  visibilityLevel: Schema.String,
  logTraffic: orElse(Schema.Boolean, true),
  quarantined: orElse(Schema.Boolean, false),
  allowTraceroute: orElse(Schema.Boolean, true),
  ipForwarding: orElse(Schema.Boolean, false),
  forwardedTraffic: orElse(oneOf("record", "enforce"), "record"),
  secureConnect: Schema.optional(Links),
  blockedConnectionAction: oneOf("drop", "reject"),
  inbound: Schema.Array(Entry),
  outbound: Schema.Array(Entry),
  addressSets: Schema.Array(Schema.Struct({ id: Schema.String, addresses: Schema.Array(Span) })),
  ipTablesRules: Schema.Array(CustomRule),
  withheldRules: orElse(Schema.Array(Schema.Struct({ rule: Rule, needs: Schema.Array(Schema.String) })), [])
}

export const hasEverySet = (
  { inbound, outbound }: Record<"inbound" | "outbound", ReadonlyArray<Entry>>,
  sets: ReadonlyArray<{ readonly id: string }>
): true | string => {
  const ids = new Set(sets.map(({ id }) => id))
  return [...inbound, ...outbound].every(({ addressSet }) => ids.has(addressSet)) || "an entry has no address set"
}

export const Policy = Schema.Struct(policyFields).pipe(
  Schema.filter((policy) => hasEverySet(policy, policy.addressSets))
)
export type Policy = typeof Policy.Type

const SetChange = Schema.Struct({
  id: Schema.String,
  base: Schema.String,
  removed: Schema.Array(Span),
  added: Schema.Array(Span)
})

/** A policy of which some sets come as changes to those that the agent holds. */
export const AbridgedPolicy = Schema.Struct({
  ...policyFields,
  addressSetChanges: orElse(Schema.Array(SetChange), [])
}).pipe(Schema.filter((policy) => hasEverySet(policy, [...policy.addressSets, ...policy.addressSetChanges])))
export type AbridgedPolicy = typeof AbridgedPolicy.Type

export const Orders = Schema.Struct({
  status: oneOf("active", "suspended", "uninstalled"),
  policyDigest: Schema.NullOr(Schema.String),
  heartbeatSeconds: Schema.NullOr(Schema.Positive),
  targetPceFqdn: Schema.NullOr(Schema.String),
  targetUrl: orElse(Schema.NullOr(Schema.String.pipe(Schema.startsWith("https://"))), null),
  upgrade: Schema.NullOr(Schema.Struct({ release: Schema.String })),
  rapidFlowsUntil: Schema.NullOr(Schema.String),
  firewallRestore: orElse(Schema.NullOr(oneOf("saved", "default", "disable")), null),
  portsLeftOpen: Schema.NullOr(Schema.Array(Port)),
  quarantined: orElse(Schema.Boolean, false)
})
export type Orders = typeof Orders.Type

export const Paired = Schema.Struct({
  workload: Schema.Struct({ href: Schema.String }),
  authUsername: Schema.String,
  secret: Schema.String
})

export const Receipt = Schema.Struct({ failures: Schema.Array(Schema.Struct({ message: Schema.String })) })

export const Problems = Schema.NonEmptyArray(Schema.Struct({ message: Schema.String }))

const renaming =
  (rename: (key: string) => string) =>
  (_: string, value: unknown): unknown =>
    Predicate.isRecord(value) ? Record.mapKeys(value, rename) : value

/** JSON with the protocol's spelling of keys. */
export const write = (value: unknown): string => JSON.stringify(value, renaming(Text.camelToSnake))

const camelCase = (key: string): string => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())

/** Reads what `write` or the server wrote. The failure names the first field that is wrong. */
export const read = <A, I>(schema: Schema.Schema<A, I>, what: string, json: string): Either.Either<A, Failure> =>
  Schema.decodeEither(Schema.parseJson(schema, { reviver: renaming(camelCase) }))(json).pipe(
    Either.mapLeft((error) => {
      const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
      const field = Text.camelToSnake(issue?.path.join(".") ?? "")
      return new Failure({ message: `Cannot read ${what}: ${field && `${field}: `}${issue?.message}`.slice(0, 500) })
    })
  )
