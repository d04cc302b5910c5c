import { authenticationSettings, ldapConfigs, radiusConfigs, samlConfigs } from "../external-login/handlers.js"
import type { Group } from "../operations/Group.js"
import { saml } from "../saml/handlers.js"

export const loginGroups: ReadonlyArray<Group> = [authenticationSettings, ldapConfigs, radiusConfigs, samlConfigs, saml]
