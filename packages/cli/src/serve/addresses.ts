import type { ServerIdentity } from "@firebreak/core"
import { Effect } from "effect"
import { lookup } from "node:dns/promises"
import { isIPv6 } from "node:net"
import { attempt } from "../command/Failure.js"
import type { ServeFlags } from "./flags.js"

/** The host without the brackets that a URL puts round an IPv6 address. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "")

/** The address at which this machine itself reaches the server. */
export const localHost = ({ host }: ServeFlags): string => (["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host)

export const localUrl = (flags: ServeFlags, port: number): string => {
  const host = localHost(flags)
  return `${flags.noTls ? "http" : "https"}://${isIPv6(host) ? `[${host}]` : host}:${port}`
}

/** The public URL's name is resolved once, at the start. The server also runs where the name does not resolve. */
export const identityOf = (publicUrl: URL): Effect.Effect<ServerIdentity["Type"]> => {
  const fqdn = hostOf(publicUrl)
  const port = Number(publicUrl.port || (publicUrl.protocol === "https:" ? 443 : 80))
  return attempt(`resolve ${fqdn}`, () => lookup(fqdn, { all: true })).pipe(
    Effect.catchAll(({ message }) =>
      Effect.as(Effect.logWarning(`${message}. Policy will not exempt agents' traffic to the server.`), [])
    ),
    Effect.map((found) => ({ fqdn, endpoints: found.map(({ address }) => ({ address, port })) }))
  )
}
