import { HttpServerResponse } from "@effect/platform"
import type { EngineError } from "@firebreak/core"
import { Predicate, Stream } from "effect"
import type { Listing, Reply } from "../operations/Operation.js"
import type { Place } from "../wire/hrefs.js"
import { JsonBytes } from "../wire/JsonBytes.js"

export const isListing = (value: unknown): value is Listing<unknown> =>
  Predicate.hasProperty(value, "items") && Array.isArray(value.items)

const itemsEach = 200

/** A collection's items as JSON text between commas, a few at a time, for `jsonArray`. */
export const piecesOf = (
  reply: Reply<unknown>,
  { more = Stream.empty, ...page }: Listing<unknown>,
  place: Place
): Stream.Stream<string, EngineError> =>
  Stream.concat(Stream.succeed(page.items), more).pipe(
    // Batches are split and never joined, since a short one may hold large items.
    Stream.flatMap((batch) => Stream.fromIterable(batch).pipe(Stream.rechunk(itemsEach), Stream.chunks)),
    Stream.map((items) => {
      const rendered = reply.render({ ...page, items: [...items] }, place)
      if (HttpServerResponse.isServerResponse(rendered)) throw new Error("A collection must be written as JSON")
      const { json } = rendered
      return (json instanceof JsonBytes ? json.toString() : JSON.stringify(json)).slice(1, -1)
    })
  )
