import { Effect, Schema } from "effect"
import { existsSync } from "node:fs"
import { chmod, mkdir, open, readdir, readFile, rename, stat } from "node:fs/promises"
import { join } from "node:path"
import { Address } from "./addresses.js"
import { attempt, Failure } from "./Failure.js"
import { Policy, Port, read, write } from "./protocol.js"
import { noRules, render, renderUnpaired, type Ruleset } from "./ruleset.js"

const PairedState = Schema.Struct({
  status: Schema.Literal("paired"),
  server: Schema.Struct({
    url: Schema.String.pipe(Schema.filter((url) => URL.canParse(url) || "must be a URL")),
    /** PEM certificates, or null to trust the public authorities. */
    ca: Schema.NullOr(Schema.String),
    /** What the server's name last resolved to. The agent connects to no other, and the ruleset exempts these. */
    addresses: Schema.Array(Address)
  }),
  workload: Schema.String,
  credentials: Schema.String,
  /** The last policy that nft accepted. */
  policy: Schema.NullOr(Policy),
  /** The host was suspended from its own command line, and the server's policy does not yet say so. */
  isSuspendedLocally: Schema.Boolean
})
export type PairedState = typeof PairedState.Type

/** All that the agent keeps across a reboot. */
const State = Schema.Union(
  PairedState,
  Schema.Struct({ status: Schema.Literal("unpaired"), portsLeftOpen: Schema.NullOr(Schema.Array(Port)) })
)
export type State = typeof State.Type

const portOf = (url: string): number => Number(new URL(url).port || 443)

/** The ruleset that a state calls for, or null before the first policy. */
export const rulesetOf = (state: State): Ruleset | null => {
  if (state.status === "unpaired") return renderUnpaired(state.portsLeftOpen)
  if (state.isSuspendedLocally) return noRules
  return state.policy && render(state.policy, { addresses: state.server.addresses, port: portOf(state.server.url) })
}

const fileIn = (folder: string): string => join(folder, "state.json")

export const hasState = (folder: string): boolean => existsSync(fileIn(folder))

/** The folder holds the credentials, the policy for the next boot and the way to suspend, so it must be root's alone. */
const requirePrivate = (folder: string): Effect.Effect<void, Failure> =>
  Effect.flatMap(
    attempt(`read ${folder}`, () => stat(folder)),
    ({ uid, mode }) =>
      uid === 0 && (mode & 0o077) === 0
        ? Effect.void
        : new Failure({ message: `${folder} must belong to root and have mode 700` })
  )

export const makeFolder = (folder: string): Effect.Effect<void, Failure> =>
  attempt(`make ${folder}`, async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    if ((await readdir(folder)).length === 0) await chmod(folder, 0o700)
  }).pipe(Effect.zipRight(requirePrivate(folder)))

export const requireState = (folder: string): Effect.Effect<void, Failure> =>
  hasState(folder)
    ? requirePrivate(folder)
    : new Failure({ message: `This host is not paired: ${folder} holds no state. Run firebreak-agent pair` })

export const loadState = (folder: string): Effect.Effect<State, Failure> =>
  attempt(`read ${fileIn(folder)}`, () => readFile(fileIn(folder), "utf8")).pipe(
    Effect.flatMap((json) => read(State, fileIn(folder), json))
  )

const flush = async (path: string, content?: string): Promise<void> => {
  const handle = await open(path, content === undefined ? "r" : "w", 0o600)
  try {
    if (content !== undefined) await handle.writeFile(content)
    await handle.sync()
  } finally {
    await handle.close()
  }
}

/** A power cut leaves the old state or the new one, and never a part. */
export const saveState = (folder: string, state: State): Effect.Effect<void, Failure> =>
  attempt(`write ${fileIn(folder)}`, async () => {
    const partial = `${fileIn(folder)}.partial`
    await flush(partial, write(state))
    await rename(partial, fileIn(folder))
    await flush(folder)
  })
