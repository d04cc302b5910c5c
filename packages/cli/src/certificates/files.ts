import type { AuthorityRecord } from "@firebreak/core/internal"
import { Effect } from "effect"
import { createPrivateKey, type KeyObject, randomBytes, type X509Certificate } from "node:crypto"
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { resolve } from "node:path"
import { createSecureContext } from "node:tls"
import { attempt, Failure } from "../command/Failure.js"
import { trustFileIn } from "../database/Location.js"
import { makeDataFolder } from "../database/open.js"
import { certificatesIn, isOurAuthority, type Pair, pairOf } from "./x509.js"

export const filesIn = (dataDir: string) => ({
  trust: trustFileIn(dataDir),
  selfSignedKey: resolve(dataDir, "certificate-key.pem"),
  // Each of these holds a certificate and its key, so that the two are replaced in one step.
  authority: resolve(dataDir, "authority-key.pem"),
  server: resolve(dataDir, "server-key.pem")
})

const readText = (file: string): Effect.Effect<string, Failure> =>
  attempt(`read ${file}`, () => readFileSync(file, "utf8"))

const parse = <A>(read: () => A, message: string): Effect.Effect<A, Failure> =>
  Effect.try({ try: read, catch: () => new Failure({ message }) })

const readCertificates = (file: string): Effect.Effect<[X509Certificate, ...Array<X509Certificate>], Failure> =>
  Effect.gen(function* () {
    const [text, message] = [yield* readText(file), `${file} is not a PEM certificate`]
    const [first, ...rest] = yield* parse(() => certificatesIn(text), message)
    return first === undefined ? yield* new Failure({ message }) : [first, ...rest]
  })

const readKey = (file: string): Effect.Effect<KeyObject, Failure> =>
  Effect.flatMap(readText(file), (key) =>
    // Without a passphrase, OpenSSL would prompt for one.
    parse(() => createPrivateKey({ key, passphrase: "" }), `${file} is not an unencrypted PEM private key`)
  )

const pemOf = (key: KeyObject): string => key.export({ type: "pkcs8", format: "pem" }).toString()

export const readPair = (certFile: string, keyFile: string): Effect.Effect<Pair, Failure> =>
  Effect.gen(function* () {
    const [chain, privateKey] = [yield* readCertificates(certFile), yield* readKey(keyFile)]
    if (!chain[0].checkPrivateKey(privateKey)) {
      return yield* new Failure({ message: `The key in ${keyFile} does not belong to the certificate in ${certFile}` })
    }
    const [cert, key] = [chain.join(""), pemOf(privateKey)]
    yield* attempt(`use the certificate in ${certFile}`, () => createSecureContext({ cert, key }))
    return { cert, key, certificate: chain[0] }
  })

/** A self-signed certificate stays first in certificate.pem, where whatever pairs it with its key looks for it. */
export const readSelfSigned = (dataDir: string): Effect.Effect<X509Certificate | null, Failure> =>
  existsSync(trustFileIn(dataDir))
    ? Effect.map(readCertificates(trustFileIn(dataDir)), ([first]) => (isOurAuthority(first) ? null : first))
    : Effect.succeed(null)

/** If certificate.pem does not have the certificate that goes with the folder's key, the database may. */
export const readSelfSignedPair = (
  dataDir: string,
  record: AuthorityRecord | null
): Effect.Effect<Pair | null, Failure> =>
  Effect.gen(function* () {
    const files = filesIn(dataDir)
    if ((yield* readSelfSigned(dataDir)) !== null) {
      const pair = yield* Effect.mapError(
        readPair(files.trust, files.selfSignedKey),
        ({ message }) => new Failure({ message: `${message}. If it is lost, see: firebreak certificate retire --help` })
      )
      return { ...pair, cert: pair.certificate.toString() }
    }
    const key = yield* Effect.orElseSucceed(readKey(files.selfSignedKey), () => null)
    if (key === null || record === null) return null
    const pairs = record.selfSigned.map(({ pem }) => pairOf(pem, pemOf(key)))
    return pairs.find(({ certificate }) => certificate.checkPrivateKey(key)) ?? null
  })

export interface Folder {
  readonly authority: Pair | null
  readonly server: Pair | null
  readonly selfSigned: Pair | null
}

/** A file that is there and cannot be used is an error, since to replace it would lock out whoever trusts it. */
export const readFolder = (dataDir: string, record: AuthorityRecord | null): Effect.Effect<Folder, Failure> => {
  const files = filesIn(dataDir)
  const optional = (file: string) => (existsSync(file) ? readPair(file, file) : Effect.succeed(null))
  return Effect.all({
    authority: optional(files.authority),
    server: optional(files.server),
    selfSigned: readSelfSignedPair(dataDir, record)
  })
}

/** The file appears whole or not at all. One that holds this content already is left alone. */
const save = (dataDir: string, file: string, content: string, mode: number): Effect.Effect<void, Failure> =>
  Effect.zipRight(
    makeDataFolder(dataDir),
    attempt(`write ${file}`, () => {
      if (existsSync(file) && readFileSync(file, "utf8") === content) return
      const partial = `${file}.${randomBytes(4).toString("hex")}.partial`
      try {
        writeFileSync(partial, content, { mode, flush: true })
        renameSync(partial, file)
      } finally {
        if (existsSync(partial)) rmSync(partial)
      }
    })
  )

export const savePair = (dataDir: string, name: "authority" | "server", pair: Pair): Effect.Effect<void, Failure> =>
  save(dataDir, filesIn(dataDir)[name], pair.cert + pair.key, 0o600)

export const saveTrusted = (dataDir: string, pems: ReadonlyArray<string>): Effect.Effect<void, Failure> =>
  save(dataDir, trustFileIn(dataDir), [...new Set(pems)].join(""), 0o644)
