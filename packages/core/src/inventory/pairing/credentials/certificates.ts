// Checks a host's certificate. Its issuer must itself be one that the org trusts, so no path is built through
// authorities that the host supplies, and none can sign for a host without having been listed with its revocations.
import { ExtendedKeyUsageExtension, KeyUsageFlags, type X509Certificate } from "@peculiar/x509"
import { nameText } from "../../../base/distinguished-names.js"
import { derived } from "../../../base/runtime/derived.js"
import { subjectIndex } from "../../../records/workloads.js"
import { elementsIn, firstIn } from "./der.js"
import { CredentialRefused, type Evidence, type Identity, type PairingAuthority, type RevocationList } from "./model.js"
import {
  certificatesIn,
  isAuthority,
  isSameName,
  isSignedBy,
  isWeakKey,
  mayBeUsedTo,
  partsOf,
  plainSerial,
  signerOf
} from "./x509.js"

interface Trusted {
  readonly certificate: X509Certificate
  readonly authority: PairingAuthority
}

const trustedIn = derived((authority: PairingAuthority): Array<Trusted> =>
  certificatesIn(authority.certificates ?? "").map((certificate) => ({ certificate, authority }))
)

const subjectOf = ({ subjectName }: X509Certificate): string => nameText(partsOf(subjectName))

const timeFault = ({ notBefore, notAfter }: X509Certificate, nowMillis: number): string | undefined => {
  if (nowMillis < notBefore.getTime()) return `is not valid until ${notBefore.toISOString()}`
  return nowMillis > notAfter.getTime() ? `expired at ${notAfter.toISOString()}` : undefined
}

/** Of a renewed authority's certificates, one that is valid now comes first. */
const issuerOf = async (
  certificate: X509Certificate,
  { authorities, nowMillis }: Evidence
): Promise<Trusted | undefined> => {
  const isLapsed = (issuer: Trusted): number => Number(timeFault(issuer.certificate, nowMillis) !== undefined)
  const candidates = authorities
    .flatMap(trustedIn)
    .filter((issuer) => isSameName(issuer.certificate.subjectName, certificate.issuerName))
    .sort((a, b) => isLapsed(a) - isLapsed(b))
  for (const issuer of candidates) {
    // The library throws on a signature that is too long for the key's curve.
    const checked = certificate.verify({ publicKey: issuer.certificate.publicKey, signatureOnly: true })
    if (await checked.catch(() => false)) return issuer
  }
  return undefined
}

/** An issuer that has changed its key may sign with the new one for all that it has issued. */
const listsOf = ({ issuers, lists }: PairingAuthority, signer: string): ReadonlyArray<RevocationList> => {
  const subject = issuers.find((issuer) => issuer.signer === signer)?.subject
  return lists.filter((list) => issuers.some((issuer) => issuer.signer === list.signer && issuer.subject === subject))
}

/** A list counts wherever in the org it was given, so that trusting an issuer twice does not get round it. */
const revocationFault = (
  certificate: X509Certificate,
  issuer: X509Certificate,
  { authorities, nowMillis }: Evidence
): string | undefined => {
  const signer = signerOf(issuer)
  const lists = authorities.flatMap((authority) => listsOf(authority, signer))
  if (lists.some(({ serials }) => serials.includes(plainSerial(certificate.serialNumber)))) return "is revoked"
  const stale = lists.find(({ nextUpdate }) => nextUpdate !== null && Date.parse(nextUpdate) < nowMillis)
  return (
    stale &&
    `cannot be checked: the revocation list of "${subjectOf(issuer)}" ran out at ${stale.nextUpdate}. Give the server a new one`
  )
}

/** Checks the times and the revocation of a certificate, and of those above it as far as the org has them. */
const checkChain = async (leaf: X509Certificate, evidence: Evidence): Promise<void> => {
  const seen = new Set<X509Certificate>()
  for (let next: X509Certificate | undefined = leaf; next !== undefined && !seen.has(next);) {
    seen.add(next)
    const issuer: X509Certificate | undefined = (await issuerOf(next, evidence))?.certificate
    const fault = timeFault(next, evidence.nowMillis) ?? (issuer && revocationFault(next, issuer, evidence))
    const which = next === leaf ? "The certificate" : "The authority's certificate"
    if (fault !== undefined) throw new CredentialRefused(`${which} "${subjectOf(next)}" ${fault}`)
    next = issuer
  }
}

const [clientAuthentication, anyPurpose] = ["1.3.6.1.5.5.7.3.2", "2.5.29.37.0"]

/** Key usage, alternative names, basic constraints, policies and extended key usage. */
const knownExtensions = new Set(["2.5.29.15", "2.5.29.17", "2.5.29.19", "2.5.29.32", "2.5.29.37"])

const universalStringTag = 0x1c

/** The library reads only the low half of such a string's characters, so one name could pass for another. */
const hasUniversalString = ({ subjectName }: X509Certificate): boolean =>
  [...elementsIn(firstIn(new Uint8Array(subjectName.toArrayBuffer())).body)]
    .flatMap((part) => [...elementsIn(part.body)])
    .some((attribute) => [...elementsIn(attribute.body)].some(({ tag }) => tag === universalStringTag))

const useFault = (certificate: X509Certificate): string | undefined => {
  const purposes = certificate.getExtension(ExtendedKeyUsageExtension)?.usages ?? [anyPurpose]
  const isForClients = purposes.includes(clientAuthentication) || purposes.includes(anyPurpose)
  const unknown = certificate.extensions.find(({ critical, type }) => critical && !knownExtensions.has(type))
  if (isAuthority(certificate)) return "is an authority's, and not a host's"
  if (!isForClients || !mayBeUsedTo(certificate, KeyUsageFlags.digitalSignature))
    return "is not for client authentication"
  if (unknown !== undefined) return `has the critical extension ${unknown.type}, which the server does not know`
  if (isWeakKey(certificate.publicKey)) return "has a key of under 2048 bits"
  if (certificate.signatureAlgorithm.hash?.name === "SHA-1") return "is signed with SHA-1"
  if (hasUniversalString(certificate)) return "has a UniversalString in its subject. Issue it with UTF-8"
  return partsOf(certificate.subjectName).length === 0 ? "has no subject" : undefined
}

/** It throws a `CredentialRefused`. Whoever lacks a trusted certificate and its key learns nothing of the org. */
export const checkCertificate = async (pem: string, evidence: Evidence): Promise<Identity> => {
  const [certificate] = certificatesIn(pem)
  if (certificate === undefined) throw new CredentialRefused("The certificate is not in PEM")
  const name = subjectOf(certificate)
  if (!(await isSignedBy(certificate.publicKey, { hash: "SHA-256" }, evidence))) {
    throw new CredentialRefused(`The proof is not signed with the key of the certificate "${name}"`)
  }
  const issuer = await issuerOf(certificate, evidence)
  if (issuer === undefined) {
    const issuerName = nameText(partsOf(certificate.issuerName))
    throw new CredentialRefused(`The certificate "${name}" is from "${issuerName}", which the org does not trust`)
  }
  const fault = useFault(certificate)
  if (fault !== undefined) throw new CredentialRefused(`The certificate "${name}" ${fault}`)
  await checkChain(certificate, evidence)
  const indexKey = subjectIndex(partsOf(certificate.subjectName))
  return { type: "certificate", name, indexKey, authority: issuer.authority, serial: certificate.serialNumber }
}
