import { Either } from "effect"
import { Unauthenticated } from "../../base/errors.js"
import { hashSecret } from "../../base/hashing.js"
import { randomHex } from "../../base/runtime/Entropy.js"
import { OrgId } from "../../base/schema/ids.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { labelKind } from "../../records/labels.js"
import { type Workload, workloadKind } from "../../records/workloads.js"
import { Reach } from "../../store/access/Reach.js"
import { extentOf } from "../../store/access/roles.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import {
  type Admission,
  oneTimeTerms,
  type PairingKey,
  pairingKeyKind,
  type PairingProfileId,
  pairingProfileKind,
  type PairingTerms
} from "./model.js"

// A code starts with its org, since a pairing host knows nothing else. Scripts expect 81 hex digits in all.
const orgDigits = 13
const secretDigits = 68
const codePattern = new RegExp(`^[0-9a-f]{${orgDigits + secretDigits}}$`)

/** The org that an activation code claims to belong to. It says nothing of whether the code is good. */
export const orgOfActivationCode = (code: string): OrgId | undefined => {
  const id = codePattern.test(code) ? Number.parseInt(code.slice(0, orgDigits), 16) : 0
  return id > 0 ? OrgId.make(id) : undefined
}

const permission = ["workloads", "write"] as const

const makerGrantsOf = ({ access, orgId }: Transaction): PairingKey["makerGrants"] => {
  const { grants } = access.caller
  if (grants === "all" || access.reach(permission)?.unlimited) return null
  return grants
    .filter((grant) => grant.orgId === orgId && extentOf(grant.role, permission) !== "nowhere")
    .map(({ role, scope }) => ({ role, scope }))
}

/** The workloads that a pairing with the key may make or take over: those that its maker could have written. */
const reachOf = (view: View, { makerGrants }: PairingKey): Reach =>
  makerGrants === null ? Reach.everything : Reach.of(makerGrants, view)

export const mintKey = (tx: Transaction, terms: Pick<PairingKey, "profile" | "labels" | "workload">): string => {
  const code = tx.orgId.toString(16).padStart(orgDigits, "0") + randomHex(tx.circumstances.entropy, secretDigits)
  tx.put(pairingKeyKind, {
    ...tx.created(hashSecret(code)),
    ...terms,
    uses: 0,
    makerGrants: makerGrantsOf(tx)
  })
  return code
}

export const revokeKeys = (tx: Transaction, id: PairingProfileId): void => {
  const keys = tx.view.table(pairingKeyKind).find(referenceKey({ kind: pairingProfileKind.name, id }))
  for (const key of keys) tx.remove(pairingKeyKind, key.id)
}

/** Undefined once the key's profile, or one of its own labels, is gone. */
export const termsOf = (view: View, key: PairingKey): PairingTerms | undefined => {
  if (key.profile !== null) return view.table(pairingProfileKind).get(key.profile)
  const labels = key.labels.flatMap((id) => view.table(labelKind).live(id)?.id ?? [])
  return labels.length === key.labels.length ? { ...oneTimeTerms, labels } : undefined
}

interface GoodKey {
  readonly key: PairingKey
  readonly profile: PairingTerms
  /** The workload that the key was made for. */
  readonly workload: Workload | undefined
}

/** A key for one workload hands over all of that workload's access, so it does so only once. */
export const usesAllowed = (key: PairingKey, profile: PairingTerms): number | "unlimited" =>
  key.workload === null ? profile.allowedUsesPerKey : 1

const isBelow = (value: number, limit: number | "unlimited"): boolean => limit === "unlimited" || value < limit

const goodKey = (view: View, key: PairingKey | undefined, nowMillis: number): GoodKey | undefined => {
  const profile = key && termsOf(view, key)
  const workload = key?.workload ? view.table(workloadKind).live(key.workload) : undefined
  const isGood =
    key !== undefined &&
    profile?.enabled === true &&
    (key.workload === null || workload !== undefined) &&
    isBelow(key.uses, usesAllowed(key, profile)) &&
    isBelow((nowMillis - Date.parse(key.createdAt)) / 1000, profile.keyLifespan)
  return isGood ? { key, profile, workload } : undefined
}

export const isUsable = (view: View, key: PairingKey, nowMillis: number): boolean =>
  goodKey(view, key, nowMillis) !== undefined

const countUse = (tx: Transaction, key: PairingKey): void => {
  tx.put(pairingKeyKind, { ...key, ...tx.updated(key), uses: key.uses + 1 })
  const profile = key.profile === null ? undefined : tx.view.table(pairingProfileKind).get(key.profile)
  if (profile === undefined) return
  // A pairing is no edit of the profile, so who last changed it stays as it is.
  const counters = { totalUseCount: profile.totalUseCount + 1, lastPairingAt: tx.now }
  tx.put(pairingProfileKind, { ...profile, ...counters, revision: tx.revision })
}

/** Unknown, expired, spent and disabled keys are all refused alike, so that a guess learns nothing. */
export const checkActivationCode = (
  view: View,
  code: string,
  nowMillis: number
): Either.Either<Admission, Unauthenticated> => {
  const good = goodKey(view, view.table(pairingKeyKind).get(hashSecret(code)), nowMillis)
  if (good === undefined) return Either.left(new Unauthenticated())
  const { key, profile, workload } = good
  return Either.right({
    activationType: "pairing_key",
    profile,
    reach: reachOf(view, key),
    workload,
    record: (tx) => countUse(tx, key)
  })
}
