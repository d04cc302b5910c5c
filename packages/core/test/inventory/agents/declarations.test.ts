import { judge } from "@firebreak/testing/properties"
import { describe, expect, it } from "vitest"
import { asSent } from "../../estates.js"
import { ams, org, refusal, rule, start, tcp } from "../../fixtures.js"

const current = ["essential_traffic", "forwarded_traffic", "open_connections", "quarantine", "fqdns"]
const failed = [{ type: "policy_failed", message: "nft failed" }]
const forwards = [{ type: "unenforced", message: "This host forwards packets, as for containers or virtual machines" }]

/** A paired host in full enforcement, and another that may reach it on TCP 80 under a rule with these fields. */
const paired = async (facts = {}, fields = {}) => {
  const e = await start()
  const profile = await e.pairingProfiles.create(org, { name: "p", enforcementMode: "full" })
  const { activationCode } = await e.pairingProfiles.createKey(org, profile.id)
  const interfaces = [{ name: "eth0", address: "10.0.0.1" }]
  const pairing = await e.agentProtocol.pair({ activationCode, hostname: "db", osId: "linux", interfaces, ...facts })
  const { workload } = pairing
  const peer = await e.workload([], "10.0.0.2")
  await e.ruleSet([], { rules: [rule(fields)] })
  await e.provision()
  const agent = e.as(await e.agentProtocol.authenticate(pairing)).agentProtocol
  return {
    e,
    workload,
    peer,
    heartbeat: agent.heartbeat,
    goodbye: () => agent.reportStatus({ status: "goodbye" }),
    policy: () => e.agents.policy(org, workload),
    inbound: async (port) =>
      (await e.decisions.explain(org, { source: { workload: peer }, destination: { workload }, proto: 6, port }))
        .inbound,
    exposure: async () => (await e.ransomware.ofWorkloads(org, [workload])).get(workload).workloadExposureSeverity
  }
}

const allows = ({ inbound }) => inbound.filter(({ action }) => action === "allow")

describe("an allow rule that needs something of its hosts", () => {
  it.each([
    [{}, "allowed"],
    [{ agentVersion: "0.1.0" }, "blocked"],
    [{ capabilities: current }, "blocked"],
    [{ capabilities: ["sec_connect"] }, "allowed"]
  ])("with sec_connect, on an agent that says %j, is %s", async (facts, verdict) => {
    const { e, peer, inbound, policy } = await paired(facts, { secConnect: true })
    await e.agents.attach(org, peer, {})
    expect((await inbound(80)).verdict).toBe(verdict)
    expect(allows(await policy())).toHaveLength(verdict === "allowed" ? 1 : 0)
  })

  it("goes only to an agent that declares its network type, and explain says why", async () => {
    const { inbound, policy, heartbeat } = await paired({}, { networkType: "non_brn" })
    expect((await inbound(80)).reason).toMatch(/allows nothing here: it needs network_type, which the agent of db/)
    expect((await policy()).withheldRules).toMatchObject([{ rule: { id: 1 }, needs: ["network_type"] }])
    await heartbeat({ capabilities: ["network_type"] })
    expect((await inbound(80)).verdict).toBe("allowed")
    expect(allows(await policy())).toMatchObject([{ networkType: "non_brn" }])
  })

  it("admits no source that cannot test the program, whether a workload or an address", async () => {
    const { e, inbound, policy } = await paired({ capabilities: ["egress_services"] })
    const { id } = await e.services.create(org, { name: "app", windowsEgressServices: [{ processName: "A.exe" }] })
    const fields = { ingressServices: [tcp(81)], egressServices: [id], consumers: [ams, { ipList: 1 }] }
    await e.ruleSet([], { rules: [rule(fields)] })
    await e.provision()
    expect(await inbound(81)).toMatchObject({ verdict: "blocked", reason: expect.stringContaining("no agent to test") })
    const { addressSets, ...rest } = await policy()
    const [, entry] = allows(rest)
    expect(entry.egressServices).toEqual([{ processName: "a.exe", windowsServiceName: null }])
    expect(addressSets.find(({ id }) => id === entry.addressSet).addresses).toEqual(["10.0.0.1"])
  })
})

describe("a host whose agent reports that its policy failed", () => {
  it("blocks nothing while it has none in force", async () => {
    const { heartbeat, inbound, exposure } = await paired()
    expect([(await inbound(22)).verdict, await exposure()]).toEqual(["blocked", "fully_protected"])
    await heartbeat({ faults: failed })
    expect(await inbound(22)).toMatchObject({ verdict: null, reason: expect.stringContaining("blocks nothing") })
    expect(await exposure()).not.toBe("fully_protected")
    await heartbeat({ appliedDigest: "abc", faults: [] })
    expect((await inbound(22)).verdict).toBe("blocked")
  })

  it("is judged by its mode, with a doubt, while it keeps an earlier one", async () => {
    const { heartbeat, inbound } = await paired()
    await heartbeat({ appliedDigest: "abc" })
    await heartbeat({ faults: failed })
    expect(await inbound(22)).toMatchObject({ verdict: "blocked", reason: expect.stringContaining("earlier one") })
  })
})

describe("an enforcing host with containers", () => {
  it("only records their traffic after its agent's upgrade, and counts as open until that is enforced", async () => {
    const { e, workload, heartbeat, policy, inbound, exposure } = await paired({ agentVersion: "0.1.0" })
    await heartbeat({ faults: forwards })
    expect(await exposure()).not.toBe("fully_protected")
    expect((await policy()).forwardedTraffic).toBe("record")

    await heartbeat({ agentVersion: "0.2.0", capabilities: current, isForwarding: true, faults: [] })
    expect((await policy()).forwardedTraffic).toBe("record")
    expect((await inbound(22)).reason).toContain("does not hold for a container")
    expect((await e.vens.get(org, workload)).conditions).toMatchObject([{ type: "agent.forwarded_traffic_recorded" }])

    await e.vens.update(org, workload, { forwardedTraffic: "enforce" })
    await heartbeat({ agentVersion: "0.2.0", capabilities: current, isForwarding: true })
    expect([(await policy()).forwardedTraffic, await exposure()]).toEqual(["enforce", "fully_protected"])
  })

  it("is within reach while it leaves them unfiltered", async () => {
    const { e, workload, peer } = await paired({ capabilities: current, isForwarding: true })
    const reached = async () => (await e.blastRadius.from(org, { workload: peer, ports: [tcp(8080)] })).total
    expect(await reached()).toBe(0)
    await e.vens.update(org, workload, { forwardedTraffic: "record" })
    expect(await reached()).toBe(1)
  })

  it("leaves a preview inconclusive when it stops being a router, unless it only records", async () => {
    const { e, workload, inbound } = await paired({ capabilities: current, isForwarding: true })
    await e.firewall.update(org, { ipForwardingEnabledScopes: [[]] })
    await e.provision()
    expect((await inbound(22)).reason).toContain("what it routes")
    await e.firewall.update(org, { ipForwardingEnabledScopes: [] })
    const causes = async () =>
      (await e.previews.preview(org, {})).evidence.hosts.flatMap(({ caveats }) => caveats.map(({ cause }) => cause))
    expect(await causes()).toContain("routing_unrecorded")
    await e.vens.update(org, workload, { forwardedTraffic: "record" })
    expect(await causes()).toEqual([])
  })

  it("filters them from the start when it pairs with an agent that can", async () => {
    const { policy } = await paired({ capabilities: current, isForwarding: true })
    expect((await policy()).forwardedTraffic).toBe("enforce")
  })
})

describe("an offline peer", () => {
  it("keeps its open connections on an agent that cuts those which policy blocks", async () => {
    const { e, peer, policy, heartbeat } = await paired()
    await e.agents.attach(org, peer, { online: false })
    const keptOpen = ({ inbound, addressSets }) =>
      inbound
        .filter(({ action }) => action === "allow_open")
        .flatMap(({ addressSet }) => addressSets.find(({ id }) => id === addressSet).addresses)
    expect(keptOpen(await policy())).toEqual([])
    await heartbeat({ capabilities: current })
    expect(keptOpen(await policy())).toEqual(["10.0.0.2"])
  })
})

describe("a block of IPv6", () => {
  it("comes before DNS in a host's entries", async () => {
    const { e, policy } = await paired()
    await e.firewall.update(org, { allowIpv6: false })
    await e.provision()
    expect(judge(asSent(await policy()), "outbound", "fd00::53", { proto: 17, port: 53 }).verdict).toBe("blocked")
  })

  it("protects no port of a selective host by itself", async () => {
    const { e, workload, exposure } = await paired()
    await e.workloads.update(org, workload, { enforcementMode: "selective" })
    const before = await exposure()
    await e.firewall.update(org, { allowIpv6: false })
    await e.provision()
    expect([await exposure(), before]).toEqual(["critical", "critical"])
  })
})

describe("a quarantined host", () => {
  it("is not counted on once its agent has stopped, and is blocked at its link-local address too", async () => {
    const addresses = ["10.0.0.1", "fe80::1", "fe80::a00:27ff:fe4e:66a1"]
    const interfaces = addresses.map((address) => ({ name: "eth0", address }))
    const { e, workload, heartbeat, policy, inbound, goodbye } = await paired({ capabilities: current, interfaces })
    const { hosts } = await e.quarantines.quarantine(org, { workloads: [workload], reason: "test" })
    expect(hosts[0].quarantine.addresses).toEqual([addresses[0], addresses[2]])
    await heartbeat({ appliedDigest: (await policy()).digest })
    const state = async () => (await e.quarantines.status(org)).hosts.listed[0].state
    expect(await state()).toBe("applied")
    await goodbye()
    expect(await state()).toBe("offline")
    expect((await inbound(80)).reason).toContain("not being heard")
  })

  it("cannot be given the whole internet as a responder", async () => {
    const e = await start()
    expect((await refusal(e.quarantines.updateSettings(org, { responders: ["0.0.0.0/0"] }))).message).toContain("/8")
  })
})
