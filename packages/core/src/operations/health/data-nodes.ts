// PostgreSQL's machines, as far as SQL tells of them. It has no word for their CPU, memory or disk. What is wrong with a
// database is a notice of the servers that use it, so these raise none.
import { Array as Arr } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import type { DatabaseReading, WatchedDatabase } from "./DatabaseProbe.js"
import { type NodeHealth, type ResourceUsage, runlevels, type ServiceState } from "./model.js"

const serviceNames = { agent: "database", traffic: "traffic_database" }

const unmeasured: ResourceUsage = { status: "normal", percent: null, isWatched: false }

interface Instance extends Pick<NodeHealth, "hostname" | "uptimeSeconds"> {
  readonly ipAddress: string | null
  readonly service: string
  readonly state: ServiceState
}

const instancesOf = ({ name, hostname }: WatchedDatabase, reading: DatabaseReading | undefined): Array<Instance> => {
  if (hostname === undefined) return []
  const service = serviceNames[name]
  const { ipAddress = null, uptimeSeconds = null } = reading?.machine ?? {}
  return [
    { hostname, ipAddress, uptimeSeconds, service, state: reading ? "running" : "not_running" },
    ...(reading?.standbys ?? []).map(({ replicaFqdn, lagSeconds }): Instance => ({
      hostname: replicaFqdn,
      ipAddress: null,
      uptimeSeconds: null,
      service: `${service}_standby`,
      state: lagSeconds === null ? "unknown" : "running"
    }))
  ]
}

const nodeOf = (instances: Arr.NonEmptyReadonlyArray<Instance>, generatedAt: string): NodeHealth => {
  const [{ hostname, ipAddress, uptimeSeconds }] = instances
  const runs = ({ state }: Instance): boolean => state === "running"
  return {
    type: "data",
    hostname,
    ipAddress: ipAddress ?? (parseAddress(hostname) === undefined ? "" : hostname),
    uptimeSeconds,
    runlevel: instances.some(runs) ? runlevels.serving : runlevels.unreachable,
    cpu: unmeasured,
    memory: unmeasured,
    disk: unmeasured,
    services: {
      status: instances.every(runs) ? "normal" : "warning",
      states: Object.fromEntries(instances.map(({ service, state }) => [service, state]))
    },
    generatedAt
  }
}

/** A reading is missing where the database did not answer. */
export const dataNodes = (
  databases: ReadonlyArray<WatchedDatabase>,
  readings: ReadonlyArray<DatabaseReading | undefined>,
  generatedAt: string
): Array<NodeHealth> => {
  const instances = databases.flatMap((database, index) => instancesOf(database, readings[index]))
  return Object.values(Arr.groupBy(instances, ({ hostname }) => hostname)).map((same) => nodeOf(same, generatedAt))
}
