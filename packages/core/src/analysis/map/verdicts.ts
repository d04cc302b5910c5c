import type { Paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { decisionOf, Evaluator, type Judgement } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import { preparePolicy } from "../../evaluator/decisions/Policy.js"
import type { Verdict } from "../../evaluator/meaning/precedence.js"
import type { View } from "../../records/catalog/View.js"
import { formatSeconds } from "../../traffic/time.js"
import { type Connection, judgeWith } from "../connections/Connection.js"
import type { Use, Verdicts } from "./model.js"

export interface Judge {
  readonly evaluator: Evaluator
  readonly judge: (connection: Connection) => Judgement
}

const watching = ({ identity }: End): End["mode"] => (identity === null ? null : "visibility_only")

/**
 * Where neither end enforces anything, both are judged as if they only watched, as Explorer's draft decisions are. The
 * packets pass either way, and the map then shows whether a rule allows them.
 */
export function* judgeOf(view: View, server: ServerFacts): Paced<Judge> {
  yield* preparePolicy(view)
  const evaluator = new Evaluator(view, server)
  const judge = judgeWith(evaluator)
  return {
    evaluator,
    judge: (connection) => {
      const first = judge(connection)
      if (first.decision !== "unknown") return first
      const sourceMode = connection.destination.end.isReceiver ? null : watching(first.source)
      return {
        ...first,
        ...decisionOf(sourceMode, first.outboundBasis, watching(first.destination), first.inboundBasis)
      }
    }
  }
}

type Counts = Record<Verdict, number>

const noCounts = (): Counts => ({ allowed: 0, potentially_blocked: 0, blocked: 0, unknown: 0 })

const worstFirst = ["blocked", "potentially_blocked", "allowed", "unknown"] as const

const verdictsOf = (counts: Counts): Verdicts => ({
  decision: worstFirst.find((verdict) => counts[verdict] > 0) ?? "unknown",
  allowed: counts.allowed,
  potentiallyBlocked: counts.potentially_blocked,
  blocked: counts.blocked
})

/** Adds up connections with their verdicts. */
export class Tally {
  flows = 0
  connections = 0
  private attempts = 0
  private lastSeconds = 0
  private readonly active = noCounts()
  private readonly draft = noCounts()

  static of(parts: Iterable<Tally>): Tally {
    const whole = new Tally()
    for (const part of parts) {
      whole.flows += part.flows
      whole.connections += part.connections
      whole.attempts += part.attempts
      whole.lastSeconds = Math.max(whole.lastSeconds, part.lastSeconds)
      for (const verdict of worstFirst) {
        whole.active[verdict] += part.active[verdict]
        whole.draft[verdict] += part.draft[verdict]
      }
    }
    return whole
  }

  add({ count, outcome, lastSeconds }: Connection, active: Verdict, draft: Verdict): void {
    this.flows++
    this.connections += count
    if (outcome !== "made") this.attempts++
    this.lastSeconds = Math.max(this.lastSeconds, lastSeconds)
    this.active[active]++
    this.draft[draft]++
  }

  get use(): Use {
    return {
      flows: this.flows,
      attempts: this.attempts,
      connections: Math.min(this.connections, Number.MAX_SAFE_INTEGER),
      lastSeen: formatSeconds(this.lastSeconds),
      active: verdictsOf(this.active),
      draft: verdictsOf(this.draft)
    }
  }
}
