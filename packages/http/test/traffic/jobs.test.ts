import { type Caller, createEngine, firstOrg, memoryStorage, StorageError } from "@firebreak/core"
import { FlowStore } from "@firebreak/core/ports"
import { openApiDocument } from "@firebreak/http"
import { parse } from "csv-parse/sync"
import { Context, Effect, Layer, Stream } from "effect"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { groups } from "../../src/groups.js"
import { complaint, counts, draft, org, outcome, times, uuid } from "../support.js"
import { anything, flow, hoursAgo, queriesPath, searchPath, seen, shop, startTraffic } from "./support.js"

const later = { prefer: "respond-async" }
const json = { accept: "application/json" }

const until = (api, href, expected) =>
  vi.waitFor(
    async () => {
      const record = await api.read(href)
      expect(record).toMatchObject(expected)
      return record
    },
    { timeout: 30_000, interval: 10 }
  )

const submit = async (api, query = {}) =>
  (await api.send("POST", queriesPath, { query_name: "", ...anything, ...query })).body

const complete = async (api, query = {}) => until(api, (await submit(api, query)).href, { status: "completed" })

const exported = async (api, path) => {
  const { status, headers } = await api.send("GET", path, undefined, later)
  expect(status, path).toBe(202)
  return (await until(api, headers.get("location"), { status: "done" })).result.href
}

/** A memory store whose reads of flows go through `through`. */
const rig = (through = (pages) => pages) => {
  const ports = Effect.runSync(Effect.scoped(Layer.build(memoryStorage)))
  const flows = Context.get(ports, FlowStore)
  const read = (selection) => Stream.suspend(() => through(flows.read(selection)))
  return { ports, storage: Layer.succeedContext(Context.add(ports, FlowStore, { ...flows, read })) }
}

const user = (id, role, scope = []): Caller => ({
  type: "user",
  id,
  name: role,
  homeOrg: firstOrg,
  grants: [{ orgId: firstOrg, role, scope: scope.map((label) => ({ label })) }]
})

describe("Prefer: respond-async", () => {
  it("gives what the plain read gives, for every collection", async () => {
    const api = await startTraffic(shop)
    const ids = {
      users: 1,
      rule_sets: api.ids.ruleSet("shop"),
      label_groups: api.ids.labelGroup("tiers"),
      workloads: api.ids.workload("web")
    }
    const paths = groups
      .flatMap(({ routes }) => routes.map(({ operation }) => operation))
      .filter(({ method, reply }) => method === "GET" && reply.isCollection)
      .map(({ path }) => path.replace(":org", "1").replace(":pversion", "draft"))
      .map((path) =>
        path.replace(/(\w+)\/:\w+/, (whole, parent) => (parent in ids ? `${parent}/${ids[parent]}` : whole))
      )
      .filter((path) => !path.includes(":") && !path.endsWith("/jobs"))
    expect(paths.length).toBeGreaterThan(25)
    // Each request moves the time at which its key was last used.
    const steady = ({ text }) => text.replace(/"last_login_on":"[^"]*"/g, "")
    for (const path of paths) {
      const file = await api.send("GET", await exported(api, path))
      const plain = await api.send("GET", path)
      expect([steady(file), counts(file)], path).toEqual([steady(plain), counts(plain)])
    }
  })

  it("applies filters and max_results, but no cap", async () => {
    const api = await startTraffic()
    await api.engine.workloads.bulkCreate(
      firstOrg,
      times(520, (n) => ({ name: `w${n}`, hostname: n < 510 ? "a" : "b" }))
    )
    const size = async (search) => (await api.read(await exported(api, `${org}/workloads?${search}`))).length
    expect([await size("hostname=a"), await size("max_results=515"), await size("name=none")]).toEqual([510, 515, 0])
    expect(await complaint(api.send("GET", `${org}/workloads?managed=x`, undefined, later))).toContain("managed")
    expect((await api.send("GET", `${draft}/rule_sets/99/sec_rules`, undefined, later)).status).toBe(404)
    expect((await api.send("GET", `${draft}/services/1`, undefined, later)).status).toBe(200)
  })

  it("keeps a job for its requester and the owners, until it is deleted", async () => {
    const api = await startTraffic()
    const { headers, text } = await api.send("GET", `${org}/labels`, undefined, { prefer: "wait=1, Respond-Async" })
    const href = headers.get("location")
    expect([href, headers.get("retry-after"), text]).toEqual([expect.stringMatching(`^${org}/jobs/${uuid}$`), "1", ""])
    const job = await until(api, href, { status: "done", job_type: ":illumio/async_requests" })
    expect(job).toMatchObject({ description: `${org}/labels`, requested_by: { href: "/users/1" } })
    expect(Date.parse(job.terminated_at)).toBeGreaterThanOrEqual(Date.parse(job.requested_at))
    expect(await api.read(`${org}/jobs?job_type=:illumio/async_requests`)).toEqual([job])
    expect(await api.read(`${org}/jobs?job_type=other`)).toEqual([])

    const id = href.split("/").at(-1)
    const admin = api.engine.as(user(7, "admin")).jobs
    expect((await admin.list(firstOrg)).items).toEqual([])
    await expect(admin.download(firstOrg, id)).rejects.toMatchObject({ _tag: "NotFound" })
    expect((await api.engine.as(user(8, "owner")).jobs.list(firstOrg)).total).toBe(1)

    const named = await api.send("GET", `${job.result.href}/${encodeURIComponent('é";x=\r\nSet-Cookie: a.json')}`)
    expect(named.headers.get("content-disposition")).toBe(
      `attachment; filename="___x___Set-Cookie_ a.json"; filename*=UTF-8''%C3%A9%22%3Bx%3D__Set-Cookie%3A%20a.json`
    )
    await api.remove(href)
    for (const gone of [href, job.result.href]) expect((await api.send("GET", gone)).status).toBe(404)
    expect(await api.read(`${org}/events?event_type=job.delete`)).toHaveLength(1)
  })
})

describe("async traffic queries", () => {
  it("queues, counts, downloads and deletes, under both spellings", async () => {
    const api = await startTraffic(shop)
    for (const part of [0, 1, 2]) {
      await api.upload(times(800, (n) => flow("10.0.0.1", "10.0.0.2", 3 * n + part, seen(hoursAgo(2, 3 * n + part)))))
    }
    const sources = { include: [[{ label: { ...api.labelRef("role=web"), type: "label" } }]], exclude: [] }
    const start_date = hoursAgo(5).replace("Z", "")
    const sent = {
      query_name: "q",
      ...anything,
      sources,
      start_date,
      end_date: "2999-01-01T00:00:00.5+01:00",
      max_results: 2100
    }
    for (const path of [queriesPath, `${org}/traffic_flows_async_queries`]) {
      const { status, headers, body } = await api.send("POST", path, sent, later)
      const id = headers.get("content-location")
      expect([status, body.status, body.href]).toEqual([202, "queued", `${queriesPath}/${id}`])
      expect(body.query_parameters).toEqual({ ...sent, start_date: `${start_date}Z` })
      const done = await until(api, `${path}/${id}`, { status: "completed", matches_count: 2400, flows_count: 2100 })
      expect(done.result).toBe(`${body.href}/download`)
      expect(await api.read(path)).toEqual([done])
      expect((await api.send("GET", `${path}/${id}/download`, undefined, json)).body).toEqual(await api.search(sent))
      expect(await outcome(api.send("PUT", `${path}/${id}`, {}))).toBe("406 query_finished")
      await api.remove(`${path}/${id}`)
      expect((await api.send("GET", body.href)).status).toBe(404)
    }
    const none = await complete(api, { max_results: 0 })
    expect([none.matches_count, none.flows_count]).toEqual([2400, 0])
    expect((await api.send("GET", none.result, undefined, { accept: "*/*" })).text).toBe("[]")
    expect(await complaint(api.send("POST", queriesPath, anything))).toBe("query_name is required")
    expect(await complaint(api.send("POST", queriesPath, { ...sent, max_results: 200_001 }))).toContain("200000")
    expect(openApiDocument().paths).toHaveProperty(["/api/v2/orgs/{org}/traffic_flows_async_queries/{id}/download"])
  })

  it("writes a CSV in which no text runs as a formula, and which can be uploaded again", async () => {
    const api = await startTraffic(shop)
    const names = ["=1+1", "+1", "-1", "@SUM(A1)", " \t=1", 'a,"b"\n=c', "x;=1", "＝1", "plain-text"]
    await api.update(`${org}/workloads/${api.ids.workload("dev")}`, { hostname: "=cmd|' /C calc'!A0" })
    await api.upload(
      names.map((name, port) => flow("10.0.1.1", "10.0.0.2", port, { service: { proto: 6, port, process_name: name } }))
    )
    const { result } = await complete(api)
    const { text, headers } = await api.send("GET", result)
    expect(headers.get("content-type")).toBe("text/csv; charset=utf-8")
    const rows = parse(text, { columns: true }).sort((a, b) => a["Port"] - b["Port"])
    const kept = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", " \t'=1", `a,"b"\n'=c`, "x;'=1", "'＝1", "plain-text"]
    expect(rows.map((row) => row["Process"])).toEqual(kept)
    expect(rows[0]).toMatchObject({
      "Source Hostname": "'=cmd|' /C calc'!A0",
      "Source Enforcement": "Unmanaged",
      "Source Environment": "dev",
      "Destination Role": "db",
      Protocol: "TCP",
      "Reported Policy Decision": "Unknown"
    })
    const simple = await complete(api, { services: { include: [{ port: 8 }] } })
    const again = await api.upload((await api.send("GET", simple.result, undefined, { accept: "text/csv" })).text)
    expect(again).toMatchObject({ num_flows_received: 1, num_flows_failed: 0 })
    const empty = await complete(api, { max_results: 0 })
    expect((await api.send("GET", empty.result)).text).toBe(`${text.split("\r\n")[0]}\r\n`)
  })

  it("reads its own CSV back with the apostrophes that the text had", async () => {
    const [api, other] = [await startTraffic(shop), await startTraffic(shop)]
    const names = ["-bash", "'-bash", "a;'=b", "it's"]
    await api.upload(
      names.map((name, port) => flow("10.0.1.1", "10.0.0.2", port, { service: { proto: 6, port, process_name: name } }))
    )
    await other.upload((await api.send("GET", (await complete(api)).result)).text)
    const { body } = await other.send("GET", (await complete(other)).result, undefined, json)
    expect(body.map(({ service }) => service.process_name).sort()).toEqual(names.toSorted())
  })

  it("judges a result under the draft, which it shows as it was when it ran", async () => {
    const telnet = { from: "ipList:any", to: "all", services: "tcp/23", override: true }
    const api = await startTraffic({ ...shop, pending: { ruleSets: { later: { denyRules: [telnet] } } } })
    const expected = {
      "10.0.0.1,10.0.0.2,5432,6": "allowed",
      "10.0.1.1,10.0.0.2,5432,6": "allowed_across_boundary",
      "10.0.0.1,10.0.0.2,22,6": "blocked",
      "10.0.1.1,10.0.0.2,22,6": "blocked_by_boundary",
      "10.0.0.1,10.0.0.2,23,6": "blocked_by_override_deny",
      "10.0.1.1,10.0.0.1,22,6": "potentially_blocked_by_boundary",
      "8.8.8.8,10.0.1.1,22,6": "potentially_blocked",
      "8.8.8.8,9.9.9.9,22,6": "unknown"
    }
    await api.upload(Object.keys(expected).join("\n"))
    const { href, result, rules } = await complete(api)
    expect(rules).toBeUndefined()
    await api.update(`${org}/workloads/${api.ids.workload("db")}`, { hostname: "renamed" })
    const judge = async (search) => {
      expect((await api.send("PUT", `${href}/update_rules?${search}`, { Href: "" })).status).toBe(202)
      expect(await api.read(href)).toMatchObject({ status: "completed", rules: expect.any(String) })
      await until(api, href, { rules: "completed" })
      return (await api.send("GET", result, undefined, json)).body
    }
    const rows = await judge("label_based_rules=false&offset=0&limit=250000")
    const lineOf = ({ src, dst, service }) => `${src.ip},${dst.ip},${service.port},6`
    expect(Object.fromEntries(rows.map((row) => [lineOf(row), row.draft_policy_decision]))).toEqual(expected)
    expect(rows.find((row) => row.draft_policy_decision === "allowed")).toMatchObject({
      dst: { workload: { hostname: "db" } },
      rules: [{ href: `${draft}/rule_sets/${api.ids.ruleSet("shop")}/sec_rules/${api.ids.rule("sql")}` }]
    })
    expect((await api.send("GET", `${result}?include_draft_policy_in_csv=true`)).text).toContain(
      ",Blocked By Boundary\r\n"
    )
    expect((await judge("offset=2&limit=3")).flatMap((row) => (row.rules ? row.seq_id : []))).toEqual([2, 3, 4])
  })

  it("shows a scoped user only flows with an end in scope, and nobody another's query", async () => {
    const api = await startTraffic(shop)
    await api.upload("10.0.1.1,10.0.0.2,1,6\n8.8.8.8,10.0.1.1,2,6\n10.0.0.1,10.0.0.2,3,6\n8.8.8.8,9.9.9.9,4,6")
    const { flows, trafficQueries: queries } = api.engine.as(user(7, "ruleset_viewer", [api.ids.label("env=dev")]))
    expect((await flows.search(firstOrg)).map(({ port }) => port).sort()).toEqual([1, 2])
    const { id } = await queries.submit(firstOrg, {})
    await vi.waitFor(
      async () => expect((await queries.get(firstOrg, id)).counts).toEqual({ matches: 2, rows: 2 }),
      30_000
    )
    expect(await api.read(queriesPath)).toEqual([])
    expect((await api.send("GET", `${queriesPath}/${id}/download`)).status).toBe(404)
    const forbidden = { _tag: "Forbidden" }
    await expect(
      api.engine.as(user(7, "workload_manager")).trafficQueries.download(firstOrg, id)
    ).rejects.toMatchObject(forbidden)
    await expect(flows.uploadCsv(firstOrg, "")).rejects.toMatchObject(forbidden)
  })

  it("runs two at once, bounds the queue, and frees a slot on cancelling or deleting", async () => {
    let reading = 0
    const stuck = Stream.acquireRelease(
      Effect.sync(() => reading++),
      () => Effect.sync(() => reading--)
    )
    const api = await startTraffic({}, { storage: rig(() => Stream.flatMap(stuck, () => Stream.never)).storage })
    const [first, second, third, fourth, fifth] = [
      await submit(api),
      await submit(api),
      await submit(api),
      await submit(api),
      await submit(api)
    ]
    await vi.waitFor(() => expect(reading).toBe(2), 30_000)
    expect((await api.read(queriesPath)).filter(({ status }) => status === "queued")).toHaveLength(3)
    expect(await outcome(api.send("GET", `${first.href}/download`))).toBe("406 query_not_completed")
    await api.update(fifth.href, {})
    await api.update(first.href, { status: "cancel_requested" })
    await api.remove(second.href)
    for (const { href } of [first, fifth]) await until(api, href, { status: "cancelled" })
    for (const { href } of [third, fourth]) await until(api, href, { status: "working" })
    expect(reading).toBe(2)

    await Promise.all(times(998, () => api.engine.trafficQueries.submit(firstOrg, {})))
    expect(await outcome(api.send("POST", queriesPath, { query_name: "", ...anything }))).toBe(
      "429 too_many_requests_error"
    )
  })

  it("leaves a query to another server when its own stops, and runs it again after storage fails", async () => {
    const turns = [Stream.never, Stream.fail(new StorageError({ message: "The disk is away" }))]
    const { storage } = rig((pages) => turns.shift() ?? pages)
    const stopping = await createEngine({ storage })
    await stopping.flows.uploadCsv(firstOrg, "10.0.0.1,10.0.0.2,1,6")
    const { id } = await stopping.trafficQueries.submit(firstOrg, {})
    await vi.waitFor(() => expect(turns).toHaveLength(1), 30_000)
    const other = await createEngine({ storage })
    onTestFinished(other.close)
    await stopping.close()
    const done = { status: "done", counts: { rows: 1 } }
    await vi.waitFor(async () => expect(await other.trafficQueries.get(firstOrg, id)).toMatchObject(done), 30_000)
  })

  it("answers 503 when a search fails at its start, and breaks off a body that fails later", async () => {
    const failure = Stream.fail(new StorageError({ message: "The disk is away" }))
    const turns = [() => failure, (pages) => Stream.concat(pages, failure)]
    const api = await startTraffic({}, { storage: rig((pages) => turns.shift()(pages)).storage })
    await api.upload("10.0.0.1,10.0.0.2,1,6")
    expect(await outcome(api.send("POST", searchPath, anything))).toBe("503 storage_unavailable")
    await expect(api.send("POST", searchPath, anything)).rejects.toThrow("The disk is away")
  })
})
