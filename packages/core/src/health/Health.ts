import { Clock, Effect } from "effect"
import { CurrentCaller } from "../access/Caller.js"
import { type Read, Store } from "../catalog/Store.js"
import { ServerIdentity } from "../runtime/ServerIdentity.js"
import { HostProbe, type HostReading } from "./HostProbe.js"
import { type HealthStatus, usageStatus, worstStatus } from "./status.js"

export interface Usage {
  readonly status: HealthStatus
  readonly percent: number | null
}

export interface HealthReport {
  readonly status: HealthStatus
  readonly fqdn: string
  readonly availableSeconds: number
  readonly generatedAt: string
  readonly node: Pick<HostReading, "hostname" | "ipAddress" | "uptimeSeconds"> &
    Record<"cpu" | "memory" | "disk", Usage>
}

const usage = (percent: number | null): Usage => ({ status: usageStatus(percent), percent })

/** The server's own state. */
export class Health extends Effect.Service<Health>()("firebreak/Health", {
  dependencies: [Store.Default],
  effect: Effect.gen(function* () {
    const store = yield* Store
    const probe = yield* HostProbe
    const { fqdn } = yield* ServerIdentity
    const startedMillis = yield* Clock.currentTimeMillis

    const report = (): Read<HealthReport> =>
      Effect.gen(function* () {
        yield* store.read((yield* CurrentCaller).homeOrg, ["basics", "read"])
        const { cpuPercent, memoryPercent, diskPercent, ...host } = yield* probe.read
        const nowMillis = yield* Clock.currentTimeMillis
        const usages = { cpu: usage(cpuPercent), memory: usage(memoryPercent), disk: usage(diskPercent) }
        return {
          status: worstStatus(Object.values(usages).map(({ status }) => status)),
          fqdn,
          availableSeconds: Math.floor((nowMillis - startedMillis) / 1000),
          generatedAt: new Date(nowMillis).toISOString(),
          node: { ...host, ...usages }
        }
      })

    /** Whether requests can be served, which they can while storage answers. It needs no caller. */
    const isAvailable = (): Effect.Effect<boolean> => Effect.isSuccess(store.latest)

    return { report, isAvailable }
  })
}) {}
