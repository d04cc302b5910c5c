import { describe, expect, it } from "vitest"
import { sideWords } from "../../../src/analysis/rollout/rule-words.js"
import { org } from "../../fixtures.js"
import { estateWith, outcomesOf, ssh, startRollout } from "../enforcement/support.js"

const member = (app, role, address, more = { mode: "visibility_only", agent: true }) => ({
  labels: { app, env: "prod", role },
  address,
  ...more
})

const estate = estateWith({
  workloads: {
    web: member("shop", "web", "10.0.0.1"),
    db: member("shop", "db", "10.0.0.2"),
    mail: member("mail", "smtp", "10.0.1.1", { mode: "full", agent: true }),
    paused: member("mail", "smtp", "10.0.1.2", { mode: "full", suspended: true }),
    printer: { address: "10.0.9.9" }
  }
})

const namesIn = ({ listed }) => listed.map(({ workload }) => workload.name)

describe("the rollout report", () => {
  it("counts every host by what it does, and foretells what the guard will say", async () => {
    const shop = await startRollout(estate)
    await shop.connect("web", "203.0.113.5", "tcp/443")
    const report = await shop.engine.rollout.report(org)
    expect(report.estate).toEqual({
      total: 5,
      stages: { full: 1, selective: 0, visibility_only: 2, inactive: 1, unmanaged: 1 },
      enforcedPercent: 20,
      numReady: 1
    })
    expect(
      report.applications.listed.map(({ name, total, enforcedPercent }) => [name, total, enforcedPercent])
    ).toEqual([
      ["shop | prod", 2, 0],
      ["mail | prod", 2, 50],
      [null, 1, 0]
    ])
    expect([namesIn(report.ready), namesIn(report.notReady)]).toEqual([["db"], ["web"]])
    expect(report.notReady.listed[0].lostTraffic).toMatchObject([{ peer: { address: "203.0.113.5" }, port: 443 }])
    expect(report.notReady.causes).toEqual([{ cause: "blocks_traffic", numHosts: 1 }])
    expect(outcomesOf(await shop.enforce("web db", { revertAfterSeconds: 60 }))).toEqual({
      web: "refused blocks_traffic",
      db: "changed"
    })
    expect(namesIn((await shop.engine.rollout.report(org)).onTrial)).toEqual(["db"])
    expect(namesIn((await shop.engine.rollout.report(org, { mode: "selective" })).ready)).toEqual(["web"])
  })

  it("gives each rule's hits and last use in the window, counting once what both agents report", async () => {
    const shop = await startRollout(estate)
    const { rules } = await shop.engine.rollout.report(org)
    expect(rules.used.listed).toMatchObject([{ rule: { name: "Shop" }, hits: 2, lastUsed: "2025-01-01T00:00:00Z" }])
    expect(rules.unused.listed).toMatchObject([
      {
        text: expect.stringMatching(/Admins.*tcp\/22/),
        from: "Admins",
        to: "all workloads",
        services: "tcp/22",
        hits: 0,
        lastUsed: null
      }
    ])
    expect((await shop.engine.rollout.report(org, { startDate: "2024-12-31" })).rules.used.listed[0].hits).toBe(1)
  })

  it("lists hosts that are not heard before those without flows, and ransomware coverage day by day", async () => {
    const shop = await startRollout(estate)
    shop.fleet.agent("web").fallSilent()
    await shop.advance("2 days")
    await shop.enforce("db")
    const { silent, ransomware } = await shop.engine.rollout.report(org, { limit: 2 })
    expect(silent).toMatchObject({
      total: 4,
      listed: [
        { workload: { name: "web" }, cause: "not_heard", since: "2025-01-01T00:00:00.000Z" },
        { workload: { name: "mail" }, cause: "no_flows" }
      ]
    })
    expect(ransomware.history.map(({ date }) => date)).toEqual(["2025-01-01", "2025-01-02", "2025-01-03"])
    expect(ransomware.history[2].coveragePercent).toBeGreaterThan(ransomware.history[0].coveragePercent)
  })

  it("shows a scoped caller their own hosts, and none of what their roles may not read", async () => {
    const shop = await startRollout(estate)
    const report = await shop.asUser(7, "workload_manager", [shop.ids.label("app=shop")]).rollout.report(org)
    expect(report).toMatchObject({
      estate: { total: 2, numReady: 2 },
      silent: { total: 0 },
      rules: null,
      ransomware: null
    })
  })

  it("counts for a scoped caller only the hits that they may see, and calls no rule unused that others use", async () => {
    const boundaries = { Telnet: { ...ssh, services: "tcp/23" }, SMB: { ...ssh, services: "tcp/445" } }
    const shop = await startRollout({ ...estate, boundaries })
    for (const to of ["db", "mail"]) await shop.connect("10.9.0.1", to, "tcp/23")
    await shop.connect("10.9.0.1", "mail", "tcp/445")
    const hitsOf = async ({ rollout }) => {
      const { used, unused } = (await rollout.report(org)).rules
      return Object.fromEntries([...used.listed, ...unused.listed].map(({ services, hits }) => [services, hits]))
    }
    expect(await hitsOf(shop.engine)).toMatchObject({ "tcp/23": 2, "tcp/445": 1 })
    expect(await hitsOf(shop.asUser(7, "ruleset_viewer", [shop.ids.label("app=shop")]))).toEqual({ "tcp/23": 1 })
  })

  it("holds an address's past against the host that claims it, without showing that past to its scope", async () => {
    const shop = await startRollout(estate)
    const scope = [shop.ids.label("app=shop")]
    await shop.engine.flows.upload(org, [
      { src: { ip: "10.5.5.5" }, dst: { ip: "10.0.0.77" }, service: { proto: 6, port: 23 } }
    ])
    await shop.advance("1 hour")
    const { auth_username, secret } = shop.fleet.agent("db").state.pairing
    await shop.fetch("/agent/v1/heartbeat", {
      method: "POST",
      headers: { authorization: `Basic ${btoa(`${auth_username}:${secret}`)}`, "content-type": "application/json" },
      body: JSON.stringify({ interfaces: ["10.0.0.2", "10.0.0.77"].map((address) => ({ name: "eth0", address })) })
    })
    const notReadyFor = async ({ rollout }) => (await rollout.report(org)).notReady.listed
    expect(await notReadyFor(shop.engine)).toMatchObject([{ workload: { name: "db" }, lostTraffic: [{ port: 23 }] }])
    expect(await notReadyFor(shop.asUser(7, "ruleset_viewer", scope))).toMatchObject([
      { workload: { name: "db" }, lostTraffic: [] }
    ])
  })
})

describe("a rule's side in words", () => {
  it.each([
    [{ role: ["db", "web"], env: "@Live" }, "role: db or web, env: Live"],
    [{ env: ["!dev", "!@Labs"] }, "env: not dev and not Labs"],
    [{ app: "=!odd" }, "app: !odd"],
    [[{ role: "web" }, "ipList:any", "workload:db:1"], "role: web; any address; db:1"]
  ])("reads %j as %s", (side, words) => expect(sideWords(side)).toBe(words))
})
