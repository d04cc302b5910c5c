import { writeFileSync } from "node:fs"
import * as http from "node:http"
import * as https from "node:https"
import { join } from "node:path"
import { Child } from "./Child.js"
import { apiKey, type Credentials } from "./estate.js"
import type { Vitals } from "./vitals.js"

export interface Call {
  readonly method?: "GET" | "POST" | "PUT"
  readonly as?: Credentials
  readonly headers?: Readonly<Record<string, string>>
  readonly json?: unknown
  /** Whether the body is kept. Otherwise it is only counted. */
  readonly keep?: boolean
  /** For a call that waits, which has a connection of its own. */
  readonly signal?: AbortSignal
}

export interface Answer {
  readonly status: number
  readonly etag: string | undefined
  /** The cursor of the next page. */
  readonly next: string | undefined
  readonly bytes: number
  readonly text: string
}

export interface Server {
  readonly process: Child<Vitals>
  readonly url: string
  /** It rejects unless the answer is a success or a 304. */
  readonly call: (path: string, call?: Call) => Promise<Answer>
}

const callerOf = ({ hostname: host, port }: URL, ca?: string): Server["call"] => {
  const { Agent, request } = ca === undefined ? http : https
  // The short calls of agents share one pool and those of operators another. Their times include any wait for it.
  const poolOf = (): http.Agent => new Agent({ ca, keepAlive: true, timeout: 60_000, maxSockets: 128 })
  const [agents, operators] = [poolOf(), poolOf()]
  const waits = new Agent({ ca, keepAlive: true, timeout: 60_000, maxFreeSockets: Infinity })
  return (path, { method = "GET", as = apiKey, headers = {}, json, keep = false, signal } = {}) =>
    new Promise((resolve, reject) => {
      const pool = as === apiKey ? operators : agents
      const agent = signal === undefined ? pool : waits
      const auth = `${as.authUsername}:${as.secret}`
      request({ host, port, agent, method, path, auth, headers, signal }, (response) => {
        const { statusCode: status = 0 } = response
        const chunks: Array<Buffer> = []
        let bytes = 0
        response.on("error", reject).on("data", (chunk: Buffer) => {
          bytes += chunk.length
          if (keep || status >= 400) chunks.push(chunk)
        })
        response.on("end", () => {
          const text = Buffer.concat(chunks).toString()
          const next = response.headers["x-next-cursor"]?.toString()
          if (status < 400) resolve({ status, etag: response.headers.etag, next, bytes, text })
          else reject(new Error(`${method} ${path} answered ${status} ${text}`))
        })
      })
        .on("error", reject)
        .end(json === undefined ? undefined : JSON.stringify(json))
    })
}

const start = async (module: string, args: ReadonlyArray<string>, heapMebibytes?: number): Promise<Server> => {
  const preload = new URL("vitals.ts", import.meta.url)
  const process = await Child.start<Vitals>(new URL(module, import.meta.url), args, {
    preload,
    ready: /listening on/,
    heapMebibytes
  })
  const url = `http://127.0.0.1:${process.greeting.split(":").at(-1)}`
  return { process, url, call: callerOf(new URL(url)) }
}

/** The build that ships. The loader that runs the source names every function as it is made, which slows each request. */
export const builtCommand = new URL("../../packages/cli/dist/main.js", import.meta.url)

/** The `firebreak serve` command, with its log, its metrics and its background work. */
export const startFirebreak = (folder: string, heapMebibytes?: number): Promise<Server> =>
  start(builtCommand.href, ["serve", "--no-tls", "--port", "0", "--data-dir", folder], heapMebibytes)

/** The same as a region's server, with TLS. `trusted` reads the authority once the server has started. */
export const startRegion = async (url: URL, flags: ReadonlyArray<string>, trusted: () => string): Promise<Server> => {
  // The estate's agents were paired with no certificate. Only behind a proxy would the server not be cutting them off.
  const listening = ["--host", url.hostname, "--port", url.port, "--trusted-proxies", "192.0.2.1/32"]
  const { process } = await start(builtCommand.href, ["serve", ...listening, ...flags])
  return { process, url: url.origin, call: callerOf(url, trusted()) }
}

export const startEmptyRoute = (): Promise<Server> => start("baselines.ts", ["empty"])

/** Fastify, which answers with the first 500 workloads of a running server. They are handed over in `folder`. */
export const startFastify = async (firebreak: Server, folder: string): Promise<Server> => {
  const listed = join(folder, "listed.json")
  writeFileSync(listed, (await firebreak.call("/api/v2/orgs/1/workloads", { keep: true })).text)
  return start("baselines.ts", ["fastify", listed])
}
