import { Effect } from "effect"
import { createPrivateKey, sign, X509Certificate } from "node:crypto"
import { readFile } from "node:fs/promises"
import { attempt, Failure } from "../Failure.js"
import type { Signer } from "./proof.js"

const parsed = <A>(parse: () => A, complaint: string): Effect.Effect<A, Failure> =>
  Effect.try({ try: parse, catch: () => new Failure({ message: complaint }) })

const read = (file: string): Effect.Effect<string, Failure> => attempt(`read ${file}`, () => readFile(file, "utf8"))

/** The file may hold a chain, in any order. The host's certificate is the one that the key belongs to. */
export const certificateSigner = (file: string, keyFile: string): Effect.Effect<Signer, Failure> =>
  Effect.gen(function* () {
    const [pem, keyPem] = [yield* read(file), yield* read(keyFile)]
    const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [""]
    const chain = yield* parsed(
      () => blocks.map((block) => new X509Certificate(block)),
      `${file} is not a PEM certificate`
    )
    // With no passphrase at all, OpenSSL would ask the terminal for one.
    const key = yield* parsed(
      () => createPrivateKey({ key: keyPem, passphrase: "" }),
      `${keyFile} holds no private key in PEM, or only an encrypted one. Give the key with --private-key`
    )
    const own = chain.find((certificate) => certificate.checkPrivateKey(key))
    if (own === undefined)
      return yield* new Failure({ message: `The key in ${keyFile} is not that of the certificate in ${file}` })
    const type = key.asymmetricKeyType ?? ""
    if (!["rsa", "ec", "ed25519"].includes(type)) {
      return yield* new Failure({ message: `The key in ${keyFile} must be RSA, ECDSA or Ed25519, and not ${type}` })
    }
    return {
      shown: { certificate: own.toString() },
      sign: (text) => sign(type === "ed25519" ? null : "sha256", text, key)
    }
  })
