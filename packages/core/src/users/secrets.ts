import { scryptAsync } from "@noble/hashes/scrypt"
import { sha256 } from "@noble/hashes/sha2"
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils"
import { Context, Effect } from "effect"
import { Entropy } from "../runtime/Entropy.js"

/** A generated secret is too long to guess, so a fast hash is enough. */
export const hashSecret = (secret: string): string => bytesToHex(sha256(utf8ToBytes(secret)))

/** Compares two hashes in a time that does not depend on where they differ. */
export const sameHash = (a: string, b: string): boolean => {
  let difference = a.length ^ b.length
  for (let index = 0; index < a.length; index++) difference |= a.charCodeAt(index) ^ b.charCodeAt(index)
  return difference === 0
}

export interface ScryptCost {
  readonly N: number
  readonly r: number
  readonly p: number
}

export interface KeyDerivation {
  /** Derives 32 bytes. */
  readonly derive: (password: Uint8Array, salt: Uint8Array, cost: ScryptCost) => Effect.Effect<Uint8Array>
}

/** scrypt. The default is portable and runs on the event loop in slices; a server provides a native one. */
export class Scrypt extends Context.Reference<Scrypt>()("firebreak/Scrypt", {
  defaultValue: (): KeyDerivation => ({
    derive: (password, salt, cost) => Effect.promise(() => scryptAsync(password, salt, { ...cost, dkLen: 32 }))
  })
}) {}

const cost: ScryptCost = { N: 2 ** 15, r: 8, p: 3 }

/** The hash names its own cost, so that a later release can raise it. */
export const hashPassword = (password: string): Effect.Effect<string> =>
  Effect.gen(function* () {
    const salt = (yield* Entropy).bytes(16)
    const key = yield* (yield* Scrypt).derive(utf8ToBytes(password.normalize("NFKC")), salt, cost)
    return ["scrypt", cost.N, cost.r, cost.p, bytesToHex(salt), bytesToHex(key)].join("$")
  })
