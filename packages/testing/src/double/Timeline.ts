import { SimulatedTime } from "@firebreak/core/internal"
import { Clock, Duration, Effect, Layer, type Scheduler } from "effect"

const minute = 60_000

/** With the default settings, every timeout of an agent or a session falls within this. */
const exactMillis = 120 * minute

/** Later steps are this share of the time that has passed, so their number grows only with its logarithm. */
const growth = 0.25

/** To each whole minute at first, and then by more and more. */
const usualStop = (nowMillis: number, elapsedMillis: number): number => {
  const stride = elapsedMillis < exactMillis ? minute : elapsedMillis * growth
  return Math.floor((nowMillis + stride) / minute) * minute
}

/** To each multiple of the step, and first to a minute: silence counts only from the engine's first check of it. */
const evenStop = (startMillis: number, elapsedMillis: number, stepMillis: number): number =>
  startMillis +
  (elapsedMillis === 0 ? Math.min(minute, stepMillis) : (Math.floor(elapsedMillis / stepMillis) + 1) * stepMillis)

interface Pace {
  /** Even steps of this length, in the place of growing ones. */
  readonly stepMillis?: number | undefined
  readonly beforeTimers?: () => Promise<void>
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
   * Moves the clock in steps. At each stop `beforeTimers` runs, and then whatever has fallen due runs once, however many
   * of its intervals the step spanned.
   */
  async advance(millis: number, { stepMillis, beforeTimers }: Pace = {}): Promise<void> {
    const [start, end] = [this.millis, this.millis + millis]
    this.settle()
    while (this.millis < end) {
      const elapsed = this.millis - start
      const next = stepMillis === undefined ? usualStop(this.millis, elapsed) : evenStop(start, elapsed, stepMillis)
      const stop = Math.min(end, next)
      this.lastStepMillis = stop - this.millis
      this.millis = stop
      await beforeTimers?.()
      const due = [...this.sleepers].filter(({ untilMillis }) => untilMillis <= stop)
      for (const sleeper of due.sort((a, b) => a.untilMillis - b.untilMillis)) {
        if (this.sleepers.delete(sleeper)) sleeper.wake()
        this.settle()
      }
    }
  }
}
