import { Clock, Effect } from "effect"
import type { Flow } from "./Backlog.js"
import { readNoted } from "./listing.js"
import { listSets, orWarning } from "./nft.js"
import { type Bank, banks, bankSwitch, flowSetsOf } from "./rules/verdicts.js"
import { table } from "./table.js"
import { commit } from "./watch.js"

export interface FlowObserver {
  readonly onFlows: (flows: ReadonlyArray<Flow>) => Effect.Effect<void>
  readonly onGap: (reason: "set_full" | "table_missing", sinceMillis: number) => Effect.Effect<void>
}

const turnTo: Readonly<Record<Bank, string>> = {
  a: `flush set ${table} ${bankSwitch}\n`,
  b: `add element ${table} ${bankSwitch} { ipv4, ipv6 }\n`
}

/** Takes the noted flows out of the kernel, from the bank of sets that the kernel has just stopped using. */
export class Collector {
  private bank: Bank = "a"
  private turnedAtMillis: number | null = null

  constructor(private readonly observer: FlowObserver) {}

  /** Flows from this time on are still in the kernel. */
  get collectedUntilMillis(): number | null {
    return this.turnedAtMillis
  }

  /** An earlier run may have left flows in either bank, so the first call reads both. */
  collect(): Effect.Effect<void> {
    return Effect.suspend(() => (this.turnedAtMillis === null ? this.collectBoth() : this.turn()))
  }

  collectBoth(): Effect.Effect<void> {
    return Effect.zipRight(this.turn(), this.turn())
  }

  /** Reads a table that is about to be replaced whole, and that may be in no state to turn. */
  salvage(): Effect.Effect<void> {
    return Effect.forEach(banks, (bank) => this.read(bank, this.turnedAtMillis), { discard: true })
  }

  private turn(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const [left, sinceMillis] = [this.bank, this.turnedAtMillis]
      const next = left === "a" ? "b" : "a"
      if ((yield* orWarning("Cannot collect flows", commit(turnTo[next]))) === null) return
      this.bank = next
      this.turnedAtMillis = yield* Clock.currentTimeMillis
      yield* this.read(left, sinceMillis)
    })
  }

  /** Flows count once they have left their sets, so that none counts twice. */
  private read(bank: Bank, sinceMillis: number | null): Effect.Effect<void> {
    const reading = Effect.gen(this, function* () {
      const { flows, usedSets, hasFullSet } = readNoted(yield* listSets(flowSetsOf(bank).map(({ name }) => name)))
      if (usedSets.length === 0) return
      yield* commit(usedSets.map((name) => `flush set ${table} ${name}\n`).join(""))
      yield* this.observer.onFlows(flows)
      if (hasFullSet) yield* this.observer.onGap("set_full", sinceMillis ?? (yield* Clock.currentTimeMillis))
    })
    return orWarning("Cannot collect flows", reading)
  }
}
