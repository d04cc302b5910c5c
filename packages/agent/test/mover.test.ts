import { describe, expect, it } from "vitest"
import { objectionTo } from "../src/Mover.js"

describe("a move to another region", () => {
  it.each([
    ["ordered", "current", "another", false, true],
    ["ordered", "current", "another", true, false],
    ["ordered", "current", "the same", true, true],
    ["ordered", "behind", "the same", false, false],
    ["back", "behind", "the same", false, true],
    ["back", "behind", "another", false, false],
    ["back", "current", "another", false, true]
  ])(
    "%s, to one that is %s and has %s policy (quarantined: %s), is made: %s",
    (way, state, policyDigest, isQuarantined, isMade) => {
      const host = { knownDigest: "the same", isQuarantined, isOrdered: way === "ordered" }
      expect(objectionTo({ policyDigest, isCurrent: state === "current" }, host) === null).toBe(isMade)
    }
  )
})
