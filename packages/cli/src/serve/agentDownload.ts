import { type HttpApp, HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { agentFile } from "@firebreak/agent"
import { Effect } from "effect"
import { createHash } from "node:crypto"

const name = "firebreak-agent.cjs"
const path = `/download/${name}`

const load = async () => {
  const bytes = await agentFile()
  return { path, bytes, sha256: createHash("sha256").update(bytes).digest("hex") }
}

let loaded: ReturnType<typeof load> | undefined

/** The agent of this release. It is read once, so that it keeps its checksum. Null in a clone that has not built it. */
export const agentDownload = Effect.orElseSucceed(
  Effect.tryPromise(() => (loaded ??= load())),
  () => null
)

/** Hands out the agent, and its checksum as sha256sum writes one. Like the console, they need no credentials. */
export const withAgentDownload = (api: HttpApp.Default): HttpApp.Default =>
  Effect.flatMap(HttpServerRequest.HttpServerRequest, ({ method, url }) => {
    const [asked] = url.startsWith(path) && ["GET", "HEAD"].includes(method) ? url.split("?") : []
    if (asked !== path && asked !== `${path}.sha256`) return api
    return Effect.flatMap(agentDownload, (file) => {
      if (file === null) return api
      const headers = { "cache-control": "no-cache", "x-content-type-options": "nosniff" }
      return asked === path
        ? HttpServerResponse.uint8Array(file.bytes, { headers })
        : HttpServerResponse.text(`${file.sha256}  ${name}\n`, { headers })
    })
  })
