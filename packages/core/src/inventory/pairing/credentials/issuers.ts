// Reads the certificates and the revocation lists that an operator gives. These throw an `InvalidInput`.
import { bytesToHex } from "@noble/hashes/utils"
import { KeyUsageFlags, type X509Certificate, X509Crl } from "@peculiar/x509"
import { Iterable } from "effect"
import { nameText } from "../../../base/distinguished-names.js"
import { InvalidInput } from "../../../base/errors.js"
import type { Paced } from "../../../base/runtime/pacing.js"
import { elementsIn, firstIn, sequenceOf, sequenceTag } from "./der.js"
import { authorityLimits, type PairingAuthority, type RevocationList } from "./model.js"
import {
  certificatesIn,
  isAuthority,
  isSameName,
  isSignedBy,
  isWeakKey,
  mayBeUsedTo,
  partsOf,
  pemBlocks,
  type PemLabel,
  plainSerial,
  signerOf
} from "./x509.js"

const { items, revoked } = authorityLimits

const badCertificates = (reason: string): InvalidInput => new InvalidInput({ path: ["certificates"], reason })
const badLists = (reason: string): InvalidInput => new InvalidInput({ path: ["revocationLists"], reason })

/** What is passed over in a damaged or joined file could be the list that revokes a host, so nothing is. */
const wholeBlocks = (pem: string, label: PemLabel, refusal: (reason: string) => InvalidInput): Array<Uint8Array> => {
  const blocks = pemBlocks(pem, label)
  if (blocks.length < pem.split(`-----BEGIN ${label}`).length - 1) throw refusal("holds a PEM block that is cut short")
  if (blocks.some((block) => firstIn(block).whole.length < block.length)) {
    throw refusal("cannot be read to its end. Files in DER cannot be joined, so give each by itself")
  }
  return blocks
}

export const readIssuers = (pem: string): Pick<PairingAuthority, "certificates" | "issuers"> => {
  const count = wholeBlocks(pem, "CERTIFICATE", badCertificates).length
  if (count === 0 || count > items) throw badCertificates(`must hold 1 to ${items} certificates in PEM`)
  const found = certificatesIn(pem)
  const issuers = found.map((certificate) => {
    const subject = nameText(partsOf(certificate.subjectName))
    if (!isAuthority(certificate) || !mayBeUsedTo(certificate, KeyUsageFlags.keyCertSign)) {
      throw badCertificates(`holds "${subject}", which may not sign certificates. Give the authority that issued it`)
    }
    if (isWeakKey(certificate.publicKey)) throw badCertificates(`holds "${subject}", whose key has under 2048 bits`)
    return {
      subject,
      signer: signerOf(certificate),
      serial: certificate.serialNumber,
      expiresAt: certificate.notAfter.toISOString(),
      revocationLists: []
    }
  })
  // The text is written anew, so that a private key which came in the same file is not kept.
  return { certificates: found.map((certificate) => `${certificate.toString("pem")}\n`).join(""), issuers }
}

interface ParsedList {
  /** The list without its entries. */
  readonly outline: X509Crl
  readonly signed: Uint8Array
  readonly serials: ReadonlyArray<string>
}

/** The most that the signed part of a list has. */
const listFields = 7

export function* parseLists(pem: string): Paced<Array<ParsedList>> {
  const blocks = wholeBlocks(pem, "X509 CRL", badLists)
  if (blocks.length > items || (blocks.length === 0 && pem !== "")) {
    throw badLists(`must hold 1 to ${items} revocation lists in PEM, or be empty`)
  }
  const lists: Array<ParsedList> = []
  let count = 0
  for (const block of blocks) {
    const { body } = firstIn(block)
    const signed = firstIn(body)
    const fields = [...Iterable.take(elementsIn(signed.body), listFields)]
    // The algorithm and the issuer are the sequences that come before it.
    const entries = fields.filter(({ tag }) => tag === sequenceTag)[2]
    const serials: Array<string> = []
    for (const entry of entries === undefined ? [] : elementsIn(entries.body)) {
      if (++count > revoked) throw badLists(`may revoke at most ${revoked} certificates`)
      serials.push(plainSerial(bytesToHex(firstIn(entry.body).body)))
      if (count % 1000 === 0) yield
    }
    const others = sequenceOf(fields.flatMap((field) => (field === entries ? [] : [field.whole])))
    const outline = new X509Crl(Uint8Array.from(sequenceOf([others, body.subarray(signed.whole.length)])))
    lists.push({ outline, signed: signed.whole, serials })
  }
  return lists
}

const extensions = { number: "2.5.29.20", baseNumber: "2.5.29.27", distributionPoint: "2.5.29.28" }

const extensionOf = (list: X509Crl, name: keyof typeof extensions): string | undefined => {
  const value = list.getExtension(extensions[name])?.value
  return value && bytesToHex(firstIn(new Uint8Array(value)).body)
}

/** A delta list names only what was revoked since the list of a certain number. */
const isBaseOf = (full: X509Crl, delta: X509Crl): boolean =>
  isSameName(full.issuerName, delta.issuerName) &&
  BigInt(`0x0${extensionOf(full, "number") ?? ""}`) >= BigInt(`0x0${extensionOf(delta, "baseNumber") ?? ""}`)

const checkList = async (
  { outline, signed, serials }: ParsedList,
  trusted: ReadonlyArray<X509Certificate>
): Promise<RevocationList> => {
  const signature = new Uint8Array(outline.signature)
  for (const issuer of trusted.filter(({ subjectName }) => isSameName(subjectName, outline.issuerName))) {
    if (!(await isSignedBy(issuer.publicKey, outline.signatureAlgorithm, { signature, signed }))) continue
    const [issuedAt, nextUpdate] = [outline.thisUpdate.toISOString(), outline.nextUpdate?.toISOString() ?? null]
    const partition = extensionOf(outline, "distributionPoint") ?? ""
    return { signer: signerOf(issuer), partition, issuedAt, nextUpdate, serials }
  }
  const issuer = nameText(partsOf(outline.issuerName))
  throw badLists(`holds a list of "${issuer}" that none of the authority's certificates has signed`)
}

export const checkLists = async (lists: ReadonlyArray<ParsedList>, pem: string): Promise<Array<RevocationList>> => {
  const full = lists.filter(({ outline }) => extensionOf(outline, "baseNumber") === undefined)
  if (!lists.every((list) => full.some(({ outline }) => isBaseOf(outline, list.outline)))) {
    throw badLists("holds a delta list without the full list that it adds to, or a later one")
  }
  const trusted = certificatesIn(pem)
  return Promise.all(lists.map((list) => checkList(list, trusted)))
}
