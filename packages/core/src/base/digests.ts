import { hashSecret as sha256 } from "./hashing.js"

export const digestOf = (content: unknown): string => sha256(JSON.stringify(content))

/** 128 bits, for the parts of a policy, of which one host has few. */
export const shortDigestOf = (content: unknown): string => digestOf(content).slice(0, 32)

export const sumOfDigest = (digest: string): bigint => BigInt(`0x${digest}`)

/** A digest as a number. The sum of several names the whole of them, in any order, without more hashing. */
export const summableDigestOf = (content: unknown): bigint => sumOfDigest(digestOf(content))

export const digestOfSum = (sum: bigint): string => BigInt.asUintN(256, sum).toString(16).padStart(64, "0")
