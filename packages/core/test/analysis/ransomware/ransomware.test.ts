import { buildEstateOn } from "@firebreak/testing"
import { arbitraries as any, naive as evaluator, searchSettings } from "@firebreak/testing/properties"
import { DateTime, Effect, FastCheck as fc, Iterable, Struct } from "effect"
import { describe, expect, it } from "vitest"
import { periodsOf } from "../../../src/analysis/ransomware/history.js"
import { createEngine, Ransomware } from "../../../src/index.js"
import { inside, org, refusal, start, tcp } from "../../fixtures.js"
import * as naive from "./naive.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run --testTimeout 0 core/test/analysis/ransomware
const { seed, effort } = searchSettings()

const risky = (name, servicePorts, severity, category, ...osPlatforms) => ({
  name,
  servicePorts,
  riskDetails: { ransomware: { severity, category, osPlatforms } }
})

/** Leaves a short table of risky services, on the ports that generated rules are about. */
const replaceRiskyServices = async (engine, ...services) => {
  for (const { id } of (await engine.services.list(org, { isRansomware: true })).items) {
    await engine.services.delete(org, id)
  }
  for (const service of services) await engine.services.create(org, service)
}

const scanned = [tcp(80), tcp(81), { proto: 17, port: 68 }].map(({ proto, port }) => ({ proto, port }))

const expectRounded = (actual, exact) => expect(Math.abs(actual - exact)).toBeLessThan(0.005_001)

const compareWithNaive = async (engine, seen) => {
  const [active, draft] = [
    await evaluator.readWorld(engine, org, "active"),
    await evaluator.readWorld(engine, org, "draft")
  ]
  const ids = active.workloads.map(({ id }) => id)
  const scores = await engine.ransomware.ofWorkloads(org, ids)
  const exposures = await engine.vulnerabilityReports.ofWorkloads(org, ids)
  const hosts = []
  for (const host of active.workloads) {
    expect(exposures.get(host.id).findings.map(({ portExposure }) => portExposure)).toEqual(
      scanned.map((flow) => naive.portExposureOf(active, host, flow))
    )
    const details = await engine.ransomware.details(org, host.id)
    if (host.agent === null) {
      expect([details, scores.get(host.id)]).toEqual([null, undefined])
      continue
    }
    const records = naive.recordsOf(active, draft, host)
    hosts.push(records)
    expect(details.ports.map((port) => Struct.omit(port, "name", "portStatus"))).toEqual(
      records.map((record) => Struct.omit(record, "share"))
    )
    expect(scores.get(host.id).workloadExposureSeverity).toBe(naive.exposureOf(records))
    expectRounded(scores.get(host.id).ransomwareProtectionPercent, naive.percentOf(records))
    for (const { protectionState, activePolicy } of records) seen.add(`${protectionState} ${activePolicy}`)
  }
  const summary = await engine.ransomware.summary(org)
  expect(summary).toMatchObject(naive.countsOf(hosts))
  expectRounded(summary.ransomwareProtectionCoveragePercent, naive.mean(hosts.map(naive.percentOf)))
  for (const [service, percent] of await engine.ransomware.percentByService(org)) {
    const shares = hosts.flat().flatMap((record) => (record.service === service ? [record.share] : []))
    expectRounded(percent, 100 * naive.mean(shares))
  }
}

const edit = fc.record({
  name: fc.constantFrom(...any.workloadNames),
  change: fc.constantFrom("labels", "addresses", "mode", "description", "unbind", "newcomer"),
  labels: any.labelSet,
  addresses: any.addresses,
  mode: any.mode
})

const apply = async (engine, ids, { name, change, addresses, mode, ...given }) => {
  const workload = ids.workload(name)
  const labels = Object.entries(given.labels).map((pair) => ids.label(pair.join("=")))
  const interfaces = addresses.map((address) => ({ name: "eth0", address }))
  if (change === "unbind") {
    const [binding] = (await engine.serviceBindings.list(org)).items
    if (binding !== undefined) await engine.serviceBindings.delete(org, binding.id)
  } else if (change === "newcomer") {
    const { id } = await engine.workloads.create(org, { name: "newcomer", labels, interfaces })
    await engine.ransomware.summary(org)
    await engine.workloads.delete(org, id)
  } else {
    const patches = { labels: { labels }, addresses: { interfaces }, mode: { enforcementMode: mode } }
    await engine.workloads.update(org, workload, patches[change] ?? { description: "changed" })
  }
}

/** Adds so many rules of each action on the scanned ports that a host's filters take the sources of all together. */
const crowded = any.estate.map((estate) => {
  const racks = Array.from({ length: 17 }, (_, n) => `r${n}`)
  const rulesTo = (to, more) =>
    racks.map((rack) => ({ from: { rack }, to, services: ["tcp/80-82", "udp/80"], ...more }))
  const denyRules = [...rulesTo({ rack: "!r0" }), ...rulesTo({ rack: "!r1" }, { override: true })]
  const ruleSets = { ...estate.ruleSets, racks: { rules: rulesTo({ rack: "!r2" }), denyRules } }
  return { ...estate, labels: { ...estate.labels, rack: racks }, ruleSets }
})

describe("ransomware and exposure figures", () => {
  const statesIn = async (estates, runs) => {
    const seen = new Set()
    const edits = fc.array(edit, { minLength: 1, maxLength: 3 })
    const property = fc.asyncProperty(estates, any.policyChange, edits, async (estate, pending, changes) => {
      const engine = await createEngine()
      try {
        await replaceRiskyServices(
          engine,
          risky("web", [tcp(80)], "medium", "legacy", "linux", "windows"),
          risky("range", [tcp(81, 82)], "critical", "admin", "windows"),
          risky("datagrams", [{ proto: 17, port: 80 }], "high", "admin", "linux")
        )
        const ids = await buildEstateOn(engine, { ...estate, pending: "virtualServices" in pending ? {} : pending })
        await engine.vulnerabilities.put(org, { referenceId: "v", name: "v", score: 10 })
        const detectedVulnerabilities = any.workloadNames.flatMap((name) =>
          scanned.map((flow) => ({ workload: ids.workload(name), vulnerability: "v", ipAddress: "10.9.9.9", ...flow }))
        )
        await engine.vulnerabilityReports.put(org, "r", { name: "r", reportType: "t", detectedVulnerabilities })
        await compareWithNaive(engine, seen)
        for (const change of changes) await apply(engine, ids, change)
        await compareWithNaive(engine, seen)
        if ((await engine.provisioning.pending(org)).length > 0) {
          await engine.provisioning.provision(org, {})
          await compareWithNaive(engine, seen)
        }
      } finally {
        await engine.close()
      }
    })
    await fc.assert(property, { seed, numRuns: runs * effort, endOnFailure: true, unbiased: true })
    return seen
  }

  it("equal a naive computation, at first and after changes to the inventory and the policy", async () => {
    const seen = await statesIn(any.estate, 12)
    // A protected port is open or closed in two ways each, and an unprotected one can have three of the four policies.
    expect(seen.size).toBe(7)
  })

  it("equal it too where many rules meet at one port", async () => {
    expect(await statesIn(crowded, 4)).toContain("protected_open allowed_across_boundary")
  })

  it("count the remaining addresses as blocked when a list names only what workloads hold", async () => {
    const engine = await start()
    await replaceRiskyServices(engine, risky("ssh", [tcp(22)], "low", "admin", "linux"))
    const ids = await buildEstateOn(engine, {
      workloads: { host: { address: "10.0.0.1", mode: "full" }, jump: { address: "10.0.0.2" } },
      ipLists: { jumps: ["10.0.0.1-10.0.0.2"] },
      ruleSets: { admin: { rules: [{ from: "ipList:jumps", to: "all", services: "tcp/22" }] } }
    })
    const coverage = async () => (await engine.ransomware.summary(org)).ransomwareProtectionCoveragePercent
    expect(await coverage()).toBe(50)
    await engine.workloads.update(org, ids.workload("jump"), { interfaces: [{ name: "eth0", address: "10.0.0.1" }] })
    expect(await coverage()).toBe(0)
  })

  it("stand through writes and provisions that cannot change them, and follow those that do", async () => {
    const engine = await start()
    await replaceRiskyServices(engine, risky("ssh", [tcp(22)], "low", "admin", "linux"))
    const ids = await buildEstateOn(engine, {
      labels: { role: ["web"] },
      workloads: { host: { address: "10.0.0.1", mode: "full" }, jump: { address: "10.0.0.2" } },
      services: { other: "tcp/80" },
      ipLists: { jumps: ["10.0.0.2"] },
      ruleSets: { admin: { rules: [{ from: "ipList:jumps", to: "all", services: "tcp/22" }] } }
    })
    const host = ids.workload("host")
    const scores = Effect.flatMap(Ransomware, ({ ofWorkloads }) => ofWorkloads(org, [host]))
    const score = async () => (await inside(engine, scores)).get(host)
    const first = await score()
    expect(first.ransomwareProtectionPercent).toBe(50)

    await engine.rule(ids.ruleSet("admin"), {
      providers: [{ label: ids.label("role=web") }],
      ingressServices: [ids.service("other")]
    })
    await engine.ipList("10.1.0.0/16")
    await engine.provision()
    await engine.workloads.update(org, host, { description: "new", labels: [ids.label("role=web")] })
    expect(await score()).toBe(first)

    await engine.ipLists.update(org, ids.ipList("jumps"), { ipRanges: [{ fromIp: "10.0.0.1" }] })
    expect(await score()).toBe(first)
    await engine.provision()
    expect((await score()).ransomwareProtectionPercent).toBe(100)
    await engine.services.update(org, ids.service("other"), { servicePorts: [tcp(20, 25)] })
    await engine.provision()
    expect((await score()).ransomwareProtectionPercent).toBe(50)
  })

  it("are 100 for a host with no risky ports, and 0 for an org with no hosts", async () => {
    const engine = await start()
    expect((await engine.ransomware.summary(org)).ransomwareProtectionCoveragePercent).toBe(0)
    await replaceRiskyServices(engine)
    await buildEstateOn(engine, { workloads: { host: { mode: "idle" } } })
    expect(await engine.ransomware.summary(org)).toMatchObject({
      numProtectedWorkloads: 1,
      ransomwareProtectionCoveragePercent: 100
    })
  })

  it("show a scoped user only the workloads in the scope", async () => {
    const engine = await start()
    const ids = await buildEstateOn(engine, {
      workloads: { own: { labels: { env: "dev" }, mode: "full" }, other: { labels: { env: "prod" }, mode: "full" } }
    })
    const { ransomware, vulnerabilityReports } = engine.asRole("ruleset_viewer", [ids.label("env=dev")])
    const other = ids.workload("other")
    expect((await ransomware.details(org, ids.workload("own"))).ports).toHaveLength(24)
    await engine.ransomware.ofWorkloads(org, [other])
    const refused = [
      ransomware.details(org, other),
      ransomware.ofWorkloads(org, [other]),
      vulnerabilityReports.ofWorkloads(org, [other]),
      ransomware.summary(org),
      ransomware.timeSeries(org, [])
    ]
    for (const error of await Promise.all(refused.map(refusal))) expect(error._tag).toBe("Forbidden")
  })
})

describe("the periods of a time series", () => {
  const samples = Object.entries({
    "2024-04-02": 5,
    "2024-03-31": 4,
    "2024-02-29": 3,
    "2023-12-31": 2,
    "2023-11-15": 1
  })
  const today = { time: DateTime.unsafeMake("2024-04-03T23:59:59.999Z"), figures: 6 }

  // prettier-ignore
  it.each([
    ["day", ["2024-04-03 2024-04-03 6", "2024-04-02 2024-04-02 5", "2024-04-01 2024-04-01 4", "2024-03-31 2024-03-31 4"]],
    ["week", ["2024-04-01 2024-04-03 6", "2024-03-25 2024-03-31 4", "2024-03-18 2024-03-24 3", "2024-03-11 2024-03-17 3"]],
    ["month", ["2024-04-01 2024-04-03 6", "2024-03-01 2024-03-31 4", "2024-02-01 2024-02-29 3", "2024-01-01 2024-01-31 2"]],
    ["quarter", ["2024-04-01 2024-04-03 6", "2024-01-01 2024-03-31 4", "2023-10-01 2023-12-31 2"]]
  ])("by %s hold the sample at their end, and stop at the first", (resolution, expected) => {
    const periods = periodsOf(samples.map(([id, figures]) => ({ id, figures })), today, resolution)
    expect([...Iterable.take(periods, 4)].map((period) => Object.values(period).join(" "))).toEqual(expected)
  })
})
