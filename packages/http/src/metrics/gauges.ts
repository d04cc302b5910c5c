import type { HealthReport, ServerSize } from "@firebreak/core"
import { release } from "../system/release.js"
import type { Family, Sample } from "./prometheus.js"

const gauge = (name: string, help: string, samples: ReadonlyArray<Sample>): Family => ({
  name: `firebreak_${name}`,
  type: "gauge",
  help,
  samples
})

/** Each server is scraped on its own, so the figures of a machine are this one's alone. */
export const gaugesOf = (report: HealthReport, { revision, orgs }: ServerSize): Array<Family> => {
  const [own] = report.nodes
  const servers = report.nodes.filter(({ type }) => type === "core")
  const perOrg = (field: Exclude<keyof ServerSize["orgs"][number], "id">): Array<Sample> =>
    orgs.map((org) => ({ labels: { org: org.id }, value: org[field] }))
  // Prometheus refuses a series that is given twice, as two standbys on one machine would be.
  const lags = new Map<string, Sample>()
  for (const link of report.replication.toSorted((a, b) => (a.lagSeconds ?? -1) - (b.lagSeconds ?? -1))) {
    if (link.type !== "intracluster") continue
    const labels = { database: link.databaseName, replica: link.replicaFqdn }
    lags.set(JSON.stringify(labels), { labels, value: link.lagSeconds })
  }
  return [
    gauge("build_info", "The release that is running", [{ labels: { version: release }, value: 1 }]),
    gauge("uptime_seconds", "The time since this server started", [{ value: report.availableSeconds }]),
    gauge(
      "health_status",
      "1 for the present health status, and 0 for the others",
      ["normal", "warning", "critical"].map((status) => ({
        labels: { status },
        value: Number(status === report.status)
      }))
    ),
    gauge("listen_only", "1 in listen-only mode", [{ value: Number(report.listenOnlySince !== null) }]),
    gauge("servers", "The servers on the database", [
      { labels: { state: "reachable" }, value: servers.filter(({ runlevel }) => runlevel > 0).length },
      { labels: { state: "unreachable" }, value: servers.filter(({ runlevel }) => runlevel === 0).length }
    ]),
    gauge(
      "usage_ratio",
      "The share of this machine's CPU, memory and disk that is in use",
      (["cpu", "memory", "disk"] as const).map((resource) => {
        const { percent } = own[resource]
        return { labels: { resource }, value: percent === null ? null : percent / 100 }
      })
    ),
    gauge("replication_lag_seconds", "How far a standby's replay is behind", [...lags.values()]),
    gauge("catalog_revision", "The revision of this server's read model", [{ value: revision }]),
    gauge("workloads", "The workloads of each org", perOrg("workloads")),
    gauge("policy_version", "The active version of each org's policy", perOrg("policyVersion"))
  ]
}
