import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { follows, models, searchSettings, sequences } from "../../src/properties/index.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run testing/test/properties
const { seed, effort } = searchSettings()

/** How long to search, and all that the search must get to see. */
const searches = {
  contact: { runs: 12, length: 10, shown: ["late", "leaving", "offline", "online"] },
  draft: { runs: 6, length: 20, shown: ["create", "delete", null, "update"] },
  health: { runs: 20, length: 20, shown: ["critical", "normal", "warning"] },
  job: { runs: 16, length: 6, shown: ["cancelled", "done", "gone", "pending"] },
  lifecycle: { runs: 20, length: 20, shown: ["deleted", "managed", "suspended", "unmanaged", "unpaired"] },
  lockout: { runs: 12, length: 25, shown: [false, true] },
  pairingKey: { runs: 12, length: 12, shown: [0, 1, 2, 3] },
  staticPolicy: { runs: 12, length: 12, shown: ["applied", "staged", "syncing"] }
}

describe("a fresh engine follows the model, as its example drives it", { timeout: 180_000 * effort }, () => {
  it.each(Object.entries(models))("%s", async (name, exported) => {
    const file = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
    // Importing an example runs it.
    const { start, model = exported } = await import(`../../../../examples/models/${file}.ts`)
    const { runs, length, shown } = searches[name]
    const seen = new Set()
    const watched = async () => {
      const subject = await start()
      const observe = async () => {
        const observed = await subject.observe()
        seen.add(name === "draft" ? observed.pending : observed)
        return observed
      }
      return { ...subject, observe }
    }
    await fc.assert(follows(model, watched, sequences(model, length)), { seed, numRuns: runs * effort, unbiased: true })
    expect([...seen].sort()).toEqual(shown)
  })
})
