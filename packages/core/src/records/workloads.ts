import { Schema } from "effect"
import { IpAddress } from "../base/addresses/address.js"
import { keyOfName, type NameParts, readName } from "../base/distinguished-names.js"
import { limits } from "../base/limits.js"
import {
  defaulted,
  externalData,
  flag,
  integer,
  LongText,
  many,
  Name,
  nullable,
  ShortText
} from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../base/schema/ids.js"
import { Agent, FormerAgent } from "./agents.js"
import { Author, defineKind, externalClaim, stamps } from "./catalog/Kind.js"
import { LabelId } from "./labels.js"
import { HeldAddresses, readingMappedAsIpv4 } from "./mapped-addresses.js"

export const WorkloadId: IdSchema<WorkloadId> = idOf("workload", Uuid)
export type WorkloadId = Branded<string, "workload">

export const EnforcementMode = Schema.Literal("idle", "visibility_only", "selective", "full")
export type EnforcementMode = typeof EnforcementMode.Type

export const VisibilityLevel = Schema.Literal(
  "flow_summary",
  "flow_drops",
  "flow_off",
  "enhanced_data_collection",
  "flow_full_detail"
)
export type VisibilityLevel = typeof VisibilityLevel.Type

/** Clients send empty text for an address that they do not have, and expect it back. */
const OptionalAddress = nullable(Schema.Union(IpAddress, Schema.Literal("")))

/** One address of one interface. A name may repeat. Addresses are kept as written, because clients compare the text. */
export const WorkloadInterface = Schema.Struct({
  name: Name,
  address: nullable(IpAddress),
  cidrBlock: nullable(integer(0, 128)),
  linkState: nullable(Schema.Literal("up", "down", "unknown")),
  defaultGatewayAddress: OptionalAddress,
  friendlyName: nullable(ShortText)
})
export type WorkloadInterface = typeof WorkloadInterface.Type

/** The prefix is that of the address as it is written, so a mapped IPv4 address may have one of up to 128. */
export const hasOverlongPrefix = ({ address, cidrBlock }: WorkloadInterface): boolean =>
  cidrBlock !== null && cidrBlock > 32 && address !== null && !address.includes(":")

export const WorkloadInput = Schema.Struct({
  name: nullable(ShortText),
  hostname: nullable(ShortText),
  description: nullable(LongText),
  labels: many(LabelId, limits.labelDimensions),
  interfaces: many(WorkloadInterface, limits.workloadInterfaces),
  ignoredInterfaceNames: many(Name, limits.workloadInterfaces),
  publicIp: OptionalAddress,
  osId: nullable(ShortText),
  osDetail: nullable(LongText),
  online: flag(true),
  enforcementMode: defaulted(EnforcementMode, "visibility_only"),
  visibilityLevel: defaulted(VisibilityLevel, "flow_summary"),
  logTraffic: flag(false),
  servicePrincipalName: nullable(LongText),
  distinguishedName: nullable(LongText),
  agentToPceCertificateAuthenticationId: nullable(LongText),
  serviceProvider: nullable(ShortText),
  dataCenter: nullable(ShortText),
  dataCenterZone: nullable(ShortText),
  ...externalData
})
export interface WorkloadInput extends Schema.Schema.Encoded<typeof WorkloadInput> {}

/** That a workload is cut off. It is a state of the workload, like its labels, and no version of the policy holds it. */
export const Quarantine = Schema.Struct({
  reason: Schema.String,
  since: Schema.String,
  /** The addresses of which the workload was the holder at that time. Peers block them wherever the host goes. */
  addresses: Schema.Array(Schema.String),
  /** Those of the servers and their databases. The host cannot have its peers block them by claiming them. */
  spared: Schema.optional(Schema.Array(Schema.String))
})
export type Quarantine = typeof Quarantine.Type

/** That a workload's mode is on trial, and returns to a former one unless somebody confirms it first. */
export const PendingRevert = Schema.Struct({
  /** The mode to return to. */
  mode: EnforcementMode,
  at: Schema.String,
  /** Who started the trial. */
  by: Author
})
export type PendingRevert = typeof PendingRevert.Type

export const Workload = Schema.Struct({
  id: WorkloadId,
  ...WorkloadInput.fields,
  /** Null for an unmanaged workload. */
  agent: Schema.NullOr(Agent),
  /** Set from an unpairing until the next pairing. */
  formerAgent: Schema.optional(FormerAgent),
  addresses: HeldAddresses,
  quarantine: Schema.optional(Quarantine),
  pendingRevert: Schema.optional(PendingRevert),
  ...stamps
})
export type Workload = typeof Workload.Type

export type Managed = Workload & { readonly agent: Agent }

export const managedIndex = "managed"
export const quarantinedIndex = "quarantined"
export const revertingIndex = "reverting"
export const agentIndex = (id: number): string => `agent:${id}`
export const unmanagedHostnameIndex = (hostname: string): string => `hostname:${hostname.toLowerCase()}`
export const addressIndex = (canonical: string): string => `address:${canonical}`
export const externalReferenceIndex = (reference: string): string => `external:${reference}`
export const subjectIndex = (subject: NameParts): string => `subject:${keyOfName(subject)}`
export const principalIndex = (principal: string): string => `principal:${principal}`

const indexesOf = ({
  addresses,
  externalDataReference,
  agent,
  hostname,
  quarantine,
  pendingRevert
}: Workload): Array<string> => [
  ...(pendingRevert === undefined ? [] : [revertingIndex]),
  ...(quarantine === undefined ? [] : [quarantinedIndex]),
  ...(agent === null ? [] : [managedIndex, agentIndex(agent.id)]),
  ...(agent === null && hostname ? [unmanagedHostnameIndex(hostname)] : []),
  ...addresses.map(({ address }) => addressIndex(address)),
  ...(externalDataReference ? [externalReferenceIndex(externalDataReference)] : [])
]

/** The keys by which a host that pairs with a certificate or a ticket finds the workload. */
const credentialIndexes = ({ distinguishedName, servicePrincipalName }: Workload): Array<string> => {
  const subject = distinguishedName ? readName(distinguishedName) : undefined
  return [
    ...(subject ? [subjectIndex(subject)] : []),
    ...(servicePrincipalName ? [principalIndex(servicePrincipalName.trim())] : [])
  ]
}

const kind = defineKind({
  name: "workload",
  schema: Workload,
  deletion: "soft",
  unique: externalClaim,
  index: (workload) => [...indexesOf(workload), ...credentialIndexes(workload)]
})

export const workloadKind = readingMappedAsIpv4(kind)

export const isWindows = (workload: Workload): boolean => /^win/i.test(workload.osId ?? "")

/** A mode that somebody sets by hand is meant to stay, so it ends a trial of the former one. */
export const withTrialEnded = <W extends Pick<Workload, "enforcementMode" | "pendingRevert">>(
  next: W,
  previous: Workload | undefined
): W =>
  previous?.pendingRevert !== undefined && next.enforcementMode !== previous.enforcementMode
    ? { ...next, pendingRevert: undefined }
    : next
