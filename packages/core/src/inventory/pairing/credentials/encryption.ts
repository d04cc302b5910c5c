// Opens the encrypted part of a Kerberos ticket, with the AES types of RFC 3962 and RFC 8009. The older types are broken.
import { cbc, ecb } from "@noble/ciphers/aes"
import { equalBytes } from "@noble/ciphers/utils"
import { hmac } from "@noble/hashes/hmac"
import { sha1 } from "@noble/hashes/legacy"
import { sha256, sha384 } from "@noble/hashes/sha2"
import { type CHash, concatBytes, hexToBytes } from "@noble/hashes/utils"
import type { ServiceKey } from "./model.js"

const blockBytes = 16
const zeros = new Uint8Array(blockBytes)
const unpadded = { disablePadding: true }

/** A ticket's key usage is 2. The last byte tells the key that encrypts from the one that authenticates. */
const labels = { encryption: "00000002aa", integrity: "0000000255" }

/** CBC with ciphertext stealing: the last two blocks are swapped, and the one that is then last is cut short. */
const decrypt = (key: Uint8Array, ciphertext: Uint8Array): Uint8Array => {
  const end = blockBytes * (Math.ceil(ciphertext.length / blockBytes) - 1)
  const [last, cut] = [ciphertext.slice(end - blockBytes, end), ciphertext.subarray(end)]
  const stolen = ecb(key, unpadded).decrypt(last).subarray(cut.length)
  const inOrder = concatBytes(ciphertext.subarray(0, end - blockBytes), cut, stolen, last)
  return cbc(key, zeros, unpadded).decrypt(inOrder).subarray(0, ciphertext.length)
}

/** The n-fold of RFC 3961, from five bytes to a block: 16 copies, each turned 13 bits further, in a ones' complement sum. */
const folded = (label: string): Uint8Array => {
  const bits = BigInt(`0x${label}`)
  let copies = 0n
  for (let copy = 0n; copy < 16n; copy++) {
    const turn = (13n * copy) % 40n
    copies = (copies << 40n) | BigInt.asUintN(40, (bits >> turn) | (bits << (40n - turn)))
  }
  return hexToBytes((copies % (2n ** 128n - 1n)).toString(16).padStart(32, "0"))
}

/** Gives the plain text with its random first block, or undefined if the key is another or the text was changed. */
type Opener = (key: Uint8Array, sealed: Uint8Array) => Uint8Array | undefined

const withSha1: Opener = (key, sealed) => {
  const derive = (label: string): Uint8Array => {
    const first = ecb(key, unpadded).encrypt(folded(label))
    return concatBytes(first, ecb(key, unpadded).encrypt(first)).slice(0, key.length)
  }
  const plain = decrypt(derive(labels.encryption), sealed.subarray(0, -12))
  return equalBytes(hmac(sha1, derive(labels.integrity), plain).subarray(0, 12), sealed.subarray(-12))
    ? plain
    : undefined
}

const withSha2 =
  (hash: CHash): Opener =>
  (key, sealed) => {
    const derive = (label: string, bytes: number): Uint8Array =>
      hmac(hash, key, hexToBytes(`00000001${label}00${(8 * bytes).toString(16).padStart(8, "0")}`)).slice(0, bytes)
    const macBytes = hash.outputLen / 2
    const ciphertext = sealed.subarray(0, -macBytes)
    const mac = hmac(hash, derive(labels.integrity, macBytes), concatBytes(zeros, ciphertext)).subarray(0, macBytes)
    return equalBytes(mac, sealed.subarray(-macBytes))
      ? decrypt(derive(labels.encryption, key.length), ciphertext)
      : undefined
  }

interface EncryptionType {
  readonly name: ServiceKey["encryptionType"]
  readonly keyBytes: number
  readonly opener: Opener
}

/** By the numbers that stand for them in tickets and keytabs. */
export const encryptionTypes: ReadonlyMap<number, EncryptionType> = new Map([
  [17, { name: "aes128-cts-hmac-sha1-96", keyBytes: 16, opener: withSha1 }],
  [18, { name: "aes256-cts-hmac-sha1-96", keyBytes: 32, opener: withSha1 }],
  [19, { name: "aes128-cts-hmac-sha256-128", keyBytes: 16, opener: withSha2(sha256) }],
  [20, { name: "aes256-cts-hmac-sha384-192", keyBytes: 32, opener: withSha2(sha384) }]
])

/** Two blocks and the longest checksum. No ticket is shorter. */
const leastBytes = 2 * blockBytes + 24

export const open = ({ opener }: EncryptionType, key: Uint8Array, sealed: Uint8Array): Uint8Array | undefined =>
  sealed.length < leastBytes ? undefined : opener(key, sealed)?.subarray(blockBytes)
