import { buildEstateOn } from "@firebreak/testing"
import { Clock, Duration, Effect, Layer } from "effect"
import { describe, expect, it, vi } from "vitest"
import { hostOf, pairHost } from "../../../../test-support/agents.js"
import { startApi } from "../../../../test-support/api.js"
import { sharedPorts } from "../../../core/test/fixtures.js"
import { draft } from "../support.js"

const summaryPath = "/orgs/1/reports/risk_summary"
const seriesPath = "/orgs/1/reports/time_series_statistics"

/** A clock that jumps. A timer fires once for a jump, however long, as it does on a machine that has slept. */
const jumpingClock = (start) => {
  let now = Date.parse(start)
  const sleepers = new Set()
  const clock = Object.assign(Clock.make(), {
    unsafeCurrentTimeMillis: () => now,
    currentTimeMillis: Effect.sync(() => now),
    sleep: (duration) =>
      Effect.async((resume) => {
        const millis = Duration.toMillis(duration)
        const sleeper = { millis, until: now + millis, wake: () => resume(Effect.void) }
        sleepers.add(sleeper)
        return Effect.sync(() => sleepers.delete(sleeper))
      })
  })
  const minuteTimers = () => [...sleepers].filter(({ millis }) => millis === 60_000).length
  /** It returns when each timer that runs every minute has done its work. */
  const jumpTo = async (time) => {
    const timers = minuteTimers()
    now = Date.parse(time)
    for (const sleeper of Array.from(sleepers)) if (sleeper.until <= now && sleepers.delete(sleeper)) sleeper.wake()
    await vi.waitUntil(() => minuteTimers() >= timers, { timeout: 20_000, interval: 5 })
  }
  return { provide: Layer.setClock(clock), jumpTo }
}

const portOf = async (api, href, port) =>
  (await api.read(`${href}/risk_details`)).risk_details.ransomware.details.find((r) => r.port === port && r.proto === 6)

const scoreOf = async (api, href) => (await api.read(href)).risk_summary.ransomware

describe("ransomware protection", () => {
  it("follows a host from exposed to protected, and keeps that history across a restart", async () => {
    const { provide, jumpTo } = jumpingClock("2025-03-30T09:00:00Z")
    const options = { provide, storage: Layer.succeedContext(sharedPorts()) }
    const api = await startApi(options)
    const open_service_ports = [{ protocol: 6, address: "0.0.0.0", port: 445 }]
    const { href } = await pairHost(api, { ...hostOf("files", "10.0.0.1"), open_service_ports })
    await api.update(href, { enforcement_mode: "selective" })

    const smb = {
      href: "/orgs/1/sec_policy/active/services/5",
      name: "S-SMB",
      port: 445,
      proto: 6,
      protocol: 6,
      severity: "critical",
      category: "admin",
      os_platforms: ["linux", "windows"],
      port_status: "listening"
    }
    const exposed = { ...smb, protection_state: "unprotected", active_policy: "allowed", draft_policy: "allowed" }
    expect(await portOf(api, href, 445)).toEqual({ ...exposed, recommendation: "add_boundary" })
    expect(await scoreOf(api, href)).toEqual({
      workload_exposure_severity: "critical",
      ransomware_protection_percent: 0,
      last_updated_at: "2025-03-30T09:00:00.000Z"
    })
    await jumpTo("2025-03-30T09:05:00Z")

    await jumpTo("2025-04-01T08:00:00Z")
    const risky = await api.read(`${draft}/services?is_ransomware=true`)
    await api.create(`${draft}/enforcement_boundaries`, {
      name: "Shut the risky ports",
      consumers: [{ ip_list: { href: `${draft}/ip_lists/1` } }],
      providers: [{ actors: "ams" }],
      ingress_services: risky.map(({ href }) => ({ href }))
    })
    expect(await portOf(api, href, 445)).toEqual({
      ...exposed,
      draft_policy: "blocked_by_boundary",
      recommendation: "has_draft_policy_needs_provisioning"
    })
    expect((await api.read(summaryPath)).ransomware.num_protected_workloads).toBe(0)

    await api.create("/orgs/1/sec_policy", { update_description: "Protect" })
    expect(await portOf(api, href, 445)).toEqual({
      ...smb,
      protection_state: "protected_closed",
      active_policy: "blocked_by_boundary",
      draft_policy: "blocked_by_boundary"
    })
    expect(await scoreOf(api, href)).toEqual({
      workload_exposure_severity: "fully_protected",
      ransomware_protection_percent: 100,
      last_updated_at: "2025-04-01T08:00:00.000Z"
    })
    await jumpTo("2025-04-01T08:05:00Z")

    await api.engine.close()
    await jumpTo("2025-04-02T00:00:00Z")
    const restarted = await startApi(options)
    const { status, body } = await restarted.send("POST", seriesPath, [
      { property: "ransomware_protection_coverage_percent" },
      { property: "num_managed_workloads", resolution: "week", max_results: 1 },
      { property: "num_workloads_by_exposure", granularity: "quarter" }
    ])
    const day = (date, percentage) => ({ start_date: date, end_date: date, percentage, data: { percentage } })
    const none = { critical: 0, high: 0, medium: 0, low: 0, fully_protected: 0 }
    expect(status).toBe(200)
    expect(body).toEqual([
      {
        property: "ransomware_protection_coverage_percent",
        time_series: [day("2025-04-02", 100), day("2025-04-01", 100), day("2025-03-31", 0), day("2025-03-30", 0)]
      },
      {
        property: "num_managed_workloads",
        time_series: [{ start_date: "2025-03-31", end_date: "2025-04-02", count: 1, data: { count: 1 } }]
      },
      {
        property: "num_workloads_by_exposure",
        time_series: [
          { start_date: "2025-04-01", end_date: "2025-04-02", data: { ...none, fully_protected: 1 } },
          { start_date: "2025-01-01", end_date: "2025-03-31", data: { ...none, critical: 1 } }
        ]
      }
    ])
  })

  it("gives the figures of the manual's worked example", async () => {
    const api = await startApi()
    const ids = await buildEstateOn(api.engine, {
      workloads: {
        db: { address: "10.0.0.1", mode: "full" },
        files: { address: "10.0.0.2", mode: "selective", os: "win-x86_64-server" },
        jump: { address: "10.0.0.3", mode: "visibility_only" },
        ...Object.fromEntries([4, 5, 6, 7, 8, 9, 10].map((n) => [`other${n}`, { address: `10.0.0.${n}` }]))
      },
      ruleSets: { admin: { rules: [{ from: "workload:jump", to: "all", services: ["tcp/22", "tcp/3389"] }] } },
      boundaries: { rdp: { from: "ipList:any", to: "all", services: "S-RDP" } }
    })
    const listed = (await api.read("/orgs/1/workloads?max_results=4")).map(
      ({ risk_summary }) => risk_summary.ransomware
    )
    expect(listed).toMatchObject([
      { ransomware_protection_percent: 99.61, workload_exposure_severity: "fully_protected" },
      { ransomware_protection_percent: 9.87, workload_exposure_severity: "critical" },
      { ransomware_protection_percent: 0, workload_exposure_severity: "critical" },
      null
    ])

    const workloads = (yes, no) => ({ protected_workload_count: yes, unprotected_workload_count: no })
    const ports = (yes, no) => ({ num_protected_ports: yes, num_unprotected_ports: no })
    const one = workloads(1, 2)
    expect((await api.read(summaryPath)).ransomware).toEqual({
      num_total_workloads: 3,
      num_unmanaged_workloads: 7,
      num_unenforced_workloads: 8,
      num_risky_services: 22,
      estate_protection_coverage_percent: 10.95,
      top_risky_applications: [],
      top_risky_services: expect.any(Array),
      num_protected_workloads: 1,
      ransomware_protection_coverage_percent: 36.49,
      workloads_by_exposure: { critical: 2, high: 0, medium: 0, low: 0, fully_protected: 1 },
      workload_protection_by_severity: { critical: one, high: one, medium: one, low: one },
      workload_protection_by_port_type: { admin: one, legacy: one },
      risky_ports_by_severity: { critical: ports(5, 8), high: ports(4, 12), medium: ports(10, 20), low: ports(7, 12) },
      risky_ports_by_category: { admin: ports(15, 24), legacy: ports(11, 28) },
      last_updated_at: expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}$/)
    })

    const detailsOf = async (name) =>
      (await api.read(`/orgs/1/workloads/${ids.workload(name)}/risk_details`)).risk_details.ransomware
    const { details, services } = await detailsOf("files")
    expect([details.length, services]).toEqual([30, details])
    expect(details[0]).toMatchObject({ protection_state: "protected_open", active_policy: "allowed_across_boundary" })
    expect(await detailsOf("other4")).toBeNull()

    const riskOfRdp = async (query) =>
      (await api.read(`${draft}/services?name=S-RDP${query}`))[0].risk_details.ransomware
    expect((await riskOfRdp("&include_ransomware_protection_percent=true")).average_protection_percent).toBe(95)
    expect(await riskOfRdp("")).not.toHaveProperty("average_protection_percent")
  })

  it("counts servers alone, and follows an edit of the risky services once it is provisioned", async () => {
    const api = await startApi()
    const { href } = await pairHost(api, hostOf("server", "10.0.0.1"))
    const laptop = await pairHost(api, hostOf("laptop", "10.0.0.2"), { ven_type: "endpoint" })
    expect(await scoreOf(api, laptop.href)).toBeNull()
    expect((await api.read(summaryPath)).ransomware.num_total_workloads).toBe(1)
    await api.create(`${draft}/services`, {
      name: "Docker",
      service_ports: [{ proto: 6, port: 2375, to_port: 2376 }],
      risk_details: { ransomware: { severity: "high", category: "admin", os_platforms: ["linux"] } }
    })
    expect(await portOf(api, href, 2375)).toBeUndefined()
    await api.create("/orgs/1/sec_policy", {})
    expect(await portOf(api, href, 2375)).toMatchObject({ name: "Docker", port_status: "inactive" })
  })

  it("refuses a time series that it cannot give, at either path", async () => {
    const api = await startApi()
    const path = `${summaryPath}/ransomware_timeseries_statistics`
    const property = "num_managed_workloads"
    expect((await api.send("POST", path, [{ property }])).body[0].time_series).toMatchObject([{ count: 0 }])
    const refusals = [
      [{ property }, /must be a list/],
      [[{}], /property is required/],
      [[{ property: "other" }], /property must be/],
      [[{ property, resolution: "year" }], /resolution must be/],
      [[{ property, resolution: "day", granularity: "week" }], /differ/],
      [[{ property, max_results: -1 }], /max_results must be/],
      [Array(101).fill({ property }), /at most 100/]
    ]
    for (const [request, reason] of refusals) {
      const { status, body } = await api.send("POST", path, request)
      expect([status, body[0].message]).toEqual([406, expect.stringMatching(reason)])
    }
  })
})
