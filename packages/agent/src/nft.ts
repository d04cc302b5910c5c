import { Effect } from "effect"
import { execFile } from "node:child_process"
import { Failure } from "./Failure.js"
import { type Listing, readListing } from "./listing.js"
import { table } from "./table.js"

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

/** For work with nft that can wait for the next check. */
export const orWarning = <A>(warning: string, work: Effect.Effect<A, Failure>): Effect.Effect<A | null> =>
  Effect.catchAll(work, ({ message }) => Effect.as(Effect.logWarning(`${warning}. ${message}`), null))

/** Fails unless nft is there and the kernel lets it work. */
export const requireNft: Effect.Effect<void, Failure> = run("nft", ["list", "tables"])

// No file is involved, so a full disk keeps no policy from being applied. `cat` is there because Node gives a child a
// socket for its input, and nft wants a pipe.
const feed = (flags: string, commands: string): Effect.Effect<void, Failure> =>
  run("/bin/sh", ["-c", `cat | nft ${flags} -`], commands)

/** Runs the commands as one transaction. A few that only change elements go as an argument, which saves two processes. */
export const transact = (commands: string): Effect.Effect<void, Failure> =>
  commands.length < 2000 && !/\bchain\b/.test(commands) ? run("nft", [commands]) : feed("--file", commands)

/** Has the kernel try the commands, and then take them back. */
export const rehearse = (commands: string): Effect.Effect<void, Failure> => feed("--check --file", commands)

/** Asked for one table, nft reads every element even to leave it out. Asked for a family, it does not. */
export const listTable: Effect.Effect<Listing, Failure> = Effect.map(
  run("nft", ["--numeric", "--terse", "list ruleset inet"]),
  readListing
)

export const listElements: Effect.Effect<string, Failure> = run("nft", ["--numeric", `list table ${table}`])

/** One run of nft can list only one set. */
export const listSets = (names: ReadonlyArray<string>): Effect.Effect<string, Failure> =>
  run("/bin/sh", ["-c", `for set; do nft --numeric list set ${table} $set || exit; done`, "sh", ...names])

export const hasNatChain: Effect.Effect<boolean, Failure> = Effect.map(run("nft", ["list", "chains"]), (text) =>
  /^\s*type nat hook/m.test(text)
)

/** The family and name of each chosen table, with its text less the counters' values. */
export const listTables = (
  isChosen: (family: string, name: string) => boolean
): Effect.Effect<Array<readonly [table: string, text: string]>, Failure> =>
  Effect.flatMap(run("nft", ["list", "tables"]), (text) =>
    Effect.forEach(
      [...text.matchAll(/^table (\w+) (\S+)$/gm)].filter(([, family = "", name = ""]) => isChosen(family, name)),
      ([line, family, name]) =>
        Effect.map(run("nft", ["--stateless", `list ${line}`]), (listed) => [`${family} ${name}`, listed] as const)
    )
  )
