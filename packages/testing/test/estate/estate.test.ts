import { createEngine, firstOrg } from "@firebreak/core"
import { afterEach, beforeEach, describe, expect, it } from "vitest"
import { buildEstateOn, demoEstate, generateEstate } from "../../src/index.js"

let engine
beforeEach(async () => void (engine = await createEngine()))
afterEach(() => engine.close())

const decision = async (source, destination, port, version = "active") => {
  const ends = { source: { address: source }, destination: { address: destination } }
  return (await engine.decisions.explain(firstOrg, { ...ends, proto: 6, port, version })).decision
}

describe("buildEstate", () => {
  const workloads = {
    web: { labels: { role: "web", zone: "dmz" }, address: "10.0.0.1", mode: "full" },
    db: { labels: { role: "db" }, address: ["10.0.0.2", "fd00::2"], mode: "full" }
  }
  const rule = { name: "sql", from: { zone: "dmz" }, to: "workload:db", services: "tcp/5432" }
  const withRule = (changes) => ({ workloads, ruleSets: { app: { rules: [{ ...rule, ...changes }] } } })

  it("provisions the estate and finds ids by name", async () => {
    const ids = await buildEstateOn(engine, withRule({}))
    const active = await engine.rules.get(firstOrg, ids.ruleSet("app"), ids.rule("sql"), { version: "active" })
    expect(active.consumers).toMatchObject([{ label: ids.label("zone=dmz") }])
    expect(active.providers).toMatchObject([{ workload: ids.workload("db") }])
    expect(await decision("10.0.0.1", "10.0.0.2", 5432)).toBe("allowed")
    expect(() => ids.workload("dv")).toThrow('the workload "dv"')
  })

  it("builds on what the org has, replacing policy objects by name", async () => {
    await buildEstateOn(engine, withRule({}))
    await buildEstateOn(engine, { ruleSets: withRule({ services: "S-SSH" }).ruleSets })
    expect(await decision("10.0.0.1", "10.0.0.2", 5432)).toBe("blocked")
    expect(await decision("10.0.0.1", "10.0.0.2", 22)).toBe("allowed")
    await expect(buildEstateOn(engine, { workloads })).rejects.toThrow("workloads.web is already in the org")
  })

  it.each([
    [
      withRule({ from: { role: "wbe" } }),
      'ruleSets.app.rules.0.from.role names the label "role=wbe", which does not exist'
    ],
    [withRule({ from: { role: "@tiers" } }), 'names the label group "tiers"'],
    [withRule({ to: "ipList:office" }), 'names the IP list "office"'],
    [withRule({ to: "db" }), 'has "db" where labels'],
    [withRule({ services: "postgres" }), 'names the service "postgres"'],
    [withRule({ services: "icmp/8" }), "needs a named service"],
    [withRule({ service: "tcp/1" }), "ruleSets.app.rules.0.service is not valid"],
    [{ services: { web: "http" } }, 'services.web has "http" where ports'],
    [{ workloads: { a: { address: "10.0.0" } } }, "workloads.a.interfaces.0.address must be"],
    [{ workloads: { a: { offline: true } } }, "workloads.a needs a `mode`"],
    [{ virtualServices: { a: { service: "tcp/1", boundTo: ["b"] } } }, 'names the workload "b"'],
    [{ pending: { ipLists: { a: ["10.0.0.0/40"] } } }, "pending.ipLists.a.ipRanges.0.fromIp"]
  ])("says where a mistake is (%#)", async (estate, message) => {
    const refusal = { _tag: "InvalidInput", message: expect.stringContaining(message) }
    await expect(buildEstateOn(engine, estate)).rejects.toMatchObject(refusal)
  })
})

describe("the demo", () => {
  beforeEach(() => buildEstateOn(engine, JSON.parse(JSON.stringify(demoEstate))))

  it("lets the web tier reach its database, and nothing else there", async () => {
    expect(await decision("10.1.1.11", "10.1.1.21", 5432)).toBe("allowed")
    expect(await decision("10.1.1.11", "10.1.1.21", 22)).toBe("blocked")
  })

  it("has a few hundred hosts in some twenty applications, and no address twice", async () => {
    const hosts = Object.values(demoEstate.workloads)
    expect(new Set(hosts.map(({ address }) => address)).size).toBe(285)
    expect([hosts.length, new Set(hosts.map(({ labels }) => labels.app)).size]).toEqual([285, 21])
  })

  it("has one pending change, which would cut the workers off from payments", async () => {
    expect(await engine.provisioning.pending(firstOrg)).toMatchObject([{ name: "Payments" }])
    expect(await decision("10.1.1.41", "10.1.2.11", 8443)).toBe("allowed")
    expect(await decision("10.1.1.41", "10.1.2.11", 8443, "draft")).toBe("blocked")
    expect(await decision("10.1.1.11", "10.1.2.11", 8443, "draft")).toBe("allowed")
  })
})

describe("generateEstate", () => {
  const options = { seed: 7, workloads: 1100, rules: 40 }

  it("depends on the seed alone, and its workloads not on the rules", () => {
    expect(generateEstate(options)).toEqual(generateEstate(options))
    expect(generateEstate({ ...options, rules: 400 }).workloads).toEqual(generateEstate(options).workloads)
    expect(generateEstate({ ...options, seed: 8 }).workloads).not.toEqual(generateEstate(options).workloads)
  })

  it("builds with the sizes asked for", async () => {
    await buildEstateOn(engine, generateEstate(options))
    expect((await engine.workloads.list(firstOrg, { limit: 1 })).total).toBe(1100)
    const { items } = await engine.ruleSets.list(firstOrg, { version: "active" })
    expect(items.flatMap(({ rules }) => rules)).toHaveLength(40)
  })

  it("refuses a size that is no count", () => {
    expect(() => generateEstate({ ...options, rules: -1 })).toThrow("`rules` must be an integer")
  })
})
