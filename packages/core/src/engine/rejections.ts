/** What a promise of the engine rejects with. */
import { Cause, Predicate, String as Text } from "effect"
import { InvalidInput } from "../base/errors.js"
import { NotAnId } from "../records/catalog/NotAnId.js"

/** Typed code cannot pass a wrong argument, so inside the engine one is just an id that finds nothing. */
const asWrongArgument = ({ kind, reason }: NotAnId): InvalidInput =>
  new InvalidInput({ path: [`${Text.snakeToCamel(kind)}Id`], reason })

/** Without V8's heading, and without the frame of the engine's own function. */
const framesOf = ({ stack = "" }: Error): string => stack.replace(/^(?:Error(?::.*)?\n)?.*\n/, "")

/**
 * The error of a failed call, with the frames of `callSite`, which was made in the function that the host called. A
 * refusal's own frames are those of Effect's scheduler, and go. A defect keeps its own, which lead to the bug.
 */
export const rejectionOf = (cause: Cause.Cause<unknown>, callSite: Error): unknown => {
  const thrown = Cause.squash(cause)
  const error = thrown instanceof NotAnId ? asWrongArgument(thrown) : thrown
  if (!Predicate.isError(error)) return error
  const heading = Cause.isFailure(cause) ? `${error.name}: ${error.message}` : error.stack
  Reflect.set(error, "stack", `${heading}\n${framesOf(callSite)}`)
  return error
}
