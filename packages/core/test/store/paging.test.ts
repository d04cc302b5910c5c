import { createEngine, firstOrg as org, hostCaller, pagesOf, SecretKey } from "@firebreak/core"
import { Layer, Redacted } from "effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { idsOf, namesOf, sharedPorts } from "../fixtures.js"

const open = async (ports = sharedPorts(), key = "k".repeat(32)) => {
  const provide = Layer.succeed(SecretKey, Redacted.make(key))
  const engine = await createEngine({ storage: Layer.succeedContext(ports), provide })
  onTestFinished(() => engine.close())
  await engine.secrets.checkKey()
  return engine
}

const estate = async (ports = sharedPorts()) => {
  const engine = await open(ports)
  const labels = []
  for (const value of ["a", "b", "c"]) labels.push((await engine.labels.create(org, { key: "app", value })).id)
  const roles = labels.slice(0, 2).map((label) => ({ role: "workload_manager", scope: [{ label }] }))
  return { engine, labels, scoped: engine.as(hostCaller({ name: "Scoped", roles })) }
}

const randomFrom = (seed) => (below) => (seed = (seed * 48_271) % 2_147_483_647) % below
const refused = { _tag: "InvalidInput", path: ["cursor"] }

describe("a sorted list", () => {
  it("ignores case, keeps equals in order of creation, and puts records without the field last", async () => {
    const engine = await open()
    for (const name of ["b", null, "C", "B", "a"]) await engine.workloads.create(org, { name, hostname: "host" })
    expect(namesOf(await engine.workloads.list(org, { sort: "name" }))).toEqual(["a", "b", "B", "C", null])
    expect(namesOf(await engine.workloads.list(org, { sort: "-name" }))).toEqual([null, "C", "B", "b", "a"])
    expect(namesOf(await engine.workloads.list(org, { sort: "-created" }))).toEqual(["a", "B", "C", null, "b"])
    expect(await engine.workloads.list(org, { limit: 1 })).not.toHaveProperty("next")
    expect(await engine.workloads.list(org, { sort: "name", limit: 5 })).not.toHaveProperty("next")
    expect(await engine.workloads.list(org, { sort: "name", limit: 0 })).toEqual({ items: [], total: 5, matched: 5 })
  })

  it.each(["created", "-created", "name", "-name"])(
    "by %s gives each lasting record once, with true counts, under writes between its pages",
    async (sort) => {
      const { engine, labels, scoped } = await estate()
      const random = randomFrom(7)
      const add = () => engine.workloads.create(org, { name: `w${random(20)}`, labels: [labels[random(3)]] })
      for (let count = 0; count < 60; count++) await add()
      const filters = [{}, { labels: [[labels[0]], [labels[2]]] }, { name: "w1" }, { includeDeleted: true }]
      for (const [caller, isSeen] of [
        [engine, () => true],
        [scoped, (workload) => !workload.labels.includes(labels[2])]
      ]) {
        for (const filter of filters) {
          const expected = async (query) => (await engine.workloads.list(org, query)).items.filter(isSeen)
          const lasting = new Set((await expected(filter)).map(({ id }) => id))
          const given = []
          for await (const page of pagesOf((query) => caller.workloads.list(org, query), {
            ...filter,
            sort,
            limit: 7
          })) {
            const matching = idsOf({ items: await expected(filter) })
            expect(page.matched).toBe(matching.length)
            expect(page.total).toBe((await expected({ includeDeleted: filter.includeDeleted })).length)
            expect(matching).toEqual(expect.arrayContaining(idsOf(page)))
            given.push(...idsOf(page))
            const live = idsOf(await engine.workloads.list(org))
            const [moved, last] = [live[random(live.length)], given.at(-1)]
            await engine.workloads.update(org, moved, { labels: [labels[random(3)]] })
            if (live.includes(last)) await engine.workloads.delete(org, last)
            for (const id of [moved, last]) lasting.delete(id)
            await add()
          }
          expect(new Set(given).size).toBe(given.length)
          expect(given).toEqual(expect.arrayContaining([...lasting]))
        }
      }
    }
  )

  it.each(["value", "-value", "created", "-created"])(
    "by %s pages alike when its matches are not kept",
    async (sort) => {
      const engine = await open()
      for (const value of "dbfaec") await engine.labels.create(org, { key: "loc", value })
      const ids = []
      for await (const page of pagesOf((query) => engine.labels.list(org, query), { key: "loc", sort, limit: 2 }))
        ids.push(...idsOf(page))
      const { items } = await engine.labels.list(org, { sort })
      expect(ids).toEqual(items.filter(({ key }) => key === "loc").map(({ id }) => id))
      expect(ids).toHaveLength(6)
    }
  )

  it("shows a record whose sort key has changed at its new place", async () => {
    const engine = await open()
    const made = []
    for (const name of "abcd") made.push(await engine.workloads.create(org, { name }))
    const { next } = await engine.workloads.list(org, { sort: "name", limit: 2 })
    await engine.workloads.update(org, made[0].id, { name: "z" })
    await engine.workloads.update(org, made[3].id, { name: "a" })
    expect(namesOf(await engine.workloads.list(org, { sort: "name", cursor: next }))).toEqual(["c", "z"])
  })
})

describe("a cursor", () => {
  const filled = async (engine) => {
    for (const name of ["secret-a", "secret-b"]) await engine.workloads.create(org, { name })
    return (await engine.workloads.list(org, { sort: "name", limit: 1 })).next
  }

  it("works on another server, and hides its position", async () => {
    const ports = sharedPorts()
    const cursor = await filled(await open(ports))
    expect(namesOf(await (await open(ports)).workloads.list(org, { sort: "name", cursor }))).toEqual(["secret-b"])
    expect(Buffer.from(cursor, "base64url").toString()).not.toContain("secret")
  })

  it("is refused when altered, or given to another list, query, org or installation", async () => {
    const engine = await open()
    const cursor = await filled(engine)
    const query = { sort: "name", cursor }
    const other = await engine.orgs.create({ name: "Other" })
    const elsewhere = await open(sharedPorts(), "x".repeat(32))
    for (const attempt of [
      () => engine.workloads.list(org, { ...query, cursor: (cursor[0] === "A" ? "B" : "A") + cursor.slice(1) }),
      () => engine.workloads.list(org, { ...query, cursor: "" }),
      () => engine.workloads.list(org, { ...query, cursor: "%" }),
      () => engine.workloads.list(org, { cursor }),
      () => engine.workloads.list(org, { ...query, sort: "-name" }),
      () => engine.workloads.list(org, { ...query, name: "secret" }),
      () => engine.workloads.list(other.org.id, query),
      () => engine.services.list(org, query),
      () => elsewhere.workloads.list(org, query)
    ])
      await expect(attempt()).rejects.toMatchObject(refused)
  })

  it("gives no more than the grants of whoever sends it", async () => {
    const { engine, scoped } = await estate()
    const cursor = await filled(engine)
    expect(await scoped.workloads.list(org, { sort: "name", cursor })).toEqual({ items: [], total: 0, matched: 0 })
  })
})
