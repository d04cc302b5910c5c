import { Effect, Either } from "effect"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { View } from "../../records/catalog/View.js"
import { type Caller, CurrentCaller } from "../../store/access/Caller.js"
import type { EventType } from "../../store/audit/types.js"
import { requireWritable } from "../../store/catalog/listen-only.js"
import type { Read, Store, Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { type User, type UserId, userKind } from "./model.js"

export const isSelf = (caller: Caller, id: UserId): boolean => caller.type === "user" && caller.id === id

/** The caller's own account, unless the caller is a program or one of the host's users. */
export const accountOf = (view: View, { type, id }: Caller): User | undefined =>
  type === "user" && id !== null ? view.table(userKind).get(id) : undefined

/** A user of another org and one who does not exist look the same. */
const userOfOrg = (view: View, id: UserId): OrRefusal<User> =>
  view.require(userKind, id, ({ homeOrg }) => homeOrg === view.orgId)

/** Finds the caller's own account, or one of the org's for its owners. */
export const readAccount = (
  store: Store,
  orgId: OrgId,
  id: UserId
): Read<{ readonly view: View; readonly user: User }, Refusal> =>
  Effect.gen(function* () {
    const isOwn = isSelf(yield* CurrentCaller, id)
    const view = isOwn
      ? new View(yield* store.unchecked.snapshot, orgId)
      : (yield* store.read(orgId, ["users", "read"])).view
    return { view, user: yield* isOwn ? view.require(userKind, id) : userOfOrg(view, id) }
  })

/** Runs a change on one of the org's accounts for its owners. With `own`, the account's holder may run it too. */
export const writeAccount = <A>(
  store: Store,
  {
    orgId,
    id,
    event,
    own
  }: { readonly orgId: OrgId; readonly id: UserId; readonly event: EventType; readonly own: boolean },
  change: (tx: Transaction, user: User) => OrRefusal<A>
): Write<A, Refusal> =>
  Effect.flatMap(CurrentCaller, (caller) =>
    own && isSelf(caller, id)
      ? store.unchecked.write(orgId, (outer) =>
          Either.gen(function* () {
            yield* requireWritable(outer.view)
            const user = yield* outer.view.require(userKind, id)
            const tx = outer.within(user.homeOrg)
            const result = yield* change(tx, user)
            tx.conclude(event)
            return result
          })
        )
      : store.write(orgId, { permission: ["users", "write"], event }, (tx) =>
          Either.flatMap(userOfOrg(tx.view, id), (user) => change(tx, user))
        )
  )
