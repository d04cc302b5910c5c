import { LdapConfigId, RadiusConfigId, SamlConfigId } from "@firebreak/core"
import {
  AuthenticationSettingsInput,
  explained,
  LdapConfigInput,
  OptionalText,
  RadiusConfigInput,
  SamlConfigInput,
  TrialLogin
} from "@firebreak/core/internal"
import { Predicate, Schema, Struct } from "effect"
import { body, emptyBody } from "../operations/body.js"
import { collection, created, json, noContent, operation } from "../operations/Operation.js"
import { bodiesOf, paged, resourceApi, unfiltered } from "../operations/resource.js"
import { href, withForm } from "../wire/forms.js"
import { omittedWhenNull } from "../wire/write.js"

const path = "/authentication_settings"
const experimental = true

export const authenticationSettingsApi = {
  get: operation({
    conditional: true,
    method: "GET",
    path,
    experimental,
    summary: "Get the method of authentication",
    reply: json(AuthenticationSettingsInput)
  }),
  update: operation({
    conditional: true,
    method: "PUT",
    path,
    experimental,
    summary: "Change the method of authentication",
    body: body(AuthenticationSettingsInput),
    reply: noContent
  })
}

/** These records alone name their authors rather than refer to them. */
const AuthorName = Schema.Struct({ username: Schema.String })
const stamps = { createdAt: Schema.String, updatedAt: Schema.String, createdBy: AuthorName, updatedBy: AuthorName }

/** Published examples send the port as text. */
const port = Schema.optional(
  withForm(LdapConfigInput.fields.port.from, {
    shape: LdapConfigInput.fields.port.from,
    read: (given) => (Predicate.isString(given) && /^\d+$/.test(given) ? Number(given) : given)
  })
)

/** Clearing one of these lets more people in, or trusts more servers. So only empty text does, and null leaves it. */
const restriction = (schema: Schema.Schema<string | null>): Schema.optional<Schema.Schema<string | null>> =>
  Schema.optional(
    withForm(schema, { shape: OptionalText, read: (given) => (given === "" ? null : given), nullIsAbsent: true })
  )

const ConnectionReport = Schema.Struct({
  verified: explained(Schema.Boolean, "Whether the test passed, since the status is 200 either way."),
  errors: omittedWhenNull(Schema.Array(Schema.Struct({ token: Schema.String, message: Schema.String }))),
  user: explained(
    omittedWhenNull(
      Schema.Struct({ username: Schema.String, fullName: OptionalText, groups: Schema.Array(Schema.String) })
    ),
    "The user whose login was tried, with the groups named as a principal must name them."
  )
})

const verifyConnection = <I>(servers: `/${string}`, id: Schema.Schema<I>) =>
  operation({
    method: "POST",
    path: `${servers}/:id/verify_connection`,
    experimental,
    summary: "Test the connection to a server, and a login there if one is given",
    params: { id },
    body: { ...body(TrialLogin), whenEmpty: {} },
    reply: json(ConnectionReport)
  })

export const ldapConfigsApi = {
  ...resourceApi({
    path: `${path}/ldap_configs`,
    nouns: ["an LDAP server", "LDAP servers"],
    experimental,
    id: LdapConfigId,
    query: paged,
    input: Schema.Struct({
      ...LdapConfigInput.fields,
      port: explained(
        port,
        "The default is 636 for LDAPS and otherwise 389, and a later change of the method leaves it as it is."
      ),
      tlsCaBundle: explained(
        restriction(LdapConfigInput.fields.tlsCaBundle.from),
        "PEM certificates to trust in the place of Node's own; empty text removes them, and null leaves them."
      ),
      userBaseFilter: explained(
        restriction(LdapConfigInput.fields.userBaseFilter.from),
        "A filter that users must pass too, such as `(employeeType=staff)`; empty text removes it, and null leaves it."
      ),
      userDistinguishedNamePattern: explained(
        restriction(LdapConfigInput.fields.userDistinguishedNamePattern.from),
        "A name such as `uid=*,ou=people` that replaces the search and its account; empty text removes it, and null leaves it."
      )
    }),
    record: Schema.Struct({
      href: href(LdapConfigId),
      ...Struct.omit(LdapConfigInput.fields, "bindPassword"),
      isBindPasswordSet: explained(Schema.Boolean, "Whether a `bind_password` is stored, since it is never shown."),
      ...stamps
    })
  }),
  verifyConnection: verifyConnection(`${path}/ldap_configs`, LdapConfigId)
}

export const radiusConfigsApi = {
  ...resourceApi({
    path: `${path}/radius_configs`,
    nouns: ["a RADIUS server", "RADIUS servers"],
    experimental,
    id: RadiusConfigId,
    query: paged,
    input: Schema.Struct({
      ...RadiusConfigInput.fields,
      port: explained(port, "The server's UDP port, 1812 by default.")
    }),
    record: Schema.Struct({
      href: href(RadiusConfigId),
      ...Struct.omit(RadiusConfigInput.fields, "secret"),
      isSecretSet: explained(Schema.Boolean, "Whether a `secret` is stored, since it is never shown."),
      ...stamps
    })
  }),
  verifyConnection: verifyConnection(`${path}/radius_configs`, RadiusConfigId)
}

const SigningCertificate = Schema.Struct({ pceSigningCert: OptionalText, pceSigningCertExpiresAt: OptionalText })

const SamlConfigRecord = Schema.Struct({
  href: href(SamlConfigId),
  ...SamlConfigInput.fields,
  ...SigningCertificate.fields,
  clusterFqdn: Schema.String,
  issuer: Schema.String,
  consumerServiceUrl: Schema.String,
  consumerLogoutUrl: Schema.String,
  ...stamps
})

const samlConfig = { path: `${path}/saml_configs/:id`, experimental, params: { id: SamlConfigId } } as const

export const samlConfigsApi = {
  list: operation({
    method: "GET",
    path: `${path}/saml_configs`,
    experimental,
    summary: "List the SAML configurations, of which there is one",
    query: unfiltered,
    reply: collection(SamlConfigRecord)
  }),
  get: operation({
    ...samlConfig,
    conditional: true,
    method: "GET",
    summary: "Get the SAML configuration",
    reply: json(SamlConfigRecord)
  }),
  update: operation({
    ...samlConfig,
    conditional: true,
    method: "PUT",
    summary: "Change the SAML configuration",
    body: bodiesOf({ input: SamlConfigInput, record: SamlConfigRecord }).update,
    reply: noContent
  }),
  renewSigningCertificate: operation({
    ...samlConfig,
    method: "POST",
    path: `${samlConfig.path}/pce_signing_cert`,
    summary: "Replace the key pair that signs SAML requests",
    body: emptyBody,
    reply: created(SigningCertificate)
  })
}
