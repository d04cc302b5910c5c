import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { Snapshot } from "../../records/catalog/Snapshot.js"
import type { Caller } from "../../store/access/Caller.js"
import { changeOf, type Notification, type BeforeAndAfter } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { checkClaims } from "../../store/resources/integrity.js"
import { changedFields, withEdit } from "../../store/resources/revise.js"
import { grantsOf } from "../permissions/grants.js"
import { sessionKind, type User, UserId, userKind } from "./model.js"

export const auditUser = (tx: Transaction, step: BeforeAndAfter<User>): void =>
  tx.audit(changeOf(userKind.name, step, { hidden: ["password", "invitation"] }))

/** Stores a user whose home is the transaction's org. */
export const addUser = (tx: Transaction, fields: Pick<User, "username" | "type"> & Partial<User>): OrRefusal<User> => {
  const user: User = {
    ...tx.created(UserId.make(tx.serial(userKind))),
    uuid: tx.uuid(),
    homeOrg: tx.orgId,
    fullName: null,
    timeZone: null,
    locked: false,
    password: null,
    invitation: null,
    groups: null,
    otherNames: [],
    loginCount: 0,
    lastLoginOn: null,
    lastLoginIpAddress: null,
    ...fields
  }
  return Either.map(checkClaims(tx.view, userKind, user), () => {
    tx.put(userKind, user)
    auditUser(tx, [null, user])
    return user
  })
}

export const changeUser = (tx: Transaction, previous: User, fields: Partial<User>, basedOn?: string): User => {
  const next = { ...previous, ...fields }
  const user = changedFields(previous, next).length === 0 ? previous : withEdit(tx, previous, next, { basedOn })
  if (user !== previous) tx.put(userKind, user)
  auditUser(tx, [previous, user])
  return user
}

/** Ends a user's sessions and unused auth tokens, and says how many there were. */
export const endSessions = (
  tx: Transaction,
  { id }: User,
  { except }: { readonly except?: string | undefined } = {}
): number => {
  const sessions = [...tx.view.table(sessionKind).find(referenceKey({ kind: userKind.name, id }))]
  const ended = sessions.filter((session) => session.id !== except)
  for (const session of ended) tx.remove(sessionKind, session.id)
  return ended.length
}

/** Notifications are stored as readers of the audit trail get them, so the user is named by href. */
export const aboutUser = (type: string, { id, username }: User, info: object = {}): Notification => ({
  type,
  info: { ...info, user: { href: `/users/${id}`, username } }
})

/** A user with roles only in other orgs than their home calls the routes that name no org as a member of the first. */
export const callerOf = (snapshot: Snapshot, user: User, grants = grantsOf(snapshot, user)): Caller => {
  const homeOrg = grants.some(({ orgId }) => orgId === user.homeOrg) ? user.homeOrg : (grants[0]?.orgId ?? user.homeOrg)
  return { type: "user", id: user.id, name: user.username, homeOrg, grants }
}

/** The same transaction in the user's home org and under their name, once they have proved who they are. */
export const actingAs = (tx: Transaction, user: User): Transaction => {
  const { request, apiKeyId } = tx.circumstances.caller
  const caller = { ...callerOf(tx.view.snapshot, user), ...(request && { request }), ...(apiKeyId && { apiKeyId }) }
  return tx.within(user.homeOrg, caller)
}
