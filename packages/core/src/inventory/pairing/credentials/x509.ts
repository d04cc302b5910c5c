// What reading an authority and checking a host's certificate have in common. The library is slow to load, so this
// file and those that import it are loaded only when a certificate is met.
import { sha256 } from "@noble/hashes/sha2"
import { bytesToHex } from "@noble/hashes/utils"
import {
  AsnEcSignatureFormatter,
  BasicConstraintsExtension,
  type KeyUsageFlags,
  KeyUsagesExtension,
  type Name,
  type PublicKey,
  X509Certificate
} from "@peculiar/x509"
import { Either, Encoding } from "effect"
import { keyOfName, type NameParts } from "../../../base/distinguished-names.js"

export type PemLabel = "CERTIFICATE" | "X509 CRL"

/** The bytes of each PEM block that has this label. Other blocks, and any text between them, are passed over. */
export const pemBlocks = (text: string, label: PemLabel): Array<Uint8Array<ArrayBuffer>> =>
  Array.from(
    text.matchAll(new RegExp(`-----BEGIN ${label}-----([^-]*)-----END ${label}-----`, "g")),
    ([, body = ""]) => new Uint8Array(Either.getOrThrow(Encoding.decodeBase64(body.replace(/\s/g, ""))))
  )

export const certificatesIn = (text: string): Array<X509Certificate> =>
  pemBlocks(text, "CERTIFICATE").map((bytes) => new X509Certificate(bytes))

export const partsOf = (name: Name): NameParts =>
  name
    .toJSON()
    .map((part) => Object.entries(part).flatMap(([type, values]) => values.map((value) => [type, value] as const)))

export const isSameName = (a: Name, b: Name): boolean => keyOfName(partsOf(a)) === keyOfName(partsOf(b))

export const signerOf = ({ subjectName, publicKey }: X509Certificate): string =>
  bytesToHex(
    sha256
      .create()
      .update(keyOfName(partsOf(subjectName)))
      .update(new Uint8Array(publicKey.rawData))
      .digest()
  )

export const plainSerial = (hex: string): string => hex.replace(/^0+(?=.)/, "")

export const isAuthority = (certificate: X509Certificate): boolean =>
  certificate.getExtension(BasicConstraintsExtension)?.ca === true

/** A certificate that lists no usages has them all. */
export const mayBeUsedTo = (certificate: X509Certificate, usage: KeyUsageFlags): boolean =>
  ((certificate.getExtension(KeyUsagesExtension)?.usages ?? usage) & usage) !== 0

export const isWeakKey = ({ algorithm }: PublicKey): boolean =>
  "modulusLength" in algorithm && Number(algorithm.modulusLength) < 2048

/** Takes an ECDSA signature in DER, as X.509 and OpenSSL write it. What cannot be checked is not signed. */
export const isSignedBy = async (
  key: PublicKey,
  scheme: object,
  { signature, signed }: Record<"signature" | "signed", Uint8Array>
): Promise<boolean> => {
  try {
    const algorithm = { ...key.algorithm, ...scheme }
    const given = Uint8Array.from(signature)
    const plain = new AsnEcSignatureFormatter().toWebSignature(algorithm, given) ?? given
    return await crypto.subtle.verify(algorithm, await key.export(algorithm, ["verify"]), plain, new Uint8Array(signed))
  } catch {
    return false
  }
}
