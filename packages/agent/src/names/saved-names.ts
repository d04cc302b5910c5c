import { Effect, Option, Schema } from "effect"
import { join } from "node:path"
import { Address } from "../addresses.js"
import type { Failure } from "../Failure.js"
import { readSaved, replaceFile } from "../files.js"
import type { Learned } from "./LearnedNames.js"

/** Each pair with the end of its lifetime, in milliseconds since 1970. */
const Saved = Schema.Array(Schema.Tuple(Schema.String, Address, Schema.Int))

export const namesFileIn = (folder: string): string => join(folder, "names.json")

const clockOffset = (): number => Date.now() - performance.now()

export const loadNames = (folder: string): Effect.Effect<Array<Learned>> =>
  Effect.map(readSaved(Saved, namesFileIn(folder)), (saved) => {
    const offset = clockOffset()
    return Option.getOrElse(saved, () => []).map(([name, address, end]) => ({
      name,
      address,
      untilMillis: end - offset
    }))
  })

export const saveNames = (folder: string, pairs: ReadonlyArray<Learned>): Effect.Effect<void, Failure> => {
  const offset = clockOffset()
  const saved = pairs.map(({ name, address, untilMillis }) => [name, address, Math.round(untilMillis + offset)])
  return replaceFile(namesFileIn(folder), JSON.stringify(saved))
}
