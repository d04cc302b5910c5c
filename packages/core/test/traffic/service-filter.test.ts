import { FastCheck as fc, Schema } from "effect"
import { describe, expect, it } from "vitest"
import { filterOf } from "../../src/traffic/filter.js"
import { FlowQuery } from "../../src/traffic/query.js"

const queryOf = (include) => Schema.decodeUnknownSync(FlowQuery)({ services: { include } })
const matcherOf = (query) => filterOf({ ...query, fromSeconds: 0, toSeconds: 1 }, null)
const flowOf = ({ proto, port, ...traits }) => ({ firstSeconds: 0, lastSeconds: 1, proto, port, traits })

describe("the services of a search", () => {
  it("match a flow exactly if one entry does in every field", () => {
    const [name, port] = [fc.constantFrom(undefined, "", "a", "A", "b"), fc.integer({ min: 0, max: 6 })]
    const names = { processName: name, windowsServiceName: name }
    const entry = fc
      .record({ proto: fc.constantFrom(null, -1, 6, 17), port: fc.option(port), more: fc.option(port), ...names })
      .map(({ more, ...fields }) => ({ ...fields, toPort: more && (fields.port ?? 0) + more }))
    const flow = fc.record({ proto: fc.constantFrom(1, 6, 17), port, ...names })
    const isNamed = (wanted, actual) => !wanted || wanted.toLowerCase() === actual?.toLowerCase()
    const agrees = fc.property(fc.array(entry, { minLength: 1, maxLength: 5 }), flow, (entries, seen) => {
      const expected = entries.some(
        (each) =>
          [null, -1, seen.proto].includes(each.proto) &&
          seen.port >= (each.port ?? 0) &&
          seen.port <= (each.toPort || (each.port ?? 65_535)) &&
          isNamed(each.processName, seen.processName) &&
          isNamed(each.windowsServiceName, seen.windowsServiceName)
      )
      expect(matcherOf(queryOf(entries))(flowOf(seen))).toBe(expected)
    })
    fc.assert(agrees, { seed: 1, numRuns: 500 })
  })

  it("are read once, however many ports the flows have", () => {
    const query = queryOf([{ port: 1, toPort: 65_535, processName: "sshd" }])
    let reads = 0
    const counted = new Proxy(query.services.include[0], { get: (entry, name) => (reads++, entry[name]) })
    const matches = matcherOf({ ...query, services: { include: [counted], exclude: [] } })
    reads = 0
    for (let port = 1; port < 100; port++) expect(matches(flowOf({ proto: 6, port, processName: "SSHD" }))).toBe(true)
    expect(reads).toBe(0)
  })
})
