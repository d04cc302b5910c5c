import { ApiKeys } from "../api-keys/ApiKeys.js"
import { ServiceAccounts } from "../api-keys/ServiceAccounts.js"
import { Permissions } from "../permissions/Permissions.js"
import { Principals } from "../permissions/Principals.js"
import { startTimer } from "../runtime/exclusive.js"
import { Authentication } from "../users/Authentication.js"
import { Logins } from "../users/Logins.js"
import { PasswordPolicies } from "../users/PasswordPolicies.js"
import { Passwords } from "../users/Passwords.js"
import { sweepSessions } from "../users/sessions.js"
import { Users } from "../users/Users.js"

export const accessServices = {
  authentication: Authentication,
  logins: Logins,
  users: Users,
  passwords: Passwords,
  passwordPolicy: PasswordPolicies,
  apiKeys: ApiKeys,
  serviceAccounts: ServiceAccounts,
  principals: Principals,
  permissions: Permissions
}

export const accessBackground = startTimer("idle-sessions", "1 minute", sweepSessions)
