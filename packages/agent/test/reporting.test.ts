import { Effect } from "effect"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { eventually, until } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { describeWith } from "../../../test-support/requirement.js"
import { sendHeartbeat } from "../src/client.js"
import { Docker } from "./support/docker.js"
import { expectPort, Lab, org, PairedHost } from "./support/lab.js"
import { namespaces } from "./support/network.js"

const rowsOn = async (lab, ...ports) => {
  const rows = await lab.server.ok("POST", `${org}/traffic_flows/traffic_analysis_queries`, {
    sources: { include: [], exclude: [] },
    destinations: { include: [], exclude: [] },
    services: { include: ports.map((port) => ({ port })), exclude: [] },
    policy_decisions: []
  })
  return rows.toSorted((a, b) => a.service.port - b.service.port)
}

const gapsOf = async (lab, { href }) => {
  const suppose = [{ workloads: [{ href }], enforcement_mode: "full" }]
  const { evidence } = await lab.server.ok("POST", `${org}/analysis/preview`, { suppose })
  return evidence.hosts[0].gaps.map(({ reason }) => reason)
}

describeWith(namespaces, "what an agent reports", () => {
  it.each(["idle", "visibility_only", "full"])("has the connections from before it started, under %s", async (mode) => {
    const lab = await Lab.start()
    const [host, client, visitor, db] = await Promise.all([
      lab.host([22]),
      lab.host(),
      lab.host(),
      lab.host([5432, 6379])
    ])
    const docker = new Docker(host)
    const container = await docker.run([80])
    docker.publish(8080, container, 80)
    await client.order("converse", { to: host[6], port: 22 })
    await host.order("converse", { to: db[4], port: 5432 })
    await container.order("converse", { to: db[4], port: 6379 })
    await visitor.order("converse", { to: host[4], port: 8080 })

    const agent = await lab.pair(host, { enforcement_mode: mode })
    agent.run()
    await eventually(async () => {
      const rows = (await rowsOn(lab, 22, 80, 5432, 6379, 8080)).filter(({ state }) => state === "snapshot")
      expect([
        ...new Set(rows.map((row) => `${row.flow_direction} ${row.src.ip} ${row.dst.ip} ${row.service.port}`))
      ]).toEqual([
        `inbound ${client[6]} ${host[6]} 22`,
        `outbound ${host[4]} ${db[4]} 5432`,
        `outbound ${host[4]} ${db[4]} 6379`,
        `inbound ${visitor[4]} ${host[4]} 8080`
      ])
    })
  })

  it("has the broadcasts and multicasts that the host drops", async () => {
    const lab = await Lab.start()
    const [host, client] = await Promise.all([lab.host(), lab.bridge.addHost()])
    const agent = await lab.pair(host, { enforcement_mode: "full" })
    agent.run()
    await agent.inStep()
    const send = (to, port) =>
      client.exec(
        ...[process.execPath, "-e"],
        `const socket = require("dgram").createSocket("udp4")
        socket.bind(68, () => (socket.setBroadcast(true), socket.send("hello", ${port}, "${to}", () => socket.close())))`
      )
    client.ip("route add default dev eth0")
    send("10.77.0.255", 137)
    send("224.0.0.1", 5353)
    // A host that asks for an address has none.
    client.ip("addr flush dev eth0", "route add default dev eth0")
    send("255.255.255.255", 67)
    await eventually(async () =>
      expect(
        (await rowsOn(lab, 67, 137, 5353)).map((row) => [row.src.ip, row.transmission, row.policy_decision])
      ).toEqual([
        ["0.0.0.0", "broadcast", "blocked"],
        [client[4], "broadcast", "blocked"],
        [client[4], "multicast", "blocked"]
      ])
    )
  })

  it("outlasts a kill, counts nothing twice, and tells of the time without a table", async () => {
    const lab = await Lab.start()
    const [host, client] = await Promise.all([lab.host([80, 81, 82]), lab.host()])
    const agent = await lab.pair(host, { enforcement_mode: "visibility_only" })
    const file = join(agent.folder, "backlog.json")
    const kill = async ({ child, ended }) => void (child.kill("SIGKILL"), await ended)
    const expectOnceEach = (...ports) =>
      eventually(async () =>
        expect((await rowsOn(lab, 80, 81, 82)).map((row) => [row.service.port, row.num_connections])).toEqual(
          ports.flatMap((port) => [
            [port, 1],
            [port, 1]
          ])
        )
      )
    const first = agent.run()
    await agent.inStep()
    lab.cutServer(true)
    await expectPort(client, host, 80, "open")
    await until(() => {
      const saved = readFileSync(file, "utf8")
      return saved.match(/"port":80/g)?.length === 2 && saved.includes("batchId")
    })
    await kill(first)
    const unsent = readFileSync(file)

    // The table goes on noting while no agent runs.
    await expectPort(client, host, 81, "open")
    lab.cutServer(false)
    const second = agent.run()
    await expectOnceEach(80, 81)
    await kill(second)
    expect(await gapsOf(lab, agent)).toEqual([])

    // This is what an agent finds that died after the server had taken its batch.
    writeFileSync(file, JSON.stringify({ ...JSON.parse(String(unsent)), flows: [] }))
    host.exec("nft", "delete table inet firebreak")
    agent.run()
    await eventually(async () => expect(await gapsOf(lab, agent)).toEqual(["not_running"]))
    await expectPort(client, host, 82, "open")
    await expectOnceEach(80, 81, 82)
  })

  it("has the host's capabilities and real addresses, and not those towards its containers", async () => {
    const lab = await Lab.start()
    const host = await lab.bridge.addHost()
    const agent = await lab.pair(host, { enforcement_mode: "full" })
    const ven = async () => lab.server.get((await agent.workload()).ven.href)
    expect((await ven()).capabilities).toContain("quarantine")
    // An enforcing host that forwards, and whose agent is upgraded, only records what it forwards.
    const { credentials } = JSON.parse(readFileSync(join(agent.folder, "state.json"), "utf8"))
    const server = { url: lab.server.url, ca: lab.server.ca, addresses: ["127.0.0.1"] }
    await Effect.runPromise(sendHeartbeat({ server, credentials }, { agentVersion: "0.1.0" }))

    await new Docker(host).run()
    // Each interface keeps one link-local address, so that they can be counted.
    host.ip("addr flush dev eth0 to fe80::77:0/112")
    const bridge = (name, address, port) => [
      `link add ${name} type bridge`,
      `link add ${port} type veth peer name far${address}`,
      ...[`link set ${port} master ${name} up`, `link set far${address} up`],
      ...[`addr add 10.${address}.0.1/24 dev ${name}`, `link set ${name} up`]
    ]
    host.ip(
      ...[...bridge("virbr0", 1, "vnet0"), ...bridge("kube-ipvs0", 2, "none"), ...bridge("shop", 3, "veth3")],
      ...[...bridge("vmbr0", 4, "eno1"), ...bridge("cni0", 5, "veth5"), ...bridge("lxcbr0", 6, "veth6")],
      "route add default via 10.6.0.254"
    )
    await until(() => host.ip("link show type bridge").match(/state UP/g)?.length === 7)
    agent.run()
    await agent.inStep()
    const reported = (await agent.workload()).interfaces.map(({ address }) => address)
    expect(reported.filter((address) => address.startsWith("fe80:"))).toHaveLength(3)
    expect(reported.filter((address) => !address.startsWith("fe80:")).toSorted()).toEqual(
      ["10.4.0.1", "10.6.0.1", host[4], host[6]].toSorted()
    )
    expect(await ven()).toMatchObject({ forwarded_traffic: "record", capabilities: expect.arrayContaining(["fqdns"]) })
  })

  it("begins only once nft has taken the rules, and keeps the key until then", async () => {
    const lab = await Lab.start()
    const [agent, folder] = [new PairedHost(lab, await lab.bridge.addHost()), scratchFolder()]
    const old = [
      '[ "$1" = list ] && exit',
      "grep -q counter || exit 0",
      "echo 'Error: syntax error, unexpected counter' >&2"
    ]
    writeFileSync(join(folder, "nft"), ["#!/bin/sh", ...old, "exit 1"].join("\n"), { mode: 0o755 })
    const key = await lab.pairingKey({ allowed_uses_per_key: 1 })
    const pair = ["pair", "--server", lab.url, "--ca", lab.caFile, "--activation-code", key]
    const { code, stderr } = await agent.command(pair, { env: { PATH: `${folder}:${process.env.PATH}` } }).ended
    expect([code, stderr]).toEqual([1, expect.stringMatching(/nftables 0\.9\.5.*unexpected counter/)])
    expect(await agent.ok(...pair)).toContain("Paired as")
  })
})
