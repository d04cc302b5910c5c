import { Effect, Schema } from "effect"
import { type ExternalData, list, LongText, Name } from "../../base/schema/fields.js"
import { type Id, kindOfId } from "../../base/schema/ids.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { LabelId, labelKind } from "../../records/labels.js"

/** One way to narrow a list. A query's schema is made of its filters, so none can be accepted and then ignored. */
export interface Filter<A, V = unknown> {
  readonly schema: Schema.Schema.AnyNoContext
  matcher(value: V, view: View): (record: A) => boolean
  /** The verdict on a record never changes while the record does not, so a paged list can keep its matches. */
  readonly readsRecordOnly?: true
  /** The text by which a list can be sorted under this filter's name. */
  sortText?(record: A): string | null
  /** Records for which this holds are listed first. */
  isExact?(value: V, record: A): boolean
  /** A matcher cannot pause, so this works out beforehand what it will need, without holding other requests up. */
  prepare?(view: View): Effect.Effect<unknown>
  /** An index key that finds every live match, which spares a scan. */
  indexKey?(value: V, count: (key: string) => number): string | undefined
}

export type Filters<A> = Readonly<Record<string, Filter<A>>>

/** The values that a set of filters takes. */
export type Criteria<F> = { readonly [K in keyof F]?: F[K] extends Filter<never, infer V> ? V : never }

/** Empty text is what a program sends when a variable is unset, and it is a part of every text. */
export const FilterText = LongText.pipe(Schema.filter((text) => text !== "" || "must not be empty"))

export const where = <A, V>(
  schema: Schema.Schema<V>,
  test: (record: A, value: V, view: View) => boolean
): Filter<A, V> => ({ schema, matcher: (value, view) => (record) => test(record, value, view) })

export const equals = <A, V>(schema: Schema.Schema<V>, field: (record: A, view: View) => unknown): Filter<A, V> =>
  where(schema, (record, value, view) => field(record, view) === value)

/** Like `equals`, for a field that the record itself holds. */
export const fieldEquals = <A, V>(schema: Schema.Schema<V>, field: (record: A) => unknown): Filter<A, V> => ({
  ...equals(schema, field),
  readsRecordOnly: true
})

/** Matches a part of the text, or of any of several texts, whatever the case. */
export const contains = <A>(field: (record: A) => string | null | ReadonlyArray<string | null>): Filter<A, string> => ({
  schema: FilterText,
  readsRecordOnly: true,
  matcher: (value) => {
    const part = value.toLowerCase()
    const hasPart = (text: string | null): boolean => (text ?? "").toLowerCase().includes(part)
    return (record) => {
      const texts = field(record)
      return typeof texts === "string" || texts === null ? hasPart(texts) : texts.some(hasPart)
    }
  }
})

/** Like `contains`. Clients look a record up by name and take the first element unchecked, so exact matches lead. */
export const named = <A>(field: (record: A) => string | null): Filter<A, string> & { sortText: typeof field } => ({
  ...contains(field),
  sortText: field,
  isExact: (value, record) => field(record) === value
})

/** Matches the records that refer to the given one. */
export const refersTo = <A, I extends Id>(
  schema: Schema.Schema<I>,
  ids: (record: A) => ReadonlyArray<I | null | undefined>
): Filter<A, I> => ({
  ...where(schema, (record: A, id) => ids(record).includes(id)),
  readsRecordOnly: true,
  indexKey: (id) => referenceKey({ kind: kindOfId(schema.ast) ?? "", id })
})

export const describedFilters = {
  name: named((record: { readonly name: string | null }) => record.name),
  description: contains((record: { readonly description: string | null }) => record.description)
}

export const externalDataFilters = {
  externalDataSet: fieldEquals(FilterText, (record: ExternalData) => record.externalDataSet),
  externalDataReference: fieldEquals(FilterText, (record: ExternalData) => record.externalDataReference)
}

/**
 * Alternatives, each a list of terms that must all hold. A term is a label, or the presence or absence of a key. Neither
 * list may be empty: that is what a program makes of a blank file of labels, and it would go on to act on every record.
 */
export const LabelExpression = list(
  list(Schema.Union(LabelId, Schema.Struct({ key: Name, exists: Schema.Boolean })), { min: 1, max: 100 }),
  { min: 1, max: 1000 }
)
export type LabelExpression = typeof LabelExpression.Type

/** Tests one set of labels against an expression. */
const labelMatcher = (expression: LabelExpression, view: View): ((labels: ReadonlyArray<LabelId>) => boolean) => {
  const table = view.table(labelKind)
  const holds = (term: LabelExpression[number][number], labels: ReadonlyArray<LabelId>): boolean =>
    typeof term === "number"
      ? labels.includes(term)
      : labels.some((id) => table.get(id)?.key === term.key) === term.exists
  return (labels) => expression.some((terms) => terms.every((term) => holds(term, labels)))
}

/** The index key of the rarest label that every alternative asks for, for records that refer to their labels. */
export const rarestLabelKey = (expression: LabelExpression, count: (key: string) => number): string | undefined =>
  expression[0]
    ?.filter((term) => typeof term === "number")
    .filter((label) => expression.every((terms) => terms.includes(label)))
    .map((id) => referenceKey({ kind: labelKind.name, id }))
    .sort((a, b) => count(a) - count(b))[0]

/** Matches when any of the record's sets of labels satisfies the expression. */
export const labelled = <A>(
  sets: (record: A) => ReadonlyArray<ReadonlyArray<LabelId>>
): Filter<A, LabelExpression> => ({
  schema: LabelExpression,
  // A label's key is fixed, and a label that has been used stays in its table.
  readsRecordOnly: true,
  matcher: (expression, view) => {
    const matches = labelMatcher(expression, view)
    return (record) => sets(record).some(matches)
  }
})
