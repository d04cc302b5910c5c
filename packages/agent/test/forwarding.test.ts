import { expect, it } from "vitest"
import { describeWith } from "../../../test-support/requirement.js"
import { Docker, gateway, turnForwardingOn } from "./support/docker.js"
import { everyone, expectPort, Lab } from "./support/lab.js"
import { expectCarried, expectCut, Line, namespaces } from "./support/network.js"
import { changeSettings, deny, on, policyOf, withAnyone } from "./support/rules.js"

const both = (row: (family: 4 | 6) => string) => ([4, 6] as const).map(row)

describeWith(namespaces, "traffic that a host forwards", () => {
  it("is the host's own when it is its containers', unless it is only recorded", async () => {
    const lab = await Lab.start()
    const [outside, host] = await Promise.all([lab.host([443, 25]), lab.host([22])])
    const docker = new Docker(host)
    const [web, db] = [await docker.run([80, 81]), await docker.run([5432])]
    docker.publish(8080, web, 80)
    docker.publish(8081, web, 81)
    const [{ inbound, outbound }, provision] = [await withAnyone(lab), policyOf(lab)]
    const agent = await lab.pair(host, { enforcement_mode: "full" })
    agent.run()

    // Port 81 is the container's, and allowing it opens nothing that is published as another.
    await provision([agent], [inbound([{ proto: 6, port: 8000, to_port: 8080 }, ...on(81)]), outbound(on(443))])
    await expectPort(outside, host, 8080, "open")
    await expectPort(outside, host, 8081, "closed")
    await expectPort(web, outside, 443, "open")
    await expectPort(web, outside, 25, "closed")
    await lab.shows(
      8080,
      both((v) => `inbound ${outside[v]} ${host[v]} allowed`)
    )
    await lab.shows(
      8081,
      both((v) => `inbound ${outside[v]} ${host[v]} blocked`)
    )
    await lab.shows(
      443,
      both((v) => `outbound ${host[v]} ${outside[v]} allowed`)
    )
    await lab.shows(
      25,
      both((v) => `outbound ${host[v]} ${outside[v]} blocked`)
    )

    // The bridge hands what it switches to the forward hook, as it does under Kubernetes.
    host.exec("sh", "-c", "for each in /proc/sys/net/bridge/bridge-nf-call-ip*tables; do echo 1 > $each || true; done")
    await expectPort(web, db, 5432, "open")
    await expectPort({ ...host, ...gateway, order: host.order.bind(host) }, db, 5432, "open")
    await expectPort(web, host, 22, "closed")
    await lab.shows(
      22,
      both((v) => `inbound ${web[v]} ${host[v]} blocked`)
    )

    // A route to a container's own address meets the inbound rules too.
    outside.ip(`route add 172.17.0.0/16 via ${host[4]}`, `route add fd17::/64 via ${host[6]}`)
    await expectPort(outside, web, 81, "open")
    await expectPort(outside, db, 5432, "closed")
    expect(await lab.flows(80)).toEqual([])

    const lines = [await Line.open(outside, web, host[4], 6, 8080), await Line.open(web, outside, outside[6], 17, 443)]
    await provision([agent], [inbound(on(8080)), outbound(on(443))])
    await expectCarried(...lines)
    await provision([agent])
    await expectCut(...lines)

    await lab.server.ok("PUT", (await agent.workload()).ven.href, { forwarded_traffic: "record" })
    await agent.inStep()
    await expectPort(outside, host, 8081, "open")
    await expectPort(web, outside, 25, "open")
    await expectPort(outside, host, 22, "closed")
    await lab.shows(
      8081,
      both((v) => `inbound ${outside[v]} ${host[v]} potentially_blocked`)
    )
    await lab.shows(
      25,
      both((v) => `outbound ${host[v]} ${outside[v]} potentially_blocked`)
    )
  })

  it("is left alone on a router, and is outbound on any other host", async () => {
    const lab = await Lab.start()
    const [near, host, far] = await Promise.all([lab.host(), lab.host([22]), lab.host([443, 25])])
    turnForwardingOn(host)
    // The two ends share a link, so each is told to go through the host, which must not send them straight to each other.
    host.exec("sh", "-c", "for each in /proc/sys/net/ipv4/conf/*/send_redirects; do echo 0 > $each; done")
    host.ip("addr add fe80::77/64 dev eth0 nodad")
    for (const [from, to] of [
      [near, far],
      [far, near]
    ]) {
      from.exec("sh", "-c", "echo 0 > /proc/sys/net/ipv6/conf/eth0/accept_redirects")
      from.ip(`route add ${to[4]} via ${host[4]}`, `route add ${to[6]} via ${host[6]}`)
    }
    host.exec(
      "nft",
      "table ip theirs { chain in { type nat hook prerouting priority -100; " +
        `tcp dport 2525 dnat to ${far[4]}:25; }; }`
    )
    const router = await lab.label("role", "router")
    const [{ anyone, outbound }, provision] = [await withAnyone(lab), policyOf(lab)]
    const agent = await lab.pair(host, { enforcement_mode: "full", labels: [router] })
    agent.run()
    await provision([agent], [outbound(on(443))], [deny(everyone, anyone, on(25), true)])
    await expectPort(near, far, 443, "open")
    await expectPort(near, far, 25, "closed")

    await changeSettings(lab, agent, { ip_forwarding_enabled_scopes: [[{ label: router }]] })
    await expectPort(near, far, 25, "open")
    await expectPort(near, host, 22, "closed")
    await near.order("connectFrom", { to: host[4], port: 2525, waitMillis: 50 })
    await lab.shows(2525, [`inbound ${near[4]} ${host[4]} blocked`])
  })
})
