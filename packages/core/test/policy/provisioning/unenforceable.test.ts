import { describe, expect, it } from "vitest"
import { ams, org, refusal, start, tcp } from "../../fixtures.js"

const deny = (fields) => ({ providers: [ams], consumers: [ams], ingressServices: [tcp(22)], ...fields })
const names = [{ fqdn: "a.example.com" }]

const flawed = {
  windows_egress_services: async (e) => {
    const { id } = await e.services.create(org, { name: "s", windowsEgressServices: [{ processName: "a.exe" }] })
    return { ingressServices: [id] }
  },
  "only fqdns": async (e) => ({
    consumers: [{ ipList: (await e.ipLists.create(org, { name: "l", fqdns: names })).id }]
  }),
  "IP lists on both sides": async (e) => ({
    consumers: [{ ipList: await e.ipList("10.0.0.0/24") }],
    providers: [{ ipList: await e.ipList("10.0.1.0/24") }]
  })
}

describe("a deny that would block nothing", () => {
  it.each(Object.keys(flawed))("stays in the draft, and is refused by name for %s", async (cause) => {
    const e = await start()
    const fields = await flawed[cause](e)
    const { id } = await e.boundaries.create(org, { name: "edge", ...deny(fields) })
    await e.ruleSet([], { name: "core", denyRules: [deny(fields)] })
    const { code, message } = await refusal(e.provision())
    expect(code).toBe("not_enforceable")
    for (const words of ['boundary "edge"', 'ruleset "core"', cause]) expect(message).toContain(words)
    expect((await e.provisioning.version(org, "active")).id).toBe(1)
    expect((await e.boundaries.get(org, id)).updateType).toBe("create")
  })

  it("is refused when a change to its service makes it one, and not while it is disabled", async () => {
    const e = await start()
    const service = await e.services.create(org, { name: "s", servicePorts: [tcp(22)] })
    const { id } = await e.boundaries.create(org, { name: "edge", ...deny({ ingressServices: [service.id] }) })
    await e.provision()
    await e.services.update(org, service.id, { servicePorts: [], windowsEgressServices: [{ processName: "a.exe" }] })
    expect((await refusal(e.provision())).message).toContain('boundary "edge"')
    await e.boundaries.update(org, id, { enabled: false })
    expect((await e.provisioning.provision(org)).id).toBe(3)
  })
})

describe("a provision", () => {
  it("refuses an enforced virtual server, and an IPv6 mode that means nothing", async () => {
    const e = await start()
    await e.virtualServers.create(org, { name: "lb", labels: [], service: 1, providers: [], mode: "enforced" })
    await e.firewall.update(org, { ipv6Mode: "closed" })
    expect((await refusal(e.provision())).message).toMatch(
      /virtual server "lb" has the mode enforced.*ipv6_mode "closed"/
    )
  })
})
