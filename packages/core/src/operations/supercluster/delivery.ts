// Passes a region's held writes and its heartbeats on to the leader, which may be the region itself.
import { Array as Arr, Effect, Either } from "effect"
import type { EngineError } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { regionProgressKind } from "../../records/regions.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import type { Question } from "../../store/regions/Exchange.js"
import { type HeldWrite, storedThrough } from "../../store/regions/HeldWrites.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { storeRelayed } from "../../store/regions/presence.js"

interface Writes {
  /** The number of the write before these. */
  readonly after: number
  readonly writes: ReadonlyArray<HeldWrite>
}

interface Entries {
  readonly space: string
  readonly entries: ReadonlyArray<readonly [key: string, value: string | null]>
}

/** The answer is the number of the region's last write that is stored. */
const sendWrites: Question<Writes, number> = { name: "writes", patience: "1 minute" }
const sendEntries: Question<Entries, null> = { name: "presence", patience: "30 seconds" }

const batchLimits = { writes: 500, characters: 4_000_000, entries: 5000 }

function* storeWrites(region: OwnRegion, tx: Transaction, from: string, { after, writes }: Writes): Paced<number> {
  const stored = storedThrough(tx.view.snapshot, from)
  // A new leader may lack writes that the former one had taken. The sender then starts again from there.
  const fresh = after > stored ? [] : writes.filter(({ id }) => id > stored)
  const last = fresh.at(-1)
  if (last === undefined) return stored
  for (const write of fresh) yield* region.parts.held.replay(tx, write)
  tx.put(regionProgressKind, { ...tx.created(from), storedThrough: last.id })
  return last.id
}

const firstBatchOf = (writes: ReadonlyArray<HeldWrite>): Array<HeldWrite> => {
  let characters = 0
  return Arr.takeWhile(
    writes.slice(0, batchLimits.writes),
    ({ input }, index) => (characters += input.length) <= batchLimits.characters || index === 0
  )
}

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

  const deliverWrites = toLeader(sendWrites, (batch, from) =>
    region.write(function* (tx) {
      return Either.right(yield* storeWrites(region, tx, from, batch))
    })
  )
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
    for (let batch; (batch = firstBatchOf(held.following(after))).length > 0;) {
      after = yield* deliverWrites({ after, writes: batch })
      acknowledged = { term, through: after }
    }
  })

  const entries = Effect.gen(function* () {
    for (const [space, waiting] of region.outbox) {
      for (const batch of Arr.chunksOf([...waiting], batchLimits.entries)) {
        yield* deliverEntries({ space, entries: batch })
        for (const [key, value] of batch) if (waiting.get(key) === value) waiting.delete(key)
      }
    }
  })

  return Effect.zipRight(writes, entries)
}
