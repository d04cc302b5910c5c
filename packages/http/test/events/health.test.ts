import { firstOrg } from "@firebreak/core"
import { DatabaseProbe, HostProbe } from "@firebreak/core/ports"
import { Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { agentClientOf, hostOf, pairHost, pairingKey } from "../../../../test-support/agents.js"
import { basic, clientOf, ownerKey, startApi } from "../../../../test-support/api.js"

const reading = {
  hostname: "a",
  ipAddress: "10.0.0.1",
  uptimeSeconds: 9,
  cpuPercent: 2,
  memoryPercent: 37,
  diskPercent: 95
}
const standbys = [{ primaryFqdn: "db1", replicaFqdn: 'db"2', lagSeconds: 30 }]
const provide = Layer.merge(
  Layer.succeed(HostProbe, { node: null, read: Effect.succeed(reading) }),
  Layer.succeed(DatabaseProbe, [{ name: "agent", read: Effect.succeed({ upgradePending: false, standbys }) }])
)
const instant = expect.stringMatching(/^\d{4}-.*Z$/)

describe("GET /health", () => {
  it("has the fields of both the stable and the experimental record", async () => {
    const api = await startApi({ provide })
    await api.engine.health.updateThresholds({ cpu: { enabled: false } })
    const memory = { status: "normal", name: "memory", type: "percent", value: 37 }
    const disk = { status: "warning", name: "disk", type: "percent", value: 95 }
    const running = ["api", "database"]
    const record = {
      status: "warning",
      type: "standalone",
      fqdn: "localhost",
      available_seconds: expect.any(Number),
      notifications: [{ status: "warning", token: "disk_usage", message: "Disk use on a is 95%" }],
      listen_only_mode_enabled_at: null,
      upgrade_pending: false,
      nodes: [
        {
          hostname: "a",
          ip_address: "10.0.0.1",
          type: "core",
          runlevel: 5,
          uptime_seconds: 9,
          cpu: { status: "normal", percent: 2 },
          memory: { status: "normal", percent: 37 },
          disk: [{ location: "disk", value: { status: "warning", percent: 95 } }],
          services: { status: "normal", services: { running }, running },
          metrics: [
            { metric: "memory_usage", entries: [[memory]], last_updated_at: instant },
            { metric: "disk_usage", entries: [[disk]], last_updated_at: instant }
          ],
          generated_at: instant
        }
      ],
      network: {
        replication: [
          {
            type: "intracluster",
            details: {
              database_name: "agent",
              primary_fqdn: "db1",
              replica_fqdn: 'db"2',
              master_fqdn: "db1",
              slave_fqdn: 'db"2'
            },
            value: { status: "normal", lag_seconds: 30 }
          }
        ]
      },
      metric: {
        metric: "node_usage",
        entries: [[{ status: "normal", name: "hostname", type: "string", value: "a" }, memory, disk]],
        last_updated: instant,
        display: "table"
      },
      generated_at: instant
    }
    expect(await api.read("/health")).toEqual([record])
    expect(await api.read("/orgs/1/health")).toEqual([record])
    expect((await clientOf(api.handler).send("GET", "/health")).status).toBe(401)
  })
})

describe("listen-only mode", () => {
  it("refuses changes and pairing, while reads go on and agents still get their policy", async () => {
    const api = await startApi()
    const host = await pairHost(api, hostOf("web1", "10.0.0.1"))
    const { code } = await pairingKey(api, { name: "Later" })
    const since = await api.engine.health.setListenOnly(true)
    expect(await api.read("/health")).toMatchObject([{ status: "normal", listen_only_mode_enabled_at: since }])

    const create = () => api.send("POST", "/orgs/1/labels", { key: "role", value: "web" })
    const pairing = { activation_code: code, ...hostOf("web2", "10.0.0.2") }
    for (const refused of [await create(), await agentClientOf(api.handler).send("POST", "/pair", pairing)]) {
      expect(refused).toMatchObject({ status: 503, body: [{ token: "listen_only_mode" }] })
    }
    expect((await host.send("POST", "/heartbeat", { agent_version: "23.5.1-1" })).status).toBe(200)
    expect((await host.send("GET", "/policy")).status).toBe(200)
    expect((await api.send("GET", "/orgs/1/labels", undefined, { prefer: "respond-async" })).status).toBe(202)

    await api.engine.health.setListenOnly(false)
    expect((await create()).status).toBe(201)
  })
})

describe("GET /metrics", () => {
  const scrape = (api, { authUsername, secret }) =>
    api.handler(new Request("http://localhost/metrics", { headers: { authorization: basic(authUsername, secret) } }))

  it("counts requests by route, beside the server's gauges", async () => {
    const api = await startApi({ provide })
    await api.engine.workloads.create(firstOrg, { name: "w" })
    // The counts are those of the whole process, which other tests share.
    const before = (await (await scrape(api, ownerKey)).text()).split("\n")
    const twoMore = (series) =>
      `${series} ${Number(before.find((line) => line.startsWith(`${series} `))?.slice(series.length) ?? 0) + 2}`
    for (const id of [998, 999]) await api.send("GET", `/orgs/1/labels/${id}`)
    const response = await scrape(api, ownerKey)
    const lines = (await response.text()).trimEnd().split("\n")
    const route = 'method="GET",route="/api/v2/orgs/{org}/labels/{id}"'
    expect(response.headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/)
    expect(lines).toEqual(
      expect.arrayContaining([
        "# TYPE firebreak_http_requests_total counter",
        twoMore(`firebreak_http_requests_total{${route},status="404"}`),
        twoMore(`firebreak_http_request_duration_seconds_bucket{${route},le="+Inf"}`),
        twoMore(`firebreak_http_request_duration_seconds_count{${route}}`),
        'firebreak_health_status{status="warning"} 1',
        'firebreak_usage_ratio{resource="memory"} 0.37',
        'firebreak_replication_lag_seconds{database="agent",replica="db\\"2"} 30',
        'firebreak_workloads{org="1"} 1'
      ])
    )
    expect(lines.filter((line) => !/^(# (HELP|TYPE) \w+ .+|\w+(\{.+\})? [\d.e-]+)$/.test(line))).toEqual([])
  })

  it("is closed to strangers and to other orgs", async () => {
    const api = await startApi()
    const { owner } = await api.engine.orgs.create({ name: "Other", owner: { username: "other@example.com" } })
    expect((await scrape(api, { ...ownerKey, secret: "wrong" })).status).toBe(401)
    expect((await scrape(api, owner.apiKey)).status).toBe(403)
  })
})
