import { ApiKeyId, ServiceAccountId, UserId } from "@firebreak/core"
import {
  AccountKeyInput,
  ApiKeyInput,
  list,
  maxAccountPermissions,
  NewServiceAccount,
  OrgKeyQuery,
  patchOf,
  ServiceAccountInput,
  ServiceAccountQuery
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { body } from "../operations/body.js"
import { collection, created, json, noContent, operation, org } from "../operations/Operation.js"
import { query, type Query } from "../operations/query.js"
import { bodiesOf, resourceApi, unfiltered } from "../operations/resource.js"
import { grantInput } from "../permissions/forms.js"
import { AccountRecord, AccountShape, KeyRecord, ListedKeyRecord, NewKeyRecord } from "./records.js"

/** Clients give the `role` filter as an href too. */
const withRoleHrefs = <A>(plain: Query<A>): Query<A> => ({
  ...plain,
  read: (search, place) => {
    const role = [search["role"] ?? []].flat().map((text) => /\/roles\/(\w+)"?$/.exec(text)?.[1] ?? text)
    return plain.read({ ...search, role }, place)
  }
})

const keys = { path: "/users/:user/api_keys", params: { user: UserId } } as const
const key = { path: "/users/:user/api_keys/:id", params: { user: UserId, id: ApiKeyId }, conditional: true } as const
const keyBodies = bodiesOf({ input: ApiKeyInput, record: KeyRecord })

export const apiKeysApi = {
  list: operation({
    ...keys,
    method: "GET",
    summary: "List a user's API keys",
    query: unfiltered,
    reply: collection(KeyRecord)
  }),
  get: operation({ ...key, method: "GET", summary: "Get an API key", reply: json(KeyRecord) }),
  create: operation({
    ...keys,
    method: "POST",
    summary: "Create an API key. Its secret is shown only here",
    body: keyBodies.create,
    reply: created(NewKeyRecord)
  }),
  update: operation({ ...key, method: "PUT", summary: "Change an API key", body: keyBodies.update, reply: noContent }),
  delete: operation({ ...key, method: "DELETE", summary: "Delete an API key", reply: noContent }),
  listInOrg: operation({
    method: "GET",
    path: `${org}/api_keys`,
    summary: "List the API keys of the org's users and service accounts",
    query: withRoleHrefs(query(OrgKeyQuery)),
    reply: collection(ListedKeyRecord)
  }),
  deleteInOrg: operation({
    method: "DELETE",
    path: `${org}/api_keys/:id`,
    summary: "Delete any API key of the org",
    params: { id: ApiKeyId },
    reply: noContent
  })
}

const permissions = list(Schema.Struct(grantInput), { max: maxAccountPermissions })
const AccountInput = Schema.Struct({ ...ServiceAccountInput.fields, permissions })
const NewAccount = Schema.Struct({ ...NewServiceAccount.fields, permissions })
const echoes = [AccountShape]

const accounts = resourceApi({
  path: `${org}/service_accounts`,
  nouns: ["a service account", "service accounts"],
  id: ServiceAccountId,
  query: withRoleHrefs(query(ServiceAccountQuery)),
  input: NewAccount,
  record: AccountRecord
})

export const serviceAccountsApi = {
  ...accounts,
  create: operation({ ...accounts.create, body: body(NewAccount, { echoes }) }),
  update: operation({
    method: "PUT",
    path: `${org}/service_accounts/:id`,
    conditional: true,
    summary: accounts.update.summary,
    params: { id: ServiceAccountId },
    // The life of a key cannot be changed, so `api_key` is refused here rather than dropped.
    body: body(patchOf(AccountInput), { echoes: [AccountShape.omit("apiKey")] }),
    reply: noContent
  }),
  createKey: operation({
    method: "POST",
    path: `${org}/service_accounts/:id/api_keys`,
    summary: "Create another API key for a service account",
    params: { id: ServiceAccountId },
    body: { ...body(AccountKeyInput), whenEmpty: {} },
    reply: created(NewKeyRecord)
  }),
  deleteKey: operation({
    method: "DELETE",
    path: `${org}/service_accounts/:id/api_keys/:key`,
    summary: "Delete an API key of a service account",
    params: { id: ServiceAccountId, key: ApiKeyId },
    reply: noContent
  })
}
