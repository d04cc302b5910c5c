import { describe, expect, it } from "vitest"
import { org, refusal, tcp } from "../../fixtures.js"
import { startWith, summary } from "../policy-files/support.js"

const shop = (services) => ({
  Shop: { scope: { app: "shop" }, rules: [{ from: { role: "web" }, to: { role: "db" }, services }] }
})
const line = (services) => `{ from: { role: web }, to: { role: db }, services: ${services} }`
const flows = [{ from: "web", to: "db", service: "tcp/5432" }]

describe("a diff", () => {
  it("compares any two versions and the draft, either way", async () => {
    const { engine, load } = await startWith({ ruleSets: shop("tcp/1") })
    await load({ ruleSets: shop("tcp/2"), pending: { services: { New: "tcp/3" } } })
    const diff = (from, to) => engine.changes.diff(org, { from, to })
    expect(summary(await diff())).toEqual(["create service New"])
    expect(summary(await diff("draft", 1))).toEqual(["delete service New", "delete rule_set Shop"])
    expect(summary(await diff(3, "active"))).toEqual([])
    expect((await diff(3, 2)).changes[0].differences).toEqual([
      { field: "rules", action: "delete", before: line("tcp/2"), after: null },
      { field: "rules", action: "create", before: null, after: line("tcp/1") }
    ])
  })

  it("shows a rename once, and not in each rule that uses the name", async () => {
    const { engine, ids } = await startWith({ services: { SQL: "tcp/5432" }, ruleSets: shop("SQL") })
    await engine.services.update(org, ids.service("SQL"), { name: "Postgres" })
    const { changes } = await engine.changes.diff(org)
    expect(changes).toMatchObject([{ differences: [{ field: "name", before: "SQL", after: "Postgres" }] }])
  })
})

describe("a provision with a preview", () => {
  it("refuses a break unless forced", async () => {
    const { engine, pending, events } = await startWith({
      ruleSets: shop("tcp/5432"),
      flows,
      pending: { ruleSets: shop("tcp/1") }
    })
    const refused = await engine.changes.provision(org)
    expect(refused).toMatchObject({ outcome: "refused", preview: { outcome: "break" }, activeVersion: 2 })
    expect((await engine.changes.provision(org, { force: true, dryRun: true })).outcome).toBe("planned")
    expect(await pending()).toEqual(["update rule_set Shop"])
    expect(await engine.changes.provision(org, { force: true })).toMatchObject({ outcome: "applied", activeVersion: 3 })
    expect([await pending(), (await events("sec_policy.force")).length]).toEqual([[], 1])
    expect((await engine.changes.provision(org)).outcome).toBe("unchanged")
  })

  it("does not let force break an assertion", async () => {
    const assertions = { A: { from: "all", reaches: "never", to: { role: "db" }, services: "tcp/22" } }
    const { engine, as } = await startWith({ assertions, pending: { ruleSets: shop("tcp/22") } })
    expect((await engine.changes.provision(org, { force: true })).obstacles).toMatchObject([
      { cause: "breaks_assertions" }
    ])
    expect((await refusal(as(["admin"]).changes.provision(org, { overrideAssertions: true })))._tag).toBe("Forbidden")
    expect((await engine.changes.provision(org, { overrideAssertions: true })).outcome).toBe("applied")
  })

  it("refuses a draft that has changed since its digest", async () => {
    const { engine } = await startWith({ pending: { ruleSets: shop("tcp/1") } })
    const { digest } = await engine.changes.diff(org)
    const { id } = await engine.services.create(org, { name: "Late", servicePorts: [tcp(1)] })
    expect((await refusal(engine.changes.provision(org, { digest }))).code).toBe("pending_changes_differ")
    await engine.services.delete(org, id)
    expect((await engine.changes.provision(org, { digest })).outcome).toBe("applied")
  })

  it("takes only a scoped user's own changes", async () => {
    const ruleSets = { ...shop("tcp/1"), HR: { scope: { app: "hr" } } }
    const { as, pending } = await startWith({ labels: { app: ["hr"] }, pending: { ruleSets } })
    expect(summary(await as(["ruleset_provisioner"], "app=shop").changes.provision(org))).toEqual([
      "create rule_set Shop"
    ])
    expect(await pending()).toEqual(["create rule_set HR"])
  })
})

describe("a rollback", () => {
  it("brings a version back, and keeps unrelated changes pending", async () => {
    const { engine, load, pending } = await startWith({ ruleSets: shop("tcp/1") })
    await load({ ruleSets: { ...shop("tcp/2"), Later: {} }, pending: { services: { Theirs: "tcp/3" } } })
    const result = await engine.changes.rollback(org, { version: 2 })
    expect(result).toMatchObject({ outcome: "applied", activeVersion: 4, numLeftPending: 1 })
    expect(summary(await engine.changes.diff(org, { from: 2, to: "active" }))).toEqual([])
    expect(await pending()).toEqual(["create service Theirs"])
    expect((await engine.changes.rollback(org, { version: 2 })).outcome).toBe("unchanged")
  })

  it.each([
    ["edits what it would change", { ruleSets: shop("tcp/9") }, "Shop"],
    [
      "uses what it would delete",
      { ruleSets: { User: { rules: [{ from: "all", to: "all", services: "Later" }] } } },
      "User"
    ]
  ])("is refused while a pending change %s", async (_, draft, name) => {
    const { engine, load, pending } = await startWith({ ruleSets: shop("tcp/1") })
    await load({ services: { Later: "tcp/3" }, ruleSets: shop("tcp/2"), pending: draft })
    const before = await pending()
    expect((await refusal(engine.changes.rollback(org, { version: 2 }))).message).toContain(`changes to "${name}"`)
    expect(await pending()).toEqual(before)
  })

  it("refuses a break unless forced", async () => {
    const { engine } = await startWith({ ruleSets: shop("tcp/5432"), flows })
    expect((await engine.changes.rollback(org, { version: 1 })).outcome).toBe("refused")
    expect((await engine.changes.rollback(org, { version: 1, force: true })).outcome).toBe("applied")
  })
})
