import { execFileSync, spawn } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll } from "vitest"

/** Writes NAME.pem and NAME.key into the folder, and returns the certificate. */
export const makeCertificate = (folder: string, name: string, key: "ec" | "rsa" = "ec"): string => {
  const algorithm = key === "ec" ? "ec -pkeyopt ec_paramgen_curve:P-256" : "rsa:2048"
  const subject = `-subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`
  const request = `req -x509 -nodes -newkey ${algorithm} ${subject} -keyout ${name}.key -out ${name}.pem`
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "pipe" })
  return readFileSync(join(folder, `${name}.pem`), "utf8")
}

interface Place {
  readonly folder: string
  /** Starts a server, and waits until its output matches `ready`. */
  readonly run: (command: Array<string>, ready: RegExp, env?: object) => Promise<void>
}

/** Runs `start` before the tests of the enclosing `describe`, and fills the returned object with its result. */
export const useServer = <A extends object>(start: (place: Place) => Promise<A>): A => {
  const server = {} as A
  const cleanups = []
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), "firebreak-login-"))
    cleanups.push(() => rmSync(folder, { recursive: true, force: true }))
    const run: Place["run"] = ([program, ...args], ready, env) =>
      new Promise((resolve, reject) => {
        const child = spawn(program, args, { cwd: folder, env: { ...process.env, ...env } })
        let log = ""
        const ended = new Promise((done) => child.once("error", reject).once("close", done))
        void ended.then(() => reject(new Error(`${program} did not start:\n${log}`)))
        cleanups.unshift(() => (child.kill("SIGKILL"), ended))
        for (const output of [child.stdout, child.stderr]) {
          output.on("data", (text) => ready.test((log = (log + text).slice(-4000))) && resolve())
        }
      })
    Object.assign(server, await start({ folder, run }))
  })
  afterAll(async () => {
    for (const cleanup of cleanups) await cleanup()
  })
  return server
}
