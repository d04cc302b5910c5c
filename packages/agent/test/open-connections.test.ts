import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { describeWith } from "../../../test-support/requirement.js"
import { everyone, expectPort, Lab } from "./support/lab.js"
import { expectCarried, expectCut, type Host, Line, namespaces } from "./support/network.js"
import { allow, deny, on, policyOf } from "./support/rules.js"

/** A line for each family and protocol. */
const linesTo = (client: Host, server: Host, port: number) =>
  Promise.all(
    ([4, 6] as const).flatMap((v) => ([6, 17] as const).map((p) => Line.open(client, server, server[v], p, port)))
  )

describeWith(namespaces, "open connections", () => {
  it.each(["client", "server"])(
    "are kept from idle to full if allowed, and else cut, by the %s's agent",
    async (end) => {
      const lab = await Lab.start()
      const [client, server] = await Promise.all([lab.host(), lab.host([5432, 5433, 6379])])
      const agent = await lab.pair(end === "client" ? client : server, { enforcement_mode: "idle" })
      const anyone = [{ ip_list: await lab.anyAddress() }]
      const [from, to] = end === "client" ? [everyone, anyone] : [anyone, everyone]
      // All that goes the other way is allowed, which must not save a connection that is taken the wrong way round.
      const backwards = allow(to, from, [{ proto: 6 }, { proto: 17 }])
      const provision = policyOf(lab)
      agent.run()
      await provision([agent], [allow(from, to, on(5432, 5433))])
      const [kept, later, blocked] = await Promise.all([5432, 5433, 6379].map((port) => linesTo(client, server, port)))
      expect(agent.host.exec("cat", "/proc/sys/net/netfilter/nf_conntrack_count")).toBe("0\n")

      await agent.update({ enforcement_mode: "full" })
      await agent.inStep()
      await expectCarried(...kept, ...later)
      await expectCut(...blocked)

      // Other software may use the whole mark.
      agent.host.exec(
        "nft",
        "table inet theirs { chain in { type filter hook prerouting priority -150; ct mark set 0xffffffff; }; }"
      )
      const fresh = await linesTo(client, server, 5433)
      await provision([agent], [allow(from, to, on(5432)), backwards])
      await expectCut(...later, ...fresh, ...blocked)
      await expectCarried(...kept)

      await agent.update({ enforcement_mode: "selective" })
      await provision([agent], [], [deny(from, to, on(5432))])
      await expectCut(...kept)
    }
  )

  it("outlive their peer's going offline, which stops only new ones", async () => {
    const lab = await Lab.start()
    const [client, server] = await Promise.all([lab.host(), lab.host([5432])])
    const [leaving, staying] = await Promise.all([
      lab.pair(client, { enforcement_mode: "idle" }),
      lab.pair(server, { enforcement_mode: "full" })
    ])
    const [running, provision] = [leaving.run(), policyOf(lab)]
    staying.run()
    await provision([leaving, staying], [allow(everyone, everyone, on(5432))])
    const lines = await linesTo(client, server, 5432)

    await lab.server.ok("PUT", "/orgs/1/settings/workloads", {
      workload_goodbye_timeout_seconds: [{ scope: [], value: 0 }]
    })
    running.child.kill("SIGTERM")
    await eventually(async () => expect((await leaving.workload()).online).toBe(false))
    await staying.inStep()
    await expectPort(client, server, 5432, "closed")
    await expectCarried(...lines)

    await provision([staying])
    await expectCut(...lines)
  })
})
