import type { Kind } from "../catalog/Kind.js"
import { ldapConfigKind } from "../external-login/ldap/model.js"
import { authenticationSettingsKind } from "../external-login/model.js"
import { radiusConfigKind } from "../external-login/radius/model.js"
import { samlConfigKind } from "../external-login/saml/model.js"
import { keyFingerprintKind, sealedSecretKind } from "../secrets/vault.js"

export const loginKinds: ReadonlyArray<Kind> = [
  authenticationSettingsKind,
  ldapConfigKind,
  radiusConfigKind,
  samlConfigKind,
  sealedSecretKind,
  keyFingerprintKind
]
