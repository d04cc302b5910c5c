import type { Page } from "./listing.js"

interface Paged {
  readonly sort?: string | undefined
  readonly cursor?: string | undefined
  readonly limit?: number | undefined
}

/** Each page of a list in turn. Unless the query says otherwise, pages hold 500 records in order of creation. */
export async function* pagesOf<const Q extends Paged, A>(
  list: (query: NoInfer<Q>) => Promise<Page<A>>,
  query: Q
): AsyncGenerator<Page<A>, void> {
  const first = { ...query, sort: query.sort ?? "created", limit: query.limit ?? 500 }
  let { cursor } = query
  do {
    const page = await list({ ...first, cursor })
    cursor = page.next
    yield page
  } while (cursor !== undefined)
}
