import type { Fault } from "@firebreak/core/internal"
import { Clock, Effect, Option, type Scope } from "effect"
import type { Flow } from "./Backlog.js"
import { type Call, sendFlows } from "./client.js"
import { type Connection, flowOf, keyOf, readConnections } from "./connections.js"
import { type Enforcer, modeOf } from "./Enforcer.js"
import { attempt } from "./Failure.js"
import { readContainerSides, readInterfaces } from "./host.js"
import { listTable } from "./nft.js"
import { loadBacklog, saveBacklog } from "./saved-backlog.js"
import { readIfThere } from "./sockets.js"
import type { PairedState } from "./state.js"
import { transmissionOn } from "./transmission.js"
import { Troubles } from "./Troubles.js"

/** A connection that stays open is reported again this often, so that it never drops out of a preview's days. */
const snapshotMillis = 24 * 3_600_000

/** The saved backlog also says until when the agent ran, so it is written this often although nothing happens. */
const saveAnyway = "5 minutes"

const timeNow: Effect.Effect<string> = Effect.map(Clock.currentTimeMillis, (millis) => new Date(millis).toISOString())

/** Whether the state's table notes new connections. */
const isNoting = (state: PairedState): boolean => ["visibility_only", "selective", "full"].includes(modeOf(state))

const isToServer = ({ server }: PairedState, { direction, server: { ip, port } }: Connection): boolean =>
  direction === "outbound" &&
  port === Number(new URL(server.url).port || 443) &&
  server.addresses.some((address) => address === ip)

/** Sees to it that the server hears of every flow once, or else of the gap. */
export class Reporter {
  private isSaved = true
  /** The connections of the last snapshot, and when the next is due although the table notes all new ones. */
  private snapshot = { keys: new Set<string>(), dueMillis: 0 }
  private wasNoting = false
  private readonly changed = Effect.unsafeMakeLatch()
  private readonly saving = Effect.unsafeMakeSemaphore(1)
  private readonly troubles = new Troubles<"disk">()

  private constructor(
    private readonly folder: string,
    private readonly enforcer: Enforcer,
    private readonly bootId: string
  ) {}

  /** Takes up the backlog that an earlier run left, and saves it again when the scope ends. */
  static open(
    folder: string,
    enforcer: Enforcer,
    nameOn: (flow: Flow) => string | undefined
  ): Effect.Effect<Reporter, never, Scope.Scope> {
    return Effect.gen(function* () {
      const bootId = yield* Effect.promise(() => readIfThere("/proc/sys/kernel/random/boot_id"))
      const reporter = new Reporter(folder, enforcer, bootId.trim())
      enforcer.backlog.complete = (flows) => completed(flows, nameOn)
      enforcer.backlog.onChange = () => {
        reporter.isSaved = false
        reporter.changed.unsafeOpen()
      }
      yield* reporter.resume()
      yield* Effect.addFinalizer(() => reporter.save())
      return reporter
    })
  }

  /** Saves the backlog as soon as it changes. */
  keepSaved(): Effect.Effect<never> {
    const untilDue = Effect.orElse(Effect.timeout(this.changed.await, saveAnyway), () =>
      Effect.sync(() => void (this.isSaved = false))
    )
    return Effect.forever(Effect.all([untilDue, this.changed.close, this.save()]))
  }

  /** Collects flows, and reports the open connections if the table has only now begun to note new ones. */
  check(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const { backlog } = this.enforcer
      const [since, until] = [backlog.collectedUntil, yield* timeNow]
      yield* this.enforcer.check()
      if (since !== null && modeOf(this.enforcer.state) === "suspended") {
        backlog.addGap({ since, until, reason: "table_missing" })
      }
      if (since === null) backlog.onChange()
      backlog.collectedUntil = until
      yield* this.followMode()
    })
  }

  followMode(): Effect.Effect<void> {
    return Effect.suspend(() => {
      const wasNoting = this.wasNoting
      this.wasNoting = isNoting(this.enforcer.state)
      return this.wasNoting && !wasNoting ? this.noteOpenConnections("new") : Effect.void
    })
  }

  /** An idle host has nothing but its open connections to report. */
  survey(): Effect.Effect<void> {
    return Effect.flatMap(Clock.currentTimeMillis, (now) => {
      const isDue = modeOf(this.enforcer.state) === "idle" || now >= this.snapshot.dueMillis
      return isDue ? this.noteOpenConnections("all") : Effect.void
    })
  }

  send(): Call<void> {
    return Effect.gen(this, function* () {
      const { backlog } = this.enforcer
      // Flows are saved in their batches before any is sent, or a later run would send them under another id.
      for (let batch = backlog.next(); batch !== null; batch = backlog.next()) {
        yield* this.save()
        const { failures } = yield* sendFlows(this.enforcer.state, batch).pipe(
          // A batch that is refused for what it holds would be refused for ever.
          Effect.catchIf(
            (error) => error._tag === "Refused" && (error.status === 406 || error.status === 413),
            (error) => Effect.succeed({ failures: [error] })
          )
        )
        backlog.settle()
        if (failures[0] !== undefined) yield* Effect.logWarning(`The server refused flows: ${failures[0].message}`)
      }
    })
  }

  faults(): Array<Fault> {
    return Array.from(this.troubles.values(), (message) => ({ type: "other", message }))
  }

  /** A table goes on noting flows while the agent is stopped, so that time is a gap only if the table did not last. */
  private resume(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const { backlog, state } = this.enforcer
      const saved = Option.getOrNull(yield* loadBacklog(this.folder))
      if (saved === null || saved.workload !== state.workload) return
      backlog.restore(saved)
      const hasTable = Effect.match(listTable, { onFailure: () => false, onSuccess: ({ ruleCount }) => ruleCount > 0 })
      const isWhole = saved.bootId === this.bootId && isNoting(state) && (yield* hasTable)
      const [since, until] = [saved.collectedUntil, yield* timeNow]
      backlog.collectedUntil = isWhole ? since : until
      if (!isWhole && since !== null) backlog.addGap({ since, until, reason: "not_running" })
    })
  }

  private noteOpenConnections(which: "all" | "new"): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const connections = yield* attempt("read the open connections", readConnections)
      const { state } = this.enforcer
      const known = which === "new" ? this.snapshot.keys : new Set()
      const dueMillis = (yield* Clock.currentTimeMillis) + snapshotMillis
      this.snapshot = { keys: new Set(connections.map(keyOf)), dueMillis }
      const flows = connections.filter((each) => !known.has(keyOf(each)) && !isToServer(state, each)).map(flowOf)
      // The server works out the verdict of a flow that has none, but an idle host has no policy to be judged by.
      const isIdle = modeOf(state) === "idle"
      yield* this.enforcer.note(isIdle ? flows.map((flow) => ({ ...flow, policyDecision: "unknown" })) : flows)
    }).pipe(Effect.catchAll(({ message }) => Effect.logWarning(message)))
  }

  private save(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      if (this.isSaved) return
      this.isSaved = true
      const { backlog, state } = this.enforcer
      const about = { workload: state.workload, bootId: this.bootId, collectedUntil: backlog.collectedUntil }
      yield* this.troubles.track("disk", saveBacklog(this.folder, { ...about, ...backlog.contents }))
    }).pipe(Effect.uninterruptible, this.saving.withPermits(1))
  }
}

const completed = (flows: ReadonlyArray<Flow>, nameOn: (flow: Flow) => string | undefined): Array<Flow> => {
  const sides = readContainerSides()
  const [transmissionTo, amongContainers] = [transmissionOn(readInterfaces()), transmissionOn(sides)]
  const local = new Set(sides.map(({ address }) => address))
  return flows.flatMap((flow) => {
    const [fqdn, transmission] = [nameOn(flow), transmissionTo(flow.dst.ip)]
    const isLocal = local.has(flow.src.ip) || local.has(flow.dst.ip) || (!transmission && amongContainers(flow.dst.ip))
    return isLocal
      ? []
      : { ...flow, ...(transmission && { transmission }), dst: { ...flow.dst, ...(fqdn && { fqdn }) } }
  })
}
