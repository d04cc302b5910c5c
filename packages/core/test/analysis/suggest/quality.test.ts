import { describe, expect, it } from "vitest"
import { scoreOf } from "../../../../../bench/suggest/score.js"
import { shapes } from "../../../../../bench/suggest/shapes.js"

describe("the suggestions for a company with a hidden policy", () => {
  it.each(["small and untidy", "replies as rows"])("match that policy: %s", async (name) => {
    const score = await scoreOf(shapes[name], 1)
    expect(score).toMatchObject({ probesAllowed: [], opened: [], suggestedAgain: 0, wrongLabels: 0 })
    expect(score.withReview).toBeGreaterThanOrEqual(99.9)
    expect(score.rules).toBeLessThanOrEqual(1.2 * score.trueRules)
  })
})
