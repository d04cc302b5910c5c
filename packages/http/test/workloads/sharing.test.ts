import { hostCaller } from "@firebreak/core"
import { describe, expect, it } from "vitest"
import { hostOf, pairHost } from "../../../../test-support/agents.js"
import { draft, org, rule, start, times } from "../support.js"

const workloads = `${org}/workloads`

describe("a list of workloads that was answered before", () => {
  it("shows what reading each alone shows, after every kind of change", async () => {
    const api = await start()
    const [web, db] = [await api.label("role", "web"), await api.label("role", "db")]
    const group = await api.drafted("label_groups", "Tiers", { key: "role", labels: [web] })
    const plain = await api.workload("plain", { labels: [db] })
    const host = await pairHost(api, hostOf("host", "10.0.0.1"), { labels: [web], enforcement_mode: "full" })
    const provisioned = (href, fields) => () => api.update(href, fields).then(() => api.provision())
    const changes = [
      () => api.update(plain.href, { description: "Ünïcode" }),
      () => api.update(web.href, { value: "www" }),
      () => host.beat({ uptime_seconds: 5, firewall_rule_count: 7 }),
      async () => host.beat({ applied_digest: (await host.beat()).policy_digest }),
      () => api.drafted("rule_sets", "Open", { scopes: [[]], rules: [rule] }).then(() => api.provision()),
      provisioned(`${draft}/firewall_settings`, { blocked_connection_reject_scopes: [[{ label_group: group }]] }),
      provisioned(group.href, { labels: [db] }),
      () => api.update(plain.href, { description: null })
    ]
    let former = await api.read(workloads)
    for (const change of changes) {
      await change()
      const alone = [await api.read(plain.href), await api.read(host.href)]
      const listed = await api.read(workloads)
      expect(listed).toEqual(alone.map((record) => ({ ...record, services: {} })))
      expect(listed).not.toEqual(former)
      former = listed
    }
  })

  it("shows each caller their own rights", async () => {
    const viewer = hostCaller({ name: "Viewer", roles: [{ role: "read_only" }] })
    const api = await start({ authenticate: ({ headers }) => (headers.has("x-viewer") ? viewer : null) })
    await api.workload("plain")
    const caps = async (headers) => (await api.send("GET", workloads, undefined, headers)).body[0].caps
    expect([await caps({}), await caps({ "x-viewer": "1" }), await caps({})]).toEqual([["write"], [], ["write"]])
  })
})

describe("hosts that no rule tells apart", () => {
  it("still differ in firewall settings, and are sent long address sets whole", async () => {
    const api = await start()
    const [east, west] = [await api.label("loc", "east"), await api.label("loc", "west")]
    const hosts = [
      await pairHost(api, hostOf("east", "10.0.0.1"), { labels: [east], enforcement_mode: "full" }),
      await pairHost(api, hostOf("west", "10.0.0.2"), { labels: [west], enforcement_mode: "full" })
    ]
    const addresses = times(2000, (index) => `172.16.${index >> 7}.${2 * (index & 127)}`)
    const list = await api.drafted("ip_lists", "Long", { ip_ranges: addresses.map((from_ip) => ({ from_ip })) })
    await api.drafted("rule_sets", "Open", { scopes: [[]], rules: [{ ...rule, consumers: [{ ip_list: list }] }] })
    await api.update(`${draft}/firewall_settings`, { blocked_connection_reject_scopes: [[{ label: west }]] })
    await api.provision()

    const policies = await Promise.all(hosts.map((host) => host.read("/policy")))
    expect(policies.map((policy) => policy.blocked_connection_action)).toEqual(["drop", "reject"])
    for (const policy of policies) expect(policy.address_sets.at(-1).addresses).toEqual(addresses)
  })
})
