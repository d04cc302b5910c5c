import { Effect, Either, Schema } from "effect"
import { Username } from "../../accounts/users/model.js"
import {
  addOwner,
  type OwnerCredentials,
  OwnerInput,
  type PreparedOwner,
  prepareOwner,
  resetOwner
} from "../../accounts/users/owners.js"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import { Name } from "../../base/schema/fields.js"
import { firstOrg, OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { upgradePolicy } from "../../policy/provisioning/upgrade.js"
import { View } from "../../records/catalog/View.js"
import { type Network, networkKind, type Org, orgKind, policyFormat } from "../../records/orgs.js"
import { forbidden } from "../../store/access/Access.js"
import { CurrentCaller, systemCaller } from "../../store/access/Caller.js"
import { changeOf } from "../../store/audit/events.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { addBuiltInObjects } from "./built-in-objects.js"

/** A host product with users of its own needs no owner. */
const OrgInput = Schema.Struct({ name: Name, owner: Schema.optional(OwnerInput) })
export interface OrgInput extends Schema.Schema.Encoded<typeof OrgInput> {}

export interface CreatedOrg {
  readonly org: Org
  readonly owner: OwnerCredentials | null
}

interface NamedOwner {
  readonly username: string
  readonly prepared: PreparedOwner
}

const parseOrg = parse(OrgInput)
const parseReset = parse(Schema.Struct({ username: Schema.optional(Username) }))

const addOrg = (outer: Transaction, name: string, owner: NamedOwner | undefined): OrRefusal<CreatedOrg> =>
  Either.gen(function* () {
    const tx = outer.within(OrgId.make(outer.serial(orgKind)), systemCaller)
    const org = { ...tx.created(tx.orgId), name, policyFormat, upgradeRevision: null }
    tx.put(orgKind, org)
    tx.audit(changeOf(orgKind.name, [null, org]))
    yield* addBuiltInObjects(tx)
    const credentials = owner === undefined ? null : yield* addOwner(tx, owner.username, owner.prepared)
    outer.within(org.id).conclude("org.create")
    return { org, owner: credentials }
  })

const outdatedIn = (view: View): Array<Org> =>
  view
    .table(orgKind)
    .allLive()
    .filter((org) => org.policyFormat < policyFormat)

const upgradeOrgs = (tx: Transaction): OrRefusal<void> =>
  Either.gen(function* () {
    for (const org of outdatedIn(tx.view)) yield* upgradePolicy(tx.within(org.id, systemCaller), org)
  })

export interface OwnerReset {
  readonly username?: string | undefined
}

/** Tenants. Nothing in one org can see or refer to anything in another. */
export class Orgs extends Effect.Service<Orgs>()("firebreak/Orgs", {
  effect: Effect.map(Store, (store) => {
    const asHost = Effect.flatMap(CurrentCaller, ({ grants }) =>
      grants === "all" ? Either.void : forbidden(["access", "write"])
    )

    const withOwner = <A>(
      input: OrgInput,
      change: (tx: Transaction, name: string, owner: NamedOwner | undefined) => OrRefusal<A>
    ): Write<A, Refusal> =>
      Effect.gen(function* () {
        yield* asHost
        const { name, owner } = yield* parseOrg(input)
        const named = owner && { username: owner.username, prepared: yield* prepareOwner(owner) }
        return yield* store.unchecked.write(firstOrg, (tx) => change(tx, name, named))
      })

    const isEmpty = (view: View): boolean => view.table(orgKind).size === 0

    const upgrade = (view: View): Write<void, Refusal> =>
      outdatedIn(view).length === 0 ? Effect.void : store.unchecked.write(firstOrg, upgradeOrgs)

    return {
      /** Creates an org with its built-in objects. Only the engine's host may create an org. */
      create: (input: OrgInput): Write<CreatedOrg, Refusal> => withOwner(input, addOrg),

      /**
       * Creates the first org if the store has none, and upgrades the orgs that an earlier release stored. Of several
       * servers that start together, exactly one does each.
       */
      bootstrap: (input: OrgInput): Write<CreatedOrg | null, Refusal> =>
        Effect.flatMap(store.unchecked.latest, (snapshot) =>
          isEmpty(new View(snapshot, firstOrg))
            ? withOwner(input, (tx, name, owner) => (isEmpty(tx.view) ? addOrg(tx, name, owner) : Either.right(null)))
            : Effect.as(upgrade(new View(snapshot, firstOrg)), null)
        ),

      /**
       * Gives a local user a new password, a new key and the owner role, for an operator who is locked out. The default
       * is the org's oldest local owner, and a user who does not exist is made. Only the engine's host may do this.
       */
      resetOwner: (orgId: OrgId, input: OwnerReset = {}): Write<OwnerCredentials, Refusal> =>
        Effect.gen(function* () {
          yield* asHost
          const { username } = yield* parseReset(input)
          const prepared = yield* prepareOwner({})
          const call = { permission: ["access", "write"], event: "user.reset_owner" } as const
          return yield* store.write(orgId, call, (tx) => resetOwner(tx, username, prepared))
        }),

      /** Gives the org's own record, with its name. */
      get: (orgId: OrgId): Read<Org> =>
        Effect.flatMap(store.read(orgId, ["basics", "read"]), ({ view }) => view.require(orgKind, orgId)),

      /** Lists the networks that the org's addresses belong to. */
      networks: (orgId: OrgId): Read<ReadonlyArray<Network>> =>
        Effect.map(store.read(orgId, ["basics", "read"]), ({ view }) => view.table(networkKind).allLive())
    }
  })
}) {}
