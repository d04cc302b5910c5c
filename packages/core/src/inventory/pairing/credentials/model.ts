import { Schema } from "effect"
import { Unauthenticated } from "../../../base/errors.js"
import { Count, defaulted, described, Name, OptionalText, text, Timestamp } from "../../../base/schema/fields.js"
import { type Branded, firstOrg, idOf, type IdSchema, Serial, Uuid } from "../../../base/schema/ids.js"
import { defineKind, stamps } from "../../../records/catalog/Kind.js"

export const authorityLimits = {
  /** The certificates or the revocation lists of one authority. */
  items: 16,
  revoked: 100_000,
  certificateCharacters: 16_384,
  listCharacters: 8_000_000,
  /** Active Directory puts a principal's groups in its ticket, which may then have 64 KiB. */
  base64Characters: 100_000
} as const

export const PairingAuthorityId: IdSchema<PairingAuthorityId> = idOf("pairing_authority", Uuid)
export type PairingAuthorityId = Branded<string, "pairing_authority">

export const PairingAuthorityInput = Schema.Struct({
  ...described,
  /** In PEM, the authorities that sign hosts' certificates. */
  certificates: Schema.optional(Schema.NullOr(text(1, authorityLimits.items * authorityLimits.certificateCharacters))),
  /** In PEM. They replace the older lists of the issuers that signed them. Empty text removes every list. */
  revocationLists: Schema.optional(text(0, authorityLimits.listCharacters)),
  /** In base64, a keytab with the keys of `HTTP/<the server's name>`. It is never returned. */
  keytab: Schema.optional(text(1, authorityLimits.base64Characters))
})
export interface PairingAuthorityInput extends Schema.Schema.Encoded<typeof PairingAuthorityInput> {}

/** One of an authority's certificates. */
export const Issuer = Schema.Struct({
  subject: Schema.String,
  /** A digest of the subject and the public key, which a renewed certificate keeps. */
  signer: Schema.String,
  /** It tells a certificate from one that was issued again on the same terms. */
  serial: Schema.String,
  expiresAt: Schema.String,
  /** What may be shown of the lists that it has signed. */
  revocationLists: Schema.Array(Schema.Struct({ issuedAt: Schema.String, nextUpdate: OptionalText, revoked: Count }))
})

const RevocationList = Schema.Struct({
  signer: Schema.String,
  /** An issuer may split its list by distribution point. This is that extension in hex, and empty for a whole list. */
  partition: Schema.String,
  issuedAt: Schema.String,
  nextUpdate: OptionalText,
  /** In hex, with no leading zero. */
  serials: Schema.Array(Schema.String)
})
export type RevocationList = typeof RevocationList.Type

/** What may be shown of a key from a keytab. */
export const ServiceKey = Schema.Struct({
  principal: Schema.String,
  version: Count,
  encryptionType: Schema.Literal(
    "aes128-cts-hmac-sha1-96",
    "aes256-cts-hmac-sha1-96",
    "aes128-cts-hmac-sha256-128",
    "aes256-cts-hmac-sha384-192"
  )
})
export type ServiceKey = typeof ServiceKey.Type

/** A certificate authority or a Kerberos realm on whose word a host may pair. */
export const PairingAuthority = Schema.Struct({
  id: PairingAuthorityId,
  ...described,
  type: Schema.Literal("certificate", "kerberos"),
  certificates: OptionalText,
  issuers: Schema.Array(Issuer),
  lists: Schema.Array(RevocationList),
  /** The keys themselves are in the vault, in the same order. */
  serviceKeys: Schema.Array(ServiceKey),
  ...stamps
})
export type PairingAuthority = typeof PairingAuthority.Type

export const pairingAuthorityKind = defineKind({
  name: "pairing_authority",
  schema: PairingAuthority,
  unique: ({ name }) => [["name", name]]
})

/** A host's certificate or ticket, and a signature which shows that the host holds the key that goes with it. */
export const PairingProof = Schema.Struct({
  orgId: defaulted(Serial, firstOrg),
  /** In PEM. */
  certificate: Schema.optional(text(1, authorityLimits.certificateCharacters)),
  /** In base64. */
  kerberosTicket: Schema.optional(text(1, authorityLimits.base64Characters)),
  /** The host name in the URL that the host called. */
  server: Name,
  signedAt: Timestamp,
  nonce: text(16, 128),
  /** In base64. */
  signature: text(1, 4096)
})
export type PairingProof = typeof PairingProof.Type

/** What a certificate or a ticket is checked with. */
export interface Evidence {
  readonly signed: Uint8Array
  readonly signature: Uint8Array
  /** The server that the signed text names. */
  readonly server: string
  /** All that the org has. */
  readonly authorities: ReadonlyArray<PairingAuthority>
  readonly nowMillis: number
}

/** Who a host has proved to be. */
export interface Identity {
  readonly type: PairingAuthority["type"]
  /** The certificate's subject, or the ticket's principal. */
  readonly name: string
  /** The key under which the workloads that have this name are indexed. */
  readonly indexKey: string
  readonly authority: PairingAuthority
  readonly serial: string | null
}

/** Unlike a key, a certificate or a ticket cannot be guessed at, so its refusal says why. */
export class CredentialRefused extends Unauthenticated {
  constructor(explanation: string) {
    super({ explanation })
  }
}

/** How far the clocks of a host, its KDC and the server may differ. It is Kerberos's own default. */
export const clockSkewMillis = 5 * 60_000
