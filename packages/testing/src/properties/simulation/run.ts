import type { Catalog } from "@firebreak/core/ports"
import { RequestFailed } from "@firebreak/http"
import { Predicate } from "effect"
import { checkAgents, checkState, demand, Violation } from "./checks.js"
import { Cluster } from "./Cluster.js"
import { type Action, type Command, type Fault, opening } from "./commands.js"
import { Driver } from "./Driver.js"
import { applies, initial, isPaired, type State, step, unanswered, unstored } from "./model.js"

/** What a caller learns. After `failed` it cannot tell whether the command had its effect. */
type Outcome = "accepted" | "refused" | "failed"

// prettier-ignore
const refusals = ["InvalidInput", "NotFound", "UnknownReference", "Duplicate", "InUse", "AlreadyDeleted", "IllegalState", "MissingDependencies"]

/** No agent's command is one that may be refused, so any other error is a failure of the run. */
const outcomeOf = (error: unknown): Outcome => {
  if (error instanceof RequestFailed && error.status === 503) return "failed"
  if (error instanceof TypeError && error.message === "fetch failed") return "failed"
  if (Predicate.isTagged(error, "StorageError")) return "failed"
  if (refusals.some((tag) => Predicate.isTagged(error, tag))) return "refused"
  throw error
}

/** An engine must hide the other faults from its callers. */
const visibleFaults = new Set<Fault | undefined>(["commit_failed", "commit_in_doubt", "reply_lost"])

const makesRecords = new Set<Command["type"]>(["write", "restore", "createLabel", "createHost", "pair"])

export interface RunOptions {
  /** Ids and secrets follow from it. */
  readonly seed: number
  /** Comes between each engine and the store's catalog, as a cache or a proxy of your own would. */
  readonly catalog?: ((catalog: Catalog["Type"]) => Catalog["Type"]) | undefined
  /** Is told of each thing that the run comes upon. */
  readonly count?: (what: string) => void
}

class Run {
  private state: State = initial

  constructor(
    private readonly cluster: Cluster,
    private readonly driver: Driver,
    private readonly count: (what: string) => void
  ) {}

  async act(action: Action): Promise<Outcome | "skipped"> {
    const { command, fault, on } = action
    const before = this.state
    if (!applies(before, command)) return "skipped"
    const after = step(before, command)
    const [outcome, reason] = await this.driver.perform(before, action).then(
      () => ["accepted", ""] as const,
      (error: unknown) => [outcomeOf(error), ` (${String(error)})`] as const
    )
    const expected =
      after === null ? "refused" : outcome === "failed" && visibleFaults.has(fault) ? outcome : "accepted"
    if (outcome !== expected)
      throw new Violation(
        `Only what the model allows is accepted: the command was ${outcome}${reason}, and should be ${expected}`
      )

    if (fault === "commit_failed" && (outcome === "failed" || command.type === "wait")) {
      this.state = unstored(before, command)
    } else if (after !== null) {
      this.state = outcome === "failed" ? unanswered(after, command) : after
      if (makesRecords.has(command.type)) await this.driver.learnIds(this.cluster.engine(on))
    }
    return outcome
  }

  /** The engine that did not get the last command is read first, since it is the one that is behind. */
  async check(last: Action["on"]): Promise<void> {
    const on = last === 0 ? 1 : 0
    const { cluster, driver } = this
    demand("Background work has no defect", "defects", cluster.defects, [])
    await checkState(this.state, cluster.engine(on), cluster.engine(last))

    const hosts = [...this.state.hosts]
    for (const [name, host] of hosts) {
      this.count(`host ${isPaired(host) ? host.contact.status : host.lifecycle}`)
      const former = host.lifecycle === "unpaired" && driver.agents.get(name)
      if (!former) continue
      demand("An unpaired agent is told so", name, (await former.heartbeat()).status, "uninstalled")
      driver.agents.delete(name)
    }

    // A host that comes back changes its peers' policy, so those go first, and then once more with the rest.
    const running = hosts.filter(([, { agent }]) => agent === "running")
    for (const [host] of [...running.filter(([, { contact }]) => contact.status !== "online"), ...running]) {
      await this.act({ command: { type: "agent", host, does: "sync" }, on, endsStep: false })
    }
    const synced = [...driver.agents].filter(([name]) => this.state.hosts.get(name)?.agent === "running")
    for (const verdict of await checkAgents(cluster.engine(last), new Map(synced))) this.count(`verdict ${verdict}`)
  }
}

export interface Failure {
  readonly error: unknown
  /** The actions up to the one after which it showed. */
  readonly actions: ReadonlyArray<Action>
}

/** Carries the actions out on a new cluster. The same actions always give the same result. */
export const run = async (actions: ReadonlyArray<Action>, options: RunOptions): Promise<Failure | null> => {
  const { seed, catalog = (given) => given, count = () => {} } = options
  const cluster = new Cluster(seed, catalog)
  let done = 0
  try {
    const current = new Run(cluster, await Driver.start(cluster), count)
    for (const action of opening) {
      await current.act(action)
      if (action.endsStep) await current.check(action.on)
    }
    for (const action of actions) {
      done++
      const outcome = await current.act(action)
      count(`${action.command.type} ${outcome}`)
      if (action.fault && outcome !== "skipped") count(`${action.fault} ${outcome}`)
      if (action.endsStep || done === actions.length) await current.check(action.on)
    }
    return null
  } catch (error) {
    return { error, actions: actions.slice(0, done) }
  } finally {
    await cluster.close()
  }
}
