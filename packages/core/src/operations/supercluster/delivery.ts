// Passes a region's held writes and its heartbeats on to the leader, which may be the region itself.
import { Array as Arr, Effect } from "effect"
import type { EngineError } from "../../base/errors.js"
import type { Question } from "../../store/regions/Exchange.js"
import { type Batch, storedThrough } from "../../store/regions/HeldWrites.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { storeRelayed } from "../../store/regions/presence.js"

interface Entries {
  readonly space: string
  readonly entries: ReadonlyArray<readonly [key: string, value: string | null]>
}

/** The answer is the number of the region's last write that is stored. */
const sendWrites: Question<Batch, number> = { name: "writes", patience: "1 minute" }
const sendEntries: Question<Entries, null> = { name: "presence", patience: "30 seconds" }

const entriesPerBatch = 5000

/** Takes other regions' deliveries from now on, and gives the effect that makes this region's. */
export const makeDelivery = (region: OwnRegion): Effect.Effect<void, EngineError> => {
  const { exchange, held, presence } = region.parts

  const toLeader = <I, A>(
    question: Question<I, A>,
    take: (input: I, from: string) => Effect.Effect<A, EngineError>
  ) => {
    const asLeader: typeof take = (input, from) => Effect.zipRight(region.requireLeader, take(input, from))
    exchange.offer(question, asLeader)
    return (input: I): Effect.Effect<A, EngineError> =>
      Effect.flatMap(region.view, (view) => {
        const leader = region.leaderIn(view)
        return leader === undefined || leader.id === region.name
          ? asLeader(input, region.name)
          : exchange.ask(leader, question, input)
      })
  }

  const deliverWrites = toLeader(sendWrites, (batch, from) => region.storeBatch(from, batch))
  const deliverEntries = toLeader(sendEntries, ({ space, entries }) =>
    Effect.as(storeRelayed(presence.shared, space, new Map(entries)), null)
  )

  // What a leader has acknowledged is not sent again while replication brings it here.
  let acknowledged = { term: 0, through: 0 }

  const writes = Effect.gen(function* () {
    yield* held.prune()
    const view = yield* region.view
    const term = region.leadership.term(view).number
    let after = Math.max(
      acknowledged.term === term ? acknowledged.through : 0,
      storedThrough(view.snapshot, region.name)
    )
    for (let batch; (batch = held.batchAfter(after)).writes.length > 0;) {
      after = yield* deliverWrites(batch)
      acknowledged = { term, through: after }
    }
  })

  const entries = Effect.gen(function* () {
    for (const [space, waiting] of region.outbox) {
      for (const batch of Arr.chunksOf([...waiting], entriesPerBatch)) {
        yield* deliverEntries({ space, entries: batch })
        for (const [key, value] of batch) if (waiting.get(key) === value) waiting.delete(key)
      }
    }
  })

  return Effect.zipRight(writes, entries)
}
