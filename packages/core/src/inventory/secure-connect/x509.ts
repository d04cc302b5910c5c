// Makes the certificates of secure connect, with the platform's Web Crypto. The library is slow to load, so that waits
// until the first one is needed.
import { Effect } from "effect"
import { InvalidInput } from "../../base/errors.js"
import { dayMillis } from "../../base/runtime/time.js"

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" }

/** The purpose `ipsecIKE`. Since it is the authority's only one too, TLS refuses even a chain that somebody has trusted. */
const forIke = "1.3.6.1.5.5.7.3.17"

const authorityDays = 20 * 365

/** Agents renew half way, so the server can be away for two weeks. */
export const certificateDays = 30

const library = () => import("@peculiar/x509")

/** In PEM. */
export interface Authority {
  readonly certificate: string
  readonly key: string
}

/** A host's clock may be behind. */
const validity = (nowMillis: number, days: number) => ({
  notBefore: new Date(nowMillis - dayMillis),
  notAfter: new Date(nowMillis + days * dayMillis)
})

export const newAuthority = (subject: string, nowMillis: number): Effect.Effect<Authority> =>
  Effect.promise(async () => {
    const x509 = await library()
    const keys = await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"])
    const certificate = await x509.X509CertificateGenerator.createSelfSigned({
      name: subject,
      ...validity(nowMillis, authorityDays),
      signingAlgorithm: algorithm,
      keys,
      extensions: [
        new x509.BasicConstraintsExtension(true, 0, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
        new x509.ExtendedKeyUsageExtension([forIke]),
        await x509.SubjectKeyIdentifierExtension.create(keys.publicKey)
      ]
    })
    const key = x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", keys.privateKey), "PRIVATE KEY")
    return { certificate: `${certificate.toString("pem")}\n`, key }
  })

export const readPublicKey = (pem: string): Effect.Effect<CryptoKey, InvalidInput> =>
  Effect.flatMap(Effect.promise(library), (x509) =>
    Effect.tryPromise({
      try: async () => crypto.subtle.importKey("spki", x509.PemConverter.decodeFirst(pem), algorithm, true, ["verify"]),
      catch: () => new InvalidInput({ path: ["publicKey"], reason: "must be an ECDSA P-256 public key in PEM" })
    })
  )

export const issue = (
  authority: Authority,
  subject: string,
  publicKey: CryptoKey,
  nowMillis: number
): Effect.Effect<string> =>
  Effect.promise(async () => {
    const x509 = await library()
    const [issuer, key] = [
      new x509.X509Certificate(authority.certificate),
      x509.PemConverter.decodeFirst(authority.key)
    ]
    const certificate = await x509.X509CertificateGenerator.create({
      subject,
      issuer: issuer.subjectName,
      ...validity(nowMillis, certificateDays),
      signingAlgorithm: algorithm,
      publicKey,
      signingKey: await crypto.subtle.importKey("pkcs8", key, algorithm, false, ["sign"]),
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([forIke]),
        await x509.SubjectKeyIdentifierExtension.create(publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey)
      ]
    })
    return `${certificate.toString("pem")}\n`
  })
