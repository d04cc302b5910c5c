import { Context, Effect } from "effect"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"

export interface ServerContact {
  /** An origin, such as `https://firebreak.example.com:8443`. */
  readonly url: string
  /** The SHA-256, in hex, of the authority that the server sends with its certificate. Null leaves trust to the host's system. */
  readonly fingerprint: string | null
  /** Where on that origin the agent's one file is handed out, and its SHA-256 in hex. */
  readonly agentFile?: { readonly path: string; readonly sha256: string } | undefined
}

/** Where a new host finds the server, and how it knows that it has. The certificate may change while the server runs. */
export class PairingTarget extends Context.Reference<PairingTarget>()("firebreak/PairingTarget", {
  defaultValue: (): Effect.Effect<ServerContact> | null => null
}) {}

/** Without a target, the server's identity says where agents reach it. */
export const makeContact: Effect.Effect<Effect.Effect<ServerContact>> = Effect.zipWith(
  PairingTarget,
  ServerIdentity,
  (target, { fqdn, endpoints }) => {
    const url = `https://${fqdn.includes(":") ? `[${fqdn}]` : fqdn}:${endpoints[0]?.port ?? 8443}`
    return target ?? Effect.succeed({ url, fingerprint: null })
  }
)
