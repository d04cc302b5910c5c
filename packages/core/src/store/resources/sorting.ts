import { Schema } from "effect"
import type { Stored } from "../../records/catalog/Kind.js"
import type { Position } from "../../records/catalog/Selections.js"
import type { Row } from "../../records/catalog/Table.js"
import { type Filters, FilterText } from "./filters.js"

/** The filters that are named by one word. Another would be spelled differently in the library and on the wire. */
type SortField<F> = {
  [K in keyof F & string]: F[K] extends { readonly sortText: unknown } ? (K extends Lowercase<K> ? K : never) : never
}[keyof F & string]

type Ascending<F> = "created" | "updated" | SortField<F>

/** How a list is read page by page. */
export interface Paging<F = unknown> {
  /** What to order by. A leading `-` reverses the order. With it, a page that is not the last has a `next`. */
  readonly sort?: Ascending<F> | `-${Ascending<F>}` | undefined
  /** The `next` of the page before. The filters and `sort` must be the same as they were for that page. */
  readonly cursor?: string | undefined
}

export const pagingFields = (filters: Filters<never>): Schema.Struct.Fields => {
  const texts = Object.keys(filters).filter((name) => filters[name]?.sortText && name === name.toLowerCase())
  const sorts = ["created", "updated", ...texts].flatMap((name) => [name, `-${name}`])
  return { sort: Schema.optional(Schema.Literal(...sorts)), cursor: Schema.optional(FilterText) }
}

export interface Order<A> {
  readonly field: string
  readonly isReversed: boolean
  readonly positionOf: (row: Row<A>) => Position
}

export const orderOf = <A extends Stored>(filters: Filters<A>, sort: string): Order<A> => {
  const field = sort.replace(/^-/, "")
  const textOf = (record: A): string | null =>
    field === "updated" ? record.updatedAt : (filters[field]?.sortText?.(record)?.toLowerCase() ?? null)
  return { field, isReversed: field !== sort, positionOf: ({ ordinal, record }) => ({ text: textOf(record), ordinal }) }
}
