import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"
import { evidenceOf, host, shop, startShop } from "./support.js"

const lab = { lab: host("lab", "10.0.0.9") }

describe("the evidence of a preview", () => {
  it("is none for a host that no flow involves, however many others were judged", async () => {
    const { connect, previewMode } = await startShop(shop("visibility_only", lab))
    await connect("web", "db", "tcp/5432")
    const preview = await previewMode("lab")
    expect(preview).toMatchObject({
      outcome: "inconclusive",
      judgedFlows: 2,
      evidence: { numHosts: 1, numWithNone: 1 }
    })
    expect(evidenceOf(preview)).toEqual({ lab: "none no_flows" })
    expect(await previewMode("lab", "full", { limit: 0 })).toMatchObject({ outcome: "inconclusive" })
    expect(await previewMode("db")).toMatchObject({ outcome: "pass", evidence: { hosts: [{ flows: 2 }] } })
    expect(await previewMode("lab", "idle")).toMatchObject({ outcome: "pass", evidence: { numHosts: 0 } })
  })

  it("is none for a new deny of a domain name, until the host's flows have names", async () => {
    const out = { from: { role: "web" }, to: "ipList:any", services: "tcp/443" }
    const { connect, preview } = await startShop({
      ...shop("full"),
      ruleSets: { Out: { rules: [out] } },
      pending: {
        ipLists: { bad: ["bad.example.com"] },
        ruleSets: { Bad: { denyRules: [{ ...out, to: "ipList:bad", override: true }] } }
      }
    })
    await connect("web", "192.0.2.1", "tcp/443")
    expect(evidenceOf(await preview())).toEqual({ web: "none names_unknown" })
    await connect("web", "192.0.2.2", "tcp/443", { fqdn: "good.example.com" })
    expect((await preview()).outcome).toBe("pass")
    await connect("web", "192.0.2.1", "tcp/443", { fqdn: "bad.example.com" })
    expect((await preview()).outcome).toBe("break")
  })

  it("counts the hours since a host's first flow, less its gaps, within the window", async () => {
    const { connect, previewMode, advance, report } = await startShop()
    await connect("web", "db", "tcp/5432")
    await advance("10 hours", { step: "5 minutes" })
    const gaps = [
      { since: "2025-01-01T02:00:00Z", until: "2025-01-01T04:00:00Z", reason: "not_running" },
      { since: "2025-01-01T03:00:00Z", until: "2025-01-01T04:30:00Z", reason: "set_full" }
    ]
    for (const _retry of [1, 2]) expect((await report("db", { gaps })).status).toBe(200)
    await connect("web", "db", "tcp/5432")

    const preview = await previewMode("db")
    expect([preview.outcome, evidenceOf(preview)]).toEqual(["pass", { db: "weak gaps" }])
    expect(preview.evidence.hosts).toMatchObject([{ hoursObserved: 7.5, numGaps: 2, gaps: gaps.toReversed() }])
    expect((await previewMode("web")).evidence.hosts).toMatchObject([{ strength: "good", hoursObserved: 10 }])
    const later = await previewMode("db", "full", { startDate: "2025-01-01T05:00:00Z" })
    expect(later.evidence.hosts).toMatchObject([{ strength: "good", numGaps: 0 }])
  })

  it("is none for a host that reports nothing, until flows are uploaded for it", async () => {
    const { connect, previewMode, update, engine } = await startShop()
    await update("db", { visibilityLevel: "flow_off" })
    await connect("web", "db", "tcp/5432")
    const preview = await previewMode("db")
    expect([preview.outcome, evidenceOf(preview)]).toEqual(["inconclusive", { db: "none not_reporting" }])
    await engine.flows.upload(org, [
      { src: { ip: "10.0.0.1" }, dst: { ip: "10.0.0.2" }, service: { proto: 6, port: 5432 } }
    ])
    expect(evidenceOf(await previewMode("db"))).toEqual({ db: "weak not_reporting" })
  })

  it("takes a host that reports only drops at its word for a mode, and not for the loss of a rule", async () => {
    const office = { from: "ipList:Office", to: { role: "db" }, services: "tcp/22" }
    const estate = { ...shop(), ipLists: { Office: ["192.0.2.0/24"] } }
    const { connect, previewMode, update, engine, ids, load } = await startShop(estate)
    await load({ ruleSets: { Admins: { rules: [office] } } })
    await update("db", { visibilityLevel: "flow_drops" })
    await connect("web", "db", "tcp/5432")
    await connect("192.0.2.1", "db", "tcp/22")
    expect((await previewMode("db")).outcome).toBe("pass")
    await engine.ruleSets.delete(org, ids.ruleSet("Admins"))
    const preview = await previewMode("db")
    expect([preview.outcome, evidenceOf(preview)]).toEqual(["inconclusive", { db: "none drops_only peers_only" }])
  })

  it("is weak for an idle host, and where a collector's filter may have dropped flows", async () => {
    const { connect, previewMode, update, engine } = await startShop()
    await update("db", { enforcementMode: "idle" })
    await connect("web", "db", "tcp/5432")
    expect(evidenceOf(await previewMode("db"))).toEqual({ db: "weak snapshots_only" })
    const drop = (target) => engine.trafficCollector.create(org, { transmission: "unicast", action: "drop", target })
    await drop({ proto: 17, srcIp: "192.0.2.0/24", dstIp: "10.9.0.0/16" })
    expect(evidenceOf(await previewMode("web"))).toEqual({ web: "good" })
    await drop({ proto: 17, dstPort: 123 })
    expect(evidenceOf(await previewMode("web"))).toEqual({ web: "weak collector_filters" })
  })
})

describe("the hosts that a change tightens", () => {
  const enforced = shop("full", { lab: host("lab", "10.0.0.9", "full"), open: host("web", "10.0.0.8") })
  const names = ({ evidence }) => evidence.hosts.map(({ workload }) => workload.name).sort()

  it("are those that enforce a rule which goes, unless another covers it", async () => {
    const { engine, ids, preview } = await startShop(enforced)
    await engine.ruleSets.delete(org, ids.ruleSet("Shop"))
    expect(names(await preview())).toEqual(["db", "web"])
    const [consumers, providers] = ["role=web", "role=db"].map((pair) => [{ label: ids.label(pair) }])
    const rules = [{ consumers, providers, ingressServices: [{ proto: 6, port: 5000, toPort: 6000 }] }]
    await engine.ruleSets.create(org, { name: "Wider", scopes: [[]], rules })
    expect(names(await preview())).toEqual([])
  })

  it("take in the peers of a host that is relabelled", async () => {
    const { ids, preview } = await startShop(enforced)
    const suppose = [{ workloads: [ids.workload("open")], labels: [ids.label("role=lab")] }]
    expect(names(await preview({ suppose }))).toEqual(["db"])
  })

  it("leave out a host in full that a plain deny names, and take in a selective one", async () => {
    const { preview, load, update } = await startShop(enforced)
    await load({ pending: { boundaries: { Ssh: { from: "ipList:any", to: "all", services: "tcp/22" } } } })
    expect(names(await preview())).toEqual([])
    await update("lab", { enforcementMode: "selective" })
    expect(names(await preview())).toEqual(["lab"])
  })

  it("are all that enforce when a firewall setting takes something away", async () => {
    const { engine, preview, connect } = await startShop(enforced)
    await connect("web", "10.0.0.250", "udp/67")
    await engine.firewall.update(org, { allowDhcpClient: false })
    const result = await preview()
    expect(names(result)).toEqual(["db", "lab", "web"])
    expect(result).toMatchObject({ outcome: "break", newlyBlocked: { groups: [{ port: 67 }] } })
  })
})
