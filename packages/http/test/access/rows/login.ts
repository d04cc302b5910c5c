import { noRole, owners, reads, row, writes } from "../table.js"

const settings = "/authentication_settings"

// The engine has no directory adapter here, so nothing is ever sent to these servers.
const ldap = {
  address: "ldap.invalid",
  authentication_method: "LDAP",
  user_base_distinguished_name: "dc=example",
  username_attribute: "uid"
}
const radius = { address: "radius.invalid" }

export default async ({ api, add, use, ids }) => {
  await add(`${settings}/ldap_configs`, ldap)
  use((await api.read(`${settings}/saml_configs`))[0])
  ids.radius_configs = ids.ldap_configs
  ids.acs = ids.logout = ids.saml_configs

  return [
    row(`GET ${settings}`, owners),
    row(`PUT ${settings}`, owners, { body: { authentication_type: "LDAP" } }),
    ...reads(`${settings}/ldap_configs`, owners),
    ...writes(`${settings}/ldap_configs`, owners, ldap, { name: "changed" }),
    row(`POST ${settings}/ldap_configs/:id/verify_connection`, owners),
    ...reads(`${settings}/radius_configs`, owners, { answers: 404 }),
    row(`POST ${settings}/radius_configs`, owners, { body: radius, answers: 406 }),
    row(`PUT ${settings}/radius_configs/:id`, owners, { body: {}, answers: 404 }),
    row(`DELETE ${settings}/radius_configs/:id`, owners, { answers: 404 }),
    row(`POST ${settings}/radius_configs/:id/verify_connection`, owners, { answers: 404 }),
    ...reads(`${settings}/saml_configs`, owners),
    row(`PUT ${settings}/saml_configs/:id`, owners, { body: { force_authn: true } }),
    row(`POST ${settings}/saml_configs/:id/pce_signing_cert`, owners, { answers: 406 }),
    // SAML is off, and these treat every caller alike.
    row("GET /login", 406),
    row("GET /login/metadata", 406),
    row("POST /login/acs/:id", 406),
    row("GET /login/logout/:id", 406),
    row("POST /login/logout/:id", 406),
    row("POST /login/logout", noRole)
  ]
}
