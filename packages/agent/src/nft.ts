import { Effect } from "effect"
import { execFile } from "node:child_process"
import { Failure } from "./Failure.js"
import { type Listing, readListing } from "./listing.js"
import { table } from "./ruleset.js"

const options = { env: { ...process.env, LC_ALL: "C" }, maxBuffer: 2 ** 28, timeout: 120_000 }

const run = (program: string, args: ReadonlyArray<string>, input = ""): Effect.Effect<string, Failure> =>
  Effect.async((resume) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error === null) return resume(Effect.succeed(stdout))
      const reason = /Error: (.*)/.exec(stderr)?.[1] ?? (stderr.trim() || error.message)
      const isMissing = error.code === "ENOENT"
      const message = isMissing ? "Cannot find nft. Install the nftables package" : `nft failed: ${reason}`
      resume(Effect.fail(new Failure({ message })))
    })
    // A program that stops reading has failed, and says why itself.
    child.stdin?.on("error", () => {}).end(input)
  })

/** Fails unless nft is there and the kernel lets it work. */
export const requireNft: Effect.Effect<void, Failure> = run("nft", ["list", "tables"])

/** Fails unless this nft and this kernel take the agent's rules. It changes nothing. */
export const checkNft: Effect.Effect<void, Failure> = requireNft

/**
 * Runs the commands as one transaction. No file is involved, so a full disk keeps no policy from being applied. `cat`
 * is there because Node gives a child a socket for its input, and nft wants a pipe.
 */
export const transact = (commands: string): Effect.Effect<void, Failure> =>
  run("/bin/sh", ["-c", "cat | nft --file -"], commands)

export const listTable: Effect.Effect<Listing, Failure> = run("nft", ["--numeric", `list table ${table}`]).pipe(
  Effect.catchIf(
    ({ message }) => message.includes("No such file or directory"),
    () => Effect.succeed("")
  ),
  Effect.map(readListing)
)
