/**
 * Timers on the double's clock for the code under test, such as somebody's own agent. When `advance` reaches one:
 *
 * 1. The clock stops at its very time, and the engine's own timers run first.
 * 2. The timer runs, and then the event loop turns once. The double answers without leaving the microtask queue, so by then
 *    the code has had every answer that it does not have to wait for.
 * 3. If the callback returned a promise, the clock also waits for that, which covers sockets and files. It goes on as soon
 *    as the work waits for the clock itself, or else the two would wait for each other.
 */
import { InvalidInput } from "@firebreak/core"
import { Predicate } from "effect"
import type { ExactTimers, Timeline } from "./Timeline.js"

/** The global functions of these names, on the double's clock. Delays are in milliseconds, and are at least one. */
export interface DoubleClock {
  /** As `Date.now`. */
  readonly now: () => number
  /** If the callback throws, or returns a promise that rejects, then so does `advance`. */
  readonly setTimeout: (callback: () => unknown, millis?: number) => number
  readonly setInterval: (callback: () => unknown, millis?: number) => number
  readonly clearTimeout: (id: number | undefined) => void
  readonly clearInterval: (id: number | undefined) => void
  /** Resolves once the clock has moved this far, or rejects with the signal's reason. */
  readonly sleep: (millis: number, options?: { readonly signal?: AbortSignal | undefined }) => Promise<void>
}

interface Timer {
  readonly dueMillis: number
  readonly run: () => unknown
}

/** Work may wait for the clock by way of an older timer, which cannot be seen from here. This much real time ends that. */
const patienceMillis = 5000
const lookMillis = 5

/** Unlike a timer, this takes no millisecond, and a test runner's fake timers leave it alone. */
const nextTurn = (): Promise<void> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = () => resolve(port1.close())
    port2.postMessage(null)
  })

export class LentClock implements ExactTimers {
  private readonly timers = new Map<number, Timer>()
  private lastId = 0

  constructor(private readonly timeline: Timeline) {}

  readonly clock: DoubleClock = {
    now: () => this.timeline.nowMillis,
    setTimeout: (callback, millis) => this.set(++this.lastId, callback, millis, false),
    setInterval: (callback, millis) => this.set(++this.lastId, callback, millis, true),
    clearTimeout: (id = 0) => void this.timers.delete(id),
    clearInterval: (id) => this.clock.clearTimeout(id),
    sleep: (millis, { signal } = {}) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted()
        const abort = (): void => {
          this.timers.delete(id)
          reject(signal?.reason)
        }
        const id = this.clock.setTimeout(() => resolve(signal?.removeEventListener("abort", abort)), millis)
        signal?.addEventListener("abort", abort, { once: true })
      })
  }

  nextMillis(): number {
    return this.earliest()?.[1].dueMillis ?? Infinity
  }

  async runDue(): Promise<void> {
    await nextTurn()
    for (let next = this.earliest(); next && next[1].dueMillis <= this.timeline.nowMillis; next = this.earliest()) {
      const [id, { run }] = next
      this.timers.delete(id)
      await this.finish(run)
    }
  }

  private set(id: number, callback: () => unknown, millis: number = 0, repeats: boolean): number {
    if (typeof callback !== "function") throw new InvalidInput({ path: ["callback"], reason: "must be a function" })
    if (typeof millis !== "number" || Number.isNaN(millis)) {
      throw new InvalidInput({ path: ["millis"], reason: "must be a number of milliseconds" })
    }
    const run = repeats ? () => (this.set(id, callback, millis, true), callback()) : callback
    this.timers.set(id, { dueMillis: this.timeline.nowMillis + Math.max(1, Math.ceil(millis)), run })
    return id
  }

  /** Of those that are due together, the one that was set first. */
  private earliest(): [number, Timer] | undefined {
    let found: [number, Timer] | undefined
    for (const entry of this.timers) if (!found || entry[1].dueMillis < found[1].dueMillis) found = entry
    return found
  }

  private async finish(run: () => unknown): Promise<void> {
    const [knownId, knownWaits] = [this.lastId, new Set(this.timeline.waits)]
    const waitsForClock = (): boolean =>
      [...this.timers.keys()].some((id) => id > knownId) ||
      [...this.timeline.waits].some((wait) => !knownWaits.has(wait))

    const work = run()
    if (Predicate.isPromiseLike(work)) {
      const done = Promise.resolve(work).then(() => true)
      let isDone = await Promise.race([done, nextTurn()])
      for (let waited = 0; !isDone && !waitsForClock() && waited < patienceMillis; waited += lookMillis) {
        isDone = await Promise.race([done, new Promise<void>((resolve) => setTimeout(resolve, lookMillis))])
      }
      // A later failure goes unhandled, as it would under a real timer.
      if (!isDone) void done.then()
    }
    await nextTurn()
  }
}
