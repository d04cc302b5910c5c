import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { describeWith } from "../../../test-support/requirement.js"
import { dnsmasq, namespacesAndDnsmasq, ResolverFiles } from "./support/dns.js"
import { draft, everyone, Lab, org, PairedHost } from "./support/lab.js"

/** A host that knows its server by name, and asks the resolver itself or through a stub. */
const namedServer = async (hasStub: boolean) => {
  const lab = await Lab.start("pce.test")
  const [host, dns] = await Promise.all([lab.host(), lab.host([443])])
  const serve = (address) =>
    dnsmasq(
      dns,
      [dns[4]],
      ["--local=/test/", `--host-record=pce.test,${address}`, `--host-record=other.test,${dns[4]}`]
    )
  const resolver = await serve(lab.bridge.address)
  if (hasStub) await dnsmasq(host, ["127.0.0.53"], [`--server=${dns[4]}`])
  const files = hasStub ? new ResolverFiles(["127.0.0.53"], [dns[4]]) : new ResolverFiles([dns[4]])
  const agent = new PairedHost(lab, host)
  const pair = async (...more) => {
    const key = await lab.pairingKey({ enforcement_mode: "selective" })
    const flags = ["pair", "--server", lab.url, "--ca", lab.caFile, "--activation-code", key, ...more]
    const { stdout, stderr } = await agent.command(flags, { prefix: files.prefix }).ended
    expect(stderr).toBe("")
    agent.href = /Paired as (\S+)\./.exec(stdout)[1]
  }
  await pair()

  const expectToFollowServer = async () => {
    await resolver.stop()
    const moved = await serve("10.77.0.2")
    lab.bridge.ip("addr add 10.77.0.2/24 dev br0")
    await lab.bridge.order("relay", { address: "10.77.0.2", port: 8443, path: lab["relayPath"] })
    lab.cutServer(true)
    await eventually(() => expect(host.exec("nft", "list table inet firebreak")).toContain("10.77.0.2"))
    lab.cutServer(false)
    await eventually(async () => expect(await agent.ok("status")).toMatch(/Contact +in touch/))
    // The visitor is root too.
    expect(await files.visit(host, { name: "other.test", server: dns[4] })).toBe("unresolved")
    expect(moved.log).not.toContain("other.test")
  }
  return { lab, host, dns, files, agent, pair, expectToFollowServer }
}

describeWith(namespacesAndDnsmasq, "the agent's own look-ups", () => {
  it("pass an override deny of DNS", async () => {
    const { lab, files, agent, expectToFollowServer } = await namedServer(false)
    const [{ href }] = await lab.server.get(`${draft}/ip_lists?name=Any`)
    const ingress_services = [6, 17].map((proto) => ({ proto, port: 53 }))
    const deny = { enabled: true, override: true, consumers: everyone, providers: [{ ip_list: { href } }] }
    await lab.create(`${draft}/rule_sets`, {
      name: "No DNS",
      scopes: [[]],
      deny_rules: [{ ...deny, ingress_services }]
    })
    await lab.provision()
    files.run(agent)
    await agent.inStep()
    await expectToFollowServer()
  })

  it("are the only DNS of a quarantined host, also behind a stub and when it pairs again", async () => {
    const { lab, host, dns, files, agent, pair, expectToFollowServer } = await namedServer(true)
    const running = files.run(agent)
    expect(await files.visit(host, { name: "other.test" })).toBe("connected")
    await lab.server.ok("POST", `${org}/quarantine`, { workloads: [{ href: agent.href }], reason: "Beaconing" })
    await eventually(async () => expect(await agent.ok("status")).toMatch(/State +quarantined/))
    await expectToFollowServer()

    await lab.server.ok("PUT", `${org}/workloads/unpair`, {
      workloads: [{ href: agent.href }],
      firewall_restore: "saved"
    })
    expect((await running.ended).stdout).toContain("It stays quarantined")
    expect(await files.visit(host, { name: "other.test", server: dns[4] })).toBe("unresolved")
    await pair()
    expect(await agent.ok("status")).toMatch(/State +quarantined/)
  })
})
