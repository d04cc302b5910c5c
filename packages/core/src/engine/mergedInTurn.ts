import { Context, Effect, Layer } from "effect"

/**
 * Builds layers one after another. `Layer.mergeAll` gives each a fiber and copies the context for each, which for the
 * engine's many small services costs more than making them.
 */
export const mergedInTurn = <R>(layers: ReadonlyArray<Layer.Layer<never, never, R>>): Layer.Layer<never, never, R> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const [memoMap, scope] = [yield* Layer.makeMemoMap, yield* Effect.scope]
      const built = yield* Effect.forEach(layers, (layer) => Layer.buildWithMemoMap(layer, memoMap, scope))
      return Context.unsafeMake<never>(new Map(built.flatMap(({ unsafeMap }) => [...unsafeMap])))
    })
  )
