import { Schema } from "effect"
import { described, externalData, integer, list, LongText, many, nullable, ShortText } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../base/schema/ids.js"
import { definePolicyKind, externalClaim, stamps } from "./catalog/Kind.js"

/** The protocols that policy knows by name. Any other is given and shown by its number. */
export const protocols = { any: -1, icmp: 1, tcp: 6, udp: 17, icmpv6: 58 } as const

/** Further names that other tools write in their exports of flows. They are only read. */
const importedProtocols = { igmp: 2, gre: 47, esp: 50, ah: 51, ipv6icmp: protocols.icmpv6, sctp: 132 }

const numbersByName = new Map(Object.entries({ ...protocols, ...importedProtocols }))
const namesByNumber = new Map<number, string>(
  Object.entries(protocols).map(([name, number]) => [number, name.toUpperCase().replace("V6", "v6")])
)

/** The number for a name in lower case. */
export const protocolNumber = (name: string): number | undefined => numbersByName.get(name)

/** `TCP`, `UDP`, `ICMP` or `ICMPv6`. */
export const protocolName = (proto: number): string | undefined =>
  proto === protocols.any ? undefined : namesByNumber.get(proto)

export const hasPorts = (proto: number | null): boolean => proto === protocols.tcp || proto === protocols.udp
export const isIcmp = (proto: number | null): boolean => proto === protocols.icmp || proto === protocols.icmpv6

export const Port = integer(0, 65_535)
export const Protocol = integer(-1, 255)
export const IcmpType = integer(0, 255)

const ports = { port: nullable(Port), toPort: nullable(Port) }
const icmp = { icmpType: nullable(IcmpType), icmpCode: nullable(integer(0, 15)) }
const program = { serviceName: nullable(ShortText), processName: nullable(LongText) }

type Entry = Schema.Struct.Type<typeof ports> &
  Partial<Schema.Struct.Type<typeof icmp>> & { readonly proto: number | null }

const entryComplaint = ({ proto, port, toPort, icmpType = null, icmpCode = null }: Entry): string | undefined => {
  if (port !== null && proto !== null && !hasPorts(proto)) return "may have a `port` only when `proto` is 6 or 17"
  if (toPort !== null && (port === null || toPort < port)) return "needs a `port` that is not above its `toPort`"
  if (icmpType !== null && !isIcmp(proto)) return "may have an `icmpType` only when `proto` is 1 or 58"
  if (icmpCode !== null && icmpType === null) return "needs an `icmpType` beside its `icmpCode`"
  return undefined
}

/** A TCP or UDP port, a range of them, or with no port all of them. */
export const PortRange = Schema.Struct({ proto: Schema.Literal(protocols.tcp, protocols.udp), ...ports }).pipe(
  Schema.filter(entryComplaint)
)
export type PortRange = typeof PortRange.Type

export const ServicePort = Schema.Struct({ proto: Protocol, ...ports, ...icmp }).pipe(Schema.filter(entryComplaint))
export type ServicePort = typeof ServicePort.Type

export const WindowsService = Schema.Struct({ ...program, proto: nullable(Protocol), ...ports, ...icmp }).pipe(
  Schema.filter((entry) =>
    entry.serviceName || entry.processName || entry.proto !== null || entry.port !== null
      ? entryComplaint(entry)
      : "needs a `serviceName`, a `processName`, a `proto` or a `port`"
  )
)
export type WindowsService = typeof WindowsService.Type

/** Clients throw on reading a range that ends where it starts, so such a range is kept as a single port. */
export const withoutEmptyRange = <A extends Schema.Struct.Type<typeof ports>>(entry: A): A =>
  entry.toPort === entry.port ? { ...entry, toPort: null } : entry

export const RansomwareRisk = Schema.Struct({
  category: Schema.Literal("admin", "legacy"),
  severity: Schema.Literal("low", "medium", "high", "critical"),
  osPlatforms: list(Schema.Literal("windows", "linux"), { min: 1, max: 2 })
})
export type RansomwareRisk = typeof RansomwareRisk.Type

export const ServiceId: IdSchema<ServiceId> = idOf("service", Serial)
export type ServiceId = Branded<number, "service">

/** The built-in service that holds every protocol and port. */
export const allServices: ServiceId = ServiceId.make(1)

export const ServiceInput = Schema.Struct({
  ...described,
  /** This only describes the service. It is never tested against a connection. */
  processName: nullable(LongText),
  servicePorts: many(ServicePort),
  windowsServices: many(WindowsService),
  windowsEgressServices: many(Schema.Struct(program)),
  riskDetails: nullable(Schema.Struct({ ransomware: nullable(RansomwareRisk) })),
  ...externalData
})
export interface ServiceInput extends Schema.Schema.Encoded<typeof ServiceInput> {}

export const Service = Schema.Struct({ id: ServiceId, ...ServiceInput.fields, ...stamps })
export type Service = typeof Service.Type

export const serviceKind = definePolicyKind({ name: "service", schema: Service, unique: externalClaim })

/** What a rule opens: a service, or ports given in place. */
export const IngressService = Schema.Union(ServiceId, PortRange)
export type IngressService = typeof IngressService.Type

export const tidyServices = (services: ReadonlyArray<IngressService>): ReadonlyArray<IngressService> =>
  services.map((service) => (typeof service === "number" ? service : withoutEmptyRange(service)))

/** The highest severity among a workload's unprotected ports. */
export const Exposure = Schema.Literal(...RansomwareRisk.fields.severity.literals, "fully_protected")
export type Exposure = typeof Exposure.Type
