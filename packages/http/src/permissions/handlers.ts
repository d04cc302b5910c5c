import { AccessRestrictions, Permissions, Principals } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { pageOf, resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { accessRestrictionsApi, permissionsApi, principalsApi, rolesApi } from "./api.js"

export const roles = implement("roles", rolesApi, {
  list: ({ orgId, query }) =>
    Effect.flatMap(Permissions, (service) => service.roles(orgId)).pipe(Effect.map((all) => pageOf(all, query))),
  get: ({ orgId, params }) => Effect.flatMap(Permissions, (service) => service.roles(orgId)).pipe(Effect.as(params.id))
})

export const principals = implement("auth_security_principals", principalsApi, resourceHandlers(Principals, presented))

export const accessRestrictions = implement(
  "access_restrictions",
  accessRestrictionsApi,
  resourceHandlers(AccessRestrictions, presented)
)

export const permissions = implement("permissions", permissionsApi, resourceHandlers(Permissions, presented))
