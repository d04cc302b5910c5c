import { describe, expect, it } from "vitest"
import { org, refusal } from "../../fixtures.js"
import { hostsOf, startWeek, talk } from "../suggest/support.js"

const workloads = hostsOf("shop prod web*2 db", "shop dev web", "hr prod web db", "core prod dns")
const estate = {
  workloads,
  ipLists: { Office: ["172.20.0.0/24"], Campus: ["172.20.0.0/16"] },
  ruleSets: {
    Shop: { scope: { app: "shop" }, rules: [{ from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }] }
  },
  pending: { ruleSets: { Desks: { rules: [{ from: "ipList:Office", to: "all", services: "tcp/443" }] } } }
}
const rows = [
  talk(["shop-prod-web-1", "shop-prod-web-2"], "shop-prod-db-1", 5432),
  talk("shop-prod-web-1", "shop-prod-db-1", 22, { days: [0], count: 1, action: "deny" }),
  talk(["172.20.0.9", "192.168.7.7", "8.8.4.4"], "hr-prod-web-1", 443, { count: 10 }),
  talk(Object.keys(workloads), "core-prod-dns-1", 53, { proto: "udp", count: 1 })
]

const linksOf = ({ nodes, links }) => {
  const nameOf = (wanted) => nodes.find(({ key }) => key === wanted).name
  return Object.fromEntries(links.map((link) => [`${nameOf(link.source)} > ${nameOf(link.destination)}`, link]))
}

describe("the map", () => {
  it("sums up traffic by labels, IP list and network, with its verdicts now and under the draft", async () => {
    const drawing = await (await startWeek(estate, ...rows)).draw({ foldShared: true })
    const links = linksOf(drawing)
    expect(Object.keys(links).sort()).toEqual([
      "192.168.7.0/24 > hr | prod",
      "Internet > hr | prod",
      "Office > hr | prod",
      "shop | prod > shop | prod"
    ])
    expect(links["shop | prod > shop | prod"]).toMatchObject({
      flows: 3,
      attempts: 1,
      connections: 701,
      lastSeen: "2025-03-09T10:00:00Z",
      active: { decision: "potentially_blocked", allowed: 2, potentiallyBlocked: 1 },
      services: [{ service: "tcp/5432" }, { service: "tcp/22", name: "S-SSH" }]
    })
    expect(links["Office > hr | prod"]).toMatchObject({
      active: { decision: "potentially_blocked" },
      draft: { decision: "allowed" }
    })
    expect(drawing).toMatchObject({
      numFoldedLinks: 3,
      sharedServices: [{ nodeName: "core | prod", service: "udp/53", numHosts: 6 }]
    })
  })

  it("takes any keys, some hosts and a window", async () => {
    const { draw, ids, engine } = await startWeek(estate, ...rows)
    const request = { by: ["role"], workloads: [ids.workload("shop-prod-db-1")], startDate: "2025-03-08" }
    expect(linksOf(await draw(request))).toMatchObject({
      "web > db": { connections: 200, flows: 2 },
      "db > dns": { connections: 2 }
    })
    expect((await draw(request)).numLinks).toBe(2)
    expect((await refusal(engine.trafficMap.draw(org, { by: ["tier"] }))).message).toMatch(
      /"tier", and the label keys are/
    )
  })

  it("opens one group down to its hosts, and lists a link's flows with their rules", async () => {
    const { draw, engine } = await startWeek(estate, ...rows)
    const open = (await draw()).nodes.find(({ name }) => name === "shop | prod").key
    const drawing = await draw({ open })
    expect(drawing.opened).toMatchObject({ key: open, name: "shop | prod", numHosts: 3, numTalking: 3 })
    expect((await draw({ open: "internet", by: ["app"] })).opened).toMatchObject({ numTalking: 1 })
    expect((await draw({ open, by: ["app"] })).opened).toBeNull()
    const links = linksOf(drawing)
    expect(Object.keys(links)).toEqual(
      expect.arrayContaining(["shop-prod-db-1 > core | prod", "shop | dev > core | prod"])
    )
    const { source, destination } = links["shop-prod-web-1 > shop-prod-db-1"]
    expect((await engine.trafficMap.flowsOfLink(org, { link: { open, source, destination } })).flows).toMatchObject([
      { service: "tcp/5432", days: 7, outcome: "made", active: { decision: "allowed", rules: [{ name: "Shop" }] } },
      { service: "tcp/22", days: 1, outcome: "blocked", active: { rules: [] } }
    ])
  })

  it("leaves a shared service out of a link's flows when asked to fold it", async () => {
    const { draw, engine } = await startWeek(estate, ...rows, talk("hr-prod-web-1", "core-prod-dns-1", 22))
    const { source, destination, flows } = linksOf(await draw({ foldShared: true }))["hr | prod > core | prod"]
    const count = async (foldShared) =>
      (await engine.trafficMap.flowsOfLink(org, { link: { source, destination }, foldShared })).numFlows
    expect([flows, await count(true), await count(false)]).toEqual([1, 1, 3])
  })

  it("shows a user with a scope their own traffic, and opens no group outside it", async () => {
    const { as, draw } = await startWeek(estate, ...rows)
    const open = (await draw()).nodes.find(({ name }) => name === "core | prod").key
    const drawing = await as("ruleset_viewer", "hr").trafficMap.draw(org, { open })
    expect(drawing.nodes.map(({ name, numHosts }) => [name, numHosts])).toEqual([
      ["192.168.7.0/24", null],
      ["Internet", null],
      ["Office", null],
      ["core | prod", null],
      ["hr | prod", 2]
    ])
  })
})
