import { buildEstateOn } from "@firebreak/testing"
import { describe, expect, it } from "vitest"
import { org, start } from "../../fixtures.js"

const ssh = (from, to) => ({ rules: [{ from, to, services: "tcp/22" }] })

const answersOf = async (engine) => {
  const ids = (await engine.workloads.list(org, { managed: true })).items.map(({ id }) => id)
  const scores = [...(await engine.ransomware.ofWorkloads(org, ids))]
  return {
    policies: await Promise.all(ids.map((id) => engine.agents.policy(org, id))),
    scores: scores.map(([id, score]) => [id, score.ransomwareProtectionPercent])
  }
}

describe("what a provision takes over from the last policy", () => {
  const workloads = {
    web: { labels: { role: "web", env: "prod" }, address: "10.0.0.1", mode: "full" },
    test: { labels: { role: "web", env: "test" }, address: "10.0.0.3", mode: "full" },
    db: { labels: { role: "db", env: "prod" }, address: "10.0.0.5", mode: "full" },
    jump: { labels: { role: "jump" }, address: "10.0.0.7" },
    // Peers take this one for the holder of its address, whose labels it lacks.
    twin: { address: "10.0.0.3", mode: "full" }
  }

  it.each([
    ["tests another label", ssh({ env: "test" }, { role: "db" })],
    ["names a workload", ssh("workload:test", { role: "db" })],
    ["excludes a label", ssh({ env: "!prod" }, "all")],
    ["tests the same labels", ssh({ role: "web" }, { role: "db" })]
  ])("gives the answers of a fresh server when a new rule %s, and when it goes again", async (_, added) => {
    const engine = await start()
    await buildEstateOn(engine, { workloads, ruleSets: { First: ssh({ role: "db" }, { role: "web" }) } })
    const before = await answersOf(engine)
    await buildEstateOn(engine, { ruleSets: { Second: added } })
    const after = await answersOf(engine)
    expect(after).toEqual(await answersOf(await start(engine.ports)))
    expect(after.scores).not.toEqual(before.scores)
    await buildEstateOn(engine, { ruleSets: { Second: { ...added, enabled: false } } })
    expect(await answersOf(engine)).toEqual(before)
  })

  it("counts the sources of hundreds of rules that open one port once each", async () => {
    const engine = await start()
    const names = Array.from({ length: 200 }, (_, n) => `h${n}`)
    const hosts = Object.fromEntries(names.map((name, n) => [name, { address: `10.1.0.${n}`, labels: { app: name } }]))
    // Each of 150 hosts is let in twice, by rules that lie far apart.
    const sources = [
      ...names.slice(0, 150).map((name) => `workload:${name}`),
      ...names.slice(0, 150).map((app) => ({ app }))
    ]
    const ids = await buildEstateOn(engine, {
      workloads: { ...hosts, db: workloads.db },
      ruleSets: { Many: { rules: sources.flatMap((from) => ssh(from, { role: "db" }).rules) } }
    })
    await engine.vulnerabilities.put(org, { referenceId: "v", name: "v", score: 10 })
    const finding = { workload: ids.workload("db"), vulnerability: "v", ipAddress: "10.0.0.5", proto: 6, port: 22 }
    await engine.vulnerabilityReports.put(org, "r", { name: "r", reportType: "t", detectedVulnerabilities: [finding] })
    const [{ findings }] = (await engine.vulnerabilityReports.ofWorkloads(org, [finding.workload])).values()
    expect(findings[0].portExposure).toBe(150)
  })
})
