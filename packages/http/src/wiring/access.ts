import { apiKeys, serviceAccounts } from "../api-keys/handlers.js"
import type { Group } from "../operations/Group.js"
import { permissions, principals, roles } from "../permissions/handlers.js"
import { login, passwordPolicy, users } from "../users/handlers.js"

export const accessGroups: ReadonlyArray<Group> = [
  login,
  users,
  apiKeys,
  serviceAccounts,
  roles,
  principals,
  permissions,
  passwordPolicy
]
