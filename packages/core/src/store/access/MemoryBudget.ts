/**
 * Bounds the memory that requests hold for as long as their clients like: bodies on their way in, answers on their way
 * out, and the results of open searches. The process has one budget, since it has one heap.
 *
 * A request is let in while its org holds less than is free, and its caller less than half of what is free. So one caller
 * stops at about a third of the budget and one org at half, and the shares shrink as others take theirs. Whoever holds
 * nothing is let in as long as anything is free. A small request is given twice the share, so that a few searches do not
 * keep their own org from reading a list.
 */
import { Context, Effect, type Scope } from "effect"
import { Busy } from "../../base/errors.js"
import { type Caller, CurrentCaller } from "./Caller.js"

export const budgetLimits = { bytes: 256 * 2 ** 20, waitSeconds: 10, longWaitSeconds: 60 } as const

/** One request's part of the budget, which it has until its scope ends. */
export interface Hold {
  /** Says what the request holds from here on. It never waits, because that memory is already in use. */
  readonly resize: (bytes: number) => void
}

/**
 * What a request does when there is no room. One whose memory is already in use must not wait, and one whose answer
 * has begun waits longer, since it can only be refused by cutting that short.
 */
export type WhenFull = "wait" | "wait_long" | "refuse" | "exceed"

const smallBytes = 4 * 2 ** 20

const busy = (): Busy => new Busy({ work: "large request" })

export class Budget {
  private total = 0
  private readonly held = new Map<string, number>()
  /** In the order of their arrival. */
  private readonly waiters = new Set<() => void>()

  constructor(private readonly capacity: number = budgetLimits.bytes) {}

  get heldBytes(): number {
    return this.total
  }

  hold(caller: Caller, bytes: number, whenFull: WhenFull): Effect.Effect<Hold, Busy, Scope.Scope> {
    // Anybody can be a stranger, so strangers must not use up the share of the first org.
    const org = caller.id === null && caller.grants !== "all" ? "strangers" : String(caller.homeOrg)
    const own = `${org}/${caller.type}/${caller.id ?? caller.request?.sourceIp}`
    const hasRoom = (): boolean => {
      const free = (this.capacity - this.total) * (bytes <= smallBytes ? 2 : 1)
      return (this.held.get(org) ?? 0) < free && (this.held.get(own) ?? 0) < free / 2
    }
    return Effect.suspend(() => {
      let size = 0
      const resize = (next: number): void => {
        const growth = next - size
        size = next
        this.add([org, own], growth)
      }
      const admit = (): boolean => (whenFull === "exceed" || hasRoom()) && (resize(bytes), true)
      const seconds = whenFull === "wait" ? budgetLimits.waitSeconds : budgetLimits.longWaitSeconds
      const waitForRoom = Effect.async<void>((resume) => {
        const retry = (): void => {
          if (!admit()) return
          this.waiters.delete(retry)
          resume(Effect.void)
        }
        this.waiters.add(retry)
        retry()
        return Effect.sync(() => this.waiters.delete(retry))
      }).pipe(Effect.timeoutFail({ duration: seconds * 1000, onTimeout: busy }))
      return Effect.addFinalizer(() => Effect.sync(() => resize(0))).pipe(
        Effect.flatMap(() => (admit() ? Effect.void : whenFull === "refuse" ? busy() : waitForRoom)),
        Effect.as({ resize })
      )
    })
  }

  private add(holders: ReadonlyArray<string>, bytes: number): void {
    this.total += bytes
    for (const holder of holders) {
      const sum = (this.held.get(holder) ?? 0) + bytes
      if (sum > 0) this.held.set(holder, sum)
      else this.held.delete(holder)
    }
    if (bytes < 0) for (const retry of this.waiters) retry()
  }
}

export class MemoryBudget extends Context.Reference<MemoryBudget>()("firebreak/MemoryBudget", {
  defaultValue: () => new Budget()
}) {}

/** Counts so many bytes against the current caller, until the scope ends. */
export const holdMemory = (
  bytes: number,
  whenFull: WhenFull = "wait"
): Effect.Effect<Hold, Busy, CurrentCaller | Scope.Scope> =>
  Effect.flatMap(Effect.all([MemoryBudget, CurrentCaller]), ([budget, caller]) => budget.hold(caller, bytes, whenFull))
