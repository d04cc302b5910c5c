import { Effect, Either, Schema } from "effect"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import { defaulted } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse, under } from "../../base/schema/parse.js"
import { grantKey } from "../../store/access/grants.js"
import { Role } from "../../store/access/roles.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { crud, type Crud, extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { named, where } from "../../store/resources/filters.js"
import { Resource } from "../../store/resources/Resource.js"
import { checkForKeys } from "../access-restrictions/attaching.js"
import { keepingTheCallerIn } from "../access-restrictions/shutting-out.js"
import { checkGrant, showGrant } from "../permissions/scopes.js"
import { addKey, findKey, keysOf, type NewKey, removeKey, showKey } from "./keys.js"
import {
  AccountKeyInput,
  type ApiKey,
  type ApiKeyId,
  type ServiceAccount,
  ServiceAccountId,
  ServiceAccountInput,
  serviceAccountKind
} from "./model.js"

const holder = (id: ServiceAccountId): ApiKey["holder"] => ({ kind: "service_account", id })

const serviceAccounts = new Resource({
  kind: serviceAccountKind,
  capability: "access",
  input: ServiceAccountInput,
  id: (tx) => ServiceAccountId.make(tx.uuid()),
  build: (fields, { tx, stored }) => {
    const { permissions } = fields
    if (new Set(permissions.map(grantKey)).size < permissions.length) return invalid("permissions", "must all differ")
    const checked = permissions.map((grant, index) =>
      Either.mapLeft(checkGrant(tx.view, grant), under("permissions", index))
    )
    return Either.map(Either.all([...checked, checkForKeys(tx.view, fields.accessRestriction)]), () => ({
      ...fields,
      ...stored
    }))
  },
  onDelete: ({ id }, tx) => Either.right(keysOf(tx.view, holder(id)).forEach((key) => removeKey(tx, key))),
  filters: {
    name: named((account: ServiceAccount) => account.name),
    role: where(Role, ({ permissions }: ServiceAccount, role) => permissions.some((grant) => grant.role === role))
  },
  details: ({ id, permissions }, { view }) => ({
    permissions: permissions.map((grant) => showGrant(view, grant)),
    apiKeys: keysOf(view, holder(id)).map(showKey)
  })
})

export const ServiceAccountQuery = serviceAccounts.query

export const NewServiceAccount = Schema.Struct({
  ...ServiceAccountInput.fields,
  apiKey: defaulted(AccountKeyInput, { expiresInSeconds: -1, accessRestriction: null })
})

const parseNew = parse(NewServiceAccount)
const parseKey = parse(AccountKeyInput)

const issueKey = (
  tx: Transaction,
  { id, name }: ServiceAccount,
  terms: typeof AccountKeyInput.Type
): OrRefusal<NewKey> => addKey(tx, { holder: holder(id), name, ...terms })

export interface ShownServiceAccount extends ShownBy<typeof serviceAccounts> {}
export interface ServiceAccountQuery extends QueryOf<typeof serviceAccounts> {}

type Operations = Crud<ServiceAccountId, ShownServiceAccount, ServiceAccountQuery, ServiceAccountInput>

export interface NewServiceAccountInput extends Schema.Schema.Encoded<typeof NewServiceAccount> {}

export interface CreatedServiceAccount extends ShownServiceAccount {
  readonly apiKey: NewKey
}

/** Callers that are programs. Each can do what its own roles allow, except what needs a user. */
export class ServiceAccounts extends Effect.Service<ServiceAccounts>()("firebreak/ServiceAccounts", {
  effect: Effect.map(Store, (store) => {
    const withKeys = <A>(
      orgId: OrgId,
      id: ServiceAccountId,
      verb: "create" | "delete",
      change: (tx: Transaction, account: ServiceAccount) => OrRefusal<A>
    ): Write<A, Refusal> =>
      store.write(orgId, { permission: ["access", "write"], event: `api_key.${verb}` }, (tx) =>
        Either.flatMap(serviceAccounts.findWritable(tx, id), (account) => change(tx, account))
      )

    return extending<Operations>(crud(store, serviceAccounts, keepingTheCallerIn))({
      /** Makes the account together with its first key. */
      create: (orgId: OrgId, input: NewServiceAccountInput): Write<CreatedServiceAccount, Refusal> =>
        store.write(orgId, serviceAccounts.operation("create"), (tx) =>
          Either.gen(function* () {
            const { apiKey: terms, ...fields } = yield* parseNew(input)
            const account = yield* serviceAccounts.insert(tx, fields)
            const apiKey = yield* issueKey(tx, account, terms)
            return { ...serviceAccounts.show(tx, account), apiKey }
          })
        ),

      /** Makes another key for the account. This is the one time that its secret is shown. */
      createKey: (orgId: OrgId, id: ServiceAccountId, input: AccountKeyInput = {}): Write<NewKey, Refusal> =>
        withKeys(orgId, id, "create", (tx, account) =>
          Either.flatMap(parseKey(input), (terms) => issueKey(tx, account, terms))
        ),

      /** Deletes one of the account's keys, which stops working. */
      deleteKey: (orgId: OrgId, id: ServiceAccountId, keyId: ApiKeyId): Write<void, Refusal> =>
        withKeys(orgId, id, "delete", (tx) =>
          Either.map(findKey(tx.view, holder(id), keyId), (key) => removeKey(tx, key))
        )
    })
  })
}) {}
