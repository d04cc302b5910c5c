/**
 * A cursor is the position of a page's last record, encrypted together with the name of the list that it belongs to.
 * The key comes from what the storage holds, so any server opens it. A position tells how many records were made before,
 * those outside the caller's scope included, which is why it is hidden and not merely signed.
 */
import { gcmsiv } from "@noble/ciphers/aes"
import { hkdf } from "@noble/hashes/hkdf"
import { sha256 } from "@noble/hashes/sha2"
import { bytesToUtf8, utf8ToBytes } from "@noble/hashes/utils"
import { Either, Encoding, Option, Schema } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { invalid } from "../../base/schema/parse.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { Position } from "../../records/catalog/Selections.js"
import type { View } from "../../records/catalog/View.js"
import { keyFingerprintKind, storedFingerprint } from "../secrets/vault.js"

/** AES-GCM-SIV stays safe under one nonce. All that shows is whether two cursors are the same. */
const nonce = new Uint8Array(12)

const keyOf = derivedFromTables([keyFingerprintKind], (view) =>
  hkdf(sha256, storedFingerprint(view) ?? "", "firebreak", "cursors", 32)
)

const cipherOf = (view: View, list: string): ReturnType<typeof gcmsiv> => gcmsiv(keyOf(view), nonce, utf8ToBytes(list))

const readContent = Schema.decodeUnknownOption(Schema.parseJson(Schema.Tuple(Schema.NullOr(Schema.String), Schema.Int)))

/** The ordinal is padded, so that the cursor's length does not tell its size. */
export const cursorAt = (view: View, list: string, { text, ordinal }: Position): string => {
  const content = `[${JSON.stringify(text)},${String(ordinal).padStart(16)}]`
  return Encoding.encodeBase64Url(cipherOf(view, list).encrypt(utf8ToBytes(content)))
}

const decrypt = Option.liftThrowable((view: View, list: string, bytes: Uint8Array) =>
  bytesToUtf8(cipherOf(view, list).decrypt(bytes))
)

export const positionIn = (view: View, list: string, cursor: string): Either.Either<Position, InvalidInput> =>
  Either.getRight(Encoding.decodeBase64Url(cursor)).pipe(
    Option.flatMap((bytes) => decrypt(view, list, bytes)),
    Option.flatMap(readContent),
    Option.match({
      onSome: ([text, ordinal]) => Either.right({ text, ordinal }),
      onNone: () => invalid("cursor", "must be one that this list gave for the same filters and `sort`")
    })
  )
