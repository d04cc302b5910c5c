import { CurrentCaller, type EngineServices, systemCaller } from "@firebreak/core"
import { Clock, Context, Duration, Effect, Layer, Runtime } from "effect"
import { createDouble } from "./createDouble.js"
import type { Double, DoubleOptions, DoubleSnapshot } from "./Double.js"

/** The double behind the engine's services, for its clock, faults, fleet and HTTP API. */
export class TestDouble extends Context.Tag("firebreak/testing/TestDouble")<TestDouble, Double>() {}

/**
 * A new double, or a fork of a snapshot, as the engine's services with the system as their caller. Effect's `Clock` is
 * the double's, so `Effect.sleep` waits for `advance`. A mistake in the estate is a defect.
 */
export const doubleLayer = (
  source: DoubleOptions | DoubleSnapshot = {}
): Layer.Layer<TestDouble | EngineServices | CurrentCaller> =>
  Effect.acquireRelease(
    Effect.promise(() => ("fork" in source ? source.fork() : createDouble(source))),
    (double) => Effect.promise(double.close)
  ).pipe(
    Effect.map((double) => {
      const { runtime } = double.engine
      const services = runtime.context.pipe(Context.add(TestDouble, double), Context.add(CurrentCaller, systemCaller))
      const clock = Runtime.runSync(runtime, Clock.clockWith(Effect.succeed))
      const sleep: Clock.Clock["sleep"] = (duration) =>
        Duration.isZero(duration)
          ? Effect.yieldNow()
          : Effect.promise((signal) => double.clock.sleep(Duration.toMillis(duration), { signal }))
      return Layer.merge(Layer.succeedContext(services), Layer.setClock({ ...clock, sleep }))
    }),
    Layer.unwrapScoped
  )
