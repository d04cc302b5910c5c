import { SimulatedTime } from "@firebreak/core/internal"
import { Clock, Duration, Effect, Layer, type Scheduler } from "effect"

const minute = 60_000

/** With the default settings, every timeout of an agent or a session falls within this. */
const exactMillis = 120 * minute

/** Later steps are this share of the time that has passed, so their number grows only with its logarithm. */
const growth = 0.25

/** To each whole minute of the engine's age at first, which is when its timers fall due, and then by more and more. */
const usualStride = (ageMillis: number, elapsedMillis: number): number => {
  const stride = elapsedMillis < exactMillis ? minute : elapsedMillis * growth
  return Math.floor((ageMillis + stride) / minute) * minute - ageMillis
}

/** Timers outside the engine, for which the clock stops at their very times. */
export interface ExactTimers {
  readonly nextMillis: () => number
  readonly runDue: () => Promise<void>
}

interface Pace {
  /** Even steps of this length, in the place of growing ones. */
  readonly stepMillis?: number | undefined
  readonly beforeTimers?: () => Promise<void>
  readonly exact?: ExactTimers
}

interface Sleeper {
  readonly untilMillis: number
  readonly wake: () => void
}

/**
 * A clock that moves only when it is told to, and the scheduler of the fibers that go by it. Fibers run one at a time
 * and in order, each until it waits, so the same calls always interleave in the same way.
 */
export class Timeline {
  private readonly sleepers = new Set<Sleeper>()
  private tasks: Array<Scheduler.Task> = []
  private lastStepMillis = 0

  private millis: number

  constructor(private readonly startMillis: number) {
    this.millis = startMillis
  }

  /** One object for each fiber that waits for the clock. */
  get waits(): ReadonlySet<object> {
    return this.sleepers
  }

  get nowMillis(): number {
    return this.millis
  }

  readonly clock: Clock.Clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => this.millis,
    unsafeCurrentTimeNanos: () => BigInt(this.millis) * 1_000_000n,
    currentTimeMillis: Effect.sync(() => this.millis),
    currentTimeNanos: Effect.sync(() => this.clock.unsafeCurrentTimeNanos()),
    sleep: (duration) =>
      Effect.async((resume) => {
        if (Duration.isZero(duration)) return resume(Effect.yieldNow())
        const sleeper = { untilMillis: this.millis + Duration.toMillis(duration), wake: () => resume(Effect.void) }
        this.sleepers.add(sleeper)
        return Effect.sync(() => this.sleepers.delete(sleeper))
      })
  }

  private readonly scheduler: Scheduler.Scheduler = {
    shouldYield: () => false,
    scheduleTask: (task) => {
      if (this.tasks.push(task) === 1) queueMicrotask(() => this.settle())
    }
  }

  /** Puts an engine on this timeline. Several engines may share one. */
  readonly layer: Layer.Layer<never> = Layer.mergeAll(
    Layer.setClock(this.clock),
    Layer.setScheduler(this.scheduler),
    Layer.succeed(SimulatedTime, { lastStepMillis: () => this.lastStepMillis })
  )

  /** Runs fibers until each of them waits for the clock or for a caller. */
  settle(): void {
    while (this.tasks.length > 0) {
      const ready = this.tasks
      this.tasks = []
      for (const task of ready) task()
    }
  }

  /**
   * Moves the clock in steps. At each stop `beforeTimers` runs, and then whatever has fallen due runs once, however many
   * of its intervals the step spanned.
   */
  async advance(millis: number, { stepMillis, beforeTimers, exact }: Pace = {}): Promise<void> {
    const [start, end] = [this.millis, this.millis + millis]
    this.settle()
    await exact?.runDue()
    while (this.millis < end) {
      const stride = stepMillis ?? usualStride(this.millis - this.startMillis, this.millis - start)
      const stop = Math.min(end, this.millis + stride)
      while (this.millis < stop) {
        const next = Math.min(stop, exact?.nextMillis() ?? Infinity)
        this.lastStepMillis = next - this.millis
        this.millis = next
        await beforeTimers?.()
        this.wakeDue()
        await exact?.runDue()
      }
    }
  }

  private wakeDue(): void {
    const due = [...this.sleepers].filter(({ untilMillis }) => untilMillis <= this.millis)
    for (const sleeper of due.sort((a, b) => a.untilMillis - b.untilMillis)) {
      if (this.sleepers.delete(sleeper)) sleeper.wake()
      this.settle()
    }
  }
}
