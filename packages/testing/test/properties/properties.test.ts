import { firstOrg as org } from "@firebreak/core"
import { Effect, FastCheck as fc } from "effect"
import { describe, expect, it, vi } from "vitest"
import { createDouble } from "../../src/index.js"
import { arbitraries, follows, models, searchSettings, simulate } from "../../src/properties/index.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run testing/test/properties
const { seed, effort } = searchSettings()

describe("a subject that departs from its model", () => {
  it("is reported with the shortest sequence that shows it", async () => {
    const unpairsWhileSuspended = async () => {
      let state = models.lifecycle.initial
      return {
        perform: async (command) => {
          const isWrong = state === "suspended" && command === "unpair"
          const next = isWrong ? "unpaired" : models.lifecycle.step(state, command)
          state = next ?? state
          return next !== null
        },
        observe: async () => state
      }
    }
    const result = await fc.check(follows(models.lifecycle, unpairsWhileSuspended), { seed: 1 })
    expect(result.counterexample).toEqual([["pair", "suspend", "unpair"]])
    expect(result.errorInstance.message).toMatch(/^'unpair' in the state 'suspended' should give { accepted: false/)
  })
})

describe("the arbitraries", { timeout: 120_000 * effort }, () => {
  it("give estates, flows and policies that load", async () => {
    const { estate, flow, policy } = arbitraries
    const loads = fc.asyncProperty(estate, fc.array(flow, { minLength: 5 }), policy, async (estate, flows, policy) => {
      const double = await createDouble({ estate: { ...estate, flows } })
      try {
        await double.load(policy)
        expect((await double.engine.provisioning.version(org, "active")).id).toBe(3)
      } finally {
        await double.close()
      }
    })
    await fc.assert(loads, { seed, numRuns: 6 * effort, endOnFailure: true })
  })

  it.each(["seven", "0", "1.5"])("refuse an effort of %s", (text) => {
    vi.stubEnv("FIREBREAK_EFFORT", text)
    expect(searchSettings).toThrow(`FIREBREAK_EFFORT must be a whole number from 1 to 999999999, but is "${text}"`)
    vi.unstubAllEnvs()
  })
})

describe("the simulation", { timeout: 600_000 * effort }, () => {
  it("finds the whole system true to its model", async () => {
    const counts = await simulate({ seed, runs: 4 * effort })
    // A few runs of another seed need not come upon everything.
    if (seed !== 1) return
    const bothWays = ["write", "delete", "provision", "revert", "restore", "unpair", "suspend"]
    const wanted = [
      ...bothWays.flatMap((command) => [`${command} accepted`, `${command} refused`]),
      ...["commit_failed", "commit_in_doubt", "reply_lost"].map((fault) => `${fault} failed`),
      ...["commit_unconfirmed", "changes_lost", "restart", "wait"].map((hidden) => `${hidden} accepted`),
      ...["online", "late", "leaving", "offline", "unpaired"].map((state) => `host ${state}`),
      ...["quarantine", "release"].map((type) => `${type} accepted`),
      ...["allowed", "potentially_blocked", "blocked", "null"].map((verdict) => `verdict ${verdict}`)
    ]
    expect(wanted.filter((what) => !(what in counts))).toEqual([])
  })

  it("shrinks a failure and prints its seed", async () => {
    const vouchesForAnyCommit = (catalog) => ({ ...catalog, contains: () => Effect.succeed(true) })
    const failure = await simulate({ seed: 3, catalog: vouchesForAnyCommit }).catch((error) => error)
    expect(failure.message).toMatch(/^The simulation failed with FIREBREAK_SEED=3\./)
    expect(failure.actions).toMatchObject([{ fault: "commit_failed" }])
  })

  it("refuses to pass without a run", async () => {
    await expect(simulate({ runs: 0 })).rejects.toThrow("runs is not valid")
  })
})
