import type { Page } from "@firebreak/core"
import { Recent, sameData } from "@firebreak/core/internal"
import { Array as Arr, Schema, Stream } from "effect"
import { listWriter } from "../wire/emit.js"
import type { Place } from "../wire/hrefs.js"
import { JsonBytes } from "../wire/JsonBytes.js"
import { collection, countHeaders, type Listing, type Reply } from "./Operation.js"

const mostAtOnce = 1000

/** A page that is too long to be written in one go is sent as fast as its reader takes it. */
export const inBatches = <A>(page: Page<A>): Listing<A> => {
  const [items, more] = Arr.splitAt(page.items, mostAtOnce)
  return more.length === 0 ? page : { ...page, items, more: Stream.succeed(more) }
}

interface Run<A> {
  readonly items: ReadonlyArray<A>
  readonly place: Place
  readonly bytes: JsonBytes
}

/** Items are written and kept this many at a time, up to ten pages of the default size. */
const [runItems, keptItems] = [25, 5000]

/**
 * A collection of many wide records, which are presented and written in one pass. The bytes of the latest runs of items
 * are used again for equal items in the same place, so nothing needs invalidating. Items are plain data, and `present`
 * reads nothing else.
 */
export const longCollection = <A, R, I>(
  record: Schema.Schema<R, I>,
  { keyOf, present }: { readonly keyOf: (item: A) => string; readonly present: (item: A) => R }
): Reply<Listing<A>> => {
  const write = listWriter(Schema.typeSchema(record).ast, present)
  const runs = new Recent<string, Run<A>>(keptItems / runItems)
  const bytesOf = (items: Arr.NonEmptyReadonlyArray<A>, place: Place): JsonBytes => {
    const key = keyOf(items[0])
    const known = runs.get(key)
    if (known !== undefined && sameData(known.place, place) && sameData(known.items, items)) return known.bytes
    return runs.set(key, { items, place, bytes: JsonBytes.itemsOf(write(items, place)) }).bytes
  }
  return {
    ...collection(record),
    render: (page, { orgId, version }) => ({
      json: JsonBytes.list(Arr.chunksOf(page.items, runItems).map((items) => bytesOf(items, { orgId, version }))),
      headers: countHeaders(page)
    })
  }
}
