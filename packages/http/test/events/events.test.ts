import { Events, firstOrg, onBehalfOf, systemCaller } from "@firebreak/core"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import Sqlite from "better-sqlite3"
import { Effect, Runtime, Stream } from "effect"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { hostOf, pairHost } from "../../../../test-support/agents.js"
import { owner, startApi } from "../../../../test-support/api.js"
import { destination, destinations } from "../../../../test-support/syslog.js"
import { logIn, password } from "../access/support.js"

const events = "/orgs/1/events"
const settings = "/orgs/1/settings/events"
const uuid = expect.stringMatching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/)
const label = (api, value) => api.create("/orgs/1/labels", { key: "role", value })
const typesOf = (list) => list.map((event) => event.event_type)

describe("reading events", () => {
  it("shows who changed what, and through which request", async () => {
    const api = await startApi()
    const { href } = await label(api, "web")
    await api.update(href, { value: "db" })
    const [event] = await api.read(events)
    expect(event).toEqual({
      href: expect.stringMatching(/^\/orgs\/1\/events\/[\w-]{36}$/),
      timestamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$/),
      pce_fqdn: "localhost",
      created_by: { user: { href: "/users/1", username: owner.username } },
      event_type: "label.update",
      status: "success",
      severity: "info",
      action: {
        uuid,
        api_endpoint: `/api/v2${href}`,
        api_method: "PUT",
        http_status_code: 204,
        src_ip: null,
        info: { api_key_id: owner.apiKey.authUsername.slice(4) }
      },
      resource_changes: [
        {
          uuid,
          resource: { label: { href, key: "role", value: "db" } },
          changes: { value: { before: "web", after: "db" } },
          change_type: "update"
        }
      ],
      notifications: []
    })
    expect(await api.read(event.href)).toEqual(event)
    expect((await api.send("GET", `${events}/00000000-0000-4000-8000-000000000000`)).status).toBe(404)
  })

  it("writes ids as references, and a list as what it gained and lost", async () => {
    const api = await startApi()
    const [web, db] = [await label(api, "web"), await label(api, "db")]
    const { href } = await api.create("/orgs/1/workloads", { name: "", hostname: "h1", labels: [web] })
    await api.update(href, { labels: [db] })
    const ruleSet = await api.create("/orgs/1/sec_policy/draft/rule_sets", { name: "r", scopes: [[]] })
    const actors = { providers: [{ label: db }], consumers: [{ actors: "ams" }] }
    const rule = await api.create(`${ruleSet.href}/sec_rules`, {
      ...actors,
      enabled: true,
      ingress_services: [{ proto: 6, port: 80 }],
      resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
    })
    const [ruleChange, , workloadChange] = (await api.read(events)).map((event) => event.resource_changes[0])
    expect(workloadChange).toMatchObject({
      resource: { workload: { href, hostname: "h1", labels: [{ href: db.href, key: "role", value: "db" }] } },
      changes: { labels: { created: [{ href: db.href }], deleted: [{ href: web.href }] } }
    })
    expect(ruleChange).toMatchObject({
      resource: { sec_rule: { href: rule.href } },
      changes: {
        enabled: { before: null, after: true },
        providers: { created: [{ label: { href: db.href } }] },
        ingress_services: { created: [{ proto: 6, port: 80 }] }
      }
    })
  })

  it("shows what a user does to their own account, without the secrets", async () => {
    const api = await startApi()
    const session = await logIn(api, owner.username, owner.password)
    const key = await session.create("/users/1/api_keys", { name: "first" })
    await session.update(key.href, { name: "second" })
    await session.update("/login_users/me/password", { password })
    const { body, text } = await api.send("GET", "/orgs/1/events")
    expect(body.map(({ event_type }) => event_type)).toEqual(
      expect.arrayContaining(["user.login", "api_key.create", "api_key.update", "user.update_password"])
    )
    expect([key.secret, password, owner.password].filter((secret) => text.includes(secret))).toEqual([])
  })

  it("names an agent by both of its hrefs", async () => {
    const api = await startApi()
    const host = await pairHost(api, hostOf("web1", "10.0.0.1"))
    await host.send("POST", "/status", { status: "suspended" })
    const [event] = await api.read(`${events}?created_by=/orgs/1/agents/1&event_type=server_suspended`)
    expect([event.severity, event.created_by]).toEqual([
      "warning",
      { agent: { href: "/orgs/1/agents/1", hostname: "web1" }, ven: { href: host.ven, hostname: "web1" } }
    ])
  })

  it("applies each filter, and counts both the matches and the whole", async () => {
    const api = await startApi()
    await label(api, "web")
    const [latest, first] = await api.read(events)
    const found = async (query) => typesOf(await api.read(`${events}?${new URLSearchParams(query)}`))
    const shifted = (event, millis) => new Date(Date.parse(event.timestamp) + millis).toISOString()
    const inIndia = shifted(latest, 5.5 * 3_600_000).replace("Z", "+05:30")

    expect(await found({ event_type: "org.create" })).toEqual(["org.create"])
    expect(await found({ event_type: "org" })).toEqual([])
    expect(await found({ severity: "informational", status: "success" })).toEqual(["label.create", "org.create"])
    expect(await found({ severity: "error" })).toEqual([])
    expect(await found({ status: "failure" })).toEqual([])
    expect(await found({ created_by: "system" })).toEqual(["org.create"])
    expect(await found({ created_by: "/users/1" })).toEqual(["label.create"])
    expect(await found({ created_by: "/orgs/1/agents/1" })).toEqual([])
    expect(await found({ "timestamp[gte]": inIndia, "timestamp[lte]": inIndia })).toContain("label.create")
    expect(await found({ "timestamp[gte]": shifted(latest, 1) })).toEqual([])
    expect(await found({ "timestamp[lte]": shifted(first, -1) })).toEqual([])

    const { headers, body } = await api.send("GET", `${events}?created_by=system&max_results=0`)
    expect([body, headers.get("x-matched-count"), headers.get("x-total-count")]).toEqual([[], "1", "2"])
    for (const query of [
      "severity=loud",
      "timestamp%5Bgte%5D=today",
      "created_by=me",
      `created_by={"href":{"toString":1}}`,
      "event_type=%00"
    ]) {
      expect((await api.send("GET", `${events}?${query}`)).status, query).toBe(406)
    }
  })

  it("goes on from the last event of a page, whatever is written meanwhile", async () => {
    const api = await startApi()
    for (const value of ["a", "b", "c", "d", "e"]) await label(api, value)
    const list = `${events}?event_type=label.create`
    const all = await api.read(list)
    await label(api, "later")
    const pageAfter = ({ href }) => api.read(`${list}&max_results=2&before=${href.split("/").at(-1)}`)
    expect(await pageAfter(all[1])).toEqual(all.slice(2, 4))
    expect(await pageAfter(all[3])).toEqual(all.slice(4))
    expect(await pageAfter(all[4])).toEqual([])
    for (const before of ["7", "00000000-0000-4000-8000-00000000ffff"]) {
      expect((await api.send("GET", `${events}?before=${before}`)).status).toBe(406)
    }
  })

  it("gives 100 by default, and more in order across pages", async () => {
    const api = await startApi()
    for (let n = 1; n <= 450; n++) await api.engine.labels.create(firstOrg, { key: "role", value: String(n) })
    const values = async (query) =>
      (await api.read(`${events}?event_type=label.create${query}`)).map((event) =>
        Number(event.resource_changes[0].resource.label.value)
      )
    const newest = (length) => Array.from({ length }, (_, index) => 450 - index)
    expect(await values("")).toEqual(newest(100))
    for (const limit of [200, 201, 400, 99_999]) {
      expect(await values(`&max_results=${limit}`)).toEqual(newest(Math.min(limit, 450)))
    }
    expect((await api.engine.events.list(firstOrg)).items).toHaveLength(451)
  })

  it("reads large events a few at a time, and leaves none out", async () => {
    const api = await startApi()
    const names = Array.from({ length: 20 }, (_, index) => `large ${index}`)
    for (const name of names)
      await api.engine.ruleSets.create(firstOrg, { name, description: "x".repeat(60_000), scopes: [[]] })
    const listed = await api.read(`${events}?event_type=rule_set.create&max_results=19`)
    expect(listed.map((event) => event.resource_changes[0].resource.rule_set.name)).toEqual(names.slice(1).reverse())

    const first = await api.engine.events.next(firstOrg)
    expect(first.length).toBeLessThan(names.length)
    const [following] = await api.engine.events.next(firstOrg, { after: first.at(-1).position })
    expect(following.position).toBe(first.at(-1).position + 1)
  })

  it("finds and counts events that lie far apart in a long SQL log", async () => {
    const folder = mkdtempSync(join(tmpdir(), "firebreak-"))
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
    const filename = join(folder, "firebreak.db")
    const { engine } = await startApi({ storage: sqliteStorage({ filename }) })
    const far = [90_000, 40_001, 40_000, 30_001, 30_000, 29_999, 2]
    const file = new Sqlite(filename)
    const copy = file.prepare(`insert into firebreak_events
      select ?, ?, org_id, timestamp_millis, type, ?, status, author, body from firebreak_events where position = 1`)
    for (const position of far) copy.run(position, `id ${position}`, "err")
    copy.run(200_000, "newest", "info")
    file.close()

    const { items, matched, total } = await engine.events.list(firstOrg, { severity: "err" })
    expect([items.map(({ position }) => position), matched, total]).toEqual([far, 7, 9])
  })

  it("lets a follower resume where it stopped, and wakes it for a new event", async () => {
    const api = await startApi()
    const [first] = await api.engine.events.next(firstOrg)
    await label(api, "web")
    const followed = Stream.unwrap(Effect.map(Events, (service) => service.follow(firstOrg, { after: first.position })))
    const two = Runtime.runPromise(api.engine.runtime)(
      onBehalfOf(systemCaller)(Stream.runCollect(Stream.take(followed, 2)))
    )
    await label(api, "db")
    expect([...(await two)].map(({ changes }) => changes[0].summary.value)).toEqual(["web", "db"])
  })
})

describe("event settings", () => {
  it("start at their defaults, and change one at a time", async () => {
    const api = await startApi()
    const defaults = { audit_event_retention_seconds: 2_592_000, audit_event_min_severity: "informational" }
    expect(await api.read(settings)).toEqual({ href: settings, ...defaults, format: "JSON" })
    await api.update(settings, { format: "LEEF" })
    await api.update(settings, { ...(await api.read(settings)), audit_event_retention_seconds: 17_280_000 })
    expect(await api.read(settings)).toMatchObject({ audit_event_retention_seconds: 17_280_000, format: "LEEF" })
    for (const seconds of [0, 17_280_001, 1.5, null]) {
      expect((await api.send("PUT", settings, { audit_event_retention_seconds: seconds })).status).toBe(406)
    }
  })

  it("keep events below the minimum out of the trail, but never their own change", async () => {
    const api = await startApi()
    await api.update(settings, { audit_event_min_severity: "error" })
    await label(api, "web")
    await api.update(settings, { audit_event_min_severity: "informational" })
    await label(api, "db")
    const changed = "event_settings.update"
    expect(typesOf(await api.read(events))).toEqual(["label.create", changed, changed, "org.create"])
  })
})

describe("syslog destinations", () => {
  it("are none at first, and come back exactly as they were sent", async () => {
    const api = await startApi()
    expect(await api.read(destinations)).toEqual([])
    const sent = destination({ address: "logs.example.com", tls_ca_bundle: "" })
    const { href, ...created } = await api.create(destinations, sent)
    expect(created).toMatchObject(sent)
    await api.update(href, { href, description: "" })
    expect(await api.read(destinations)).toMatchObject([{ ...sent, href, description: "" }])
    await api.update(href, { type: "local_syslog" })
    expect(await api.read(href)).not.toHaveProperty("remote_syslog")
    await api.remove(href)
    expect((await api.send("GET", href)).status).toBe(404)
  })

  it("refuse bad input, and name the cause", async () => {
    const api = await startApi()
    for (const [body, message] of [
      [destination({}, { remote_syslog: undefined }), "remote_syslog is required when type is remote_syslog"],
      [destination({}, { type: "local_syslog" }), "remote_syslog must be left out"],
      [destination({ protocol: 17, tls_enabled: true }), "remote_syslog.tls_enabled needs protocol 6"],
      [destination({ port: 65_536 }), "remote_syslog.port must be an integer from 0 to 65535"],
      [destination({ address: "a b" }), "remote_syslog.address must be a hostname or an IP address"],
      [destination({ address: "192.0.2.256" }), "remote_syslog.address must be a hostname or an IP address"],
      [destination({ tls_ca_bundle: "nonsense" }), "PEM certificates"],
      [destination({}, { node_status_logger: undefined }), "node_status_logger is required"]
    ]) {
      const { status, text } = await api.send("POST", destinations, body)
      expect([status, text]).toEqual([406, expect.stringContaining(message)])
    }
  })
})
