import { SecurityPrincipals } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { securityPrincipalsApi } from "./api.js"

export const securityPrincipals = implement("security_principals", securityPrincipalsApi, {
  ...resourceHandlers(SecurityPrincipals, presented),
  bulkCreate: ({ orgId, body }) => Effect.flatMap(SecurityPrincipals, (service) => service.bulkCreate(orgId, body))
})
