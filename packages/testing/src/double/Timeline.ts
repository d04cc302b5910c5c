import { SimulatedTime } from "@firebreak/core/internal"
import { Clock, Duration, Effect, Layer, type Scheduler } from "effect"

const minute = 60_000

/** With the default settings, every timeout of an agent or a session falls within this. */
const exactMillis = 120 * minute

/** Later steps are this share of the time that has passed, so their number grows only with its logarithm. */
const growth = 0.25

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

  constructor(private millis: number) {}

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
   * Moves the clock in steps: to each whole minute at first, and then by more and more. At each stop `beforeTimers`
   * runs, and then whatever has fallen due runs once, however many of its intervals the step spanned.
   */
  async advance(millis: number, beforeTimers: () => Promise<void> = async () => {}): Promise<void> {
    const [start, end] = [this.millis, this.millis + millis]
    this.settle()
    while (this.millis < end) {
      const elapsed = this.millis - start
      const stride = elapsed < exactMillis ? minute : elapsed * growth
      const stop = Math.min(end, Math.floor((this.millis + stride) / minute) * minute)
      this.lastStepMillis = stop - this.millis
      this.millis = stop
      await beforeTimers()
      const due = [...this.sleepers].filter(({ untilMillis }) => untilMillis <= stop)
      for (const sleeper of due.sort((a, b) => a.untilMillis - b.untilMillis)) {
        if (this.sleepers.delete(sleeper)) sleeper.wake()
        this.settle()
      }
    }
  }
}
