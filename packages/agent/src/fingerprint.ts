// Finds the certificate that a fingerprint stands for, so that nobody has to copy a file to a new host.
//
// The agent shakes hands with the server, sends nothing, and looks through the chain that it was shown. Whoever answered may
// be an impostor, and may well show the real authority's certificate. That gains it nothing: every request is then made on a
// new connection, which is verified against this one certificate alone.
import { Effect } from "effect"
import { createHash, X509Certificate } from "node:crypto"
import { isIP } from "node:net"
import { connect, type DetailedPeerCertificate } from "node:tls"
import { among, patienceSeconds } from "./client.js"
import { attempt, Failure } from "./Failure.js"
import type { PairedState } from "./state.js"

/** Takes the form that OpenSSL prints too, with capitals and colons. */
export const parseFingerprint = (text: string): Effect.Effect<string, Failure> => {
  const hex = text.replaceAll(":", "").toLowerCase()
  return /^[0-9a-f]{64}$/.test(hex)
    ? Effect.succeed(hex)
    : new Failure({ message: "--ca-fingerprint must be a SHA-256 fingerprint, of 64 hexadecimal digits" })
}

const chainOf = (leaf: DetailedPeerCertificate): Array<Buffer> => {
  const chain = new Set<DetailedPeerCertificate>()
  // A root is its own issuer.
  for (let next = leaf; next?.raw !== undefined && !chain.has(next); next = next.issuerCertificate) chain.add(next)
  return Array.from(chain, ({ raw }) => raw)
}

type Server = Pick<PairedState["server"], "url" | "addresses">

const shownChain = ({ url, addresses }: Server, signal: AbortSignal): Promise<Array<Buffer>> =>
  new Promise((resolve, reject) => {
    const { hostname, port } = new URL(url)
    const host = hostname.replace(/^\[|\]$/g, "")
    const options = {
      host,
      port: Number(port || 443),
      lookup: among(addresses),
      ...(!isIP(host) && { servername: host })
    }
    const socket = connect({ ...options, rejectUnauthorized: false }, () => {
      resolve(chainOf(socket.getPeerCertificate(true)))
      socket.destroy()
    })
    socket.on("error", reject)
    signal.addEventListener("abort", () => socket.destroy())
  })

/** The certificate in PEM. */
export const fetchAuthority = (server: Server, fingerprint: string): Effect.Effect<string, Failure> =>
  attempt(`reach ${server.url}`, (signal) => shownChain(server, signal)).pipe(
    Effect.timeoutFail({
      duration: `${patienceSeconds} seconds`,
      onTimeout: () => new Failure({ message: `Cannot reach ${server.url}: it did not answer in time` })
    }),
    Effect.flatMap((chain) => {
      const found = chain.find((raw) => createHash("sha256").update(raw).digest("hex") === fingerprint)
      return found === undefined
        ? new Failure({
            message: `${server.url} shows no certificate with that fingerprint, so it may be another server. The key was not sent`
          })
        : Effect.succeed(new X509Certificate(found).toString())
    })
  )
