// The proofs that have been used, which all servers on a storage share. Only a host that has proved itself adds one.
import { Clock, Effect } from "effect"
import type { StorageError } from "../../../base/errors.js"
import { hashSecret } from "../../../base/hashing.js"
import { hourMillis } from "../../../base/runtime/time.js"
import { Presence } from "../../../base/storage/Presence.js"

const space = "pairing_proofs"

/** True for exactly one use of a signed text. The signature plays no part, since one text can have several. */
export const isFirstUse = (
  presence: Presence["Type"],
  signed: string,
  nowMillis: number
): Effect.Effect<boolean, StorageError> =>
  Effect.map(
    presence.update(space, hashSecret(signed), (usedAt) => usedAt ?? String(nowMillis)),
    (usedAt) => usedAt === null
  )

/** After an hour a proof is too old for any server, even one whose clock is well behind. */
export const forgetSpentProofs: Effect.Effect<void, StorageError, Presence> = Effect.gen(function* () {
  const presence = yield* Presence
  const before = (yield* Clock.currentTimeMillis) - hourMillis
  const old = [...(yield* presence.read(space))].filter(([, usedAt]) => Number(usedAt) < before)
  if (old.length > 0) yield* presence.write(space, new Map(old.map(([key]) => [key, null])))
})
