import { PermissionId, PrincipalId } from "@firebreak/core"
import { OptionalText, PrincipalInput, PrincipalQuery, queries, RoleName } from "@firebreak/core/internal"
import { Schema } from "effect"
import { collection, json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { bodiesOf, resourceApi, unfiltered } from "../operations/resource.js"
import { href } from "../wire/forms.js"
import { grantInput, RoleRef, shownGrant, unrestricted } from "./forms.js"

export const rolesApi = {
  list: operation({
    method: "GET",
    path: `${org}/roles`,
    summary: "List roles",
    query: unfiltered,
    reply: collection(RoleRef)
  }),
  get: operation({
    method: "GET",
    path: `${org}/roles/:id`,
    summary: "Get a role",
    params: { id: RoleName },
    reply: json(RoleRef)
  })
}

const principal = {
  input: PrincipalInput,
  record: Schema.Struct({
    href: href(PrincipalId),
    ...PrincipalInput.fields,
    name: OptionalText,
    accessRestriction: Schema.Null,
    updatedAt: Schema.String
  })
}

const principalOperations = resourceApi({
  path: `${org}/auth_security_principals`,
  nouns: ["an auth security principal", "auth security principals"],
  experimental: true,
  id: PrincipalId,
  query: query(PrincipalQuery),
  ...principal
})

const principalBodies = bodiesOf(principal)

export const principalsApi = {
  ...principalOperations,
  create: operation({ ...principalOperations.create, body: unrestricted(principalBodies.create) }),
  update: operation({ ...principalOperations.update, body: unrestricted(principalBodies.update) })
}

const PermissionInput = Schema.Struct({ ...grantInput, authSecurityPrincipal: PrincipalId })

export const permissionsApi = resourceApi({
  path: `${org}/permissions`,
  nouns: ["a permission", "permissions"],
  experimental: true,
  id: PermissionId,
  query: query(
    Schema.extend(Schema.partialWith(Schema.Struct(PermissionInput.fields), { exact: true }), queries.paged)
  ),
  input: PermissionInput,
  record: Schema.Struct({
    href: href(PermissionId),
    ...shownGrant,
    authSecurityPrincipal: PrincipalId,
    updatedAt: Schema.String
  })
})
