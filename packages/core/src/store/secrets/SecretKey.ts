import { hkdf } from "@noble/hashes/hkdf"
import { sha256 } from "@noble/hashes/sha2"
import { Context, Either, Redacted } from "effect"
import { IllegalState } from "../../base/errors.js"

/**
 * The random text, of at least 32 characters, under which credentials for other systems are encrypted. All engines on
 * one storage need the same. Without one, whatever needs it is refused.
 */
export class SecretKey extends Context.Reference<SecretKey>()("firebreak/SecretKey", {
  defaultValue: (): Redacted.Redacted | null => null
}) {}

export type GivenKey = SecretKey["Type"]

const minKeyCharacters = 32

/** Each use has a key of its own, so that what one of them reveals says nothing about the others. */
export const keyFor = (
  given: GivenKey,
  use: "encryption" | "fingerprint" | "saml-requests" | "regions"
): Either.Either<Uint8Array, IllegalState> => {
  if (given === null) {
    const message = "This needs the secret key, and this server was started without it"
    return Either.left(new IllegalState({ code: "secret_key_missing", message }))
  }
  const text = Redacted.value(given)
  if (text.length < minKeyCharacters) {
    const message = `The secret key must have at least ${minKeyCharacters} characters`
    return Either.left(new IllegalState({ code: "secret_key_too_short", message }))
  }
  return Either.right(hkdf(sha256, text, "firebreak", use, 32))
}
