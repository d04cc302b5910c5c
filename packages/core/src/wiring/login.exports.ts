// index
export { AuthenticationSettings } from "../external-login/AuthenticationSettings.js"
export { LdapConfigs } from "../external-login/ldap/LdapConfigs.js"
export { type LdapConfig, LdapConfigId } from "../external-login/ldap/model.js"
export { type RadiusConfig, RadiusConfigId } from "../external-login/radius/model.js"
export { RadiusConfigs } from "../external-login/radius/RadiusConfigs.js"
export { PublicOrigin, type SamlConfig, SamlConfigId } from "../external-login/saml/model.js"
export { SamlConfigs } from "../external-login/saml/SamlConfigs.js"
export { SamlLogin } from "../external-login/saml/SamlLogin.js"
export type { ConnectionReport } from "../external-login/servers.js"
export { SecretKey } from "../secrets/SecretKey.js"
export { Secrets } from "../secrets/Secrets.js"

// schemas
export { LdapConfigInput } from "../external-login/ldap/model.js"
export { AuthenticationSettingsInput, TrialLogin } from "../external-login/model.js"
export { RadiusConfigInput } from "../external-login/radius/model.js"
export { SamlConfigInput } from "../external-login/saml/model.js"

// ports
export {
  LdapClient,
  type LdapConnection,
  type LdapEndpoint,
  type LdapEntry,
  type LdapSearch,
  LoginFault,
  type LoginHost,
  RadiusClient,
  type RadiusRequest,
  type SamlAssertion,
  type SamlLogout,
  type SamlMessage,
  SamlProtocol,
  type SamlService,
  type SamlSubject,
  type SamlTrust
} from "../external-login/ports.js"
