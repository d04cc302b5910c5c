import { firstOrg, Labels } from "@firebreak/core"
import { createClient } from "@firebreak/http"
import { buildEstateOn, createDouble, createFleet, doubleLayer, TestDouble } from "@firebreak/testing"
import { Clock, Effect } from "effect"
import { beforeAll, describe, expect, it, onTestFinished } from "vitest"

const estate = {
  workloads: {
    web: { labels: { role: "web", app: "shop" }, address: "10.0.0.1", mode: "full", agent: true },
    db: { labels: { role: "db", app: "shop", tier: "data" }, address: "10.0.0.2", mode: "full", agent: true },
    printer: { labels: { app: "office" }, address: "10.0.0.9" }
  },
  ruleSets: { Shop: { rules: [{ from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }] } },
  users: {
    "reader@example.com": { roles: "read_only", password: "Correct-Horse-1" },
    "shop@example.com": { roles: { role: "workload_manager", scope: { app: "shop" } } }
  },
  flows: [{ from: "printer", to: "db", service: "tcp/22", connections: 7, ago: "2 hours" }]
}

const closing = async (opening) => {
  const double = await opening
  onTestFinished(() => double.close())
  return double
}

let prepared
beforeAll(async () => {
  const double = await createDouble({ estate })
  prepared = await double.snapshot()
  await double.close()
})
const fork = () => closing(prepared.fork())

const basic = (name, secret) => ({ authorization: `Basic ${btoa(`${name}:${secret}`)}` })
const asOwner = ({ owner: { apiKey } }) => basic(apiKey.authUsername, apiKey.secret)
const clientAs = (double, credentials) => createClient({ url: "http://pce.test", fetch: double.fetch, credentials })
const workload = (double, name) => double.client.workloads.get({ params: { id: double.ids.workload(name) } })
const addLabel = ({ client }, value) => client.labels.create({ body: { key: "env", value } })
const values = async ({ client }) => (await client.labels.list({ query: { key: "env" } })).map(({ value }) => value)
const eventTimes = async ({ client }, event_type) =>
  (await client.events.list({ query: { event_type } })).map(({ timestamp }) => timestamp)
const anyTraffic = {
  sources: { include: [[]], exclude: [] },
  destinations: { include: [[]], exclude: [] },
  services: { include: [], exclude: [] },
  policy_decisions: [],
  start_date: "2024-12-01T00:00:00Z",
  end_date: "2025-02-01T00:00:00Z"
}
const flows = async ({ client }) =>
  (await client.traffic.search({ body: anyTraffic }))
    .map(
      (flow) =>
        `${flow.src.ip} ${flow.service.port} ${flow.flow_direction} ${flow.policy_decision} ${flow.num_connections}`
    )
    .sort()
const startExport = async (double) => {
  const headers = { ...asOwner(double), prefer: "respond-async" }
  const href = (await double.fetch("/api/v2/orgs/1/labels", { headers })).headers.get("location")
  return async () => (await double.client.jobs.get({ href })).status
}
const postgres = { from: "web", to: "db", service: "tcp/5432" }

describe("the options", () => {
  it("give the start of the clock as a date or as its text", async () => {
    const double = await closing(createDouble({ now: "2030-01-01T00:00:00Z" }))
    expect(double.now()).toEqual(new Date("2030-01-01T00:00:00Z"))
    await expect(createDouble({ now: "soon" })).rejects.toThrow("`now` must be a date")
  })

  it("are refused when one is unknown", async () => {
    await expect(createDouble({ workloads: {} })).rejects.toThrow("workloads is not one of the options: seed,")
    expect(() => createClient({ url: "http://pce.test", apiKey: {} })).toThrow("apiKey is not one of the options")
  })
})

describe("an estate", () => {
  it("has users with passwords, keys and scoped roles", async () => {
    const double = await fork()
    const shop = clientAs(double, double.ids.user("shop@example.com").apiKey)
    expect((await shop.workloads.list()).map(({ name }) => name)).toEqual(["web", "db"])
    const reader = { client: clientAs(double, double.ids.user("reader@example.com").apiKey) }
    await expect(addLabel(reader, "dev")).rejects.toMatchObject({ status: 403 })
    const login = { method: "POST", headers: basic("reader@example.com", "Correct-Horse-1") }
    expect((await double.fetch("/api/v2/login_users/authenticate?pce_fqdn=localhost", login)).status).toBe(201)
  })

  it("has agents that keep their workloads' labels, and flows with the policy's verdicts", async () => {
    const double = await fork()
    const db = await workload(double, "db")
    expect(db).toMatchObject({ href: double.fleet.agent("db").href, managed: true, enforcement_mode: "full" })
    expect(db.labels).toHaveLength(3)
    expect(db.agent.status.security_policy_sync_state).toBe("applied")
    expect(await flows(double)).toEqual(["10.0.0.9 22 inbound blocked 7"])
  })

  it.each([
    [{ users: { "a@example.com": { roles: "boss" } } }, /users.a@example.com.roles/],
    [{ workloads: { x: { mode: "enforced" } } }, /workloads.x.mode must be one of "idle", .*"full"/],
    [{ users: { "a@example.com": { password: "short" } } }, /users.a@example.com.password/],
    [{ flows: [{ from: "nobody", to: "db", service: "tcp/1" }] }, /flows.0.* names the workload "nobody"/],
    [{ flows: [{ from: "web", to: "db", service: "tcp/1-9" }] }, /flows.0.* has "tcp\/1-9"/],
    [{ flows: [{ from: "web", to: "db", service: "tcp/1", connections: -1 }] }, /flows.0/],
    [{ workloads: { x: { agent: true, offline: true } } }, /workloads.x cannot start `offline`/]
  ])("says where its mistake is: %j", async (wrong, message) => {
    await expect((await fork()).load(wrong)).rejects.toThrow(message)
  })

  it("finds by name what was built before a mistake", async () => {
    const double = await fork()
    const wrong = { workloads: { early: {} }, flows: [{ from: "nobody", to: "db", service: "tcp/1" }] }
    await expect(double.load(wrong)).rejects.toThrow("nobody")
    expect((await workload(double, "early")).name).toBe("early")
    expect(double.ids.user("reader@example.com").password).toBe("Correct-Horse-1")
  })

  it("refuses a simulated agent where there is no fleet", async () => {
    const { engine } = await fork()
    await expect(buildEstateOn(engine, { workloads: { x: { agent: true } } })).rejects.toThrow(/only a test double/)
  })
})

describe("a seed", () => {
  const transcript = async (seed) => {
    const double = await closing(createDouble({ seed, estate }))
    const lines = [JSON.stringify([double.owner, double.ids.user("shop@example.com"), double.fleet.agent("db").state])]
    const send = async (method, path, body?, headers = {}) => {
      const init = { method, headers: { ...asOwner(double), ...headers }, body: JSON.stringify(body) }
      const response = await double.fetch(`/api/v2${path}`, init)
      expect(response.status, path).toBeLessThan(300)
      lines.push(JSON.stringify([path, [...response.headers], await response.text()]))
    }
    await Promise.all(["a", "b", "c"].map((name) => send("POST", "/orgs/1/workloads", { name, hostname: name })))
    await send("PUT", "/orgs/1/workloads/bulk_create", [{ name: "d", hostname: "d" }])
    await send("POST", "/users/1/api_keys", { name: "Another" })
    await send("POST", "/orgs/1/container_clusters", { name: "Cluster" })
    await send("GET", "/orgs/1/workloads", undefined, { prefer: "respond-async" })
    await send("POST", "/orgs/1/traffic_flows/async_queries", { query_name: "All", ...anyTraffic })
    await double.fleet.connect(postgres)
    double.fleet.agent("web").fallSilent()
    await double.advance("3 hours")
    const lists = [
      "workloads",
      "vens",
      "events",
      "jobs",
      "traffic_flows/async_queries",
      "traffic_flows/database_metrics"
    ]
    for (const path of lists) await send("GET", `/orgs/1/${path}`)
    await send("GET", "/health")
    return lines
  }

  it("gives the same ids, secrets and responses, and another gives others", async () => {
    // Side by side, so that each run is also disturbed by the others.
    const [first, again, other] = await Promise.all([transcript(7), transcript(7), transcript(8)])
    expect(again).toEqual(first)
    expect(first.filter((line) => other.includes(line))).toEqual([])
    expect(first.join()).not.toContain(new Date().toISOString().slice(0, 10))
  })

  it("gives records the same ids however often a client reads", async () => {
    const [quiet, busy] = [await fork(), await fork()]
    await values(busy)
    const create = ({ client }) => client.workloads.create({ body: { name: "new", hostname: "new" } })
    expect(await create(busy)).toEqual(await create(quiet))
  })
})

describe("the clock", () => {
  it("takes a silent agent offline on time, and keeps the others online", async () => {
    const double = await fork()
    double.fleet.agent("web").fallSilent()
    await double.advance("59 minutes")
    expect((await workload(double, "web")).online).toBe(true)
    await double.advance("10 minutes")
    expect((await workload(double, "web")).online).toBe(false)
    expect((await workload(double, "db")).online).toBe(true)
    expect(await double.fleet.connect(postgres)).toEqual({ connected: false, outbound: "allowed", inbound: "blocked" })
    await double.fleet.agent("web").sync()
    await double.fleet.sync()
    expect((await double.fleet.connect(postgres)).connected).toBe(true)
  })

  it("runs what falls due in 91 days, and takes its long steps for no outage", async () => {
    const double = await fork()
    const timeouts = { workload_disconnected_timeout_seconds: [{ scope: [], value: 30 * 86_400 }] }
    await double.fetch("/api/v2/orgs/1/settings/workloads", {
      method: "PUT",
      headers: asOwner(double),
      body: JSON.stringify(timeouts)
    })
    const account = await double.engine.serviceAccounts.create(firstOrg, {
      name: "CI",
      permissions: [{ role: "read_only", scope: [] }],
      apiKey: { expiresInSeconds: 86_400 }
    })
    const ci = { client: clientAs(double, account.apiKey) }
    await values(ci)
    double.fleet.agent("web").fallSilent()
    await double.advance("91 days")
    expect(double.now().toISOString()).toBe("2025-04-02T00:00:00.000Z")
    expect((await workload(double, "web")).online).toBe(false)
    expect((await workload(double, "db")).online).toBe(true)
    await expect(values(ci)).rejects.toMatchObject({ status: 401 })
    expect(await eventTimes(double, "label.create")).toEqual([])
    expect((await double.client.traffic.metrics()).flows_days).toBe(0)
  })

  it("ends an idle session, and records when", async () => {
    const double = await fork()
    const login = { method: "POST", headers: basic("reader@example.com", "Correct-Horse-1") }
    const { auth_token } = await (
      await double.fetch("/api/v2/login_users/authenticate?pce_fqdn=localhost", login)
    ).json()
    const session = await (
      await double.fetch("/api/v2/users/login", { headers: { authorization: `Token token=${auth_token}` } })
    ).json()
    const reader = { client: clientAs(double, { authUsername: session.auth_username, secret: session.session_token }) }
    await values(reader)
    await double.advance("2 days")
    await expect(values(reader)).rejects.toMatchObject({ status: 401 })
    expect(await eventTimes(double, "user.logout")).toEqual([expect.stringMatching(/^2025-01-01T00:/)])
  })

  it("ends an agent's wait for its policy, as closing the double does", async () => {
    const double = await fork()
    const { pairing, policy } = double.fleet.agent("db").state
    const headers = { ...basic(pairing.auth_username, pairing.secret), "if-none-match": policy.digest }
    const statuses = []
    for (const end of [() => double.advance("30 seconds"), double.close]) {
      const waiting = double.fetch("/agent/v1/policy?wait=30", { headers })
      await values(double)
      await end()
      statuses.push((await waiting).status)
    }
    expect(statuses).toEqual([304, 304])
  })

  it("takes daily samples", async () => {
    const double = await fork()
    await double.advance("2 days")
    await double.fleet.pair({ hostname: "web-2", address: "10.0.0.3" })
    await double.advance("1 day")
    const [{ periods }] = await double.engine.ransomware.timeSeries(firstOrg, [{ property: "num_managed_workloads" }])
    expect(periods.map(({ figures }) => figures.workloads)).toEqual([3, 3, 2, 2])
  })

  it.each(["soon", "-1 hours", "9999 weeks", 5])("refuses to advance by %s", async (by) => {
    await expect((await fork()).advance(by)).rejects.toThrow(/such as "2 hours"/)
  })
})

describe("a fork", () => {
  it("judges a new label by its own key, although a sibling gave its id to a label of another", async () => {
    const origin = await fork()
    const allBut = (label, port) => ({
      providers: [{ actors: "ams" }],
      consumers: [{ label: origin.ids.label(label), exclusion: true }],
      ingressServices: [{ proto: 6, port }]
    })
    const rules = [allBut("role=web", 81), allBut("app=shop", 82)]
    await origin.engine.ruleSets.create(firstOrg, { name: "All but", scopes: [[]], rules })
    await origin.engine.provisioning.provision(firstOrg)
    const snapshot = await origin.snapshot()
    const verdictsFor = async (key) => {
      const { engine, ids } = await closing(snapshot.fork())
      const labels = [(await engine.labels.create(firstOrg, { key, value: "other" })).id]
      const { id } = await engine.workloads.create(firstOrg, { name: "client", labels })
      const ends = { source: { workload: id }, destination: { workload: ids.workload("db") }, proto: 6 }
      const answers = await Promise.all([81, 82].map((port) => engine.decisions.explain(firstOrg, { ...ends, port })))
      return answers.map(({ inbound }) => inbound.verdict)
    }
    expect(await verdictsFor("role")).toEqual(["allowed", "blocked"])
    expect(await verdictsFor("app")).toEqual(["blocked", "allowed"])
  })

  it("starts from the snapshot, and shares no change with its origin or its siblings", async () => {
    const origin = await fork()
    await addLabel(origin, "before")
    await origin.advance("90 seconds")
    const snapshot = await origin.snapshot()
    await addLabel(origin, "after")
    const [one, two] = [await closing(snapshot.fork()), await closing(snapshot.fork())]
    await addLabel(one, "one")
    await one.fleet.connect(postgres)
    await one.fleet.agent("db").suspend()
    expect(await Promise.all([origin, one, two].map(values))).toEqual([
      ["before", "after"],
      ["before", "one"],
      ["before"]
    ])
    expect(two.now().toISOString()).toBe("2025-01-01T00:01:30.000Z")
    expect(await flows(two)).toHaveLength(1)
    expect(await eventTimes(two, "agent.suspend")).toEqual([])
    expect(await two.fleet.connect(postgres)).toMatchObject({ inbound: "allowed" })
  })

  it("cannot edit the policy that another's agent enforces", async () => {
    const { policy } = (await fork()).fleet.agent("db").state
    expect(() => policy.inbound.pop()).toThrow(TypeError)
    expect(await (await fork()).fleet.connect(postgres)).toMatchObject({ inbound: "allowed" })
  })

  it("gives its hosts their own peers when a sibling at the same revision has others", async () => {
    const siblings = [await fork(), await fork()]
    const addresses = ["10.0.0.7", "10.0.0.8"]
    for (const [index, double] of siblings.entries()) {
      await double.load({ workloads: { extra: { labels: { role: "web" }, address: addresses[index] } } })
    }
    for (const [index, { fleet }] of siblings.entries()) {
      await fleet.sync()
      for (const from of addresses) {
        expect((await fleet.connect({ ...postgres, from })).connected).toBe(from === addresses[index])
      }
    }
  })
})

describe("a fault", () => {
  it("answers 429 and 503 on the occasions that it names", async () => {
    const double = await fork()
    double.faults.add(
      { type: "throttled", method: "POST", path: "/labels", after: 1, times: 2, retryAfterSeconds: 9 },
      { type: "unavailable", method: "POST", after: 1 }
    )
    const outcomes = []
    for (const value of "abcde") {
      await values(double)
      outcomes.push(
        await addLabel(double, value).then(
          () => 201,
          ({ status, headers }) => `${status} ${headers.get("retry-after")}`
        )
      )
    }
    expect(outcomes).toEqual([201, "429 9", "429 9", "503 1", 201])
    expect(await values(double)).toEqual(["a", "e"])
  })

  it("drops a real connection before or after the request has had its effect", async () => {
    const double = await fork()
    const remote = { client: createClient({ url: await double.listen(), credentials: double.owner.apiKey }) }
    double.faults.add({ type: "request_dropped" }, { type: "response_dropped" })
    await expect(addLabel(remote, "lost")).rejects.toThrow("fetch failed")
    await expect(addLabel(remote, "kept")).rejects.toThrow("fetch failed")
    expect(await values(remote)).toEqual(["kept"])
  })

  it("delays a request until its client gives up", async () => {
    const double = await fork()
    double.faults.add({ type: "latency", delay: "1 hour" })
    await expect(double.client.labels.list({ signal: AbortSignal.timeout(5) })).rejects.toMatchObject({
      name: "TimeoutError"
    })
  })

  it("fails a commit, and the engine settles one that was stored after all", async () => {
    const double = await fork()
    double.faults.add({ type: "commit_failed" }, { type: "commit_unconfirmed" })
    await expect(addLabel(double, "lost")).rejects.toMatchObject({ status: 503 })
    await addLabel(double, "kept")
    expect(await values(double)).toEqual(["kept"])
  })

  it("fails one job and holds others, while the rest run", async () => {
    const double = await fork()
    double.faults.add({ type: "job_failed" }, { type: "job_pending", delay: "5 minutes" }, { type: "job_pending" })
    const jobs = []
    for (let count = 0; count < 4; count++) jobs.push(await startExport(double))
    const statuses = () => Promise.all(jobs.map((status) => status()))
    expect(await statuses()).toEqual(["failed", "pending", "pending", "done"])
    await double.advance("5 minutes")
    expect(await statuses()).toEqual(["failed", "done", "pending", "done"])
    double.faults.clear()
    await double.advance("1 second")
    expect(await statuses()).toEqual(["failed", "done", "done", "done"])
  })

  it("is refused when it has a field that would do nothing", async () => {
    const { faults } = await fork()
    expect(() => faults.add({ type: "commit_failed", path: "/labels" })).toThrow(/path/)
  })
})

describe("simulated agents", () => {
  it("enforce what they have applied until they sync, and report each end's verdict", async () => {
    const double = await fork()
    const ssh = { ...postgres, service: "tcp/22" }
    await double.client.ruleSets.create({
      body: {
        name: "SSH",
        scopes: [[]],
        rules: [
          { consumers: [{ actors: "ams" }], providers: [{ actors: "ams" }], ingress_services: [{ proto: 6, port: 22 }] }
        ]
      }
    })
    await double.engine.provisioning.provision(firstOrg, {})
    expect(await double.fleet.connect(ssh)).toEqual({ connected: false, outbound: "blocked", inbound: null })
    await double.fleet.sync()
    expect(await double.fleet.connect(ssh)).toEqual({ connected: true, outbound: "allowed", inbound: "allowed" })
    expect(await flows(double)).toEqual([
      "10.0.0.1 22 inbound allowed 1",
      "10.0.0.1 22 outbound allowed 1",
      "10.0.0.1 22 outbound blocked 1",
      "10.0.0.9 22 inbound blocked 7"
    ])
  })

  it("suspend, resume, say goodbye, and pair again once unpaired", async () => {
    const double = await fork()
    const [db, probe] = [double.fleet.agent("db"), { from: "192.0.2.1", to: "db", service: "icmp/8/0" }]
    await db.suspend()
    expect(await double.fleet.connect(probe)).toEqual({ connected: true, outbound: null, inbound: null })
    await db.resume()
    expect((await double.fleet.connect(probe)).connected).toBe(false)
    await db.goodbye()
    await double.advance("17 minutes")
    expect((await workload(double, "db")).online).toBe(false)

    const host = { hostname: "db", address: "10.0.0.2" }
    await expect(double.fleet.pair(host)).rejects.toThrow("already in the fleet")
    await double.engine.agents.unpair(firstOrg, { workloads: [double.ids.workload("db")], firewallRestore: "disable" })
    await db.sync()
    expect(db.state).toMatchObject({ policy: null, orders: { firewall_restore: "disable" } })
    expect((await double.fleet.pair(host)).href).toBe(db.href)
  })

  it("are found by an address in any spelling, and by one that an unpaired host had", async () => {
    const { engine, fleet, ids } = await fork()
    await engine.agents.unpair(firstOrg, { workloads: [ids.workload("db")], firewallRestore: "disable" })
    await engine.workloads.delete(firstOrg, ids.workload("db"))
    await fleet.sync()
    await fleet.pair({ hostname: "successor", address: ["10.0.0.2", "FD00::0:2"], mode: "full" })
    const attempt = (from, to) => fleet.connect({ from, to, service: "tcp/22" })
    expect(await attempt("192.0.2.1", "10.0.0.2")).toMatchObject({ connected: false, inbound: "blocked" })
    expect(await attempt("fd00::1", "fd00:0::2")).toMatchObject({ connected: false, inbound: "blocked" })
  })

  it("keep their policy while the server refuses them", async () => {
    const double = await fork()
    double.faults.add({ type: "unavailable", path: "/agent/v1/heartbeat", times: "always" })
    await double.advance("62 minutes")
    expect((await workload(double, "db")).online).toBe(false)
    expect((await double.fleet.connect(postgres)).connected).toBe(true)
  })

  it("pair with any server over a socket", async () => {
    const double = await fork()
    const labels = [{ href: `/orgs/1/labels/${double.ids.label("role=web")}` }]
    const { href } = await double.client.pairingProfiles.create({
      body: { enabled: true, enforcement_mode: "full", labels }
    })
    const { activation_code } = await double.client.pairingProfiles.createKey({ href })
    const fleet = createFleet({ url: await double.listen(), activationCode: activation_code })
    await fleet.pair({ hostname: "web-2", address: "10.0.0.3" })
    const toDatabase = (service) => fleet.connect({ from: "web-2", to: "10.0.0.2", service })
    expect([(await toDatabase("tcp/5432")).outbound, (await toDatabase("tcp/22")).outbound]).toEqual([
      "allowed",
      "blocked"
    ])
  })
})

describe("the typed client", () => {
  it("takes an href for the path, and refuses one of another kind or a missing id", async () => {
    const double = await fork()
    const { href } = await addLabel(double, "dev")
    await double.client.labels.update({ href, body: { value: "test" } })
    expect(await values(double)).toEqual(["test"])
    await expect(double.client.workloads.delete({ href })).rejects.toThrow("does not fit")
    await expect(double.client.labels.delete({ params: { id: ".." } })).rejects.toThrow("needs `params.id`")
    await expect(addLabel(double, "test")).rejects.toMatchObject({
      status: 406,
      problems: [{ token: expect.any(String) }]
    })
  })
})

describe("the layer", () => {
  it("gives the engine's services on the double's clock and seed", async () => {
    const run = Effect.gen(function* () {
      const double = yield* TestDouble
      yield* Effect.promise(() => double.advance("1 minute"))
      const label = yield* (yield* Labels).create(firstOrg, { key: "env", value: "dev" })
      return [label.createdAt, yield* Clock.currentTimeMillis, yield* Effect.promise(() => values(double))]
    }).pipe(Effect.provide(doubleLayer(prepared)))
    expect(await Effect.runPromise(run)).toEqual(["2025-01-01T00:01:00.000Z", Date.UTC(2025, 0, 1, 0, 1), ["dev"]])
  })
})
