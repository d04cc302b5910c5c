// Checks a Kerberos ticket (RFC 4120, section 5.3) with the org's service keys. The KDC is never asked.
import { equalBytes } from "@noble/ciphers/utils"
import { hmac } from "@noble/hashes/hmac"
import { sha256 } from "@noble/hashes/sha2"
import { hexToBytes } from "@noble/hashes/utils"
import { Either, Encoding } from "effect"
import { timestampOf } from "../../../base/runtime/time.js"
import { principalIndex } from "../../../records/workloads.js"
import { elementsIn, firstIn, numberIn } from "./der.js"
import { encryptionTypes, open } from "./encryption.js"
import { principalText } from "./keytab.js"
import { clockSkewMillis, CredentialRefused, type Evidence, type Identity, type PairingAuthority } from "./model.js"

/** It drops no byte order mark and replaces no bad byte, since either would make two principals one. */
const exactly = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true })

/** The fields of a sequence, each of which is wrapped in a tag with its number. */
class Fields {
  private readonly bodies: ReadonlyMap<number, Uint8Array>

  constructor(sequence: Uint8Array) {
    this.bodies = new Map(Array.from(elementsIn(sequence), ({ tag, body }) => [tag - 0xa0, firstIn(body).body]))
  }

  /** A message is a sequence inside a tag that says which message it is. */
  static ofMessage(number: number, bytes: Uint8Array): Fields {
    const { tag, body } = firstIn(bytes)
    if (tag !== 0x60 + number) throw new RangeError("This is another message")
    return new Fields(firstIn(body).body)
  }

  has(number: number): boolean {
    return this.bodies.has(number)
  }

  bytes(number: number): Uint8Array {
    const body = this.bodies.get(number)
    if (body === undefined) throw new RangeError("A field is missing")
    return body
  }

  fields(number: number): Fields {
    return new Fields(this.bytes(number))
  }

  text(number: number): string {
    return exactly.decode(this.bytes(number))
  }

  millis(number: number): number {
    const millis = Date.parse(this.text(number).replace(/^(....)(..)(..)(..)(..)(..)Z$/, "$1-$2-$3T$4:$5:$6Z"))
    if (Number.isNaN(millis)) throw new RangeError("A time is malformed")
    return millis
  }

  principal(realm: number, name: number): string {
    const components = Array.from(elementsIn(this.fields(name).bytes(1)), ({ body }) => exactly.decode(body))
    return principalText(components, this.text(realm))
  }
}

const ticketField = { realm: 1, service: 2, encrypted: 3 }
const encryptedField = { type: 0, version: 1, ciphertext: 2 }
const field = { flags: 0, sessionKey: 1, realm: 2, client: 3, loggedInAt: 5, startsAt: 6, endsAt: 7 }

/** The keys of an authority, in hex and in the order of its `serviceKeys`. */
type KeysOf = (authority: PairingAuthority) => ReadonlyArray<string>

const openTicket = (ticket: Fields, { authorities, server }: Evidence, keysOf: KeysOf) => {
  const service = ticket.principal(ticketField.realm, ticketField.service)
  // A keytab may hold other services' keys too. Those services can read and write their own tickets.
  const own = principalText(["HTTP", server], ticket.text(ticketField.realm))
  if (service.toLowerCase() !== own.toLowerCase()) throw new CredentialRefused(`The ticket is not for HTTP/${server}`)
  const encrypted = ticket.fields(ticketField.encrypted)
  const type = encryptionTypes.get(numberIn(encrypted.bytes(encryptedField.type)))
  if (type === undefined) throw new CredentialRefused(`The ticket for ${service} is not encrypted with AES`)
  // The realm is outside the encrypted part, so it counts only because the key that opens the ticket is that realm's.
  const realm = principalText([], ticket.text(ticketField.realm))
  for (const authority of authorities) {
    for (const [index, { principal, encryptionType }] of authority.serviceKeys.entries()) {
      const isSameService = principal.toLowerCase() === service.toLowerCase() && principal.endsWith(realm)
      if (!isSameService || encryptionType !== type.name) continue
      const plain = open(type, hexToBytes(keysOf(authority)[index] ?? ""), encrypted.bytes(encryptedField.ciphertext))
      if (plain !== undefined) return { authority, contents: Fields.ofMessage(3, plain) }
    }
  }
  const version = encrypted.has(encryptedField.version) ? numberIn(encrypted.bytes(encryptedField.version)) : 0
  throw new CredentialRefused(
    `The org has no key that opens the ticket for ${service} (version ${version}, ${type.name})`
  )
}

/** Kerberos cannot revoke a ticket. But a disabled principal cannot log in, so the ticket must be from a recent login. */
const loginMillis = 2 * clockSkewMillis

const timeFault = (contents: Fields, nowMillis: number): string | undefined => {
  const [loggedInAt, endsAt] = [contents.millis(field.loggedInAt), contents.millis(field.endsAt)]
  const startsAt = contents.has(field.startsAt) ? contents.millis(field.startsAt) : loggedInAt
  // The eighth flag marks a postdated ticket that the KDC has yet to validate.
  const isInvalid = ((contents.bytes(field.flags)[1] ?? 0) & 1) === 1
  if (nowMillis > endsAt) return `expired at ${timestampOf(endsAt)}`
  if (nowMillis + clockSkewMillis < startsAt) return `is not valid until ${timestampOf(startsAt)}`
  if (isInvalid) return "is marked invalid"
  return nowMillis - loggedInAt > loginMillis ? "is from a login of more than ten minutes ago" : undefined
}

/** It throws a `CredentialRefused`. */
export const checkTicket = (base64: string, evidence: Evidence, keysOf: KeysOf): Identity => {
  const ticket = Fields.ofMessage(1, Either.getOrThrow(Encoding.decodeBase64(base64)))
  const { authority, contents } = openTicket(ticket, evidence, keysOf)
  // A ticket crosses the network as it is, and who it names is for its holder alone to learn.
  const sessionKey = contents.fields(field.sessionKey).bytes(1)
  if (!equalBytes(hmac(sha256, sessionKey, evidence.signed), evidence.signature)) {
    throw new CredentialRefused("The proof is not signed with the ticket's session key")
  }
  const name = contents.principal(field.realm, field.client)
  // A KDC can write any realm into a ticket, so it is believed only about its own.
  const isForeign = contents.text(field.realm) !== ticket.text(ticketField.realm)
  const fault = isForeign ? "is from another realm than the server's key" : timeFault(contents, evidence.nowMillis)
  if (fault !== undefined) throw new CredentialRefused(`The ticket of ${name} ${fault}`)
  return { type: "kerberos", name, indexKey: principalIndex(name), authority, serial: null }
}
