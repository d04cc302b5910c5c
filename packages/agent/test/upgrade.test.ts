import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { describeWith } from "../../../test-support/requirement.js"
import { Docker } from "./support/docker.js"
import { everyone, expectPort, Lab } from "./support/lab.js"
import { expectCarried, expectCut, Line, namespaces } from "./support/network.js"
import { allow, deny, on, policyOf, withAnyone } from "./support/rules.js"

const only = (record, ...keys) => Object.fromEntries(keys.map((key) => [key, record[key]]))

/** A state with only the fields that release 0.1.0 saved. */
const asReleased = (state) => ({
  ...only(state, "status", "server", "workload", "credentials", "is_suspended_locally"),
  policy: {
    ...only(state.policy, "suspended", "enforcement_mode", "visibility_level", "blocked_connection_action"),
    ...only(state.policy, "inbound", "outbound", "address_sets", "ip_tables_rules"),
    digest: "released"
  }
})

// That release's table had these names too, for other things.
const releasedTable = `table inet firebreak {
  set seen_inbound_allowed_v4 { type ipv4_addr . ipv4_addr . inet_proto . inet_service; size 4096; flags dynamic; counter; }
  chain inbound_allowed { accept; }
  chain inbound { type filter hook input priority filter; ct state established,related accept; goto inbound_allowed; }
}`

describeWith(namespaces, "an upgrade from release 0.1.0", () => {
  it("enforces the saved policy as before, and spares the connections that were open against it", async () => {
    const lab = await Lab.start()
    const [client, host] = await Promise.all([lab.host([53]), lab.host([22, 80])])
    const docker = new Docker(host)
    docker.publish(8080, await docker.run([80]), 80)
    const trusted = await lab.label("role", "trusted")
    const interfaces = [4, 6].map((family) => ({ name: "eth0", address: client[family] }))
    const peer = await lab.create("/orgs/1/workloads", {
      name: "peer",
      hostname: "peer",
      interfaces,
      labels: [trusted]
    })
    const [{ anyone }, provision] = [await withAnyone(lab), policyOf(lab)]
    const agent = await lab.pair(host, { enforcement_mode: "full" })
    agent.run()
    const rules = [
      allow(
        [
          { label: trusted },
          {
            ip_list: await lab.create("/orgs/1/sec_policy/draft/ip_lists", {
              name: "far",
              ip_ranges: [{ from_ip: "192.0.2.1" }]
            })
          }
        ],
        everyone,
        on(80)
      )
    ]
    await provision([agent], rules)
    await agent.stop()

    const file = join(agent.folder, "state.json")
    writeFileSync(file, JSON.stringify(asReleased(JSON.parse(readFileSync(file, "utf8")))))
    host.exec("nft", `delete table inet firebreak; ${releasedTable}`)
    const blocked = [await Line.open(client, host, host[4], 6, 22), await Line.open(client, host, host[6], 17, 22)]
    const allowed = await Line.open(client, host, host[4], 6, 80)

    await agent.ok("apply")
    await expectPort(client, host, 22, "closed")
    await expectPort(client, host, 80, "open")
    await expectPort(client, host, 8080, "open")
    await expectPort(host, client, 53, "open")
    await expectCarried(...blocked, allowed)

    const running = agent.run()
    await expect.poll(() => running.output.stderr, { timeout: 60_000 }).toContain("Policy ")
    await expectCarried(...blocked, allowed)
    await lab.server.ok("PUT", peer.href, { labels: [] })
    await agent.inStep()
    await expectCut(allowed)
    await expectCarried(...blocked)

    await provision([agent], rules, [deny(anyone, everyone, on(23))])
    await expectCarried(...blocked)
    await lab.server.ok("POST", "/orgs/1/quarantine", { workloads: [{ href: peer.href }], reason: "test" })
    await agent.inStep()
    await expectCut(...blocked)
    expect((await agent.health()).health).toBe("active")
  })
})
