import { apiKeyKind, serviceAccountKind } from "../api-keys/model.js"
import type { Kind } from "../catalog/Kind.js"
import { permissionKind, principalKind } from "../permissions/model.js"
import { sessionKind, userKind } from "../users/model.js"
import { passwordPolicyKind } from "../users/password-policy.js"

export const accessKinds: ReadonlyArray<Kind> = [
  userKind,
  sessionKind,
  passwordPolicyKind,
  apiKeyKind,
  serviceAccountKind,
  principalKind,
  permissionKind
]
