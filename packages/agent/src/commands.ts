import { Console, Effect, type Scope } from "effect"
import { readFile, rm } from "node:fs/promises"
import { Agent, type Pace } from "./Agent.js"
import { fetchPolicy } from "./client.js"
import { ask, hold, type Request } from "./control.js"
import { applyState, modeOf, presentRulesetOf } from "./Enforcer.js"
import { attempt, Failure } from "./Failure.js"
import { removeFirewallCopy, restoreFirewall } from "./host-firewall/restore.js"
import { applyCustomRules } from "./iptables/CustomRules.js"
import { namesFileIn } from "./names/saved-names.js"
import { listTable, requireNft } from "./nft.js"
import { Policy, read } from "./protocol.js"
import { render } from "./ruleset.js"
import { backlogFileIn } from "./saved-backlog.js"
import { removeLinks } from "./secure-connect/SecureConnect.js"
import { loadState, type PairedState, requireState, saveState, type State, unpairedState } from "./state.js"

type Output = Effect.Effect<string, Failure>

const unpaired = "This host was unpaired."

const unpairedIn = (state: State): string =>
  state.status === "unpaired" && state.quarantine !== null
    ? `${unpaired} It stays quarantined until it pairs again and is released.`
    : unpaired

const quarantined = "quarantined, until it is released on the server"

const namesShown = 20

const namesOf = (agent: Agent): Array<readonly [string, string]> => {
  const lines = agent.names.describe()
  const more = lines.length > namesShown ? [`and ${lines.length - namesShown} more`] : []
  return [...lines.slice(0, namesShown), ...more].map((line, index) => [index === 0 ? "Names" : "", line])
}

const statusOf = (state: PairedState, more: ReadonlyArray<readonly [string, string]>): string =>
  [
    ["Server", state.server.url] as const,
    ["Workload", state.workload] as const,
    ["Mode", modeOf(state)] as const,
    ...(state.policy?.quarantined ? [["State", quarantined] as const] : []),
    ["Policy", state.policy?.digest ?? "none"] as const,
    ...more
  ]
    .map(([name, value]) => `${name.padEnd(10)}${value}`)
    .join("\n")

const handle = (agent: Agent, request: Request): Output =>
  request === "status"
    ? Effect.map(agent.faults(), ({ faults }) =>
        statusOf(agent.enforcer.state, [
          ["Agent", "running"],
          ["Contact", agent.contact],
          ...namesOf(agent),
          ...agent.secureConnect.describe().map((line) => ["IPsec", line] as const),
          ...faults.map(({ type, message }) => ["Fault", `${type}: ${message}`] as const)
        ])
      )
    : agent[request]()

/** Takes the folder over, for a command that changes the firewall. */
const takeOver = (folder: string) =>
  Effect.gen(function* () {
    yield* requireNft
    yield* requireState(folder)
    const serve = yield* hold(folder)
    return { serve, state: yield* loadState(folder) }
  })

const stopSignal = Effect.async<void>((resume) => {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => resume(Effect.void))
})

/** For work on rules outside the agent's table, whose failure must not keep the rest from being done. */
const orRemark = (work: Effect.Effect<void, Failure>): Effect.Effect<string> =>
  Effect.match(work, { onSuccess: () => "", onFailure: ({ message }) => `\n${message}` })

/** Puts a state in force, and gives what is to be said of its custom rules. */
const applyWhole = (folder: string, state: State): Output =>
  Effect.zipRight(applyState(state), orRemark(applyCustomRules(folder, state)))

export const run = (folder: string, pace: Pace, allowsIptables: boolean): Effect.Effect<string, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const { serve, state } = yield* takeOver(folder)
    if (state.status === "unpaired") return unpairedIn(state) + (yield* applyWhole(folder, state))
    const end = yield* Effect.scoped(
      Effect.gen(function* () {
        const agent = yield* Agent.open(folder, state, allowsIptables)
        serve((request) => handle(agent, request))
        const orders = yield* Effect.raceFirst(agent.run(pace), Effect.as(stopSignal, null))
        return orders ? { orders, paired: agent.enforcer.state } : yield* Effect.as(agent.leave(), null)
      })
    )
    if (end === null) return "Stopped. The rules stay in force."
    serve(() => new Failure({ message: unpaired }))
    // The credentials go last, so that after a failure the next run is given the same orders.
    yield* removeLinks(folder)
    const last = unpairedState(end.paired, end.orders)
    // The host's own firewall is back before the agent's table goes.
    const ofFirewall = yield* orRemark(restoreFirewall(folder, end.paired, end.orders))
    const ofCustomRules = yield* applyWhole(folder, last)
    yield* saveState(folder, last)
    if (ofFirewall === "" && !end.orders.quarantined) yield* removeFirewallCopy(folder)
    for (const path of [backlogFileIn(folder), namesFileIn(folder)]) {
      yield* attempt(`remove ${path}`, () => rm(path, { force: true }))
    }
    return unpairedIn(last) + ofFirewall + ofCustomRules
  })

export const apply = (folder: string): Effect.Effect<string, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const { state } = yield* takeOver(folder)
    const remark = yield* applyWhole(folder, state)
    return (state.status === "paired" ? `Applied the saved state: ${modeOf(state)}.` : unpairedIn(state)) + remark
  })

/** Takes all that the agent has put in the kernel out again. */
export const removeRules = (folder: string): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    yield* hold(folder)
    yield* removeLinks(folder)
    const nothing: State = { status: "unpaired", portsLeftOpen: null, quarantine: null }
    yield* applyState(nothing)
    yield* applyCustomRules(folder, nothing)
  }).pipe(Effect.scoped)

export const changeSuspension = (
  folder: string,
  request: "suspend" | "unsuspend"
): Effect.Effect<string, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    yield* requireState(folder)
    const answer = yield* ask(folder, request)
    if (answer !== null) return answer
    const { state } = yield* takeOver(folder)
    if (state.status === "unpaired") return yield* new Failure({ message: unpaired })
    return yield* (yield* Agent.open(folder, state))[request]()
  })

export const status = (folder: string): Output =>
  Effect.gen(function* () {
    yield* requireState(folder)
    const answer = yield* ask(folder, "status")
    if (answer !== null) return answer
    const state = yield* loadState(folder)
    if (state.status === "unpaired") return unpairedIn(state)
    const { ruleCount } = yield* listTable
    return statusOf(state, [["Agent", `not running, with ${ruleCount} rules in the kernel`]])
  })

export const renderFile = (file: string): Output =>
  attempt(`read ${file}`, () => readFile(file)).pipe(
    Effect.flatMap((bytes) => read(Policy, file, new TextDecoder().decode(bytes))),
    Effect.map((policy) => render(policy, { addresses: [], port: 443 }).text)
  )

/** The ruleset for the server's present policy, or for the saved one when the server does not give it. */
export const renderCurrent = (folder: string): Output =>
  Effect.gen(function* () {
    yield* requireState(folder)
    let state = yield* loadState(folder)
    if (state.status === "paired") {
      const saved = state.policy
      const policy = yield* fetchPolicy(state).pipe(
        Effect.flatMap((offer) => offer.policy),
        Effect.catchAll(({ message }) =>
          saved === null
            ? new Failure({ message })
            : Effect.as(Console.error(`${message}. This is the saved policy.`), saved)
        )
      )
      state = { ...state, policy }
    }
    return (yield* presentRulesetOf(state))?.text ?? ""
  })
