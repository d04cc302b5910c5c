import { Effect, Option } from "effect"
import { createPrivateKey, X509Certificate } from "node:crypto"
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { isIP } from "node:net"
import { resolve } from "node:path"
import { createSecureContext } from "node:tls"
import { attempt, Failure } from "../command/Failure.js"
import { makeDataFolder } from "../database/open.js"
import { hostOf, localHost } from "./addresses.js"
import type { ServeFlags } from "./flags.js"

export interface Tls {
  readonly cert: string
  readonly key: string
  readonly certificate: X509Certificate
  /** The certificate's file if Firebreak made it, and null if the operator gave it. */
  readonly selfSignedFile: string | null
}

type Pair = Omit<Tls, "selfSignedFile">

const dayMillis = 86_400_000
/** Apple's systems refuse a server certificate that lasts longer than 825 days. */
const lifetimeDays = 820
const renewalDays = 30

export const selfSignedFileIn = (dataDir: string): string => resolve(dataDir, "certificate.pem")

const readPair = (certFile: string, keyFile: string): Effect.Effect<Pair, Failure> =>
  Effect.gen(function* () {
    const cert = yield* attempt(`read ${certFile}`, () => readFileSync(certFile, "utf8"))
    const key = yield* attempt(`read ${keyFile}`, () => readFileSync(keyFile, "utf8"))
    const parse = <A>(read: () => A, message: string): Effect.Effect<A, Failure> =>
      Effect.try({ try: read, catch: () => new Failure({ message }) })
    const certificate = yield* parse(() => new X509Certificate(cert), `${certFile} is not a PEM certificate`)
    // Without a passphrase, OpenSSL would prompt for one.
    const privateKey = yield* parse(
      () => createPrivateKey({ key, passphrase: "" }),
      `${keyFile} is not an unencrypted PEM private key`
    )
    if (!certificate.checkPrivateKey(privateKey)) {
      return yield* new Failure({ message: `The key in ${keyFile} does not belong to the certificate in ${certFile}` })
    }
    yield* attempt(`use the certificate in ${certFile}`, () => createSecureContext({ cert, key }))
    return { cert, key, certificate }
  })

const daysLeft = ({ validTo }: X509Certificate): number => (Date.parse(validTo) - Date.now()) / dayMillis

const covers = (certificate: X509Certificate, name: string): boolean =>
  (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)) !== undefined

const generate = async (names: ReadonlyArray<string>): Promise<{ readonly cert: string; readonly private: string }> =>
  // The library is slow to load, and most starts do not need it.
  (await import("selfsigned")).generate([{ name: "commonName", value: "Firebreak" }], {
    keyType: "ec",
    curve: "P-256",
    algorithm: "sha256",
    // A client's clock may be behind.
    notBeforeDate: new Date(Date.now() - dayMillis),
    notAfterDate: new Date(Date.now() + lifetimeDays * dayMillis),
    extensions: [
      { name: "basicConstraints", cA: false, critical: true },
      { name: "keyUsage", digitalSignature: true, critical: true },
      { name: "extKeyUsage", serverAuth: true },
      {
        name: "subjectAltName",
        altNames: names.map((name) => (isIP(name) ? { type: 7, ip: name } : { type: 2, value: name }))
      }
    ]
  })

const replaceFile = (path: string, content: string, mode: number): Effect.Effect<void, Failure> =>
  attempt(`write ${path}`, () => {
    const partial = `${path}.${process.pid}.partial`
    writeFileSync(partial, content, { mode })
    renameSync(partial, path)
  })

/** Clients have been told to trust the stored certificate, so it is replaced only when it cannot serve. */
const selfSigned = (flags: ServeFlags): Effect.Effect<Tls, Failure> =>
  Effect.gen(function* () {
    const certFile = selfSignedFileIn(flags.dataDir)
    const keyFile = resolve(flags.dataDir, "certificate-key.pem")
    const publicNames = flags.publicUrl === null ? [] : [hostOf(flags.publicUrl)]
    const names = [...new Set([...publicNames, localHost(flags), "localhost", "127.0.0.1", "::1"])]
    const stored = Option.filter(
      yield* Effect.option(readPair(certFile, keyFile)),
      ({ certificate }) => daysLeft(certificate) > renewalDays && names.every((name) => covers(certificate, name))
    )
    if (Option.isSome(stored)) return { ...stored.value, selfSignedFile: certFile }

    yield* makeDataFolder(flags.dataDir)
    const { cert, private: key } = yield* attempt("make a certificate", () => generate(names))
    yield* replaceFile(keyFile, key, 0o600)
    yield* replaceFile(certFile, cert, 0o644)
    return { cert, key, certificate: new X509Certificate(cert), selfSignedFile: certFile }
  })

/** Null for plain HTTP. */
export const loadTls = (flags: ServeFlags): Effect.Effect<Tls | null, Failure> =>
  Effect.gen(function* () {
    const { tlsCert, tlsKey, noTls } = flags
    if (tlsCert === null && tlsKey === null) return noTls ? null : yield* selfSigned(flags)
    if (noTls) return yield* new Failure({ message: "--no-tls cannot go with --tls-cert or --tls-key" })
    if (tlsCert === null || tlsKey === null)
      return yield* new Failure({ message: "--tls-cert and --tls-key go together" })
    const pair = yield* readPair(tlsCert, tlsKey)
    if (daysLeft(pair.certificate) < 0) {
      return yield* new Failure({ message: `The certificate in ${tlsCert} expired on ${pair.certificate.validTo}` })
    }
    return { ...pair, selfSignedFile: null }
  })
