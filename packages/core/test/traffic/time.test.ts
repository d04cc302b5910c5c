import { describe, expect, it } from "@effect/vitest"
import { FastCheck as fc } from "effect"
import { formatSeconds, parseSeconds } from "../../src/traffic/time.js"

describe("the time of a flow", () => {
  it("is written as a Date writes it, and read back", () => {
    for (const seconds of fc.sample(fc.integer({ min: -86_400, max: 2 ** 32 }), { seed: 1, numRuns: 500 })) {
      const text = new Date(seconds * 1000).toISOString()
      expect(formatSeconds(seconds)).toBe(text.replace(".000", ""))
      expect([parseSeconds(text, "start"), parseSeconds(formatSeconds(seconds), "end")]).toEqual([seconds, seconds])
    }
  })

  it.each(["2025-02-30T10:00:00Z", "2025-13-01T10:00:00Z", "2025-03-01T25:00:00Z", "2025-03-01T10:60:00Z"])(
    "cannot be %s",
    (text) => expect(parseSeconds(text, "start")).toBeUndefined()
  )
})
