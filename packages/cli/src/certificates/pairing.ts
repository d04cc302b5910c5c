import { PairingTarget } from "@firebreak/core"
import { Effect, Layer } from "effect"
import { X509Certificate } from "node:crypto"
import { rootCertificates } from "node:tls"
import { agentDownload } from "../serve/agentDownload.js"
import { certificatesIn, fingerprintOf, type Pair } from "./x509.js"

/** The root with which a chain ends. A public one is left out, so that hosts do not stand in the way of a change of issuer. */
const privateRootOf = ({ cert }: Pair): X509Certificate | undefined => {
  const last = certificatesIn(cert).at(-1)
  if (last === undefined || last.subject !== last.issuer || !last.verify(last.publicKey)) return undefined
  return rootCertificates.some((pem) => new X509Certificate(pem).raw.equals(last.raw)) ? undefined : last
}

/** `presented` gives the chain that hosts are shown, or null where they see a proxy's or none. */
export const pairingTarget = (url: string, presented: () => Pair | null): Layer.Layer<PairingTarget> =>
  Layer.succeed(
    PairingTarget,
    Effect.map(agentDownload, (agentFile) => {
      const pair = presented()
      const root = pair && privateRootOf(pair)
      return { url, fingerprint: root ? fingerprintOf(root) : null, agentFile: agentFile ?? undefined }
    })
  )
