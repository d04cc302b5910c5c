import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, readFileSync } from "node:fs"
import * as http from "node:http"
import * as https from "node:https"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { inject, onTestFinished } from "vitest"
import { bundleCommand } from "./bundle.js"
import { scratchFolder } from "./folder.js"

export const owner = {
  FIREBREAK_OWNER_USERNAME: "owner@example.com",
  FIREBREAK_OWNER_PASSWORD: "a password for tests",
  FIREBREAK_API_KEY: "api_0123456789abcdef",
  FIREBREAK_API_SECRET: "a-secret-that-only-tests-use"
}

/** The environment without any setting of the developer's own. */
export const cleanEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^FIREBREAK_|_proxy$/i.test(name))
)

/** The arguments with which Node runs `firebreak`. */
export const command = await bundleCommand("cli")

// The first process decides what the compile cache holds, and a server with the demo runs the most code.
const first = spawn(process.execPath, [...command, "serve", "--port", "0", "--no-tls", "--demo"], {
  cwd: mkdtempSync(join(inject("runFolder"), "first-")),
  env: cleanEnvironment,
  stdio: ["ignore", "pipe", "ignore"]
})
first.stdout.on("data", (data) => data.includes("listening on") && first.kill())
await once(first, "close")

interface Options {
  readonly cwd?: string
  readonly env?: Record<string, string>
}

/** A real `firebreak` process, which is killed when the test ends. */
export class Firebreak {
  stdout = ""
  stderr = ""
  readonly child: ChildProcessWithoutNullStreams
  readonly ended: Promise<{ code: number | null; stdout: string; stderr: string }>

  constructor(args: Array<string>, { cwd = scratchFolder(), env = owner }: Options = {}) {
    const options = { cwd, env: { ...cleanEnvironment, ...env } }
    this.child = spawn(process.execPath, [...command, ...args], options)
    this.child.stdout.setEncoding("utf8").on("data", (data) => (this.stdout += data))
    this.child.stderr.setEncoding("utf8").on("data", (data) => (this.stderr += data))
    this.ended = once(this.child, "close").then(([code]) => ({ code, stdout: this.stdout, stderr: this.stderr }))
    onTestFinished(async () => void (await this.stop("SIGKILL")))
  }

  stop(signal: NodeJS.Signals = "SIGTERM") {
    this.child.kill(signal)
    return this.ended
  }
}

/** Runs a command to its end. */
export const firebreak = (args: Array<string>, options?: Options) => new Firebreak(args, options).ended

export class Server extends Firebreak {
  url = ""
  ca: Buffer | undefined
  auth = `${owner.FIREBREAK_API_KEY}:${owner.FIREBREAK_API_SECRET}`

  /** Runs `firebreak serve` on a free port, and waits until it answers. */
  static async start(flags: Array<string> = [], options?: Options): Promise<Server> {
    const server = new Server(["serve", "--port", "0", ...flags], options)
    await new Promise((ready, reject) => {
      server.child.stdout.on("data", () => /\/health'?\n/.test(server.stdout) && ready(null))
      server.ended.then(({ stderr }) => reject(new Error(`The server did not start: ${stderr}`)))
    })
    server.url = /listening on (\S+)/.exec(server.stdout)[1]
    const certificate = /--cacert (?:'(.+?)'|(\S+))/.exec(server.stdout)
    server.ca = certificate ? readFileSync(certificate[1] ?? certificate[2]) : undefined
    return server
  }

  /** Starts a request to a path below /api/v2, and leaves it to the caller to send the body. */
  open(method: string, path: string, headers = {}) {
    const options = {
      method,
      auth: this.auth,
      ca: this.ca,
      headers: { "content-type": "application/json", ...headers }
    }
    const request = (this.url.startsWith("https") ? https : http).request(`${this.url}/api/v2${path}`, options)
    // A connection can also break after the response has begun, which reading the body then reports.
    request.on("error", () => {})
    const answer = once(request, "response").then(async ([response]) => {
      const body = await text(response)
      return { status: response.statusCode, headers: response.headers, body: body === "" ? null : JSON.parse(body) }
    })
    return { request, answer }
  }

  call(method: string, path: string, body?: unknown) {
    const { request, answer } = this.open(method, path)
    request.end(JSON.stringify(body))
    return answer
  }

  /** The body of a call that must succeed. */
  async ok(method: string, path: string, body?: unknown) {
    const answer = await this.call(method, path, body)
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`)
    return answer.body
  }

  get(path: string) {
    return this.ok("GET", path)
  }
}
