import { Data, Effect, Predicate } from "effect"
import { getSystemErrorMap } from "node:util"

/** Something that the operator can put right. The message is all that they see. */
export class Failure extends Data.TaggedError("Failure")<{
  /** Empty where the exit status is an answer rather than an error. */
  readonly message: string
  /** The default is 1. */
  readonly exitStatus?: number
}> {}

const reasonOf = (cause: unknown): string => {
  // A name with several addresses fails with one error for each, and no message of its own.
  if (cause instanceof AggregateError) return [...new Set(cause.errors.map(reasonOf))].join(", ")
  const errno = Predicate.hasProperty(cause, "errno") ? Number(cause.errno) : 0
  return getSystemErrorMap().get(errno)?.[1] ?? (cause instanceof Error ? cause.message : String(cause))
}

/** Makes the error "Cannot <action>: <reason>". */
export const cannot =
  (action: string) =>
  (cause: unknown): Failure =>
    new Failure({ message: `Cannot ${action}: ${reasonOf(cause)}` })

export const attempt = <A>(action: string, work: () => A | Promise<A>): Effect.Effect<A, Failure> =>
  Effect.tryPromise({ try: async () => work(), catch: cannot(action) })
