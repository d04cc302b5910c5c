// The agent's table in the kernel.
//
// A new ruleset is applied as its difference from the one in force. A table that the agent did not make in this run, or
// that something else has changed, is rebuilt around its sets of flows. Only if that fails is it replaced whole.
//
// A change by something else shows in two ways. The watch hears of it at once. And each check compares a listing of the
// rules with how they were listed when they were applied, and the elements too if the watch may have missed something.
import { Clock, Effect, Option } from "effect"
import type { Flow } from "./Backlog.js"
import { type Change, changeBetween } from "./changes.js"
import type { Failure } from "./Failure.js"
import { hasElementsOf, type Listing, readNoted } from "./listing.js"
import { nameSetPrefix, type NameSource } from "./name-sets.js"
import { listElements, listSets, listTable, transact } from "./nft.js"
import { type Bank, banks, bankSwitch, flowSetsOf, notingSets } from "./rules/verdicts.js"
import { type Part, removal, Ruleset, table, type TableSet } from "./table.js"
import { signature, watchTable } from "./watch.js"

export interface Observer {
  readonly onFlows: (flows: ReadonlyArray<Flow>) => Effect.Effect<void>
  readonly onGap: (reason: "set_full" | "table_missing", sinceMillis: number) => Effect.Effect<void>
  readonly onTampering: Effect.Effect<void>
}

interface Damage {
  readonly sinceMillis: number
  readonly touchesSets: boolean
}

const orWarning = <A>(warning: string, work: Effect.Effect<A, Failure>): Effect.Effect<A | null> =>
  Effect.catchAll(work, ({ message }) => Effect.as(Effect.logWarning(`${warning}. ${message}`), null))

const commit = (commands: string): Effect.Effect<void, Failure> => transact(signature + commands)

const isNoting = ({ sets }: Ruleset): boolean => sets.some(({ name }) => name === bankSwitch)

/** A listed table, of which only the given sets are known to be as they should. */
const asFound = ({ chains, sets }: Listing, sound: ReadonlyArray<TableSet>): Part => {
  const known = new Map(sound.map((set) => [set.name, set]))
  return {
    chains: chains.map((name) => ({ name, hook: "unknown", rules: [] })),
    sets: sets.map((name) => known.get(name) ?? { name, settings: [] })
  }
}

/** Calls must not overlap, but for `watch`. */
export class Firewall {
  /** What was last applied, and how the kernel lists it, if that is known. */
  private installed: { readonly ruleset: Ruleset; readonly fingerprint: string | null } | null = null
  private damage: Damage | null = null
  /** It is `complete` once the elements have been compared, and the watch has missed nothing since. */
  private watching: "deaf" | "listening" | "complete" = "deaf"
  private intactAtMillis = 0
  private bank: Bank = "a"
  private readonly turnedAtMillis: Partial<Record<Bank, number>> = {}

  /** Without an observer, the noted flows and the learned addresses are left in the kernel for a later run. */
  constructor(
    private readonly observer: Observer | null,
    private readonly names: NameSource
  ) {}

  /** Puts the ruleset in force. A failure leaves the table as it was. */
  apply(ruleset: Ruleset): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const { installed } = this
      if (installed !== null && this.damage === null) {
        const { commands, isStructural } = changeBetween(installed.ruleset, ruleset)
        if (!isStructural && (commands === "" || (yield* Effect.isSuccess(commit(commands))))) {
          this.installed = { ...installed, ruleset }
          return
        }
      }
      yield* this.reconcile(ruleset)
    })
  }

  /** The same, whatever has become of the table. */
  repair(ruleset: Ruleset): Effect.Effect<void, Failure> {
    return Effect.zipRight(
      Effect.when(this.compareElements(), () => this.watching === "listening"),
      this.reconcile(ruleset)
    )
  }

  private reconcile(ruleset: Ruleset): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const found = yield* orWarning("Cannot list the table", listTable)
      if (this.observer === null || !found?.sets.includes(bankSwitch) || isNoting(ruleset)) {
        return yield* this.install(ruleset, found)
      }
      // The sets of flows go only when nothing adds to them any more, and they have been read.
      yield* this.install(new Ruleset([ruleset, { sets: notingSets }], ruleset.nameSets), found)
      yield* this.collectAll()
      yield* this.install(ruleset, yield* listTable)
    })
  }

  /** Repairs the table, and collects the noted flows. */
  check(ruleset: Ruleset): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      yield* this.compareElements()
      yield* this.reconcile(ruleset)
      // An earlier run may have left flows in either bank.
      yield* this.turnedAtMillis.a === undefined ? this.collectAll() : this.collect()
    })
  }

  /** Calls `onDoubt` whenever the table may need repair. */
  watch(onDoubt: () => void): Effect.Effect<never> {
    return Effect.clockWith((clock) => {
      const listening = watchTable({
        onListening: () => void (this.watching = "listening"),
        onForeignChange: ({ touchesSets }) => {
          const { sinceMillis = clock.unsafeCurrentTimeMillis(), touchesSets: before = false } = this.damage ?? {}
          this.damage = { sinceMillis, touchesSets: touchesSets || before }
          onDoubt()
        },
        onUnknownChange: () => {
          this.watching = "listening"
          onDoubt()
        }
      })
      // What changed before the monitor was listening shows only in a listing.
      const catchingUp = Effect.delay(Effect.sync(onDoubt), "500 millis")
      return Effect.forever(
        Effect.zip(
          Effect.map(listening, () => (this.watching = "deaf")),
          catchingUp,
          { concurrent: true }
        )
      )
    })
  }

  private compareElements(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const { installed, watching } = this
      if (installed === null || installed.ruleset.isEmpty || watching === "complete" || this.damage !== null) return
      if (watching === "listening") this.watching = "complete"
      const listed = yield* Effect.option(listElements)
      if (Option.exists(listed, (text) => !hasElementsOf(text, installed.ruleset.sets)))
        this.damage = { sinceMillis: this.intactAtMillis, touchesSets: true }
    })
  }

  /** What has happened to the table since it was applied, if anything. */
  private damageIn(found: Listing | null): Damage | null {
    const { installed, damage } = this
    if (installed === null || found === null) return null
    const unheard = { sinceMillis: this.intactAtMillis, touchesSets: true }
    if (installed.ruleset.isEmpty) return found.exists ? unheard : null
    return damage ?? (installed.fingerprint !== null && installed.fingerprint !== found.fingerprint ? unheard : null)
  }

  private install(ruleset: Ruleset, found: Listing | null): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const [{ installed }, damage] = [this, this.damageIn(found)]
      this.damage = null
      if (damage !== null && this.observer !== null) yield* this.observer.onTampering
      const isIntact = installed !== null && damage === null && installed.fingerprint === found?.fingerprint
      const hasChanged = yield* Effect.tapError(this.transform(ruleset, found, isIntact, damage), () =>
        Effect.sync(() => void (this.damage ??= damage))
      )
      this.intactAtMillis = yield* Clock.currentTimeMillis
      this.installed = {
        ruleset,
        fingerprint: isIntact && !hasChanged ? installed.fingerprint : yield* this.fingerprintOf(ruleset)
      }
      if (hasChanged || installed === null) yield* this.names.onApplied(ruleset.nameSets)
      if (damage !== null && installed !== null && isNoting(installed.ruleset) && this.observer !== null) {
        // Flows that waited in the sets went with them.
        const unread = found?.sets.includes(bankSwitch) ? undefined : this.turnedAtMillis[this.bank]
        yield* this.observer.onGap("table_missing", Math.min(damage.sinceMillis, unread ?? Infinity))
      }
    })
  }

  /** Tries the gentlest way first, and gives whether more than elements changed. */
  private transform(
    ruleset: Ruleset,
    found: Listing | null,
    isIntact: boolean,
    damage: Damage | null
  ): Effect.Effect<boolean, Failure> {
    const run = (change: () => Change, prefix = ""): Effect.Effect<boolean, Failure> =>
      Effect.suspend(() => {
        const { commands, isStructural, newSets } = change()
        const fresh = ruleset.nameSets.filter(({ live }) => newSets.has(live[4]))
        const text = prefix + commands + (fresh.length > 0 ? this.names.fill(fresh) : "")
        return Effect.as(text === "" ? Effect.void : commit(text), isStructural || prefix !== "")
      })
    const before = this.installed?.ruleset
    const replace = run(() => changeBetween({}, ruleset), removal)
    if (found === null || found.isStrange || (found.exists && ruleset.isEmpty))
      return Effect.zipRight(this.salvage(found), replace)
    if (!found.exists) return run(() => changeBetween({}, ruleset))
    const sound =
      damage === null
        ? ruleset.sets.filter(
            ({ name, content }) => content === undefined && (this.observer === null || !name.startsWith(nameSetPrefix))
          )
        : damage.touchesSets
          ? notingSets
          : (before?.sets ?? [])
    const rebuild = Effect.orElse(
      run(() => changeBetween(asFound(found, sound), ruleset)),
      () => Effect.zipRight(this.salvage(found), replace)
    )
    return isIntact && before
      ? Effect.orElse(
          run(() => changeBetween(before, ruleset)),
          () => rebuild
        )
      : rebuild
  }

  /** Reads the flows of a table that is about to be replaced whole. */
  private salvage(found: Listing | null): Effect.Effect<void> {
    return found?.sets.includes(bankSwitch)
      ? Effect.forEach(banks, (bank) => this.read(bank), { discard: true })
      : Effect.void
  }

  /** The count of rules catches a program that flushes the table each time that it appears. */
  private fingerprintOf({ ruleCount }: Ruleset): Effect.Effect<string | null> {
    return Effect.map(orWarning("Cannot list the table", listTable), (found) => {
      if (found !== null && found.ruleCount !== ruleCount)
        this.damage ??= { sinceMillis: this.intactAtMillis, touchesSets: true }
      return found?.fingerprint ?? null
    })
  }

  private collectAll(): Effect.Effect<void> {
    return Effect.zipRight(this.collect(), this.collect())
  }

  private collect(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      if (this.installed === null || !isNoting(this.installed.ruleset)) return
      const [left, next] = this.bank === "a" ? (["a", "b"] as const) : (["b", "a"] as const)
      const turn =
        next === "b" ? `add element ${table} ${bankSwitch} { ipv4, ipv6 }` : `flush set ${table} ${bankSwitch}`
      if ((yield* orWarning("Cannot collect flows", commit(`${turn}\n`))) === null) return
      this.bank = next
      this.turnedAtMillis[next] = yield* Clock.currentTimeMillis
      yield* this.read(left)
    })
  }

  /** Flows count once they have left their sets, so that none counts twice. */
  private read(bank: Bank): Effect.Effect<void> {
    const { observer } = this
    if (observer === null) return Effect.void
    const reading = Effect.gen(this, function* () {
      const { flows, usedSets, hasFullSet } = readNoted(yield* listSets(flowSetsOf(bank).map(({ name }) => name)))
      if (usedSets.length === 0) return
      yield* commit(usedSets.map((name) => `flush set ${table} ${name}\n`).join(""))
      yield* observer.onFlows(flows)
      if (hasFullSet) yield* observer.onGap("set_full", this.turnedAtMillis[bank] ?? this.intactAtMillis)
    })
    return orWarning("Cannot collect flows", reading)
  }
}
