import { describe, expect, it } from "vitest"
import { atOnce } from "../../src/base/runtime/pacing.js"
import { Table } from "../../src/records/catalog/Table.js"

const kind = { keys: () => [] }
const rows = (from, length, isWanted) =>
  Array.from({ length }, (_, index) => [
    from + index,
    { ordinal: from + index, record: { id: from + index, isWanted } }
  ])

/** The size of the selection, and how many records had to be looked at. */
const select = (table) => {
  let looks = 0
  const has = ({ isWanted }) => ++looks > 0 && isWanted
  const positionOf = ({ ordinal }) => ({ text: null, ordinal })
  const { size } = atOnce(table.selections.of(table, { name: "", has, positionOf, candidates: () => table.rowsFrom() }))
  return { size, looks }
}

describe("a kept selection", () => {
  it("looks only at what differs in a later or an earlier revision", () => {
    const first = Table.empty(kind).with(rows(1, 1000, true))
    const second = first.with(rows(1, 3, false))
    expect([first, first, second, first].map(select)).toEqual([
      { size: 1000, looks: 1000 },
      { size: 1000, looks: 0 },
      { size: 997, looks: 3 },
      { size: 1000, looks: 3 }
    ])
  })

  it("goes once it is far behind, so that it holds no old table", () => {
    const first = Table.empty(kind).with(rows(1, 10, true))
    select(first)
    expect(select(first.with(rows(11, 20_001, true)))).toEqual({ size: 20_011, looks: 20_011 })
  })
})
