import { Effect, Option } from "effect"
import type { Flow } from "./Backlog.js"
import type { Failure } from "./Failure.js"
import type { Listing } from "./listing.js"
import { listTable, transact } from "./nft.js"
import type { Ruleset } from "./ruleset.js"

interface Observer {
  readonly onFlows: (flows: ReadonlyArray<Flow>) => Effect.Effect<void>
  readonly onTampering: Effect.Effect<void>
}

/** The agent's table in the kernel. Calls must not overlap. */
export class Firewall {
  /** What was last applied, and how the kernel listed it then. The fingerprint is null if that listing was not sound. */
  private installed: { readonly text: string; readonly fingerprint: string | null } | null = null

  constructor(private readonly observer: Observer) {}

  /** Collects the noted flows, and applies the ruleset unless it is in force. A failure leaves the table as it was. */
  ensure({ text, ruleCount }: Ruleset): Effect.Effect<void, Failure> {
    return Effect.gen(this, function* () {
      const found = yield* this.look()
      if (found !== null) yield* this.collect(found)
      const expected = this.installed?.fingerprint
      const isIntact = found !== null && found.fingerprint === expected
      if (isIntact && this.installed?.text === text) return
      if (found !== null && expected && !isIntact) yield* this.observer.onTampering

      yield* transact(text)
      // Counting the rules keeps a flush at this very moment from becoming the state to defend.
      const applied = yield* this.look()
      this.installed = { text, fingerprint: applied?.ruleCount === ruleCount ? applied.fingerprint : null }
    })
  }

  /** A table that cannot be listed can still be replaced. */
  private look(): Effect.Effect<Listing | null> {
    return listTable.pipe(
      Effect.tapError(({ message }) => Effect.logWarning(`Cannot list the table. ${message}`)),
      Effect.option,
      Effect.map(Option.getOrNull)
    )
  }

  /** Flows count once they have left their sets, so that none counts twice. */
  private collect({ flows, forget, hasFullSet }: Listing): Effect.Effect<void> {
    if (forget === "") return Effect.void
    return transact(forget).pipe(
      Effect.zipRight(this.observer.onFlows(flows)),
      Effect.zipRight(hasFullSet ? Effect.logWarning("A set of flows was full, so some went unreported") : Effect.void),
      Effect.catchAll(({ message }) => Effect.logWarning(`Cannot collect flows. ${message}`))
    )
  }
}
