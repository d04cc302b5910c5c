import { InvalidInput, limits } from "@firebreak/core"
import { inOneStep, list, onFirstCall, type Paced, parse, parseInSlices } from "@firebreak/core/internal"
import { Either, Predicate, Schema, type SchemaAST } from "effect"
import { ApiError } from "../server/ApiError.js"
import type { Place } from "../wire/hrefs.js"
import { type Later, readerOf } from "../wire/read.js"

export type Read<A> = Either.Either<A, InvalidInput | ApiError>

/** What an operation takes as its JSON body. */
export interface Body<A> {
  readonly ast: SchemaAST.AST
  /** Fields that must be sent, although `ast` has them as optional. */
  readonly required?: ReadonlyArray<string>
  /** The media type of a body that need not be JSON. `read` is then given the bytes as they came. */
  readonly textType?: string
  /** What an empty body stands for. Without this, one is refused. */
  readonly whenEmpty?: object
  /** What a client may send beside, and which is dropped. */
  readonly echoes?: ReadonlyArray<SchemaAST.AST>
  readonly read: (json: unknown, place: Place) => Paced<Read<A>>
}

export interface BodyOptions<I> {
  /** Schemas whose names a client may send too, and which are dropped. The record that we send is the usual one. */
  readonly echoes?: ReadonlyArray<Schema.Schema.Any>
  /** Fields that the wire requires although core has a default for them. */
  readonly required?: ReadonlyArray<keyof I & string>
}

/** Runs a reader, which refuses by throwing so that the walk over a large body allocates nothing for success. */
export const catchRefusal = (read: () => unknown): Read<unknown> => {
  try {
    return Either.right(read())
  } catch (error) {
    if (error instanceof InvalidInput || error instanceof ApiError) return Either.left(error)
    throw error
  }
}

/** A body in core's terms. It is checked here, but its defaults are left for core to fill in. */
export const body = <A, I>(
  schema: Schema.Schema<A, I>,
  { echoes = [], required = [] }: BodyOptions<I> = {}
): Body<I> => {
  const echoed = echoes.map(({ ast }) => ast)
  const read = onFirstCall(() => readerOf(schema.ast, echoed))
  const check = onFirstCall(() => parseInSlices(Schema.encodedBoundSchema(schema)))
  return {
    ast: schema.ast,
    required,
    echoes: echoed,
    *read(json, place) {
      const later: Later = []
      const value = catchRefusal(() => read(json, place, [], later))
      if (Either.isLeft(value)) return Either.left(value.left)
      for (const step of later) {
        yield
        const done = catchRefusal(step)
        if (Either.isLeft(done)) return Either.left(done.left)
      }
      const missing = required.find((name) => Predicate.isRecord(value.right) && value.right[name] === undefined)
      return missing === undefined
        ? yield* check(value.right)
        : Either.left(new InvalidInput({ path: [missing], reason: "is required" }))
    }
  }
}

/** The body of an operation that takes nothing. Clients send `{}` or no body at all. */
export const emptyBody: Body<unknown> = {
  ast: Schema.Struct({}).ast,
  whenEmpty: {},
  read: inOneStep((json) =>
    Predicate.isObject(json)
      ? Either.right({})
      : Either.left(new InvalidInput({ path: [], reason: "must be an object" }))
  )
}

/** A body that is not JSON, such as CSV or a form, for the handler to parse. Some take JSON as well. */
export const rawBody = (textType: string, asJson: SchemaAST.AST = Schema.String.ast): Body<Uint8Array> => ({
  ast: asJson,
  textType,
  read: inOneStep(parse(Schema.Uint8ArrayFromSelf))
})

export interface Item<A> {
  readonly json: unknown
  readonly value: Read<A>
}

export function* readEach<A>(item: Body<A>, list: ReadonlyArray<unknown>, place: Place): Paced<Array<Item<A>>> {
  const items: Array<Item<A>> = []
  for (const json of list) {
    items.push({ json, value: yield* item.read(json, place) })
    yield
  }
  return items
}

/** A list whose items are each read on their own, so that one bad item does not fail the others. */
export const eachOf = <A>(item: Body<A>, max: number = limits.bulkItems): Body<ReadonlyArray<Item<A>>> => ({
  ast: list(Schema.make(item.ast), { max }).ast,
  echoes: (item.echoes ?? []).map((echo) => list(Schema.make(echo), { max }).ast),
  *read(json, place) {
    return Array.isArray(json) && json.length <= max
      ? Either.right(yield* readEach(item, json, place))
      : Either.left(new InvalidInput({ path: [], reason: `must be a list of at most ${max} items` }))
  }
})

/** Names that some client sends and that mean nothing to us, for `echoes`. */
export const tolerated = (...names: ReadonlyArray<string>): Schema.Schema.Any =>
  Schema.Struct(Object.fromEntries(names.map((name) => [name, Schema.Unknown])))
