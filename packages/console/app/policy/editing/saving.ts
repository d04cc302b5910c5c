import { RequestFailed } from "@firebreak/client"
import { api, withHeader } from "../../api/client.js"
import { Mistake, statusOf } from "../../api/problems.js"
import { type Conditional, type Editable, isDeleted, type Stored } from "./Editable.js"

/** Somebody else has changed the record since it was shown, and so nothing was written. */
export class Overtaken extends Error {
  constructor() {
    super("Somebody else has changed this meanwhile, so nothing was done. Look at it again first.")
  }
}

/** The fields in which two states of a form differ. */
export const changedFields = <V extends object>(before: V, after: V): Array<keyof V & string> => {
  const names: Array<keyof V & string> = []
  for (const name in after) if (JSON.stringify(before[name]) !== JSON.stringify(after[name])) names.push(name)
  return names
}

export const only = <A extends object>(source: A, names: ReadonlyArray<string>): Partial<A> => {
  const part: Partial<A> = {}
  for (const name in source) if (names.includes(name)) part[name] = source[name]
  return part
}

/** The record as it is now, and its ETag. */
export const reread = async <R extends Stored, V extends object, B extends object>(
  { routes, noun }: Editable<R, V, B>,
  { href }: R
): Promise<readonly [R, string | undefined]> => {
  const found = await withHeader("etag", (client) => routes(client).get({ href })).catch((error: unknown) =>
    statusOf(error) === 404 ? undefined : Promise.reject(error)
  )
  if (found === undefined || isDeleted(found[0])) throw new Error(`Somebody else has deleted this ${noun}.`)
  return found
}

/**
 * Writes only if the record is still the one that was shown. Any change counts, since two harmless edits of one rule can
 * add up to one that nobody meant. A list gives no ETags, so the record is read once more for its own.
 */
export const ifUnchanged = async <R extends Stored, V extends object, B extends object>(
  kind: Editable<R, V, B>,
  shown: R,
  write: (target: Conditional) => Promise<void>
): Promise<void> => {
  const [latest, etag] = await reread(kind, shown)
  if (latest.updated_at !== shown.updated_at) throw new Overtaken()
  // Where a proxy has taken the ETag away, the server can still go by the `updated_at` in an update.
  await write({ href: shown.href, headers: { "if-match": etag ?? "*" } }).catch((error: unknown) => {
    throw statusOf(error) === 412 ? new Overtaken() : error
  })
}

/** The server tells an item of a list by its place, which is no help among hundreds of lines. */
const quoting = (error: unknown, items: Readonly<Record<string, ReadonlyArray<string>>> = {}): unknown => {
  const message = error instanceof RequestFailed ? error.problems[0]?.message : undefined
  const [, field = "", index, part = "", reason] = /^([a-z_]+)\[(\d+)\](\S*) (.*)/s.exec(message ?? "") ?? []
  const item = items[field]?.[Number(index)]
  if (item === undefined) return error
  return new Mistake(field, `${/port|icmp|proto/.test(part) ? "A number in " : ""}“${item}” ${reason}.`)
}

/** Creates a record, or changes the fields of `base` that were edited. It gives the href. */
export const save = async <R extends Stored, V extends object, B extends object>(
  kind: Editable<R, V, B>,
  base: R | undefined,
  values: V
): Promise<string> => {
  const body = kind.bodyOf(values, base)
  try {
    if (base === undefined) return (await kind.routes(api).create({ href: kind.parent, body })).href
    const patch = { ...only(body, changedFields(kind.valuesOf(base), values)), updated_at: base.updated_at }
    await ifUnchanged(kind, base, (target) => kind.routes(api).update({ ...target, body: patch }))
    return base.href
  } catch (error) {
    throw statusOf(error) === 409 ? new Overtaken() : quoting(error, kind.itemsOf?.(body))
  }
}
