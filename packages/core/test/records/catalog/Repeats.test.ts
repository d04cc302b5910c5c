import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { Repeats } from "../../../src/records/catalog/Repeats.js"

describe("records that share their repeated values", () => {
  it("are what they were", () => {
    const leaf = fc.constantFrom(null, 0, 1, "1", "1,1", "", "a rather long text", true)
    const value = fc.letrec((tie) => ({
      any: fc.oneof(leaf, fc.array(tie("any"), { maxLength: 2 }), tie("record")),
      record: fc.dictionary(fc.constantFrom("a", "b"), tie("any"), { noNullPrototype: true })
    }))
    const property = fc.property(fc.array(value.record, { maxLength: 20, size: "max" }), (records) => {
      const repeats = new Repeats()
      expect(records.map((record) => repeats.share(JSON.parse(JSON.stringify(record))))).toStrictEqual(records)
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })

  it("hold one copy of an author and of a list of labels", () => {
    const repeats = new Repeats()
    const [a, b] = [1, 2].map((id) => repeats.share({ id, labels: [3, 4], createdBy: { type: "user", id: 1 } }))
    expect(a.labels).toBe(b.labels)
    expect(a.createdBy).toBe(b.createdBy)
  })
})
