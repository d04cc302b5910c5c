import { describe, expect, it } from "@effect/vitest"
import { Context, Effect, Exit, Layer, Scope, TestClock } from "effect"
import { engineLayer, Health, onBehalfOf, Orgs, StorageError, systemCaller } from "../../../src/index.js"
import { unwatched, writeWatch } from "../../../src/inventory/agents/silence.js"
import { assess } from "../../../src/operations/health/assess.js"
import { defaultThresholds } from "../../../src/operations/health/thresholds.js"
import { Catalog, DatabaseProbe, HostProbe, Presence } from "../../../src/ports.js"
import { refusal, sharedPorts, start } from "../../fixtures.js"

const nowMillis = 1_000_000
const reading = {
  hostname: "a",
  ipAddress: "10.0.0.1",
  uptimeSeconds: 9,
  cpuPercent: 1,
  memoryPercent: 2,
  diskPercent: 3
}
const node = (fields = {}) => ({ ...reading, runlevel: 5, services: [], reportedAtMillis: nowMillis, ...fields })
const standby = (lagSeconds) => ({
  type: "intracluster",
  databaseName: "agent",
  primaryFqdn: "p",
  replicaFqdn: "r",
  lagSeconds
})
const cluster = (lagSeconds) => ({ type: "intercluster", fqdn: "eu", lagSeconds })
const second = (fields) => ({ nodes: [node(), node(fields)] })
const service = (required, state) => second({ services: [{ name: "s", required, state }] })

const judge = (facts, thresholds = {}) =>
  assess(
    { type: "standalone", nowMillis, nodes: [node()], replication: [], notices: [], ...facts },
    { ...defaultThresholds, ...thresholds }
  )
const verdict = ({ status, notices }) => [status, ...notices.map(({ token }) => token)].join(" ")

describe("the status rules", () => {
  it.each([
    ["nothing amiss", {}, "normal"],
    ...["cpu", "memory", "disk"].flatMap((name) => [
      [`${name} at 94%`, second({ [`${name}Percent`]: 94 }), "normal"],
      [`${name} at 95%`, second({ [`${name}Percent`]: 95 }), `warning ${name}_usage`],
      [`${name} unmeasured`, second({ [`${name}Percent`]: null }), "normal"]
    ]),
    ["a standby 30 s behind", { replication: [standby(30)] }, "normal"],
    ["a standby 31 s behind", { replication: [standby(31)] }, "warning replication_lag"],
    ["a standby that is gone", { replication: [standby(null)] }, "warning replication_unknown"],
    ["a member 30 s behind its leader", { type: "member", replication: [cluster(30)] }, "normal"],
    ["a leader with a member 31 s behind", { type: "leader", replication: [cluster(31)] }, "warning replication_lag"],
    ["a leader without members", { type: "leader" }, "normal"],
    ["a node silent for 60 s", second({ reportedAtMillis: nowMillis - 60_000 }), "normal"],
    [
      "a node silent for longer",
      second({ reportedAtMillis: nowMillis - 60_001, cpuPercent: 99 }),
      "warning node_unreachable"
    ],
    ["a required service running", service(true, "running"), "normal"],
    ["a required service degraded", service(true, "partial"), "warning service_degraded"],
    ["a required service missing", service(true, "not_running"), "critical service_missing"],
    ["an optional service missing", service(false, "not_running"), "warning service_missing"],
    [
      "two faults",
      { ...service(true, "not_running"), replication: [standby(99)] },
      "critical service_missing replication_lag"
    ]
  ])("judge %s", (_, facts, expected) => expect(verdict(judge(facts))).toBe(expected))

  it("follow a changed threshold, and pass over a metric that is off", () => {
    const facts = { ...second({ diskPercent: 80 }), replication: [standby(5)] }
    const at = (enabled, disk, lag) => ({
      disk: { enabled, threshold: disk },
      replicationLag: { enabled, threshold: lag }
    })
    expect(verdict(judge(facts, at(true, 81, 5)))).toBe("normal")
    expect(verdict(judge(facts, at(true, 80, 4)))).toBe("warning disk_usage replication_lag")
    expect(verdict(judge(facts, at(false, 80, 4)))).toBe("normal")
  })
})

/** A server on shared storage. `faults` cuts it off from that storage, as a crash or an outage would. */
const server = (ports, name, databases = []) =>
  Effect.gen(function* () {
    const faults = { reads: false, writes: false }
    const unless =
      (fault, call) =>
      (...args) =>
        faults[fault] ? new StorageError({ message: "down" }) : call(...args)
    const [presence, catalog] = [Context.get(ports, Presence), Context.get(ports, Catalog)]
    const own = ports.pipe(
      Context.add(Presence, {
        ...presence,
        read: unless("reads", presence.read),
        write: unless("writes", presence.write)
      }),
      Context.add(Catalog, { ...catalog, changesSince: unless("reads", catalog.changesSince) }),
      Context.add(HostProbe, { node: name, read: Effect.succeed({ ...reading, hostname: name }) }),
      Context.add(DatabaseProbe, databases)
    )
    const scope = yield* Effect.acquireRelease(Scope.make(), (open) => Scope.close(open, Exit.void))
    const services = yield* Layer.buildWithScope(Layer.provide(engineLayer, Layer.succeedContext(own)), scope)
    return {
      faults,
      load: Context.get(services, Orgs).bootstrap({ name: "Test" }),
      report: Context.get(services, Health).report(),
      stop: Scope.close(scope, Exit.void)
    }
  })

const levels = ({ nodes }) => nodes.map(({ hostname, runlevel }) => `${hostname}:${runlevel}`)

describe("Health", () => {
  it.scoped("lists each server as it starts, falls silent, is forgotten or stops", () =>
    Effect.gen(function* () {
      const ports = sharedPorts()
      const [a, b, c] = yield* Effect.forEach(["a", "b", "c"], (name) => server(ports, name))
      yield* a.load
      expect(levels(yield* a.report)).toEqual(["a:5", "b:2", "c:2"])
      yield* Effect.all([b.load, c.load, TestClock.adjust("15 seconds")])
      expect(levels(yield* a.report)).toEqual(["a:5", "b:5", "c:5"])

      yield* c.stop
      b.faults.writes = true
      yield* TestClock.adjust("61 seconds")
      const report = yield* a.report
      expect([levels(report), verdict(report)]).toEqual([["a:5", "b:0"], "warning node_unreachable"])
      expect(verdict(yield* b.report)).toBe("warning service_degraded")

      yield* b.stop
      yield* a.stop
      yield* TestClock.adjust("24 hours")
      const later = yield* server(ports, "a")
      expect(levels(yield* later.report)).toEqual(["a:5"])
    }).pipe(onBehalfOf(systemCaller))
  )

  it.scoped("answers as critical while storage is down, and follows the databases' own state", () =>
    Effect.gen(function* () {
      const a = yield* server(sharedPorts(), "a", [
        { name: "agent", read: Effect.succeed({ upgradePending: true, standbys: [] }) },
        { name: "traffic", read: new StorageError({ message: "down" }) }
      ])
      yield* a.load
      const report = yield* a.report
      expect([levels(report), verdict(report)]).toEqual([["a:1"], "warning service_missing upgrade_pending"])
      a.faults.reads = true
      expect(yield* a.report).toMatchObject({
        status: "critical",
        nodes: [{ services: { states: { api: "running", database: "not_running", traffic_database: "optional" } } }]
      })
    }).pipe(onBehalfOf(systemCaller))
  )

  it("warns of a held offline timer in its own org and in the first, and in no other", async () => {
    const engine = await start()
    for (const name of ["Second", "Third"]) await engine.orgs.create({ name })
    const hold = { since: "2026-01-01T00:00:00.000Z", silent: 26, fleet: 50 }
    await Effect.runPromise(Effect.provide(writeWatch(2, { ...unwatched, checkedMillis: 0, hold }), engine.ports))
    const seenFrom = async (homeOrg) => verdict(await engine.as({ ...systemCaller, homeOrg }).health.report())
    const held = "warning agent_offline_timer_held"
    expect(await Promise.all([1, 2, 3].map(seenFrom))).toEqual([held, held, "normal"])
  })

  it("lets only the first org's owners set thresholds and listen-only mode", async () => {
    const engine = await start()
    const { health } = engine.asRole("admin")
    expect((await refusal(health.setListenOnly(true)))._tag).toBe("Forbidden")
    expect((await refusal(health.updateThresholds({})))._tag).toBe("Forbidden")
    expect((await refusal(engine.health.updateThresholds({ cpu: { threshold: 101 } }))).path).toEqual([
      "cpu",
      "threshold"
    ])
    await engine.asRole("owner").health.updateThresholds({ cpu: { threshold: 50 } })
    await engine.health.updateThresholds({ cpu: { enabled: false } })
    expect(await health.thresholds()).toEqual({ ...defaultThresholds, cpu: { enabled: false, threshold: 50 } })
  })
})
