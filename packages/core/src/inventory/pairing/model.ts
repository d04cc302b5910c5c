import { Schema } from "effect"
import { limits } from "../../base/limits.js"
import { daySeconds } from "../../base/runtime/time.js"
import { explained } from "../../base/schema/descriptions.js"
import {
  Count,
  defaulted,
  externalData,
  flag,
  integer,
  LongText,
  many,
  nullable,
  ShortText
} from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, partId, Serial, Uuid } from "../../base/schema/ids.js"
import type { ActivationType } from "../../records/agents.js"
import { Author, defineKind, externalClaim, stamps } from "../../records/catalog/Kind.js"
import { LabelId } from "../../records/labels.js"
import { EnforcementMode, VisibilityLevel, type Workload, WorkloadId } from "../../records/workloads.js"
import type { Reach } from "../../store/access/Reach.js"
import { Role } from "../../store/access/roles.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

export const PairingProfileId: IdSchema<PairingProfileId> = idOf("pairing_profile", Serial)
export type PairingProfileId = Branded<number, "pairing_profile">

const Allowance = defaulted(Schema.Union(integer(1, 2_147_483_647), Schema.Literal("unlimited")), "unlimited")

export const PairingProfileInput = Schema.Struct({
  name: nullable(ShortText),
  description: nullable(LongText),
  enabled: explained(flag(true), "A disabled profile refuses its keys, while hosts that have paired stay paired."),
  allowedUsesPerKey: explained(
    Allowance,
    "How many hosts each key may pair, `unlimited` by default; a change applies to existing keys too."
  ),
  keyLifespan: explained(
    Allowance,
    "The seconds for which each key works from its making, `unlimited` by default; a change applies to existing keys too."
  ),
  labels: explained(many(LabelId, limits.labelDimensions), "The labels of the hosts that pair with its keys."),
  enforcementMode: explained(
    defaulted(EnforcementMode, "visibility_only"),
    "The mode in which hosts start, `visibility_only` by default."
  ),
  visibilityLevel: explained(
    defaulted(VisibilityLevel, "flow_summary"),
    "Which flows the hosts report: all by default, only blocked and potentially blocked ones with `flow_drops`, and none with `flow_off`."
  ),
  logTraffic: flag(false),
  roleLabelLock: explained(flag(true), "Forbids a host to ask for another `role` label, and is on by default."),
  appLabelLock: explained(flag(true), "Forbids a host to ask for another `app` label, and is on by default."),
  envLabelLock: explained(flag(true), "Forbids a host to ask for another `env` label, and is on by default."),
  locLabelLock: explained(flag(true), "Forbids a host to ask for another `loc` label, and is on by default."),
  enforcementModeLock: explained(flag(true), "Forbids a host to ask for another mode, and is on by default."),
  visibilityLevelLock: explained(
    flag(true),
    "Forbids a host to ask for another visibility level, and is on by default."
  ),
  logTrafficLock: explained(flag(true), "Forbids a host to ask for another `log_traffic`, and is on by default."),
  venType: defaulted(
    Schema.Literal("specified_during_activation", "server", "endpoint"),
    "specified_during_activation"
  ),
  agentSoftwareRelease: nullable(ShortText),
  ...externalData
})
export interface PairingProfileInput extends Schema.Schema.Encoded<typeof PairingProfileInput> {}

/** The terms on which a host pairs. */
export type PairingTerms = typeof PairingProfileInput.Type

/** What lets a host in: a key, or a certificate or a ticket that a workload names. */
export interface Admission {
  readonly activationType: ActivationType
  readonly profile: PairingTerms
  /** The workloads that the host may become. */
  readonly reach: Reach
  /** The one that it must become. */
  readonly workload: Workload | undefined
  /** Notes the use, once the host has paired. */
  readonly record: (tx: Transaction) => void
}

export const PairingProfile = Schema.Struct({
  id: PairingProfileId,
  ...PairingProfileInput.fields,
  isDefault: Schema.Boolean,
  totalUseCount: Count,
  lastPairingAt: Schema.NullOr(Schema.String),
  lastPairingKeyGeneratedAt: Schema.NullOr(Schema.String),
  lastPairingKeyGeneratedBy: Schema.NullOr(Author),
  ...stamps
})
export type PairingProfile = typeof PairingProfile.Type

export const pairingProfileKind = defineKind({
  name: "pairing_profile",
  schema: PairingProfile,
  unique: (profile) => [...(profile.name ? [["name", profile.name] as const] : []), ...externalClaim(profile)]
})

export const PairingKeyInput = Schema.Struct({
  workload: explained(
    nullable(WorkloadId),
    "Makes a key that is good for one pairing, in which the host becomes this workload whatever it reports."
  )
})
export interface PairingKeyInput extends Schema.Schema.Encoded<typeof PairingKeyInput> {}

export const OneTimeKeyRequest = Schema.Struct({
  labels: explained(many(LabelId, limits.labelDimensions), "The host gets these labels, and can ask for no others."),
  ...PairingKeyInput.fields,
  dryRun: explained(flag(false), "Checks everything, and makes no key.")
})
export interface OneTimeKeyRequest extends Schema.Schema.Encoded<typeof OneTimeKeyRequest> {}

/** A one-time key is good for one use and one day. It locks everything, and its host starts in a mode that blocks nothing. */
export const oneTimeTerms: PairingTerms = PairingProfileInput.make({ allowedUsesPerKey: 1, keyLifespan: daySeconds })

// A key does not keep the labels and groups of its maker's scope from being deleted, so these ids are no references.
const MakerGrant = Schema.Struct({
  role: Role,
  scope: Schema.Array(
    Schema.Union(
      Schema.Struct({ label: partId("label", Serial) }),
      Schema.Struct({ labelGroup: partId("label_group", Uuid) })
    )
  )
})

const PairingKey = Schema.Struct({
  /** The hash of the activation code. */
  id: Schema.String,
  /** Null for a one-time key, whose terms are `oneTimeTerms`. */
  profile: Schema.NullOr(PairingProfileId),
  /** The labels of a one-time key. It does not keep them from being deleted, and is void once one is. */
  labels: many(partId("label", Serial)),
  uses: Count,
  /** The one workload that the key pairs, once. The key does not keep it from being deleted. */
  workload: nullable(Uuid),
  /** Where the key's maker could write workloads at the time. Null stands for the whole org. */
  makerGrants: nullable(Schema.Array(MakerGrant)),
  ...stamps
})
export type PairingKey = typeof PairingKey.Type

export const pairingKeyKind = defineKind({ name: "pairing_key", schema: PairingKey })

const labelLocks = new Map<string, keyof PairingProfile & `${string}LabelLock`>([
  ["role", "roleLabelLock"],
  ["app", "appLabelLock"],
  ["env", "envLabelLock"],
  ["loc", "locLabelLock"]
])

/** A key that has no lock of its own is always locked. */
export const locksLabel = (profile: PairingTerms, key: string): boolean => {
  const lock = labelLocks.get(key)
  return lock === undefined || profile[lock]
}
