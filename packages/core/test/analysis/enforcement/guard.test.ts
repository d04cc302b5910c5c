import { buildEstateOn } from "@firebreak/testing"
import { Context, Effect, Stream } from "effect"
import { describe, expect, it } from "vitest"
import { FlowStore } from "../../../src/base/storage/FlowStore.js"
import { org, refusal, sharedPorts, start } from "../../fixtures.js"
import { host, webToDb } from "../preview/support.js"
import { estateWith, outcomesOf, ssh, startRollout } from "./support.js"

describe("the guard of a change of mode", () => {
  it("changes ready hosts, which then block, and on a dry run gives the same answer and stores nothing", async () => {
    const shop = await startRollout()
    const dry = await shop.enforce("web db", { dryRun: true })
    expect([await shop.modeOf("db"), await shop.events("workload.enforce")]).toEqual(["visibility_only", []])
    expect(await shop.enforce("web db")).toEqual(dry)
    expect(outcomesOf(dry)).toEqual({ web: "changed", db: "changed" })
    await shop.fleet.sync()
    expect((await shop.connect("web", "db", "tcp/5432")).connected).toBe(true)
    expect((await shop.connect("web", "db", "tcp/23")).connected).toBe(false)
    expect(outcomesOf(await shop.enforce("web"))).toEqual({ web: "unchanged" })
    expect(await shop.events("workload.enforce")).toHaveLength(2)
  })

  it("holds lost traffic against the end that would block it, outbound too, and lets the other host go ahead", async () => {
    const shop = await startRollout()
    await shop.connect("web", "203.0.113.5", "udp/123")
    const result = await shop.enforce("db web")
    expect(outcomesOf(result)).toEqual({ web: "refused blocks_traffic", db: "changed" })
    expect(result.hosts[0].lostTraffic).toMatchObject([
      { direction: "outbound", peer: { address: "203.0.113.5" }, proto: 17, port: 123, connections: 1 }
    ])
    expect([await shop.modeOf("web"), await shop.modeOf("db")]).toEqual(["visibility_only", "full"])
    expect(outcomesOf(await shop.enforce("web", { mode: "selective" }))).toEqual({ web: "changed" })
  })

  it("lets accepted traffic go, and a TCP attempt that nobody answered, but no unanswered datagram", async () => {
    const shop = await startRollout()
    const unanswered = (ip, proto) => ({
      src: { ip: "10.5.5.5" },
      dst: { ip },
      service: { proto, port: 514 },
      answered: false
    })
    await shop.engine.flows.upload(org, [unanswered("10.0.0.1", 6), unanswered("10.0.0.2", 17)])
    expect(outcomesOf(await shop.enforce("web db"))).toEqual({ web: "changed", db: "refused blocks_traffic" })
    await shop.engine.acceptances.create(org, { reason: "Retired", source: { address: "10.5.5.5" } })
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: "changed" })
  })

  it.each(["tcp/22", "tcp/3389", "tcp/5985", "tcp/5986"])("refuses to lose %s that is in use", async (service) => {
    const shop = await startRollout()
    await shop.connect("10.8.0.1", "db", service)
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: "refused management_lost" })
  })

  it.each([
    ["no rule", {}, "full", false],
    ["a rule for Windows' ports only", { rules: [{ ...ssh, services: "tcp/3389" }] }, "full", false],
    ["a rule from labels that nobody has", { rules: [{ ...ssh, from: { role: "jump" } }] }, "full", false],
    ["a rule from the host itself", { rules: [{ ...ssh, from: { role: "db" } }] }, "full", false],
    ["a rule from another workload", { rules: [{ ...ssh, from: { role: "web" } }] }, "full", true],
    ["a rule that an override denies", { rules: [ssh], denyRules: [{ ...ssh, override: true }] }, "full", false],
    ["no deny", {}, "selective", true],
    ["a deny of everybody", { denyRules: [{ ...ssh, from: "ipList:Everywhere" }] }, "selective", false],
    [
      "an exception to that deny",
      { rules: [ssh], denyRules: [{ ...ssh, from: "ipList:Everywhere" }] },
      "selective",
      true
    ]
  ])("finds out whether anybody could log in, given %s", async (_, ruleSet, mode, canLogIn) => {
    const shop = await startRollout({
      ...estateWith(),
      labels: { role: ["jump"] },
      ipLists: { Admins: ["10.9.0.0/24"], Everywhere: ["0.0.0.0/0"] },
      ruleSets: { Shop: { rules: [webToDb] }, Logins: ruleSet }
    })
    expect(outcomesOf(await shop.enforce("db", { mode })).db).toBe(canLogIn ? "changed" : "refused no_management_rule")
  })

  it("counts a login from another server only if somebody can log in to that one", async () => {
    const amongAll = { from: "all", to: "all", services: "All Services" }
    const shop = await startRollout(estateWith({ rules: [amongAll] }))
    const shutOut = "refused no_management_rule"
    expect(outcomesOf(await shop.enforce("web db"))).toEqual({ web: shutOut, db: shutOut })
    expect(outcomesOf(await shop.enforce("web"))).toEqual({ web: "changed" })
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: shutOut })
    const destination = { workload: shop.ids.workload("web") }
    await shop.engine.acceptances.create(org, { reason: "Console", destination, services: [{ proto: 6, port: 22 }] })
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: "changed" })
  })

  it("finds a login through several enforced servers", async () => {
    const hop = (from, to) => ({ ...ssh, from, to: { role: to } })
    const rules = [webToDb, hop("ipList:Admins", "jump"), hop({ role: "jump" }, "web"), hop({ role: "web" }, "db")]
    const shop = await startRollout(estateWith({ rules, workloads: { jump: host("jump", "10.0.0.3", "full") } }))
    expect(outcomesOf(await shop.enforce("db web"))).toEqual({ web: "changed", db: "changed" })
  })

  it("takes no rule for SSH as a login to Windows that runs no SSH server", async () => {
    const shop = await startRollout(estateWith({ workloads: { web: { ...host("web", "10.0.0.1"), os: "windows" } } }))
    expect(outcomesOf(await shop.enforce("web db"))).toEqual({ web: "refused no_management_rule", db: "changed" })
  })

  it("does not write off traffic that only a peer's trial blocks, since the revert must bring it back", async () => {
    const shop = await startRollout()
    await shop.connect("web", "db", "tcp/23")
    await shop.enforce("db", { force: true, revertAfterSeconds: 600 })
    expect(outcomesOf(await shop.enforce("web"))).toEqual({ web: "refused blocks_traffic" })
    await shop.engine.enforcement.confirm(org, { force: true })
    expect(outcomesOf(await shop.enforce("web"))).toEqual({ web: "changed" })
  })

  it("takes RDP for Windows, an SSH server's own port, and an operator's word that a host needs no login", async () => {
    const workloads = { web: { ...host("web", "10.0.0.1"), os: "windows" } }
    const shop = await startRollout(
      estateWith({ workloads, rules: [webToDb, { ...ssh, services: ["tcp/22", "tcp/3389"] }] })
    )
    const listening = [{ protocol: 6, address: "0.0.0.0", port: 2222, process_name: "/usr/sbin/sshd" }]
    const { auth_username, secret } = shop.fleet.agent("db").state.pairing
    await shop.fetch("/agent/v1/heartbeat", {
      method: "POST",
      headers: { authorization: `Basic ${btoa(`${auth_username}:${secret}`)}`, "content-type": "application/json" },
      body: JSON.stringify({ open_service_ports: listening })
    })
    const result = await shop.enforce("web db")
    expect(outcomesOf(result)).toEqual({ web: "changed", db: "refused no_management_rule" })
    expect(result.hosts[0].objections[0].reason).toMatch(/tcp\/2222$/)
    await shop.engine.acceptances.create(org, { reason: "Console only", services: [{ proto: 6, port: 2222 }] })
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: "changed" })
  })

  it("refuses a host with no flows, with only its peers' flows, or observed for too short a time", async () => {
    const workloads = { quiet: host("db", "10.0.0.3"), mute: host("db", "10.0.0.4") }
    const shop = await startRollout(estateWith({ workloads, flows: [] }))
    await shop.report("web", {
      flows: [
        {
          src: { ip: "10.0.0.1" },
          dst: { ip: "10.0.0.4" },
          service: { proto: 6, port: 5432 },
          flow_direction: "outbound",
          policy_decision: "allowed"
        }
      ]
    })
    const refused = "refused little_evidence"
    expect(outcomesOf(await shop.enforce("quiet mute db", { minHours: 0, dryRun: true }))).toEqual({
      quiet: refused,
      mute: refused,
      db: "changed"
    })
    await shop.advance("23 hours")
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: refused })
    await shop.advance("1 hour")
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: "changed" })
  })

  it("refuses to tighten a host that is offline, suspended or quarantined, but loosens it, and minds no absent peer", async () => {
    const shop = await startRollout()
    shop.fleet.agent("web").fallSilent()
    await shop.advance("2 hours")
    expect(outcomesOf(await shop.enforce("web db", { dryRun: true }))).toEqual({
      web: "refused offline",
      db: "changed"
    })
    await shop.engine.quarantines.quarantine(org, { ...shop.named("db"), reason: "Test" })
    await shop.update("db", { agentStatus: "suspended" })
    expect(outcomesOf(await shop.enforce("db"))).toEqual({ db: "refused suspended quarantined" })
    expect(outcomesOf(await shop.enforce("web db", { mode: "idle" }))).toEqual({ web: "changed", db: "changed" })
  })

  it("leaves out an unmanaged host among others, and refuses one that is named, even by force", async () => {
    const shop = await startRollout(estateWith({ workloads: { printer: { address: "10.0.0.9" } } }))
    expect(outcomesOf(await shop.enforce("printer", { force: true }))).toEqual({ printer: "refused unmanaged" })
    const { counts } = await shop.engine.enforcement.enforce(org, { all: true, mode: "full" })
    expect([counts, await shop.modeOf("printer")]).toEqual([
      { changed: 2, unchanged: 0, refused: 0, skipped: 1 },
      "visibility_only"
    ])
  })

  it("refuses the hosts whose change would break an assertion, when they are loosened too", async () => {
    const shop = await startRollout(estateWith({ workloads: { other: host("other", "10.0.0.3", "full") } }))
    const [web, db] = ["web", "db"].map((role) => [{ label: shop.ids.label(`role=${role}`) }])
    await shop.enforce("db")
    await shop.engine.assertions.create(org, {
      name: "No telnet",
      sources: web,
      destinations: db,
      reaches: "never",
      services: [{ proto: 6, port: 23 }]
    })
    expect(outcomesOf(await shop.enforce("db other", { mode: "visibility_only" }))).toEqual({
      db: "refused breaks_assertion",
      other: "changed"
    })
  })

  it("goes ahead by force, with a warning that keeps the objections", async () => {
    const shop = await startRollout()
    await shop.connect("10.8.0.1", "db", "tcp/22")
    expect(outcomesOf(await shop.enforce("db", { force: true }))).toEqual({ db: "changed management_lost" })
    expect(await shop.events("workload.enforce")).toMatchObject([
      {
        severity: "warning",
        changes: [{ fields: { enforcementMode: { before: "visibility_only", after: "full" } } }],
        notifications: [{ info: { cause: "management_lost" } }]
      }
    ])
  })

  it("guards a workload manager by traffic that they may not read, and only in their scope", async () => {
    const shop = await startRollout()
    await shop.connect("web", "db", "tcp/23")
    const { enforcement } = shop.asUser(7, "workload_manager", [shop.ids.label("role=db")])
    const result = await enforcement.enforce(org, { all: true, mode: "full" })
    expect([outcomesOf(result), result.hosts[0].lostTraffic]).toEqual([{ db: "refused blocks_traffic" }, []])
    expect(await refusal(enforcement.enforce(org, { ...shop.named("web"), mode: "idle" }))).toMatchObject({
      _tag: "Forbidden"
    })
  })
})

describe("a check that other writes overtake", () => {
  /** An engine on which `meanwhile` runs during each check, once the check has its snapshot. */
  const startRacing = async () => {
    const ports = sharedPorts()
    const flows = Context.get(ports, FlowStore)
    const race = { checks: 0, meanwhile: async (_check: number): Promise<unknown> => null }
    const read = (selection) =>
      selection.orgId === org
        ? Stream.unwrap(
            Effect.as(
              Effect.promise(() => race.meanwhile(++race.checks)),
              flows.read(selection)
            )
          )
        : flows.read(selection)
    const engine = await start(Context.add(ports, FlowStore, { ...flows, read }))
    const managed = (role, address) => ({ ...host(role, address), agent: false })
    const workloads = {
      web: managed("web", "10.0.0.1"),
      db: managed("db", "10.0.0.2"),
      other: managed("other", "10.0.0.3")
    }
    const ids = await buildEstateOn(engine, estateWith({ workloads }))
    const enforce = () =>
      engine.enforcement.enforce(org, { workloads: [ids.workload("db")], mode: "full", minHours: 0 })
    const rival = await start(ports)
    return {
      race,
      rival,
      ids,
      enforce,
      modeOfDb: async () => (await rival.workloads.get(org, ids.workload("db"))).enforcementMode
    }
  }

  it.each([
    [
      "a peer loses its labels",
      ({ workloads }, ids) => workloads.update(org, ids.workload("web"), { labels: [] }),
      "refused blocks_traffic"
    ],
    [
      "the rules are taken away",
      async ({ ruleSets, provision }, ids) => (await ruleSets.delete(org, ids.ruleSet("Shop")), provision()),
      "refused no_management_rule blocks_traffic"
    ],
    [
      "the host is quarantined",
      ({ quarantines }, ids) => quarantines.quarantine(org, { workloads: [ids.workload("db")], reason: "Test" }),
      "refused quarantined"
    ]
  ])("is made again when %s on another server", async (_, write, outcome) => {
    const { race, rival, ids, enforce } = await startRacing()
    race.meanwhile = async (check) => check === 1 && write(rival, ids)
    expect([outcomesOf(await enforce()).db, race.checks]).toEqual([outcome, 2])
  })

  it("stands when they touch nothing that it rests on", async () => {
    const { race, rival, ids, enforce } = await startRacing()
    race.meanwhile = async () => {
      await rival.workloads.update(org, ids.workload("other"), { labels: [] })
      await rival.workloads.update(org, ids.workload("db"), { description: "Kept" })
    }
    expect([outcomesOf(await enforce()).db, race.checks]).toEqual(["changed", 1])
    expect((await rival.workloads.get(org, ids.workload("db"))).description).toBe("Kept")
  })

  it("is never acted on, however often that happens", async () => {
    const { race, rival, ids, enforce, modeOfDb } = await startRacing()
    race.meanwhile = (check) =>
      rival.workloads.update(org, ids.workload("web"), { enforcementMode: check % 2 ? "idle" : "selective" })
    expect([(await refusal(enforce())).code, await modeOfDb()]).toEqual(["check_outdated", "visibility_only"])
  })
})
