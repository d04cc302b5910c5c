import { Effect, Either } from "effect"
import { Duplicate, type Refusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import type { OrgId } from "../../base/schema/ids.js"
import { under } from "../../base/schema/parse.js"
import {
  type SecurityPrincipal,
  SecurityPrincipalId,
  SecurityPrincipalInput,
  securityPrincipalKind
} from "../../records/security-principals.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { checkBulkSize } from "../../store/resources/bulk.js"
import { crud, type Crud, extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { describedFilters, named } from "../../store/resources/filters.js"
import { Resource } from "../../store/resources/Resource.js"
import { usesOf } from "../labels/usage.js"

export const securityPrincipals = new Resource({
  kind: securityPrincipalKind,
  capability: "objects",
  input: SecurityPrincipalInput,
  id: (_, { sid }) => SecurityPrincipalId.make(sid),
  fixed: ["sid"],
  build: (fields, { tx, stored, previous }) =>
    previous === undefined && tx.view.table(securityPrincipalKind).get(stored.id) !== undefined
      ? Either.left(new Duplicate({ kind: securityPrincipalKind.name, id: stored.id, constraint: "sid" }))
      : Either.right({ ...fields, ...stored }),
  filters: { name: describedFilters.name, sid: named((principal: SecurityPrincipal) => principal.sid) },
  details: ({ id }, { view }) => ({
    usedByRuleset: usesOf(view, { kind: securityPrincipalKind.name, id }).by("rule_set")
  })
})

export interface ShownSecurityPrincipal extends ShownBy<typeof securityPrincipals> {}
export interface SecurityPrincipalQuery extends QueryOf<typeof securityPrincipals> {}

type Operations = Crud<SecurityPrincipalId, ShownSecurityPrincipal, SecurityPrincipalQuery, SecurityPrincipalInput>

/** Directory users and groups that rules can name as consumers. */
export class SecurityPrincipals extends Effect.Service<SecurityPrincipals>()("firebreak/SecurityPrincipals", {
  effect: Effect.map(Store, (store) =>
    extending<Operations>(crud(store, securityPrincipals))({
      /** Creates all of the principals or none. */
      bulkCreate: (orgId: OrgId, inputs: ReadonlyArray<SecurityPrincipalInput>): Write<void, Refusal> =>
        store.write(orgId, { permission: ["objects", "write"], event: "security_principals.bulk_create" }, (tx) =>
          Either.gen(function* () {
            yield* checkBulkSize(inputs, limits.bulkPrincipals)
            for (const [index, input] of inputs.entries()) {
              yield* Either.mapLeft(securityPrincipals.create(tx, input), under(index))
            }
          })
        )
    })
  )
}) {}
