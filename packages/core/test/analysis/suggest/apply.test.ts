import { describe, expect, it } from "vitest"
import { org, refusal } from "../../fixtures.js"
import { hostsOf, linesOf, startWeek, talk } from "./support.js"

const estate = { workloads: hostsOf("shop prod web db", "shop dev web db", "hr prod web db", "pay prod web db") }
const rows = [
  talk("shop-prod-web-1", "shop-prod-db-1", 5432),
  talk("172.20.0.9", ["shop-prod-web-1", "hr-prod-web-1"], 443),
  talk("shop-dev-web-1", "shop-dev-db-1", 0, { proto: "gre" }),
  talk("hr-prod-web-1", "shop-prod-web-1", 8443),
  talk("pay-prod-web-1", "pay-prod-db-1", 1433)
]

const numPending = async ({ ruleSets }) => (await ruleSets.list(org)).items.length

describe("applying suggestions", () => {
  it("writes them to the draft alone, with one event, and leaves nothing to suggest", async () => {
    const { engine, suggest, apply } = await startWeek(estate, ...rows)
    const { suggestions } = await suggest()
    await apply(suggestions, { dryRun: true })
    expect(await numPending(engine)).toBe(0)

    await apply(suggestions)
    expect((await engine.ruleSets.list(org)).items.map(({ name }) => name)).toEqual(["hr", "pay", "shop"])
    expect((await engine.ruleSets.list(org, { version: "active" })).items).toEqual([])
    const { items } = await engine.events.list(org, { type: "suggestions.apply" })
    expect(items).toHaveLength(1)
    expect(JSON.stringify(items[0])).toMatch(/172\.20\.0\.9.*"shop"/)
    expect(await suggest()).toMatchObject({ suggestions: [], flows: { allowed: 6, recommended: 0 } })
  })

  it("takes them one by one under the ids of the first answer", async () => {
    const { engine, suggest, apply } = await startWeek(estate, ...rows)
    const { suggestions } = await suggest()
    for (const one of suggestions) await apply([one])
    expect([suggestions.length, await numPending(engine), (await suggest()).suggestions]).toEqual([6, 3, []])
  })

  it("applies none if one is no longer suggested", async () => {
    const { engine, ids, suggest, apply } = await startWeek(estate, ...rows)
    const { suggestions } = await suggest()
    const labels = ["app=pay", "env=dev", "role=web"].map((name) => ids.label(name))
    await engine.workloads.update(org, ids.workload("pay-prod-web-1"), { labels })
    expect(await refusal(apply(suggestions))).toMatchObject({ code: "suggestions_differ" })
    expect(await numPending(engine)).toBe(0)
  })

  it("does not recommend what was rare in one day's traffic, once the rest has rules", async () => {
    const { suggest, apply } = await startWeek(
      estate,
      talk("shop-prod-web-1", "shop-prod-db-1", [5432, 6432], { days: [6] }),
      talk("hr-prod-web-1", "pay-prod-db-1", 1433, { days: [6], count: 1 })
    )
    await apply((await suggest()).suggestions.filter(({ isRecommended }) => isRecommended))
    expect(await suggest()).toMatchObject({ numRecommended: 0, numForReview: 1 })
  })
})

describe("suggestions for a user with a scope", () => {
  it("are about their own traffic, and say which they may apply", async () => {
    const { as } = await startWeek(estate, ...rows)
    const manager = as("ruleset_manager", "hr").suggestions
    const report = await manager.suggest(org)
    expect(linesOf(report)).toEqual([
      "hr: { from: ipList:172.20.0.9, to: { role: web }, services: tcp/443 }",
      "shop prod: { from: { role: web, app: hr, env: prod }, to: { role: web }, services: tcp/8443, extraScope: true }"
    ])
    expect(JSON.stringify(report)).not.toMatch(/shop-prod|10\.0\.0\.|pay/)
    for (const { id, mayApply } of report.suggestions) {
      expect([mayApply, (await refusal(manager.apply(org, { ids: [id] })))._tag]).toEqual([false, "Forbidden"])
    }
  })

  it("are applied by a manager of that scope, and by no viewer", async () => {
    const { as, engine } = await startWeek(estate, ...rows)
    const { suggestions } = await as("ruleset_manager", "pay").suggestions.suggest(org)
    const request = { ids: suggestions.map(({ id }) => id) }
    expect(await refusal(as("ruleset_viewer", "pay").suggestions.apply(org, request))).toMatchObject({
      _tag: "Forbidden"
    })
    expect(await refusal(as("ruleset_manager", "hr").suggestions.apply(org, request))).toMatchObject({
      code: "suggestions_differ"
    })
    await as("ruleset_manager", "pay").suggestions.apply(org, request)
    expect(await numPending(engine)).toBe(1)
  })
})
