import { expect } from "vitest"
import { origin } from "@firebreak/core/ports"
import { Array as Arr, Effect, Exit, Order } from "effect"
import { awkwardTexts, type Check, check } from "./harness.js"

const mapOf = <V>(entries: Record<string, V>): Map<string, V> => new Map(Object.entries(entries))

export const presenceChecks: ReadonlyArray<Check> = [
  check("presence/write", "sets, replaces and removes keys within a space, and makes no revision", (a, b) =>
    Effect.gen(function* () {
      yield* a.presence.write("one", mapOf({ x: "1", y: "2", z: "" }))
      yield* a.presence.write("two", mapOf({ y: "other" }))
      yield* a.presence.write("one", mapOf({ x: "3", y: null, absent: null }))
      expect(yield* b.presence.read("one")).toEqual(mapOf({ x: "3", z: "" }))
      expect(yield* b.presence.read("two")).toEqual(mapOf({ y: "other" }))
      expect((yield* b.catalog.changesSince(origin)).head).toEqual(origin)
    })
  ),

  check("presence/read", "reads some keys, all or none", (a, b) =>
    Effect.gen(function* () {
      yield* Effect.zip(a.presence.write("one", mapOf({ x: "1", z: "" })), a.presence.write("two", mapOf({ y: "2" })))
      expect(yield* b.presence.read("one")).toEqual(mapOf({ x: "1", z: "" }))
      expect(yield* b.presence.read("one", ["x", "y"])).toEqual(mapOf({ x: "1" }))
      expect(yield* b.presence.read("one", [])).toEqual(new Map())
    })
  ),

  check("storage/text", "keeps awkward keys and values", (a, b) =>
    Effect.gen(function* () {
      const entries = new Map(awkwardTexts.map((text) => [text, text]))
      yield* a.presence.write("space", entries)
      expect(yield* b.presence.read("space", awkwardTexts)).toEqual(entries)
    })
  ),

  check("presence/update", "loses none of many rival updates to a new key", (a, b) =>
    Effect.gen(function* () {
      const updates = Arr.makeBy(40, (turn) =>
        (turn % 2 === 0 ? a : b).presence.update("logins", "key", (count) => String(Number(count) + 1))
      )
      const formers = yield* Effect.all(updates, { concurrency: 8 })
      expect(Arr.sort(formers.map(Number), Order.number)).toEqual(Arr.range(0, 39))
      expect(yield* a.presence.update("logins", "key", () => null)).toBe("40")
      expect(yield* b.presence.read("logins")).toEqual(new Map())
    })
  ),

  check("presence/throw", "keeps updates of many keys apart, and fails only the one that throws", (a, b) =>
    Effect.gen(function* () {
      const keys = Arr.makeBy(30, String)
      const changeOf = (key: string) => (former: string | null) => {
        if (key === "7") throw new Error("broken")
        return `${former ?? key}+`
      }
      const updatesOn = ({ presence }: typeof a, order: ReadonlyArray<string>) =>
        order.map((key) => Effect.exit(presence.update(`space ${Number(key) % 2}`, key, changeOf(key))))
      const exits = yield* Effect.all([...updatesOn(a, keys), ...updatesOn(b, keys.toReversed())], { concurrency: 60 })
      expect(exits.filter(Exit.isFailure)).toHaveLength(2)
      const stored = new Map([...(yield* b.presence.read("space 0")), ...(yield* b.presence.read("space 1"))])
      expect(stored).toEqual(new Map(keys.flatMap((key) => (key === "7" ? [] : [[key, `${key}++`]]))))
    })
  ),

  check("storage/no-deadlock", "takes rival writes of the same keys in opposite orders", (a, b) =>
    Effect.gen(function* () {
      const entries = Arr.makeBy(2500, (index) => [String(index), "seen"] as const)
      const rivals = [a.presence.write("s", new Map(entries)), b.presence.write("s", new Map(entries.toReversed()))]
      yield* Effect.all(rivals, { concurrency: 2 })
      expect((yield* a.presence.read("s")).size).toBe(entries.length)
    })
  )
]
