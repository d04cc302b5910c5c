import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { ruleUsage } from "../../../src/analysis/preview/rule-usage.js"
import { ServerIdentity } from "../../../src/base/runtime/ServerIdentity.js"
import { Store } from "../../../src/store/catalog/Store.js"
import { inside, org } from "../../fixtures.js"
import { host, startShop } from "./support.js"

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

const usageIn = async ({ engine }) => {
  const all = await inside(
    engine,
    Effect.gen(function* () {
      const reading = yield* (yield* Store).read(org, ["traffic", "read"])
      const window = { fromSeconds: 0, toSeconds: 2 ** 31 - 1 }
      return yield* ruleUsage(reading, reading.view.provisioned, yield* ServerIdentity, window)
    })
  )
  return Object.fromEntries(all.map((usage) => [usage.rule.origin.rule.description, usage]))
}

const hitsOf = (parts) => parts.map(({ hits }) => hits)

describe("the usage of rules", () => {
  it("counts a connection once, for the rule and for the port and the peers that it used", async () => {
    const shop = await startShop(estate)
    await shop.connect("web", "db", "tcp/5432")
    await shop.advance("1 hour")
    await shop.connect("192.0.2.7", "db", "tcp/5432")
    const { sql, print } = await usageIn(shop)
    expect(sql).toMatchObject({ hits: 2, lastSeconds: shop.now().getTime() / 1000 })
    expect(sql.ports.map(({ entry, hits }) => [entry.ports.first, hits])).toEqual([
      [3306, 0],
      [5432, 2],
      [6432, 0]
    ])
    expect([hitsOf(sql.consumers), hitsOf(sql.providers)]).toEqual([[1, 0, 1], [2]])
    expect(print).toMatchObject({ hits: 0, lastSeconds: null })
  })

  it("credits a deny only with what no allow outranks", async () => {
    const shop = await startShop(estate)
    await shop.connect("web", "db", "tcp/5432")
    await shop.connect("web", "db", "tcp/23")
    await shop.connect("web", "printer", "tcp/631")
    const { closed, print } = await usageIn(shop)
    expect([closed.hits, hitsOf(closed.ports), print.hits]).toEqual([1, [1, 0], 1])
  })
})
