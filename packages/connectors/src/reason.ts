import { Predicate } from "effect"

/** What a socket or a library threw, in words. */
export const reasonOf = (cause: unknown): string => {
  // A name with several addresses fails with one error for each, and no message of its own.
  if (cause instanceof AggregateError) return cause.errors.map(reasonOf).join(", ")
  return Predicate.hasProperty(cause, "message") ? String(cause.message).trim() : String(cause)
}
