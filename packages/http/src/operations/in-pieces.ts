import type { Page } from "@firebreak/core"
import { leftAfter } from "@firebreak/core/internal"
import { HttpServerResponse } from "@effect/platform"
import { JsonPieces } from "../wire/pieces.js"
import type { Reply } from "./Operation.js"
import type { ResourceApi } from "./resource.js"

/** An answer with fewer values takes some milliseconds, and is written in one go. */
const wholeUpTo = 20_000

const isLong = (value: unknown): boolean => leftAfter(value, wholeUpTo) < 0

export const recordInPieces = <R>(reply: Reply<R>): Reply<R> => ({
  ...reply,
  render: (record, place) =>
    reply.ast !== null && isLong(record)
      ? { json: new JsonPieces(reply.ast, record, place) }
      : reply.render(record, place)
})

const pageInPieces = <R>(reply: Reply<Page<R>>): Reply<Page<R>> => ({
  ...reply,
  render: (page, place) => {
    if (reply.ast === null || !isLong(page.items)) return reply.render(page, place)
    const empty = reply.render({ ...page, items: [] }, place)
    return HttpServerResponse.isServerResponse(empty)
      ? empty
      : { ...empty, json: new JsonPieces(reply.ast, page.items, place) }
  }
})

/** For a resource whose records hold long lists. */
export const inPieces = <I, Q, Input, R, Parents>(
  api: ResourceApi<I, Q, Input, R, Parents>
): ResourceApi<I, Q, Input, R, Parents> => ({
  ...api,
  list: { ...api.list, reply: pageInPieces(api.list.reply) },
  get: { ...api.get, reply: recordInPieces(api.get.reply) },
  create: { ...api.create, reply: recordInPieces(api.create.reply) }
})
