import { Effect, Schema } from "effect"
import { existsSync } from "node:fs"
import { chmod, mkdir, readdir, readFile, stat } from "node:fs/promises"
import { join } from "node:path"
import { Address } from "./addresses.js"
import { attempt, Failure } from "./Failure.js"
import { replaceFile } from "./files.js"
import { hasEverySet, type Orders, orElse, Policy, Port, read, write } from "./protocol.js"
import { bareQuarantine } from "./rules/quarantine.js"
import { render, renderUnpaired } from "./ruleset.js"
import { isLong, loadSet, removeSetsBut, SavedSet, saveSet } from "./saved-sets.js"
import type { Surroundings } from "./surroundings.js"
import { noRules, type Ruleset } from "./table.js"

const Server = Schema.Struct({
  url: Schema.String.pipe(Schema.filter((url) => URL.canParse(url) || "must be a URL")),
  /** PEM certificates, or null to trust the public authorities. */
  ca: Schema.NullOr(Schema.String),
  /** What the server's name last resolved to. The agent connects to no other, and the ruleset exempts these. */
  addresses: Schema.Array(Address)
})

const PairedState = Schema.Struct({
  status: Schema.Literal("paired"),
  server: Server,
  /** The region from which the agent was told to move, and to which it goes back if this one is lost. */
  formerServer: orElse(Schema.NullOr(Server), null),
  workload: Schema.String,
  credentials: Schema.String,
  /** The last policy that nft accepted. On disk it lacks its long address sets. */
  policy: Schema.NullOr(Policy.from),
  /** The host was suspended from its own command line, and the server's policy does not yet say so. */
  isSuspendedLocally: Schema.Boolean,
  /** Connections that release 0.1.0 left open are not cut. Only a state which that release saved lacks the field. */
  sparesOlderConnections: orElse(Schema.Boolean, true)
})
export type PairedState = typeof PairedState.Type

/** All that the agent keeps across a reboot. */
const State = Schema.Union(
  PairedState,
  Schema.Struct({
    status: Schema.Literal("unpaired"),
    portsLeftOpen: Schema.NullOr(Schema.Array(Port)),
    /** A host that was unpaired in quarantine stays in it, and can reach only this server, to pair again. */
    quarantine: orElse(Schema.NullOr(Schema.Struct({ server: Server, policy: Policy })), null)
  })
)
export type State = typeof State.Type

export const portOf = (url: string): number => Number(new URL(url).port || 443)

export type Enforced = Pick<PairedState, "server" | "policy"> &
  Partial<Pick<PairedState, "isSuspendedLocally" | "sparesOlderConnections">>

/** The server and the policy whose rules a state keeps in force, if it has any. */
export const enforcedBy = (state: State): Enforced | null => (state.status === "paired" ? state : state.quarantine)

/** The same state, with rules that exempt another server. */
export const withServer = (state: State, server: PairedState["server"]): State =>
  state.status === "paired"
    ? { ...state, server }
    : { ...state, quarantine: state.quarantine && { ...state.quarantine, server } }

/** The ruleset that a state calls for, or null before the first policy. */
export const rulesetOf = (state: State, host?: Surroundings): Ruleset | null => {
  const enforced = enforcedBy(state)
  if (enforced === null) return renderUnpaired(state.status === "unpaired" ? state.portsLeftOpen : null)
  const { server, policy, isSuspendedLocally, sparesOlderConnections } = enforced
  if (isSuspendedLocally && !policy?.quarantined) return noRules
  return (
    policy && render(policy, { addresses: server.addresses, port: portOf(server.url) }, host, sparesOlderConnections)
  )
}

/** What is left of a state when the server has unpaired the host. Nobody would collect the flows of its quarantine. */
export const unpairedState = ({ server, policy }: PairedState, { portsLeftOpen, quarantined }: Orders): State => ({
  status: "unpaired",
  portsLeftOpen,
  quarantine: quarantined
    ? { server, policy: policy?.quarantined ? { ...policy, visibilityLevel: "flow_off" } : bareQuarantine }
    : null
})

/** Where the units keep the state. */
export const defaultFolder = "/var/lib/firebreak-agent"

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

const LongSets = Schema.Struct({ longSets: orElse(Schema.Array(SavedSet), []) })

export const loadState = (folder: string): Effect.Effect<State, Failure> =>
  Effect.gen(function* () {
    const json = yield* attempt(`read ${fileIn(folder)}`, () => readFile(fileIn(folder), "utf8"))
    const state = yield* read(State, fileIn(folder), json)
    if (state.status === "unpaired" || state.policy === null) return state
    const { longSets } = yield* read(LongSets, fileIn(folder), json)
    const long = yield* Effect.forEach(longSets, (saved) => loadSet(folder, saved))
    const policy = { ...state.policy, addressSets: [...state.policy.addressSets, ...long] }
    const problem = hasEverySet(policy, policy.addressSets)
    if (problem !== true) return yield* new Failure({ message: `Cannot read ${fileIn(folder)}: ${problem}` })
    return { ...state, policy }
  })

/** A power cut leaves the old state or the new one, and never a part. */
export const saveState = (folder: string, state: State): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const policy = state.status === "paired" ? state.policy : null
    const longSets = yield* Effect.forEach(policy?.addressSets.filter(isLong) ?? [], (set) => saveSet(folder, set))
    const addressSets = policy?.addressSets.filter((set) => !isLong(set))
    yield* replaceFile(
      fileIn(folder),
      write(policy === null ? state : { ...state, policy: { ...policy, addressSets }, longSets })
    )
    yield* removeSetsBut(folder, longSets)
  })
