// The readers of the notation throw `InvalidInput`, and each adds its own step to the path. `caught` ends that.
import { Either } from "effect"
import { InvalidInput } from "../../base/errors.js"
import { under } from "../../base/schema/parse.js"

export const mistake = (reason: string, ...path: InvalidInput["path"]): InvalidInput =>
  new InvalidInput({ path, reason })

/** Reads one field, so that a mistake says which one it is in. Null is for a short form, which has no field. */
export const inField = <A>(field: string | number | null, read: () => A): A => {
  try {
    return read()
  } catch (error) {
    throw field === null ? error : under(field)(error)
  }
}

/** Reads a field that holds a list, one item in the place of a list, or nothing. */
export const eachIn = <Item, A>(
  field: string | null,
  items: Item | ReadonlyArray<Item> | undefined,
  read: (item: Item) => A
): Array<A> =>
  inField(field, () => {
    if (items === undefined) return []
    return isList(items) ? items.map((item, index) => inField(index, () => read(item))) : [read(items)]
  })

const isList = <Item>(items: Item | ReadonlyArray<Item>): items is ReadonlyArray<Item> => Array.isArray(items)

export const caught = <A>(read: () => A): Either.Either<A, InvalidInput> => {
  try {
    return Either.right(read())
  } catch (error) {
    if (error instanceof InvalidInput) return Either.left(error)
    throw error
  }
}
