import { Effect } from "effect"
import type { CurrentCaller } from "../access/Caller.js"
import type { Store } from "../catalog/Store.js"
import { type EngineError, Unauthenticated } from "../errors.js"

/** Somebody for whom a directory or an identity provider vouches. */
export interface ExternalIdentity {
  readonly username: string
  readonly fullName: string | null
  readonly groups: ReadonlyArray<string>
}

/** Gives the one-time auth token of an external user. No user is external yet, so everybody is refused. */
export const signInExternal = (
  _store: Store,
  _identity: ExternalIdentity
): Effect.Effect<string, EngineError, CurrentCaller> => Effect.fail(new Unauthenticated())

/** Ends the sessions of an external user. */
export const signOutExternal = (_store: Store, _username: string): Effect.Effect<void, EngineError, CurrentCaller> =>
  Effect.void
