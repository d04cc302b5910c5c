import { Either } from "effect"
import { type OrRefusal, UnknownReference } from "../../base/errors.js"
import { invalid } from "../../base/schema/parse.js"
import type { View } from "../../records/catalog/View.js"
import { type AccessRestrictionId, accessRestrictionKind } from "./model.js"

/** On a key or a service account, a restriction that leaves keys out would look like a guard and be none. */
export const checkForKeys = (view: View, id: AccessRestrictionId | null | undefined): OrRefusal<void> => {
  if (id === null || id === undefined) return Either.void
  const restriction = view.table(accessRestrictionKind).get(id)
  if (restriction === undefined) return Either.left(new UnknownReference({ kind: accessRestrictionKind.name, id }))
  return restriction.enforcementExclusions.includes("api_keys")
    ? invalid("accessRestriction", "excludes API keys, so it would restrict nothing here")
    : Either.void
}
