import { describe, expect, it } from "vitest"
import {
  active,
  at,
  complaint,
  draft,
  draftStamps,
  everyone,
  ipTablesRule,
  noExternalData,
  org,
  outcome,
  type Ref,
  ref,
  rule,
  ssh,
  start,
  traffic
} from "../support.js"

const ruleSets = `${draft}/rule_sets`

const withRuleSet = async () => {
  const api = await start()
  return { api, ruleSet: await api.drafted("rule_sets", "r", { scopes: [[]] }) }
}

describe("rulesets", () => {
  it("read back with their defaults, and with the form of the empty scope that was sent", async () => {
    const api = await start()
    expect(await api.create(ruleSets, { name: "a", scopes: [] })).toEqual({
      href: `${ruleSets}/1`,
      name: "a",
      description: null,
      enabled: true,
      scopes: [],
      rules: [],
      deny_rules: [],
      ip_tables_rules: [],
      caps: ["write", "provision"],
      ...noExternalData,
      ...draftStamps
    })
    expect((await api.create(ruleSets, { name: "b", scopes: [[]] })).scopes).toEqual([[]])
    expect(await outcome(api.send("POST", ruleSets, { name: "a", scopes: [] }))).toBe("406 rule_set_name_in_use")
    expect(await complaint(api.send("POST", ruleSets, { name: "c" }))).toBe("scopes is required")
  })

  it("are copied without the rules that are marked for deletion", async () => {
    const api = await start()
    const lists = { rules: rule, deny_rules: traffic, ip_tables_rules: ipTablesRule }
    const twice = Object.entries(lists).map(([name, item]) => [
      name,
      ["gone", "kept"].map((description) => ({ ...item, description }))
    ])
    const original = await api.create(ruleSets, { name: "a", scopes: [], ...Object.fromEntries(twice) })
    await api.provision()
    for (const name of Object.keys(lists)) await api.remove(original[name][0].href)
    const marks = (ruleSet) =>
      Object.keys(lists).map((name) => ruleSet[name].map((item) => `${item.description} ${item.update_type}`))

    const fetched = await api.read(original.href)
    expect(marks(await api.create(ruleSets, { ...fetched, name: "b" }))).toEqual(Array(3).fill(["kept create"]))
    await api.update(original.href, fetched)
    expect(marks(await api.read(original.href))).toEqual(Array(3).fill(["gone delete", "kept null"]))
  })

  it("hold scopes of labels and groups, by which they are found", async () => {
    const api = await start()
    const [shop, hr, prod] = [
      await api.label("app", "shop"),
      await api.label("app", "hr"),
      await api.label("env", "prod")
    ]
    const group = await api.drafted("label_groups", "g", { key: "loc" })
    const scopes = [[{ label: await api.read(shop.href), label_group: null }, { label: prod }], [{ label: hr }]]
    await api.drafted("rule_sets", "a", { scopes, description: "First", external_data_set: "s" })
    const other = await api.create(ruleSets, {
      name: "b",
      scopes: [[{ label_group: group, exclusion: true }]],
      enabled: false
    })
    expect(other.scopes).toEqual([[{ label_group: group, exclusion: true }]])
    expect((await api.read(ruleSets))[0].scopes[0][0]).toEqual({ label: shop, exclusion: false })
    expect(await api.found(ruleSets, { labels: [[shop.href, prod.href]] })).toEqual(["a"])
    expect(await api.found(ruleSets, { labels: [[hr.href, prod.href]] })).toEqual([])
    expect(await api.found(ruleSets, { description: "first", external_data_set: "s" })).toEqual(["a"])
    expect(await api.found(ruleSets, { enabled: false })).toEqual(["b"])
  })

  it("leave their rules alone unless a change lists them", async () => {
    const api = await start()
    const rules = ["kept", "dropped"].map((description) => ({ ...rule, description }))
    const made = await api.create(ruleSets, {
      name: "a",
      scopes: [],
      rules,
      deny_rules: [traffic],
      ip_tables_rules: [ipTablesRule]
    })
    await api.update(made.href, made)
    await api.update(made.href, { description: "d" })
    expect((await api.read(made.href)).rules.map(ref)).toEqual(made.rules.map(ref))
    await api.update(made.href, { rules: [{ ...ref(made.rules[0]), enabled: false }, rule], ip_tables_rules: [] })
    expect(await api.read(made.href)).toMatchObject({
      rules: [{ ...ref(made.rules[0]), description: "kept", enabled: false }, { href: `${made.href}/sec_rules/3` }],
      deny_rules: made.deny_rules.map(ref),
      ip_tables_rules: []
    })
    expect(await outcome(api.send("PUT", made.href, { rules: [ref(made.rules[1])] }))).toBe("406 invalid_uri")
    expect(await complaint(api.send("PUT", made.href, { rules: [{ ...rule, providers: [] }] }))).toMatch(
      /^rules\[0].providers /
    )
  })
})

describe("allow rules", () => {
  it("read back with every default, references as hrefs and exclusion only where it applies", async () => {
    const { api, ruleSet } = await withRuleSet()
    const [label, workload] = [await api.label("role", "web"), await api.workload("a")]
    const made = await api.create(`${ruleSet.href}/sec_rules`, {
      ...rule,
      providers: [{ label }, { workload: await api.read(workload.href), exclusion: false }],
      consumers: [{ ip_list: { href: `/api/v2${active}/ip_lists/1` }, label: null }, ...everyone],
      ingress_services: [await api.read(`${active}/services/1`), { proto: 17, port: 5, to_port: 9 }, { proto: 6 }]
    })
    expect(made).toEqual({
      href: `${ruleSet.href}/sec_rules/1`,
      ...rule,
      providers: [{ label, exclusion: false }, { workload }],
      consumers: [{ ip_list: { href: `${draft}/ip_lists/1` } }, ...everyone],
      ingress_services: [{ href: `${draft}/services/1` }, { proto: 17, port: 5, to_port: 9 }, { proto: 6 }],
      description: null,
      sec_connect: false,
      stateless: false,
      machine_auth: false,
      unscoped_consumers: false,
      consuming_security_principals: [],
      network_type: "brn",
      use_workload_subnets: [],
      egress_services: [],
      ...noExternalData,
      ...draftStamps
    })
    await api.provision()
    expect((await api.read(at("active", made))).ingress_services[0]).toEqual({ href: `${active}/services/1` })
  })

  it("refuse what cannot be enforced, naming the field", async () => {
    const { api, ruleSet } = await withRuleSet()
    const [label, workload] = [await api.label("role", "web"), await api.workload("a")]
    const asServices = { resolve_labels_as: { providers: ["virtual_services"], consumers: ["workloads"] } }
    const post = (fields: object) => api.send("POST", `${ruleSet.href}/sec_rules`, { ...rule, ...fields })
    for (const [fields, message] of [
      [{ enabled: undefined }, /^enabled is required/],
      [{ resolve_labels_as: undefined }, /^resolve_labels_as is required/],
      [{ resolve_labels_as: { providers: [], consumers: ["workloads"] } }, /^resolve_labels_as.providers /],
      [{ providers: [] }, /^providers /],
      [{ consumers: [{}] }, /^consumers\[0] .*exactly one/],
      [{ consumers: [{ label, workload }] }, /^consumers\[0] .*exactly one/],
      [{ consumers: [{ workload, exclusion: true }] }, /^consumers\[0]/],
      [{ providers: [{ actors: "container_host" }] }, /^providers\[0]/],
      [{ providers: [{ actors: "all" }] }, /^providers\[0].actors /],
      [{ stateless: true, sec_connect: true }, /sec_connect, stateless and machine_auth/],
      [{ ingress_services: [] }, /^ingress_services /],
      [{ ingress_services: [{ proto: 1 }] }, /^ingress_services\[0]/],
      [asServices, /^ingress_services /],
      [{ network_type: "lan" }, /^network_type /]
    ] as const) {
      expect.soft(await complaint(post(fields))).toEqual(expect.stringMatching(message))
    }
    for (const href of [workload.href, `${org}/labels/999`, label.href.replace("/1/", "/2/"), "web"]) {
      const { body } = await post({ providers: [{ label: { href } }] })
      expect(body).toEqual([{ token: "invalid_uri", message: `Invalid URI: {${href}}` }])
    }
    expect(await outcome(post({ ...asServices, ingress_services: [] }))).toBe("201")
  })
})

describe("deny and iptables rules", () => {
  it("read back with their defaults", async () => {
    const { api, ruleSet } = await withRuleSet()
    expect(
      await api.create(`${ruleSet.href}/deny_rules`, { ...traffic, all_ips_except_for_in_consumers: false })
    ).toEqual({
      href: `${ruleSet.href}/deny_rules/1`,
      providers: everyone,
      consumers: everyone,
      ingress_services: ssh,
      enabled: true,
      override: false,
      description: null,
      unscoped_consumers: false,
      network_type: "brn",
      egress_services: [],
      caps: ["write", "provision"],
      ...draftStamps
    })
    expect(await api.create(`${ruleSet.href}/ip_tables_rules`, ipTablesRule)).toEqual({
      href: `${ruleSet.href}/ip_tables_rules/1`,
      ...ipTablesRule,
      description: null,
      ...draftStamps
    })
  })

  it("show an exclusion among iptables actors only when it is set", async () => {
    const api = await start()
    const ruleSet = await api.drafted("rule_sets", "a", { scopes: [] })
    const actors = [{ label: await api.label("app", "a") }, { label: await api.label("env", "b"), exclusion: true }]
    expect((await api.create(`${ruleSet.href}/ip_tables_rules`, { ...ipTablesRule, actors })).actors).toEqual(actors)
  })

  it("refuse what they do not have", async () => {
    const { api, ruleSet } = await withRuleSet()
    const deny = (fields: object) =>
      complaint(api.send("POST", `${ruleSet.href}/deny_rules`, { ...traffic, ...fields }))
    const raw = (fields: object) =>
      complaint(api.send("POST", `${ruleSet.href}/ip_tables_rules`, { ...ipTablesRule, ...fields }))
    expect(await deny({ all_ips_except_for_in_providers: true })).toBe("all_ips_except_for_in_providers must be false")
    expect(await deny({ name: "n" })).toBe("name is not a known field")
    expect(await raw({ ip_version: 4 })).toBe('ip_version must be "4" or "6"')
    expect(await raw({ statements: [] })).toMatch(/^statements /)
    expect(await raw({ actors: [{ ip_list: { href: `${draft}/ip_lists/1` } }] })).toMatch(/^actors\[0]/)
    expect(await outcome(api.send("GET", `${ruleSet.href}/override_deny_rules`))).toBe("404 not_found_error")
    expect(await outcome(api.send("GET", `${draft}/deny_rules`))).toBe("404 not_found_error")
  })
})

describe.each([
  ["sec_rules", rule],
  ["deny_rules", traffic],
  ["ip_tables_rules", ipTablesRule]
])("%s", (collection, fields) => {
  it("go through the draft's states, and mark their ruleset", async () => {
    const { api, ruleSet } = await withRuleSet()
    const path = `${ruleSet.href}/${collection}`
    const stateOf = async (record: Ref) => {
      const { status, body } = await api.send("GET", record.href)
      return status === 200 ? body.update_type : status
    }
    const [kept, passing] = [await api.create(path, fields), await api.create(path, fields)]
    await api.remove(passing.href)
    expect([await stateOf(kept), await stateOf(passing)]).toEqual(["create", 404])
    await api.provision()
    expect([await stateOf(kept), await stateOf(ruleSet)]).toEqual([null, null])
    await api.update(kept.href, { ...kept, description: "Edited" })
    expect([await stateOf(kept), await stateOf(ruleSet)]).toEqual(["update", "update"])
    expect(await api.found(path, { description: "edit", enabled: true }, "href")).toEqual([kept.href])
    expect(await api.found(at("active", { href: path }), { description: "edit" })).toEqual([])
    expect(await outcome(api.send("DELETE", at("active", kept)))).toBe("406 cannot_modify_active_policy")
    await api.remove(kept.href)
    await api.remove(kept.href)
    expect([await stateOf(kept), await stateOf({ href: at("active", kept) })]).toEqual(["delete", null])
    await api.provision()
    expect([await stateOf(kept), await stateOf({ href: at(2, kept) })]).toEqual([404, null])
  })

  it("are found only under their own ruleset", async () => {
    const { api, ruleSet } = await withRuleSet()
    const other = await api.drafted("rule_sets", "other", { scopes: [] })
    await api.create(`${ruleSet.href}/${collection}`, fields)
    expect(await outcome(api.send("GET", `${other.href}/${collection}/1`))).toBe("404 not_found_error")
    expect(await outcome(api.send("POST", `${ruleSets}/99/${collection}`, fields))).toBe("404 not_found_error")
  })
})
