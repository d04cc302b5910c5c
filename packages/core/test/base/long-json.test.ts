import { Either, FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { outlineOf, parseOwnJson } from "../../src/base/runtime/json.js"
import { atOnce } from "../../src/base/runtime/pacing.js"

const outcome = (parse) =>
  Either.getOrElse(
    Either.try(() => JSON.stringify(parse())),
    () => "refused"
  )
const expectSame = (text) =>
  expect(outcome(() => atOnce(parseOwnJson(text))) === outcome(() => JSON.parse(text))).toBe(true)

// Each `~` becomes a run of spaces, which makes whatever holds it long.
const padded = (text) => text.replaceAll("~", " ".repeat(66_000))

describe("JSON that is parsed in slices", () => {
  it.each([
    '[1,[~2,{"a":[~]},3],"],[",4,~5]',
    '{"2":0,"__proto__":{~"a":1},"1":[~],"2":[~7],"b\\"":"\\\\"}',
    "~[~]~",
    "[~1,]",
    "[,~1]",
    "[[~],]",
    "[,[~]]",
    "[[~],,[~]]",
    "[[~][~]]",
    "[1[~]]",
    "[~1}",
    "[[~1]",
    "[~1]]",
    "[~],[~]",
    '{"a":[~],}',
    "{[~]}",
    '["~'
  ])("is read as JSON.parse reads %s", (text) => expectSame(padded(text)))

  it("agrees with JSON.parse on any value, whole or with one character lost", () => {
    const places = fc.array(fc.nat(), { minLength: 1, maxLength: 4 })
    const agrees = fc.property(fc.json({ maxDepth: 4 }), places, fc.nat(), (json, gaps, lost) => {
      const tokens = [...json]
      for (const gap of gaps) tokens.splice(gap % (tokens.length + 1), 0, "~")
      expectSame(padded(tokens.join("")))
      expectSame(padded(tokens.toSpliced(lost % tokens.length, 1).join("")))
    })
    fc.assert(agrees, { seed: 1, numRuns: 200 })
  })

  it("names the position of a fault in the whole text", () => {
    const text = padded("[[~],~1,2 3]")
    expect(() => atOnce(parseOwnJson(text))).toThrow(`at position ${text.indexOf("3")}`)
  })

  it.each([
    ["[[1,2,3],[]]", undefined],
    ["[[[]]]", "depth"],
    ["[1,2,3,4]", "members"],
    ["[{},{},{}]", "containers"],
    ['["[[[,,,{{{"]', undefined]
  ])("finds in %s the excess %s", (text, excess) => {
    const outline = atOnce(outlineOf(text, { depth: 2, members: 3, containers: 3 }))
    expect(Either.isLeft(outline) ? outline.left : undefined).toBe(excess)
  })
})
