import { Schema } from "effect"
import { Span, validated } from "../input.js"

const from = (least: number): Schema.Schema<number> => Schema.Int.pipe(Schema.greaterThanOrEqualTo(least))

const occasions = {
  /** How many times the fault strikes. The default is once. */
  times: Schema.optional(Schema.Union(from(1), Schema.Literal("always"))),
  /** How many occasions pass unharmed before the first. */
  after: Schema.optional(from(0))
}

const requests = {
  ...occasions,
  method: Schema.optional(Schema.Literal("GET", "POST", "PUT", "DELETE")),
  /** Text that the request's path must contain. The default is `/api/v2`, which leaves agents alone. */
  path: Schema.optional(Schema.String)
}

const fault = <const Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields })

export const Fault = Schema.Union(
  /** These two answer 429 and 503, and the request has no effect. */
  fault("throttled", { ...requests, retryAfterSeconds: Schema.optional(from(0)) }),
  fault("unavailable", { ...requests, retryAfterSeconds: Schema.optional(from(0)) }),
  /** The delay is in real time, because that is what a client's timeouts go by. */
  fault("latency", { ...requests, delay: Span }),
  /** The connection breaks before the request is served, or after it has had its effect. */
  fault("request_dropped", requests),
  fault("response_dropped", requests),
  /** The store refuses a commit, or stores it and then reports a failure. */
  fault("commit_failed", occasions),
  fault("commit_unconfirmed", occasions),
  fault("job_failed", occasions),
  /** Without a `delay` on the double's clock, the job waits until the faults are cleared. */
  fault("job_pending", { ...occasions, delay: Schema.optional(Span) })
)
export type Fault = typeof Fault.Type

export type FaultOf<Type extends Fault["type"]> = Extract<Fault, { readonly type: Type }>

export interface Faults {
  /** Scripts faults. Of those that could strike on one occasion, the one that was added first does. */
  readonly add: (...faults: ReadonlyArray<Fault>) => void
  /** Withdraws all faults. A job that was held runs once the clock has advanced a second. */
  readonly clear: () => void
}

export class FaultScript implements Faults {
  private entries: Array<{ readonly fault: Fault; passes: number; strikes: number }> = []

  /** Until when each held job stays pending, by its id. */
  readonly heldJobs = new Map<string, number>()

  readonly add: Faults["add"] = (...faults) => {
    for (const fault of faults.map((given) => validated(Fault, given))) {
      const { after = 0, times = 1 } = fault
      this.entries.push({ fault, passes: after, strikes: times === "always" ? Infinity : times })
    }
  }

  readonly clear = (): void => {
    this.entries = []
    this.heldJobs.clear()
  }

  /** Counts an occasion for faults of these types, and gives the one that strikes. */
  take<Type extends Fault["type"]>(
    types: ReadonlyArray<Type>,
    fits: (fault: FaultOf<Type>) => boolean = () => true
  ): FaultOf<Type> | undefined {
    const isWanted = (fault: Fault): fault is FaultOf<Type> => types.some((type) => type === fault.type)
    for (const entry of this.entries) {
      const { fault } = entry
      if (!isWanted(fault) || !fits(fault) || entry.passes-- > 0) continue
      if (--entry.strikes === 0) this.entries = this.entries.filter((other) => other !== entry)
      return fault
    }
    return undefined
  }
}
