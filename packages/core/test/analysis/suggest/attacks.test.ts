import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"
import { apartOf, everyDay, hostsOf, linesOf, logOf, range, startWeek, talk } from "./support.js"

const workloads = hostsOf(...range(1, 7).map((number) => `app${number} prod web db`), "core prod jump logs")
const all = Object.keys(workloads)
const [web, db, jump] = ["app1-prod-web-1", "app1-prod-db-1", "core-prod-jump-1"]
const usual = talk(web, db, 5432)
const usualRule = "app1: { from: { role: web }, to: { role: db }, services: tcp/5432 }"
const probe = { days: [3], count: 1 }
const nightly = { count: 1 }
const visits = everyDay.flatMap((day) => talk(jump, all.slice(2 * day, 2 * day + 2), 22, { days: [day], count: 2 }))

describe("what gets no rule", () => {
  it.each([
    ["a blocked attempt", talk(db, web, 8080, { action: "deny" }), `blocked ${db}`],
    ["an unanswered one", talk(db, web, 8080, { answered: "false" }), `unanswered ${db}`],
    ["a sweep across hosts", talk(web, all, 8080, probe), `sweep ${web}`],
    ["a sweep across ports", talk(web, db, range(1, 40, 20), probe), `sweep ${web}`],
    [
      "the answered part of a nightly sweep",
      [
        talk(db, all.slice(4), 8080, { count: 1, answered: "false" }),
        talk(db, all.slice(2, 4), 8080, { count: 1, answered: "true" })
      ].flat(),
      `sweep ${db}`
    ],
    [
      "a nightly scan in a log that shows no answers",
      talk(jump, all, [...range(20, 14, 7), 8080], nightly),
      `sweep ${jump}`
    ],
    ["a nightly scan of one host, by its own client", talk(web, db, range(1, 40, 20), nightly), `sweep ${web}`],
    ["a visit to other hosts each day", visits, `roaming ${jump}`],
    [
      "a host that those visits come to on four days",
      [...visits, ...talk(jump, "app7-prod-db-1", 22, { days: [0, 2, 4], count: 2 })],
      `roaming ${jump}`
    ],
    ["what a deny forbids", talk(db, web, 7000), `deny ${db}`],
    [
      "replies that are logged as connections",
      [
        ...everyDay.flatMap((day) => talk(db, web, range(33_000 + day, 3, 9000), { days: [day], count: 1 })),
        ...talk(db, web, 41_234)
      ],
      `reply ${db}`
    ]
  ])("is %s", async (_, rows, expected) => {
    const boundaries = { Wall: { from: "all", to: "all", services: "tcp/7000" } }
    const report = await (await startWeek({ workloads, boundaries }, usual, rows)).suggest()
    expect([linesOf(report), apartOf(report)]).toEqual([[usualRule], [expected]])
  })

  it("is a sweep across the hosts of two large groups", async () => {
    const cluster = hostsOf("lake prod master*3 worker*24")
    const rows = [
      talk("lake-prod-worker-1", "lake-prod-master-1", 8020),
      talk("172.20.0.9", Object.keys(cluster), 443, probe)
    ]
    const report = await (await startWeek({ workloads: cluster }, ...rows)).suggest()
    expect([report.suggestions.length, apartOf(report)]).toEqual([1, ["sweep 172.20.0.9"]])
  })

  it("is not a dozen well-known ports of one host every day, which are for review", async () => {
    const { suggest } = await startWeek({ workloads }, usual, talk(jump, db, range(700, 12, 2), nightly))
    expect(linesOf(await suggest())).toEqual([usualRule, expect.stringMatching(/ sweep_like$/)])
  })

  it("is not a service on a high port, whose server also calls its client", async () => {
    const { suggest } = await startWeek({ workloads }, usual, talk(db, web, 50_051))
    expect(linesOf(await suggest())).toContain("app1: { from: { role: db }, to: { role: web }, services: tcp/50051 }")
  })

  it("is not steady UDP without a reply, which is recommended if it is syslog", async () => {
    const syslog = talk(web, "core-prod-logs-1", [514, 7777], { proto: "udp", count: 1, answered: "false" })
    const { suggest } = await startWeek({ workloads }, usual, syslog)
    expect(linesOf(await suggest()).slice(1)).toEqual([
      expect.stringMatching(/services: udp\/514, .* }$/),
      expect.stringMatching(/services: udp\/7777, .* one_way$/)
    ])
  })

  it("keeps the rule that was written for a jump host", async () => {
    const ruleSets = { Admin: { rules: [{ from: { role: "jump" }, to: "all", services: "tcp/22" }] } }
    const report = await (await startWeek({ workloads, ruleSets }, usual, visits)).suggest()
    expect([linesOf(report), apartOf(report)]).toEqual([[usualRule], []])
  })
})

describe("the first step against ransomware", () => {
  const managed = Object.fromEntries(all.map((name) => [name, { ...workloads[name], mode: "selective" }]))
  const question = { ransomware: true }
  const rows = [usual, talk(web, db, 445), talk("app2-prod-web-1", all, 3389, probe)]

  it("closes the risky ports but for their real use, and gives the coverage", async () => {
    const { suggest, apply } = await startWeek({ workloads: managed }, ...rows)
    const report = await suggest(question)
    expect(linesOf(report).sort()).toEqual([
      "Ransomware: S-SMB: { from: [all, ipList:any], to: all, services: S-SMB }",
      expect.stringMatching(/^Ransomware: unused services: .*S-RDP.*\] }$/),
      "app1: { from: { role: web }, to: { role: db }, services: S-SMB }"
    ])
    expect(report.coverage.before).toBe(0)
    expect(report.coverage.after).toBeGreaterThan(90)

    const boundaries = report.suggestions.filter(({ kind }) => kind === "boundary")
    await expect(apply(boundaries, question)).rejects.toThrow(/without the rules for its real use/)
    await apply(report.suggestions, question)
    expect((await suggest(question)).suggestions).toEqual([])
  })

  it("does not recommend a boundary that would shut out a pod which can get no rule", async () => {
    const { engine, suggest } = await startWeek({ workloads: managed }, usual)
    const { containerClusterToken } = await engine.containerClusters.create(org, { name: "c" })
    const { clusterProtocol } = engine.as(await engine.clusterProtocol.authenticate(containerClusterToken))
    await clusterProtocol.report({ pods: [{ namespace: "x", name: "p", addresses: ["10.9.0.1"] }] })
    await engine.flowImports.importLogs(org, { logs: [{ name: "pod.csv", text: logOf(talk("10.9.0.1", db, 445)) }] })
    expect(linesOf(await suggest(question)).filter((line) => line.includes("S-SMB"))).toEqual([
      "Ransomware: S-SMB: { from: [all, ipList:any], to: all, services: S-SMB } doubtful_use"
    ])
  })

  it("does not recommend a boundary that would shut a jump host out", async () => {
    const { suggest } = await startWeek({ workloads: managed }, usual, visits)
    expect(linesOf(await suggest(question)).filter((line) => line.includes("S-SSH"))).toEqual([
      "Ransomware: S-SSH: { from: [all, ipList:any], to: all, services: S-SSH } doubtful_use"
    ])
  })
})
