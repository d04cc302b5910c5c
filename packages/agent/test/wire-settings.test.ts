import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { describeWith } from "../../../test-support/requirement.js"
import { Docker } from "./support/docker.js"
import { everyone, expectPort, Lab } from "./support/lab.js"
import { expectCarried, expectCut, Line, namespaces, probe } from "./support/network.js"
import { changeSettings, deny, on, policyOf, withAnyone } from "./support/rules.js"

/** A host in full enforcement with a running agent, and another without one. */
const twoHosts = async (ports: Array<number>) => {
  const lab = await Lab.start()
  const [other, host] = await Promise.all([lab.host(ports), lab.host(ports)])
  const agent = await lab.pair(host, { enforcement_mode: "full" })
  agent.run()
  await agent.inStep()
  return { lab, other, host, agent, provision: policyOf(lab), ...(await withAnyone(lab)) }
}

const expectUdp = async (from, to, family, port, shouldPass) =>
  expect(await probe([{ from, to, family, proto: 17, port, shouldPass }])).toEqual([shouldPass ? "passed" : "silence"])

describeWith(namespaces, "settings on the wire", () => {
  it("lets DNS, DHCP and IPv6 be blocked, but never the server", async () => {
    const { lab, other, host, agent, provision, anyone, inbound } = await twoHosts([53, 67, 80])
    await expectPort(host, other, 53, "open")
    await expectUdp(host, other, 4, 67, true)

    await provision([agent], [inbound(on(80))], [deny(everyone, anyone, [{ proto: 6 }, { proto: 17 }], true)])
    await expectPort(host, other, 53, "closed")
    await expectUdp(host, other, 4, 53, false)
    await expectUdp(host, other, 4, 67, true)
    await expectUdp(other, host, 6, 80, true)

    await changeSettings(lab, agent, { allow_dhcp_client: false, allow_ipv6: false })
    await expectUdp(host, other, 4, 67, false)
    await expectUdp(other, host, 6, 80, false)
    await expectUdp(other, host, 4, 80, true)
  })

  it("ends a trace at the host only with allow_traceroute", async () => {
    const { lab, other, host, agent } = await twoHosts([])
    const trace = (waitMillis) =>
      Promise.all(
        [4, 6].map((v) => other.order("sendUdp", { from: other[v], to: host[v], ports: [33_434], waitMillis }))
      )
    expect(await trace(20_000)).toEqual(["ECONNREFUSED", "ECONNREFUSED"])
    await lab.shows(33_434, [`inbound ${other[4]} ${host[4]} blocked`], 17)

    // The host says that a datagram has run out of hops, or does not.
    const docker = new Docker(host)
    await docker.run()
    other.ip(`route add 172.17.0.0/16 via ${host[4]}`)
    const timesExceeded = () => Number(/IcmpInTimeExcds +(\d+)/.exec(other.exec("nstat", "-asz", "IcmpInTimeExcds"))[1])
    const expire = () =>
      other.order("sendUdp", { from: other[4], to: "172.17.0.2", ports: [33_435], ttl: 1, waitMillis: 200 })
    await expire()
    await eventually(() => expect(timesExceeded()).toBe(1))

    await changeSettings(lab, agent, { allow_traceroute: false })
    expect(await trace(200)).toEqual([null, null])
    await expire()
    expect(timesExceeded()).toBe(1)
  })

  it("tracks nothing of a stateless rule, which opens nothing else", async () => {
    const { lab, other, host, agent, provision, anyone, inbound, outbound } = await twoHosts([22, 5000, 5001])
    const stateless = { stateless: true }
    const rules = [inbound(on(5000, 8080), stateless), outbound(on(5001, 6000), stateless)]
    const tracked = (port) =>
      host
        .exec("cat", "/proc/net/nf_conntrack")
        .split("\n")
        .filter((line) => line.includes(`port=${port} `))
    await provision([agent], rules)
    const lines = []
    for (const proto of [6, 17] as const) {
      lines.push(
        await Line.open(other, host, host[4], proto, 5000),
        await Line.open(host, other, other[6], proto, 5001)
      )
    }
    await expectCarried(...lines)
    expect([...tracked(5000), ...tracked(5001)]).toEqual([])
    await lab.shows(5000, [`inbound ${other[4]} ${host[4]} allowed`])
    await lab.shows(5001, [`outbound ${host[6]} ${other[6]} allowed`], 17)

    // What comes from the rule's port looks like a reply.
    expect(await other.order("connectFrom", { fromPort: 6000, to: host[4], port: 22, waitMillis: 200 })).toBe(false)
    await other.order("sendUdp", {
      from: other[4],
      fromPort: 6000,
      to: host[4],
      ports: [22, 5001],
      text: "backwards",
      waitMillis: 200
    })
    expect(await host.order("hasHeard", "backwards")).toBe(false)

    await provision([agent], rules, [deny(anyone, everyone, on(5000), true), deny(everyone, anyone, on(5001), true)])
    await expectCut(...lines)
    await expectPort(other, host, 5000, "closed")

    // Beside NAT, a published port is tracked, and the host's own is not once a first packet has shown it to be its own.
    const docker = new Docker(host)
    const container = await docker.run([80])
    docker.publish(8080, container, 80)
    await provision([agent], rules)
    for (let round = 0; round < 3; round++) {
      await expectPort(other, host, 8080, "open")
      await expectPort(container, other, 5001, "open")
    }
    const before = tracked(5000).length
    const probes = Array.from({ length: 20 }, () => ({
      from: other,
      to: host,
      family: 4,
      proto: 6,
      port: 5000,
      shouldPass: true
    }))
    expect(new Set(await probe(probes))).toEqual(new Set(["passed"]))
    expect(tracked(5000).length - before).toBeLessThan(4)
  })

  it("applies the rules under Test, and none under Build", async () => {
    const { lab, other, host, agent, provision, anyone, inbound } = await twoHosts([80, 81])
    await agent.update({ enforcement_mode: "visibility_only", agent: { config: { log_traffic: true } } })
    await provision([agent], [inbound(on(79))], [deny(anyone, everyone, on(80, 81))])
    const rules = () => host.exec("nft", "list table inet firebreak")
    expect(rules()).toMatch(/deny_rules/)
    await expectPort(other, host, 80, "open")
    await lab.shows(80, [`inbound ${other[4]} ${host[4]} potentially_blocked blocked`])

    await agent.update({ agent: { config: { log_traffic: false } } })
    await agent.inStep()
    expect(rules()).not.toMatch(/deny_rules|sec_rules|potentially/)
    await expectPort(other, host, 81, "open")
    await eventually(async () =>
      expect((await lab.flows(81)).map((row) => row.policy_decision)).toEqual(Array(2).fill("potentially_blocked"))
    )
  })
})
