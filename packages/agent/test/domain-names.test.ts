import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { eventually, until } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { describeWith } from "../../../test-support/requirement.js"
import { Docker } from "./support/docker.js"
import { dnsmasq, namespacesAndDnsmasq, ResolverFiles } from "./support/dns.js"
import { draft, everyone, Lab } from "./support/lab.js"

const https = [{ proto: 6, port: 443 }]
const address = (family, number) => (family === 4 ? `10.77.0.${number}` : `fd77::${number}`)
const record = (name, number, seconds = 300) =>
  `--host-record=${name},${address(4, number)},${address(6, number)},${seconds}`

/** Each name has an address of its own, so that no look-up opens the way for another. */
const zone = [
  ...["--local=/test/", "--local-ttl=300", "--cname=www.shop.test,edge.cdn.test", "--cname=alias.test,n109.shop.test"],
  ...[
    record("edge.cdn.test", 120),
    record("api.test", 121),
    record("other.test", 122),
    record("brief.shop.test", 123, 0)
  ],
  record("a.b.shop.test", 124),
  ...Array.from({ length: 10 }, (_, n) => record(`n${100 + n}.shop.test`, 100 + n))
]

/** A host whose blocked connections are refused at once, a resolver, and a web server on every address of the zone. */
const site = async ({ mode = "full" } = {}) => {
  const lab = await Lab.start()
  const [host, dns, web] = await Promise.all([lab.host(), lab.host(), lab.host()])
  const numbers = Array.from({ length: 25 }, (_, n) => 100 + n)
  web.ip(
    ...numbers.flatMap((n) => [`addr add ${address(4, n)}/24 dev eth0`, `addr add ${address(6, n)}/64 dev eth0 nodad`])
  )
  await web.order("listen", { addresses: numbers.flatMap((n) => [address(4, n), address(6, n)]), ports: [443] })
  const resolver = await dnsmasq(dns, [dns[4], dns[6]], zone)
  await lab.server.ok("PUT", `${draft}/firewall_settings`, { blocked_connection_reject_scopes: [[]] })
  await lab.provision()
  const agent = await lab.pair(host, { enforcement_mode: mode })
  let lists = 0
  const addRule = async (kind, list, more = {}) => {
    const name = `list ${lists++}`
    const ip_list = await lab.create(`${draft}/ip_lists`, { name, ...list })
    const rule = { enabled: true, consumers: everyone, providers: [{ ip_list }], ingress_services: https, ...more }
    const labels = { resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] } }
    const rules = kind === "allow" ? { rules: [{ ...rule, ...labels }] } : { deny_rules: [rule] }
    const ruleSet = await lab.create(`${draft}/rule_sets`, { name, scopes: [[]], ...rules })
    await lab.provision()
    return ruleSet
  }
  const named = (...names) => ({ fqdns: names.map((fqdn) => ({ fqdn })) })
  const allow = (...names) => addRule("allow", named(...names))
  const deny = (...names) => addRule("deny", named(...names))
  return { lab, host, dns, web, resolver, agent, addRule, allow, deny }
}

describeWith(namespacesAndDnsmasq, "rules on domain names", () => {
  it("let a first connection through, by any way of asking the host's resolver, and name its flow", async () => {
    const { lab, host, dns, agent, allow } = await site()
    const files = new ResolverFiles([dns[4], dns[6]])
    files.run(agent)
    await agent.inStep()
    expect(agent.tables()).toBe("table inet firebreak\n")
    await allow("*.shop.test")
    await agent.inStep()

    const visit = (order) => files.visit(host, order)
    expect(await visit({ address: address(4, 100) })).toBe("refused")
    for (const order of [
      { name: "n100.shop.test" },
      { name: "N101.Shop.Test", family: 6 },
      { name: "n102.shop.test", server: dns[4], overTcp: true },
      { name: "n103.shop.test", server: dns[6] },
      { name: "n104.shop.test", server: dns[6], overTcp: true, family: 6 },
      { name: "www.shop.test" },
      { name: "alias.test" }
    ]) {
      expect(await visit(order), JSON.stringify(order)).toBe("connected")
    }
    expect(await visit({ name: "other.test" })).toBe("refused")
    expect(await visit({ name: "a.b.shop.test" })).toBe("refused")

    await eventually(async () =>
      expect(
        (await lab.flows(443)).map(({ dst, policy_decision }) => `${dst.ip} ${dst.fqdn} ${policy_decision}`)
      ).toEqual(
        expect.arrayContaining([
          "10.77.0.100 n100.shop.test allowed",
          "fd77::101 n101.shop.test allowed",
          "10.77.0.120 www.shop.test allowed",
          "10.77.0.109 n109.shop.test allowed",
          "10.77.0.122 other.test blocked"
        ])
      )
    )
    expect(await agent.ok("status")).toMatch(
      /Names +learned from 10.77.0.\d+, fd77::\d+\n +n100.shop.test is 10.77.0.100\n/
    )
    expect(await agent.health()).toEqual({ health: "active", messages: [] })
    expect((await agent.workload()).services.open_service_ports).toEqual([])
  })

  it("block a first connection under a deny, and learn nothing from another server", async () => {
    const { host, dns, web, agent, deny } = await site({ mode: "selective" })
    await dnsmasq(web, [web[4]], [record("n100.shop.test", 122), record("n102.shop.test", 102)])
    await deny("*.shop.test")
    const files = new ResolverFiles([dns[4]])
    files.run(agent)
    await agent.inStep()
    expect(await files.visit(host, { name: "n101.shop.test" })).toBe("refused")
    expect(await files.visit(host, { name: "n100.shop.test", server: web[4] })).toBe("connected")
    expect(await files.visit(host, { name: "other.test" })).toBe("connected")

    files.set([web[4]])
    await eventually(async () => expect(await agent.ok("status")).toContain(`learned from ${web[4]}\n`))
    expect(await files.visit(host, { name: "n102.shop.test" })).toBe("refused")
    expect(await files.visit(host, { name: "n103.shop.test", server: dns[4] })).toBe("connected")

    // The host's own NAT leads the resolver's address to another.
    const rule = `type nat hook output priority -100; ip daddr ${web[4]} udp dport 53 dnat to ${dns[4]};`
    host.exec("nft", `table ip theirs { chain out { ${rule} }; }`)
    expect(await files.visit(host, { name: "n104.shop.test" })).toBe("refused")
  })

  it("stop only new connections when a lifetime ends, and keep addresses across policies and restarts", async () => {
    const { host, dns, agent, allow } = await site()
    await allow("*.shop.test")
    const files = new ResolverFiles([dns[4]])
    const first = files.run(agent)
    await agent.inStep()
    for (const name of ["brief.shop.test", "n100.shop.test"])
      expect(await files.visit(host, { name })).toBe("connected")
    await host.order("converse", { to: address(4, 123), port: 443 })
    await eventually(async () => expect(await files.visit(host, { address: address(4, 123) })).toBe("refused"))
    const expectKept = async () => {
      await agent.inStep()
      expect(await files.visit(host, { address: address(4, 100) })).toBe("connected")
      expect(await files.visit(host, { address: address(4, 123) })).toBe("refused")
      expect(await host.order("converse", {})).toBe("still there")
    }

    // An exact name needs no look-up by the program, which may have had its answer long before.
    await allow("api.test")
    await expectKept()
    expect(await files.visit(host, { address: address(6, 121) })).toBe("connected")

    await until(() => readFileSync(join(agent.folder, "names.json"), "utf8").includes("api.test"))
    first.child.kill("SIGKILL")
    await first.ended
    await agent.ok("apply")
    await expectKept()
    const second = files.run(agent)
    await until(() => second.output.stderr.includes("In touch"))
    await expectKept()

    host.exec("nft", "flush ruleset")
    await eventually(() => expect(agent.tables()).toMatch(/^(?=[^]*inet firebreak)(?=[^]*ip firebreak_dns)/))
    await expectKept()
    expect(await files.visit(host, { name: "n101.shop.test" })).toBe("connected")
  })

  it("leave the host its DNS when the agent is frozen, killed, stopped or suspended", async () => {
    const { host, dns, agent, allow } = await site({ mode: "selective" })
    await allow("*.shop.test")
    const files = new ResolverFiles([dns[4]])
    // A socket that has been diverted before must not stay so.
    const expectDns = async () =>
      expect(await files.visit(host, { name: "other.test", server: dns[4], localPort: 5300 })).toBe("connected")
    const start = async () => {
      const running = files.run(agent)
      await eventually(() => expect(agent.tables()).toContain("firebreak_dns"))
      await expectDns()
      return running
    }

    const first = await start()
    first.child.kill("SIGSTOP")
    await eventually(() => expect(host.exec("nft", "list set ip firebreak_dns alive")).not.toContain("elements"))
    await expectDns()
    first.child.kill("SIGKILL")
    await eventually(() => expect(agent.tables()).not.toContain("firebreak_dns"))
    await expectDns()

    const second = await start()
    second.child.kill("SIGTERM")
    await second.ended
    expect(agent.tables()).not.toContain("firebreak_dns")
    await expectDns()

    await start()
    await agent.inStep()
    await agent.ok("suspend")
    expect(agent.tables()).toBe("")
    await expectDns()
  })

  it("learn from a stub's cache and from containers, whatever another firewall lets in", async () => {
    const { host, dns, agent, allow } = await site()
    const container = await new Docker(host).run()
    await dnsmasq(host, ["127.0.0.53"], [`--server=${dns[4]}`])
    host.exec(
      "nft",
      `table inet theirs { chain in { type filter hook input priority 0; iifname "docker0" meta l4proto { tcp, udp } drop; }; }`
    )
    const files = new ResolverFiles(["127.0.0.53"], [dns[4], dns[6]])
    expect(await files.visit(host, { name: "n100.shop.test" })).toBe("connected")
    await allow("*.shop.test")
    const programs = scratchFolder()
    writeFileSync(join(programs, "resolvectl"), '#!/bin/sh\necho "$@" >> "$0.log"', { mode: 0o755 })
    files.run(agent, ["env", `PATH=${programs}:${process.env.PATH}`])
    await agent.inStep()
    await eventually(() => expect(readFileSync(join(programs, "resolvectl.log"), "utf8")).toBe("flush-caches\n"))

    for (const name of ["n100.shop.test", "n101.shop.test"]) expect(await files.visit(host, { name })).toBe("connected")
    expect(await files.visit(container, { address: address(4, 102) })).toBe("refused")
    for (const order of [
      { name: "n102.shop.test", server: dns[4] },
      { name: "n103.shop.test", server: dns[4], overTcp: true },
      { name: "n104.shop.test", server: dns[6], family: 6 },
      { name: "n105.shop.test", server: dns[6], overTcp: true }
    ]) {
      expect(await files.visit(container, order), JSON.stringify(order)).toBe("connected")
    }
  })

  it("give no way round an override deny of DNS", async () => {
    const { host, dns, resolver, agent, addRule, allow } = await site()
    const container = await new Docker(host).run()
    await allow("*.shop.test")
    const ingress_services = [6, 17].map((proto) => ({ proto, port: 53 }))
    await addRule("deny", { ip_ranges: [{ from_ip: dns[4] }] }, { override: true, ingress_services })
    const files = new ResolverFiles([dns[4]])
    files.run(agent)
    await agent.inStep()
    for (const from of [host, container]) {
      for (const overTcp of [false, true]) {
        expect(await files.visit(from, { name: "n100.shop.test", server: dns[4], overTcp })).toBe("unresolved")
      }
    }
    const [, udpPort] = /udp dport set (\d+)/.exec(host.exec("nft", "list table ip firebreak_dns"))
    const send = `require("dgram").createSocket("udp4").send("a".repeat(12), ${udpPort}, (error) => process.exit(console.log(error?.code)))`
    expect(host.exec(process.execPath, "-e", send)).toBe("EPERM\n")
    expect(resolver.log).not.toContain("n100")
  })

  it("are reported as unenforced by an agent that cannot take its group", async () => {
    const { host, dns, agent, allow } = await site()
    await allow("*.shop.test")
    const files = new ResolverFiles([dns[4]])
    files.run(agent, ["setpriv", "--bounding-set=-setgid"])
    await eventually(async () =>
      expect(await agent.health()).toEqual({ health: "warning", messages: [expect.stringContaining("CAP_SETGID")] })
    )
    expect(await files.visit(host, { name: "n100.shop.test" })).toBe("refused")
  })
})
