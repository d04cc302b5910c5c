import { describe, expect, it } from "vitest"
import { addUser, logIn } from "../access/support.js"
import { complaint, org, outcome, ref, timestamp } from "../support.js"
import { arrange, path, reason } from "./support.js"

describe("a quarantine", () => {
  it("shows on the workload, in the filter and in the events, until its release", async () => {
    const { api, imported, quarantine, release, quarantineOf, quarantined, events } = await arrange()
    const [web] = [await imported("web", ["10.0.0.1", "fd00::1"]), await imported("db", ["10.0.0.2"])]
    const record = { reason, since: timestamp, addresses: ["10.0.0.1", "fd00::1"] }
    expect(await quarantine(web)).toEqual({
      hosts: [{ ...web, name: "web", quarantine: record, unblocked_addresses: [], is_changed: true }]
    })
    expect(await quarantineOf(web)).toEqual(record)
    expect((await api.engine.workloads.list(1, { quarantined: true })).items[0].quarantine).toEqual(record)
    expect(await quarantined()).toEqual(["web"])
    expect(await api.found(`${org}/workloads`, { quarantined: false })).toEqual(["db"])
    expect(await api.read(`${org}/sec_policy/pending`)).toEqual({})

    await release(web)
    expect(await api.read(web.href)).not.toHaveProperty("quarantine")
    expect(await quarantined()).toEqual([])
    const eventWith = (change) => ({
      severity: "warning",
      created_by: { user: { href: "/users/1" } },
      resource_changes: [{ resource: { workload: web }, changes: { quarantine: change } }]
    })
    expect(await events("workload.quarantine")).toMatchObject([eventWith({ before: null, after: record })])
    expect(await events("workload.release")).toMatchObject([eventWith({ before: record, after: null })])
  })

  it("changes nothing when it or its release is repeated", async () => {
    const { api, post, imported, quarantine, release, events } = await arrange()
    const web = await imported("web", ["10.0.0.1"])
    await quarantine(web)
    const first = await api.read(web.href)
    expect((await post("", { all: true, reason: "Another" })).hosts).toMatchObject([{ is_changed: false }])
    expect(await api.read(web.href)).toEqual(first)
    await release(web)
    expect((await release(web)).hosts).toMatchObject([{ is_changed: false }])
    expect(await post("/release", { all: true })).toEqual({ hosts: [] })
    expect([await events("workload.quarantine"), await events("workload.release")]).toMatchObject([[{}], [{}]])
  })

  it("stores nothing in a dry run, and answers as it would", async () => {
    const { post, imported, quarantine, quarantined, events } = await arrange()
    const web = await imported("web", ["10.0.0.1"])
    expect((await post("", { all: true, reason, dry_run: true })).hosts).toMatchObject([
      { is_changed: true, quarantine: { addresses: ["10.0.0.1"] } }
    ])
    expect([await quarantined(), await events("workload.quarantine")]).toEqual([[], []])
    await quarantine(web)
    expect((await post("/release", { all: true, dry_run: true })).hosts).toMatchObject([{ is_changed: true }])
    expect(await quarantined()).toEqual(["web"])
  })

  it("chooses by all of some labels, or by the holder of an address", async () => {
    const { api, post, imported, quarantined } = await arrange()
    const [prod, web] = [await api.label("env", "prod"), await api.label("role", "web")]
    await imported("both", ["10.0.0.1"], { labels: [prod, web] })
    await imported("prod", ["fd00::2"], { labels: [prod] })
    await imported("claimant", ["fd00::2"], { labels: [web] })
    await post("", { labels: [prod, web], reason })
    expect(await quarantined()).toEqual(["both"])
    await post("", { address: "FD00:0::2", reason })
    expect(await quarantined()).toEqual(["both", "prod"])
    expect((await post("/release", { labels: [web] })).hosts).toMatchObject([{ name: "both" }])
    await post("/release", { address: "fd00::2" })
    expect(await quarantined()).toEqual([])
  })

  it("holds only the addresses of which the workload was the holder, and says so", async () => {
    const { api, imported, quarantine, quarantineOf } = await arrange()
    await imported("db", ["10.0.0.2"])
    const web = await imported("web", ["10.0.0.1", "10.0.0.2"])
    expect((await quarantine(web)).hosts).toMatchObject([{ unblocked_addresses: ["10.0.0.2"] }])
    await api.update(web.href, { interfaces: [{ name: "eth0", address: "10.0.0.3" }] })
    expect((await quarantineOf(web)).addresses).toEqual(["10.0.0.1"])
  })

  it.each([
    [{ reason }, "must have exactly one of"],
    [{ all: true, address: "10.0.0.1", reason }, "must have exactly one of"],
    [{ all: false, reason }, "all"],
    [{ labels: [], reason }, "labels must be a list of 1 to"],
    [{ workloads: [], reason }, "workloads must be a list of 1 to"],
    [{ address: "10.9.9.9", reason }, "address is no workload's"],
    [{ all: true }, "reason is required"],
    [{ all: true, reason: " " }, "reason must not be blank"]
  ])("is refused for %j", async (body, message) => {
    const { api, imported, quarantined } = await arrange()
    await imported("web", ["10.0.0.1"])
    expect(await complaint(api.send("POST", path, body))).toContain(message)
    expect(await quarantined()).toEqual([])
  })

  it("takes all of its workloads or none", async () => {
    const { api, imported, quarantined } = await arrange()
    const workloads = [await imported("web", ["10.0.0.1"]), await imported("gone", ["10.0.0.2"])]
    await api.remove(workloads[1].href)
    expect(await outcome(api.send("POST", path, { workloads, reason }))).toBe("406 invalid_uri")
    expect(await quarantined()).toEqual([])
  })
})

describe("a quarantined workload", () => {
  it("is neither released nor quarantined by a record that is sent back", async () => {
    const { api, imported, quarantine, release, quarantined } = await arrange()
    const web = await imported("web", ["10.0.0.1"])
    const sendBack = async (copy) => {
      await api.update(web.href, { ...copy, description: "One" })
      const { body } = await api.send("PUT", `${org}/workloads/bulk_update`, [{ ...copy, description: "Two" }])
      expect(body).toMatchObject([{ status: "updated" }])
    }
    const free = await api.read(web.href)
    await quarantine(web)
    await sendBack({ ...free, quarantine: null })
    expect(await quarantined()).toEqual(["web"])
    const cutOff = await api.read(web.href)
    await release(web)
    await sendBack(cutOff)
    await api.create(`${org}/workloads`, { ...cutOff, name: "copy" })
    expect(await quarantined()).toEqual([])
    const patch = { quarantine: cutOff.quarantine }
    await expect(api.engine.workloads.update(1, web.href.split("/").at(-1), patch)).rejects.toThrow(/quarantine/)
  })

  it("stays so through a restore of an older policy, and a revert of the draft", async () => {
    const { api, imported, quarantine, quarantined } = await arrange()
    const web = await imported("web", ["10.0.0.1"])
    await api.drafted("ip_lists", "later", { ip_ranges: [{ from_ip: "192.0.2.1" }] })
    await api.provision()
    await quarantine(web)
    await api.engine.provisioning.revert(1, {})
    expect(await api.engine.provisioning.restore(1, 1)).toMatchObject({ id: 3 })
    expect(await quarantined()).toEqual(["web"])
  })

  it("cannot be deleted, alone, in bulk or by unpairing", async () => {
    const { api, pair, quarantine, unpair, quarantined, release } = await arrange({ clientCompat: true })
    const web = await pair("web", ["10.0.0.1"])
    await quarantine(web)
    expect(await outcome(unpair(web))).toBe("204")
    expect(await web.beat()).toMatchObject({ status: "uninstalled", quarantined: true })
    expect(await outcome(api.send("DELETE", web.href))).toBe("406 workload_quarantined")
    const { body } = await api.send("PUT", `${org}/workloads/bulk_delete`, [ref(web)])
    expect(body).toMatchObject([{ errors: [{ token: "workload_quarantined" }] }])
    expect(await quarantined()).toEqual(["web"])
    await release(web)
    await api.remove(web.href)
  })

  it("has its addresses changed only by those who may quarantine", async () => {
    const { api, imported, quarantine } = await arrange()
    const app = await api.label("app", "shop")
    const web = await imported("web", ["10.0.0.1"], { labels: [app] })
    await quarantine(web)
    await addUser(api, "manager@example.com", "workload_manager", [app])
    const manager = await logIn(api, "manager@example.com")
    await manager.update(web.href, { description: "Under investigation" })
    const interfaces = [{ name: "eth0", address: "192.0.2.53" }]
    expect((await manager.send("PUT", web.href, { interfaces })).status).toBe(403)
  })
})

describe("the responders", () => {
  it("are replaced whole, with an event, and never by a body that leaves them out", async () => {
    const { api, events } = await arrange()
    const settings = `${path}/settings`
    const { body, headers } = await api.send("GET", settings)
    expect(body).toEqual({ responders: [] })
    const responders = ["192.0.2.0/24", "fd00::9"]
    await api.update(settings, { responders })
    await api.update(settings, {})
    expect(await complaint(api.send("PUT", settings, { responders: ["soc"] }))).toMatch(/^responders/)
    expect((await api.send("PUT", settings, { responders: [] }, { "if-match": headers.get("etag") })).status).toBe(412)
    expect(await api.read(settings)).toEqual({ responders })
    expect((await events("quarantine_settings.update")).at(-1)).toMatchObject({
      resource_changes: [{ changes: { responders: { created: responders } } }]
    })
  })
})
