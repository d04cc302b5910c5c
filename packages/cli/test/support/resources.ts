import { Effect, Exit, Scope } from "effect"
import { onTestFinished } from "vitest"

/** Acquires a resource until the test ends. */
export const forThisTest = <A, E>(resource: Effect.Effect<A, E, Scope.Scope>): Promise<A> => {
  const scope = Effect.runSync(Scope.make())
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)))
  return Effect.runPromise(Scope.extend(resource, scope))
}
