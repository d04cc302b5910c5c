import { Either } from "effect"
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { describeWith } from "../../../test-support/requirement.js"
import { Policy, read } from "../src/protocol.js"
import { render } from "../src/ruleset.js"
import { agentCommand, draft, everyone, expectPort, Lab, org, rulesOn } from "./support/lab.js"
import { expectCut, Line, Namespace, namespaces } from "./support/network.js"
import * as Rules from "./support/rules.js"
import { shimTransactions } from "./support/shim.js"

const allow = (consumers, port, more = {}) => Rules.allow(consumers, everyone, [{ proto: 6, port }], more)

/** A host in full enforcement that serves ports 22 and 80, with only 80 allowed, and a client without an agent. */
const protectedHost = async () => {
  const lab = await Lab.start()
  const [client, host] = await Promise.all([lab.host(), lab.host([22, 80])])
  const anyone = [{ ip_list: await lab.anyAddress() }]
  const ruleSet = await lab.create(`${draft}/rule_sets`, { name: "web", scopes: [[]], rules: [allow(anyone, 80)] })
  await lab.provision()
  const agent = await lab.pair(host, { enforcement_mode: "full" })
  const expectOpen = async (...open) => {
    for (const port of [22, 80]) await expectPort(client, host, port, open.includes(port) ? "open" : "closed")
  }
  const addRule = async (rule) => {
    await lab.create(`${ruleSet.href}/sec_rules`, rule)
    await lab.provision()
  }
  return { lab, client, host, agent, anyone, expectOpen, addRule }
}

describeWith(namespaces, "agents on hosts in network namespaces", () => {
  it("reports flows and listeners, and follows modes, labels, suspension and boundaries", async () => {
    const lab = await Lab.start()
    const [web, db] = await Promise.all([lab.host(), lab.host([445, 5432, 6379])])
    const [trusted, other] = await Promise.all([lab.label("role", "trusted"), lab.label("role", "other")])
    await lab.create(`${draft}/rule_sets`, { name: "db", scopes: [[]], rules: [allow([{ label: trusted }], 5432)] })
    await lab.provision()
    const [webAgent, dbAgent] = await Promise.all([
      lab.pair(web, { enforcement_mode: "idle", labels: [trusted] }),
      lab.pair(db, { enforcement_mode: "full" })
    ])
    for (const agent of [webAgent, dbAgent]) agent.run()
    await Promise.all([webAgent.inStep(), dbAgent.inStep()])
    const change = async (agent, fields) => {
      await agent.update(fields)
      await dbAgent.inStep()
    }
    const explorerShows = (port, ...rows) => lab.shows(port, rows)
    const inbound = (verdict) => [4, 6].map((family) => `inbound ${web[family]} ${db[family]} ${verdict}`)

    // An attempt shows as blocked, and under visibility only it passes and shows as potentially blocked.
    await expectPort(web, db, 6379, "closed")
    await explorerShows(6379, ...inbound("blocked"))
    await change(dbAgent, { enforcement_mode: "visibility_only", agent: { config: { log_traffic: true } } })
    await expectPort(web, db, 6379, "open")
    await explorerShows(6379, ...inbound("potentially_blocked"))
    const passed = (await lab.flows(6379)).filter((row) => row.policy_decision === "potentially_blocked")
    expect(passed.map((row) => row.num_connections)).toEqual([1, 1])

    // An idle host has no table, and reports its connections without a verdict.
    await change(dbAgent, { enforcement_mode: "full" })
    await expectPort(web, db, 5432, "open")
    const line = await Line.open(web, db, db[4], 6, 5432)
    expect(webAgent.tables()).toBe("")
    await explorerShows(5432, ...inbound("allowed"), `outbound ${web[4]} ${db[4]} unknown`)

    // Relabelling cuts new and open connections with no provision.
    await change(webAgent, { labels: [other] })
    await expectPort(web, db, 5432, "closed")
    await expectCut(line)

    // The host's own command opens it, and either that command or the server ends the suspension.
    const { ven } = await dbAgent.workload()
    await dbAgent.ok("suspend")
    expect(dbAgent.tables()).toBe("")
    await dbAgent.ok("unsuspend")
    await expectPort(web, db, 5432, "closed")
    await dbAgent.ok("suspend")
    await expectPort(web, db, 5432, "open")
    expect((await lab.server.get(ven.href)).status).toBe("suspended")
    await lab.server.ok("PUT", ven.href, { status: "active" })
    await eventually(() => expect(dbAgent.tables()).toContain("firebreak"))
    await expectPort(web, db, 5432, "closed")

    // A listener on port 445 is unprotected until a boundary closes it.
    await change(dbAgent, { enforcement_mode: "selective" })
    const smb = async () =>
      (await lab.server.get(`${dbAgent.href}/risk_details`)).risk_details.ransomware.details.find(
        ({ port, proto }) => port === 445 && proto === 6
      )
    expect(await smb()).toMatchObject({ port_status: "listening", protection_state: "unprotected" })
    expect((await dbAgent.workload()).services.open_service_ports).toContainEqual(
      expect.objectContaining({ protocol: 6, address: db[6], port: 445, process_name: "peer", user: "root" })
    )
    await expectPort(web, db, 445, "open")
    await lab.create(`${draft}/enforcement_boundaries`, {
      name: "No SMB",
      consumers: [{ ip_list: await lab.anyAddress() }],
      providers: everyone,
      ingress_services: [{ proto: 6, port: 445 }]
    })
    await lab.provision()
    await dbAgent.inStep()
    await expectPort(web, db, 445, "closed")
    await expectPort(web, db, 6379, "open")
    expect(await smb()).toMatchObject({ port_status: "listening", protection_state: "protected_closed" })
    await explorerShows(445, ...inbound("blocked blocked"))

    // A new address reaches the server by itself, and none of this looked like tampering.
    web.ip("addr add 10.77.0.99/24 dev eth0")
    await eventually(async () =>
      expect((await webAgent.workload()).interfaces.map(({ address }) => address)).toContain("10.77.0.99")
    )
    expect(await dbAgent.health()).toEqual({ health: "active", messages: [] })
  })

  it("survives a rejected policy and tampering, reports its gaps, and unpairs", async () => {
    const { lab, host, agent, anyone, expectOpen, addRule } = await protectedHost()
    host.exec("nft", "add table inet theirs; add chain inet theirs in { type filter hook input priority 10; }")
    const theirs = host.exec("nft", "list table inet theirs")
    expect(await agent.ok("render")).toContain("tcp dport 80 goto inbound_allowed")
    expect(agent.tables()).toBe("table inet theirs\n")

    // While the flag exists, a transaction that opens port 22 gains a last command that the kernel refuses.
    const { here, env } = shimTransactions(
      `[ -e $here/flag ] || exec $nft "$@"`,
      `awk '{ print } /dport 22 / { spoil = 1 } END { if (spoil) print "delete table inet absent" }' | $nft "$@"`
    )
    writeFileSync(join(here, "flag"), "")
    const running = agent.run({ env })
    await agent.inStep()
    const reports = (health, ...texts) =>
      eventually(async () =>
        expect(await agent.health()).toEqual({ health, messages: texts.map((text) => expect.stringContaining(text)) })
      )

    await addRule(allow(anyone, 22, { sec_connect: false, machine_auth: true }))
    await reports("warning", "sec_connect or machine_auth")
    await expectOpen(80)

    await addRule(allow(anyone, 22))
    await reports("error", "nft failed", "machine_auth")
    await expectOpen(80)
    rmSync(join(here, "flag"))
    await reports("warning", "machine_auth")
    await expectOpen(22, 80)

    host.exec("nft", "flush table inet firebreak")
    await reports("error", "changed the agent's nftables table", "machine_auth")
    expect(await agent.ok("status")).toMatch(/Mode +full\n[^]*Contact +in touch\nFault +tampering/)

    const unpair = async (firewall_restore) =>
      lab.server.ok("PUT", `${org}/vens/unpair`, {
        vens: [{ href: (await agent.workload()).ven.href }],
        firewall_restore
      })
    await unpair("default")
    expect(await running.ended).toMatchObject({ code: 0, stdout: "This host was unpaired.\n" })
    await expectOpen(22)
    expect(readFileSync(join(agent.folder, "state.json"), "utf8")).not.toContain("credentials")

    agent.href = (await lab.pair(host, { enforcement_mode: "full" })).href
    const again = agent.run()
    await agent.inStep()
    await unpair("saved")
    expect((await again.ended).code).toBe(0)
    expect(host.exec("nft", "list ruleset")).toBe(theirs)
  })

  it("repairs and reports a change that comes just as it has replaced its table", async () => {
    const { host, agent, expectOpen } = await protectedHost()
    // Each line of the queue runs straight after one replacement, before the agent can list what it applied.
    const { here, env } = shimTransactions(
      `commands=$(cat); echo "$commands" | $nft "$@" || exit`,
      `case $commands in *"chain input"*) head -n 1 $here/queue | $nft --file - && sed -i 1d $here/queue ;; esac`
    )
    const queue = join(here, "queue")

    const expectRepairOf = async (...changes) => {
      await agent.update({ enforcement_mode: "idle" })
      await eventually(() => expect(agent.tables()).toBe(""))
      writeFileSync(queue, `${changes.join("\n")}\n`)
      await agent.update({ enforcement_mode: "full" })
      await eventually(() => expect(readFileSync(queue, "utf8"), changes.join()).toBe(""))
      await eventually(() => expect(rulesOn(host), changes.join()).toBe(intact))
    }

    writeFileSync(queue, "")
    agent.run({ env })
    await agent.inStep()
    const intact = rulesOn(host)
    expect(await agent.health()).toEqual({ health: "active", messages: [] })
    await expectRepairOf("add table inet firebreak { flags dormant; }")
    await eventually(async () =>
      expect(await agent.health()).toEqual({ health: "error", messages: [expect.stringContaining("changed")] })
    )

    await expectRepairOf("flush set inet firebreak peers_essential_0_1_v4")
    await expectRepairOf("add chain inet firebreak input { policy drop; }")
    await expectRepairOf(...Array(3).fill("flush table inet firebreak"))
    await expectOpen(80)
  })

  it("enforces without its server, across a reboot, and catches up afterwards", async () => {
    const { lab, host, agent, anyone, expectOpen } = await protectedHost()
    await lab.create(`${draft}/rule_sets`, {
      name: "Nothing leaves",
      scopes: [[]],
      deny_rules: [
        { enabled: true, override: true, consumers: everyone, providers: anyone, ingress_services: [{ proto: 6 }] }
      ]
    })
    await lab.provision()
    const first = agent.run()
    await agent.inStep()
    for (const path of [agent.folder, join(agent.folder, "state.json")]) expect(statSync(path).mode & 0o077).toBe(0)
    expect((await agent.command(["run"]).ended).stderr).toMatch(/already running/)

    lab.cutServer(true)
    first.child.kill("SIGKILL")
    await first.ended
    host.exec("nft", "delete table inet firebreak")
    await agent.ok("apply")
    await expectOpen(80)
    host.exec("nft", "delete table inet firebreak")
    const second = agent.run()
    await eventually(() => expect(second.output.stderr).toContain("Cannot reach"))
    await expectOpen(80)

    expect(await agent.ok("suspend")).toContain("will tell the server when it can")
    await expectOpen(22, 80)
    expect(await lab.flows(22)).toEqual([])
    lab.cutServer(false)
    await eventually(async () => expect((await agent.health()).health).toBe("suspended"))
    await eventually(async () =>
      expect((await lab.flows(22)).map((row) => row.policy_decision)).toEqual(["blocked", "blocked"])
    )

    await agent.ok("unsuspend")
    second.child.kill("SIGTERM")
    expect((await second.ended).code).toBe(0)
    await expectOpen(80)
    expect((await lab.server.get((await agent.workload()).ven.href)).last_goodbye_at).not.toBeNull()
  })

  it("pairs again with a server that its policy blocks, and reaches one through NAT", async () => {
    const { lab, host, agent, expectOpen } = await protectedHost()
    const first = agent.run()
    await agent.inStep()
    first.child.kill("SIGTERM")
    await first.ended

    const { address } = lab.bridge
    await lab.serveOn(9443)
    const pairAt = (port, code) => {
      const flags = ["--server", `https://${address}:${port}`, "--ca", lab.caFile, "--activation-code", code]
      return agent.command(["pair", "--force", ...flags]).ended
    }
    const before = rulesOn(host)
    expect((await pairAt(9443, "wrong")).stderr).toContain("answered 401")
    expect(rulesOn(host)).toBe(before)

    host.exec(
      "nft",
      "add table ip theirs; add chain ip theirs out { type nat hook output priority -100; }; " +
        `add rule ip theirs out tcp dport 7443 dnat to ${address}:9443`
    )
    const { stdout, stderr } = await pairAt(7443, await lab.pairingKey({ enforcement_mode: "full" }))
    expect(stderr).toBe("")
    await expectOpen(80)
    agent.href = /Paired as (\S+)\./.exec(stdout)[1]
    agent.run()
    await agent.inStep()
  })

  it("says in one line what keeps it from pairing", async () => {
    const lab = await Lab.start()
    const host = await lab.bridge.addHost()
    const folder = join(lab.folder, "state")
    const pair = ["pair", "--state-dir", folder, "--server", lab.url, "--activation-code", await lab.pairingKey()]
    const trusting = [...pair, "--ca", lab.caFile]
    const refuses = async (args, reason, options = {}) => {
      const { code, stdout, stderr } = await agentCommand(host, args, options).ended
      expect({ code, stdout, lines: stderr.split("\n") }).toEqual({
        code: 1,
        stdout: "",
        lines: [expect.stringMatching(reason), ""]
      })
    }
    await refuses(trusting, /must run as root/, { prefix: ["setpriv", "--reuid=65534"] })
    await refuses(trusting, /Cannot find nft/, { prefix: ["env", `PATH=${lab.folder}`] })
    await refuses(pair, /self-signed certificate.*--ca/)
    await refuses([...trusting, "--activation-code", "wrong"], /answered 401/)
    await refuses([...trusting, "--server", lab.url.replace("https", "http")], /must be an https URL/)
    await refuses(["run", "--state-dir", folder, "--force"], /run does not take --force/)
    await refuses(["run", "--state-dir", folder], /not paired/)
    expect(existsSync(join(folder, "state.json"))).toBe(false)
    expect((await agentCommand(host, trusting).ended).code).toBe(0)
    await refuses(trusting, /paired already/)
  })

  it("renders a file as text that nft accepts", async () => {
    const [namespace, folder] = [new Namespace(), scratchFolder()]
    const policy = new URL("policy.json", import.meta.url).pathname
    const { stdout } = await agentCommand(namespace, ["render", "--policy", policy]).ended
    expect(namespace.exec("nft", "list ruleset")).toBe("")
    writeFileSync(join(folder, "rules.nft"), stdout)
    namespace.exec("nft", "--file", join(folder, "rules.nft"))
    expect(namespace.exec("nft", "--numeric", "list ruleset")).toContain("icmp type 3 icmp code 4 goto inbound_allowed")

    // The lab's server has only an IPv4 address, so no other test gives nft the exemption of an IPv6 one.
    const parsed = Either.getOrThrow(read(Policy, policy, readFileSync(policy, "utf8")))
    writeFileSync(join(folder, "rules.nft"), render(parsed, { addresses: ["2001:db8::1"], port: 8443 }).text)
    namespace.exec("nft", "--file", join(folder, "rules.nft"))
    expect(namespace.exec("nft", "list ruleset")).toContain("ct original ip6 daddr 2001:db8::1")
  })
})
