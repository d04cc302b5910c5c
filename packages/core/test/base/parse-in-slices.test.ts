import { Either, Schema } from "effect"
import { describe, expect, it } from "vitest"
import { atOnce } from "../../src/base/runtime/pacing.js"
import { flag, integer, list, many } from "../../src/base/schema/fields.js"
import { parse } from "../../src/base/schema/parse.js"
import { checkLists, parseChecked, parseInSlices } from "../../src/base/schema/slices.js"

let checked = 0
const Port = integer(1, 9000).pipe(Schema.filter(() => ++checked > 0))
const Entry = Schema.Struct({ port: Port, isOpen: flag(true), tags: many(Schema.String) })
const Input = Schema.Struct({
  name: Schema.String,
  entries: many(Entry, 3000),
  groups: Schema.optional(Schema.NullOr(list(list(Entry), { min: 1 })))
}).pipe(Schema.filter(({ entries }) => entries.every(({ isOpen }) => isOpen) || "must have only open entries"))

const entries = Array.from({ length: 3000 }, (_, n) => ({ port: n + 1 }))
const told = Either.mapLeft(({ path, reason }) => ({ path, reason }))

describe("input that is parsed in slices", () => {
  it.each([
    ["sound input", {}],
    ["nested lists", { groups: [[], entries] }],
    ["a null", { groups: null }],
    ["a bad item", { entries: entries.with(2000, { port: 0 }) }],
    ["a bad nested item", { groups: [entries, entries.with(7, { port: 1, odd: 1 })] }],
    ["a list that is too long", { entries: [...entries, { port: 1 }] }],
    ["a list that is too short", { groups: [] }],
    ["no list", { groups: "all" }],
    ["a fault of the whole", { entries: entries.with(1, { port: 1, isOpen: false }) }],
    ["an unknown field", { odd: 1 }],
    ["a missing field", { name: undefined }]
  ])("comes out as it does in one go, for %s", (_, fields) => {
    const input = { name: "n", entries, ...fields }
    expect(told(atOnce(parseInSlices(Input)(input)))).toEqual(told(parse(Input)(input)))
  })

  it("pauses after each item, and stops at the first bad one", () => {
    expect([...parseInSlices(Input)({ name: "n", entries: entries.with(10, {}) })]).toHaveLength(10)
    expect([...parseInSlices(Input)({ name: "n", entries: [...entries, ...entries] })]).toHaveLength(0)
  })

  it("checks no item twice, and trusts no list of the caller's", () => {
    const ahead = Either.getOrThrow(atOnce(checkLists(Input, { name: "n", entries })))
    checked = 0
    expect(Either.isRight(parseChecked(Input)(ahead))).toBe(true)
    expect(checked).toBe(0)
    parseChecked(Input)({ name: "n", entries })
    expect(checked).toBeGreaterThanOrEqual(entries.length)
  })
})
