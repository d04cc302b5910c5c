import type { PairingRequest } from "@firebreak/core/internal"
import { randomBytes } from "node:crypto"

export type Proof = NonNullable<(typeof PairingRequest.Encoded)["proof"]>

/** A certificate or a ticket, with the means to sign as its holder. */
export interface Signer {
  readonly shown: Pick<Proof, "certificate" | "kerberosTicket">
  readonly sign: (text: Buffer) => Buffer
}

/** `server` is the name that TLS checks, and never one that the server gives, so no other server can use the proof. */
export const proofOf = ({ shown, sign }: Signer, orgId: number, server: string): Proof => {
  const [signedAt, nonce] = [new Date().toISOString(), randomBytes(16).toString("hex")]
  const text = ["Firebreak pairing proof", orgId, server, signedAt, nonce].join("\n")
  return { ...shown, orgId, server, signedAt, nonce, signature: sign(Buffer.from(text)).toString("base64") }
}
