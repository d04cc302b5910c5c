import type { Fault } from "@firebreak/core/internal"
import { Clock, Effect } from "effect"
import type { Address } from "./addresses.js"
import { Backlog, type Flow } from "./Backlog.js"
import type { Offer } from "./client.js"
import { Failure } from "./Failure.js"
import { Firewall } from "./Firewall.js"
import { gapsIn } from "./gaps.js"
import { type NameSource, noNames } from "./name-sets.js"
import { endsSparing } from "./rules/older.js"
import { hasStateless } from "./rules/stateless.js"
import { enforcedBy, type PairedState, rulesetOf, saveState, type State } from "./state.js"
import { asHostsOwn, readSurroundings, type Surroundings, unknownSurroundings } from "./surroundings.js"
import type { Ruleset } from "./table.js"
import { Troubles } from "./Troubles.js"

/** A repair takes a moment, so its fault is kept long enough for somebody to see it. */
const tamperingShownMillis = 15 * 60_000

/** Rules that know less of the host only judge more of its traffic, so a failure to read it stops nothing. */
const surroundingsFor = (state: State, before: Surroundings): Effect.Effect<Surroundings> => {
  const policy = enforcedBy(state)?.policy
  return readSurroundings(before, policy ? hasStateless(policy) : false).pipe(
    Effect.catchAll(({ message }) => Effect.as(Effect.logWarning(message), before))
  )
}

/** The ruleset that a state calls for on this host as it is now. */
export const presentRulesetOf = (state: State): Effect.Effect<Ruleset | null> =>
  Effect.map(surroundingsFor(state, unknownSurroundings), (host) => rulesetOf(state, host))

/** Puts a state in force once, for a command that then ends. */
export const applyState = (state: State): Effect.Effect<void, Failure> =>
  Effect.flatMap(presentRulesetOf(state), (ruleset) =>
    ruleset ? new Firewall(null, noNames).apply(ruleset) : Effect.void
  )

/** Keeps the kernel and the saved state in step with the newest policy that can be applied. It needs no server. */
export class Enforcer {
  readonly backlog = new Backlog()
  private readonly firewall: Firewall
  private readonly turn = Effect.unsafeMakeSemaphore(1)
  private ruleCount = 0
  private host = unknownSurroundings
  private saved: PairedState
  /** The newest policy from the server, for as long as it is not in force. */
  private pending: Offer | null = null
  private tampering: { readonly atMillis: number; isReported: boolean } | null = null
  private readonly troubles = new Troubles<"offer" | "table" | "disk">()

  constructor(
    private readonly folder: string,
    private current: PairedState,
    readonly names: NameSource = noNames
  ) {
    this.saved = current
    this.firewall = new Firewall(
      {
        onFlows: (flows) => this.note(flows.map((flow) => asHostsOwn(flow, this.host))),
        onGap: (reason, sinceMillis) =>
          Effect.flatMap(Clock.currentTimeMillis, (now) => {
            this.backlog.addGap({
              since: new Date(sinceMillis).toISOString(),
              until: new Date(now).toISOString(),
              reason
            })
            return reason === "set_full"
              ? Effect.logWarning("A set of flows was full, so some went unreported")
              : Effect.void
          }),
        onTampering: Effect.flatMap(Clock.currentTimeMillis, (atMillis) => {
          this.tampering = { atMillis, isReported: false }
          return Effect.logError("Something else changed the agent's table. Putting it back")
        })
      },
      names
    )
  }

  get state(): PairedState {
    return this.current
  }

  /** The digest of the newest policy from the server, whether or not it could be applied. */
  get knownDigest(): string | null {
    return this.pending?.digest ?? this.current.policy?.digest ?? null
  }

  /** What the kernel holds, or null while that is not a policy of the server's. */
  get applied(): { readonly digest: string; readonly ruleCount: number } | null {
    const { policy, isSuspendedLocally } = this.current
    if (policy === null || isSuspendedLocally || this.troubles.has("table")) return null
    return { digest: policy.digest, ruleCount: this.ruleCount }
  }

  note(flows: ReadonlyArray<Flow>): Effect.Effect<void> {
    return Effect.flatMap(Clock.currentTimeMillis, (now) => {
      const lost = this.backlog.add(flows, new Date(now).toISOString())
      return lost === 0 ? Effect.void : Effect.logWarning(`The backlog is full, so ${lost} flows were lost`)
    })
  }

  /** Collects flows, repairs the table, and tries again whatever has failed. */
  check(): Effect.Effect<void> {
    return this.inTurn(this.settle())
  }

  /** Repairs the table as soon as something else changes it. */
  watch(): Effect.Effect<never> {
    const doubt = Effect.unsafeMakeLatch()
    const repair = Effect.suspend(() => this.troubles.track("table", this.enforce(this.current, "repair")))
    // The pause keeps a program that undoes every repair from making both spin.
    const repairs = Effect.all([
      doubt.await,
      doubt.close,
      this.inTurn(Effect.asVoid(repair)),
      Effect.sleep("100 millis")
    ])
    return Effect.raceFirst(
      this.firewall.watch(() => doubt.unsafeOpen()),
      Effect.forever(repairs)
    )
  }

  take(offer: Offer): Effect.Effect<void> {
    return this.inTurn(
      Effect.suspend(() => {
        this.pending = offer
        return this.settle()
      })
    )
  }

  suspendLocally(isSuspendedLocally: boolean): Effect.Effect<void, Failure> {
    return this.inTurn(
      Effect.suspend(() => {
        if (!isSuspendedLocally) return this.moveTo({ ...this.current, isSuspendedLocally })
        return this.current.policy?.quarantined
          ? new Failure({ message: "This host is quarantined, and cannot be suspended until the server releases it" })
          : this.moveTo({ ...this.current, isSuspendedLocally, sparesOlderConnections: false })
      })
    )
  }

  useServer(server: PairedState["server"], formerServer: PairedState["formerServer"]): Effect.Effect<void, Failure> {
    return this.inTurn(Effect.suspend(() => this.moveTo({ ...this.current, server, formerServer })))
  }

  /** The addresses are those of `url`, which the agent may have left while it looked them up. */
  followServer(addresses: ReadonlyArray<Address>, url = this.current.server.url): Effect.Effect<void, Failure> {
    return this.inTurn(
      Effect.suspend(() => {
        const { server } = this.current
        if (url !== server.url || addresses.join() === server.addresses.join()) return Effect.void
        return this.moveTo({ ...this.current, server: { ...server, addresses } })
      })
    )
  }

  /** Unlike other changes, this one fails unless it is saved, since the server is told that it has been. */
  trust(ca: string): Effect.Effect<void, Failure> {
    return this.inTurn(
      Effect.suspend(() => {
        const next = { ...this.current, server: { ...this.current.server, ca } }
        return Effect.map(saveState(this.folder, next), () => void (this.current = this.saved = next))
      })
    )
  }

  /** All that is wrong now, and what to call once the server has heard it. */
  faults(): Effect.Effect<{ readonly faults: Array<Fault>; readonly onReported: () => void }> {
    return Effect.gen(this, function* () {
      const now = yield* Clock.currentTimeMillis
      const { tampering, troubles, current } = this
      const faults: Array<Fault> = []
      for (const [source, message] of troubles)
        faults.push({ type: source === "disk" ? "other" : "policy_failed", message })
      if (tampering !== null && (!tampering.isReported || now < tampering.atMillis + tamperingShownMillis)) {
        faults.push({ type: "tampering", message: "Something else changed the agent's nftables table" })
      }
      if (current.policy !== null) faults.push(...gapsIn(current.policy))
      return { faults, onReported: () => void (tampering && (tampering.isReported = true)) }
    })
  }

  /** A shutdown waits for the turn to end, so that the kernel and the saved state are left in step. */
  private inTurn<E>(work: Effect.Effect<void, E>): Effect.Effect<void, E> {
    return this.turn.withPermits(1)(Effect.uninterruptible(work))
  }

  private settle(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      if (this.pending !== null && (yield* this.troubles.track("offer", this.adopt(this.pending)))) return
      yield* this.troubles.track("table", this.enforce(this.current, "check"))
      yield* this.save()
    })
  }

  private adopt(offer: Offer): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const policy = yield* offer.policy
      const before = this.current
      // Once the server knows of a local suspension, it is the server's to end. Quarantine ends it too.
      const isSuspendedLocally = before.isSuspendedLocally && !policy.suspended && !policy.quarantined
      const sparesOlderConnections = before.sparesOlderConnections && before.policy !== null && !endsSparing(policy)
      yield* this.names.prepare(policy)
      yield* this.moveTo({ ...before, policy, isSuspendedLocally, sparesOlderConnections })
      this.pending = null
      yield* Effect.logInfo(`Policy ${policy.digest.slice(0, 12)}: ${modeOf(this.current)}`)
    })
  }

  private moveTo(next: PairedState): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      yield* this.enforce(next, "apply")
      this.current = next
      this.troubles.delete("table")
      yield* this.save()
    })
  }

  private enforce(state: PairedState, how: "apply" | "repair" | "check"): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      if (how !== "apply" || this.needsFreshSurroundings(state)) this.host = yield* surroundingsFor(state, this.host)
      const ruleset = rulesetOf(state, this.host)
      if (ruleset === null) return
      yield* this.firewall[how](ruleset)
      this.ruleCount = ruleset.ruleCount
    })
  }

  /** What the last check found will do, unless connection tracking is about to begin or a rule is stateless. */
  private needsFreshSurroundings({ policy }: PairedState): boolean {
    const wasTracking = ["visibility_only", "selective", "full"].includes(modeOf(this.current))
    return this.host === unknownSurroundings || !wasTracking || (policy !== null && hasStateless(policy))
  }

  /** A state that cannot be saved is still enforced. */
  private save(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const state = this.current
      if (state !== this.saved && (yield* this.troubles.track("disk", saveState(this.folder, state))))
        this.saved = state
    })
  }
}

export const modeOf = ({ policy, isSuspendedLocally }: PairedState): string =>
  isSuspendedLocally || policy?.suspended ? "suspended" : (policy?.enforcementMode ?? "no policy yet")
