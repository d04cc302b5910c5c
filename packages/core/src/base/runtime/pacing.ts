/**
 * Keeps long work from holding up other requests.
 *
 * The engine has one thread. Work that grows with the estate is written as a generator, `Paced`, with a bare `yield`
 * wherever it may be paused. `paced` runs it for 10 ms, lets the event loop serve others, and goes on. The work reads a
 * snapshot, so nothing changes under it meanwhile.
 */
import { Effect } from "effect"
import { SimulatedTime } from "./SimulatedTime.js"

/** Long synchronous work, which yields wherever it may be paused. */
export type Paced<A> = Generator<void, A, void>

const sliceMillis = 10

/** Counted for the whole process, since all its engines share one event loop. */
let pauses = 0

const nextTurn: Effect.Effect<number> = Effect.async((resume) => {
  const own = ++pauses
  const timer = setTimeout(() => resume(Effect.succeed(pauses - own)), 0)
  return Effect.sync(() => clearTimeout(timer))
})

/**
 * Lets the event loop serve other requests, and gives how many slices of other long work ran meanwhile.
 *
 * `Effect.yieldNow` stays in the microtask queue and `Effect.sleep` would wait for a test clock, so this uses a real
 * timer. Under simulated time it does nothing, because the order of work must then not depend on the machine's speed.
 */
export const yieldToEventLoop: Effect.Effect<number> = Effect.flatMap(SimulatedTime, (time) =>
  time === null ? nextTurn : Effect.succeed(0)
)

/** Times the slices of one piece of work. */
export class Pacer {
  private sliceEnd: number

  constructor(private readonly millis = sliceMillis) {
    this.sliceEnd = performance.now() + millis
  }

  get isDue(): boolean {
    return performance.now() >= this.sliceEnd
  }

  /** Yields to the event loop if the slice is over, and then starts the next. */
  readonly pause: Effect.Effect<unknown> = Effect.suspend(() =>
    this.isDue ? Effect.map(yieldToEventLoop, () => (this.sliceEnd = performance.now() + this.millis)) : Effect.void
  )
}

/** Plain work, for a caller that takes paced work. */
export const inOneStep = <I, A>(work: (input: I) => A): ((input: I) => Paced<A>) =>
  function* (input) {
    yield
    return work(input)
  }

/** Does the work in one go, as code under the write lock must. */
export const atOnce = <A>(work: Paced<A>): A => {
  for (;;) {
    const step = work.next()
    if (step.done) return step.value
  }
}

/** Does the work in slices. */
export const paced = <A>(start: () => Paced<A>): Effect.Effect<A> =>
  Effect.gen(function* () {
    const [work, pacer] = [start(), new Pacer()]
    for (;;) {
      const step = work.next()
      if (step.done) return step.value
      if (pacer.isDue) yield* pacer.pause
    }
  })
