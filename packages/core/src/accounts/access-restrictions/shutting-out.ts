import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import type { View } from "../../records/catalog/View.js"
import type { Caller } from "../../store/access/Caller.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { apiKeyKind } from "../api-keys/model.js"
import { userKind } from "../users/model.js"
import { spokenSource } from "./AddressRefused.js"
import { restrictionsOnKey, type Source, unmetAmong, unmetBySession } from "./applying.js"
import type { AccessRestriction } from "./model.js"

export const sourceOf = ({ request, sourceIp }: Caller): Source => request?.sourceIp ?? sourceIp

/** The restriction that would refuse the caller's next call. A host's own users present nothing that one could refuse. */
const unmetByCaller = (view: View, caller: Caller): AccessRestriction | undefined => {
  const source = sourceOf(caller)
  const key = view.table(apiKeyKind).get(caller.apiKeyId ?? "")
  if (key !== undefined) return unmetAmong(restrictionsOnKey(view, key), source)
  const user = caller.sessionId === undefined ? undefined : view.table(userKind).get(caller.id ?? "")
  return user && (unmetBySession(view, user, source) ?? unmetBySession(view, user, source, view.orgId))
}

/** Makes a change, and refuses it if the caller could not call again from where they are. */
export const keepingTheCallerIn = <A>(tx: Transaction, change: () => OrRefusal<A>): OrRefusal<A> =>
  Either.flatMap(change(), (result) => {
    const { caller } = tx.circumstances
    const unmet = unmetByCaller(tx.view, caller)
    if (unmet === undefined) return Either.right(result)
    const from = `you are calling from ${spokenSource(sourceOf(caller))}`
    return illegal(
      "caller_locked_out",
      `The change would lock you out: ${from}, which the access restriction ${JSON.stringify(unmet.name)} does not allow`
    )
  })
