// The key with which the host proves itself in IPsec, and its certificate. Only the public half leaves the host.
import { Effect, type Option, Schema } from "effect"
import { generateKeyPairSync, X509Certificate } from "node:crypto"
import { join } from "node:path"
import { type Call, requestCertificate } from "../client.js"
import { readSaved, replaceFile } from "../files.js"
import { HostCertificate, type Links, write } from "../protocol.js"
import type { PairedState } from "../state.js"

const Credentials = Schema.Struct({ ...HostCertificate.fields, privateKey: Schema.String, publicKey: Schema.String })
export type Credentials = typeof Credentials.Type

export const credentialsFileIn = (folder: string): string => join(folder, "secure-connect.json")

export const loadCredentials = (folder: string): Effect.Effect<Option.Option<Credentials>> =>
  readSaved(Credentials, credentialsFileIn(folder))

/** A certificate is renewed half way through its life, and at once if the peers expect another name or issuer. */
export const isDue = (held: Credentials | null, { identity, authority }: Links, nowMillis: number): boolean => {
  if (held?.identity !== identity || held.authority !== authority) return true
  const { validFrom, validTo } = new X509Certificate(held.certificate)
  return nowMillis >= (Date.parse(validFrom) + Date.parse(validTo)) / 2
}

const newKey = (): Pick<Credentials, "privateKey" | "publicKey"> =>
  generateKeyPairSync("ec", {
    namedCurve: "P-256",
    privateKeyEncoding: { type: "sec1", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" }
  })

/** Another identity gets another key, since the host may be a clone of the one that had this. */
export const renew = (folder: string, state: PairedState, held: Credentials | null): Call<Credentials> =>
  Effect.gen(function* () {
    const { privateKey, publicKey } =
      held !== null && held.identity === state.policy?.secureConnect?.identity ? held : newKey()
    const renewed = { ...(yield* requestCertificate(state, publicKey)), privateKey, publicKey }
    yield* replaceFile(credentialsFileIn(folder), write(renewed))
    return renewed
  })
