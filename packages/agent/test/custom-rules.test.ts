import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { describeWith } from "../../../test-support/requirement.js"
import { choosing, customRule, customRuleSet, iptables, listed } from "./support/iptables.js"
import { everyone, expectPort, Lab, org } from "./support/lab.js"
import { allow } from "./support/rules.js"

const inBoth = (...statements) => [customRule("4", ...statements), customRule("6", ...statements)]

const reports = (agent, health, ...patterns) =>
  eventually(async () =>
    expect(await agent.health()).toEqual({ health, messages: patterns.map((each) => expect.stringMatching(each)) })
  )

const flags = ["--allow-iptables"]

describeWith(iptables, "custom iptables rules", () => {
  it("need leave, act beside the policy, outlast a rejected change, and follow the host's state", async () => {
    const lab = await Lab.start()
    const [client, host] = await Promise.all([lab.host(), lab.host([22, 80, 8080])])
    const anyone = [{ ip_list: await lab.anyAddress() }]
    const allowing = (...ports) => ({ rules: ports.map((port) => allow(anyone, everyone, [{ proto: 6, port }])) })
    host.exec(
      "sh",
      "-c",
      "iptables -N THEIRS; iptables -A INPUT -j THEIRS; iptables -t nat -A POSTROUTING -o x -j MASQUERADE"
    )
    const theirs = listed(host)
    const provision = await customRuleSet(lab)
    const rules = inBoth(
      'filter INPUT -p tcp --dport 80 -m comment --comment "no \\"web\\", café" -j DROP',
      "filter INPUT -p tcp --dport 22 -j ACCEPT",
      "nat PREROUTING -p tcp --dport 81 -j REDIRECT --to-ports 8080"
    )
    await provision(rules, allowing(80, 8080))
    const agent = await lab.pair(host, { enforcement_mode: "full" })
    const capabilities = async () => (await lab.server.get((await agent.workload()).ven.href)).capabilities

    agent.run()
    await reports(agent, "warning", /without --allow-iptables: .*ip_tables_rules\/1/)
    expect(await capabilities()).not.toContain("ip_tables_rules")
    expect(listed(host)).toEqual(theirs)
    await agent.stop()

    const running = agent.run({ flags })
    await eventually(() => expect(running.output.stderr).toContain("rules are in force"))
    await reports(agent, "active")
    expect(await capabilities()).toContain("ip_tables_rules")
    // A DROP closes what policy allows, an ACCEPT opens nothing, and policy sees the port after NAT.
    await expectPort(client, host, 80, "closed")
    await expectPort(client, host, 22, "closed")
    await expectPort(client, host, 81, "open")
    const inForce = listed(host)
    const holds = (lines) => eventually(() => expect(listed(host)).toEqual(lines))

    // Only the kernel refuses this one, in the last table of the second family.
    await provision(
      [...inBoth("filter INPUT -j LOG"), customRule("6", "nat INPUT -j DNAT --to fd77::1")],
      allowing(22, 80)
    )
    await reports(agent, "warning", /former ones stay.*kernel refused/)
    await expectPort(client, host, 22, "open")
    await expectPort(client, host, 80, "closed")
    await provision([customRule("4", "filter INPUT -p tcp --dport eighty -j DROP")])
    await reports(agent, "warning", /invalid port.*ip_tables_rules\/\d+: INPUT -p tcp --dport eighty/)
    await holds(inForce)

    await provision(rules)
    await reports(agent, "active")
    host.exec("ip6tables", "-F")
    await holds(inForce)

    await agent.ok("suspend")
    expect(listed(host)).toEqual(theirs)
    await agent.ok("unsuspend")
    expect(listed(host)).toEqual(inForce)
    await agent.update({ enforcement_mode: "idle" })
    await holds(theirs)
    await agent.update({ enforcement_mode: "visibility_only" })
    await holds(inForce)
    const workloads = [{ href: agent.href }]
    await lab.server.ok("POST", `${org}/quarantine`, { workloads, reason: "test" })
    await holds(theirs)
    await lab.server.ok("POST", `${org}/quarantine/release`, { workloads })
    await holds(inForce)

    await agent.stop()
    expect(listed(host)).toEqual(inForce)
    // As after a reboot, with no server to ask.
    host.exec("sh", "-c", "nft delete table ip6 filter; nft delete table ip6 nat")
    await agent.ok("apply")
    expect(listed(host)).toEqual(inForce)

    // The agent checks for itself, whatever gave it the text.
    const file = join(agent.folder, "iptables.json")
    writeFileSync(file, readFileSync(file, "utf8").replace("-j ACCEPT", "-j ACCEPT\\n-P INPUT DROP"))
    expect(await agent.ok("apply")).toContain("not one plain rule")
    expect(listed(host)).toEqual(theirs)
    agent.run({ flags })
    await reports(agent, "active")
    await eventually(() => expect(readFileSync(file, "utf8")).not.toContain("-P INPUT"))
    await agent.stop()
    expect(listed(host)).toEqual(inForce)

    agent.run()
    await holds(theirs)
    await agent.stop()
    const last = agent.run({ flags })
    await holds(inForce)
    await lab.server.ok("PUT", `${org}/workloads/unpair`, { workloads, firewall_restore: "saved" })
    expect(await last.ended).toMatchObject({ code: 0, stdout: "This host was unpaired.\n" })
    expect(listed(host)).toEqual(theirs)
  })

  it("are undone if they cut off the server, also after a crash, and stay while it is down", async () => {
    const lab = await Lab.start()
    const host = await lab.host()
    const provision = await customRuleSet(lab)
    const good = customRule("4", "filter INPUT -p tcp --dport 80 -j DROP")
    const toServer = "filter OUTPUT -p tcp --dport 8443"
    await provision([good])
    const agent = await lab.pair(host, { enforcement_mode: "visibility_only" })
    const env = choosing("legacy")
    // As the unit runs it.
    const prefix = ["setpriv", "--bounding-set=-all,+net_admin,+net_raw,+setgid,+dac_read_search,+sys_ptrace"]
    let running = agent.run({ flags, env, prefix })
    const hasSaid = (text, times = 1) =>
      eventually(() => expect(running.output.stderr.split(text)).toHaveLength(times + 1))
    const now = () => listed(host, "legacy")
    await hasSaid("rules are in force")
    const former = now()
    expect(former).toContain("-A FIREBREAK-INPUT -p tcp -m tcp --dport 80 -j DROP")

    // Open connections outlive this one, so only a new one shows the harm.
    await provision([customRule("4", `${toServer} --syn -j REJECT --reject-with tcp-reset`)])
    await reports(agent, "warning", /cut the host off from the server and were undone/)
    await agent.stop()
    await hasSaid("Undoing them", 3)
    running = agent.run({ flags, env })
    await hasSaid("In touch")
    await sleep(1000)
    expect(running.output.stderr).not.toContain("Undoing")
    expect(now()).toEqual(former)

    const isOnTrial = (text) =>
      eventually(() => expect(now().join("\n")).toMatch(new RegExp(`FIREBREAK-OUTPUT .*${text}`)))
    await provision([customRule("4", `${toServer} -j DROP`)])
    await isOnTrial("DROP")
    running.child.kill("SIGKILL")
    await running.ended
    expect((await agent.command(["apply"], { env }).ended).code).toBe(0)
    expect(now()).toEqual(former)

    // Each of these rules stops the server's packets only while a list of the kernel's holds its address.
    const list = (name, sign) =>
      host.exec("sh", "-c", `echo ${sign}${lab.bridge.address} > /proc/net/xt_recent/${name}`)
    const ifListed = (name, target) => {
      host.exec("iptables-legacy", "-A", "FORWARD", "-m", "recent", "--name", name, "--rcheck")
      return `${toServer} -m recent --name ${name} --rdest --rcheck -j ${target}`
    }
    await provision([
      good,
      customRule("4", ifListed("slow", "DROP"), ifListed("later", "REJECT --reject-with tcp-reset"))
    ])

    // A trial fails, and the server is found to be down. That is not held against the rules.
    list("slow", "+")
    running = agent.run({ flags, env })
    await isOnTrial("slow")
    lab.cutServer(true)
    await hasSaid("tried once the server answers")
    list("slow", "-")
    lab.cutServer(false)
    await hasSaid("rules are in force")
    const kept = now()
    lab.cutServer(true)
    for (let look = 0; look < 10; look++) {
      await sleep(250)
      expect(now()).toEqual(expect.arrayContaining(kept))
    }

    // Rules that were kept turn against the server later.
    list("later", "+")
    lab.cutServer(false)
    await hasSaid("have cut the host off")
    await reports(agent, "warning", /were undone/)
    expect(now().join()).not.toContain("FIREBREAK")
    expect(JSON.parse(readFileSync(join(agent.folder, "iptables.json"), "utf8")).kept).toEqual([])
  })
})
