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
  })
})
