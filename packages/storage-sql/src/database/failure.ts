import { StorageError } from "@firebreak/core"
import { Predicate } from "effect"

/** The innermost error says what happened. A failure to connect to each of a host's addresses has only a code. */
const reasonOf = (error: unknown): string => {
  if (Predicate.hasProperty(error, "cause") && error.cause instanceof Error) return reasonOf(error.cause)
  if (error instanceof Error && error.message !== "") return error.message
  return String(Predicate.hasProperty(error, "code") ? error.code : error)
}

/** An error of one line: what failed, then the driver's reason. */
export const failure = (what: string, cause: unknown): StorageError =>
  cause instanceof StorageError
    ? cause
    : new StorageError({ message: `${what}: ${reasonOf(cause)}`.replace(/\s+/g, " "), cause })
