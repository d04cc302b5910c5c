import { buildEstateOn } from "@firebreak/testing"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { ruleUsage } from "../../../src/analysis/preview/rule-usage.js"
import { ServerIdentity } from "../../../src/base/runtime/ServerIdentity.js"
import { Store } from "../../../src/store/catalog/Store.js"
import { inside, org, start } from "../../fixtures.js"

const host = (role, address) => ({ labels: { role }, address, mode: "visibility_only" })

const estate = {
  workloads: {
    web: host("web", "10.0.0.1"),
    db: host("db", "10.0.0.2"),
    batch: host("batch", "10.0.0.3"),
    printer: { labels: { role: "printer" }, address: "10.0.0.4" }
  },
  services: { Databases: ["tcp/3306", "tcp/5432"] },
  ipLists: { Office: ["192.0.2.0/24"] },
  ruleSets: {
    Shop: {
      rules: [
        {
          name: "sql",
          from: [{ role: ["web", "batch"] }, "ipList:Office"],
          to: { role: "db" },
          services: ["Databases", "tcp/6432"]
        },
        { name: "print", from: "all", to: { role: "printer" }, services: "tcp/631" }
      ],
      denyRules: [{ name: "closed", from: "all", to: { role: "db" }, services: ["tcp/5432", "tcp/23"] }]
    }
  }
}

const usageOf = async (flows) => {
  const engine = await start()
  await buildEstateOn(engine, { ...estate, flows })
  const all = await inside(
    engine,
    Effect.gen(function* () {
      const reading = yield* (yield* Store).read(org, ["traffic", "read"])
      const window = { fromSeconds: 0, toSeconds: 2 ** 31 - 1 }
      return yield* ruleUsage(reading, reading.view.provisioned, yield* ServerIdentity, window)
    }).pipe(Effect.provide(engine.ports))
  )
  return Object.fromEntries(all.map((usage) => [usage.rule.origin.rule.description, usage]))
}

const hitsOf = (parts) => parts.map(({ hits }) => hits)

describe("the usage of rules", () => {
  it("counts a connection for the rule and for the port and the peers that it used", async () => {
    const { sql, print } = await usageOf([
      { from: "web", to: "db", service: "tcp/5432", ago: "2 days" },
      { from: "192.0.2.7", to: "db", service: "tcp/5432", ago: "1 day" }
    ])
    expect(sql.hits).toBe(2)
    expect(sql.lastSeconds - sql.consumers[0].lastSeconds).toBe(86_400)
    expect(sql.ports.map(({ entry, hits }) => [entry.ports.first, hits])).toEqual([
      [3306, 0],
      [5432, 2],
      [6432, 0]
    ])
    expect([hitsOf(sql.consumers), hitsOf(sql.providers)]).toEqual([[1, 0, 1], [2]])
    expect(print).toMatchObject({ hits: 0, lastSeconds: null })
  })

  it("credits a deny only with what no allow outranks", async () => {
    const { closed, print } = await usageOf([
      { from: "web", to: "db", service: "tcp/5432" },
      { from: "web", to: "db", service: "tcp/23" },
      { from: "web", to: "printer", service: "tcp/631" }
    ])
    expect([closed.hits, hitsOf(closed.ports), print.hits]).toEqual([1, [1, 0], 1])
  })
})
