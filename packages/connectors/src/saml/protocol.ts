import type {
  LoginFault,
  SamlAssertion,
  SamlLogout,
  SamlMessage,
  SamlService,
  SamlSubject,
  SamlTrust
} from "@firebreak/core/ports"
import {
  generateServiceProviderMetadata,
  type Profile,
  SAML,
  type SamlConfig,
  ValidateInResponseTo,
  type XMLOutput
} from "@node-saml/node-saml"
import { Effect, Redacted } from "effect"
import { inflateRawSync } from "node:zlib"
import { faultOf } from "../login/fault.js"
import { assertionIn, attributeOf, isSameUrl } from "./assertion.js"

const maxLogoutBytes = 32 * 1024

/** node-saml does not hold a logout request to its destination, so it would take one that was meant for another service. */
class Provider extends SAML {
  protected override verifyLogoutRequest(document: XMLOutput): void {
    super.verifyLogoutRequest(document)
    if (!isSameUrl(attributeOf(document["LogoutRequest"], "Destination"), this.options.logoutCallbackUrl ?? "")) {
      throw new Error("The logout request has another destination")
    }
  }
}

const serviceOptions = ({ signing, ...service }: SamlService) => ({
  issuer: service.issuer,
  callbackUrl: service.consumerServiceUrl,
  logoutCallbackUrl: service.consumerLogoutUrl,
  identifierFormat: service.nameIdentifierFormat,
  signatureAlgorithm: "sha256" as const,
  digestAlgorithm: "sha256" as const,
  ...(signing && { privateKey: Redacted.value(signing.privateKey) })
})

const providerFor = (trust: SamlTrust, more: Partial<SamlConfig> = {}): SAML =>
  new Provider({
    ...serviceOptions(trust),
    idpCert: [...trust.idpCertificates],
    ...(trust.idpIssuer !== null && { idpIssuer: trust.idpIssuer }),
    entryPoint: trust.loginUrl,
    logoutUrl: trust.logoutUrl,
    forceAuthn: trust.forceAuthn,
    ...(trust.authnContext === null ? { disableRequestedAuthnContext: true } : { authnContext: [trust.authnContext] }),
    acceptedClockSkewMs: trust.clockSkewMillis,
    // With neither demanded, node-saml demands one or the other. Providers differ in which they sign.
    wantAuthnResponseSigned: false,
    wantAssertionsSigned: false,
    // Core matches an answer to its request and refuses a second use, across all servers.
    validateInResponseTo: ValidateInResponseTo.never,
    ...more
  })

const writing = (write: () => Promise<string>): Effect.Effect<string, LoginFault> =>
  Effect.tryPromise({ try: write, catch: faultOf("saml_not_configured", "The SAML configuration cannot be used") })

const reading = <A>(read: () => Promise<A>): Effect.Effect<A, LoginFault> =>
  Effect.tryPromise({ try: read, catch: faultOf("saml_refused", "It is not valid") })

export const makeSigningPair = (certificate: {
  readonly commonName: string
  readonly notBefore: Date
  readonly notAfter: Date
}): Effect.Effect<NonNullable<SamlService["signing"]>> =>
  Effect.promise(async () => {
    const { generate } = await import("selfsigned")
    // X.509 has no room for a longer name, and only the key matters to an identity provider.
    const pair = await generate([{ name: "commonName", value: certificate.commonName.slice(0, 64) }], {
      keySize: 3072,
      algorithm: "sha256",
      notBeforeDate: certificate.notBefore,
      notAfterDate: certificate.notAfter,
      extensions: [{ name: "keyUsage", digitalSignature: true, critical: true }]
    })
    return { certificate: pair.cert, privateKey: Redacted.make(pair.private) }
  })

export const metadata = (service: SamlService): Effect.Effect<string, LoginFault> =>
  writing(async () =>
    generateServiceProviderMetadata({ ...serviceOptions(service), publicCerts: service.signing?.certificate ?? null })
  )

export const loginUrl = (trust: SamlTrust, requestId: string, relayState = ""): Effect.Effect<string, LoginFault> =>
  writing(() => providerFor(trust, { generateUniqueId: () => requestId }).getAuthorizeUrlAsync(relayState, {}))

export const logoutUrl = (
  trust: SamlTrust,
  subject: SamlSubject,
  relayState = ""
): Effect.Effect<string, LoginFault> => {
  const { nameId, format, nameQualifier, spNameQualifier, sessionIndex } = subject
  const user: Profile = {
    issuer: trust.issuer,
    nameID: nameId,
    nameIDFormat: format ?? "urn:oasis:names:tc:SAML:1.1:nameid-format:unspecified",
    ...(nameQualifier !== null && { nameQualifier }),
    ...(spNameQualifier !== null && { spNameQualifier }),
    ...(sessionIndex !== null && { sessionIndex })
  }
  return writing(() => providerFor(trust).getLogoutUrlAsync(user, relayState, {}))
}

const messageIn = (parameters: URLSearchParams, name: "SAMLRequest" | "SAMLResponse"): string => {
  const [message, ...spare] = parameters.getAll(name)
  if (message === undefined || spare.length > 0) throw new Error(`It needs one ${name} parameter`)
  return message
}

export const readAssertion = (trust: SamlTrust, form: string): Effect.Effect<SamlAssertion, LoginFault> =>
  reading(async () => {
    const SAMLResponse = messageIn(new URLSearchParams(form), "SAMLResponse")
    const { profile } = await providerFor(trust).validatePostResponseAsync({ SAMLResponse })
    if (profile === null) throw new Error("It has no assertion")
    return assertionIn(profile.getAssertion?.(), trust)
  })

/** The verified logout request, or null for a verified logout response. */
const verifiedLogout = async (provider: SAML, { binding, parameters }: SamlMessage): Promise<Profile | null> => {
  const given = new URLSearchParams(parameters)
  const name = given.has("SAMLRequest") ? "SAMLRequest" : "SAMLResponse"
  const message = messageIn(given, name)
  if (binding === "redirect") {
    // node-saml accepts an unsigned redirect, and inflates a message of any size before it looks at the signature.
    if (!given.has("Signature")) throw new Error("It is not signed")
    inflateRawSync(Buffer.from(message, "base64"), { maxOutputLength: maxLogoutBytes })
    return (await provider.validateRedirectAsync(parameters)).profile
  }
  const { profile, loggedOut } = await (name === "SAMLRequest"
    ? provider.validatePostRequestAsync({ [name]: message })
    : provider.validatePostResponseAsync({ [name]: message }))
  if (!loggedOut) throw new Error("It is no logout message")
  return profile
}

export const readLogout = (trust: SamlTrust, message: SamlMessage): Effect.Effect<SamlLogout, LoginFault> =>
  reading(async () => {
    const provider = providerFor(trust)
    const request = await verifiedLogout(provider, message)
    if (request?.ID === undefined) return { type: "response" }
    const relayState = new URLSearchParams(message.parameters).get("RelayState") ?? ""
    const replyUrl = await provider.getLogoutResponseUrlAsync(request, relayState, {}, true)
    return { type: "request", id: request.ID, nameId: request.nameID.trim(), replyUrl }
  })
