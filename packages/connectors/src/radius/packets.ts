import type { RadiusRequest } from "@firebreak/core/ports"
import { Either, Redacted } from "effect"
import { isUtf8 } from "node:buffer"
import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto"

// A packet is a code, an identifier, its length in two bytes, an authenticator and attributes (RFC 2865, section 3).
const [authenticatorStart, headerBytes, digestBytes, maxValueBytes] = [4, 20, 16, 253]
const codes = { request: 1, accept: 2, reject: 3, challenge: 11 }
const types = { userName: 1, userPassword: 2, filterId: 11, class: 25, nasIdentifier: 32, messageAuthenticator: 80 }

interface Attribute {
  readonly type: number
  /** A view into the packet. */
  readonly value: Buffer
}

const md5 = (...parts: ReadonlyArray<Buffer | string>): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash("md5")).digest()

const hmacMd5 = (secret: string, packet: Buffer): Buffer => createHmac("md5", secret).update(packet).digest()

const attribute = (type: number, value: Buffer): Buffer => Buffer.concat([Buffer.of(type, value.length + 2), value])

/** RFC 2865, section 5.2: each block is masked with a hash of the secret and of the block before it. */
const hidePassword = (password: string, secret: string, authenticator: Buffer): Buffer => {
  const hidden = Buffer.alloc(Math.ceil(Buffer.byteLength(password) / digestBytes) * digestBytes)
  hidden.write(password)
  for (let start = 0; start < hidden.length; start += digestBytes) {
    const mask = md5(secret, start === 0 ? authenticator : hidden.subarray(start - digestBytes, start))
    mask.forEach((byte, index) => hidden.writeUInt8(hidden.readUInt8(start + index) ^ byte, start + index))
  }
  return hidden
}

/** A PAP request. Its Message-Authenticator comes first, where no forged prefix can precede it. */
export const accessRequest = ({ username, password, secret, clientName }: RadiusRequest): Buffer => {
  const header = randomBytes(headerBytes)
  const hidden = hidePassword(Redacted.value(password), Redacted.value(secret), header.subarray(authenticatorStart))
  const packet = Buffer.concat([
    header,
    attribute(types.messageAuthenticator, Buffer.alloc(digestBytes)),
    attribute(types.userName, Buffer.from(username)),
    attribute(types.userPassword, hidden),
    attribute(types.nasIdentifier, Buffer.from(clientName).subarray(0, maxValueBytes))
  ])
  packet.writeUInt8(codes.request, 0)
  packet.writeUInt16BE(packet.length, 2)
  hmacMd5(Redacted.value(secret), packet).copy(packet, headerBytes + 2)
  return packet
}

const attributesOf = (packet: Buffer): Array<Attribute> | null => {
  const attributes: Array<Attribute> = []
  for (let start = headerBytes; start < packet.length;) {
    const end = start + (packet[start + 1] ?? 0)
    if (end < start + 2 || end > packet.length) return null
    attributes.push({ type: packet.readUInt8(start), value: packet.subarray(start + 2, end) })
    start = end
  }
  return attributes
}

/** Some servers keep binary state of their own in Class, and some end a Filter-Id with a NUL. */
const groupsIn = (attributes: ReadonlyArray<Attribute>): Array<string> =>
  attributes
    .filter(({ type, value }) => (type === types.filterId || type === types.class) && isUtf8(value))
    .map(({ value }) => value.toString().replace(/\0$/, ""))
    .filter((name) => /^\P{Cc}+$/u.test(name))

/** The groups of an accept, or null for any other authentic reply. On the left is why the datagram must be dropped. */
export const readReply = (
  datagram: Buffer,
  request: Buffer,
  secret: Redacted.Redacted
): Either.Either<ReadonlyArray<string> | null, string> => {
  const length = datagram.length < headerBytes ? 0 : datagram.readUInt16BE(2)
  // What follows the stated length is padding. The copy is edited into what the server hashed.
  const packet = Buffer.from(datagram.subarray(0, length))
  const attributes = length >= headerBytes && length <= datagram.length ? attributesOf(packet) : null
  if (attributes === null) return Either.left("is malformed")
  const code = packet.readUInt8(0)
  if (packet[1] !== request[1] || ![codes.accept, codes.reject, codes.challenge].includes(code)) {
    return Either.left("does not answer the request")
  }

  request.copy(packet, authenticatorStart, authenticatorStart, headerBytes)
  if (!timingSafeEqual(md5(packet, Redacted.value(secret)), datagram.subarray(authenticatorStart, headerBytes))) {
    return Either.left("has a wrong authenticator, so the shared secret may be wrong")
  }
  const [seal, ...spare] = attributes.filter(({ type }) => type === types.messageAuthenticator)
  if (seal === undefined) return Either.left("has no Message-Authenticator, which the server must be set to send")
  const claimed = Buffer.from(seal.value)
  seal.value.fill(0)
  const isSealed = claimed.length === digestBytes && timingSafeEqual(claimed, hmacMd5(Redacted.value(secret), packet))
  if (!isSealed || spare.length > 0) return Either.left("has a wrong Message-Authenticator")

  // A reject can carry groups too, and a client that cannot answer a challenge must take it for a reject.
  return Either.right(code === codes.accept ? groupsIn(attributes) : null)
}
