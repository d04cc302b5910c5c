import { Effect, Either } from "effect"
import type { Failure } from "./Failure.js"

/** What has failed, by its source. A failure stands until the same work succeeds, and is logged once. */
export class Troubles<Source extends string> extends Map<Source, string> {
  /** Whether the work succeeded. */
  track(source: Source, work: Effect.Effect<void, Failure>): Effect.Effect<boolean> {
    return Effect.gen(this, function* () {
      const result = yield* Effect.either(work)
      if (Either.isRight(result)) this.delete(source)
      else if (this.get(source) !== result.left.message) {
        this.set(source, result.left.message)
        yield* Effect.logError(result.left.message)
      }
      return Either.isRight(result)
    })
  }
}
