import { buildEstateOn } from "@firebreak/testing"
import { describe, expect, it } from "vitest"
import { startApi } from "../../../../test-support/api.js"

const flaws = "/orgs/1/vulnerabilities"
const reports = "/orgs/1/vulnerability_reports"

const start = async () => {
  const api = await startApi()
  await api.create(flaws, [
    { reference_id: "ssh-1", name: "Weak key exchange", score: 50, cve_ids: ["CVE-2002-20001"] },
    { reference_id: "web-1", name: "Path traversal", score: 75 }
  ])
  return {
    ...api,
    workload: async (name) => (await api.create("/orgs/1/workloads", { name, hostname: name })).href,
    report: (id, detections, fields = {}) =>
      api.send("PUT", `${reports}/${id}`, {
        name: id,
        report_type: "x",
        detected_vulnerabilities: detections,
        ...fields
      })
  }
}

const found = (href, flaw, fields = {}) => ({
  ip_address: "10.0.0.1",
  workload: { href },
  vulnerability: { href: `${flaws}/${flaw}` },
  ...fields
})

const refusal = ({ status, body }) => `${status} ${body[0].message}`

describe("vulnerabilities", () => {
  it("are created or changed by one call", async () => {
    const api = await start()
    const posted = await api.create(flaws, [
      { reference_id: "ssh-1", name: "Renamed", score: 100 },
      { reference_id: "7", name: "New", score: 0 }
    ])
    expect(posted).toEqual([
      { href: `${flaws}/ssh-1`, status: "updated" },
      { href: `${flaws}/7`, status: "created" }
    ])
    const record = await api.read(`${flaws}/ssh-1`)
    expect(record).toMatchObject({ name: "Renamed", score: 100, cve_ids: ["CVE-2002-20001"], description: null })
    await api.update(record.href, { ...record, score: 1 })
    await api.update(`${flaws}/put`, { name: "Put", score: 2 })
    await api.remove(`${flaws}/7`)
    const { body, headers } = await api.send("GET", `${flaws}?max_results=2`)
    expect([body.map(({ score }) => score), headers.get("x-total-count")]).toEqual([[1, 75], "3"])
  })

  it("are refused all together when one is bad, or when there are too many", async () => {
    const api = await start()
    const batch = (length) => Array.from({ length }, (_, index) => ({ reference_id: `v${index}`, name: "v", score: 1 }))
    const post = async (items) => refusal(await api.send("POST", flaws, items))
    expect(await post([...batch(1), { reference_id: "b", name: "b", score: 101 }])).toMatch(/406.*\[1\].score must be/)
    expect(await post(batch(1001))).toMatch(/406.*at most 1000 items/)
    expect(refusal(await api.send("PUT", `${flaws}/a%20b`, { name: "a", score: 1 }))).toMatch(/406.*reference_id/)
    expect(await api.read(flaws)).toHaveLength(2)
    expect(await api.create(flaws, batch(1000))).toHaveLength(1000)
  })
})

describe("vulnerability reports", () => {
  it("are created and replaced by PUT", async () => {
    const api = await start()
    const host = await api.workload("a")
    const fields = { authoritative: true, scanned_ips: ["10.0.0.1", "FD00::1"], exported_at: "2024-01-02T03:04:05Z" }
    expect((await api.report("r", [found(host, "ssh-1"), found(host, "web-1")], fields)).status).toBe(204)
    expect(await api.read(reports)).toMatchObject([{ href: `${reports}/r`, num_vulnerabilities: 2, ...fields }])
    await api.report("r", [found(host, "ssh-1")])
    expect(await api.read(`${reports}/r`)).toMatchObject({ num_vulnerabilities: 1, scanned_ips: [], exported_at: null })
    await api.remove(`${reports}/r`)
    expect((await api.send("GET", `${reports}/r`)).status).toBe(404)
  })

  it("stay as they were when a replacement is refused", async () => {
    const api = await start()
    const host = await api.workload("a")
    await api.report("r", [found(host, "ssh-1")])
    expect(refusal(await api.report("r", [found(host, "none")]))).toBe(`406 Invalid URI: {${flaws}/none}`)
    expect(refusal(await api.report("r", [found(host, "web-1", { port: 65_536 })]))).toMatch(
      /406.*detected_vulnerabilities\[0\].port/
    )
    expect(refusal(await api.report("r", Array(100_001).fill({})))).toMatch(/406.*at most 100000/)
    expect((await api.read(`${reports}/r`)).num_vulnerabilities).toBe(1)
  })

  it("lose only the detections of a vulnerability or a workload that is deleted", async () => {
    const api = await start()
    const [a, b] = [await api.workload("a"), await api.workload("b")]
    await api.report("r", [found(a, "ssh-1"), found(a, "web-1"), found(b, "ssh-1"), found(b, "web-1")])
    await api.remove(`${flaws}/ssh-1`)
    expect((await api.read(`${reports}/r`)).num_vulnerabilities).toBe(2)
    await api.remove(a)
    expect((await api.read(`${reports}/r`)).num_vulnerabilities).toBe(1)
  })
})

describe("a workload's vulnerabilities", () => {
  const list = "/orgs/1/workloads?representation=workload_labels_vulnerabilities"
  const ssh = { port: 22, proto: 6 }

  const scanned = async (policy = {}) => {
    const api = await start()
    const ids = await buildEstateOn(api.engine, {
      workloads: {
        host: { address: "10.0.0.1", mode: "full" },
        jump: { address: "10.0.0.2", mode: "full" },
        printer: { address: "10.0.0.3" },
        asleep: { address: "10.0.0.4", mode: "full", offline: true }
      },
      ipLists: { office: ["192.168.0.0/16"] },
      ruleSets: {
        all: {
          rules: [
            { from: ["workload:jump", "workload:asleep", "ipList:office"], to: "all", services: "tcp/22" },
            { from: "ipList:any", to: "all", services: "tcp/443" }
          ]
        }
      },
      ...policy
    })
    const [host, printer, asleep] = ["host", "printer", "asleep"].map((n) => `/orgs/1/workloads/${ids.workload(n)}`)
    return { ...api, host, printer, asleep }
  }

  it("are summed up with their exposure, under the representation or on a single read", async () => {
    const api = await scanned()
    const { host } = api
    await api.report("r", [
      found(host, "ssh-1", ssh),
      found(host, "web-1", ssh),
      found(host, "web-1", { port: 443, proto: 6 }),
      found(host, "ssh-1"),
      found(host, "web-1", { port: 80, proto: 6, state: "fixed" }),
      found(api.printer, "ssh-1", ssh),
      found(api.asleep, "ssh-1", ssh)
    ])
    const [record, clean, ...unknown] = await api.read(list)
    expect(record.vulnerability_summary).toEqual({
      num_vulnerabilities: 4,
      vulnerability_score: 250,
      max_vulnerability_score: 75,
      vulnerable_port_exposure: 1 + 3,
      vulnerable_port_wide_exposure: { any: true, ip_list: true },
      vulnerability_exposure_score: 50 + 75 + 75 * 3
    })
    expect(record.vulnerabilities_summary).toEqual(record.vulnerability_summary)
    expect(record.detected_vulnerabilities[0]).toEqual({
      ip_address: "10.0.0.1",
      ...ssh,
      port_exposure: 1,
      port_wide_exposure: { any: false, ip_list: true },
      workload: { href: host },
      vulnerability: { href: `${flaws}/ssh-1`, score: 50, name: "Weak key exchange" },
      vulnerability_report: { href: `${reports}/r` }
    })
    expect(clean.vulnerability_summary).toMatchObject({ num_vulnerabilities: 0, vulnerability_exposure_score: 0 })
    for (const { vulnerability_summary: summary } of unknown) {
      expect(summary).toMatchObject({ vulnerability_score: 50, vulnerability_exposure_score: null })
    }
    expect(await api.read(host)).toMatchObject({ vulnerabilities_summary: record.vulnerability_summary })
    expect((await api.read("/orgs/1/workloads"))[0]).not.toHaveProperty("vulnerability_summary")
    await api.update(host, await api.read(host))
  })

  it("are open to the internet where a port passes by default", async () => {
    const api = await scanned({ boundaries: { ssh: { from: "ipList:any", to: "all", services: "tcp/22" } } })
    await api.report("r", [found(api.host, "ssh-1", ssh), found(api.host, "web-1", { port: 80, proto: 6 })])
    const exposureUnder = async (enforcement_mode) => {
      await api.update(api.host, { enforcement_mode })
      const { detected_vulnerabilities: findings } = await api.read(api.host)
      return findings.map(({ port_exposure, port_wide_exposure }) => `${port_exposure} ${port_wide_exposure.any}`)
    }
    expect(await exposureUnder("full")).toEqual(["1 false", "0 false"])
    expect(await exposureUnder("selective")).toEqual(["1 false", "3 true"])
    expect(await exposureUnder("visibility_only")).toEqual(["3 true", "3 true"])
  })

  it("filter a list by the exposure score", async () => {
    const api = await scanned()
    await api.report("r", [found(api.host, "ssh-1", ssh), found(api.printer, "ssh-1", ssh)])
    const path = (bound) => `/orgs/1/workloads?vulnerability_summary.vulnerability_exposure_score${bound}`
    const names = async (bound) => (await api.read(path(bound))).map(({ name }) => name)
    expect([await names("[gte]=50"), await names("[gte]=51")]).toEqual([["host"], []])
    expect([await names("[lte]=50"), await names("[lte]=49")]).toEqual([["host", "jump"], ["jump"]])
    expect((await api.send("GET", path("[gte]=high"))).status).toBe(406)
  })

  it("follow the latest report, and an authoritative one clears the addresses that it scanned", async () => {
    const api = await scanned()
    const { host } = api
    const findings = async () =>
      (await api.read(list))[0].detected_vulnerabilities.map(
        ({ ip_address, vulnerability_report }) => `${ip_address} ${vulnerability_report.href.split("/").pop()}`
      )
    await api.report("first", [found(host, "ssh-1", ssh), found(host, "web-1", { ip_address: "fd00::1" })])
    await api.report("second", [found(host, "ssh-1", ssh)], { scanned_ips: ["fd00::1"] })
    expect(await findings()).toEqual(["fd00::1 first", "10.0.0.1 second"])
    await api.report("third", [], { authoritative: true, scanned_ips: ["FD00:0::1"] })
    expect(await findings()).toEqual(["10.0.0.1 second"])
    await api.report("third", [found(host, "ssh-1", { ...ssh, state: "fixed" })])
    expect(await findings()).toEqual(["fd00::1 first"])
  })
})

describe("the org's settings", () => {
  const target = (value) => ({ num_assets_requiring_ransomware_protection: value })

  it("take a target from 1 to 9999999, and nothing else", async () => {
    const api = await startApi()
    const path = "/orgs/1/settings"
    expect(await api.read(path)).toEqual({ href: path, ...target(null) })
    for (const value of [1, 9_999_999]) await api.update(path, target(value))
    for (const bad of [target(0), target(10_000_000), target(null), target(1.5), { href: path, ...target(1) }]) {
      expect((await api.send("PUT", path, bad)).status).toBe(406)
    }
    expect(await api.read(path)).toEqual({ href: path, ...target(9_999_999) })
    expect(await api.read("/orgs/1/events?event_type=org.update")).toHaveLength(2)
  })
})
