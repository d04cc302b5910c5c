import { Either, Record, Schema } from "effect"
import type { Forbidden } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { View } from "../../records/catalog/View.js"
import { LabelGroupId } from "../../records/label-groups.js"
import { LabelId } from "../../records/labels.js"
import { orgKind } from "../../records/orgs.js"
import { Access, forbidden } from "../../store/access/Access.js"
import type { Caller } from "../../store/access/Caller.js"
import { type Action, capabilities, type Capability, extentOf as extentOfRole } from "../../store/access/roles.js"
import type { UserId } from "./model.js"
import { accountOf } from "./reach.js"

const Extent = Schema.Literal("nowhere", "in_scope", "everywhere")

/** How far the caller may read, write and provision each kind of thing. */
export const Abilities = Schema.Array(
  Schema.Struct({ capability: Schema.Literal(...capabilities), read: Extent, write: Extent, provision: Extent })
)

/** Where the caller may write rulesets. An empty scope is the whole org. */
export const RuleSetScopes = Schema.Array(
  Schema.Array(Schema.Struct({ label: Schema.optional(LabelId), labelGroup: Schema.optional(LabelGroupId) }))
)

export interface Standing {
  readonly name: string
  /** Null for a caller without an account here, such as a host's own user. */
  readonly user: { readonly id: UserId; readonly isLocal: boolean } | null
  /** The caller's own org, or else the first in which they have a role. */
  readonly org: { readonly id: OrgId; readonly name: string }
  readonly abilities: typeof Abilities.Type
  readonly ruleSetScopes: typeof RuleSetScopes.Type
}

const orgOf = ({ grants, homeOrg }: Caller): OrgId | undefined =>
  grants === "all" || grants.some(({ orgId }) => orgId === homeOrg) ? homeOrg : grants[0]?.orgId

const ruleSetScopesOf = ({ grants }: Caller, org: OrgId): typeof RuleSetScopes.Type =>
  grants === "all"
    ? [[]]
    : grants
        .filter(({ orgId, role }) => orgId === org && extentOfRole(role, ["rule_sets", "write"]) !== "nowhere")
        .map(({ scope }) => scope)

export const standingOf = (server: View, caller: Caller): Either.Either<Standing, Forbidden> => {
  const id = orgOf(caller)
  if (id === undefined) return forbidden(["basics", "read"])
  const view = new View(server.snapshot, id)
  const [access, account] = [new Access(caller, view), accountOf(server, caller)]
  const extentOf = (capability: Capability, action: Action): typeof Extent.Type => {
    const reach = access.reach([capability, action])
    return reach === null ? "nowhere" : reach.unlimited ? "everywhere" : "in_scope"
  }
  const actions = { read: null, write: null, provision: null }
  return Either.right({
    name: caller.name,
    user: account === undefined ? null : { id: account.id, isLocal: account.type === "local" },
    org: { id, name: view.table(orgKind).get(id)?.name ?? "" },
    abilities: capabilities.map((capability) => ({
      capability,
      ...Record.map(actions, (_, action) => extentOf(capability, action))
    })),
    ruleSetScopes: ruleSetScopesOf(caller, id)
  })
}
