// Each org has an authority that signs its hosts' keys for IPsec, and nothing else.
//
// There is no list of revoked certificates. A host accepts from an address only the one identity that its policy gives for
// it, and an identity names the agent as well as the workload. So it ends with the pairing, also one that another replaces.
import { Clock, Effect, Either, Redacted, Schema } from "effect"
import type { Refusal } from "../../base/errors.js"
import { Entropy, randomHex } from "../../base/runtime/Entropy.js"
import { text } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import type { Agent } from "../../records/agents.js"
import { View } from "../../records/catalog/View.js"
import { secureConnectAuthorityId, secureConnectAuthorityKind } from "../../records/secure-connect.js"
import type { WorkloadId } from "../../records/workloads.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import type { Store, Write } from "../../store/catalog/Store.js"
import { atLeader } from "../../store/regions/atLeader.js"
import { SecretKey } from "../../store/secrets/SecretKey.js"
import { hasSecret, openSecret, putSecret } from "../../store/secrets/vault.js"
import { callingWorkload } from "../agents/identity.js"
import { issue, newAuthority, readPublicKey } from "./x509.js"

/** The subject of a host's certificate, which is also its name in IKE. */
export const identityOf = (workload: WorkloadId, { id }: Agent): string => `O=Firebreak, OU=agent ${id}, CN=${workload}`

const ownerOf = (orgId: OrgId): string => `secure_connect_authority/${orgId}`

/** Null before the first host asks for a certificate, and when the authority's key went with a lost secret key. */
export const authorityOf = (view: View): string | null =>
  (hasSecret(view, ownerOf(view.orgId)) &&
    view.table(secureConnectAuthorityKind).get(secureConnectAuthorityId)?.certificate) ||
  null

export const CertificateRequest = Schema.Struct({ publicKey: text(1, 1024) })

export const HostCertificate = Schema.Struct({
  identity: Schema.String,
  certificate: Schema.String,
  authority: Schema.String
})
export interface HostCertificate extends Schema.Schema.Type<typeof HostCertificate> {}

const parseRequest = parse(CertificateRequest)

/** Of several servers that do this at once, the first to commit counts. */
const foundAuthority = (store: Store, orgId: OrgId): Write<void, Refusal> =>
  Effect.gen(function* () {
    const subject = `O=Firebreak, CN=Secure connect authority ${randomHex(yield* Entropy, 8)}`
    const { certificate, key } = yield* newAuthority(subject, yield* Clock.currentTimeMillis)
    const secretKey = yield* SecretKey
    yield* store.unchecked.write(orgId, (tx) =>
      authorityOf(tx.view) !== null
        ? Either.void
        : Either.map(putSecret(tx, secretKey, ownerOf(orgId), key), () => {
            tx.put(secureConnectAuthorityKind, { ...tx.created(secureConnectAuthorityId), certificate })
            tx.raise({ type: "secure_connect_authority.create" })
          })
    )
  })

export interface CertificateInput extends Schema.Schema.Encoded<typeof CertificateRequest> {}

/** Makes the operation that signs a key of the calling agent's. Only an org's first request writes, and so needs the leader. */
export const makeIssueHostCertificate = (store: Store) =>
  Effect.map(
    atLeader("secure_connect_authority", (orgId: OrgId) => Effect.as(foundAuthority(store, orgId), null)),
    (found) => (input: CertificateInput) =>
      Effect.gen(function* () {
        const caller = yield* CurrentCaller
        const latest = Effect.map(store.unchecked.latest, (snapshot) => new View(snapshot, caller.homeOrg))
        const { id, agent } = yield* callingWorkload(yield* latest, caller)
        const publicKey = yield* readPublicKey((yield* parseRequest(input)).publicKey)
        if (authorityOf(yield* latest) === null) yield* found(caller.homeOrg)
        const view = yield* latest
        const key = Redacted.value(yield* openSecret(view, yield* SecretKey, ownerOf(view.orgId)))
        const [identity, authority] = [identityOf(id, agent), authorityOf(view) ?? ""]
        const certificate = yield* issue(
          { certificate: authority, key },
          identity,
          publicKey,
          yield* Clock.currentTimeMillis
        )
        const issued: HostCertificate = { identity, certificate, authority }
        return issued
      })
  )
