import { Context, Effect } from "effect"
import { firstOrg, type OrgId } from "../../base/schema/ids.js"
import type { Author } from "../../records/catalog/Kind.js"
import type { LabelGroupId } from "../../records/label-groups.js"
import type { LabelId } from "../../records/labels.js"
import type { Role } from "./roles.js"

/** A role in one org. The scope has at most one entry for each label key, and an empty one is the whole org. */
export interface Grant {
  readonly orgId: OrgId
  readonly role: Role
  readonly scope: ReadonlyArray<{ readonly label: LabelId } | { readonly labelGroup: LabelGroupId }>
}

/** What the audit trail keeps of the request behind a call. */
export interface RequestFacts {
  readonly method: string
  readonly endpoint: string
  /** The status with which the request is answered. */
  readonly status: number
  readonly sourceIp: string | null
}

/** Who is calling, and what they may do. */
export interface Caller extends Author {
  /** The name in the audit trail. */
  readonly name: string
  /** The org in which operations that name no org are authorized. */
  readonly homeOrg: OrgId
  readonly grants: ReadonlyArray<Grant> | "all"
  /** The API key that the caller presented, if it was one. */
  readonly apiKeyId?: string
  /** The session that the caller presented, if it was one. The id is no credential. */
  readonly sessionId?: string
  /** The address from which the key or the session was presented, if that is known. */
  readonly sourceIp?: string | null
  readonly request?: RequestFacts
}

/** Every operation needs a caller, so the compiler refuses a call that nobody answers for. */
export class CurrentCaller extends Context.Tag("firebreak/CurrentCaller")<CurrentCaller, Caller>() {}

/** The engine's host, which may do anything in any org. */
export const systemCaller: Caller = { type: "system", id: null, name: "system", homeOrg: firstOrg, grants: "all" }

/** Somebody who has not said who they are, or has not been believed. They hold no permission. */
export const anonymousCaller: Caller = { type: "host", id: null, name: "anonymous", homeOrg: firstOrg, grants: [] }

/** Runs operations on behalf of a caller. */
export const onBehalfOf =
  (caller: Caller) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, Exclude<R, CurrentCaller>> =>
    Effect.provideService(effect, CurrentCaller, caller)
