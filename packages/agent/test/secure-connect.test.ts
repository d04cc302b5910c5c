import { Effect, Option } from "effect"
import { execFileSync } from "node:child_process"
import { X509Certificate } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { describeWith } from "../../../test-support/requirement.js"
import { isDue, loadCredentials } from "../src/secure-connect/credentials.js"
import { draft, everyone, expectPort, Lab, org, type PairedHost } from "./support/lab.js"
import { expectCarried, type Host, Line } from "./support/network.js"
import { allow, on, policyOf } from "./support/rules.js"
import { capture, Charon, strongSwan } from "./support/strongswan.js"

const only = ({ href }: PairedHost) => [{ workload: { href } }]

const full = { enforcement_mode: "full" }

const unpair = (lab: Lab, { href }: PairedHost) =>
  lab.server.ok("PUT", `${org}/workloads/unpair`, { workloads: [{ href }], firewall_restore: "saved" })

const started = async (lab: Lab, host: Host) => {
  const agent = await lab.pair(host, full)
  agent.run()
  return agent
}

const explain = (lab: Lab, from: PairedHost, to: PairedHost | string, port: number) => {
  const destination = typeof to === "string" ? `dst_external_ip=${to}` : `dst_workload=${to.href}`
  return lab.server.get(`${org}/analysis/explain?src_workload=${from.href}&${destination}&port=${port}&protocol=6`)
}

const reports = (agent: PairedHost, health: string, ...messages: Array<string>) =>
  eventually(async () =>
    expect(await agent.health()).toEqual({ health, messages: messages.map((each) => expect.stringContaining(each)) })
  )

const linked = (agent: PairedHost, count: number) =>
  eventually(async () => expect(await agent.ok("status")).toContain(`${count} of ${count} links up`))

/** Sends a text by UDP, in both families. */
const send = (from: Host, to: Host, port: number, text: string) =>
  Promise.all(
    [4, 6].map((family) => from.order("sendUdp", { from: from[family], to: to[family], ports: [port], text }))
  )

const heard = (host: Host, text: string) =>
  eventually(async () => expect(await host.order("hasHeard", text)).toBe(true))

const credentialsOf = ({ folder }: PairedHost) => JSON.parse(readFileSync(join(folder, "secure-connect.json"), "utf8"))

/** An operator's own link, under a shared secret, between addresses that are not the workloads'. */
const operatorsLink = (local: string, remote: string, localNet: string, remoteNet: string) => `
  connections {
    own {
      local_addrs = ${local}
      remote_addrs = ${remote}
      local {\n auth = psk\n }
      remote {\n auth = psk\n }
      children {\n own {\n local_ts = ${localNet}\n remote_ts = ${remoteNet}\n }\n }
    }
  }
  secrets {\n ike {\n secret = a-secret-of-this-test\n }\n }\n`

describeWith(strongSwan, "secure connect", () => {
  it("carries a rule's traffic inside IPsec or not at all", { timeout: 180_000 }, async () => {
    const lab = await Lab.start()
    const [webHost, dbHost, oldHost] = [await lab.host(), await lab.host([5432, 80]), await lab.host()]
    const [webCharon, dbCharon] = await Promise.all([Charon.start(webHost), Charon.start(dbHost)])
    const [web, db, old] = await Promise.all([webHost, dbHost, oldHost].map((host) => started(lab, host)))
    const [setPolicy, wire] = [policyOf(lab), await capture(lab.bridge)]
    const secure = allow([...only(web), ...only(old)], only(db), on(5432), { sec_connect: true })
    const control = allow(only(old), only(db), on(80))

    // The payload is not on the wire, while that of a plain rule is.
    await setPolicy([web, db, old], [secure, control])
    await Promise.all([linked(web, 2), linked(db, 2)])
    await expectPort(webHost, dbHost, 5432, "open")
    await expectPort(webHost, dbHost, 80, "closed")
    await webHost.order("dial", { name: "sql", to: dbHost[4], proto: 6, port: 5432 })
    await webHost.order("say", { name: "sql", text: "secret over TCP" })
    await send(webHost, dbHost, 5432, "secret over UDP")
    await Promise.all([heard(webHost, "secret over TCP"), heard(dbHost, "secret over UDP")])
    await send(oldHost, dbHost, 80, "first control")
    await eventually(() => expect(wire()).toContain("first control"))
    expect(wire()).not.toContain("secret over")
    const { certificate, private_key } = credentialsOf(web)
    expect(new X509Certificate(certificate).subject).toContain(`CN=${web.href.split("/").at(-1)}`)
    const [held, day] = [Option.getOrThrow(await Effect.runPromise(loadCredentials(web.folder))), 86_400_000]
    const links = { ...held, peers: [], peersLeftOut: false, gateways: [] }
    expect([13, 15].map((days) => isDue(held, links, Date.now() + days * day))).toEqual([false, true])

    // A host without strongSwan is no part of the rule, and every answer says so.
    await expectPort(oldHost, dbHost, 5432, "closed")
    expect(JSON.stringify(await explain(lab, old, db, 5432))).toMatch(
      /"policy_decision":"blocked".*it needs sec_connect/
    )
    await Promise.all([reports(old, "warning", "no strongSwan"), reports(web, "active"), reports(db, "active")])

    // A plain rule for the same connection lets nothing out or in, also when a charon has died, and in a mode that blocks nothing else.
    await setPolicy([web, db, old], [secure, control, allow(only(web), everyone, on(5432))])
    expect(JSON.stringify(await explain(lab, web, db, 5432))).toMatch(/"policy_decision":"allowed".*only inside IPsec/)
    await expectPort(webHost, dbHost, 5432, "open")
    for (const agent of [web, db])
      await agent.update({ enforcement_mode: "visibility_only", log_traffic: agent === db })
    await Promise.all([web.inStep(), db.inStep()])
    await webCharon.kill()
    await send(webHost, dbHost, 5432, "secret while down")
    await expectPort(webHost, dbHost, 5432, "closed")
    await reports(web, "warning", "Cannot reach strongSwan")

    // Nor does plain traffic get in that has the peer's address. The same from a plain peer does.
    const stranger = await lab.host()
    stranger.ip(...[webHost, oldHost].map((host) => `addr add ${host[4]}/32 dev lo`))
    stranger.exec("sh", "-c", "cd /proc/sys/net/ipv4/conf/all; echo 1 > arp_ignore; echo 2 > arp_announce")
    await stranger.order("sendUdp", { from: webHost[4], to: dbHost[4], ports: [5432], text: "not from web" })
    await stranger.order("sendUdp", { from: oldHost[4], to: dbHost[4], ports: [80], text: "second control" })
    await heard(dbHost, "second control")
    await eventually(() => expect(wire()).toContain("second control"))
    expect(await dbHost.order("hasHeard", "not from web")).toBe(false)
    expect(wire()).not.toContain("secret while down")

    await webCharon.start()
    for (const agent of [web, db]) await agent.update(full)
    await Promise.all([reports(web, "active"), linked(web, 2)])
    await expectPort(webHost, dbHost, 5432, "open")

    // A suspended host keeps its links, since its peer still demands them.
    await db.ok("suspend")
    expect(db.tables()).toBe("")
    await expectPort(webHost, dbHost, 5432, "open")
    await db.ok("unsuspend")

    // A quarantine ends the links at both ends, and leaves a responder its way in. A release brings them back.
    await lab.server.ok("PUT", `${org}/quarantine/settings`, { responders: [webHost[4], webHost[6]] })
    await lab.server.ok("POST", `${org}/quarantine`, { workloads: [{ href: db.href }], reason: "test" })
    await eventually(() => expect([webCharon.links(), dbCharon.links(), dbCharon.connections()]).toEqual([[], [], []]))
    await expectPort(webHost, dbHost, 5432, "open")
    await lab.server.ok("POST", `${org}/quarantine/release`, { workloads: [{ href: db.href }] })
    await Promise.all([linked(web, 2), linked(db, 2)])
    await expectPort(webHost, dbHost, 5432, "open")

    // The certificate of a former pairing is refused, although it has not expired. The agent gets a new one.
    await web.stop()
    const [[name], former] = [webCharon.connections(), dbCharon.connections()]
    await web.ok(
      "pair",
      "--force",
      "--server",
      lab.url,
      "--ca",
      lab.caFile,
      "--activation-code",
      await lab.pairingKey(full)
    )
    await eventually(() => expect(dbCharon.connections().filter((each) => !former.includes(each))).toHaveLength(2))
    await eventually(() => expect([dbCharon.links(), webCharon.links()]).toEqual([[], []]))
    expect(() => webCharon.swanctl("--initiate", "--child", name, "--timeout", "20")).toThrow()
    await eventually(() => expect(webCharon.log).toContain("received AUTHENTICATION_FAILED"))
    expect(webHost.exec("ip", "-6", "route", "get", dbHost[6])).toContain("dev eth0")
    const running = web.run()
    await Promise.all([linked(web, 2), linked(db, 2)])
    expect(credentialsOf(web).private_key).not.toBe(private_key)

    await unpair(lab, web)
    await running.ended
    await eventually(() => expect([dbCharon.connections(), dbCharon.links()]).toEqual([[], []]))
    expect(webCharon.connections()).toEqual([])
    expect(existsSync(join(web.folder, "secure-connect.json"))).toBe(false)
    expect(wire()).not.toContain("secret")
  })

  it("reaches a network through its gateway, beside the operator's own link", { timeout: 180_000 }, async () => {
    const lab = await Lab.start()
    const [webHost, gatewayHost, partner] = [await lab.host(), await lab.host(), await lab.host()]
    const behind = "10.88.0.5"
    gatewayHost.ip(`addr add ${behind}/32 dev lo`)
    await gatewayHost.order("listen", { addresses: [behind], ports: [443] })
    const [webCharon, gatewayCharon, partnerCharon] = await Promise.all(
      [webHost, gatewayHost, partner].map((host) => Charon.start(host))
    )
    webCharon.loadAll(operatorsLink(webHost[4], partner[4], webHost[4], partner[4]))
    partnerCharon.loadAll(operatorsLink(partner[4], webHost[4], partner[4], webHost[4]))
    webCharon.swanctl("--initiate", "--child", "own")
    const operators = webCharon.links("own")
    expect(operators).toHaveLength(1)

    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=gateway"
    const pair = execFileSync("openssl", request.split(" "), { encoding: "utf8", stdio: "pipe" })
    const [key, certificate] = pair.split(/(?=-----BEGIN CERT)/)
    const network = "10.88.0.0/24"
    const gateway = { name: "branch", address: gatewayHost[4], networks: [network], certificate }
    await lab.create(`${draft}/secure_connect_gateways`, gateway)
    const ip_ranges = [{ from_ip: network }, { from_ip: partner[4] }]
    const list = await lab.create(`${draft}/ip_lists`, { name: "far", ip_ranges })
    const [web, wire] = [await started(lab, webHost), await capture(lab.bridge)]
    await policyOf(lab)([web], [allow(only(web), [{ ip_list: list }], on(443), { sec_connect: true })])
    expect((await explain(lab, web, behind, 443)).policy_decision).toBe("allowed")
    expect(JSON.stringify(await explain(lab, web, partner[4], 443))).toMatch(/"blocked".*no secure connect gateway/)

    // The link is faulty until the gateway has been told to trust the org.
    await reports(web, "warning", `No IPsec link is up with ${gatewayHost[4]}`)
    const authority = (await lab.server.get(`${org}/secure_connect_authority`)).certificate
    gatewayCharon.loadAll(
      `connections {\n hosts {
        local {\n certs = own.pem\n }
        remote {\n cacerts = org.pem\n }
        children {\n hosts {\n local_ts = ${network}\n }\n }
      }\n }\n`,
      { "x509/own.pem": certificate, "private/own.pem": key, "x509ca/org.pem": authority }
    )
    await reports(web, "active")
    await webHost.order("sendUdp", { from: webHost[4], to: behind, ports: [443], text: "secret for the branch" })
    await heard(gatewayHost, "secret for the branch")
    await expectCarried(await Line.open(webHost, gatewayHost, behind, 6, 443))
    expect(wire()).not.toContain("secret for")

    // The operator's reload takes the agent's connection and key away, and the agent puts them back.
    const ours = webCharon.links()
    webCharon.loadAll(operatorsLink(webHost[4], partner[4], webHost[4], partner[4]))
    await eventually(() => expect(webCharon.connections()).toHaveLength(2))
    expect(webCharon.links()).toEqual(ours)

    await unpair(lab, web)
    await eventually(() => expect([webCharon.connections(), webCharon.links()]).toEqual([["own"], []]))
    expect(webCharon.links("own")).toEqual(operators)
  })

  it("gives its connections to a charon that uses the kernel's IPsec", { timeout: 120_000 }, async () => {
    const lab = await Lab.start()
    const hosts = [await lab.host(), await lab.host([5432])]
    const charons = await Promise.all(hosts.map((host) => Charon.start(host, { usesKernel: true })))
    const [web, db] = await Promise.all(hosts.map((host) => started(lab, host)))
    const wire = await capture(lab.bridge)
    await policyOf(lab)([web, db], [allow(only(web), only(db), on(5432), { machine_auth: true })])

    // Whether the tunnel then comes up depends on the kernel. Without ESP, IKE is as far as the two get.
    await eventually(() => expect(charons[0].links()).not.toEqual([]))
    expect(hosts[0].exec("ip", "xfrm", "policy")).toMatch(/dst fd77::11\/128 proto ipv6-icmp type 135/)
    await send(hosts[0], hosts[1], 5432, "secret")
    await lab.bridge.order("sendUdp", { from: lab.bridge.address, to: hosts[1][4], ports: [9], text: "control" })
    await eventually(() => expect(wire()).toContain("control"))
    expect(wire()).not.toContain("secret")
  })
})
