import { shellWord } from "@firebreak/core/internal"
import { createHash } from "node:crypto"
import { columns } from "../command/columns.js"
import { describe, locate } from "../database/Location.js"
import type { Credentials } from "../orgs/owner.js"
import { localUrl } from "./addresses.js"
import { ownerVariables } from "../orgs/ownerVariables.js"
import type { ServeFlags } from "./flags.js"
import type { Tls } from "./tls.js"

/** An operator's certificate may name another host, or have an issuer that curl does not know, so its key is pinned. */
const trustOf = (tls: Tls | null): ReadonlyArray<string> => {
  if (!tls?.pair) return []
  if (tls.trustFile !== null) return ["--cacert", shellWord(tls.trustFile)]
  const publicKey = tls.pair.certificate.publicKey.export({ type: "spki", format: "der" })
  return ["--insecure", "--pinnedpubkey", `sha256//${createHash("sha256").update(publicKey).digest("base64")}`]
}

export interface Started {
  readonly flags: ServeFlags
  readonly port: number
  readonly tls: Tls | null
  /** Null on every start but the first. */
  readonly credentials: Credentials | null
}

/** What the server prints once it answers requests. The first curl line works as it stands. */
export const banner = ({ flags, port, tls, credentials }: Started): string => {
  const url = localUrl(flags, port)
  const curl = (options: string, path: string): string =>
    `  ${["curl", ...trustOf(tls), options, shellWord(`${url}/api/v2/${path}`)].join(" ")}`
  const withKey = (key: string, secret: string): string => curl(`-u "${key}:${secret}"`, "health")
  const examples =
    credentials === null
      ? [
          curl("-i", "node_available"),
          `Or, with the key from the first start in these variables:`,
          withKey(`$${ownerVariables.authUsername}`, `$${ownerVariables.secret}`)
        ]
      : [withKey(credentials.apiKey.authUsername, credentials.apiKey.secret)]
  const who = credentials === null ? "" : ` as ${credentials.username}, with the password above,`
  const signIn = `Sign in to the console${who} at\n\n  ${flags.publicUrl?.origin ?? url}/console/`
  return [
    `Firebreak is listening on ${url}`,
    columns([
      ["Database", describe(locate(flags))],
      ["API docs", `${flags.publicUrl?.origin ?? url}/docs`]
    ]),
    "Try it:",
    ...examples,
    ...(flags.noConsole || flags.testControls ? [] : [signIn]),
    ""
  ].join("\n\n")
}
