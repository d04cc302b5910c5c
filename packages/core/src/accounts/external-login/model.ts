import { Either, Encoding, Schema } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, integer, Name, nullable, text } from "../../base/schema/fields.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

export const loginLimits = {
  /** For LDAP and for RADIUS. */
  servers: 3,
  pemCharacters: 512 * 1024,
  samlMessageCharacters: 256 * 1024
}

export const AuthenticationSettingsInput = Schema.Struct({
  authenticationType: explained(
    Schema.Literal("Local", "RADIUS", "SAML", "LDAP"),
    "How people without a local account log in, for the whole server; local users can log in under any method."
  )
})
export interface AuthenticationSettingsInput extends Schema.Schema.Type<typeof AuthenticationSettingsInput> {}

export const settingsId = "server"

/** One field names the method, which is what keeps LDAP and SAML from being on together. */
export const authenticationSettingsKind = defineKind({
  name: "authentication_settings",
  schema: Schema.Struct({ id: Schema.String, ...AuthenticationSettingsInput.fields, ...stamps }),
  serverWide: true
})

export const methodIn = (view: View): AuthenticationSettingsInput["authenticationType"] =>
  view.table(authenticationSettingsKind).get(settingsId)?.authenticationType ?? "Local"

/** The names of a record's authors, which outlive their accounts. Null stands for the engine. */
export const authorNames = { creator: Schema.NullOr(Schema.String), editor: Schema.NullOr(Schema.String) }
type AuthorNames = Schema.Struct.Type<typeof authorNames>

export const authorNamesAfter = (tx: Transaction, previous: AuthorNames | undefined): AuthorNames => {
  const { name } = tx.circumstances.caller
  return { creator: previous === undefined ? name : previous.creator, editor: name }
}

/** A last label of digits would make resolvers read the name as an address in some legacy notation. */
const isHostname = (name: string): boolean =>
  name.length <= 253 && /^[\w-]{1,63}(?:\.[\w-]{1,63})*\.?$/.test(name) && !/(?:^|\.)(?:\d+|0x[\da-f]*)\.?$/i.test(name)

export const ServerAddress = Schema.String.pipe(
  Schema.filter((value) => isHostname(value) || parseAddress(value) !== undefined, {
    description: "a hostname or an IP address",
    jsonSchema: { maxLength: 253 }
  })
)

export const ServerPort = integer(1, 65_535)

/** What an LDAP server and a RADIUS server have in common. */
export const serverFields = {
  name: explained(nullable(Name), "A name for your own records."),
  address: explained(
    ServerAddress,
    "The server's hostname or IP address, which its certificate must name if TLS is used."
  ),
  requestTimeoutSeconds: explained(
    defaulted(integer(1, 60), 5),
    "How long to wait for the server at each step of a login, 5 by default."
  )
}

export const Secret = text(1, 1024)

/** The certificates in a PEM text, without what stands between them. */
export const certificatesIn = (pem: string): ReadonlyArray<string> =>
  pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? []

/** A certificate is one DER sequence with a two-byte length, so this catches one that lost a line in the pasting. */
const isWhole = (certificate: string): boolean =>
  Either.match(Encoding.decodeBase64(certificate.replace(/-----[A-Z ]+-----|\s/g, "")), {
    onLeft: () => false,
    onRight: (der) => der[0] === 0x30 && der[1] === 0x82 && der.length === 4 + 256 * (der[2] ?? 0) + (der[3] ?? 0)
  })

/** Any other kind of block is refused, because a private key that was pasted along would be shown in reads. */
export const Certificates = text(1, loginLimits.pemCharacters).pipe(
  Schema.filter(
    (pem) => {
      const found = certificatesIn(pem)
      return found.length > 0 && found.length === pem.split("-----BEGIN").length - 1 && found.every(isWhole)
    },
    { description: "one or more PEM certificates, and no key", jsonSchema: {} }
  )
)

/** A login to try in a connection test. */
export const TrialLogin = Schema.Struct({
  username: explained(
    Schema.optional(Name),
    "With `password`, a login to try, which creates no user; without them only the connection is tested."
  ),
  password: Schema.optional(text(0, 1024))
})
export interface TrialLogin extends Schema.Schema.Type<typeof TrialLogin> {}
