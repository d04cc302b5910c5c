import { Effect } from "effect"
import type { Flow } from "./Backlog.js"
import type { Failure } from "./Failure.js"
import type { Listing } from "./listing.js"
import { listTable, transact } from "./nft.js"
import type { Ruleset } from "./ruleset.js"

interface Observer {
  readonly onFlows: (flows: ReadonlyArray<Flow>) => Effect.Effect<void>
  readonly onTampering: Effect.Effect<void>
}

const orWarning = <A>(warning: string, work: Effect.Effect<A, Failure>): Effect.Effect<A | null> =>
  Effect.catchAll(work, ({ message }) => Effect.as(Effect.logWarning(`${warning}. ${message}`), null))

/** The agent's table in the kernel. Calls must not overlap. */
export class Firewall {
  /** What was last applied, and how the kernel lists it. While that is not known, every call applies it again. */
  private installed: { readonly text: string; readonly fingerprint: string | null } | null = null

  constructor(private readonly observer: Observer) {}

  /** Collects the noted flows, and applies the ruleset unless it is in force. A failure leaves the table as it was. */
  ensure(ruleset: Ruleset): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const found = yield* this.look()
      const expected = this.installed?.fingerprint
      const isIntact = found !== null && found.fingerprint === expected
      if (isIntact && this.installed?.text === ruleset.text) return
      if (found !== null && expected && !isIntact) yield* this.observer.onTampering

      yield* transact(ruleset.text)
      this.installed = { text: ruleset.text, fingerprint: yield* this.learnFingerprint(ruleset) }
    })
  }

  /**
   * How the kernel lists a ruleset that was just applied. Something else may change the table before it is listed, and
   * that change must not become the state to defend. So a listing is believed only if a second application gives it too.
   */
  private learnFingerprint({ text, ruleCount }: Ruleset): Effect.Effect<string | null> {
    return Effect.gen(this, function* () {
      const first = yield* this.look()
      if (first === null) return null
      const second = yield* orWarning("Cannot confirm the table", Effect.zipRight(transact(text), listTable))
      if (second === null) return null
      // The count catches a program that flushes the table each time it appears.
      if (second.fingerprint === first.fingerprint && second.ruleCount === ruleCount) return second.fingerprint
      yield* this.observer.onTampering
      return null
    })
  }

  /** Lists the table and collects its flows. A table that cannot be listed can still be replaced. */
  private look(): Effect.Effect<Listing | null> {
    return Effect.tap(orWarning("Cannot list the table", listTable), (found) =>
      found === null ? Effect.void : this.collect(found)
    )
  }

  /** Flows count once they have left their sets, so that none counts twice. */
  private collect({ flows, forget, hasFullSet }: Listing): Effect.Effect<void> {
    if (forget === "") return Effect.void
    const collected = transact(forget).pipe(
      Effect.zipRight(this.observer.onFlows(flows)),
      Effect.zipRight(hasFullSet ? Effect.logWarning("A set of flows was full, so some went unreported") : Effect.void)
    )
    return orWarning("Cannot collect flows", collected)
  }
}
