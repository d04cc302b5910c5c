import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { describeWith } from "../../../test-support/requirement.js"
import { flowSetSize } from "../src/rules/verdicts.js"
import { agentCommand, draft, everyone, expectPort, Lab, rulesOn } from "./support/lab.js"
import { namespaces } from "./support/network.js"
import { allow, on, policyOf, withAnyone } from "./support/rules.js"
import { shimTransactions } from "./support/shim.js"

const twoHosts = async () => {
  const lab = await Lab.start()
  const [client, host] = await Promise.all([lab.host(), lab.host([22, 80])])
  const agent = await lab.pair(host, { enforcement_mode: "full" })
  return { lab, client, host, agent, provision: policyOf(lab), ...(await withAnyone(lab)) }
}

/** The reasons of the gaps that a stopped agent could not hand to its server. */
const gapsKept = async (agent) => {
  await agent.stop()
  const saved = readFileSync(join(agent.folder, "backlog.json"), "utf8")
  return Array.from(
    saved.matchAll(/"since":"([^"]+)","until":"([^"]+)","reason":"(\w+)"/g),
    ([, since, until, reason]) => ({ since, until, reason })
  )
}

describeWith(namespaces, "the agent's table", () => {
  it("counts every connection once, while its rules are replaced and its agent restarts", async () => {
    const { lab, client, host, agent, provision, inbound } = await twoHosts()
    agent.run({ seconds: 0.1 })
    await provision([agent], [inbound(on(80))])
    await client.order("keepCalling", { to: host[4], port: 80 })
    for (const port of [1, 2, 3]) await provision([agent], [inbound(on(port, 80))])
    await agent.stop()
    agent.run({ seconds: 3600 })
    await provision([agent], [inbound(on(80))])
    const made = await client.order("stopCalling")
    // The last flows are still in the kernel when the table goes.
    await agent.update({ enforcement_mode: "idle" })
    await agent.inStep()
    expect(agent.tables()).toBe("")
    await agent.stop()
    const counted = (await lab.flows(80)).reduce((sum, row) => sum + row.num_connections, 0)
    expect(made).toBeGreaterThan(50)
    expect(counted).toBe(made)
  })

  it("changes only elements when peers change, and keeps a long list across a restart", async () => {
    const { lab, client, host, agent, provision } = await twoHosts()
    const many = Array.from({ length: 300 }, (_, index) => ({ from_ip: `10.1.${index >> 6}.${(index & 63) * 4}` }))
    const ranges = [...many, { from_ip: "10.2.0.0/16" }, { from_ip: "fd01::1", to_ip: "fd01::3" }]
    const list = await lab.create(`${draft}/ip_lists`, { name: "many", ip_ranges: ranges })
    const { here, env } = shimTransactions(`tee -a $here/log | $nft "$@"`)
    agent.run({ seconds: 3600, env })
    await provision([agent], [allow([{ ip_list: list }], everyone, on(80))])
    const rules = () => host.exec("nft", "--terse", "--handle", "list ruleset")
    const before = rules()

    const admit = async (state, ...more) => {
      writeFileSync(join(here, "log"), "")
      await lab.server.ok("PUT", list.href, { ip_ranges: [...ranges, ...more] })
      await lab.provision()
      await agent.inStep()
      await expectPort(client, host, 80, state)
      expect(rules()).toBe(before)
      expect(host.exec("cat", join(here, "log"))).not.toContain("10.1.")
    }
    await admit("open", { from_ip: client[4] }, { from_ip: client[6] })
    await admit("closed", { from_ip: "10.77.0.200", to_ip: "10.77.0.203" })
    await admit("open", { from_ip: "10.77.0.0/24" }, { from_ip: "fd77::10/126" })

    await agent.stop()
    host.exec("nft", "delete table inet firebreak")
    await agent.ok("apply")
    await expectPort(client, host, 80, "open")
    expect(host.exec("nft", "list table inet firebreak").match(/10\.1\.\d+\.\d+/g)).toHaveLength(300)
  })

  it("is repaired without waiting for a check, and a time without it or with a full set is a gap", async () => {
    const { lab, client, host, agent, provision, inbound } = await twoHosts()
    agent.run({ seconds: 3600 })
    await provision([agent], [inbound(on(80))])
    await expectPort(client, host, 22, "closed")
    const peers = /@(peers_\w+)/.exec(host.exec("nft", "list chain inet firebreak inbound"))[1]
    const rules = () => rulesOn(host, peers)
    const intact = rules()
    lab.cutServer(true)
    const began = new Date().toISOString()
    for (const tampering of [
      "flush table inet firebreak",
      "flush ruleset",
      "insert rule inet firebreak input accept",
      `flush set inet firebreak ${peers}`,
      "add chain inet firebreak input { policy drop; }",
      "add counter inet firebreak theirs",
      "add table inet firebreak { flags dormant; }"
    ]) {
      host.exec("nft", tampering)
      await eventually(() => expect(rules(), tampering).toBe(intact))
      await expectPort(client, host, 22, "closed")
    }
    await expectPort(client, host, 80, "open")

    const ports = Array.from({ length: flowSetSize + 100 }, (_, index) => 1000 + index)
    await client.order("sendUdp", { from: client[4], to: host[4], ports })
    const gaps = await gapsKept(agent)
    expect(gaps.map(({ reason }) => reason)).toEqual(expect.arrayContaining(["table_missing", "set_full"]))
    for (const { since, until } of gaps) expect(since <= until && until >= began).toBe(true)
  })

  it("notes the broadcasts of a host that has no address yet", async () => {
    const { lab, client, agent } = await twoHosts()
    agent.run()
    await agent.inStep()
    client.ip("addr flush dev eth0", "route add 255.255.255.255 dev eth0")
    await client.order("sendUdp", { from: "0.0.0.0", fromPort: 68, to: "255.255.255.255", ports: [67, 67] })
    await lab.shows(67, ["inbound 0.0.0.0 255.255.255.255 blocked"], 17)
  })

  it("is tried before a pairing key is used", async () => {
    const lab = await Lab.start()
    const host = await lab.bridge.addHost()
    const key = await lab.pairingKey({ allowed_uses_per_key: 1 })
    const args = [
      "pair",
      "--state-dir",
      join(lab.folder, "state"),
      "--server",
      lab.url,
      "--ca",
      lab.caFile,
      "--activation-code",
      key
    ]
    // An nft before 0.9.5 knows no counters in sets.
    const { env } = shimTransactions(`sed 's/^ *counter$/unknown/' | $nft "$@"`)
    const { code, stderr } = await agentCommand(host, args, { env }).ended
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("nftables 0.9.5") })
    expect((await agentCommand(host, args).ended).code).toBe(0)
    expect(host.exec("nft", "list ruleset")).toBe("")
  })
})
