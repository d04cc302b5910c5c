/**
 * Pairs a host by its certificate or its Kerberos ticket.
 *
 * 1. The host signs a short text with the certificate's key or the ticket's session key. The text names the org, the
 *    server and the time, so a proof is of no use elsewhere or later.
 * 2. The credential is checked against the org's authorities, and the signature against the credential.
 * 3. The proof is spent, whatever becomes of the pairing.
 * 4. Under the write lock, the host becomes the one workload that names it (`admission.ts`).
 */
import { utf8ToBytes } from "@noble/hashes/utils"
import { Clock, Effect, Either, Encoding, Redacted } from "effect"
import { IllegalState, type Refusal, type StorageError, type Unauthenticated } from "../../../base/errors.js"
import { timestampOf } from "../../../base/runtime/time.js"
import { exactlyOneOf } from "../../../base/schema/fields.js"
import { OrgId } from "../../../base/schema/ids.js"
import { invalid } from "../../../base/schema/parse.js"
import { Presence } from "../../../base/storage/Presence.js"
import { View } from "../../../records/catalog/View.js"
import { orgKind } from "../../../records/orgs.js"
import { CurrentCaller } from "../../../store/access/Caller.js"
import { asSystem, Refusals } from "../../../store/access/Refusals.js"
import { Store, type Write } from "../../../store/catalog/Store.js"
import type { Transaction } from "../../../store/catalog/Transaction.js"
import { SecretKey } from "../../../store/secrets/SecretKey.js"
import { openSecret } from "../../../store/secrets/vault.js"
import type { Pairing } from "../pair.js"
import { makeContact } from "../PairingTarget.js"
import type { Proven } from "./admission.js"
import {
  clockSkewMillis,
  CredentialRefused,
  type Evidence,
  type Identity,
  type PairingAuthority,
  pairingAuthorityKind,
  type PairingProof
} from "./model.js"
import { isFirstUse } from "./spent.js"

const signedText = ({ orgId, server, signedAt, nonce }: PairingProof): string =>
  ["Firebreak pairing proof", orgId, server, signedAt, nonce].join("\n")

const identify = (
  view: View,
  { certificate, kerberosTicket = "" }: PairingProof,
  evidence: Evidence
): Effect.Effect<Identity, CredentialRefused | IllegalState> =>
  Effect.gen(function* () {
    const secretKey = yield* SecretKey
    const keysOf = ({ id }: PairingAuthority): Array<string> =>
      Redacted.value(Either.getOrThrowWith(openSecret(view, secretKey, id), (error) => error)).split(" ")
    const check: () => Promise<Identity> = yield* Effect.promise(async () => {
      if (certificate === undefined) {
        const { checkTicket } = await import("./tickets.js")
        return async () => checkTicket(kerberosTicket, evidence, keysOf)
      }
      const { checkCertificate } = await import("./certificates.js")
      return () => checkCertificate(certificate, evidence)
    })
    return yield* Effect.tryPromise({
      try: check,
      catch: (error) =>
        error instanceof CredentialRefused || error instanceof IllegalState
          ? error
          : new CredentialRefused(`The ${certificate === undefined ? "ticket" : "certificate"} cannot be read`)
    })
  })

/** A server that a host paired with could otherwise pass the host's proof on to this one. */
const contextFault = (proof: PairingProof, names: ReadonlyArray<string>, nowMillis: number): string | undefined => {
  if (!names.some((name) => name.toLowerCase() === proof.server.toLowerCase())) {
    return `The proof is for the server ${proof.server}. This one is ${[...new Set(names)].join(" or ")}, by its --public-url`
  }
  return Math.abs(Date.parse(proof.signedAt) - nowMillis) > clockSkewMillis
    ? `The proof was signed at ${proof.signedAt}, and the server's time is ${timestampOf(nowMillis)}. They may differ by five minutes`
    : undefined
}

type Pair<E> = (tx: Transaction, proven: Proven) => Either.Either<Pairing, E>

export const makePairByProof = Effect.gen(function* () {
  const store = yield* Store
  const presence = yield* Presence
  const refusals = yield* Refusals
  const currentContact = yield* makeContact

  const prove = (
    view: View,
    proof: PairingProof,
    fqdn: string
  ): Effect.Effect<Proven, Refusal | Unauthenticated | StorageError> =>
    Effect.gen(function* () {
      const complaint = exactlyOneOf(proof, ["certificate", "kerberosTicket"])
      if (complaint !== undefined) return yield* invalid("proof", complaint)
      const signature = yield* Either.orElse(Encoding.decodeBase64(proof.signature), () =>
        invalid(["proof", "signature"], "must be base64")
      )
      const [text, nowMillis] = [signedText(proof), yield* Clock.currentTimeMillis]
      const authorities = view.table(pairingAuthorityKind).allLive()
      const evidence = { signed: utf8ToBytes(text), signature, server: proof.server, authorities, nowMillis }
      const identity = yield* identify(view, proof, evidence)
      // A server without a public name is `localhost`, and tells hosts the address that it listens on.
      const told = new URL((yield* currentContact).url).hostname.replace(/^\[|\]$/g, "")
      const fault = contextFault(proof, [fqdn, told], nowMillis)
      if (fault !== undefined) return yield* new CredentialRefused(fault)
      if (yield* isFirstUse(presence, text, nowMillis)) return { identity, authorities }
      return yield* new CredentialRefused(`This proof of "${identity.name}" has been used already`)
    })

  /** `fqdn` is the name of the server that the host called. Each refusal of the host is in the org's audit trail, with its reason. */
  return <E>(proof: PairingProof, fqdn: string, pair: Pair<E>): Write<Pairing, E | Refusal | Unauthenticated> =>
    Effect.gen(function* () {
      const view = new View(yield* store.unchecked.snapshot, OrgId.make(proof.orgId))
      const caller = yield* CurrentCaller
      const audit = (error: unknown): Effect.Effect<void> => {
        const isOfHost = error instanceof CredentialRefused || error instanceof IllegalState
        if (!isOfHost || view.table(orgKind).live(view.orgId) === undefined) return Effect.void
        const type = "agent.credential_refused"
        const notifications = [{ type, info: { reason: error.message.slice(0, 1024) } }]
        return refusals.note(view.orgId, asSystem(caller), error instanceof IllegalState ? 406 : 401, {
          type,
          notifications
        })
      }
      return yield* prove(view, proof, fqdn).pipe(
        Effect.flatMap((proven) => store.unchecked.write(view.orgId, (tx) => pair(tx, proven))),
        Effect.tapError(audit)
      )
    })
})
