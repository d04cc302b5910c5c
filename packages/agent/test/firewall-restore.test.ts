import { expect, it } from "vitest"
import { describeWith } from "../../../test-support/requirement.js"
import { iptables, listed } from "./support/iptables.js"
import { expectPort, Lab, org } from "./support/lab.js"

const ownTable = `table inet own {
  set ports { type inet_service; elements = { 80, 443 }; }
  map by_link { type ifname : verdict; elements = { "eth0" : jump outside }; }
  chain outside { tcp dport @ports counter accept comment "web"; meta l4proto icmpv6 accept; }
  chain input { type filter hook input priority 5; policy drop; ct state established accept; iifname vmap @by_link; }
}`

const inBoth = (kind, ...commands) =>
  commands.flatMap((each) => [`iptables-${kind} ${each}`, `ip6tables-${kind} ${each}`])

describeWith(iptables, "unpairing", () => {
  it("puts the host's own firewall back, or opens it, and leaves NAT and forwarding alone", async () => {
    const lab = await Lab.start()
    const [client, host] = await Promise.all([lab.host(), lab.host([22, 80, 443, 8080])])
    const run = (...commands) => host.exec("sh", "-ec", commands.join("\n"))
    const expectOpen = async (...open) => {
      for (const port of [22, 80, 443, 8080])
        await expectPort(client, host, port, open.includes(port) ? "open" : "closed")
    }
    run(
      `echo '${ownTable}' | nft -f -`,
      ...inBoth("nft", "-N GUARD", "-A GUARD -p tcp --dport 443 -j DROP", "-A INPUT -j GUARD"),
      ...inBoth("legacy", "-A INPUT -p tcp --dport 22 -j DROP", "-A OUTPUT -p tcp --sport 8080 -j DROP")
    )
    const own = () => [host.exec("nft", "-s", "list chain inet own input"), ...listed(host, "legacy")]
    const before = own()
    await expectOpen(80)

    const unpair = async (firewall_restore, meanwhile = () => {}, enforcement_mode = "full") => {
      const agent = await lab.pair(host, { enforcement_mode })
      const running = agent.run()
      await agent.inStep()
      const { href } = (await agent.workload()).agent
      expect((await lab.server.get(href)).ip_tables_saved).toBe(true)
      meanwhile()
      await lab.server.ok("PUT", `${org}/workloads/unpair`, { workloads: [{ href: agent.href }], firewall_restore })
      expect(await running.ended).toMatchObject({ code: 0, stdout: "This host was unpaired.\n" })
    }

    // A firewall that is still in use stays as its administrator has changed it.
    const edit = (command, from, to) => [
      ...inBoth("legacy", `-${command} INPUT -p tcp --dport 80 -j DROP`),
      `nft delete element inet own ports { ${from} }`,
      `nft add element inet own ports { ${to} }`
    ]
    await unpair("saved", () => run(...edit("A", 443, 444)))
    await expectOpen()
    run(...edit("D", 444, 443))

    // The administrator turns the old firewall off and blocks a port in another, and then containers arrive.
    await unpair("saved", () =>
      run(
        "nft delete table inet own",
        "nft 'add table inet newer; add chain inet newer in { type filter hook input priority 0; }; add rule inet newer in tcp dport 25 drop'",
        "nft 'add chain inet newer through { type filter hook forward priority 0; policy drop; }'",
        ...inBoth("nft", "-F", "-X", "-A INPUT -p tcp --dport 23 -j DROP"),
        "nft delete table ip6 filter",
        ...inBoth("legacy", "-F"),
        ...[
          "-N DOCKER",
          "-P FORWARD DROP",
          "-A FORWARD -j DOCKER",
          "-N KUBE-FIREWALL",
          "-I INPUT -j KUBE-FIREWALL"
        ].map((each) => `iptables-nft ${each}`),
        "iptables-nft -t nat -A POSTROUTING -o x -j MASQUERADE"
      )
    )
    const expectPlumbing = () => {
      const rules = [
        ":FORWARD DROP",
        "-A FORWARD -j DOCKER",
        "-A INPUT -j KUBE-FIREWALL",
        "-A POSTROUTING -o x -j MASQUERADE"
      ]
      expect(listed(host)).toEqual(expect.arrayContaining(rules))
      expect(host.exec("nft", "list chain inet newer through")).toMatch(/policy drop;\n\t}/)
    }
    expect(own()).toEqual(before)
    expect(listed(host)).toContain("-A INPUT -p tcp -m tcp --dport 23 -j DROP")
    expect(host.exec("nft", "list chain inet newer in")).toContain("tcp dport 25 drop")
    await expectOpen(80)
    expectPlumbing()

    // What is changed on an idle host stays, and nothing is opened.
    await unpair("disable", () => run(...inBoth("nft", "-F GUARD")), "idle")
    await expectOpen(80, 443)

    // iptables cannot read its table once this is in it.
    run("nft 'add rule ip6 filter INPUT tcp dport { 443, 8080 } ct state new drop'")
    await unpair("disable")
    await expectOpen(22, 80, 443, 8080)
    expect(host.exec("nft", "list tables")).not.toContain("firebreak")
    expectPlumbing()

    await unpair("default")
    await expectOpen(22)
    expectPlumbing()
  })

  it("keeps the copy through a quarantine that outlasts the pairing", async () => {
    const lab = await Lab.start()
    const host = await lab.host()
    host.exec("iptables-nft", "-A", "INPUT", "-p", "tcp", "--dport", "23", "-j", "DROP")
    const before = listed(host)
    const agent = await lab.pair(host, { enforcement_mode: "full" })
    const workloads = [{ href: agent.href }]
    const unpairAfter = async (action, body) => {
      const running = agent.run()
      await lab.server.ok("POST", `${org}/${action}`, { workloads, ...body })
      await agent.inStep()
      await lab.server.ok("PUT", `${org}/workloads/unpair`, { workloads, firewall_restore: "saved" })
      await running.ended
    }
    host.exec("iptables-nft", "-F")
    await unpairAfter("quarantine", { reason: "test" })
    const key = await lab.pairingKey({ enforcement_mode: "full" })
    expect(await agent.ok("pair", "--server", lab.url, "--ca", lab.caFile, "--activation-code", key)).toContain(
      agent.href
    )
    await unpairAfter("quarantine/release", {})
    expect(listed(host)).toEqual(before)
  })
})
