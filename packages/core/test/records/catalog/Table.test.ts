import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { Table } from "../../../src/records/catalog/Table.js"

const kind = { name: "thing", keys: ({ tags }) => tags }
const tags = ["a", "b", "c", "d"]
const edit = fc.tuple(
  fc.integer({ min: 1, max: 150 }),
  fc.option(
    fc.record({ tags: fc.array(fc.constantFrom(...tags), { maxLength: 3 }), deletedAt: fc.constantFrom(null, "then") })
  )
)
const batches = fc.array(fc.uniqueArray(edit, { selector: ([id]) => id, maxLength: 120, size: "max" }), {
  maxLength: 8
})

const contentOf = (table) => ({
  size: table.size,
  values: [...table.values()],
  byId: [...table.values()].map(({ id }) => table.get(id)),
  live: table.allLive(),
  last: table.last(),
  found: tags.map((tag) => [[...table.find(tag)], table.count(tag), table.first(tag)])
})

const expectedOf = (map) => {
  const values = [...map.values()]
  const found = tags.map((tag) => values.filter((record) => record.tags.includes(tag)))
  return {
    size: map.size,
    values,
    byId: values,
    live: values.filter(({ deletedAt }) => deletedAt === null),
    last: values.at(-1),
    found: found.map((records) => [records, records.length, records[0]])
  }
}

describe("Table", () => {
  it("agrees with a Map, edit by edit, in batches or loaded whole, and no edit reaches an earlier table", () => {
    const property = fc.property(batches, (all) => {
      const map = new Map()
      const history = []
      let [stepped, batched] = [Table.empty(kind), Table.empty(kind)]
      for (const batch of all) {
        for (const [id, fields] of batch) {
          if (fields === null) map.delete(id)
          else map.set(id, { id, ...fields })
          stepped = stepped.with([[id, fields && stepped.rowFor(map.get(id))]])
        }
        // A store hands a replica its changes in any order.
        batched = batched.with(batch.toReversed().map(([id]) => [id, stepped.row(id) ?? null]))
        history.push([stepped, expectedOf(map)], [batched, expectedOf(map)])
        // A table that was loaded whole takes the next batch as any other does.
        batched = Table.of(kind, [...batched.rowsFrom()])
        history.push([batched, expectedOf(map)])
      }
      for (const [table, expected] of history) expect(JSON.stringify(contentOf(table))).toBe(JSON.stringify(expected))
    })
    fc.assert(property, { seed: 1, numRuns: 60 })
  })

  it("gives a deleted record's place to a new one in the same batch", () => {
    const row = (id) => ({ ordinal: 1, record: { id, tags: ["a"], deletedAt: null } })
    const table = Table.empty(kind)
      .with([[1, row(1)]])
      .with([
        [2, row(2)],
        [1, null]
      ])
    expect([...table.find("a")]).toEqual([row(2).record])
    expect(table.get(1)).toBeUndefined()
  })
})
