import { Effect, Either, Schema } from "effect"
import type { Refusal } from "../../base/errors.js"
import { flag } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { OneTimeKeyRequest } from "./model.js"
import { makeOneTimeKey, type OneTimeKey, revokeOneTimeKeys, toPair } from "./one-time.js"
import { makeContact } from "./PairingTarget.js"

export const RevokeKeysRequest = Schema.Struct({ dryRun: flag(false) })

const [parseRequest, parseRevoke] = [parse(OneTimeKeyRequest), parse(RevokeKeysRequest)]

export interface KeyRevocation extends Schema.Schema.Encoded<typeof RevokeKeysRequest> {}

export interface RevokedKeys {
  readonly count: number
}

/** Keys for one use and one day, which need no pairing profile. */
export class PairingKeys extends Effect.Service<PairingKeys>()("firebreak/PairingKeys", {
  effect: Effect.zipWith(Store, makeContact, (store, currentContact) => ({
    /** Makes a key that pairs one host. This is the one time that its code is shown. */
    create: (orgId: OrgId, input: OneTimeKeyRequest = {}): Write<OneTimeKey, Refusal> =>
      Effect.flatMap(currentContact, (contact) =>
        store.write(orgId, { permission: toPair, event: "pairing_key.create" }, (tx) =>
          Either.flatMap(parseRequest(input), (request) => makeOneTimeKey(tx, request, contact))
        )
      ),

    /** Voids one-time keys that have not been used, and says how many. Hosts that have paired stay paired. */
    revoke: (orgId: OrgId, input: KeyRevocation = {}): Write<RevokedKeys, Refusal> =>
      store.write(orgId, { permission: toPair, event: "pairing_keys.delete" }, (tx) =>
        Either.map(parseRevoke(input), ({ dryRun }) => ({ count: revokeOneTimeKeys(tx, dryRun) }))
      )
  }))
}) {}
