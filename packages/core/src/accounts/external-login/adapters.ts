import { Context, Data, Effect, type Redacted, type Scope } from "effect"
import { IllegalState } from "../../base/errors.js"

/** Another system gave no usable answer. The message is for operators, and never reaches somebody who is logging in. */
export class LoginFault extends Data.TaggedError("LoginFault")<{ readonly code: string; readonly message: string }> {}

export interface LoginHost {
  /** A hostname or an IP address. */
  readonly address: string
  readonly port: number
  /** Why an IP address may not be dialled, or null. An adapter asks this of each address that the name resolves to. */
  readonly refusalOf: (ip: string) => string | null
}

export interface LdapEndpoint extends LoginHost {
  readonly protocol: "LDAP" | "LDAPS" | "STARTTLS"
  /** PEM certificates to trust in the place of the system's. */
  readonly trusted: ReadonlyArray<string> | null
  readonly verifyCertificate: boolean
}

export interface LdapSearch {
  readonly base: string
  readonly scope: "base" | "sub"
  /** The value is text to compare with, in which no character is special. */
  readonly equals: { readonly attribute: string; readonly value: string } | null
  /** An RFC 4515 filter that entries must pass too. */
  readonly filter: string | null
  readonly attributes: ReadonlyArray<string>
  readonly limit: number
}

export interface LdapEntry {
  readonly dn: string
  /** By the attribute's name in lower case. */
  readonly attributes: ReadonlyMap<string, ReadonlyArray<string>>
}

export interface LdapConnection {
  /** False when the server turns the credentials down. */
  readonly bind: (dn: string, password: Redacted.Redacted) => Effect.Effect<boolean, LoginFault>
  /** Null when the base does not exist or is hidden from us. */
  readonly search: (search: LdapSearch) => Effect.Effect<ReadonlyArray<LdapEntry> | null, LoginFault>
}

export interface LdapAdapter {
  /** Core sets the time limits, so this and the connection's calls must be interruptible. */
  readonly connect: (endpoint: LdapEndpoint) => Effect.Effect<LdapConnection, LoginFault, Scope.Scope>
}

export class LdapClient extends Context.Reference<LdapClient>()("firebreak/LdapClient", {
  defaultValue: (): LdapAdapter | null => null
}) {}

export interface RadiusRequest extends LoginHost {
  readonly secret: Redacted.Redacted
  /** The NAS-Identifier. */
  readonly clientName: string
  readonly username: string
  readonly password: Redacted.Redacted
  readonly timeoutMillis: number
}

export interface RadiusAdapter {
  /** The Filter-Id and Class values of an Access-Accept, or null for any other authentic reply. */
  readonly authenticate: (request: RadiusRequest) => Effect.Effect<ReadonlyArray<string> | null, LoginFault>
}

export class RadiusClient extends Context.Reference<RadiusClient>()("firebreak/RadiusClient", {
  defaultValue: (): RadiusAdapter | null => null
}) {}

/** This server as a SAML service provider. */
export interface SamlService {
  readonly issuer: string
  readonly consumerServiceUrl: string
  readonly consumerLogoutUrl: string
  readonly nameIdentifierFormat: string
  /** Null when messages go unsigned. */
  readonly signing: { readonly certificate: string; readonly privateKey: Redacted.Redacted } | null
}

/** The service provider together with its identity provider. */
export interface SamlTrust extends SamlService {
  /** The provider's entity id, which must be the Issuer of each of its messages. Null until it is known. */
  readonly idpIssuer: string | null
  readonly idpCertificates: ReadonlyArray<string>
  readonly loginUrl: string
  readonly logoutUrl: string
  readonly authnContext: string | null
  readonly forceAuthn: boolean
  readonly clockSkewMillis: number
}

/** How the identity provider knows somebody and their session there. */
export interface SamlSubject {
  readonly nameId: string
  readonly format: string | null
  readonly nameQualifier: string | null
  readonly spNameQualifier: string | null
  readonly sessionIndex: string | null
}

/** Everything here comes from the signed part of a response. */
export interface SamlAssertion {
  readonly issuer: string
  readonly inResponseTo: string
  readonly subject: SamlSubject
  readonly authnContext: string | null
  readonly authenticatedAtMillis: number
  readonly attributes: ReadonlyMap<string, ReadonlyArray<string>>
}

/** The URL-encoded parameters exactly as they came, since the redirect binding signs that spelling. */
export interface SamlMessage {
  readonly binding: "redirect" | "post"
  readonly parameters: string
}

export type SamlLogout =
  | { readonly type: "request"; readonly id: string; readonly nameId: string; readonly replyUrl: string }
  | { readonly type: "response" }

export interface SamlAdapter {
  readonly makeSigningPair: (certificate: {
    readonly commonName: string
    readonly notBefore: Date
    readonly notAfter: Date
  }) => Effect.Effect<NonNullable<SamlService["signing"]>>
  readonly metadata: (service: SamlService) => Effect.Effect<string, LoginFault>
  readonly loginUrl: (trust: SamlTrust, requestId: string, relayState: string) => Effect.Effect<string, LoginFault>
  readonly logoutUrl: (trust: SamlTrust, subject: SamlSubject, relayState: string) => Effect.Effect<string, LoginFault>
  /** Checks the signature, the audience, the recipient and the times. Replay is for core to refuse. */
  readonly readAssertion: (trust: SamlTrust, form: string) => Effect.Effect<SamlAssertion, LoginFault>
  /** Refuses a message that is not signed, or that has another issuer. */
  readonly readLogout: (trust: SamlTrust, message: SamlMessage) => Effect.Effect<SamlLogout, LoginFault>
}

export class SamlProtocol extends Context.Reference<SamlProtocol>()("firebreak/SamlProtocol", {
  defaultValue: (): SamlAdapter | null => null
}) {}

export const adapterFor = <A>(
  protocol: "LDAP" | "RADIUS" | "SAML",
  port: Effect.Effect<A | null>
): Effect.Effect<A, IllegalState> =>
  Effect.filterOrFail(
    port,
    (adapter) => adapter !== null,
    () =>
      new IllegalState({
        code: "adapter_missing",
        message: `The engine was started without an adapter for ${protocol}. The connectors package has one`
      })
  )
