import { Cause, Effect, Exit } from "effect"
import { catalogChecks } from "./catalog.js"
import { eventLogChecks } from "./eventLog.js"
import { flowHistoryChecks } from "./flow-history.js"
import { flowChecks } from "./flows.js"
import { type Check, connect, type MakeStore } from "./harness.js"
import { jobChecks } from "./jobs.js"
import { leaseChecks } from "./leases.js"
import { presenceChecks } from "./presence.js"
import { rules } from "./rules.js"

export const checks: ReadonlyArray<Check> = [
  ...catalogChecks,
  ...eventLogChecks,
  ...flowChecks,
  ...flowHistoryChecks,
  ...jobChecks,
  ...leaseChecks,
  ...presenceChecks
]

/** Runs a check on a new store. Its failure quotes the rule. A store that cannot be made fails with its own error. */
export const runCheck = async ({ rule, body }: Check, makeStore: MakeStore, signal?: AbortSignal): Promise<void> => {
  const broken = (cause: Cause.Cause<unknown>): Error =>
    new Error(`The store breaks the rule ${rule}: ${rules[rule]}`, { cause: Cause.squash(cause) })
  const run = Effect.gen(function* () {
    const layer = yield* makeStore
    const [a, b] = [yield* connect(layer), yield* connect(layer)]
    yield* Effect.mapError(Effect.sandbox(Effect.suspend(() => body(a, b))), broken)
  })
  const exit = await Effect.runPromiseExit(Effect.scoped(run), { signal })
  if (Exit.isFailure(exit)) throw Cause.squash(exit.cause)
}
