import { buildEstateOn } from "@firebreak/testing"
import { describe, expect, it } from "vitest"
import { eventually } from "../../../../../test-support/eventually.js"
import { org, start, tcp } from "../../fixtures.js"

describe("an assertion about a host with containers", () => {
  it("is reported broken when the host leaves their traffic unfiltered, and restored when it filters again", async () => {
    const engine = await start()
    const ids = await buildEstateOn(engine, { workloads: { dev: { labels: { env: "dev" }, address: "10.0.0.2" } } })
    const prod = await engine.label("env", "prod")
    const profile = await engine.pairingProfiles.create(org, { name: "p", enforcementMode: "full", labels: [prod] })
    const { workload } = await engine.agentProtocol.pair({
      activationCode: (await engine.pairingProfiles.createKey(org, profile.id)).activationCode,
      hostname: "db",
      osId: "linux",
      interfaces: [{ name: "eth0", address: "10.0.0.1" }],
      capabilities: ["essential_traffic", "forwarded_traffic"],
      isForwarding: true
    })
    const infos = async (type) =>
      (await engine.events.list(org, { type })).items.map(({ notifications }) => notifications[0].info)
    const path = { sources: [{ label: ids.label("env=dev") }], destinations: [{ label: prod }], services: [tcp(8080)] }
    const { id } = await engine.assertions.create(org, { name: "Apart", reaches: "never", ...path })
    await engine.assertions.create(org, { name: "Marker", reaches: "always", ...path })
    await eventually(async () => expect(await infos("assertion.broken")).toMatchObject([{ assertion: "Marker" }]))

    await engine.vens.update(org, workload, { forwardedTraffic: "record" })
    expect((await engine.assertions.check(org, id)).status).toBe("broken")
    await eventually(async () => expect(await infos("assertion.broken")).toHaveLength(2))
    expect((await infos("assertion.broken"))[0]).toMatchObject({
      assertion: "Apart",
      cause: 'the forwarded traffic of db changed from "filtered" to "unfiltered"'
    })
    await engine.vens.update(org, workload, { forwardedTraffic: "enforce" })
    await eventually(async () => expect(await infos("assertion.restored")).toEqual([{ assertion: "Apart" }]))
  })
})
