import { describe, expect, it } from "vitest"
import { active, at, complaint, draft, org, outcome, rule, start, times } from "../support.js"

describe("names", () => {
  it("are those of the version that is asked for, which leaves out what it lacks", async () => {
    const api = await start()
    const [label, workload] = [await api.label("env", "prod"), await api.workload("", { name: null, hostname: "db1" })]
    const group = await api.drafted("label_groups", "Live", { key: "env" })
    await api.provision()
    await api.update(group.href, { name: "Production" })
    const list = await api.drafted("ip_lists", "Offices")
    const asked = { labels: [label, label], label_groups: [group], ip_lists: [list], workloads: [workload] }
    const [prod, db] = [
      { ...label, name: "prod", key: "env" },
      { ...workload, name: "db1", key: null }
    ]

    expect((await api.send("POST", `${draft}/names`, asked)).body).toEqual([
      prod,
      { ...group, name: "Production", key: "env" },
      { ...list, name: "Offices", key: null },
      db
    ])
    expect((await api.send("POST", `${active}/names`, asked)).body).toEqual([
      prod,
      { href: at("active", group), name: "Live", key: "env" },
      db
    ])
  })
})

describe("the uses of an object", () => {
  it("count each record once, and name the first ten of a kind", async () => {
    const api = await start()
    const label = await api.label("app", "shop")
    const names = times(11, (index) => `web${index}`)
    for (const name of names) await api.workload(name, { labels: [label] })
    const ruleSet = await api.drafted("rule_sets", "Shop", { scopes: [[{ label }]] })
    await api.provision()

    const uses = await api.read(`${org}/uses?label=${label.href}`)
    expect(uses).toMatchObject([
      { kind: "rule_set", active_only: false, total: 1, listed: [{ ...ruleSet, name: "Shop" }] },
      { kind: "workload", total: 11, listed: names.slice(0, 10).map((name) => ({ name })) }
    ])
  })

  it("are none exactly when it can be deleted", async () => {
    const api = await start()
    const label = await api.label("app", "shop")
    const service = await api.drafted("services", "Web", { service_ports: [{ proto: 6, port: 80 }] })
    const rules = [{ ...rule, ingress_services: [service] }]
    const ruleSet = await api.drafted("rule_sets", "Shop", { scopes: [[{ label }]], rules })
    await api.provision()
    expect(await api.read(`${org}/uses?service=${service.href}`)).toMatchObject([{ kind: "rule_set", total: 1 }])

    await api.send("DELETE", ruleSet.href)
    expect(await api.read(`${org}/uses?service=${service.href}`)).toEqual([])
    expect(await outcome(api.send("DELETE", service.href))).toBe("204")
    expect(await api.read(`${org}/uses?label=${label.href}`)).toMatchObject([{ kind: "rule_set", active_only: true }])
    expect(await outcome(api.send("DELETE", label.href))).toMatch(/^406/)

    await api.provision()
    expect(await api.read(`${org}/uses?label=${label.href}`)).toEqual([])
    expect(await outcome(api.send("DELETE", label.href))).toBe("204")
  })

  it("are asked of exactly one that exists", async () => {
    const api = await start()
    expect(await complaint(api.send("GET", `${org}/uses`))).toContain("exactly one")
    expect(await outcome(api.send("GET", `${org}/uses?label=${org}/labels/999`))).toBe("404 not_found_error")
  })
})
