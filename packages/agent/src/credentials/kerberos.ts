// The system's own tools log in and fetch the ticket, so the host's krb5.conf applies and the agent needs no library.
import { Effect } from "effect"
import { execFile } from "node:child_process"
import { createHmac } from "node:crypto"
import { mkdtemp, readFile, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { attempt, Failure } from "../Failure.js"
import { type Cache, readCache } from "./ccache.js"
import type { Signer } from "./proof.js"

const patienceSeconds = 60

const run = (program: "kinit" | "kvno", args: ReadonlyArray<string>, cacheFile: string): Effect.Effect<void, Failure> =>
  Effect.async((resume, signal) => {
    const env = { ...process.env, LC_ALL: "C", KRB5CCNAME: `FILE:${cacheFile}` }
    execFile(program, args, { env, signal, timeout: 1000 * patienceSeconds }, (error, _, stderr) => {
      if (error === null) return resume(Effect.void)
      const message =
        error.code === "ENOENT"
          ? `Cannot find ${program}. Install the package krb5-user, or krb5-workstation`
          : `Cannot get a Kerberos ticket: ${stderr.trim() || (error.killed ? "the KDC did not answer in time" : error.message)}`
      resume(Effect.fail(new Failure({ message })))
    })
  })

export const signerIn = ({ tickets }: Cache, service: string): Signer | undefined => {
  const found = tickets.find((each) => each.service.toLowerCase() === service.toLowerCase())
  return (
    found && {
      shown: { kerberosTicket: found.ticket.toString("base64") },
      sign: (text) => createHmac("sha256", found.sessionKey).update(text).digest()
    }
  )
}

interface Login {
  readonly principal?: string | undefined
  readonly keytab?: string | undefined
}

/** Logs in to a cache of its own, which only root can read and which is gone when this returns. */
export const ticketSigner = ({ principal, keytab }: Login, server: string): Effect.Effect<Signer, Failure> =>
  Effect.acquireUseRelease(
    attempt("make a folder for the ticket", () => mkdtemp(join(tmpdir(), "firebreak-agent-"))),
    (folder) =>
      Effect.gen(function* () {
        const file = join(folder, "cache")
        const cache = attempt("read the Kerberos cache", async () => readCache(await readFile(file)))
        yield* run("kinit", ["-k", ...(keytab ? ["-t", keytab] : []), ...(principal ? ["--", principal] : [])], file)
        // The name is spelt out, so that no answer from DNS can turn it into another service's.
        const service = `HTTP/${server}`
        yield* run("kvno", [`${service}@${(yield* cache).realm}`], file)
        return (
          signerIn(yield* cache, service) ?? (yield* new Failure({ message: `kvno left no ticket for ${service}` }))
        )
      }),
    (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true }))
  )
