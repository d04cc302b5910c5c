import { Data, Effect } from "effect"

/** Something that the operator can put right. The message is all that they see. */
export class Failure extends Data.TaggedError("Failure")<{ readonly message: string }> {}

export const reasonOf = (cause: unknown): string => {
  // A connection that was tried on several addresses fails with an error for each, and no message of its own.
  if (cause instanceof AggregateError) return cause.errors.map(reasonOf).join(", ")
  return cause instanceof Error ? cause.message : String(cause)
}

export const attempt = <A>(action: string, work: (signal: AbortSignal) => A | Promise<A>): Effect.Effect<A, Failure> =>
  Effect.tryPromise({
    try: async (signal) => work(signal),
    catch: (cause) => new Failure({ message: `Cannot ${action}: ${reasonOf(cause)}` })
  })
