import { describe, expect, it } from "vitest"
import { hostOf } from "../../../../test-support/agents.js"
import { arrange, reason } from "./support.js"

const elsewhere = "192.0.2.66"

const withQuarantinedHost = async (addresses = ["10.0.0.1"]) => {
  const arranged = await arrange()
  const web = await arranged.pair("web", addresses)
  await arranged.quarantine(web)
  return { ...arranged, web }
}

describe("a quarantined host", () => {
  it("stays so when it is suspended, paired again, unpaired and paired once more", async () => {
    const { api, web, pair, unpair, quarantineOf } = await withQuarantinedHost()
    const first = await quarantineOf(web)
    await web.announce("suspended")
    await api.update(web.href, { agent: { status: { status: "active" } } })
    const again = await pair("web", ["10.0.0.1"], { as: web })
    await unpair(again)
    const last = await pair("web", ["10.0.0.1"])
    expect([again.href, last.href]).toEqual([web.href, web.href])
    expect(await quarantineOf(web)).toEqual(first)
  })

  it.each([
    ["comes from its address", ["10.0.9.9"], { from: "::ffff:10.0.0.1" }],
    ["reports its address", ["10.0.9.9", "10.0.0.1"], { from: elsewhere }],
    ["comes from an address that it took later", ["10.0.9.9"], { from: "10.0.0.7" }]
  ])("is quarantined as a new workload that %s", async (_, addresses, options) => {
    const { web, pair, quarantined, quarantineOf, events } = await withQuarantinedHost()
    await web.beat({ interfaces: hostOf("web", "10.0.0.7").interfaces })
    const disguised = await pair("innocent", addresses, options)
    expect(await quarantined()).toEqual(["innocent", "web"])
    expect(await quarantineOf(disguised)).toMatchObject({ reason, addresses: expect.arrayContaining(["10.0.9.9"]) })
    expect(await events("workload.quarantine")).toHaveLength(2)
  })

  it("takes the quarantine to the workload that it leaves its own for", async () => {
    const { web, pair, imported, quarantined } = await withQuarantinedHost()
    const into = await imported("other", [])
    expect((await pair("other", ["10.0.9.9"], { as: web, into })).href).toBe(into.href)
    expect(await quarantined()).toEqual(["other", "web"])
  })

  it("is known by its former credentials after it was unpaired", async () => {
    const { web, pair, unpair, quarantined } = await withQuarantinedHost()
    await unpair(web)
    await pair("innocent", ["10.0.9.9"], { as: web })
    expect(await quarantined()).toEqual(["innocent", "web"])
  })

  it("is released as both workloads by its address", async () => {
    const { post, pair, unpair, web, quarantined } = await withQuarantinedHost()
    await unpair(web)
    await pair("renamed", ["10.0.0.1"])
    expect((await post("/release", { address: "10.0.0.1" })).hosts).toHaveLength(2)
    expect(await quarantined()).toEqual([])
  })

  it("passes nothing to a host that only shares the address of a bridge with it", async () => {
    const arranged = await arrange()
    const web = await arranged.pair("web", ["10.0.0.1", "172.17.0.1"])
    await arranged.pair("db", ["10.0.0.2", "172.17.0.1"])
    await arranged.quarantine(web)
    await arranged.pair("new", ["10.0.0.3", "172.17.0.1"])
    expect(await arranged.quarantined()).toEqual(["web"])
  })
})
