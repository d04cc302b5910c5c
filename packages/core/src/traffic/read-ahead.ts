import { type Chunk, Effect, Mailbox, Stream } from "effect"
import type { Busy } from "../base/errors.js"
import { Pacer } from "../base/runtime/pacing.js"
import type { CurrentCaller } from "../store/access/Caller.js"
import { holdMemory } from "../store/access/MemoryBudget.js"
import type { Flow } from "./model.js"

/** About what a flow takes in memory, when it shares neither of its ends with another. */
export const flowBytes = 400

/** Other requests get a turn while a backlog is worked off. */
const oneByOne = <A>(backlog: Chunk.Chunk<A>): Stream.Stream<A> => {
  const pacer = new Pacer()
  return Stream.flatMap(Stream.fromChunk(backlog), (item) => Stream.fromEffect(Effect.as(pacer.pause, item)))
}

/**
 * Reads up to `limit` flows at their own pace, into memory, however slowly they are taken. The store has few cursors, and
 * a slow client must not keep one. Room for all of them is set aside first, so that a search is never refused halfway.
 */
export const readAhead = <E>(
  source: Stream.Stream<ReadonlyArray<Flow>, E>,
  limit: number
): Stream.Stream<ReadonlyArray<Flow>, E | Busy, CurrentCaller> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const hold = yield* holdMemory(limit * flowBytes)
      const mailbox = yield* Mailbox.make<ReadonlyArray<Flow>, E>()
      let found = 0
      yield* Stream.runForEach(source, (flows) => ((found += flows.length), mailbox.offer(flows))).pipe(
        Effect.tap(() => hold.resize(found * flowBytes)),
        Mailbox.into(mailbox),
        Effect.interruptible,
        Effect.forkScoped
      )
      return Stream.flatMap(Stream.chunks(Mailbox.toStream(mailbox)), oneByOne)
    })
  )
