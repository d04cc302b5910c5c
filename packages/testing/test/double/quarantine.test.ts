import { describe, expect, it, onTestFinished } from "vitest"
import { createDouble } from "../../src/index.js"

const responder = "192.0.2.9"

const withQuarantinedWeb = async () => {
  const double = await createDouble()
  onTestFinished(() => double.close())
  const { fleet, client } = double
  const web = await fleet.pair({ hostname: "web", address: "10.0.0.1" })
  await fleet.pair({ hostname: "db", address: "10.0.0.2", mode: "idle" })
  await client.quarantine.updateSettings({ body: { responders: [responder] } })
  await client.quarantine.quarantine({ body: { address: "10.0.0.1", reason: "Beaconing" } })
  await fleet.sync()
  const connects = async (from, to, service = "tcp/22") => (await fleet.connect({ from, to, service })).connected
  return { fleet, client, web, connects }
}

describe("a quarantine in the double", () => {
  it("leaves a host its responders alone, at its own end and at an idle peer's, until its release", async () => {
    const { fleet, client, connects } = await withQuarantinedWeb()
    expect(await client.quarantine.list()).toMatchObject({ hosts: { is_done: true }, peers: { is_done: true } })
    expect(await connects("web", "192.0.2.53", "udp/53")).toBe(false)
    expect([await connects(responder, "web"), await connects("192.0.2.10", "web")]).toEqual([true, false])
    expect(await fleet.connect({ from: "db", to: "web", service: "tcp/22" })).toMatchObject({ outbound: "blocked" })
    await client.quarantine.release({ body: { all: true } })
    await fleet.sync()
    expect([await connects("web", "db"), await connects("db", "web")]).toEqual([true, true])
  })

  it("outlasts suspension, unpairing and pairing from another address", async () => {
    const { fleet, client, web, connects } = await withQuarantinedWeb()
    const steps = [
      () => web.suspend(),
      () => web.resume(),
      () => client.managedWorkloads.unpair({ body: { workloads: [{ href: web.href }], firewall_restore: "disable" } }),
      () => fleet.pair({ hostname: "web", address: "10.0.0.7" })
    ]
    for (const step of steps) {
      await step()
      await fleet.sync()
      expect(await connects("web", "192.0.2.10")).toBe(false)
    }
  })

  it("reaches a static peer at once, which keeps its other policy staged", async () => {
    const double = await createDouble()
    onTestFinished(() => double.close())
    const { engine, fleet } = double
    const { id: label } = await engine.labels.create(1, { key: "env", value: "prod" })
    await engine.firewall.update(1, { staticPolicyScopes: [[{ label }]] })
    await engine.provisioning.provision(1)
    await fleet.pair({ hostname: "db", address: "10.0.0.2", mode: "full", labels: { env: "prod" } })
    await double.load({
      workloads: { printer: { address: "10.0.0.3" } },
      ruleSets: { open: { rules: [{ from: "all", to: "all", services: "tcp/22" }] } }
    })
    await engine.quarantines.quarantine(1, { address: "10.0.0.3", reason: "Beaconing" })
    await fleet.sync()
    expect(fleet.agent("db").judge("outbound", "10.0.0.3", { proto: 17, port: 53 }).verdict).toBe("blocked")
    expect((await engine.quarantines.status(1)).peers).toMatchObject({ total: 1, isDone: true })
    expect((await engine.workloads.list(1, { syncState: "staged" })).matched).toBe(1)
  })
})
