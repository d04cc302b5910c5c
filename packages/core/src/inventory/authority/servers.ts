// The changes that `firebreak serve` and `firebreak certificate` make to the authority's record.
// These check no permission, and no route leads to them.
import { Array as Arr, Effect, Either, Redacted } from "effect"
import type { LeaseLost, StorageError } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { firstOrg } from "../../base/schema/ids.js"
import type { Presence } from "../../base/storage/Presence.js"
import { View } from "../../records/catalog/View.js"
import { onBehalfOf, systemCaller } from "../../store/access/Caller.js"
import type { EventType } from "../../store/audit/types.js"
import { Store } from "../../store/catalog/Store.js"
import { SecretKey } from "../../store/secrets/SecretKey.js"
import { fingerprintOf, seal, storedFingerprint, unseal } from "../../store/secrets/vault.js"
import { type AuthorityRecord, changeAuthority, type PublicCertificate } from "./record.js"

type RecordChange<A> = Effect.Effect<A, StorageError | LeaseLost, Store | Presence>

interface Enrolment {
  /** The authority that this server holds. It becomes the storage's if that has none. */
  readonly authority: PublicCertificate
  readonly privateKey: Redacted.Redacted | null
  readonly selfSigned: PublicCertificate | null
  readonly names: ReadonlyArray<string>
}

interface Enrolled {
  readonly record: AuthorityRecord
  /** The key of the record's authority. Null if this server neither holds it nor can decrypt it. */
  readonly privateKey: Redacted.Redacted | null
}

const isSame = (a: PublicCertificate, b: PublicCertificate): boolean => a.fingerprint === b.fingerprint

const retired = (certificate: PublicCertificate) => ({ ...certificate, isRetired: true })

const ownerOf = ({ authority }: AuthorityRecord): string => `authority/${authority.fingerprint}`

/** Adds a server to the record. The key is encrypted again if need be, so it outlasts a change of the secret key. */
export const enrolServer = ({ authority, privateKey, selfSigned, names }: Enrolment): RecordChange<Enrolled> =>
  Effect.gen(function* () {
    const [secretKey, entropy] = [yield* SecretKey, yield* Entropy]
    const view = new View(yield* (yield* Store).unchecked.latest, firstOrg)
    const maySeal = Either.getOrNull(fingerprintOf(secretKey)) === storedFingerprint(view)
    const opened = (record: AuthorityRecord): Redacted.Redacted | null =>
      record.sealedKey && Either.getOrNull(unseal(secretKey, ownerOf(record), record.sealedKey))
    const held = (record: AuthorityRecord): Redacted.Redacted | null =>
      isSame(record.authority, authority) ? privateKey : null

    const record = yield* changeAuthority((stored) => {
      const former = stored ?? { authority, sealedKey: null, names: [], selfSigned: [] }
      const toSeal = maySeal && opened(former) === null ? held(former) : null
      const sealed = toSeal && Either.getOrNull(seal(entropy, secretKey, ownerOf(former), Redacted.value(toSeal)))
      const brought = selfSigned === null ? [] : [{ ...selfSigned, isRetired: false }]
      return {
        ...former,
        sealedKey: sealed ?? former.sealedKey,
        names: Arr.union(former.names, names),
        selfSigned: Arr.unionWith(former.selfSigned, brought, isSame)
      }
    })
    return { record, privateKey: held(record) ?? opened(record) }
  })

/** The record is outside the catalog, so the event comes first: no change is stored without one. */
const audit = (type: EventType, { fingerprint }: PublicCertificate): RecordChange<void> =>
  Effect.flatMap(Store, (store) =>
    store.unchecked.write(firstOrg, (tx) =>
      Either.right(tx.raise({ type, severity: "warning", notifications: [{ type, info: { fingerprint } }] }))
    )
  ).pipe(onBehalfOf(systemCaller))

/** No server presents these certificates again. */
export const retireSelfSigned = (
  record: AuthorityRecord,
  certificates: ReadonlyArray<PublicCertificate>
): RecordChange<AuthorityRecord> =>
  Effect.zipRight(
    Effect.forEach(certificates, (certificate) => audit("certificate.retire", certificate)),
    changeAuthority((stored) => {
      const former = stored ?? record
      return { ...former, selfSigned: Arr.unionWith(certificates.map(retired), former.selfSigned, isSame) }
    })
  )

/** Its key is stored by the first server that holds it. */
export const replaceAuthority = (authority: PublicCertificate): RecordChange<AuthorityRecord> =>
  Effect.zipRight(
    audit("certificate_authority.replace", authority),
    changeAuthority((stored) => ({
      authority,
      sealedKey: null,
      names: stored?.names ?? [],
      selfSigned: stored?.selfSigned.map(retired) ?? []
    }))
  )
