import { describe, expect, it } from "vitest"
import { hostOf, pairHost } from "../../../../test-support/agents.js"
import { addUser, logIn } from "../access/support.js"
import { counts, org, outcome, rule, start, timestamp } from "../support.js"

const summaryPath = `${org}/app_groups/risk_summary`
const idOf = ({ href }) => href.split("/").at(-1)

/** The shop has an enforced server in Paris, an idle one, and a workload with no agent. One jump host reaches all on SSH. */
const startShop = async () => {
  const api = await start()
  const [shop, wiki] = [await api.label("app", "shop"), await api.label("app", "wiki")]
  const [live, paris] = [await api.label("env", "live"), await api.label("loc", "paris")]
  const jump = await api.workload("jump", { interfaces: [{ name: "eth0", address: "10.0.0.9" }] })
  await pairHost(api, hostOf("db", "10.0.0.1"), { labels: [shop, live, paris], enforcement_mode: "full" })
  const web = await pairHost(api, hostOf("web", "10.0.0.2"), { labels: [shop, live], enforcement_mode: "idle" })
  await api.workload("printer", { labels: [shop, live] })
  await api.workload("wiki", { labels: [wiki] })
  await api.drafted("rule_sets", "ssh", { scopes: [[]], rules: [{ ...rule, consumers: [{ workload: jump }] }] })
  await api.provision()
  return { api, web, wiki, paris, href: `${org}/app_groups/${idOf(shop)}x${idOf(live)}` }
}

const exposures = { critical: 0, high: 0, medium: 0, low: 0, fully_protected: 0 }

describe("the risk of app groups", () => {
  // Five workloads make five sources. SSH weighs 20 of a Linux host's 510, so db has 100 × (510 − 20 / 5) / 510 = 99.22.
  it("lists each with its figures, the least protected first, as the org's summary does", async () => {
    const { api, href, wiki } = await startShop()
    const groups = await api.read(summaryPath)
    expect(groups).toMatchObject([
      {
        href: `${org}/app_groups/${idOf(wiki)}`,
        name: "wiki",
        risk_summary: { ransomware: { ransomware_protection_coverage_percent: 0, workload_exposure_severity: null } }
      },
      { href, name: "shop | live", labels: [{ value: "shop" }, { value: "live" }] }
    ])
    expect(groups[1].risk_summary.ransomware).toEqual({
      num_workloads: 3,
      num_unmanaged_workloads: 1,
      num_unenforced_workloads: 2,
      ransomware_protection_coverage_percent: 33.07,
      workload_exposure_severity: "critical",
      workloads_by_exposure: { ...exposures, critical: 1, fully_protected: 1 },
      last_updated_at: timestamp
    })
    const { top_risky_applications } = (await api.read(`${org}/reports/risk_summary`)).ransomware
    expect(top_risky_applications[1]).toMatchObject({
      name: "shop | live",
      ransomware_protection_coverage_percent: 33.07
    })
    const first = await api.send("GET", `${summaryPath}?max_results=1`)
    expect([first.body.length, counts(first)]).toEqual([1, [2, 2]])
  })

  it("gives each risky port of a group, and follows a change", async () => {
    const { api, href, web } = await startShop()
    const ports = async () =>
      (await api.read(`${href}/risk_details`)).risk_details.ransomware.workload_risk_summary_by_service
    expect(await ports()).toHaveLength(24)
    expect((await ports())[0]).toEqual({
      href: expect.stringMatching(/^\/orgs\/1\/sec_policy\/active\/services\/\d+$/),
      name: "S-SSH",
      port: 22,
      proto: 6,
      protocol: 6,
      severity: "medium",
      category: "admin",
      os_platforms: ["linux"],
      num_protected_workloads: 1,
      num_unprotected_workloads: 1,
      average_ransomware_service_protection_coverage_percent: 40
    })
    await api.update(web.href, { enforcement_mode: "full" })
    expect((await ports())[0]).toMatchObject({
      num_protected_workloads: 2,
      average_ransomware_service_protection_coverage_percent: 80
    })
    expect(await outcome(api.send("GET", `${org}/app_groups/999/risk_details`))).toBe("404 not_found_error")
  })

  it("counts only the workloads in a caller's scope", async () => {
    const { api, href, wiki, paris } = await startShop()
    await addUser(api, "ann@example.com", "workload_manager", [{ label: paris }])
    const ann = await logIn(api, "ann@example.com")
    const figures = {
      num_workloads: 1,
      ransomware_protection_coverage_percent: 99.22,
      workload_exposure_severity: "fully_protected"
    }
    expect(await ann.read(summaryPath)).toMatchObject([{ href, risk_summary: { ransomware: figures } }])
    expect((await ann.read(`${href}/risk_details`)).risk_details.ransomware).toMatchObject(figures)
    expect(await ann.status(`${org}/app_groups/${idOf(wiki)}/risk_details`)).toBe(404)
  })
})
