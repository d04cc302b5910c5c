import { Effect, Either } from "effect"
import { describe, expect, it } from "vitest"
import { atOnce } from "../../../src/base/runtime/pacing.js"
import { appliedRulesKind } from "../../../src/evaluator/host-policy/model.js"
import { activateChanges } from "../../../src/policy/provisioning/commit.js"
import { pendingChanges } from "../../../src/policy/provisioning/changes.js"
import { orgKind } from "../../../src/records/orgs.js"
import { Store } from "../../../src/store/catalog/Store.js"
import { ams, inside, org, rule, sharedPorts, start, tcp } from "../../fixtures.js"

/** Makes the draft active with no check, and marks the org as the first release left it. */
const storeAsFormat1 = (e, edit = (_tx) => {}) =>
  inside(
    e,
    Effect.flatMap(Store, ({ unchecked }) =>
      unchecked.write(org, (tx) =>
        Either.map(atOnce(activateChanges(tx, pendingChanges(tx.view))), () => {
          edit(tx)
          tx.put(orgKind, { ...tx.view.table(orgKind).get(org), policyFormat: 1 })
        })
      )
    )
  )

const upgraded = async () => {
  const ports = sharedPorts()
  const old = await start(ports)
  const host = (address) => ({ enforcementMode: "full", interfaces: [{ name: "eth0", address, cidrBlock: 24 }] })
  const [a, b] = [
    await old.workload([], "10.0.0.1", host("10.0.0.1")),
    await old.workload([], "10.0.0.2", host("10.0.0.2"))
  ]
  for (const id of [a, b]) await old.agents.attach(org, id)
  const list = await old.ipLists.create(org, {
    name: "web",
    ipRanges: [{ fromIp: "192.0.2.1" }],
    fqdns: [{ fqdn: "*.example.com" }]
  })
  const program = await old.services.create(org, { name: "app", windowsEgressServices: [{ processName: "a.exe" }] })
  const web = [{ ipList: list.id }]
  const ruleSet = await old.ruleSet([], {
    name: "shop",
    rules: [
      rule({ ingressServices: [tcp(80)], networkType: "non_brn" }),
      rule({ ingressServices: [tcp(81)], egressServices: [program.id] }),
      rule({ ingressServices: [tcp(82)], useWorkloadSubnets: ["consumers"], stateless: true }),
      rule({ ingressServices: [tcp(443), tcp(8443)], providers: [{ ipList: 1 }] }),
      rule({ ingressServices: [tcp(444)], providers: web })
    ],
    denyRules: [rule({ providers: web, ingressServices: [tcp(443), tcp(53)], override: true })]
  })
  await old.virtualServers.create(org, { name: "lb", labels: [], service: 1, providers: [], mode: "enforced" })
  await old.firewall.update(org, { allowIpv6: false, allowDhcpClient: false })
  await storeAsFormat1(old)
  await old.ruleSets.update(org, ruleSet, { description: "An edit that was pending" })
  await old.boundaries.create(org, { name: "new", providers: [ams], consumers: [ams], ingressServices: [tcp(9)] })

  const e = await start(ports)
  const from = { workload: a }
  const named = { source: from, destination: { address: "198.51.100.1" }, fqdn: "www.example.com" }
  const questions = {
    nonBrn: { source: from, destination: { workload: b }, port: 80 },
    egress: { source: from, destination: { workload: b }, port: 81 },
    subnet: { source: { address: "10.0.0.77" }, destination: { workload: b }, port: 82 },
    deniedName: { ...named, port: 443 },
    deniedAddress: { source: from, destination: { address: "192.0.2.1" }, port: 443 },
    allowedName: { ...named, port: 444 },
    dns: { source: from, destination: { address: "192.0.2.1" }, port: 53 },
    dhcp: { source: from, destination: { address: "192.0.2.9" }, proto: 17, port: 67 },
    ipv6: { source: from, destination: { address: "fd00::1" }, port: 8443 }
  }
  const passing = async () => {
    const names = []
    for (const [name, question] of Object.entries(questions)) {
      if ((await e.decisions.explain(org, { proto: 6, ...question })).decision === "allowed") names.push(name)
    }
    return names
  }
  const notice = async () =>
    (await e.health.report(org)).notices.find(({ token }) => token === "upgrade_changes_pending")
  return { e, ports, ruleSet, passing, notice }
}

const asBefore = ["nonBrn", "egress", "deniedName", "allowedName", "dns", "dhcp", "ipv6"]

describe("policy that the first release stored", () => {
  it("lets through what it did, and keeps its values in the draft until they are provisioned", async () => {
    const { e, ruleSet, passing, notice } = await upgraded()
    expect(await passing()).toEqual(asBefore)
    expect((await notice()).message).toMatch(/rule_set "shop", firewall_settings "Firewall Settings"$/)
    expect(await e.firewall.get(org)).toMatchObject({ allowIpv6: false, updateType: "update" })
    expect((await e.ruleSets.get(org, ruleSet)).description).toBe("An edit that was pending")
    expect((await e.ruleSets.get(org, ruleSet, { version: "active" })).description).toBe(null)
    expect((await e.boundaries.list(org, { version: "active" })).items).toEqual([])

    await e.provision()
    expect(await passing()).toEqual(["subnet", "allowedName"])
    expect(await notice()).toBe(undefined)
    expect((await e.ipLists.list(org, { version: "active" })).items).toHaveLength(2)
  })

  it("stays as it was in force when the changes are reverted, and is upgraded only once", async () => {
    const { e, ports, passing, notice } = await upgraded()
    await e.provisioning.revert(org)
    await e.firewall.update(org, { allowTraceroute: false })
    await e.provision()
    const again = await start(ports)
    expect(await again.provisioning.pending(org)).toEqual([])
    expect((await again.firewall.get(org, { version: "active" })).allowTraceroute).toBe(false)
    expect(await passing()).toEqual(asBefore)
    expect(await notice()).toBe(undefined)
  })

  it("leaves a static host with nothing staged, although its rules are hashed in another way", async () => {
    const ports = sharedPorts()
    const old = await start(ports)
    const id = await old.workload([], "10.0.0.1", { enforcementMode: "full" })
    await old.agents.attach(org, id)
    await old.ruleSet([], { rules: [rule()] })
    await old.firewall.update(org, { staticPolicyScopes: [[]] })
    await old.provision()
    // Release 0.1.0 stored this digest for the same estate.
    const digest = "800ecf8fba72f2310002cd7d23b5a558e632ead3378dbdf4d0c9e9380d8c87ac"
    await storeAsFormat1(old, (tx) => tx.put(appliedRulesKind, { ...tx.created(id), digest }))
    expect((await (await start(ports)).workloads.list(org, { syncState: "staged" })).items).toEqual([])
  })

  it("is restored as it was in force", async () => {
    const { e, passing } = await upgraded()
    await e.provision()
    await e.provisioning.restore(org, 1)
    expect(await passing()).toEqual(asBefore)
    expect(await e.provisioning.pending(org)).toEqual([])
  })

  it("gets no new version when it has no such value", async () => {
    const ports = sharedPorts()
    await storeAsFormat1(await start(ports))
    const e = await start(ports)
    expect((await e.provisioning.version(org, "active")).id).toBe(1)
    expect(await e.provisioning.pending(org)).toEqual([])
  })
})
