import { buildEstateOn } from "@firebreak/testing"
import { describe, expect, it } from "vitest"
import { org, refusal, start, tcp } from "../../fixtures.js"

const host = (app, address) => ({ labels: { app }, address, mode: "visibility_only" })
const scanner = { reason: "The weekly scan", source: { address: "192.0.2.0/24" } }
const everywhere = { suppose: [{ matching: [], enforcementMode: "full" }] }

const arrange = async () => {
  const engine = await start()
  const ids = await buildEstateOn(engine, {
    workloads: { shop: host("shop", "10.0.0.1"), hr: host("hr", "10.0.0.2") },
    flows: ["shop", "hr"].flatMap((to) => ["tcp/22", "tcp/445"].map((service) => ({ from: "192.0.2.7", to, service })))
  })
  return { engine, ids, preview: () => engine.previews.preview(org, everywhere) }
}

describe("an acceptance", () => {
  it("lets a preview pass and shows why, until it is withdrawn, and both are audited", async () => {
    const { engine, preview } = await arrange()
    const { id } = await engine.acceptances.create(org, scanner)
    const passed = await preview()
    expect(passed).toMatchObject({ outcome: "pass", newlyBlocked: { flows: 0 }, accepted: { flows: 4 } })
    expect(passed.accepted.groups[0].acceptance).toEqual({ id, reason: "The weekly scan" })

    await engine.acceptances.delete(org, id)
    expect(await preview()).toMatchObject({ outcome: "break", newlyBlocked: { flows: 4 }, accepted: { flows: 0 } })
    const types = (await engine.events.list(org)).items.map(({ type }) => type)
    expect(types.slice(0, 2)).toEqual(["acceptance.delete", "acceptance.create"])
  })

  it("covers only the flows that fit all of it", async () => {
    const { engine, ids, preview } = await arrange()
    const { id } = await engine.acceptances.create(org, scanner)
    const acceptedWith = async (patch) => {
      await engine.acceptances.update(org, id, patch)
      return (await preview()).accepted.flows
    }
    expect(await acceptedWith({ destination: { labels: [ids.label("app=hr")] } })).toBe(2)
    expect(await acceptedWith({ destination: { workload: ids.workload("shop") }, services: [tcp(22)] })).toBe(1)
    expect(await acceptedWith({ source: { address: "192.0.2.8" } })).toBe(0)
  })

  it("needs a reason and something to narrow it, and goes with the workload that it names", async () => {
    const { engine, ids } = await arrange()
    const refused = (input) => refusal(engine.acceptances.create(org, input))
    expect((await refused({ ...scanner, reason: " " })).path).toEqual(["reason"])
    expect((await refused({ reason: "Anything" })).reason).toMatch(/every preview would pass/)
    const gone = await engine.workload()
    await engine.acceptances.create(org, {
      reason: "Retired",
      source: { workload: gone, labels: [ids.label("app=hr")] }
    })
    await engine.workloads.delete(org, gone)
    expect((await engine.acceptances.list(org)).items).toEqual([])
  })

  it("is a scoped role's to make and to read only with its own labels at one end", async () => {
    const { engine, ids } = await arrange()
    const hr = ids.label("app=hr")
    const manager = engine.asRole("ruleset_manager", [hr])
    expect((await refusal(manager.acceptances.create(org, scanner)))._tag).toBe("Forbidden")
    await manager.acceptances.create(org, { ...scanner, destination: { labels: [hr] }, services: [tcp(22)] })
    await engine.acceptances.create(org, scanner)
    expect((await manager.acceptances.list(org)).items).toHaveLength(1)

    const { accepted, evidence } = await manager.previews.preview(org, everywhere)
    expect(new Set(accepted.groups.map(({ acceptance }) => acceptance.reason))).toEqual(new Set([scanner.reason, null]))
    expect(evidence).toMatchObject({ numHosts: 1, hosts: [{ workload: { name: "hr" } }] })
  })
})
