import { InvalidInput } from "@firebreak/core"
import { Duration, Either, identity, Option, ParseResult, Schema } from "effect"

/** Of a union's complaints, those that got furthest into the value tell what was meant. */
const refusalOf = (issue: ParseResult.ParseIssue): InvalidInput => {
  const all = ParseResult.ArrayFormatter.formatIssueSync(issue)
  const { path, message } = all.reduce((best, next) => (next.path.length > best.path.length ? next : best))
  const choices = all.flatMap((other) =>
    other.path.join() === path.join() ? (/^Expected ("[^"]*"), actual /.exec(other.message)?.[1] ?? []) : []
  )
  const reason = choices.length > 1 ? `must be one of ${[...new Set(choices)].join(", ")}` : `is not valid: ${message}`
  return new InvalidInput({ path: path.map(String), reason })
}

/** Checks what a test's author wrote. An unknown field is refused, since it is most likely a slip of the pen. */
export const validate = <A>(schema: Schema.Schema<A>, input: unknown): Either.Either<A, InvalidInput> =>
  Either.mapLeft(ParseResult.validateEither(schema, { onExcessProperty: "error" })(input), refusalOf)

export const validated = <A>(schema: Schema.Schema<A>, input: unknown): A =>
  Either.getOrThrowWith(validate(schema, input), identity)

const centuryMillis = 36_525 * 86_400_000

// Effect reads a negative duration as zero.
const isSpan = (text: string): boolean =>
  !text.startsWith("-") &&
  Option.exists(Duration.decodeUnknown(text), (duration) => Duration.toMillis(duration) <= centuryMillis)

export type Span = `${number} ${Duration.Unit}`

/** A length of time, such as `90 days`. */
export const Span: Schema.Schema<Span> = Schema.declare(
  (value: unknown): value is Span => typeof value === "string" && isSpan(value),
  { description: 'a time of up to 100 years in millis, seconds, minutes, hours, days or weeks, such as "2 hours"' }
)

export const millisOf = (span: Span): number => Math.round(Duration.toMillis(validated(Span, span)))
