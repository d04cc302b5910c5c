import { Effect } from "effect"
import type { View } from "../../catalog/View.js"
import { IllegalState, type NotFound } from "../../errors.js"
import { SecretKey } from "../../secrets/SecretKey.js"
import { openSecret } from "../../secrets/vault.js"
import type { ExternalIdentity } from "../../users/external.js"
import { certificatesIn } from "../model.js"
import type { SamlAssertion, SamlService, SamlTrust } from "../ports.js"
import { samlAddresses, type SamlConfigId, samlConfigIn } from "./model.js"

export const clockSkewMillis = 60_000

export const serviceIn = (view: View, id: SamlConfigId): Effect.Effect<SamlService, IllegalState | NotFound> =>
  Effect.gen(function* () {
    const { signAuthnRequest, pceSigningCert, nameIdentifierFormat } = yield* samlConfigIn(view, id)
    const signing =
      signAuthnRequest && pceSigningCert !== null
        ? { certificate: pceSigningCert, privateKey: yield* openSecret(view, yield* SecretKey, id) }
        : null
    return { ...(yield* samlAddresses), nameIdentifierFormat, signing }
  })

const standardContexts = "urn:oasis:names:tc:SAML:2.0:ac:classes:"

/** Asking for `unspecified` would have the provider match it exactly, which many refuse, so nothing is asked for. */
const contextOf = (name: string): string | null => {
  const uri = name.includes(":") ? name : standardContexts + name
  return uri === `${standardContexts}unspecified` ? null : uri
}

export const trustIn = (view: View, id: SamlConfigId): Effect.Effect<SamlTrust, IllegalState | NotFound> =>
  Effect.gen(function* () {
    const config = yield* samlConfigIn(view, id)
    if (config.idpCert === null || config.idpSsoTargetUrl === null) {
      const message = "SAML needs the identity provider's certificate and login URL"
      return yield* new IllegalState({ code: "saml_not_configured", message })
    }
    return {
      ...(yield* serviceIn(view, id)),
      idpCertificates: certificatesIn(config.idpCert),
      loginUrl: config.idpSsoTargetUrl,
      logoutUrl: config.idpSloTargetUrl ?? config.idpSsoTargetUrl,
      authnContext: contextOf(config.authnContext),
      forceAuthn: config.forceAuthn,
      clockSkewMillis
    }
  })

const transient = "urn:oasis:names:tc:SAML:2.0:nameid-format:transient"

const emailAttributes = [
  "User.Email",
  "email",
  "mail",
  "urn:oid:0.9.2342.19200300.100.1.3",
  "http://schemas.xmlsoap.org/ws/2005/05/identity/claims/emailaddress"
]

/** A transient NameID changes with each login, so the e-mail address takes its place. Null when there is neither. */
export const identityOf = ({ subject, attributes }: SamlAssertion): ExternalIdentity | null => {
  const firstOfEach = (names: ReadonlyArray<string>): Array<string> =>
    names.flatMap((name) => attributes.get(name)?.slice(0, 1) ?? [])
  const username = subject.format === transient ? firstOfEach(emailAttributes)[0] : subject.nameId
  const fullName = firstOfEach(["User.FirstName", "User.LastName"]).join(" ") || null
  return username === undefined ? null : { username, fullName, groups: attributes.get("User.MemberOf") ?? [] }
}
