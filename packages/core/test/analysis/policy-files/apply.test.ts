import { describe, expect, it } from "vitest"
import { org, refusal, tcp } from "../../fixtures.js"
import { folder, notesOf, problemsOf, startWith, summary, yamlOf } from "./support.js"

const shop = (services = "SQL", more = "") => `
services: { SQL: tcp/5432 }
ruleSets:
  Shop:
    scope: { app: shop }
    rules:
      - { from: { role: web }, to: { role: db }, services: ${services} }
${more}`

const named = (items, name) => items.find((item) => item.name === name)

describe("a plan", () => {
  it("shows each rule that changes, and stores nothing", async () => {
    const { plan, apply, pending, engine } = await startWith()
    await apply(shop())
    const result = await plan(shop("[SQL, tcp/22]", "labels: { env: [new] }"))
    expect([result.outcome, ...summary(result)]).toEqual(["planned", "create label env=new", "update rule_set Shop"])
    expect(result.changes[1].differences).toEqual([
      {
        field: "rules",
        action: "update",
        before: "{ from: { role: web }, to: { role: db }, services: SQL }",
        after: "{ from: { role: web }, to: { role: db }, services: [SQL, tcp/22] }"
      }
    ])
    expect([await pending(), (await engine.labels.list(org, { key: "env" })).items]).toEqual([[], []])
  })

  it("finds no change in another order of rules", async () => {
    const { plan, apply } = await startWith()
    const rules = [1, 2].map((port) => `{ from: all, to: all, services: tcp/${port} }`)
    await apply(`ruleSets: { A: { rules: [${rules}] } }`)
    expect((await plan(`ruleSets: { A: { rules: [${rules.toReversed()}] } }`)).outcome).toBe("unchanged")
  })

  it("reports what was changed, renamed, deleted and added on the server, and an apply undoes only the drift", async () => {
    const { plan, apply, engine, active } = await startWith()
    const files = "services: { A: tcp/1, B: tcp/2, C: tcp/3 }"
    await apply(files)
    const [a, b, c] = await Promise.all(["A", "B", "C"].map(async (name) => named(await active("services"), name).id))
    await engine.services.update(org, a, { servicePorts: [tcp(9)] })
    await engine.services.update(org, b, { name: "Renamed" })
    await engine.services.delete(org, c)
    await engine.services.create(org, { name: "Theirs", servicePorts: [tcp(4)] })
    await engine.provisioning.provision(org, {})
    expect(notesOf(await plan(files))).toEqual([
      "drift_changed A",
      "drift_changed B",
      "drift_deleted C",
      "not_owned Theirs"
    ])
    expect(summary(await apply(files))).toEqual(["update service A", "update service B", "create service C"])
    expect(notesOf(await plan(files))).toEqual(["not_owned Theirs"])
  })
})

describe("an apply", () => {
  it("makes one version, and keeps the ids of rules that stay or are edited", async () => {
    const { apply, active, pending } = await startWith()
    const first = await apply(shop())
    const [{ id }] = named(await active("ruleSets"), "Shop").rules
    const second = await apply(shop("tcp/1", "      - { from: all, to: all, services: tcp/2 }"))
    expect([second.outcome, second.activeVersion]).toEqual(["applied", first.activeVersion + 1])
    expect(named(await active("ruleSets"), "Shop").rules.map((rule) => rule.id === id)).toEqual([true, false])
    expect(await pending()).toEqual([])
  })

  it("stores nothing if any part is refused", async () => {
    const { apply, engine, pending } = await startWith()
    const result = await apply(shop("Nope", "labels: { env: [new] }"))
    expect(problemsOf(result)).toEqual([
      'a.yaml:7 In the ruleset "Shop", `services` names the service "Nope", which does not exist'
    ])
    expect([await pending(), (await engine.labels.list(org, { key: "env" })).items]).toEqual([[], []])
  })

  it("does only what the plan with its digest showed", async () => {
    const { plan, apply, as } = await startWith()
    const { digest } = await as(["read_only"]).plan(shop())
    expect((await refusal(apply(shop("tcp/1"), { digest }))).code).toBe("pending_changes_differ")
    expect((await apply(shop(), { digest })).outcome).toBe("applied")

    const stale = await plan(shop("tcp/1"))
    await apply("services: { Other: tcp/9 }", {}, "other")
    expect((await refusal(apply(shop("tcp/1"), { digest: stale.digest }))).code).toBe("pending_changes_differ")
  })

  it("lets only one of two rivals through", async () => {
    const { apply, active } = await startWith()
    const outcomes = await Promise.allSettled([apply(shop("tcp/1")), apply(shop("tcp/2"))])
    expect(outcomes.map(({ value, reason }) => value?.outcome ?? reason.code)).toEqual([
      "applied",
      "pending_changes_differ"
    ])
    expect((await active("ruleSets")).map(({ rules }) => rules.length)).toEqual([1])
  })

  it("leaves other people's drafts pending, also those of its own objects", async () => {
    const { apply, engine, active, pending } = await startWith()
    await apply(shop())
    await engine.services.update(org, named(await active("services"), "SQL").id, { servicePorts: [tcp(1)] })
    await engine.ruleSets.create(org, { name: "Theirs", scopes: [[]] })
    const result = await apply(shop("[SQL, tcp/22]"))
    expect([summary(result), notesOf(result), result.numLeftPending]).toEqual([
      ["update rule_set Shop"],
      ["pending_kept SQL"],
      2
    ])
    expect(await pending()).toEqual(["update service SQL", "create rule_set Theirs"])
    expect(named(await active("services"), "SQL").servicePorts).toMatchObject([{ port: 5432 }])
  })

  it("refuses to overwrite a pending edit, or to provision somebody's new object", async () => {
    const { apply, engine, active } = await startWith()
    await apply(shop())
    await engine.services.create(org, { name: "Theirs", servicePorts: [tcp(4)] })
    expect(problemsOf(await apply(shop("Theirs")))).toEqual([expect.stringContaining("only in the draft")])
    await engine.ruleSets.update(org, named(await active("ruleSets"), "Shop").id, { description: "Mine" })
    expect(problemsOf(await apply(shop("tcp/1")))).toEqual([expect.stringMatching(/^a.yaml:4 .* has a pending change/)])
    expect(problemsOf(await apply("services: { SQL: tcp/5432 }"))).toEqual([
      expect.stringContaining("has a pending change")
    ])
  })

  it("deletes what has left the files, and nothing that they never held", async () => {
    const { apply, active } = await startWith({ ruleSets: { Theirs: {} } })
    await apply(shop())
    await apply("ruleSets: { Other: {} }", {}, "other")
    expect(summary(await apply("services: { SQL: tcp/5432 }"))).toEqual(["delete rule_set Shop"])
    expect((await active("ruleSets")).map(({ name }) => name).sort()).toEqual(["Other", "Theirs"])
  })

  it("owns an export from its first apply on, which makes no version", async () => {
    const { engine } = await startWith({ ruleSets: { A: {}, B: {} } })
    const { files } = yamlOf(await engine.policyFiles.export(org))
    const fewer = { files: files.filter(({ path }) => path !== "rulesets/a.yaml") }
    const before = await engine.policyFiles.plan(org, fewer)
    expect([before.outcome, ...notesOf(before)]).toEqual(["unchanged", "not_owned A"])
    expect(await engine.policyFiles.apply(org, { files })).toMatchObject({
      outcome: "unchanged",
      activeVersion: before.activeVersion
    })
    expect(summary(await engine.policyFiles.plan(org, fewer))).toEqual(["delete rule_set A"])
  })

  it("refuses to delete what another's object uses", async () => {
    const { apply } = await startWith()
    await apply("services: { SQL: tcp/5432, B: tcp/1 }")
    await apply("ruleSets: { Other: { rules: [{ from: all, to: all, services: SQL }] } }", {}, "other")
    expect(problemsOf(await apply("services: { B: tcp/1 }"))).toEqual([
      'null:null The service "SQL" has left the files, but the ruleset "Other" still refers to it'
    ])
  })

  it("takes another owner's object only when asked", async () => {
    const { apply, engine } = await startWith()
    await apply(shop())
    const files = "services: { SQL: tcp/5432 }"
    expect(problemsOf(await apply(files, {}, "other"))).toEqual([expect.stringContaining('the owner "main"')])
    expect(notesOf(await apply(files, { takeOver: true }, "other"))).toEqual(["taken_over SQL"])
    expect((await engine.policyFiles.export(org, { owner: "main" })).numOwnedElsewhere).toBe(1)
  })

  it("refuses a folder that has lost most of its objects, or names no owner", async () => {
    const { apply, engine } = await startWith()
    await apply(shop())
    expect(await apply("")).toMatchObject({ outcome: "refused", obstacles: [{ cause: "deletes_many" }] })
    const ownerless = { files: folder(shop()).files.slice(1) }
    expect(problemsOf(await engine.policyFiles.apply(org, ownerless))).toEqual([expect.stringContaining("owner: main")])
    expect(summary(await apply("", { deleteMany: true }))).toEqual(["delete service SQL", "delete rule_set Shop"])
  })

  it("refuses to block a recorded flow unless forced, and records that", async () => {
    const { apply, load, events } = await startWith()
    await apply(shop())
    await load({ flows: [{ from: "web", to: "db", service: "tcp/5432" }] })
    expect(await apply(shop("tcp/1"))).toMatchObject({ outcome: "refused", obstacles: [{ cause: "blocks_flows" }] })
    expect((await apply(shop("tcp/1"), { force: true })).outcome).toBe("applied")
    expect(await events("sec_policy.force")).toHaveLength(1)
  })

  it("is held to the assertions that it brings, and not to those that it takes away", async () => {
    const { apply } = await startWith()
    const never = "assertions: { No SSH: { from: all, reaches: never, to: { role: db }, services: tcp/22 } }"
    expect(await apply(shop("tcp/22", never))).toMatchObject({
      outcome: "refused",
      obstacles: [{ cause: "breaks_assertions" }]
    })
    expect((await apply(shop("SQL", never))).outcome).toBe("applied")
    expect(summary(await apply(shop("tcp/22")))).toEqual(["update rule_set Shop", "delete assertion No SSH"])
  })

  it("is audited with what it wrote, and as a version", async () => {
    const { apply, plan, events } = await startWith()
    const versions = (await events("sec_policy.create")).length
    await plan(shop())
    await apply(shop(), { dryRun: true })
    expect(await events("policy_files.apply")).toEqual([])
    await apply(shop(), { message: "From main" })
    const [event, ...others] = await events("policy_files.apply")
    expect([others, JSON.stringify(event)]).toEqual([[], expect.stringMatching(/SQL.*Shop/)])
    expect(await events("sec_policy.create")).toHaveLength(versions + 1)
  })
})

describe("a scoped user", () => {
  const estate = {
    labels: { app: ["hr"] },
    services: { SQL: "tcp/5432" },
    ruleSets: { Secret: { scope: { app: "hr" } } }
  }
  const team = ["ruleset_manager", "ruleset_provisioner"]
  const own = "ruleSets: { Shop: { scope: { app: shop }, rules: [{ from: all, to: all, services: SQL }] } }\n"

  it("applies rulesets of their scope, and is shown no others", async () => {
    const user = (await startWith(estate)).as(team, "app=shop")
    const result = await user.apply(own)
    const exported = await user.policyFiles.export(org)
    expect([result.outcome, JSON.stringify([result, exported]).includes("Secret")]).toEqual(["applied", false])
    expect((await user.policyFiles.apply(org, yamlOf(exported))).outcome).toBe("unchanged")
  })

  it.each([
    ["ruleSets: { New: { scope: { app: hr } } }", "you lack the permission"],
    ["ruleSets: { New: {} }", "you lack the permission"],
    ["ruleSets: { Secret: { scope: { app: shop } } }", "outside your scope"],
    ["services: { SQL: tcp/1 }", "you lack the permission"],
    ["labels: { app: [new] }", "you lack the permission"],
    ["firewallSettings: { allowIpv6: false }", "you lack the permission"],
    ["assertions: { A: { from: all, reaches: never, to: all } }", "you lack the permission"]
  ])("cannot apply %s", async (content, reason) => {
    const { as, pending } = await startWith(estate)
    expect(problemsOf(await as(team, "app=shop").apply(content))).toEqual([expect.stringContaining(reason)])
    expect(await pending()).toEqual([])
  })

  it("cannot delete another's objects by naming their owner, or own what they may not change", async () => {
    const { as, apply, plan } = await startWith(estate)
    await apply("ruleSets: { Secret: { scope: { app: hr } } }")
    const user = as(team, "app=shop")
    expect((await user.apply("", { deleteMany: true })).outcome).toBe("invalid")
    await user.apply(`${own}services: { SQL: tcp/5432 }`, {}, "shop")
    expect(notesOf(await plan("ruleSets: { Secret: { scope: { app: hr } } }"))).toEqual(["not_owned SQL"])
  })

  it("needs to write as well as to provision, and an admin cannot take an assertion away", async () => {
    const { as, apply } = await startWith(estate)
    expect((await refusal(as(["ruleset_manager"], "app=shop").apply(own)))._tag).toBe("Forbidden")
    expect((await as(["ruleset_provisioner"], "app=shop").apply(own)).outcome).toBe("invalid")
    await apply("assertions: { A: { from: all, reaches: never, to: all, services: tcp/22 } }")
    expect(problemsOf(await as(["admin"]).apply("", { deleteMany: true }))).toEqual([
      expect.stringContaining("you lack")
    ])
  })
})
