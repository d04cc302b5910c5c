import { Effect } from "effect"
import type { Caller } from "../access/Caller.js"
import { Store } from "../catalog/Store.js"
import { View } from "../catalog/View.js"
import { type StorageError, Unauthenticated } from "../errors.js"
import { firstOrg } from "../orgs/model.js"
import { apiKeyKind, userKind } from "./model.js"
import { hashSecret, sameHash } from "./secrets.js"

/** Finds out who is calling. */
export class Authentication extends Effect.Service<Authentication>()("firebreak/Authentication", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => ({
    /** The caller behind the two halves of Basic credentials. */
    authenticate: (username: string, secret: string): Effect.Effect<Caller, Unauthenticated | StorageError> =>
      Effect.flatMap(store.snapshot, (snapshot) => {
        const view = new View(snapshot, firstOrg)
        const key = username.startsWith("api_") ? view.table(apiKeyKind).get(username.slice(4)) : undefined
        const user = key && view.table(userKind).get(key.user)
        if (!sameHash(hashSecret(secret), key?.secretHash ?? "") || !key || !user) return new Unauthenticated()
        const { id, username: name, homeOrg } = user
        const grants = [{ orgId: homeOrg, role: "owner", scope: [] }] as const
        return Effect.succeed({ type: "user", id, name, homeOrg, grants, apiKeyId: key.id })
      })
  }))
}) {}
