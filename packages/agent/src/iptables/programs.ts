// Running iptables, and reading what it lists.
import { Effect } from "effect"
import { execFile } from "node:child_process"
import type { Family } from "../addresses.js"
import { Failure } from "../Failure.js"

/** The program that the host's administrator has chosen, which writes either to nftables or to the legacy tables. */
export const programs: Readonly<Record<Family, string>> = { 4: "iptables", 6: "ip6tables" }

const options = { env: { ...process.env, LC_ALL: "C" }, maxBuffer: 2 ** 28, timeout: 20_000 }

/** Gives the program's output, or null if it is not installed. */
const run = (program: string, args: ReadonlyArray<string>, input = ""): Effect.Effect<string | null, Failure> =>
  Effect.async<string | null, Failure>((resume) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (error === null || error.code === "ENOENT") return resume(Effect.succeed(error ? null : stdout))
      const said = stderr
        .replace(/^(Try `|# Warning).*/gm, "")
        .replace(/\s+/g, " ")
        .trim()
      resume(Effect.fail(new Failure({ message: said || `${program} failed: ${error.signal ?? error.code}` })))
    })
      .stdin?.on("error", () => {})
      .end(input)
  }).pipe(Effect.uninterruptible)

/** The program's release and kind, such as `v1.8.9 (nf_tables)`, or null if it is not installed. */
export const versionOf = (program: string): Effect.Effect<string | null> =>
  Effect.orElseSucceed(run(`${program}-restore`, ["--version"]), () => null)

export const isInstalled = (program: string): Effect.Effect<boolean> =>
  Effect.map(versionOf(program), (version) => version !== null)

/** The commands for each table. */
export type Script = ReadonlyArray<readonly [table: string, commands: ReadonlyArray<string>]>

export const linesOf = (script: Script): Array<string> =>
  script.flatMap(([table, commands]) => (commands.length === 0 ? [] : [`*${table}`, ...commands, "COMMIT"]))

/** Changes only what the commands name. Each table is a transaction, and the first that fails ends the script. */
export const restore = (program: string, script: Script): Effect.Effect<string, Failure> => {
  const lines = linesOf(script)
  if (lines.length === 0) return Effect.succeed("")
  return Effect.flatMap(run(`${program}-restore`, ["--noflush", "--wait=5"], `${lines.join("\n")}\n`), (said) =>
    said === null ? new Failure({ message: `Cannot find ${program}-restore` }) : Effect.succeed(said)
  )
}

export interface ListedChain {
  readonly table: string
  readonly name: string
  /** Null but for a built-in chain. */
  readonly policy: string | null
  /** Each without the `-A` and the chain's name. */
  readonly rules: ReadonlyArray<string>
}

export interface Listed {
  readonly chains: ReadonlyArray<ListedChain>
  /** The tables to which somebody has added with nft what iptables cannot read. It lists none of their chains. */
  readonly unreadable: ReadonlyArray<string>
}

/** Every chain of every table. A program that is not installed has none. */
export const listChains = (program: string): Effect.Effect<Listed, Failure> =>
  Effect.map(run(`${program}-save`, []), (text) => {
    const chains = new Map<string, ListedChain & { readonly rules: Array<string> }>()
    let table = ""
    for (const line of text?.split("\n") ?? []) {
      const [first = "", second = "", ...rest] = line.split(" ")
      const name = first.slice(1)
      if (first.startsWith("*")) table = name
      else if (first === "-A") chains.get(`${table} ${second}`)?.rules.push(rest.join(" "))
      else if (first.startsWith(":")) {
        chains.set(`${table} ${name}`, { table, name, policy: second === "-" ? null : second, rules: [] })
      }
    }
    const unreadable = Array.from(text?.matchAll(/^# Table `(\w+)' is incompatible/gm) ?? [], ([, name = ""]) => name)
    return { chains: [...chains.values()], unreadable }
  })
