import { Record, Schema } from "effect"
import { atOnce, type Paced } from "../../base/runtime/pacing.js"
import { Count } from "../../base/schema/fields.js"
import { rowsPerStep } from "../../records/catalog/Selections.js"
import type { View } from "../../records/catalog/View.js"
import type { Criteria, Filter, Filters } from "./filters.js"

export interface Page<A> {
  readonly items: ReadonlyArray<A>
  /** The size of the whole collection that the caller may see, whatever the filters. */
  readonly total: number
  /** How many records pass the filters, whatever the limit. */
  readonly matched: number
  /** The `cursor` that gives the next page. Only a sorted list has one, and not on its last page. */
  readonly next?: string
}

export const mapPage = <A, B>(page: Page<A>, f: (item: A) => B): Page<B> => ({
  ...page,
  items: page.items.map((item) => f(item))
})

export interface Limit {
  /** At most how many items to give. The default is all. */
  readonly limit?: number | undefined
}

/** Filters, and at most how many items to return. With no limit, all of them are returned. */
export type Query<F> = Criteria<F> & { readonly limit?: number }

/** The schema of a list's query: its filters, `limit`, and any options of the list's own. */
export const querySchema = <F extends Filters<never>, Options extends Schema.Struct.Fields>(
  filters: F,
  options: Options
): Schema.Schema<Query<F> & Schema.Struct.Type<Options>> => {
  const fields = Record.map(filters, (filter) => Schema.optional(filter.schema))
  return Schema.make(Schema.Struct({ ...fields, ...options, limit: Schema.optional(Count) }).ast)
}

export type Criterion<A> = readonly [filter: Filter<A>, value: unknown, name: string]

/** The filters that a query uses, each with its value. */
export const criteriaOf = <A>(filters: Filters<A>, query: object): Array<Criterion<A>> =>
  Object.entries(query).flatMap(([name, value]) => {
    const filter = filters[name]
    return filter === undefined || value === undefined ? [] : [[filter, value, name] as const]
  })

/** Applies criteria and a limit to records. Exact matches come first, and the rest keep their order. */
export function* selecting<A>(
  records: Iterable<A>,
  criteria: ReadonlyArray<Criterion<A>>,
  { view, limit = Infinity }: { readonly view: View; readonly limit?: number | undefined }
): Paced<Omit<Page<A>, "total">> {
  const tests = criteria.map(([filter, value]) => filter.matcher(value, view))
  const exact: Array<A> = []
  const others: Array<A> = []
  let [seen, matched] = [0, 0]
  for (const record of records) {
    if (++seen % rowsPerStep === 0) yield
    if (!tests.every((test) => test(record))) continue
    matched++
    const group = criteria.some(([filter, value]) => filter.isExact?.(value, record)) ? exact : others
    if (group.length < limit) group.push(record)
  }
  return { items: exact.concat(others).slice(0, limit), matched }
}

export const select = <A>(...given: Parameters<typeof selecting<A>>): Omit<Page<A>, "total"> =>
  atOnce(selecting(...given))

/** Pages a collection that is already at hand as a list. */
export const pageOf = <A>(
  records: ReadonlyArray<A>,
  filters: Filters<A>,
  query: { readonly limit?: number | undefined },
  view: View
): Page<A> => ({ ...select(records, criteriaOf(filters, query), { view, limit: query.limit }), total: records.length })
