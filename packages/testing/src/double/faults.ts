import { InvalidInput } from "@firebreak/core"
import { Either, Schema } from "effect"
import { Span, validated } from "../input.js"
import { checkRoute, RequestFilter } from "./filters.js"

const from = (least: number): Schema.Schema<number> => Schema.Int.pipe(Schema.greaterThanOrEqualTo(least))

const occasions = {
  /** How many times the fault strikes. The default is once. */
  times: Schema.optional(Schema.Union(from(1), Schema.Literal("always"))),
  /** How many occasions pass unharmed before the first. */
  after: Schema.optional(from(0))
}

/** The default `path` is `/api/v2`, which leaves agents alone. */
const requests = { ...occasions, ...RequestFilter.fields }

const HeaderValues = Schema.Record({ key: Schema.String, value: Schema.String }).pipe(
  Schema.filter((headers) => Either.isRight(Either.try(() => new Headers(headers))) || "HTTP allows no such header")
)

const fault = <const Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields })

export const Fault = Schema.Union(
  /** These two answer 429 and 503, and the request has no effect. */
  fault("throttled", { ...requests, retryAfterSeconds: Schema.optional(from(0)) }),
  fault("unavailable", { ...requests, retryAfterSeconds: Schema.optional(from(0)) }),
  /** Any other answer, again with no effect. A `body` of text is sent as it is, and any other as JSON. */
  fault("status", {
    ...requests,
    status: Schema.Int.pipe(Schema.between(200, 599)),
    headers: Schema.optional(HeaderValues),
    body: Schema.optional(Schema.Unknown)
  }),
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

/** A fault that was added. Its `hits` go on counting how often it has struck. */
export type ScriptedFault = Fault & { readonly hits: number }

export interface Faults {
  /**
   * Scripts faults, and gives each back with its hits. Of those that could strike on one occasion, the one that was added
   * first does. A fault that no request could meet throws `InvalidInput`, and then none is added.
   */
  readonly add: <const Given extends ReadonlyArray<Fault>>(
    ...faults: Given
  ) => { readonly [Index in keyof Given]: ScriptedFault }
  /** The faults that were added since the last `clear`, spent or not. */
  readonly list: () => ReadonlyArray<ScriptedFault>
  /** Withdraws all faults. A job that was held runs once the clock has advanced a second. */
  readonly clear: () => void
}

const checked = (given: Fault): Fault => {
  const fault = validated(Fault, given)
  if ("path" in fault) checkRoute(fault)
  if (fault.type === "status" && fault.body !== undefined && [204, 205, 304].includes(fault.status)) {
    throw new InvalidInput({ path: ["body"], reason: `cannot go with the status ${fault.status}` })
  }
  return fault
}

export class FaultScript implements Faults {
  private entries: Array<{ readonly fault: Fault & { hits: number }; passes: number }> = []

  /** Until when each held job stays pending, by its id. */
  readonly heldJobs = new Map<string, number>()

  readonly add: Faults["add"] = (...faults) => {
    const added = faults.map((given) => ({ ...checked(given), hits: 0 }))
    this.entries.push(...added.map((fault) => ({ fault, passes: fault.after ?? 0 })))
    // The type of `map` forgets the length of a tuple.
    return added as { [Index in keyof typeof faults]: ScriptedFault }
  }

  readonly list: Faults["list"] = () => this.entries.map(({ fault }) => fault)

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
      const fault: Fault = entry.fault
      const isSpent = entry.fault.hits === (fault.times ?? 1)
      if (isSpent || !isWanted(fault) || !fits(fault) || entry.passes-- > 0) continue
      entry.fault.hits++
      return fault
    }
    return undefined
  }
}
