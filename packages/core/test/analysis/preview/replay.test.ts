import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"
import { host, shop, startShop, webToDb } from "./support.js"

const inbound = (from, to, proto, port, rest = {}) => ({
  src: { ip: from },
  dst: { ip: to },
  service: { proto, port },
  flow_direction: "inbound",
  ...rest
})

describe("the flows of a preview", () => {
  it("are not newly blocked if they were blocked when recorded, at whichever end they were reported", async () => {
    const { connect, previewMode, update } = await startShop()
    await update("db", { enforcementMode: "full" })
    await connect("web", "db", "tcp/5432")
    expect((await connect("web", "db", "tcp/22")).connected).toBe(false)
    await update("db", { enforcementMode: "visibility_only" })
    expect(await previewMode("db")).toMatchObject({ outcome: "pass", alreadyBlockedFlows: 2 })

    await connect("web", "db", "tcp/22")
    expect(await previewMode("db")).toMatchObject({ outcome: "break", newlyBlocked: { flows: 2 } })
  })

  it("take in a connection that was open before the agent looked", async () => {
    const { report, previewMode, engine } = await startShop()
    await report("db", { flows: [inbound("192.0.2.1", "10.0.0.2", 6, 5432, { state: "snapshot" })] })
    expect(await engine.flows.search(org)).toMatchObject([{ decision: "potentially_blocked", state: "snapshot" }])
    expect(await previewMode("db")).toMatchObject({ outcome: "break", newlyBlocked: { groups: [{ port: 5432 }] } })
  })

  it.each([
    ["0.0.0.0", "255.255.255.255", 67, "broadcast"],
    ["172.16.0.9", "172.16.0.255", 67, "broadcast"],
    ["fe80::1", "ff02::1:2", 547, "multicast"]
  ])("take in a DHCP request from %s to %s for the host that received it", async (from, to, port, transmission) => {
    const { report, previewMode, load } = await startShop()
    const { body } = await report("db", { flows: [inbound(from, to, 17, port, { transmission })] })
    expect(body.failures).toEqual([])
    expect((await previewMode("db")).newlyBlocked.groups).toMatchObject([
      { port, example: { source: { address: from }, destination: { workload: { name: "db" }, address: to } } }
    ])
    const dhcp = { from: "ipList:any", to: { role: "db" }, services: `udp/${port}` }
    await load({ pending: { ruleSets: { Dhcp: { rules: [dhcp] } } } })
    expect(await previewMode("db")).toMatchObject({ outcome: "pass", evidence: { hosts: [{ flows: 1 }] } })
  })

  it("judge a received broadcast by the receiver alone", async () => {
    const { report, previewMode, update } = await startShop()
    await update("web", { enforcementMode: "full" })
    await report("db", { flows: [inbound("10.0.0.1", "255.255.255.255", 17, 137)] })
    expect((await previewMode("db")).outcome).toBe("break")
  })

  it("leave it to the source to speak for a rule on a name, which the destination cannot see", async () => {
    const byName = { from: { role: "web" }, to: "ipList:Names", services: "tcp/443" }
    const estate = { ...shop(), ipLists: { Names: ["db.example.com"] }, ruleSets: { Web: { rules: [byName] } } }
    const { connect, previewMode } = await startShop(estate)
    await connect("web", "db", "tcp/443", { fqdn: "db.example.com" })
    expect((await previewMode("web")).outcome).toBe("pass")
    await connect("web", "db", "tcp/443")
    expect((await previewMode("web")).outcome).toBe("break")
  })

  it("show what a host that only records forwarded traffic would block", async () => {
    const { report, preview, previewMode, engine, ids, fleet } = await startShop(shop("full"))
    await fleet.agent("db").heartbeat({ is_forwarding: true })
    await engine.vens.update(org, ids.workload("db"), { forwardedTraffic: "record" })
    const published = inbound("192.0.2.1", "10.0.0.2", 6, 8080, { policy_decision: "potentially_blocked" })
    await report("db", { flows: [published] })
    const broken = { outcome: "break", newlyBlocked: { groups: [{ port: 8080 }] }, evidence: { numHosts: 1 } }
    expect((await preview()).outcome).toBe("pass")
    expect(await previewMode("db", "full")).toMatchObject(broken)
    expect(await preview({ suppose: [{ matching: [], forwardedTraffic: "enforce" }] })).toMatchObject(broken)
  })

  it("are judged as if a quarantined host were released", async () => {
    const { connect, preview, engine, ids } = await startShop(shop("full"))
    await connect("web", "db", "tcp/5432")
    await engine.quarantines.quarantine(org, { workloads: [ids.workload("web")], reason: "Malware" })
    await engine.ruleSets.delete(org, ids.ruleSet("Shop"))
    expect(await preview()).toMatchObject({ outcome: "break", evidence: { numHosts: 2 } })
  })

  it("are judged in the supposed mode at a host that has failed to apply any policy", async () => {
    const { connect, previewMode, fleet } = await startShop()
    await connect("web", "db", "tcp/22")
    await fleet.agent("db").heartbeat({ applied_digest: null, faults: [{ type: "policy_failed", message: "no nft" }] })
    expect((await previewMode("db")).outcome).toBe("break")
  })
})

describe("a rule that some hosts cannot carry out", () => {
  const secure = ({ engine, ids }) =>
    engine.rules.update(org, ids.ruleSet("Shop"), ids.rule("sql"), { secConnect: true })

  it("breaks the traffic that it would close, and is listed with those hosts while pending and once active", async () => {
    const double = await startShop(shop("full"))
    const { connect, preview, fleet, engine } = double
    await fleet.agent("db").heartbeat({ capabilities: ["essential_traffic"] })
    await connect("web", "db", "tcp/5432")
    await secure(double)
    const withheldRules = [{ rule: { name: "Shop" }, needs: ["sec_connect"], numHosts: 1, hosts: [{ name: "db" }] }]
    expect(await preview()).toMatchObject({ outcome: "break", withheldRules, idleRules: [] })

    await engine.provisioning.provision(org)
    await fleet.sync()
    expect((await connect("web", "db", "tcp/5432")).connected).toBe(false)
    expect(await preview()).toMatchObject({ withheldRules })
  })

  it("is not carried out by a supposed agent either", async () => {
    const workloads = { web: host("web", "10.0.0.1"), db: { labels: { role: "db" }, address: "10.0.0.2" } }
    const double = await startShop({ workloads, ruleSets: { Shop: { rules: [webToDb] } } })
    await double.connect("web", "10.0.0.2", "tcp/5432")
    await secure(double)
    expect(await double.previewMode("db")).toMatchObject({ outcome: "break", withheldRules: [{ numHosts: 1 }] })
  })
})
