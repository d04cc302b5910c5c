import { Clock, Effect, Either, Schema } from "effect"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import { timestampOf } from "../../base/runtime/time.js"
import { patchOf } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { orgKind } from "../../records/orgs.js"
import { forbidden } from "../../store/access/Access.js"
import { Role } from "../../store/access/roles.js"
import type { EventType } from "../../store/audit/types.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { contains, equals, named, where } from "../../store/resources/filters.js"
import { mapPage, type Page, pageOf, querySchema } from "../../store/resources/listing.js"
import type { Patch } from "../../store/resources/Resource.js"
import { checkConditions, checkRevision, type Conditions, revise } from "../../store/resources/revise.js"
import { restrictionsOnKey } from "../access-restrictions/applying.js"
import { checkForKeys } from "../access-restrictions/attaching.js"
import type { AccessRestrictionId } from "../access-restrictions/model.js"
import { keepingTheCallerIn } from "../access-restrictions/shutting-out.js"
import { grantsOf } from "../permissions/grants.js"
import { showGrant, type ShownGrant } from "../permissions/scopes.js"
import { Activity } from "../users/Activity.js"
import { type User, type UserId, userKind } from "../users/model.js"
import { isSelf, readAccount, writeAccount } from "../users/reach.js"
import {
  addKey,
  auditKey,
  findKey,
  isKeyExpired,
  keysOfUser,
  type NewKey,
  removeKey,
  showKey,
  type ShownKey
} from "./keys.js"
import { type ApiKey, type ApiKeyId, ApiKeyInput, apiKeyKind, serviceAccountKind } from "./model.js"

const KeyState = Schema.Literal("active", "expired")

interface KeyFacts {
  readonly state: typeof KeyState.Type
  readonly holderName: string
  readonly permissions: ReadonlyArray<ShownGrant>
}

/** A key as its org's list shows it. One with no restriction of its own shows its holder's. */
export type ListedKey = ShownKey & KeyFacts & { readonly lastUsedAt: string | null }

type Row = KeyFacts & { readonly key: ApiKey }

const orgKeyFilters = {
  type: equals(Schema.Literal("user", "service_account"), ({ key }: Row) => key.holder.kind),
  state: equals(KeyState, ({ state }: Row) => state),
  name: named(({ key }: Row) => key.name),
  username: contains(({ holderName }: Row) => holderName),
  role: where(Role, ({ permissions }: Row, role) => permissions.some((grant) => grant.role === role))
}
export const OrgKeyQuery = querySchema(orgKeyFilters, {})

const parseOrgQuery = parse(OrgKeyQuery)
const parseInput = parse(ApiKeyInput)
const parsePatch = parse(patchOf(ApiKeyInput))

const rowOf = (view: View, key: ApiKey, nowMillis: number): Row => {
  const user = key.holder.kind === "user" ? view.table(userKind).get(key.holder.id) : undefined
  const account = user === undefined ? view.table(serviceAccountKind).get(key.holder.id) : undefined
  const grants = user ? grantsOf(view.snapshot, user) : (account?.permissions ?? [])
  return {
    key,
    state: isKeyExpired(key, nowMillis) ? "expired" : "active",
    holderName: user?.username ?? account?.name ?? "",
    permissions: grants.map((grant) => showGrant(view, grant))
  }
}

/** A key with a restriction of its own passes it on, and cannot lift it. An owner's could edit it, so it is not held to that. */
const boundTo = ({ view, access }: Transaction): AccessRestrictionId | null =>
  access.reach(["access", "write"]) === null
    ? (view.table(apiKeyKind).get(access.caller.apiKeyId ?? "")?.accessRestriction ?? null)
    : null

export interface ApiKeyQuery extends Schema.Schema.Type<typeof OrgKeyQuery> {}

/** A user's keys act with the user's present roles. The owners of the user's home org may read and delete them too. */
export class ApiKeys extends Effect.Service<ApiKeys>()("firebreak/ApiKeys", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const activity = yield* Activity

    // An owner who could make somebody's key could act under their name in the audit trail.
    const asHolder = <A>(
      orgId: OrgId,
      id: UserId,
      event: EventType,
      change: (tx: Transaction, user: User) => OrRefusal<A>
    ): Write<A, Refusal> =>
      writeAccount(store, { orgId, id, event, own: true }, (tx, user) => {
        const { caller } = tx.circumstances
        return isSelf(caller, id) || caller.grants === "all" ? change(tx, user) : forbidden(["account", "write"])
      })

    return {
      /** Lists a user's keys, without their secrets. */
      list: (orgId: OrgId, userId: UserId): Read<ReadonlyArray<ShownKey>, Refusal> =>
        Effect.map(readAccount(store, orgId, userId), ({ view }) => keysOfUser(view, userId).map(showKey)),

      /** Gives one of a user's keys, without its secret. */
      get: (orgId: OrgId, userId: UserId, id: ApiKeyId): Read<ShownKey, Refusal> =>
        Effect.flatMap(readAccount(store, orgId, userId), ({ view }) =>
          Either.map(findKey(view, { kind: "user", id: userId }, id), showKey)
        ),

      /**
       * Makes a key for a user. This is the one time that its secret is shown. An external user gets no key, because it
       * would go on working after the directory had dropped them.
       */
      create: (orgId: OrgId, userId: UserId, input: ApiKeyInput): Write<NewKey, Refusal> =>
        asHolder(orgId, userId, "api_key.create", (tx, user) =>
          user.type === "external"
            ? forbidden(["account", "write"])
            : Either.flatMap(parseInput(input), (fields) => {
                const accessRestriction = boundTo(tx) ?? fields.accessRestriction
                if ((fields.accessRestriction ?? accessRestriction) !== accessRestriction)
                  return forbidden(["access", "write"])
                return addKey(tx, { holder: { kind: "user", id: userId }, ...fields, accessRestriction })
              })
        ),

      /** Changes the fields of a user's key that the patch gives. Its secret stays. */
      update: (
        orgId: OrgId,
        userId: UserId,
        id: ApiKeyId,
        patch: Patch<ApiKeyInput>,
        conditions?: Conditions
      ): Write<ShownKey, Refusal> =>
        asHolder(orgId, userId, "api_key.update", (tx) =>
          keepingTheCallerIn(tx, () =>
            Either.gen(function* () {
              const previous = yield* findKey(tx.view, { kind: "user", id: userId }, id)
              const basedOn = yield* checkRevision(previous, conditions)
              const fields = yield* parsePatch(patch)
              const { name = previous.name, description = previous.description } = fields
              const { accessRestriction = previous.accessRestriction } = fields
              if (accessRestriction !== previous.accessRestriction && boundTo(tx) !== null)
                yield* forbidden(["access", "write"])
              yield* checkForKeys(tx.view, accessRestriction)
              const key = yield* revise(
                tx,
                previous,
                { ...previous, name, description, accessRestriction },
                { basedOn }
              )
              if (key !== previous) tx.put(apiKeyKind, key)
              auditKey(tx, key, [previous, key])
              return showKey(key)
            })
          )
        ),

      /** Deletes one of a user's keys, which stops working. */
      delete: (orgId: OrgId, userId: UserId, id: ApiKeyId, conditions?: Conditions): Write<void, Refusal> =>
        writeAccount(store, { orgId, id: userId, event: "api_key.delete", own: true }, (tx) =>
          Either.flatMap(findKey(tx.view, { kind: "user", id: userId }, id), (key) =>
            Either.map(checkConditions(tx, key, conditions), () => removeKey(tx, key))
          )
        ),

      /** The keys of the org's service accounts and, for its owners, those of its users. */
      listInOrg: (orgId: OrgId, query: ApiKeyQuery = {}): Read<Page<ListedKey>, Refusal> =>
        Effect.gen(function* () {
          const { view, access } = yield* store.read(orgId, ["access", "read"])
          const nowMillis = yield* Clock.currentTimeMillis
          const keys = [...view.table(apiKeyKind).find(referenceKey({ kind: orgKind.name, id: orgId }))]
          const seesUsers = access.reach(["users", "read"]) !== null
          const rows = keys
            .filter(({ holder }) => seesUsers || holder.kind !== "user")
            .map((key) => rowOf(view, key, nowMillis))
          const page = pageOf(rows, orgKeyFilters, yield* parseOrgQuery(query), view)
          const usedMillis = yield* activity.keys.anywhere(page.items.map(({ key }) => key))
          return mapPage(page, ({ key, ...facts }) => ({
            ...showKey(key),
            ...facts,
            accessRestriction: restrictionsOnKey(view, key)[0]?.id ?? null,
            lastUsedAt: usedMillis(key) === 0 ? null : timestampOf(usedMillis(key))
          }))
        }),

      /** Deletes one of the keys that `listInOrg` gives. */
      deleteInOrg: (orgId: OrgId, id: ApiKeyId): Write<void, Refusal> =>
        store.write(orgId, { permission: ["access", "write"], event: "api_key.delete" }, (tx) =>
          Either.map(
            tx.view.require(apiKeyKind, id, (key) => key.orgId === orgId),
            (key) => removeKey(tx, key)
          )
        )
    }
  })
}) {}
