// Times a provision and a quarantine, each from its request until the last of 20 real agents reports it in force.
import { writeFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, it } from "vitest"
import { median } from "../../../bench/measure.js"
import { draft, everyone, expectPort, Lab, org } from "./support/lab.js"
import { namespaces } from "./support/network.js"

const [agents, rounds, port] = [20, 5, 8080]

it("times a provision and a quarantine", async () => {
  expect(namespaces.isMet, namespaces.advice).toBe(true)
  const lab = await Lab.start()
  const openTo = (ports) => ({
    enabled: true,
    providers: everyone,
    consumers: everyone,
    ingress_services: ports.map((each) => ({ port: each, proto: 6 })),
    resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
  })
  const ruleSet = await lab.create(`${draft}/rule_sets`, { name: "Open", scopes: [[]] })
  const rule = await lab.create(`${ruleSet.href}/sec_rules`, openTo([port]))
  await lab.provision()
  const fleet = []
  for (let index = 0; index < agents; index++) {
    const host = index < 2 ? await lab.host([port]) : await lab.bridge.addHost()
    fleet.push(await lab.pair(host, { enforcement_mode: "full" }))
  }
  for (const agent of fleet) agent.command(["run"])

  /** When each agent reported its policy, by the server's record, so that how often this asks is no part of a figure. */
  const appliedAt = async () => {
    for (const deadline = Date.now() + 120_000; Date.now() < deadline;) {
      await sleep(500)
      const applied = await lab.server.get(`${org}/workloads?security_policy_sync_state=applied`)
      if (applied.length === agents)
        return applied.map(({ agent }) => Date.parse(agent.status.security_policy_applied_at))
    }
    throw new Error("Not every agent has applied its policy")
  }
  const timed = async (change) => {
    // The agents finish what follows a change, such as reading their flows, before the next is timed.
    await sleep(1500)
    const start = Date.now()
    await change()
    const times = await appliedAt()
    expect(Math.min(...times), "Every host's policy must change").toBeGreaterThanOrEqual(start)
    return Math.max(...times) - start
  }

  await appliedAt()
  const [target, peer] = fleet
  const workloads = [{ href: target.href }]
  const millis = { provision: [], quarantine: [], release: [] }
  for (let round = 0; round <= rounds; round++) {
    await lab.server.ok("PUT", rule.href, openTo([port, 9000 + round]))
    millis.provision.push(await timed(() => lab.provision()))
    await expectPort(peer.host, target.host, port, "open")
    millis.quarantine.push(
      await timed(() => lab.server.ok("POST", `${org}/quarantine`, { workloads, reason: "Timed" }))
    )
    expect(await lab.server.get(`${org}/quarantine`)).toMatchObject({
      hosts: { is_done: true },
      peers: { is_done: true }
    })
    await expectPort(peer.host, target.host, port, "closed")
    await expectPort(target.host, peer.host, port, "closed")
    millis.release.push(await timed(() => lab.server.ok("POST", `${org}/quarantine/release`, { workloads })))
  }

  // The first round only warms up.
  const [provision, quarantine, release] = Object.values(millis).map((all) => median(all.slice(1)))
  const figures = [
    { name: `A provision reaches the last of ${agents} agents`, value: provision, unit: "ms" },
    { name: "A release does", value: release, unit: "ms" },
    { name: "A quarantine does", value: quarantine, unit: "ms" },
    { name: "… against the provision", value: quarantine / provision, unit: "×", atMost: 2 }
  ]
  writeFileSync(process.env.FIREBREAK_FIGURES, JSON.stringify(figures))
})
