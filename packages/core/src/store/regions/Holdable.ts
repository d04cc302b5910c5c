import { Either } from "effect"
import type { RaisedEvent } from "../audit/events.js"
import type { Transaction } from "../catalog/Transaction.js"

/**
 * A write that a region can make without its leader. `Transaction.perform` runs it. Away from the leader it is stored
 * with its input and run again later, on a catalog that has moved on. So its input is JSON, and it checks anew all that it
 * relies on, but for the caller's permission. The name and the input are part of the stored format.
 */
export interface Holdable<I = never, A = unknown, E = unknown> {
  readonly name: string
  /** It is held however many others are. */
  readonly isUrgent?: boolean
  readonly apply: (tx: Transaction, input: I) => Either.Either<A, E>
}

/** One run of a holdable write. */
export interface Performed {
  readonly write: Holdable
  readonly input: unknown
}

/** The events of a write that changed no record. */
export const raiseEvents: Holdable<ReadonlyArray<RaisedEvent>, void, never> = {
  name: "events",
  apply: (tx, events) => Either.right(events.forEach((event) => tx.within(event.orgId, event.caller).raise(event)))
}
