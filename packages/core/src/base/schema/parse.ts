import { Either, Option, ParseResult, type Schema, SchemaAST } from "effect"
import { InvalidInput } from "../errors.js"
import { onFirstCall } from "../runtime/onFirstCall.js"

type Path = InvalidInput["path"]

/** The refusal of one field. In `reason`, other fields are named between backquotes. */
export const invalid = (path: string | Path, reason: string): Either.Either<never, InvalidInput> =>
  Either.left(new InvalidInput({ path: typeof path === "string" ? [path] : path, reason }))

/** Places the refusal of a nested value under the path that leads to it. */
export const under =
  (...path: Path) =>
  <E>(error: E): E | InvalidInput =>
    error instanceof InvalidInput ? new InvalidInput({ path: [...path, ...error.path], reason: error.reason }) : error

/** Decodes input and refuses unknown fields. The error names the field and the cause, and never repeats the value. */
export const parse = <A, I>(schema: Schema.Schema<A, I>): ((input: unknown) => Either.Either<A, InvalidInput>) => {
  const decode = onFirstCall(() => ParseResult.decodeUnknownEither(schema, { onExcessProperty: "error" }))
  return (input) =>
    Either.mapLeft(decode(input), (issue) => {
      const { path, reason } = diagnose(issue, [])
      return new InvalidInput({ path, reason })
    })
}

interface Diagnosis {
  readonly path: Path
  readonly reason: string
  /** How nearly the value fitted. Of a union's members, the nearest one tells what the caller meant. */
  readonly fit: number
}

const diagnose = (issue: ParseResult.ParseIssue, path: Path): Diagnosis => {
  switch (issue._tag) {
    case "Pointer": {
      const steps = [issue.path].flat()
      const inner = diagnose(issue.issue, [...path, ...steps.map((s) => (typeof s === "number" ? s : String(s)))])
      return { ...inner, fit: inner.fit + 1 }
    }
    case "Missing":
      return { path, reason: "is required", fit: 0.5 }
    case "Unexpected":
      return { path, reason: "is not a known field", fit: 0 }
    case "Forbidden":
      return { path, reason: "cannot be checked", fit: 0 }
    case "Type":
      return { path, reason: issue.message ?? `must be ${describe(issue.ast)}`, fit: 0 }
    case "Transformation":
      return diagnose(issue.issue, path)
    case "Refinement": {
      const inner = diagnose(issue.issue, path)
      if (issue.kind === "Predicate") return { ...inner, fit: inner.fit + 1 }
      return inner.fit === 0 ? { ...inner, reason: `must be ${describe(issue.ast)}` } : inner
    }
    case "Composite": {
      const nearest = [issue.issues]
        .flat()
        .map((inner) => diagnose(inner, path))
        .reduce((best, next) => (next.fit > best.fit ? next : best))
      return nearest.fit === 0 ? { path, reason: `must be ${describe(issue.ast)}`, fit: 0 } : nearest
    }
  }
}

const describe = (ast: SchemaAST.AST): string => {
  switch (ast._tag) {
    case "Refinement":
      return Option.getOrElse(SchemaAST.getDescriptionAnnotation(ast), () => describe(ast.from))
    case "Transformation":
      return describe(ast.from)
    case "Union":
      return [...new Set(ast.types.filter((type) => type._tag !== "UndefinedKeyword").map(describe))].join(" or ")
    case "Literal":
      return JSON.stringify(ast.literal)
    case "TypeLiteral":
      return "an object"
    case "TupleType":
      return "a list"
    case "BooleanKeyword":
      return "true or false"
    default:
      return `a ${String(ast)}`
  }
}
