import { ApiKeys, Passwords, Permissions, Principals, Users } from "@firebreak/core"
import { type GrantEntry, randomHex } from "@firebreak/core/internal"
import { Entropy } from "@firebreak/core/ports"
import { Array as Arr, Effect } from "effect"
import type { Estate } from "./model.js"
import type { Names } from "./Names.js"
import { each, type Site, type Step } from "./steps.js"

const scopeOf = (names: Names, scope: Readonly<Record<string, string>>): Array<GrantEntry> =>
  Object.entries(scope).map(([key, term]) =>
    term.startsWith("@") && !names.label.has(`${key}=${term}`)
      ? { labelGroup: names.labelGroup.find(term.slice(1)) }
      : { label: names.label.find(`${key}=${term}`) }
  )

/** Makes local users who have accepted their invitations, each with a password and an API key. */
export const buildUsers = ({ orgId, names }: Site, estate: Estate): Step =>
  each("users", estate.users, (username, spec) =>
    Effect.gen(function* () {
      const grants = Arr.ensure(spec.roles ?? []).map((grant) =>
        typeof grant === "string" ? { role: grant, scope: [] } : { ...grant, scope: scopeOf(names, grant.scope) }
      )
      const { password = `Fb1-Ok2-${randomHex(yield* Entropy, 56)}`, fullName = null } = spec
      const { id, invitation } = yield* (yield* Users).create(orgId, { username, type: "local", fullName })
      yield* (yield* Passwords)
        .acceptInvitation({ invitationToken: invitation?.token ?? "", password })
        .pipe(Effect.catchTag("Throttled", Effect.die))
      const principal = yield* (yield* Principals).create(orgId, { type: "user", name: username })
      for (const grant of grants) {
        yield* (yield* Permissions).create(orgId, { ...grant, authSecurityPrincipal: principal.id })
      }
      const { authUsername, secret } = yield* (yield* ApiKeys).create(orgId, id, { name: "First key" })
      names.user.set(username, { id, username, password, apiKey: { authUsername, secret } })
    })
  )
