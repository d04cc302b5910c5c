import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"
import { apartOf, everyDay, hostsOf, linesOf, range, startWeek, talk } from "./support.js"

const workloads = hostsOf("shop prod web*2 db*2", "shop dev web db", "shop test web db", "hr prod web db")
const sql = talk("shop-prod-web-1", "shop-prod-db-1", 5432)

describe("suggested rules", () => {
  it("cover a standby, and no environment or application that did not talk", async () => {
    const { suggest } = await startWeek({ workloads }, sql, talk("shop-dev-web-1", "shop-dev-db-1", 5432))
    const report = await suggest()
    expect(linesOf(report)).toEqual(["shop: { from: { role: web }, to: { role: db }, services: tcp/5432 }"])
    expect(report.suggestions[0]).toMatchObject({
      ruleSet: { scopes: ["{ app: shop, env: prod }", "{ app: shop, env: dev }"] },
      terms: { from: ["role=web"], to: ["role=db"], services: ["tcp/5432"] },
      evidence: { sources: 2, destinations: 2, pairs: 2, connections: 700, days: 7 },
      opens: { sources: 3, destinations: 3, pairs: 5, ports: 1 }
    })
  })

  it("name their environments where another of the ruleset's had no part in them", async () => {
    const { suggest } = await startWeek({ workloads }, sql, talk("shop-test-web-1", "shop-test-db-1", 3306))
    expect(linesOf(await suggest()).sort()).toEqual([
      "shop: { from: { role: web }, to: { role: db, env: prod }, services: tcp/5432 }",
      "shop: { from: { role: web }, to: { role: db, env: test }, services: tcp/3306 }"
    ])
  })

  it("are for review when rare or risky, unless another environment does the same regularly", async () => {
    const once = { days: [2] }
    const { suggest } = await startWeek(
      { workloads },
      sql,
      talk("shop-dev-web-1", "shop-dev-db-1", 5432, once),
      talk("shop-dev-web-1", "shop-prod-db-1", 5432, once),
      talk("hr-prod-web-1", "hr-prod-db-1", 445)
    )
    expect(linesOf(await suggest())).toEqual([
      "shop: { from: { role: web }, to: { role: db }, services: tcp/5432 }",
      "hr: { from: { role: web }, to: { role: db }, services: S-SMB } risky_port",
      "shop: { from: { role: web, app: shop, env: dev }, to: { role: db, env: prod }, services: tcp/5432, extraScope: true } rare"
    ])
  })

  it("reuse services, IP lists and a ruleset whose scope has a group", async () => {
    const estate = {
      workloads,
      labelGroups: { Lower: { key: "env", labels: ["dev", "test"] } },
      services: { Postgres: "tcp/5432" },
      ipLists: { Office: ["172.20.0.0/24"], Inside: ["10.0.0.0/8", "172.16.0.0/12"] },
      ruleSets: { Store: { scope: { app: "shop", env: ["prod", "@Lower"] } } }
    }
    const { suggest, apply } = await startWeek(estate, sql, talk("172.20.0.9", "shop-dev-web-1", 443))
    const report = await suggest()
    expect(linesOf(report).sort()).toEqual([
      "Store: { from: ipList:Office, to: { role: web, env: dev }, services: tcp/443 }",
      "Store: { from: { role: web }, to: { role: db, env: prod }, services: Postgres }"
    ])
    await apply(report.suggestions)
    expect((await suggest()).suggestions).toEqual([])
  })

  it("make a range of dynamic ports, which goes with the port that hands them out", async () => {
    const calls = everyDay.map((day) =>
      talk("hr-prod-web-1", "hr-prod-db-1", range(49_200 + day * 311, 5, 3301), { days: [day], count: 1 })
    )
    const { suggest } = await startWeek({ workloads }, talk("hr-prod-web-1", "hr-prod-db-1", 135), ...calls)
    expect(linesOf(await suggest())).toEqual([
      "hr: { from: { role: web }, to: { role: db }, services: [S-RPC, tcp/49152-65535] } risky_port"
    ])
  })

  it("name the hosts that were seen, where labels would go against an assertion", async () => {
    const vault = { labels: { app: "shop", env: "prod", role: "db", loc: "vault" }, address: "10.9.0.1" }
    const { engine, ids, suggest } = await startWeek(
      { workloads: { ...workloads, vault } },
      sql,
      talk("shop-prod-web-2", "vault", 5432)
    )
    const [sources, destinations] = ["role=web", "loc=vault"].map((name) => [{ label: ids.label(name) }])
    await engine.assertions.create(org, { name: "Vault", reaches: "never", sources, destinations })
    const report = await suggest()
    expect(linesOf(report)).toEqual([
      "shop: { from: workload:shop-prod-web-1, to: workload:shop-prod-db-1, services: tcp/5432 } named_hosts"
    ])
    expect(report.apart).toMatchObject([{ destination: "vault", reason: 'It goes against the assertion "Vault"' }])
  })

  it("list a workload without labels, with those of the hosts that behave like it", async () => {
    const { suggest } = await startWeek(
      { workloads: { ...workloads, stray: { address: "10.9.0.1" }, quiet: { address: "10.9.0.2" } } },
      sql,
      talk("stray", "shop-prod-db-1", 5432)
    )
    const report = await suggest()
    expect(
      report.unlabelled.map(({ workload, proposed }) => [workload.name, proposed.map(({ value }) => value).sort()])
    ).toEqual([
      ["quiet", []],
      ["stray", ["prod", "shop", "web"]]
    ])
    expect(linesOf(report)[1]).toMatch(/from: workload:stray, .* unlabelled$/)
  })
})

describe("a shared service", () => {
  const apps = range(1, 6).map((number) => `app${number}`)
  const estate = { workloads: hostsOf(...apps.map((app) => `${app} prod web api db`), "core prod dns monitor") }
  const all = Object.keys(estate.workloads)

  it("is one rule, whether nearly every host uses it or offers it", async () => {
    const { suggest } = await startWeek(
      estate,
      talk(all.slice(1), "core-prod-dns-1", 53, { proto: "udp" }),
      talk("core-prod-monitor-1", all, 9100, { answered: "true" })
    )
    const report = await suggest()
    expect(linesOf(report)).toEqual([
      "Shared services: { from: { role: monitor, app: core, env: prod }, to: all, services: tcp/9100 }",
      "core: { from: all, to: { role: dns }, services: udp/53, extraScope: true }"
    ])
    expect(apartOf(report)).toEqual([])
  })

  it.each([
    [{ app: "vault" }, "app=!vault,all"],
    [{ env: "pci", role: "db" }, "env=!pci,all"],
    [{ app: "app1" }, "all"]
  ])("takes in no other application or environment through a host that has only %o", async (labels, to) => {
    const workloads = { ...estate.workloads, partly: { labels, address: "10.9.0.1" } }
    const { suggest } = await startWeek({ workloads }, talk("core-prod-monitor-1", all, 9100))
    expect((await suggest()).suggestions.map(({ terms }) => terms.to.join())).toEqual([to])
  })

  it("does not hold the daily traffic of some applications back for another's rare use", async () => {
    const [daily, rare] = [/^app[12]/, /^app3/].map((pattern) => all.filter((name) => pattern.test(name)))
    const { suggest } = await startWeek(
      estate,
      talk(daily, "core-prod-dns-1", 8500),
      talk(rare, "core-prod-dns-1", 8500, { days: [2] })
    )
    expect((await suggest()).flows).toMatchObject({ recommended: 6, forReview: 3 })
  })

  it("leaves out the applications and the roles that had no part in it", async () => {
    const { suggest } = await startWeek(
      estate,
      talk(
        "core-prod-monitor-1",
        all.filter((name) => /^app[123]/.test(name)),
        9182
      ),
      talk(
        "core-prod-monitor-1",
        all.filter((name) => /^app[1-5].*db/.test(name)),
        9187
      ),
      talk(
        all.filter((name) => !name.startsWith("app6")),
        "core-prod-dns-1",
        53,
        { proto: "udp" }
      )
    )
    expect((await suggest()).suggestions.map(({ terms }) => [terms.from, terms.to].map((side) => side.join()))).toEqual(
      [
        ["role=monitor,app=core,env=prod", "app=app1,app=app2,app=app3"],
        ["role=monitor,app=core,env=prod", "role=db,app=app1,app=app2,app=app3,app=app4,app=app5"],
        ["app=!app6,all", "role=dns"]
      ]
    )
  })
})

describe("narrowing", () => {
  const rules = [
    { from: { role: ["web", "db"] }, to: { role: "db" }, services: ["tcp/5432", "tcp/3306"] },
    { from: { role: "db" }, to: { role: "web" }, services: "tcp/8080" }
  ]
  const ruleSets = { Shop: { scope: { app: "shop" }, rules }, HR: { scope: { app: "hr" }, rules } }

  it("proposes the rules, ports and peers that nothing used, among hosts that have traffic", async () => {
    const { suggest, apply } = await startWeek({ workloads, ruleSets }, sql)
    const report = await suggest()
    expect(linesOf(report).sort()).toEqual([
      "Shop: remove { from: { role: db }, to: { role: web }, services: tcp/8080 } unused",
      "Shop: { from: { role: web }, to: { role: db }, services: tcp/5432 } unused"
    ])
    await apply(report.suggestions)
    expect(await suggest()).toMatchObject({ suggestions: [], flows: { allowed: 1 } })
  })
})
