import { AccessRestrictionId, PermissionId, PrincipalId } from "@firebreak/core"
import {
  AccessRestrictionInput,
  AccessRestrictionQuery,
  OptionalText,
  PrincipalInput,
  PrincipalQuery,
  queries,
  RoleName
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { collection, json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi, unfiltered } from "../operations/resource.js"
import { stamps } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { grantInput, RoleRef, shownGrant } from "./forms.js"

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

export const principalsApi = resourceApi({
  path: `${org}/auth_security_principals`,
  nouns: ["an auth security principal", "auth security principals"],
  experimental: true,
  id: PrincipalId,
  query: query(PrincipalQuery),
  input: PrincipalInput,
  record: Schema.Struct({
    href: href(PrincipalId),
    ...PrincipalInput.fields,
    name: OptionalText,
    updatedAt: Schema.String
  })
})

export const accessRestrictionsApi = resourceApi({
  path: `${org}/access_restrictions`,
  nouns: ["an access restriction", "access restrictions"],
  id: AccessRestrictionId,
  query: query(AccessRestrictionQuery),
  input: AccessRestrictionInput,
  record: Schema.Struct({ href: href(AccessRestrictionId), ...AccessRestrictionInput.fields, ...stamps })
})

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
