import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { describeWith } from "../../../test-support/requirement.js"
import { Docker } from "./support/docker.js"
import { expectPort, Lab, org } from "./support/lab.js"
import { expectCarried, expectCut, Line, namespaces } from "./support/network.js"
import { policyOf, withAnyone } from "./support/rules.js"

const quarantine = (lab: Lab, { href }) =>
  lab.server.ok("POST", `${org}/quarantine`, { workloads: [{ href }], reason: "Test" })
const release = (lab: Lab, { href }) => lab.server.ok("POST", `${org}/quarantine/release`, { workloads: [{ href }] })

describeWith(namespaces, "quarantine on the wire", () => {
  it("is kept by the peers of a host that has no agent, in every mode", async () => {
    const lab = await Lab.start()
    const [bad, peer, bystander] = await Promise.all([lab.host([22, 68]), lab.host([22, 67]), lab.host()])
    const docker = new Docker(peer)
    const container = await docker.run([80])
    docker.publish(8080, container, 80)
    const interfaces = [4, 6].map((family) => ({ name: "eth0", address: bad[family] }))
    const workload = await lab.create(`${org}/workloads`, { name: "bad", hostname: "bad", interfaces })
    const agent = await lab.pair(peer, { enforcement_mode: "idle" })
    const { inbound, outbound } = await withAnyone(lab)
    const all = [{ proto: 6 }, { proto: 17 }]
    agent.run()
    await policyOf(lab)([agent], [inbound(all), outbound(all)])

    for (const enforcement_mode of ["idle", "visibility_only", "selective", "full"]) {
      await agent.update({ enforcement_mode })
      await agent.inStep()
      const lines = await Promise.all([
        Line.open(bad, peer, peer[4], 6, 22),
        Line.open(peer, bad, bad[6], 17, 22),
        Line.open(bad, container, peer[6], 6, 8080),
        Line.open(container, bad, bad[4], 6, 22)
      ])
      await quarantine(lab, workload)
      await agent.inStep()
      await expectCut(...lines)
      await expectPort(bad, peer, 22, "closed")
      await expectPort(bystander, peer, 8080, "open")
      if (enforcement_mode === "idle") {
        expect(peer.exec("nft", "list table inet firebreak")).not.toMatch(/\bct /)
        await lab.shows(22, [`inbound ${bad[4]} ${peer[4]} blocked`])
      }

      // A DHCP server goes on serving it.
      await bad.order("sendUdp", { from: bad[4], to: peer[4], ports: [67], text: `request ${enforcement_mode}` })
      await peer.order("sendUdp", { from: peer[4], to: bad[4], ports: [68], text: `offer ${enforcement_mode}` })
      await eventually(async () => expect(await peer.order("hasHeard", `request ${enforcement_mode}`)).toBe(true))
      await eventually(async () => expect(await bad.order("hasHeard", `offer ${enforcement_mode}`)).toBe(true))
      await release(lab, workload)
    }
  })

  it("leaves a host only its server and the responders, though it is suspended, unpaired or paired again", async () => {
    const lab = await Lab.start()
    const [bad, other, responder] = await Promise.all([lab.host([22]), lab.host([22, 53, 67]), lab.host()])
    const container = await new Docker(bad).run()
    await lab.server.ok("PUT", `${org}/quarantine/settings`, { responders: [responder[4], responder[6]] })
    const [agent, responding] = await Promise.all(
      [bad, responder].map((host) => lab.pair(host, { enforcement_mode: "idle" }))
    )
    const running = agent.run()
    responding.run()
    await agent.inStep()
    await agent.ok("suspend")
    const lines = [await Line.open(other, bad, bad[4], 6, 22), await Line.open(bad, other, other[6], 6, 22)]
    const forensics = await Line.open(responder, bad, bad[4], 6, 22)
    const expectContained = async () => {
      await expectPort(other, bad, 22, "closed")
      await expectPort(bad, other, 53, "closed")
      await expectPort(container, other, 22, "closed")
      await expectPort(responder, bad, 22, "open")
    }

    await quarantine(lab, agent)
    await eventually(async () =>
      expect(await lab.server.get(`${org}/quarantine`)).toMatchObject({
        hosts: { counts: { applied: 1 } },
        peers: { is_done: true }
      })
    )
    await expectCut(...lines)
    await expectCarried(forensics)
    // Only a DHCP client gets out on its server's port.
    const request = { to: other[4], ports: [67] }
    await bad.order("sendUdp", { ...request, from: bad[4], text: "secret" })
    await container.order("sendUdp", { ...request, from: container[4], fromPort: 68, text: "secret" })
    await bad.order("sendUdp", { ...request, from: bad[4], fromPort: 68, text: "renewal" })
    await eventually(async () => expect(await other.order("hasHeard", "renewal")).toBe(true))
    expect(await other.order("hasHeard", "secret")).toBe(false)
    await expectContained()
    expect(await agent.command(["suspend"]).ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("quarantined")
    })

    const vens = [{ href: (await agent.workload()).ven.href }]
    await lab.server.ok("PUT", vens[0].href, { status: "active" })
    await lab.server.ok("PUT", `${org}/vens/unpair`, { vens, firewall_restore: "disable" })
    expect((await running.ended).stdout).toContain("stays quarantined")
    await expectContained()
    bad.exec("nft", "delete table inet firebreak")
    await agent.ok("apply")
    await expectContained()

    const again = await lab.pair(bad, { enforcement_mode: "idle" })
    again.run()
    await again.inStep()
    await expectPort(other, bad, 22, "closed")
    await release(lab, again)
    await eventually(() => expect(again.tables()).not.toContain("firebreak"))
  })
})
