import { describe, expect, it } from "vitest"
import {
  active,
  at,
  complaint,
  counts,
  draft,
  everyone,
  ipTablesRule,
  manage,
  org,
  outcome,
  ref,
  rule,
  search,
  start
} from "../support.js"

const port = (number: number) => [{ port: number, proto: 6 }]
const inForce = (object: { href: string }) => ({ href: at("active", object) })

/** Web may reach the database on 5432. A deny covers 22, an override deny 23, and a boundary 3389. */
const shop = async () => {
  const api = await start()
  const [webRole, dbRole] = [await api.label("role", "web"), await api.label("role", "db")]
  const host = async (name: string, label: object, ...addresses: Array<string>) => {
    const interfaces = addresses.map((address) => ({ name: "eth0", address }))
    const workload = await api.workload(name, { labels: [label], interfaces, enforcement_mode: "full" })
    await manage(api, workload)
    return workload
  }
  const web = await host("web", webRole, "10.0.0.1", "2001:db8::1")
  const db = await host("db", dbRole, "10.0.0.2", "2001:db8::2")
  const service = await api.drafted("services", "postgres", { service_ports: port(5432) })
  const ruleSet = await api.drafted("rule_sets", "shop", { scopes: [[]] })
  const parties = { consumers: [{ label: webRole }], providers: [{ label: dbRole }] }
  const add = async (list: string, fields: object) => ref(await api.create(`${ruleSet.href}/${list}`, fields))
  const allow = await add("sec_rules", { ...rule, ...parties, ingress_services: [service], description: "Orders" })
  const deny = await add("deny_rules", { ...parties, ingress_services: port(22) })
  const override = await add("deny_rules", { ...parties, ingress_services: port(23), override: true })
  const raw = await add("ip_tables_rules", ipTablesRule)
  const boundary = await api.drafted("enforcement_boundaries", "rdp", { ...parties, ingress_services: port(3389) })
  await api.provision()
  const between = { src_workload: web.href, dst_workload: db.href }
  const ask = (path: string, parameters: object) => api.send("GET", `${path}?${search({ ...parameters })}`)
  const on = async (path: string, number: number, more = {}) =>
    (await ask(path, { ...between, protocol: 6, port: number, ...more })).body
  return { api, ask, on, between, web, db, webRole, dbRole, service, ruleSet, allow, deny, override, raw, boundary }
}

const explain = `${org}/analysis/explain`

describe("allow", () => {
  it("lists the rules that match, with their older keys, by port or by service", async () => {
    const { api, ask, on, between, service, allow } = await shop()
    const found = [{ ...(await api.read(at("active", allow))), service: inForce(service), ub_service: null }]
    expect(await on(`${active}/allow`, 5432)).toEqual(found)
    expect((await ask(`${active}/allow`, { ...between, service: service.href })).body).toEqual(found)
    expect((await ask(`${active}/allow`, between)).body).toEqual(found)
    expect(await on(`${active}/allow`, 5433)).toEqual([])
    const from = async (address: string) =>
      (await ask(`${active}/allow`, { src_external_ip: address, dst_external_ip: "10.0.0.2" })).body
    expect([await from("10.0.0.1"), await from("192.0.2.1")]).toEqual([found, []])
    await api.update(allow.href, { ...found[0], enabled: false })
    expect(await on(`${draft}/allow`, 5432)).toEqual([])
    expect(await on(`${org}/sec_policy/1/allow`, 5432)).toEqual([])
    expect(await on(`${org}/sec_policy/2/allow`, 5432)).toMatchObject([{ href: at(2, allow) }])
  })

  it("names a virtual service as a bound service too", async () => {
    const { api, on, allow } = await shop()
    const virtual = await api.drafted("virtual_services", "db", { service_ports: [{ port: 5432, proto: 6 }] })
    await api.update(allow.href, {
      providers: [...(await api.read(allow.href)).providers, { virtual_service: virtual }]
    })
    const [found] = await on(`${draft}/allow`, 5432)
    expect(found.providers.at(-1)).toEqual({ virtual_service: virtual, bound_service: virtual })
    await api.update(allow.href, found)
    expect((await api.read(allow.href)).providers.at(-1)).toEqual({ virtual_service: virtual })
  })

  it("refuses a question that is incomplete or names nothing, in the words of its parameters", async () => {
    const { ask, between, web, service } = await shop()
    const refused = (parameters: object) => complaint(ask(`${active}/allow`, parameters))
    expect(await refused({ dst_workload: web.href })).toMatch(/src_workload, .* or src_external_ip/)
    expect(await refused({ src_workload: web.href })).toMatch(/dst_workload, .* or dst_external_ip/)
    expect(await refused({ ...between, src_external_ip: "10.0.0" })).toMatch(/^src_external_ip must be/)
    expect(await refused({ ...between, port: 80 })).toBe("protocol is required beside a port")
    expect(await refused({ ...between, port: 65_536, protocol: 6 })).toMatch(/^port must be/)
    expect(await refused({ ...between, service: service.href, protocol: 6 })).toMatch(/^service /)
    for (const dst_workload of [service.href, `${org}/workloads/00000000-0000-4000-8000-000000000000`]) {
      expect(await outcome(ask(`${active}/allow`, { ...between, dst_workload }))).toBe("406 invalid_uri")
    }
  })
})

describe("policy_check", () => {
  it("sorts the matching rules by type, with boundaries among the denies", async () => {
    const { api, on, ruleSet, allow, deny, override, boundary } = await shop()
    const check = (number: number) => on(`${draft}/policy_check`, number)
    const none = { sec_rules: [], deny_rules: [], override_deny_rules: [] }
    const rule_set = { ...ruleSet, name: "shop", enabled: true, scopes: [[]] }
    expect(await check(80)).toEqual(none)
    expect(await check(5432)).toEqual({ ...none, sec_rules: [{ ...(await api.read(allow.href)), rule_set }] })
    expect(await check(22)).toMatchObject({ ...none, deny_rules: [{ ...deny, rule_set }] })
    expect(await check(23)).toMatchObject({ ...none, override_deny_rules: [override] })
    expect(await check(3389)).toMatchObject({ ...none, deny_rules: [{ ...boundary, name: "rdp" }] })
  })
})

describe("explain", () => {
  it("gives each end's verdict, reason and rules under the active policy, unless told another", async () => {
    const { api, on, allow, override } = await shop()
    await api.update(allow.href, { enabled: false })
    const allowed = { verdict: "allowed", reason: expect.stringContaining('"shop"'), rules: [inForce(allow)] }
    expect(await on(explain, 5432)).toMatchObject({
      policy_decision: "allowed",
      boundary_decision: null,
      allowing_rules: [inForce(allow)],
      outbound: allowed,
      inbound: allowed
    })
    expect(await on(explain, 5432, { pversion: "draft" })).toMatchObject({
      policy_decision: "blocked",
      allowing_rules: [],
      inbound: { verdict: "blocked", reason: expect.stringContaining("No rule allows inbound TCP 5432"), rules: [] }
    })
    expect(await on(explain, 23, { pversion: 2 })).toMatchObject({
      policy_decision: "blocked",
      inbound: { rules: [{ href: at(2, override) }] }
    })
  })

  it("takes addresses of both families for ends, and gives a stranger no verdict", async () => {
    const { ask } = await shop()
    const from = async (src_external_ip: string, dst_external_ip: string) =>
      (await ask(explain, { src_external_ip, dst_external_ip, protocol: 6, port: 5432 })).body
    expect(await from("10.0.0.1", "10.0.0.2")).toMatchObject({ policy_decision: "allowed" })
    expect(await from("2001:DB8:0::1", "2001:db8::2")).toMatchObject({ policy_decision: "allowed" })
    expect(await from("192.0.2.1", "10.0.0.2")).toMatchObject({
      policy_decision: "blocked",
      outbound: { verdict: null },
      inbound: { verdict: "blocked" }
    })
  })

  it("refuses a question without traffic, and an unknown version", async () => {
    const { ask, between } = await shop()
    expect(await complaint(ask(explain, between))).toBe("protocol is required, unless a service is given")
    expect(await complaint(ask(explain, { ...between, protocol: 6, icmp_type: 8 }))).toBe(
      "icmp_type needs protocol 1 or 58"
    )
    expect(await complaint(ask(explain, { ...between, protocol: 6, pversion: "latest" }))).toMatch(/^pversion must be/)
    expect(await outcome(ask(explain, { ...between, protocol: 6, pversion: 9 }))).toBe("404 not_found_error")
  })
})

describe("rule_search", () => {
  const path = `${draft}/rule_search`

  it("answers a flat list of allow rules that meet every criterion", async () => {
    const { api, web, webRole, dbRole, ruleSet, allow } = await shop()
    const other = ref(await api.create(`${ruleSet.href}/sec_rules`, rule))
    const found = async (criteria: object) => (await api.create(path, criteria)).map(ref)
    expect(await found({})).toEqual([allow, other])
    expect(await found({ providers: [{ label: dbRole }] })).toEqual([allow])
    expect(await found({ providers: [{ label: webRole }] })).toEqual([])
    expect(await found({ providers_or_consumers: [{ label: webRole }] })).toEqual([allow])
    expect(await found({ consumers: [{ workload: web }] })).toEqual([])
    expect(await found({ consumers: [{ workload: web }], resolve_actors: true })).toEqual([allow, other])
    expect(await found({ ingress_services: port(22), consumers: everyone })).toEqual([other])
    expect(await found({ description: "orders", enabled: true })).toEqual([allow])
    expect(await found({ update_type: "create" })).toEqual([other])
    const first = await api.send("POST", path, { max_results: 1 })
    expect([first.status, first.body.length, counts(first)]).toEqual([201, 1, [2, 2]])
  })

  it("sorts rules by type when it is given types, and each can be sent back as it was found", async () => {
    const { api, allow, deny, override, raw } = await shop()
    const expected = { sec_rules: [allow], deny_rules: [deny], override_deny_rules: [override], ip_tables_rules: [raw] }
    const found = await api.create(path, { rule_types: Object.keys(expected) })
    expect(found).toMatchObject(expected)
    for (const type of Object.keys(expected)) await api.update(found[type][0].href, found[type][0])
    expect(await api.read(`${org}/sec_policy/pending`)).toEqual({})
  })
})

describe("rule_coverage", () => {
  it("mirrors the request in its edges, and adds the denies only when asked", async () => {
    const { api, web, webRole, dbRole, allow, deny, override, boundary } = await shop()
    const services = [5432, 22, 23, 3389].map((number) => ({ protocol: 6, port: number }))
    const requests = [
      { source: { labels: [webRole] }, destination: { labels: [dbRole] }, services },
      { source: { actors: "all" }, destination: { workload: web }, services: services.slice(0, 1) }
    ]
    const allowed = { rules: { 0: allow.href }, edges: [[["0"], [], [], []], [[]]] }
    expect(await api.create(`${draft}/rule_coverage`, requests)).toEqual(allowed)
    expect(await api.create(`${draft}/rule_coverage?include_deny_rules=true`, requests)).toEqual({
      ...allowed,
      deny_rules: { 0: deny.href, 1: boundary.href },
      deny_edges: [[[], ["0"], [], ["1"]], [[]]],
      override_deny_rules: { 0: override.href },
      override_deny_edges: [[[], [], ["0"], []], [[]]]
    })
    expect(await api.create(`${draft}/rule_coverage`, [])).toEqual({ rules: {}, edges: [] })
  })
})
