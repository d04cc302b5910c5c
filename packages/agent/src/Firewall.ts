// The agent's table in the kernel.
//
// A new ruleset is applied as its difference from the one in force. A table that the agent did not make in this run, or
// that something else has changed, is rebuilt around its sets of flows. Only if that fails is it replaced whole.
//
// A change by something else shows in two ways. The watch hears of it at once. And each check compares a listing of the
// rules with how they were listed when they were applied, and the elements too if the watch may have missed something.
import { Clock, Effect, Option } from "effect"
import { changeBetween } from "./changes.js"
import { Collector, type FlowObserver } from "./Collector.js"
import type { Failure } from "./Failure.js"
import { hasElementsOf, type Listing } from "./listing.js"
import { nameSetPrefix, type NameSource } from "./name-sets.js"
import { listElements, listTable, orWarning } from "./nft.js"
import { bankSwitch, notingSets } from "./rules/verdicts.js"
import { type Part, removal, Ruleset, type TableSet } from "./table.js"
import { commit, watchTable } from "./watch.js"

export interface Observer extends FlowObserver {
  readonly onTampering: Effect.Effect<void>
}

interface Damage {
  readonly sinceMillis: number
  readonly touchesSets: boolean
}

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
  private readonly collector: Collector | null

  /** Without an observer, the noted flows and the learned addresses are left in the kernel for a later run. */
  constructor(
    private readonly observer: Observer | null,
    private readonly names: NameSource
  ) {
    this.collector = observer && new Collector(observer)
  }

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
      if (this.collector === null || !found?.sets.includes(bankSwitch) || isNoting(ruleset)) {
        return yield* this.install(ruleset, found)
      }
      // The sets of flows go only when nothing adds to them any more, and they have been read.
      yield* this.install(new Ruleset([ruleset, { sets: notingSets }], ruleset.nameSets), found)
      yield* this.collector.collectBoth()
      yield* this.install(ruleset, yield* listTable)
    })
  }

  /** Repairs the table, and collects the noted flows. */
  check(ruleset: Ruleset): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      yield* this.compareElements()
      yield* this.reconcile(ruleset)
      if (this.collector !== null && isNoting(ruleset)) yield* this.collector.collect()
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
        const unread = found?.sets.includes(bankSwitch) ? undefined : this.collector?.collectedUntilMillis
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
    const from = (start: Part, prefix = ""): Effect.Effect<boolean, Failure> =>
      Effect.suspend(() => {
        const { commands, isStructural, newSets } = changeBetween(start, ruleset)
        const fresh = ruleset.nameSets.filter(({ live }) => newSets.has(live[4]))
        const text = prefix + commands + (fresh.length > 0 ? this.names.fill(fresh) : "")
        return Effect.as(text === "" ? Effect.void : commit(text), isStructural || prefix !== "")
      })
    if (found?.exists === false) return from({})
    const salvage = found?.sets.includes(bankSwitch) ? this.collector?.salvage() : undefined
    const replace = Effect.zipRight(salvage ?? Effect.void, from({}, removal))
    if (found === null || found.isStrange || ruleset.isEmpty) return replace
    const rebuild = from(asFound(found, this.soundSets(ruleset, damage)))
    return Effect.firstSuccessOf([
      ...(isIntact && this.installed ? [from(this.installed.ruleset)] : []),
      rebuild,
      replace
    ])
  }

  /** The sets that a rebuilt table keeps. Of an earlier run's, those are the ones that the kernel fills. */
  private soundSets({ sets }: Ruleset, damage: Damage | null): ReadonlyArray<TableSet> {
    if (damage !== null) return damage.touchesSets ? notingSets : (this.installed?.ruleset.sets ?? [])
    const isRefilled = ({ name }: TableSet): boolean => this.observer !== null && name.startsWith(nameSetPrefix)
    return sets.filter((set) => set.content === undefined && !isRefilled(set))
  }

  /** The count of rules catches a program that flushes the table each time that it appears. */
  private fingerprintOf({ ruleCount }: Ruleset): Effect.Effect<string | null> {
    return Effect.map(orWarning("Cannot list the table", listTable), (found) => {
      if (found !== null && found.ruleCount !== ruleCount)
        this.damage ??= { sinceMillis: this.intactAtMillis, touchesSets: true }
      return found?.fingerprint ?? null
    })
  }
}
