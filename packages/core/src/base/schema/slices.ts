/**
 * Parses large input in slices. `Schema` cannot be paused, so it is given a little at a time.
 *
 * 1. `checkLists` finds the lists in the input, and parses their items one by one. It stops at the first bad one.
 * 2. The input, now with parsed items, is parsed by the schema's shell: the same schema, in which any item will do.
 *
 * The lists that step 1 makes are remembered. A write takes that step before it takes the write lock, and so under the
 * lock only step 2 is left.
 */
import { Either, Option, Predicate, Schema, SchemaAST } from "effect"
import type { InvalidInput } from "../errors.js"
import { derived } from "../runtime/derived.js"
import { isLarge } from "../runtime/isLarge.js"
import { atOnce, type Paced } from "../runtime/pacing.js"
import { parse, under } from "./parse.js"

type Parsed<A = unknown> = Either.Either<A, InvalidInput>

interface Split {
  readonly shell: SchemaAST.AST
  readonly checkLists: (input: unknown) => Paced<Parsed>
}

/** The schema of the items, for each list that was made here. No caller holds such a list, so it never changes. */
const parsedLists = new WeakMap<object, SchemaAST.AST>()

const anyList = Schema.Object.pipe(Schema.filter(Array.isArray, { description: "a list" })).ast

/** The bound that a list's schema states. */
export const maxItemsOf = (ast: SchemaAST.AST): number => {
  if (ast._tag === "Union") return Math.min(...ast.types.map(maxItemsOf))
  if (ast._tag !== "Refinement") return Infinity
  const bounds = Option.getOrUndefined(SchemaAST.getJSONSchemaAnnotation(ast))
  return Predicate.hasProperty(bounds, "maxItems") ? Number(bounds.maxItems) : maxItemsOf(ast.from)
}

const splitList = (item: SchemaAST.AST): Split => {
  const parseItem = parseInSlices(Schema.make(item))
  return {
    shell: anyList,
    *checkLists(input) {
      if (!Array.isArray(input) || parsedLists.get(input) === item) return Either.right(input)
      const items: Array<unknown> = []
      for (const given of input) {
        const parsed = yield* parseItem(given)
        if (Either.isLeft(parsed)) return Either.mapLeft(parsed, under(items.length))
        items.push(parsed.right)
        yield
      }
      parsedLists.set(items, item)
      return Either.right(items)
    }
  }
}

const splitStruct = (ast: SchemaAST.TypeLiteral): Split | null => {
  const fields = ast.propertySignatures.map((field) => ({ field, split: splitOf(field.type) }))
  if (fields.every(({ split }) => split === null)) return null
  const shells = fields.map(({ field: { name, type, isOptional, isReadonly }, split }) => {
    return new SchemaAST.PropertySignature(name, split?.shell ?? type, isOptional, isReadonly)
  })
  return {
    shell: new SchemaAST.TypeLiteral(shells, ast.indexSignatures, ast.annotations),
    *checkLists(input) {
      if (!Predicate.isRecord(input)) return Either.right(input)
      const value = { ...input }
      for (const { field, split } of fields) {
        const name = String(field.name)
        if (split === null || value[name] === undefined) continue
        const checked = yield* split.checkLists(value[name])
        if (Either.isLeft(checked)) return Either.mapLeft(checked, under(name))
        value[name] = checked.right
      }
      return Either.right(value)
    }
  }
}

const isAbsence = ({ _tag }: SchemaAST.AST): boolean => _tag === "Literal" || _tag === "UndefinedKeyword"

/** Null stands for a schema that has to be parsed whole, as a real choice does, or that holds no list. */
const splitOf: (ast: SchemaAST.AST) => Split | null = derived((ast: SchemaAST.AST): Split | null => {
  switch (ast._tag) {
    case "TupleType": {
      const [item, ...trailing] = ast.rest
      return item === undefined || ast.elements.length + trailing.length > 0 ? null : splitList(item.type)
    }
    case "TypeLiteral":
      return splitStruct(ast)
    case "Refinement": {
      const [inner, max] = [splitOf(ast.from), maxItemsOf(ast)]
      return (
        inner && {
          shell: new SchemaAST.Refinement(inner.shell, ast.filter, ast.annotations),
          *checkLists(input) {
            // The shell refuses a list that is too long, so its items are never looked at.
            return Array.isArray(input) && input.length > max ? Either.right(input) : yield* inner.checkLists(input)
          }
        }
      )
    }
    case "Union": {
      const [only, ...others] = ast.types.filter((type) => !isAbsence(type))
      const inner = only === undefined || others.length > 0 ? null : splitOf(only)
      return inner && { ...inner, shell: SchemaAST.Union.make([inner.shell, ...ast.types.filter(isAbsence)]) }
    }
    case "Transformation": {
      // A struct with defaults checks its fields a second time, once the defaults are in.
      const [from, to] = [splitOf(ast.from), splitOf(ast.to)]
      if (from === null || to === null || ast.transformation._tag !== "TypeLiteralTransformation") return null
      return { ...from, shell: new SchemaAST.Transformation(from.shell, to.shell, ast.transformation, ast.annotations) }
    }
    default:
      return null
  }
})

/** The input with the items of its lists parsed, so that `parseChecked` has little left to do. */
export function* checkLists<I>(schema: Schema.Schema.Any, input: I): Paced<Parsed<I>> {
  const split = splitOf(schema.ast)
  // An item that has been parsed is still input for the same schema, with its defaults spelled out.
  return split === null ? Either.right(input) : ((yield* split.checkLists(input)) as Parsed<I>)
}

/** Like `parse`, in slices. Of several faults in large input, it may name another one. */
export const parseInSlices = <A, I>(schema: Schema.Schema<A, I>): ((input: unknown) => Paced<Parsed<A>>) => {
  const parseWhole = parse(schema)
  let parseShell: typeof parseWhole | undefined
  return function* (input) {
    const split = splitOf(schema.ast)
    if (split === null || !isLarge(input)) return parseWhole(input)
    parseShell ??= parse(Schema.make<A>(split.shell))
    return Either.flatMap(yield* split.checkLists(input), parseShell)
  }
}

/** Like `parse`, and quick for input that has been through `checkLists`. */
export const parseChecked = <A, I>(schema: Schema.Schema<A, I>): ((input: unknown) => Parsed<A>) => {
  const steps = parseInSlices(schema)
  return (input) => atOnce(steps(input))
}
