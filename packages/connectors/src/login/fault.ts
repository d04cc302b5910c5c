import { LoginFault } from "@firebreak/core/ports"
import { Predicate } from "effect"

const reasonOf = (cause: unknown): string => {
  // A name with several addresses fails with one error for each, and no message of its own.
  if (cause instanceof AggregateError) return cause.errors.map(reasonOf).join(", ")
  return Predicate.hasProperty(cause, "message") ? String(cause.message).trim() : String(cause)
}

/** Turns what a library threw into the fault "<what>: <reason>". */
export const faultOf =
  (code: string, what: string) =>
  (cause: unknown): LoginFault =>
    cause instanceof LoginFault ? cause : new LoginFault({ code, message: `${what}: ${reasonOf(cause)}` })
