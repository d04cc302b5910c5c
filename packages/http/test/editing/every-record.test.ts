import { describe, expect, it } from "vitest"
import { groups } from "../../src/groups.js"
import { expand, makeEstate, rowsFor } from "../access/table.js"
import { outcome, start } from "../support.js"

const operations = groups.flatMap(({ routes }) => routes.map(({ operation }) => operation))
const isRecord = (path: string) =>
  operations.some((one) => one.method === "GET" && one.path === path && !one.reply.isCollection)

// Jobs, imports and a session are work in progress, an interface is a part of its workload, and the pending changes are many records.
const notRecords = /jobs|queries|imports|interfaces|pending|session/

/** Each PUT or DELETE of a record that can be fetched, with a path and a body that it accepts. */
const writesOfRecords = async (method: string) => {
  const api = await start()
  const estate = await makeEstate(api)
  const rows = await rowsFor(estate)
  // Only its holder may change a key.
  const ownKey = { user: 1, id: (await api.engine.apiKeys.create(1, 1, { name: "own" })).id }
  const writes = rows.flatMap(({ route, at, body, answers }) => {
    const [verb, path] = expand(route).split(" ")
    const isMeant = verb === method && answers !== 404 && isRecord(path) && !notRecords.test(path)
    return isMeant
      ? [{ route, body, path: estate.fill(path, path.startsWith("/users/:user/api_keys") ? ownKey : at) }]
      : []
  })
  expect(writes.length).toBeGreaterThan(20)
  return { api, writes }
}

const etagAt = async (api, path: string) => (await api.send("GET", path)).headers.get("etag")

describe("every record", () => {
  it.each(["PUT", "DELETE"])("has an ETag, and refuses a %s whose If-Match names another", async (method) => {
    const { api, writes } = await writesOfRecords(method)
    for (const { route, path, body } of writes) {
      const etag = await etagAt(api, path)
      expect(`${etag}`, route).toMatch(/^"\d+"$/)
      const answer = api.send(method, path, body, { "if-match": '"999999"' })
      expect(await outcome(answer), route).toBe("412 precondition_failed")
      expect(await etagAt(api, path), route).toBe(etag)
    }
  })

  it("takes a PUT with its own ETag, and refuses one from an older copy if that changes anything", async () => {
    const { api, writes } = await writesOfRecords("PUT")
    const refused = []
    for (const { route, path, body } of writes) {
      const { body: fetched, headers } = await api.send("GET", path)
      const stale = { ...body, updated_at: "2001-01-01T00:00:00Z" }
      const old = "updated_at" in fetched ? await outcome(api.send("PUT", path, stale)) : undefined
      expect(await etagAt(api, path), route).toBe(headers.get("etag"))
      expect(await outcome(api.send("PUT", path, body, { "if-match": headers.get("etag") })), route).toBe("204")
      const hasChanged = (await etagAt(api, path)) !== headers.get("etag")
      if (old !== undefined) expect(old, route).toBe(hasChanged ? "409 record_changed" : "204")
      if (old !== undefined && hasChanged) refused.push(route)
    }
    expect(refused.length).toBeGreaterThan(20)
  })

  it("stays as it is when it is sent back whole, or with null for each of its lists", async () => {
    const { api, writes } = await writesOfRecords("PUT")
    // The org's settings refuse their own href, and a report is replaced together with its detections.
    for (const { route, path } of writes.filter(({ route }) => !/~\/settings$|_reports/.test(route))) {
      await api.send("PUT", path, await api.read(path))
      const [fetched, etag] = [await api.read(path), await etagAt(api, path)]
      const nulls = Object.entries(fetched).map(([name, value]) => [name, Array.isArray(value) ? null : value])
      for (const body of [fetched, Object.fromEntries(nulls)]) {
        expect(await outcome(api.send("PUT", path, body)), route).toBe("204")
        expect([await api.read(path), await etagAt(api, path)], route).toEqual([fetched, etag])
      }
    }
  })
})
