// Keeps the policy's custom iptables rules in force, apart from the rest of the policy, which never waits for them.
//
// 1. New rules are rehearsed. If iptables rejects one, the former rules stay.
// 2. They are tried only when the server has just answered, and are kept if it answers again with them in force. Otherwise
//    they are undone. After three such failures they are not tried again until they change.
// 3. Only rules that were kept are saved, and every start begins by putting those in force. So a crash or a reboot in a
//    trial undoes it.
// 4. Rules that were kept may cut the server off later. While it is silent, the agent asks it past the rules, and removes
//    them if three times in a row it answers only that way. So an outage of the server lifts nothing.
import type { Capability, Fault } from "@firebreak/core/internal"
import { Effect, Option, Schema } from "effect"
import { existsSync } from "node:fs"
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { attempt, Failure } from "../Failure.js"
import { readSaved, replaceFile } from "../files.js"
import { faultFor } from "../gaps.js"
import { CustomRule, write } from "../protocol.js"
import { portOf, type PairedState, type State } from "../state.js"
import { Troubles } from "../Troubles.js"
import { endRehearsal, install, listingOf, rehearse, type Rules, whileBypassed } from "./chains.js"
import { canReach } from "./probe.js"
import { isInstalled, programs } from "./programs.js"

/** It is written before the first chain is made, and removed after the last, so a host without it has none. */
const fileIn = (folder: string): string => join(folder, "iptables.json")

const Saved = Schema.Struct({
  kept: Schema.Array(CustomRule),
  /** The rules that are on trial, and how many of their trials have begun and not succeeded. */
  doubted: Schema.NullOr(Schema.Struct({ rules: Schema.Array(CustomRule), failures: Schema.Int }))
})
type Saved = typeof Saved.Type

const nothing: Saved = { kept: [], doubted: null }

/** How long each trial waits for the server. A slow one gets more time than it had to answer before the trial. */
const trialSeconds = [3, 5, 10]
const answerSeconds = 5
const mostFailures = trialSeconds.length

/** How many checks pass before iptables is given rejected rules again, or a silent server is asked again. */
const restingChecks = 6

const isSame = (a: unknown, b: unknown): boolean => write(a) === write(b)

/** The rules that a state calls for. It is null while the host applies none, and its policy does not tell which it has. */
const wantedBy = (state: State): Rules | null => {
  if (state.status === "unpaired") return []
  const { policy, isSuspendedLocally } = state
  const isLifted = !policy || isSuspendedLocally || policy.quarantined || policy.enforcementMode === "idle"
  return isLifted ? null : policy.ipTablesRules.filter(({ statements }) => statements !== null)
}

export class CustomRules {
  /** What the kernel holds and how it was listed then, or null if that is not known. */
  private installed: { readonly rules: Rules; readonly listing: string | null } | null = null
  private followed: Rules | null = null
  private isOnTrial = false
  private checksToRest = 0
  private answersOnlyPastRules = 0
  private readonly changed = Effect.unsafeMakeLatch()
  private readonly turn = Effect.unsafeMakeSemaphore(1)
  private readonly troubles = new Troubles<"kept" | "trial">()

  private constructor(
    private readonly folder: string,
    private readonly stateNow: () => State,
    /** Why the host applies no custom rules, or null if it does. */
    private readonly hindrance: string | null,
    private saved: Saved
  ) {}

  /** A command that is not told whether it has leave goes by the last run. */
  static open(
    folder: string,
    stateNow: () => State,
    hasLeave = existsSync(fileIn(folder))
  ): Effect.Effect<CustomRules> {
    return Effect.gen(function* () {
      const saved = Option.getOrElse(yield* readSaved(Saved, fileIn(folder)), () => nothing)
      const hindrance = !hasLeave
        ? "the agent was started without --allow-iptables"
        : (yield* isInstalled(programs[4]))
          ? null
          : "iptables was not installed when the agent started"
      return new CustomRules(folder, stateNow, hindrance, saved)
    })
  }

  get capabilities(): Array<Capability> {
    return this.hindrance === null ? ["ip_tables_rules"] : []
  }

  faults(): Array<Fault> {
    const wanted = wantedBy(this.stateNow()) ?? []
    const why =
      this.hindrance ?? (this.isGivenUp(wanted) ? "they cut the host off from the server and were undone" : null)
    return [
      ...faultFor("unenforced", `Custom iptables rules are not applied, since ${why}`, why === null ? [] : wanted),
      ...Array.from(this.troubles.values(), (message) => ({ type: "unenforced", message }) as const)
    ]
  }

  /** Ends any trial of rules that are no longer wanted, and has `maintain` act at once. */
  notice(): Effect.Effect<void> {
    return Effect.suspend(() => (isSame(wantedBy(this.stateNow()), this.followed) ? Effect.void : this.changed.open))
  }

  /** Puts the kept rules in force, or removes them, as the state says. It needs no server. */
  follow(): Effect.Effect<void, Failure> {
    return this.notice().pipe(
      Effect.zipRight(this.turn.withPermits(1)(this.settle())),
      Effect.flatMap(() => {
        const message = this.troubles.get("kept")
        return message === undefined ? Effect.void : new Failure({ message })
      })
    )
  }

  /** Follows the state, tries new rules, and repairs the chains at each check. */
  maintain(checkSeconds: number, isInTouch: () => boolean): Effect.Effect<never> {
    const check = Effect.gen(this, function* () {
      yield* this.settle()
      const wanted = this.followed
      if (this.hindrance !== null || wanted === null || this.checksToRest-- > 0) return
      const isDue = !isSame(wanted, this.saved.kept) && !this.isGivenUp(wanted)
      if (!isDue && (isInTouch() || this.saved.kept.length === 0)) return
      const advised = ({ message }: Failure) =>
        new Failure({ message: `Custom iptables rules are not applied, and any former ones stay. ${message}` })
      this.checksToRest = restingChecks
      const answers = yield* this.reach(answerSeconds)
      if (answers) this.answersOnlyPastRules = 0
      else yield* this.suspectKept()
      if (!isDue) return
      const untried = new Failure({ message: "They are tried once the server answers a new connection" })
      yield* this.troubles.track("trial", Effect.mapError(answers ? this.tryOut(wanted) : untried, advised))
    })
    return Effect.forever(
      Effect.all([
        this.changed.close,
        Effect.raceFirst(this.turn.withPermits(1)(check), this.changed.await),
        Effect.ignore(Effect.timeout(this.changed.await, `${checkSeconds} seconds`))
      ])
    )
  }

  private failuresOf(rules: Rules): number {
    const { doubted } = this.saved
    return doubted !== null && isSame(doubted.rules, rules) ? doubted.failures : 0
  }

  private isGivenUp(rules: Rules): boolean {
    return !this.isOnTrial && this.failuresOf(rules) >= mostFailures
  }

  private reach(seconds: number): Effect.Effect<boolean> {
    const state = this.stateNow()
    return state.status === "paired" ? canReach(state.server, seconds) : Effect.succeed(false)
  }

  private save(saved: Saved): Effect.Effect<void, Failure> {
    return Effect.map(replaceFile(fileIn(this.folder), write(saved)), () => void (this.saved = saved))
  }

  private settle(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const wanted = wantedBy(this.stateNow())
      if (!isSame(wanted, this.followed)) {
        this.checksToRest = 0
        this.troubles.delete("trial")
      }
      this.followed = wanted
      const { kept, doubted } = this.saved
      if (wanted && doubted && !isSame(wanted, doubted.rules)) yield* Effect.ignore(this.save({ kept, doubted: null }))
      if (!existsSync(fileIn(this.folder)) && !this.installed?.rules.length) return
      const work =
        this.hindrance !== null || wanted?.length === 0 ? this.forget() : this.hold(wanted ? this.saved.kept : [])
      const advised = ({ message }: Failure) =>
        new Failure({ message: `Cannot bring the custom iptables rules up to date. ${message}` })
      yield* this.troubles.track("kept", Effect.mapError(work, advised))
    }).pipe(Effect.uninterruptible)
  }

  private forget(): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      this.saved = nothing
      yield* this.hold([])
      yield* attempt(`remove ${fileIn(this.folder)}`, () => rm(fileIn(this.folder), { force: true }))
    })
  }

  /** Has the kernel hold the rules. If it will not, it holds none, since those that it has may be a trial's. */
  private hold(rules: Rules): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const { installed } = this
      if (installed === null) yield* Effect.ignore(endRehearsal)
      else if (isSame(installed.rules, rules)) {
        if (installed.listing === (yield* listingOf(rules))) return
        yield* Effect.logWarning("Something else changed the agent's iptables chains. Putting them back")
      }
      yield* Effect.tapError(Effect.zipRight(rehearse(rules), this.put(rules)), () => Effect.ignore(this.put([])))
    })
  }

  private put(rules: Rules): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      this.installed = null
      if (!(yield* isInstalled(programs[4]))) {
        return yield* new Failure({ message: `Install iptables again, or reboot and remove ${fileIn(this.folder)}` })
      }
      yield* install(rules)
      this.installed = { rules, listing: yield* listingOf(rules) }
    }).pipe(Effect.uninterruptible)
  }

  private tryOut(rules: Rules): Effect.Effect<void, Failure> {
    const { kept } = this.saved
    const failures = this.failuresOf(rules)
    const trial = Effect.gen(this, function* () {
      this.isOnTrial = true
      // It is counted beforehand, so that a trial which ends in a crash is not repeated for ever.
      yield* this.save({ kept, doubted: { rules, failures: failures + 1 } })
      yield* this.put(rules)
      this.checksToRest = 0
      if (!(yield* this.reach(trialSeconds[failures] ?? answerSeconds))) {
        return yield* Effect.logWarning("The server did not answer under the new custom iptables rules. Undoing them")
      }
      yield* this.save({ kept: rules, doubted: null })
      yield* Effect.logInfo("The custom iptables rules are in force")
    })
    const end = Effect.suspend(() => {
      this.isOnTrial = false
      return this.saved.kept === rules ? Effect.void : Effect.ignore(this.put(kept))
    })
    return this.save({ kept, doubted: { rules, failures } }).pipe(
      Effect.zipRight(rehearse(rules)),
      Effect.zipRight(Effect.ensuring(trial, end))
    )
  }

  /** The server has just failed to answer. Finds out whether the kept rules are the cause. */
  private suspectKept(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const [{ kept }, state] = [this.saved, this.stateNow()]
      if (kept.length === 0 || state.status !== "paired") return
      const answers = yield* Effect.orElseSucceed(
        whileBypassed(kept, endpointOf(state), this.reach(answerSeconds)),
        () => false
      )
      this.answersOnlyPastRules = answers ? this.answersOnlyPastRules + 1 : 0
      if (answers) this.checksToRest = 0
      if (this.answersOnlyPastRules < mostFailures) return
      this.answersOnlyPastRules = 0
      yield* Effect.logError("The custom iptables rules have cut the host off from the server. Removing them")
      this.saved = { kept: [], doubted: { rules: kept, failures: mostFailures } }
      yield* this.settle()
      yield* Effect.catchAll(this.save(this.saved), ({ message }) => Effect.logWarning(message))
    })
  }
}

const endpointOf = ({ server }: PairedState) => ({ addresses: server.addresses, port: portOf(server.url) })

/** Follows a state once, for a command that then ends. */
export const applyCustomRules = (folder: string, state: State): Effect.Effect<void, Failure> =>
  Effect.flatMap(
    CustomRules.open(folder, () => state),
    (rules) => rules.follow()
  )
