import { Context, Effect, Either, Schema } from "effect"
import type { NotFound } from "../../../base/errors.js"
import { ServerIdentity } from "../../../base/runtime/ServerIdentity.js"
import { explained } from "../../../base/schema/descriptions.js"
import { defaulted, flag, Name, nullable, text } from "../../../base/schema/fields.js"
import { type Branded, firstOrg, idOf, type IdSchema, Uuid } from "../../../base/schema/ids.js"
import { defineKind, stamps } from "../../../records/catalog/Kind.js"
import { notFound, type View } from "../../../records/catalog/View.js"
import { orgKind } from "../../../records/orgs.js"
import { authorNames, Certificates } from "../model.js"

export const SamlConfigId: IdSchema<SamlConfigId> = idOf("saml_config", Uuid)
export type SamlConfigId = Branded<string, "saml_config">

/** There is one configuration and its id is part of URLs that the identity provider holds, so it is always the same. */
export const samlConfigId = SamlConfigId.make("00000000-0000-4000-8000-000000000001")

const WebUrl = text(1, 2048).pipe(
  Schema.filter((url) => /^https?:\/\/\S+$/i.test(url) && URL.canParse(url), {
    description: "an https:// or http:// URL",
    jsonSchema: { format: "uri" }
  })
)

const Identifier = Name.pipe(Schema.pattern(/^[!-~]+$/, { description: "a URI or a name, without spaces" }))

export const EntityId = text(1, 1024)

export const SamlConfigInput = Schema.Struct({
  idpIssuer: explained(
    nullable(EntityId),
    "The identity provider's entity id, which must be the Issuer of every message; with none, the first login sets it."
  ),
  idpCert: explained(
    nullable(Certificates),
    "The identity provider's PEM certificate, or the old and the new together while it changes keys."
  ),
  idpSsoTargetUrl: explained(nullable(WebUrl), "The identity provider's login URL."),
  idpSloTargetUrl: explained(
    nullable(WebUrl),
    "The identity provider's logout URL; without it, a logout ends only Firebreak's sessions."
  ),
  authnContext: explained(
    defaulted(Identifier, "unspecified"),
    "The class that a response must have, as a URI or a name such as `PasswordProtectedTransport`; `unspecified` by default."
  ),
  forceAuthn: explained(flag(false), "Has the user authenticate anew at each login, and is off by default."),
  signAuthnRequest: explained(
    flag(false),
    "Signs requests and logouts with RSA-SHA256; turning it on makes a key pair that is valid for ten years."
  ),
  nameIdentifierFormat: explained(
    defaulted(Identifier, "urn:oasis:names:tc:SAML:1.1:nameid-format:emailAddress"),
    "The URI of the kind of NameID to ask for, by default an e-mail address."
  )
})
export interface SamlConfigInput extends Schema.Schema.Encoded<typeof SamlConfigInput> {}

export const SamlConfig = Schema.Struct({
  id: SamlConfigId,
  ...SamlConfigInput.fields,
  isIdpIssuerLearned: flag(false),
  pceSigningCert: nullable(Schema.String),
  pceSigningCertExpiresAt: nullable(Schema.String),
  ...authorNames,
  ...stamps
})
export type SamlConfig = typeof SamlConfig.Type

export const samlConfigKind = defineKind({ name: "saml_config", schema: SamlConfig, serverWide: true })

/** Until it is first changed, the configuration is blank and as old as the first org. */
export const samlConfigIn = (view: View, id: SamlConfigId): Either.Either<SamlConfig, NotFound> => {
  if (id !== samlConfigId) return Either.left(notFound(samlConfigKind.name, id))
  return Either.orElse(view.require(samlConfigKind, id), () =>
    Either.map(view.require(orgKind, firstOrg), (org) =>
      samlConfigKind.decode({ ...org, id, creator: null, editor: null })
    )
  )
}

/** Where browsers reach the server, such as `https://firebreak.example.com`. The default is port 8443 of its name. */
export class PublicOrigin extends Context.Reference<PublicOrigin>()("firebreak/PublicOrigin", {
  defaultValue: (): string | null => null
}) {}

/** What the identity provider must be told about this server. */
export interface SamlAddresses {
  readonly clusterFqdn: string
  readonly issuer: string
  readonly consumerServiceUrl: string
  readonly consumerLogoutUrl: string
}

export const samlAddresses: Effect.Effect<SamlAddresses> = Effect.gen(function* () {
  const { fqdn } = yield* ServerIdentity
  const issuer = `${(yield* PublicOrigin) ?? `https://${fqdn.includes(":") ? `[${fqdn}]` : fqdn}:8443`}/login`
  return {
    clusterFqdn: fqdn,
    issuer,
    consumerServiceUrl: `${issuer}/acs/${samlConfigId}`,
    consumerLogoutUrl: `${issuer}/logout/${samlConfigId}`
  }
})
