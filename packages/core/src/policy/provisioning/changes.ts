import { Either, Predicate, Record } from "effect"
import { digestOf } from "../../base/digests.js"
import { type Forbidden, UnknownReference } from "../../base/errors.js"
import type { Id } from "../../base/schema/ids.js"
import type { PolicyKind, Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type UpdateType, updateTypeOf } from "../../records/pending.js"
import { policyKinds } from "../../records/policy-kinds.js"
import type { ChangeSubset, Collection, ObjectChange } from "../../records/policy-versions.js"
import { forbidden } from "../../store/access/Access.js"
import type { Action } from "../../store/access/roles.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { boundaries } from "../boundaries/Boundaries.js"
import { firewallSettings } from "../firewall-settings/Firewall.js"
import { ipLists } from "../ip-lists/IpLists.js"
import { labelGroups } from "../label-groups/LabelGroups.js"
import { ruleSets } from "../rule-sets/RuleSets.js"
import { secureConnectGateways } from "../secure-connect-gateways/SecureConnectGateways.js"
import { services } from "../services/Services.js"
import { virtualServers } from "../virtual-servers/VirtualServers.js"
import { virtualServices } from "../virtual-services/VirtualServices.js"

/** One object's way from its active form to another. A deletion's `draft` is the record marked deleted. */
export interface Change {
  readonly collection: Collection
  readonly kind: PolicyKind
  readonly draft: Stored
  readonly active: Stored | undefined
  readonly updateType: UpdateType
}

export const collections: ReadonlyArray<Collection> = Record.keys(policyKinds)

export const pendingChange = (view: View, collection: Collection, id: Id): Change | undefined => {
  const kind = policyKinds[collection]
  const [draft, active] = [view.table(kind).get(id), view.table(kind.active).get(id)]
  const updateType = draft && updateTypeOf(draft, active)
  return draft && updateType ? { collection, kind, draft, active, updateType } : undefined
}

export const pendingChanges = (view: View): Array<Change> =>
  collections.flatMap((collection) =>
    [...view.table(policyKinds[collection]).values()].flatMap(({ id }) => pendingChange(view, collection, id) ?? [])
  )

/** The pending changes of a subset, or all of them. A listed object with nothing pending is skipped. */
export const selectChanges = (
  view: View,
  subset: Required<ChangeSubset> | undefined
): Either.Either<Array<Change>, UnknownReference> => {
  if (subset === undefined) return Either.right(pendingChanges(view))
  const listed = collections.flatMap((collection) =>
    [...new Set<Id>(subset[collection])].map((id) => ({ collection, id }))
  )
  const unknown = listed.find(({ collection, id }) => view.table(policyKinds[collection]).get(id) === undefined)
  return unknown === undefined
    ? Either.right(listed.flatMap(({ collection, id }) => pendingChange(view, collection, id) ?? []))
    : Either.left(new UnknownReference({ kind: policyKinds[unknown.collection].name, id: unknown.id }))
}

/** Text that differs once a change is added to these, taken from them or edited. Their order does not count. */
export const digestOfChanges = (changes: ReadonlyArray<Change>): string =>
  digestOf(changes.map(({ kind, draft }) => [kind.name, draft.id, draft.revision, draft.updatedAt].join()).sort())

export const describeChange = ({ collection, kind, draft, updateType }: Change): ObjectChange => ({
  collection,
  kind: kind.name,
  id: draft.id,
  name: "name" in draft && Predicate.isString(draft.name) ? draft.name : "Firewall Settings",
  updateType,
  updatedAt: draft.updatedAt,
  updatedBy: draft.updatedBy
})

interface Authorizer {
  may(reading: Reading, action: Action, record: Stored): boolean
}

const resources: Readonly<Record<Collection, Authorizer>> = {
  labelGroups,
  services,
  ruleSets,
  ipLists,
  virtualServices,
  firewallSettings,
  virtualServers,
  enforcementBoundaries: boundaries,
  secureConnectGateways
}

export const mayRead = (reading: Reading, collection: Collection, record: Stored): boolean =>
  resources[collection].may(reading, "read", record)

export const visible = (reading: Reading, changes: ReadonlyArray<Change>): Array<Change> =>
  changes.filter(({ collection, draft }) => mayRead(reading, collection, draft))

/** A change replaces one form of an object with the other, so the caller needs the permission on both. */
export const mayChange = (reading: Reading, action: Action, { collection, draft, active }: Change): boolean =>
  [draft, active].every((record) => record === undefined || resources[collection].may(reading, action, record))

/** Refuses unless, for each change, the caller may do one of the actions. */
export const authorizeChanges = (
  reading: Reading,
  actions: readonly [Action, ...Array<Action>],
  changes: ReadonlyArray<Change>
): Either.Either<void, Forbidden> =>
  changes.every((change) => actions.some((action) => mayChange(reading, action, change)))
    ? Either.void
    : forbidden(["policy", actions[0]])
