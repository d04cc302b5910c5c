/**
 * Keeps long work from holding up other requests.
 *
 * The engine has one thread. Work that grows with the estate is written as a generator, `Paced`, with a bare `yield`
 * wherever it may be paused. `paced` runs it for 10 ms, lets the event loop serve others, and goes on. The work reads a
 * snapshot, so nothing changes under it meanwhile.
 *
 * A hundred such slices in one turn of the loop would hold others up just as much as one long step. So work that has
 * paused goes on in a line, two slices in each turn, and new work waits for the next turn when much has just run.
 */
import { Effect } from "effect"
import { SimulatedTime } from "./SimulatedTime.js"
import { waitingLine } from "./waitingLine.js"

/** Long synchronous work, which yields wherever it may be paused. */
export type Paced<A> = Generator<void, A, void>

const sliceMillis = 10

const original = { setTimeout, clearTimeout }

/**
 * Calls back in a later turn of the event loop, and gives what cancels that. A host's tests may replace the timers with
 * ones that never fire, before this module loads or after, and the lines below serve the whole process. So both are set.
 */
const onTimer = (callback: () => void): (() => void) => {
  const kinds = original.setTimeout === setTimeout ? [original] : [original, { setTimeout, clearTimeout }]
  const cancel = (): void => timers.forEach(([clear, timer]) => clear(timer))
  const fire = (): void => {
    cancel()
    callback()
  }
  const timers = kinds.map(({ setTimeout: set, clearTimeout: clear }) => [clear, set(fire, 0)] as const)
  return cancel
}

let acceptedConnections = 0

/**
 * A server tells of each connection that it accepts. Node accepts one in each turn of the event loop, so between slices a
 * hundred that came together would wait for seconds. While they keep coming, long work therefore sits some turns out.
 */
export const noteConnection = (): void => void acceptedConnections++

/** Each takes a millisecond or more, so that a flood of connections leaves long work about half of the time. */
const mostTimersSatOut = 20

const inNextTurn = (callback: () => void): (() => void) => {
  let cancel: () => void
  const wait = (timersLeft: number): void => {
    const accepted = acceptedConnections
    cancel = onTimer(() => (accepted === acceptedConnections || timersLeft === 0 ? callback() : wait(timersLeft - 1)))
  }
  wait(mostTimersSatOut)
  return () => cancel()
}

/** Counted for the whole process, since all its engines share one event loop. */
let pauses = 0

const nextTurn: Effect.Effect<number> = Effect.async((resume) => {
  const own = ++pauses
  return Effect.sync(inNextTurn(() => resume(Effect.succeed(pauses - own))))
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

/** Like `yieldToEventLoop`, but of all who wait here only so many go on in each turn, in the order in which they came. */
const lineOfTurns = (places: number): Effect.Effect<void> => {
  const turn = Effect.asVoid(waitingLine(places)(nextTurn))
  return Effect.flatMap(SimulatedTime, (time) => (time === null ? turn : Effect.void))
}

/** For work of which clients can start any amount, such as answers that are being sent. It does not hold up other slices. */
export const yieldInTurn: Effect.Effect<void> = lineOfTurns(1)

const nextSlice = lineOfTurns(2)

/** The first slices that have run with no break between them. Most take microseconds, and never add up. */
const burst = { millis: 0, endedAt: 0 }

// A host's tests may also set the clock back.
const burstMillisAt = (now: number): number => Math.max(0, burst.millis - Math.abs(now - burst.endedAt))

const isBurstOver = (): boolean => burstMillisAt(performance.now()) > 2 * sliceMillis

const inBurst = <A>(slice: () => A): A => {
  const startedAt = performance.now()
  const result = slice()
  burst.millis = burstMillisAt(startedAt) + performance.now() - startedAt
  burst.endedAt = performance.now()
  return result
}

/** New work that came when too much had just run, in order. */
const newcomers = new Set<() => void>()
let isAdmissionDue = false

const admitLater = (): void => {
  if (isAdmissionDue || newcomers.size === 0) return
  isAdmissionDue = true
  inNextTurn(() => {
    isAdmissionDue = false
    burst.millis = 0
    for (const admit of newcomers) {
      if (isBurstOver()) break
      newcomers.delete(admit)
      admit()
    }
    admitLater()
  })
}

const firstSlice = <A>(slice: () => A): Effect.Effect<A> =>
  Effect.flatMap(SimulatedTime, (time) => {
    if (time !== null) return Effect.succeed(slice())
    if (newcomers.size === 0 && !isBurstOver()) return Effect.succeed(inBurst(slice))
    return Effect.async<A>((resume) => {
      const admit = (): void => {
        try {
          resume(Effect.succeed(inBurst(slice)))
        } catch (defect) {
          resume(Effect.die(defect))
        }
      }
      newcomers.add(admit)
      admitLater()
      return Effect.sync(() => newcomers.delete(admit))
    })
  })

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
    this.isDue ? Effect.map(nextSlice, () => (this.sliceEnd = performance.now() + this.millis)) : Effect.void
  )
}

/** Plain work, for a caller that takes paced work. */
export const inOneStep = <Inputs extends Array<unknown>, A>(
  work: (...inputs: Inputs) => A
): ((...inputs: Inputs) => Paced<A>) =>
  function* (...inputs) {
    yield
    return work(...inputs)
  }

/** Does the work in one go, as code under the write lock must. */
export const atOnce = <A>(work: Paced<A>): A => {
  for (;;) {
    const step = work.next()
    if (step.done) return step.value
  }
}

const sliceOf = <A>(work: Paced<A>, pacer: Pacer): IteratorResult<void, A> => {
  for (;;) {
    const step = work.next()
    if (step.done || pacer.isDue) return step
  }
}

/** Does the work in slices. */
export const paced = <A>(start: () => Paced<A>): Effect.Effect<A> =>
  Effect.gen(function* () {
    const [pacer, work, first] = yield* firstSlice(() => {
      const [pacer, work] = [new Pacer(), start()]
      return [pacer, work, sliceOf(work, pacer)] as const
    })
    let step = first
    while (!step.done) {
      yield* pacer.pause
      step = sliceOf(work, pacer)
    }
    return step.value
  })
