import { Schema } from "effect"
import { explained } from "../../../base/schema/descriptions.js"
import { flag, Name, nullable, text } from "../../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../../../base/schema/ids.js"
import { defineKind, stamps } from "../../../records/catalog/Kind.js"
import type { View } from "../../../records/catalog/View.js"
import { regionFor } from "../../../records/regions.js"
import { authorNames, Certificates, ServerPort, Secret, serverFields } from "../model.js"
import { isBalanced, isDistinguishedName } from "./names.js"

export const LdapConfigId: IdSchema<LdapConfigId> = idOf("ldap_config", Uuid)
export type LdapConfigId = Branded<string, "ldap_config">

const Line = text(1, 2048)

const lineThat = (holds: (value: string) => boolean, description: string): Schema.Schema<string> =>
  Line.pipe(Schema.filter(holds, { description, jsonSchema: {} }))

const Attribute = lineThat((value) => /^[a-z][\w-]*$/i.test(value), "the name of an LDAP attribute, such as uid")

const fields = {
  ...serverFields,
  pceFqdn: explained(
    nullable(Name),
    "The region of a supercluster that uses this directory; a standalone server uses every directory."
  ),
  authenticationMethod: explained(
    Schema.Literal("LDAP", "LDAPS", "STARTTLS"),
    "`LDAPS` and `STARTTLS` use TLS, while `LDAP` sends passwords in the clear."
  ),
  tlsCaBundle: nullable(Certificates),
  insecureDisableTlsCertificateVerification: explained(
    flag(false),
    "Accepts any certificate, and is off by default; prefer to put a self-signed one in `tls_ca_bundle`."
  ),
  /** Null binds anonymously. Active Directory also takes names that are no DN, so the form is not checked. */
  bindDistinguishedName: explained(
    nullable(Line),
    "The account that searches for users; with none, the search is anonymous."
  ),
  userBaseDistinguishedName: explained(
    lineThat(isDistinguishedName, "a distinguished name, such as dc=example,dc=com"),
    "The subtree to search, such as `dc=example,dc=com`; a name that matches two entries is refused."
  ),
  userDistinguishedNamePattern: nullable(
    lineThat(
      (value) => isDistinguishedName(value) && value.includes("*"),
      "a distinguished name with * for the username, such as uid=*,ou=people"
    )
  ),
  userBaseFilter: nullable(lineThat(isBalanced, "an LDAP filter, such as (objectClass=person)")),
  usernameAttribute: explained(
    Attribute,
    "The attribute whose value becomes the username, such as `uid` or `sAMAccountName`."
  ),
  fullNameAttribute: explained(
    nullable(Attribute),
    "The attribute that holds a user's full name, such as `cn` or `displayName`."
  ),
  userMemberofAttribute: explained(
    nullable(Attribute),
    "The attribute that lists a user's groups, such as `memberOf`; without it, users have no groups."
  )
}

export const LdapConfigInput = Schema.Struct({
  ...fields,
  /** The default is 636 for LDAPS, and otherwise 389. */
  port: Schema.optional(ServerPort),
  bindPassword: explained(
    Schema.optional(Schema.NullOr(Secret)),
    "The password of `bind_distinguished_name`, which a change of the address, port or TLS settings must give again."
  )
})
export interface LdapConfigInput extends Schema.Schema.Encoded<typeof LdapConfigInput> {}

export const LdapConfig = Schema.Struct({ id: LdapConfigId, ...fields, port: ServerPort, ...authorNames, ...stamps })
export type LdapConfig = typeof LdapConfig.Type

export const ldapConfigKind = defineKind({ name: "ldap_config", schema: LdapConfig, serverWide: true })

/** Those that name a region are its own. On a standalone server all count as one region's. */
export const ldapServersOf = (view: View, pceFqdn: string | null): Array<LdapConfig> =>
  view
    .table(ldapConfigKind)
    .allLive()
    .filter((server) => regionFor(view, server.pceFqdn) === regionFor(view, pceFqdn))
