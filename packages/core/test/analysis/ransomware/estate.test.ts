import { createDouble } from "@firebreak/testing"
import { describe, expect, it, onTestFinished } from "vitest"

const hosts = (count, prefix, spec) => Array.from({ length: count }, (_, n) => [`${prefix}${n}`, spec(n)])

const arrange = async (unmanaged) => {
  const workloads = Object.fromEntries([
    ...hosts(4, "shop", (n) => ({
      labels: { app: "shop", env: "prod" },
      address: `10.0.0.${n + 1}`,
      mode: "full",
      agent: true
    })),
    ...hosts(unmanaged, "old", (n) => ({ labels: { app: n === 0 ? "hr" : "erp", env: "prod" } }))
  ])
  const rules = [{ from: "workload:shop0", to: { app: "shop" }, services: "tcp/22" }]
  const double = await createDouble({ estate: { workloads, ruleSets: { Ssh: { rules } } } })
  onTestFinished(() => double.close())
  await double.fleet.sync()
  return { ...double, summary: async () => (await double.client.ransomware.summary()).ransomware }
}

describe("the risk summary", () => {
  it("shows that most of an estate has no agent, beside the high figure of those that have", async () => {
    const summary = await (await arrange(301)).summary()
    expect(summary.ransomware_protection_coverage_percent).toBeGreaterThan(99.9)
    expect(summary).toMatchObject({
      num_total_workloads: 4,
      num_unenforced_workloads: 301,
      num_unmanaged_workloads: 301,
      estate_protection_coverage_percent: 1.31,
      num_risky_services: 22,
      top_risky_applications: [
        {
          name: "erp | prod",
          num_workloads: 300,
          num_unenforced_workloads: 300,
          ransomware_protection_coverage_percent: 0
        },
        { name: "hr | prod", labels: [{ key: "app", value: "hr" }, { key: "env" }] },
        { name: "shop | prod", num_unenforced_workloads: 0 }
      ],
      top_risky_services: [
        {
          href: expect.stringContaining("/services/"),
          name: "S-SSH",
          num_protected_workloads: 4,
          num_unprotected_workloads: 0
        }
      ]
    })
  })

  it.each([
    ["has no policy applied", { applied_digest: null, faults: [{ type: "policy_failed", message: "no nft" }] }],
    ["forwards unfiltered", { is_forwarding: true, capabilities: ["essential_traffic"] }]
  ])("counts a host in full that %s as unenforced and unprotected", async (_, news) => {
    const { fleet, summary } = await arrange(0)
    expect(await summary()).toMatchObject({ num_unenforced_workloads: 0, num_protected_workloads: 4 })
    await fleet.agent("shop1").heartbeat(news)
    const after = await summary()
    expect(after).toMatchObject({ num_unenforced_workloads: 1, num_protected_workloads: 3 })
    expect(after.ransomware_protection_coverage_percent).toBeLessThan(75)
    expect(after.top_risky_services).toHaveLength(5)
    expect(after.top_risky_services[1]).toMatchObject({ severity: "critical", num_unprotected_workloads: 1 })
  })
})
