import { OutboundNetworks } from "@firebreak/core"
import { Effect, Option } from "effect"
import { once } from "node:events"
import { createServer } from "node:http"
import { json } from "node:stream/consumers"
import { describe, expect, it, onTestFinished } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { firebreak, owner, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { ownPostgres, runSql, useOwnPostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { destination, destinations } from "../../../test-support/syslog.js"
import { syslog, syslogFlags } from "../src/events/syslog.js"
import { traceSettings } from "../src/health/traceSettings.js"

const health = async (server) => (await server.get("/health"))[0]
const tokens = ({ notifications }) => notifications.map(({ token }) => token)
const typesOf = ({ nodes }) => nodes.map(({ type }) => type)

describeWith(ownPostgres, "health on PostgreSQL", () => {
  const primary = useOwnPostgres()

  it("follows a standby whose replay is paused, a newer format, and the loss of the database", async () => {
    const flags = ["--database", primary().url]
    const [server, other] = await Promise.all([1, 2].map(() => Server.start(["--no-tls", ...flags])))
    const standby = await primary().createStandby()
    onTestFinished(() => standby.destroy())
    const sql = ({ url }, text) => Effect.runPromise(runSql(url, text))
    // The machine that runs the tests may well be busy or full.
    expect((await firebreak(["metrics", "--write", "all=off,replication-lag=2", ...flags])).code).toBe(0)

    let labels = 0
    const afterWrite = (status) =>
      eventually(async () => {
        await server.ok("POST", "/orgs/1/labels", { key: "role", value: String(++labels) })
        const record = await health(server)
        expect([record.status, record.network.replication[0]?.value.status]).toEqual([status, status])
        return record
      })
    const calm = await afterWrite("normal")
    expect(typesOf(calm)).toEqual(["core", "core", "data"])
    expect(calm.network.replication).toMatchObject([
      {
        type: "intracluster",
        details: { database_name: "agent", primary_fqdn: "127.0.0.1", replica_fqdn: "127.0.0.1" }
      }
    ])
    await other.stop()

    await sql(standby, "select pg_wal_replay_pause()")
    const behind = await afterWrite("warning")
    expect([tokens(behind), typesOf(behind)]).toEqual([["replication_lag"], ["core", "data"]])
    expect(behind.network.replication[0].value.lag_seconds).toBeGreaterThan(2)
    await sql(standby, "select pg_wal_replay_resume()")
    await afterWrite("normal")

    await standby.stop()
    await eventually(async () => expect(tokens(await health(server))).toEqual(["replication_unknown"]))
    await sql(primary(), "select pg_drop_replication_slot('standby')")

    await sql(primary(), "insert into firebreak_migrations values (999, 'from a newer release')")
    expect(await health(server)).toMatchObject({ upgrade_pending: true, nodes: [{ runlevel: 1 }, { type: "data" }] })
    await sql(primary(), "delete from firebreak_migrations where version = 999")

    await primary().stop()
    expect(await health(server)).toMatchObject({
      status: "critical",
      nodes: ["core", "data"].map((type) => ({ type, services: { not_running: ["database"] } }))
    })
    expect((await server.call("GET", "/node_available")).status).toBe(404)
    const stranger = await fetch(`${server.url}/api/v2/health`, {
      headers: { authorization: `Basic ${btoa("api_1:x")}` }
    })
    expect(stranger.status).toBe(401)
    await primary().start()
    await eventually(async () => expect((await health(server)).status).toBe("normal"))
  }, 120_000)
})

describe("a running server", () => {
  it("obeys firebreak metrics and firebreak listen-only at once, and sends to a local destination", async () => {
    const cwd = scratchFolder()
    const server = await Server.start(["--no-tls", "--traffic-database", "flows.db"], { cwd })
    const run = (...args) => firebreak(args, { cwd })
    await server.ok("POST", destinations, destination({}, { type: "local_syslog", remote_syslog: null }))

    const [written, tooHigh, misspelt] = await Promise.all(
      ["all=off,memory=1", "disk=101", "all=90"].map((settings) => run("metrics", "--write", settings))
    )
    expect(written.stdout).toMatch(/cpu +off \(otherwise warns from 95%\)\n +memory +warns from 1%\n/)
    expect([tooHigh.code, tooHigh.stderr]).toEqual([
      1,
      "firebreak: The threshold of disk must be an integer from 1 to 100\n"
    ])
    expect([misspelt.code, misspelt.stderr]).toEqual([1, expect.stringContaining("--write must be a list such as")])
    const record = await health(server)
    expect([tokens(record), record.nodes[0].services.running]).toEqual([
      ["memory_usage"],
      ["api", "database", "traffic_database"]
    ])

    const create = async () => (await server.call("POST", "/orgs/1/labels", { key: "role", value: "web" })).status
    expect((await run("listen-only", "on")).stdout).toMatch(/^Listen-only mode is on, since 2/)
    expect(await create()).toBe(503)
    await run("listen-only", "off")
    expect(await create()).toBe(201)
    await eventually(() => expect(server.stderr).toMatch(/illumio_pce\/agent.*listen_only_mode\.enable/))
  })

  it("continues a caller's trace to a collector, without the query or the headers", async () => {
    const batches = []
    const collector = createServer(async (request, response) => {
      batches.push({ url: request.url, team: request.headers["team"], body: await json(request) })
      response.end("{}")
    })
    await once(collector.listen(0, "127.0.0.1"), "listening")
    onTestFinished(() => void collector.close())
    const env = {
      ...owner,
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_EXPORTER_OTLP_HEADERS: "team=a%20b"
    }
    const server = await Server.start(["--no-tls", "--database", "memory"], { env })
    const traceId = "4bf92f3577b34da6a3ce929d0e0e4736"
    const headers = { traceparent: `00-${traceId}-00f067aa0ba902b7-01`, "x-note": "private-header" }
    const { request, answer } = server.open("POST", "/orgs/1/labels", headers)
    request.end(JSON.stringify({ key: "role", value: "web" }))
    await answer
    const search = server.open("GET", "/orgs/1/labels?value=private-query", headers)
    search.request.end()
    await search.answer
    const unsampled = server.open("GET", "/noop", { traceparent: `00-${"1".repeat(32)}-00f067aa0ba902b7-00` })
    unsampled.request.end()
    await unsampled.answer
    await server.stop()

    const spans = batches.flatMap(({ body }) => body.resourceSpans[0].scopeSpans[0].spans)
    expect(batches[0]).toMatchObject({ url: "/v1/traces", team: "a b" })
    expect(new Set(spans.map((span) => `${span.traceId} ${span.name}`))).toEqual(
      new Set(
        ["catalog.catch_up", "catalog.write", "POST /api/v2/orgs/{org}/labels", "GET /api/v2/orgs/{org}/labels"].map(
          (name) => `${traceId} ${name}`
        )
      )
    )
    expect(JSON.stringify(batches)).not.toContain("private-")
  })
})

describe("--allow-outbound", () => {
  it("hands the guard its blocks, and takes nothing else", () => {
    const { parse, fallback } = syslogFlags.allowOutbound
    const networks = (allowOutbound) => Effect.runSync(Effect.provide(OutboundNetworks, syslog({ allowOutbound })))
    expect(networks(Option.getOrThrow(parse("192.0.2.0/24, 2001:db8::1")))).toEqual(["192.0.2.0/24", "2001:db8::1"])
    expect(networks(fallback)).toEqual([])
    expect(["", "192.0.2.0/33", "logs.example.com", "192.0.2.1,"].filter((text) => Option.isSome(parse(text)))).toEqual(
      []
    )
  })
})

describe("OpenTelemetry's variables", () => {
  const read = (variables) => Effect.runSync(Effect.merge(traceSettings(variables)))
  const on = { OTEL_TRACES_EXPORTER: "otlp" }

  it("ask for traces only by an endpoint or an exporter", () => {
    expect([{}, { OTEL_SERVICE_NAME: "x" }, { ...on, OTEL_SDK_DISABLED: "true" }].map(read)).toEqual([null, null, null])
    expect(read(on)).toMatchObject({ url: "http://localhost:4318/v1/traces", protocol: "http/protobuf", ratio: 1 })
    expect(read({ ...on, OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.1" }).ratio).toBe(
      0.1
    )
  })

  it("let a caller's choice decide unless the sampler is one that ignores it", () => {
    const samplers = [undefined, "parentbased_always_off", "always_on"]
    expect(samplers.map((name) => read({ ...on, OTEL_TRACES_SAMPLER: name }).followsCaller)).toEqual([
      true,
      true,
      false
    ])
  })

  it("are refused by name when they ask for what the server cannot do", () => {
    for (const variable of ["OTEL_EXPORTER_OTLP_PROTOCOL", "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_TRACES_SAMPLER"]) {
      expect(read({ ...on, [variable]: "other" }).message).toContain(`${variable} must be`)
    }
  })
})
