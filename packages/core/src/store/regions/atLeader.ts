import { Effect, Schedule } from "effect"
import type { EngineError } from "../../base/errors.js"
import { inRealTime } from "../../base/runtime/realTime.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { type Caller, CurrentCaller, onBehalfOf } from "../access/Caller.js"
import type { Question } from "./Exchange.js"
import { CurrentRegion, type OwnRegion } from "./OwnRegion.js"

type Operation<I, A> = (input: I) => Effect.Effect<A, EngineError, CurrentCaller>

/** The caller will next ask this region, which should know of the write by then. The write stands if it does not. */
export const awaitRevision = ({ parts }: OwnRegion, revision: number): Effect.Effect<boolean> =>
  parts.policy.latest.pipe(
    Effect.filterOrFail(({ head }) => head.revision >= revision),
    Effect.retry(Schedule.upTo(Schedule.spaced("50 millis"), "10 seconds")),
    Effect.isSuccess,
    inRealTime
  )

/**
 * Makes an operation that cannot wait, and that only the leader can carry out, such as a pairing. A member has the leader
 * run it for the same caller. The input and the result are JSON. `reachedAt` is the name of the server that was called.
 */
export const atLeader = <I, A>(
  name: string,
  run: (input: I, reachedAt: string) => ReturnType<Operation<I, A>>
): Effect.Effect<Operation<I, A>> =>
  Effect.zipWith(CurrentRegion, ServerIdentity, (region, { fqdn }): Operation<I, A> => {
    if (region === null) return (input) => run(input, fqdn)
    const { exchange, policy } = region.parts
    const question: Question<{ readonly caller: Caller; readonly input: I }, { result: A; revision: number }> = {
      name,
      patience: "20 seconds"
    }
    exchange.offer(question, ({ caller, input }, from) =>
      Effect.zipWith(onBehalfOf(caller)(run(input, from)), policy.lastKnown, (result, { head }) => ({
        result,
        revision: head.revision
      }))
    )
    return (input) =>
      Effect.gen(function* () {
        const leader = region.leaderIn(yield* region.view)
        if (leader === undefined || leader.id === region.name) return yield* run(input, fqdn)
        const { result, revision } = yield* exchange.ask(leader, question, { caller: yield* CurrentCaller, input })
        return yield* Effect.as(awaitRevision(region, revision), result)
      })
  })
