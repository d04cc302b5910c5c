import { firstOrg } from "@firebreak/core"
import { createDouble, createTestControls, doubleLayer, TestDouble } from "@firebreak/testing"
import { Clock, Effect, Schedule } from "effect"
import { once } from "node:events"
import { createServer } from "node:http"
import { setTimeout as realSleep } from "node:timers/promises"
import { beforeAll, describe, expect, it, onTestFinished } from "vitest"

const estate = { workloads: { db: { address: "10.0.0.1", mode: "full", agent: true } } }

let prepared
beforeAll(async () => {
  const double = await createDouble({ estate })
  prepared = await double.snapshot()
  await double.close()
})

const fork = async () => {
  const double = await prepared.fork()
  onTestFinished(double.close)
  const start = double.clock.now()
  return { ...double, seconds: () => (double.clock.now() - start) / 1000 }
}

const basic = (name, secret) => ({ authorization: `Basic ${btoa(`${name}:${secret}`)}` })

/** Takes over from the simulated agent, and gives the headers of its requests. */
const takeOver = ({ fleet }) => {
  const agent = fleet.agent("db")
  agent.fallSilent()
  return basic(agent.state.pairing.auth_username, agent.state.pairing.secret)
}

describe("the lent clock", () => {
  it("runs timers at their very times and in order, however long the steps", async () => {
    const { clock, advance, seconds } = await fork()
    const ran = []
    const note = (name) => () => void ran.push(`${name} ${seconds()}`)
    const interval = clock.setInterval(note("interval"), 40_000)
    clock.setTimeout(note("second"), 1500)
    clock.setTimeout(note("third"), 1500)
    clock.setTimeout(note("first"))
    clock.clearTimeout(clock.setTimeout(note("cleared"), 10))
    clock.setTimeout(() => clock.clearInterval(interval), 100_000)
    void clock.sleep(40 * 86_400_000 + 7000).then(note("late"))
    await advance("90 days")
    expect(ran).toEqual(["first 0.001", "second 1.5", "third 1.5", "interval 40", "interval 80", "late 3456007"])
  })

  it("keeps a host online whose agent sleeps on it, until that stops", async () => {
    const double = await fork()
    const [headers, stop] = [takeOver(double), new AbortController()]
    const agent = (async () => {
      for (;;) {
        await double.fetch("/agent/v1/heartbeat", { method: "POST", headers, body: "{}" })
        await double.clock.sleep(1_700_000, { signal: stop.signal })
      }
    })()
    const isOnline = async () => (await double.engine.workloads.get(firstOrg, double.ids.workload("db"))).online
    await double.advance("1 day")
    expect(double.requests.list({ path: "/heartbeat" }).map(({ status }) => status)).toEqual(Array(51).fill(200))
    expect(await isOnline()).toBe(true)
    stop.abort("enough")
    await expect(agent).rejects.toBe("enough")
    await double.advance("1 hour")
    expect(await isOnline()).toBe(false)
  })

  it("waits for a callback's work over a socket", async () => {
    const double = await fork()
    const [headers, url] = [takeOver(double), await double.listen()]
    double.clock.setInterval(async () => {
      await realSleep(20)
      await (await fetch(`${url}/agent/v1/heartbeat`, { method: "POST", headers, body: "{}" })).text()
    }, 25_000)
    await double.advance("1 minute")
    expect(double.requests.list().map(({ at, status }) => `${at.slice(14, 19)} ${status}`)).toEqual([
      "00:25 200",
      "00:50 200"
    ])
  })

  it("goes on when a callback waits for the clock, by a timer or by a request for new policy", async () => {
    const double = await fork()
    const headers = { ...takeOver(double), "if-none-match": double.fleet.agent("db").state.policy.digest }
    const seen = []
    double.clock.setTimeout(async () => {
      seen.push((await double.fetch("/agent/v1/policy?wait=30", { headers })).status)
    }, 1000)
    double.clock.setTimeout(() => double.clock.sleep(3000).then(() => seen.push(double.seconds())), 2000)
    await double.advance("1 minute")
    expect(seen).toEqual([5, 304])
  })

  it("lets an agent's own timeout end a slow request", async () => {
    const { clock, client, faults, advance, requests } = await fork()
    faults.add({ type: "latency", delay: "1 hour" })
    const timeout = new AbortController()
    clock.setTimeout(() => timeout.abort(new Error("Too slow")), 10_000)
    const outcome = client.labels.create({ body: { key: "env", value: "dev" }, signal: timeout.signal }).catch(String)
    await advance("10 seconds")
    expect(await outcome).toBe("Error: Too slow")
    expect(requests.list()).toMatchObject([{ status: null, faults: ["latency"] }])
  })

  it("fails the advance in which a callback fails, and refuses a delay that is no number", async () => {
    const { clock, advance, seconds } = await fork()
    clock.setTimeout(() => Promise.reject(new Error("Broken")), 2000)
    await expect(advance("1 hour")).rejects.toThrow("Broken")
    expect(seconds()).toBe(2)
    await expect(clock.sleep("2 hours")).rejects.toThrow("millis must be a number")
  })

  it("is Effect's clock in the layer", async () => {
    const times = []
    await Effect.gen(function* () {
      const { advance } = yield* TestDouble
      const note = Effect.map(Clock.currentTimeMillis, (millis) => times.push(new Date(millis).getUTCSeconds()))
      yield* Effect.fork(Effect.repeat(note, Schedule.spaced("20 seconds")))
      yield* Effect.promise(() => advance("50 seconds"))
    }).pipe(Effect.provide(doubleLayer(prepared)), Effect.runPromise)
    expect(times).toEqual([0, 20, 40])
  })
})

describe("a fresh double", () => {
  it.each(["2025-01-01T00:00:00Z", "2025-01-01T00:00:37Z"])("counts a silence from its start at %s", async (now) => {
    const { engine, fleet, ids, advance, close } = await createDouble({ estate, now })
    onTestFinished(close)
    fleet.agent("db").fallSilent()
    const onlineAfter = async (by) => (
      await advance(by),
      (await engine.workloads.get(firstOrg, ids.workload("db"))).online
    )
    expect([await onlineAfter("59 minutes"), await onlineAfter("1 minute")]).toEqual([true, false])
  })
})

describe("the log", () => {
  it("has each request with its body and its outcome, but none of the fleet's", async () => {
    const { client, fetch, faults, requests, advance } = await fork()
    faults.add({ type: "response_dropped" })
    await expect(client.labels.create({ body: { key: "env", value: "🔥" } })).rejects.toThrow("fetch failed")
    await advance("10 minutes")
    await client.labels.list({ query: { key: "env" } })
    await fetch("/nowhere", { method: "PUT", body: "not JSON", headers: { "X-Mine": "1" } })
    const path = "/api/v2/orgs/1/labels"
    expect(requests.list()).toMatchObject([
      { method: "POST", path, body: { key: "env", value: "🔥" }, status: null, faults: ["response_dropped"] },
      { at: "2025-01-01T00:10:00.000Z", method: "GET", path, query: "key=env", body: null, status: 200, faults: [] },
      { path: "/nowhere", headers: { "x-mine": "1" }, body: "not JSON", status: 404 }
    ])
    expect(requests.list({ method: "GET", path: "/labels" })).toHaveLength(1)
    expect(() => requests.list({ path: "/lables" })).toThrow("which no route contains")
    requests.clear()
    expect(requests.list()).toEqual([])
  })

  it("leaves out a large body, which the server still gets whole", async () => {
    const { fetch, owner, requests } = await fork()
    const body = `{"key": "env",${" ".repeat(2 ** 20)}"value": "dev"}`
    const headers = basic(owner.apiKey.authUsername, owner.apiKey.secret)
    await fetch("/api/v2/orgs/1/labels", { method: "POST", headers, body })
    expect(requests.list()).toMatchObject([{ body: null, status: 201 }])
  })
})

describe("a fault", () => {
  it("counts its hits", async () => {
    const { client, faults } = await fork()
    const [twice, never] = faults.add({ type: "throttled", after: 1, times: 2 }, { type: "job_failed" })
    const hits = []
    for (let count = 0; count < 4; count++)
      hits.push(
        await client.labels.list().then(
          () => -1,
          () => twice.hits
        )
      )
    expect([hits, never.hits]).toEqual([[-1, 1, 2, -1], 0])
    expect(faults.list()).toEqual([
      { type: "throttled", after: 1, times: 2, hits: 2 },
      { type: "job_failed", hits: 0 }
    ])
  })

  it.each([
    [{ status: 500 }, /^\[\{"token":"scripted_error"/],
    [
      { status: 502, body: "<h1>Bad gateway</h1>", headers: { "content-type": "text/html" } },
      /^<h1>Bad gateway<\/h1>$/
    ],
    [{ status: 200, body: { unexpected: true } }, /^\{"unexpected":true\}$/],
    [{ status: 302, headers: { location: "/login" } }, /^$/],
    [{ status: 204 }, /^$/]
  ])("answers %j", async (answer, text) => {
    const { fetch, faults } = await fork()
    faults.add({ type: "status", ...answer })
    const response = await fetch("/api/v2/node_available")
    expect(response.status).toBe(answer.status)
    expect(Object.fromEntries(response.headers)).toMatchObject(answer.headers ?? {})
    expect(await response.text()).toMatch(text)
  })

  it("is refused, with those beside it, when it could never strike or be sent", async () => {
    const { faults, ids } = await fork()
    const add = (fields) => () => faults.add({ type: "throttled" }, { type: "status", status: 500, ...fields })
    const wrong = ["/lables", "/labels/:id", "/labels/*", "/labels?key=env", "/sec_policy/rule_sets", "/agent/v2"]
    for (const path of [...wrong, "/api/v2/labels", "/workloads/bulk_craete", "http://localhost/api/v2"]) {
      expect(add({ path }), path).toThrow(`path is "${path}", which no route contains`)
    }
    expect(add({ path: "/heartbeat", method: "GET" })).toThrow("no route that contains it takes GET")
    expect(add({ status: 199 })).toThrow("status")
    expect(add({ status: 204, body: "" })).toThrow("body cannot go with the status 204")
    expect(add({ headers: { "no good": "1" } })).toThrow("headers")
    expect(faults.list()).toEqual([])

    const real = [
      "",
      "/",
      "labels",
      "/labels/",
      "/labels/3",
      "/api/v2/orgs/1/",
      "/draft/rule_sets",
      "/bulk_",
      "/agent/"
    ]
    for (const path of [...real, "/openapi.json", ids.workload("db"), `/${ids.workload("db")}/interfaces/eth0`]) {
      expect(add({ path }), path).not.toThrow()
    }
  })
})

describe("the controls", () => {
  it("show the faults' hits and the log", async () => {
    const double = await prepared.fork()
    const controls = await createTestControls(double)
    const server = createServer(controls.listener).listen(0, "127.0.0.1")
    onTestFinished(() => (server.close().closeAllConnections(), controls.close()))
    await once(server, "listening")
    const headers = basic(double.owner.apiKey.authUsername, double.owner.apiKey.secret)
    const send = (method, path, body?) =>
      fetch(`http://127.0.0.1:${server.address().port}${path}`, { method, headers, body: JSON.stringify(body) })

    expect((await send("POST", "/test/faults", { type: "throttled", path: "/lables" })).status).toBe(406)
    expect((await send("POST", "/test/faults", { type: "status", status: 418 })).status).toBe(204)
    expect((await send("POST", "/api/v2/orgs/1/labels", { key: "env" })).status).toBe(418)
    expect(await (await send("GET", "/test/faults")).json()).toEqual([{ type: "status", status: 418, hits: 1 }])
    expect(await (await send("GET", "/test/requests")).json()).toMatchObject([{ body: { key: "env" }, status: 418 }])
    await send("DELETE", "/test/requests")
    expect(await (await send("GET", "/test/requests")).json()).toEqual([])
  })
})
