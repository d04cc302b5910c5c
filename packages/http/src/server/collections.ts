import { HttpServerResponse } from "@effect/platform"
import type { EngineError } from "@firebreak/core"
import { Predicate, Stream } from "effect"
import type { Listing, Reply } from "../operations/Operation.js"
import type { Place } from "../wire/hrefs.js"
import { JsonBytes } from "../wire/JsonBytes.js"
import { JsonPieces, runsOf } from "../wire/pieces.js"

export const isListing = (value: unknown): value is Listing<unknown> =>
  Predicate.hasProperty(value, "items") && Array.isArray(value.items)

/** A piece holds about this many values, as some hundreds of ordinary records do. */
const valuesEach = 20_000

/** A collection's items as JSON text between commas, a few at a time, for `jsonArray`. It can be run once. */
export const piecesOf = (
  reply: Reply<unknown>,
  { items: firstItems, more = Stream.empty, ...counts }: Listing<unknown>,
  place: Place
): Stream.Stream<string, EngineError> => {
  // The stream lasts as long as its reader likes, so it lets go of the first batch as it does of the others.
  const first = [firstItems]
  return Stream.sync(() => first.pop() ?? []).pipe(
    Stream.concat(more),
    // Batches are split and never joined, since a short one may hold large items.
    Stream.flatMap((batch) => Stream.fromIteratorSucceed(runsOf(batch, valuesEach), 1)),
    Stream.map((items) => {
      const rendered = reply.render({ ...counts, items }, place)
      if (HttpServerResponse.isServerResponse(rendered)) throw new Error("A collection must be written as JSON")
      const { json } = rendered
      const isText = json instanceof JsonBytes || json instanceof JsonPieces
      return (isText ? json.toString() : JSON.stringify(json)).slice(1, -1)
    })
  )
}
