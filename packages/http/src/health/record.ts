import type { HealthReport, NodeHealth } from "@firebreak/core"
import { Array as Arr, Record } from "effect"
import type { Entries, HealthRecord } from "./api.js"

/** A metric that is switched off, or that could not be measured, is left out. */
const valuesOf = (node: NodeHealth): Entries[number] =>
  (["cpu", "memory", "disk"] as const).flatMap((name) => {
    const { status, percent, isWatched } = node[name]
    return isWatched && percent !== null ? [{ status, name, type: "percent", value: percent }] : []
  })

const nodeRecord = (node: NodeHealth): HealthRecord["nodes"][number] => {
  const byState = Arr.groupBy(Object.entries(node.services.states), ([, state]): string => state)
  const services = Record.map(byState, (named) => named.map(([name]) => name))
  return {
    ...node,
    disk: [{ location: "disk", value: node.disk }],
    services: {
      status: node.services.status,
      services,
      running: services["running"] ?? [],
      notRunning: services["not_running"],
      partial: services["partial"]
    },
    metrics: valuesOf(node).map((value) => ({
      metric: `${value.name}_usage`,
      entries: [[value]],
      lastUpdatedAt: node.generatedAt
    }))
  }
}

export const healthRecord = (report: HealthReport): HealthRecord => ({
  ...report,
  notifications: report.notices,
  listenOnlyModeEnabledAt: report.listenOnlySince,
  nodes: report.nodes.map(nodeRecord),
  network: {
    replication: report.replication.map((link) => ({
      type: link.type,
      details:
        link.type === "intercluster" ? link : { ...link, masterFqdn: link.primaryFqdn, slaveFqdn: link.replicaFqdn },
      value: link
    }))
  },
  metric: {
    metric: "node_usage",
    entries: report.nodes
      .filter(({ type }) => type === "core")
      .map((node) => [
        { status: node.services.status, name: "hostname", type: "string", value: node.hostname },
        ...valuesOf(node)
      ]),
    lastUpdated: report.generatedAt,
    display: "table"
  }
})
