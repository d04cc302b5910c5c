import { onBehalfOf, systemCaller } from "@firebreak/core"
import { Budget, MemoryBudget } from "@firebreak/core/internal"
import { Effect, Layer, Stream, TestClock, TestContext } from "effect"
import { describe, expect, it, vi } from "vitest"
import { basic, ownerKey, startApi } from "../../../../test-support/api.js"
import { respondWithStream } from "../../src/server/streams.js"
import { otherOrg } from "../access/support.js"

const mebibyte = 2 ** 20
const draft = "/orgs/1/sec_policy/draft"
const rangesFrom = (first, length) =>
  Array.from({ length }, (_, n) => ({ from_ip: `10.0.${(first + n) >> 8}.${(first + n) & 255}`, exclusion: false }))
const rulesFrom = (port, length) =>
  Array.from({ length }, (_, n) => ({
    enabled: true,
    providers: [{ actors: "ams" }],
    consumers: [{ actors: "ams" }],
    ingress_services: [{ proto: 6, port: port + n }],
    resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
  }))
const messageOf = ({ status, body }) => `${status} ${body[0].message}`

const start = async (mebibytes = 256) => {
  const budget = new Budget(mebibytes * mebibyte)
  const api = await startApi({ provide: Layer.succeed(MemoryBudget, budget) })
  const headers = { authorization: basic(ownerKey.authUsername, ownerKey.secret) }
  const open = (path, method = "GET") => api.handler(new Request(`http://localhost/api/v2${path}`, { method, headers }))
  const isEmptied = () => vi.waitFor(() => expect(budget.heldBytes).toBe(0), 10_000)
  return { ...api, budget, open, isEmptied }
}

describe("a body", () => {
  it("has a limit that fits its route", async () => {
    const { send } = await start()
    const answer = await send("PUT", "/orgs/1/settings/events", "{}".padEnd(mebibyte + 1))
    expect(messageOf(answer)).toBe("413 The body is over the limit of 1 MiB")
    expect((await send("POST", "/orgs/1/labels", "{}".padEnd(4 * mebibyte + 1))).status).toBe(413)
    const longest = JSON.stringify({ sid: "S-1-5-2", name: "n", description: "?" }).replace(
      "?",
      "\\ud83d\\ude00".repeat(65_535)
    )
    expect((await send("POST", "/orgs/1/security_principals", longest)).status).toBe(201)
  })

  it("is refused with the way out, where it holds flow logs", async () => {
    const { send } = await start()
    const sent = (length) => JSON.stringify({ files: [{ name: "a.log", base64: "A".repeat(length) }] })
    for (const [mebibytes, status] of [
      [31, 406],
      [32, 413]
    ]) {
      const answer = await send("POST", "/orgs/1/traffic_flows/imports/logs", sent(mebibytes * mebibyte))
      expect(messageOf(answer)).toMatch(new RegExp(`^${status} .*MiB.*"firebreak import flows"`))
    }
  })

  it("is refused for a list that no route takes, before its JSON is parsed", async () => {
    const { send, isEmptied } = await start()
    const answer = await send("PUT", "/orgs/1/workloads/bulk_create", `[${"{},".repeat(200_001)} no JSON`)
    expect(messageOf(answer)).toBe("406 The body has a list or an object of more than 200000 items")
    await isEmptied()
  })

  it("is refused for a fault deep in a long list, which is named", async () => {
    const { send } = await start()
    const post = async (range) =>
      messageOf(
        await send("POST", `${draft}/ip_lists`, { name: "n", ip_ranges: rangesFrom(0, 3000).with(2500, range) })
      )
    expect(await post({ from_ip: "none" })).toMatch(/^406 ip_ranges\[2500\].from_ip must be an IPv4/)
    expect(await post({ from_ip: "10.0.0.1", odd: 1 })).toMatch(/^406 .*ip_ranges\[2500\].*odd/)
    expect(await post({ from_ip: "11.0.0.1", exclusion: true })).toMatch(/^406 ip_ranges\[2500\] is an exclusion/)
  })
})

describe("a long IP list", () => {
  it("comes back whole from its creation, a read, the list and its events", async () => {
    const { create, read, update, isEmptied } = await start()
    const ip_ranges = rangesFrom(0, 6000)
    const created = await create(`${draft}/ip_lists`, { name: "Long", ip_ranges })
    expect(created.ip_ranges).toEqual(ip_ranges)
    expect(await read(created.href)).toEqual(created)
    const [any, listed] = await read(`${draft}/ip_lists`)
    expect(listed).toEqual(created)
    expect(Object.keys(listed)).toEqual(Object.keys(any))

    await update(created.href, { ip_ranges: rangesFrom(1, 6000) })
    await update(created.href, { name: "Longer" })
    expect((await read(created.href)).ip_ranges).toEqual(rangesFrom(1, 6000))
    const [renamed, changed, made] = (await read("/orgs/1/events")).map((event) => event.resource_changes[0]?.changes)
    expect(Object.keys(renamed)).toEqual(["name"])
    expect(changed.ip_ranges).toMatchObject({ created: rangesFrom(6000, 1), deleted: rangesFrom(0, 1) })
    expect(made.ip_ranges.created).toHaveLength(6000)
    await isEmptied()
  })

  it("is held for a slow reader a piece at a time, until the reader goes", async () => {
    const { create, open, budget, isEmptied } = await start()
    const ip_ranges = rangesFrom(0, 6000).map((range) => ({ ...range, description: "d".repeat(500) }))
    const { href } = await create(`${draft}/ip_lists`, { name: "Long", ip_ranges })
    await isEmptied()
    const readers = await Promise.all([open(href), open(href)])
    expect(budget.heldBytes).toBeGreaterThanOrEqual(2 * mebibyte)
    expect(budget.heldBytes).toBeLessThan(4 * mebibyte)
    for (const { body } of readers) await body.cancel()
    expect((await open(href, "HEAD")).status).toBe(200)
    await isEmptied()
  })
})

describe("a long ruleset", () => {
  it("gives each rule an id of its own, and keeps those that are sent again", async () => {
    const { create, read, update } = await start()
    const idsOf = ({ rules }) => rules.map(({ href }) => Number(href.split("/").at(-1)))
    const counting = (first, length) => Array.from({ length }, (_, n) => first + n)
    const created = await create(`${draft}/rule_sets`, { name: "Long", scopes: [], rules: rulesFrom(1, 600) })
    expect(idsOf(created)).toEqual(counting(1, 600))
    await update(created.href, created)
    expect(await read(created.href)).toEqual(created)
    await Promise.all([1, 2].map(() => update(created.href, { rules: rulesFrom(4, 600) })))
    expect(idsOf(await read(created.href))).toEqual(counting(4, 600))
    expect((await create(`${created.href}/sec_rules`, rulesFrom(1, 1)[0])).href).toMatch(/\/604$/)
  })

  it("is not asked to name its rules millions of times", async () => {
    const { create, send } = await start()
    const rules = rulesFrom(1, 300).map((rule) => ({ ...rule, ingress_services: [{ proto: 6 }] }))
    await create(`${draft}/rule_sets`, { name: "Wide", scopes: [], rules })
    const ask = (length) => {
      const services = Array.from({ length }, (_, n) => ({ protocol: 6, process_name: `p${n}` }))
      const all = { actors: "ams" }
      return send("POST", `${draft}/rule_coverage`, [{ source: all, destination: all, services }])
    }
    expect((await ask(2)).body.edges[0].map(({ length }) => length)).toEqual([300, 300])
    expect(messageOf(await ask(7000))).toMatch(/^406 .*must ask about fewer services/)
  })
})

describe("slow readers", () => {
  it("are turned away past their share, while small requests and other orgs are served", async () => {
    const api = await start(8)
    const description = "d".repeat(60_000)
    const fill = async (client, org) => {
      for (let n = 0; n < 30; n++) {
        await client.create(`/orgs/${org}/security_principals`, { sid: `S-1-5-${n}`, name: `p${n}`, description })
      }
    }
    const other = await otherOrg(api)
    await fill(api, 1)
    await fill(other, 2)
    const readers = []
    for (let n = 0; n < 5; n++) readers.push(await api.open("/orgs/1/security_principals"))
    expect(readers.map(({ status }) => status)).toEqual([200, 200, 200, 429, 429])
    expect(await api.read("/orgs/1/security_principals?max_results=1")).toHaveLength(1)
    expect(await other.read("/orgs/2/security_principals")).toHaveLength(30)
    expect(await readers[0].json()).toHaveLength(30)
    for (const { body } of readers.slice(1)) await body.cancel()
    await api.isEmptied()
  })

  it("are dropped after a minute without progress", () =>
    Effect.gen(function* () {
      const [budget, socket] = [new Budget(), { destroy: vi.fn() }]
      const request = { method: "GET", source: { socket } }
      const body = Stream.succeed(new Uint8Array(2 * mebibyte))
      yield* Effect.provideService(respondWithStream(request, body, { length: 2 * mebibyte }), MemoryBudget, budget)
      yield* TestClock.adjust("59 seconds")
      expect([budget.heldBytes, socket.destroy.mock.calls.length]).toEqual([2 * mebibyte, 0])
      yield* TestClock.adjust("2 seconds")
      expect([budget.heldBytes, socket.destroy.mock.calls.length]).toEqual([0, 1])
    }).pipe(onBehalfOf(systemCaller), Effect.provide(TestContext.TestContext), Effect.runPromise))
})
