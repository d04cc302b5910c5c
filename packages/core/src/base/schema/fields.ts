import { Schema } from "effect"
import { limits } from "../limits.js"
import { withoutDefaults } from "./descriptions.js"

// PostgreSQL cannot store NUL and UTF-8 cannot hold a lone surrogate, so neither would come back as it was sent.
const unstorable = /[\0\p{Surrogate}]/u

/** Text of `min` to `max` characters that every store keeps exactly. */
export const text = (min: number, max: number): Schema.Schema<string> =>
  Schema.String.pipe(
    Schema.filter(
      (value) => {
        if (unstorable.test(value)) return "must not hold NUL or a lone surrogate"
        // A character takes one or two UTF-16 units, so only the doubtful range needs counting.
        return value.length >= min && (value.length <= max || (value.length <= 2 * max && [...value].length <= max))
      },
      {
        description: `text of ${min === 0 ? "at most" : `${min} to`} ${max} characters`,
        jsonSchema: { minLength: min, maxLength: max }
      }
    )
  )

export const integer = (min: number, max: number): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter((n) => Number.isInteger(n) && n >= min && n <= max, {
      description: `an integer from ${min} to ${max}`,
      jsonSchema: { type: "integer", minimum: min, maximum: max }
    })
  )

export const list = <A, I>(
  item: Schema.Schema<A, I>,
  { min = 0, max = limits.listItems }: { readonly min?: number; readonly max?: number } = {}
): Schema.Schema<ReadonlyArray<A>, ReadonlyArray<I>> => {
  const description = `a list of ${min === 0 ? "at most" : `${min} to`} ${max} items`
  const bounded = Schema.Array(item).pipe(Schema.maxItems(max, { description }))
  return min === 0 ? bounded : bounded.pipe(Schema.minItems(min, { description }))
}

type Defaulted<A, I> = Schema.optionalWith<Schema.Schema<A, I>, { default: () => A }>

/** A field that input may leave out and that a record always has. */
export const defaulted = <A, I>(schema: Schema.Schema<A, I>, value: NoInfer<A>): Defaulted<A, I> =>
  Schema.optionalWith(schema, { default: () => value })

/** A field that is null until it is set. */
export const nullable = <A, I>(schema: Schema.Schema<A, I>): Defaulted<A | null, I | null> =>
  defaulted(Schema.NullOr(schema), null)

/** A list that is empty until it is set. */
export const many = <A, I>(
  item: Schema.Schema<A, I>,
  max: number = limits.listItems
): Defaulted<ReadonlyArray<A>, ReadonlyArray<I>> => defaulted(list(item, { max }), [])

export const flag = (value: boolean): Defaulted<boolean, boolean> => defaulted(Schema.Boolean, value)

export const Name = text(1, limits.nameLength)
export const ShortText = text(0, limits.nameLength)
export const LongText = text(0, limits.descriptionLength)
export const Count = integer(0, Number.MAX_SAFE_INTEGER)

/** `Date.parse` takes February 30 for a day in March, so the day must also come back as it was given. */
const isRealDay = (day: string): boolean => new Date(day).toISOString().startsWith(day)

/** An instant in RFC 3339 form. The engine writes UTC with milliseconds, so its own timestamps sort as text. */
export const Timestamp = Schema.String.pipe(
  Schema.filter(
    (value) =>
      /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)$/i.test(value) &&
      !Number.isNaN(Date.parse(value)) &&
      isRealDay(value.slice(0, 10)),
    { description: "an RFC 3339 timestamp", jsonSchema: { format: "date-time" } }
  )
)

/** A record's key in another system. The pair is unique among the live records of a kind. */
export const externalData = { externalDataSet: nullable(ShortText), externalDataReference: nullable(ShortText) }
export type ExternalData = Schema.Struct.Type<typeof externalData>

/** The complaint, if `value` does not have exactly one of the keys. */
export const exactlyOneOf = <A extends object>(value: A, keys: ReadonlyArray<keyof A & string>): string | undefined =>
  keys.filter((key) => value[key] !== undefined && value[key] !== null).length === 1
    ? undefined
    : `must have exactly one of ${keys.map((key) => `\`${key}\``).join(", ")}`

export const described = { name: Name, description: nullable(LongText) }

/** The same input with every field optional and no default filled in. */
export const patchOf = <A, I>(
  input: Schema.Schema<A, I>
): Schema.Schema<{ readonly [K in keyof I]?: I[K] | undefined }> => Schema.partial(withoutDefaults(input))

/** Stored text that may be absent. It has no bounds, so it serves for no input. */
export const OptionalText = Schema.NullOr(Schema.String)
