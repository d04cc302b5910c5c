import { AuthenticationSettings } from "../external-login/AuthenticationSettings.js"
import { LdapConfigs } from "../external-login/ldap/LdapConfigs.js"
import { RadiusConfigs } from "../external-login/radius/RadiusConfigs.js"
import { pruneSamlMemory } from "../external-login/saml/memory.js"
import { SamlConfigs } from "../external-login/saml/SamlConfigs.js"
import { SamlLogin } from "../external-login/saml/SamlLogin.js"
import { startTimer } from "../runtime/exclusive.js"
import { Secrets } from "../secrets/Secrets.js"

export const loginServices = {
  authenticationSettings: AuthenticationSettings,
  ldapConfigs: LdapConfigs,
  radiusConfigs: RadiusConfigs,
  samlConfigs: SamlConfigs,
  samlLogin: SamlLogin,
  secrets: Secrets
}

export const loginBackground = startTimer("saml_memory", "1 hour", pruneSamlMemory)
