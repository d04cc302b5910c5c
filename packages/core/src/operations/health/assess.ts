import { Array as Arr, Record } from "effect"
import { timestampOf } from "../../base/runtime/time.js"
import {
  type Assessment,
  type HealthNotice,
  type HealthStatus,
  type NodeHealth,
  type Observation,
  type ObservedNode,
  type ObservedService,
  type Replication,
  runlevels,
  type ServiceState,
  type ResourceUsage
} from "./model.js"
import type { Thresholds } from "./thresholds.js"

/** A server reports this often. */
export const reportIntervalMillis = 15_000

/** A server that has been silent for longer is unreachable. */
const silenceMillis = 4 * reportIntervalMillis

export const warning = (token: string, message: string): HealthNotice => ({ status: "warning", token, message })

const worstOf = (notices: ReadonlyArray<HealthNotice>): HealthStatus =>
  (["critical", "warning"] as const).find((worst) => notices.some(({ status }) => status === worst)) ?? "normal"

const serviceNotices = ({ name, required, state }: ObservedService, hostname: string): Array<HealthNotice> => {
  if (state === "running") return []
  const subject = `The ${required ? "required" : "optional"} service ${name} on ${hostname}`
  if (state !== "not_running") return [warning("service_degraded", `${subject} is degraded`)]
  const message = `${subject} is not running`
  return [required ? { status: "critical", token: "service_missing", message } : warning("service_missing", message)]
}

const stateOf = ({ required, state }: ObservedService): ServiceState =>
  state === "not_running" && !required ? "optional" : state

const usageNames = { cpu: "CPU", memory: "Memory", disk: "Disk" } as const

// Usage warns from exactly its threshold, while lag must exceed its own.
const usage = (percent: number | null, { enabled, threshold }: Thresholds["cpu"]): ResourceUsage => ({
  status: enabled && percent !== null && percent >= threshold ? "warning" : "normal",
  percent,
  isWatched: enabled
})

const lagNotices = (link: Replication, { enabled, threshold }: Thresholds["replicationLag"]): Array<HealthNotice> => {
  if (!enabled) return []
  const subject = link.type === "intercluster" ? `The link with ${link.fqdn}` : `The standby ${link.replicaFqdn}`
  if (link.lagSeconds === null) {
    return [warning("replication_unknown", `${subject} is not connected, or its lag cannot be read`)]
  }
  return link.lagSeconds > threshold ? [warning("replication_lag", `${subject} is ${link.lagSeconds} s behind`)] : []
}

type Judged = { readonly node: NodeHealth; readonly notices: ReadonlyArray<HealthNotice> }

const judgeNode = (observed: ObservedNode, nowMillis: number, thresholds: Thresholds): Judged => {
  const { hostname, ipAddress, services, reportedAtMillis } = observed
  const isReachable = nowMillis - reportedAtMillis <= silenceMillis
  // What a silent server said long ago is not shown as if it still held.
  const current = <A>(reported: A): A | null => (isReachable ? reported : null)
  const generatedAt = timestampOf(reportedAtMillis)
  const usages = Record.map(usageNames, (_, name) => usage(current(observed[`${name}Percent`]), thresholds[name]))
  const ofUsage = Record.keys(usages)
    .filter((name) => usages[name].status !== "normal")
    .map((name) => warning(`${name}_usage`, `${usageNames[name]} use on ${hostname} is ${usages[name].percent}%`))
  const ofServices = isReachable
    ? services.flatMap((service) => serviceNotices(service, hostname))
    : [warning("node_unreachable", `The server on ${hostname} has not reported since ${generatedAt}`)]
  const own = (current(observed.notices) ?? []).map((each) => ({ ...each, message: `On ${hostname}: ${each.message}` }))
  const states = services.map((service) => [service.name, isReachable ? stateOf(service) : "unknown"] as const)
  return {
    node: {
      type: "core",
      hostname,
      ipAddress,
      uptimeSeconds: current(observed.uptimeSeconds),
      runlevel: isReachable ? observed.runlevel : runlevels.unreachable,
      ...usages,
      services: { status: worstOf(ofServices), states: Object.fromEntries(states) },
      generatedAt
    },
    notices: [...ofServices, ...ofUsage, ...own]
  }
}

/** Judges a cluster. Each reason for a status other than normal is one notice. */
export const assess = (observation: Observation, thresholds: Thresholds): Assessment => {
  const { type, nowMillis, replication } = observation
  const judged = Arr.map(observation.nodes, (node) => judgeNode(node, nowMillis, thresholds))
  const ofLink = (link: Replication): Array<HealthNotice> => lagNotices(link, thresholds.replicationLag)
  const notices = [...judged.flatMap((each) => each.notices), ...replication.flatMap(ofLink), ...observation.notices]
  return {
    type,
    status: worstOf(notices),
    notices,
    nodes: Arr.map(judged, ({ node }) => node),
    replication: replication.map((link) => ({ ...link, status: worstOf(ofLink(link)) }))
  }
}
