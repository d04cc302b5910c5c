// A long address set is saved in a file of its own, and the state holds only how the set differs from that file. So a
// change of one peer writes a few bytes, and the state still changes in one step.
import { Effect, Schema } from "effect"
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { readdir, readFile, rm } from "node:fs/promises"
import { join } from "node:path"
import { Span } from "./addresses.js"
import { attempt, Failure } from "./Failure.js"
import { replaceFile } from "./files.js"
import type { AddressSet } from "./held-sets.js"
import { read } from "./protocol.js"
import { longListItems, revise, revisionOf } from "./revisions.js"

const Spans = Schema.Array(Span)

export const SavedSet = Schema.Struct({
  id: Schema.String,
  file: Schema.String.pipe(Schema.pattern(/^addresses-[\da-f-]{36}\.json$/)),
  removed: Spans,
  added: Spans
})

/** The file in which each list was saved. */
const files = new WeakMap<ReadonlyArray<string>, string>()

export const isLong = ({ addresses }: AddressSet): boolean => addresses.length >= longListItems

export const saveSet = (
  folder: string,
  { id, addresses }: AddressSet
): Effect.Effect<typeof SavedSet.Encoded, Failure> =>
  Effect.gen(function* () {
    const { origin, removed, added } = revisionOf(addresses)
    const file = files.get(origin) ?? `addresses-${randomUUID()}.json`
    files.set(origin, file)
    if (!existsSync(join(folder, file))) yield* replaceFile(join(folder, file), JSON.stringify(origin))
    return { id, file, removed, added }
  })

export const loadSet = (folder: string, saved: typeof SavedSet.Type): Effect.Effect<AddressSet, Failure> =>
  Effect.gen(function* () {
    const path = join(folder, saved.file)
    const origin = yield* read(Spans, path, yield* attempt(`read ${path}`, () => readFile(path, "utf8")))
    files.set(origin, saved.file)
    const addresses = revise(origin, saved)
    return addresses
      ? { id: saved.id, addresses }
      : yield* new Failure({ message: `${path} does not fit the saved state` })
  })

export const removeSetsBut = (
  folder: string,
  kept: ReadonlyArray<{ readonly file: string }>
): Effect.Effect<void, Failure> =>
  attempt(`tidy ${folder}`, async () => {
    const unused = (await readdir(folder)).filter(
      (name) => name.startsWith("addresses-") && !kept.some(({ file }) => file === name)
    )
    await Promise.all(unused.map((name) => rm(join(folder, name), { force: true })))
  })
