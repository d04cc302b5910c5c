import { Decisions, Flows, trafficLimits, Workloads } from "@firebreak/core"
import { type FlowReport, formatSeconds } from "@firebreak/core/internal"
import { Array as Arr, Clock, Effect } from "effect"
import { isIP } from "node:net"
import { familyOf } from "../agents/firewall.js"
import { millisOf } from "../input.js"
import type { Estate, FlowSpec } from "./model.js"
import { mistake } from "./Names.js"
import { packetOf } from "./notation.js"
import { at, type Site, type Step } from "./steps.js"

const addressesOf = ({ orgId, names }: Site, end: string): Step<ReadonlyArray<string>> =>
  isIP(end)
    ? Effect.succeed([end])
    : Effect.flatMap(Workloads, ({ get }) => get(orgId, names.workload.find(end))).pipe(
        Effect.map(({ interfaces }) => interfaces.flatMap(({ address }) => address ?? []))
      )

/** What the agents at the two ends would report. The destination never sees what the source has blocked. */
const reportsOf = (site: Site, flow: FlowSpec): Step<Array<FlowReport>> =>
  Effect.gen(function* () {
    const { from, to, service, fqdn, processName, connections = 1, ago = "0 seconds" } = flow
    const ends = Arr.cartesian(yield* addressesOf(site, from), yield* addressesOf(site, to))
    const [src, dst] = ends.find(([a, b]) => familyOf(a) === familyOf(b)) ?? []
    if (src === undefined || dst === undefined) return yield* mistake("has ends with no address family in common")
    const { proto, port, icmpType, icmpCode } = packetOf(service)
    const decide = yield* (yield* Decisions).decider(site.orgId)
    const traffic = { proto, port: port ?? 0, icmpType, icmpCode, fqdn, processName }
    const { outbound, inbound, boundary } = decide({ address: src }, { address: dst }, traffic)
    const seen = formatSeconds(Math.floor(((yield* Clock.currentTimeMillis) - millisOf(ago)) / 1000))
    const report = {
      src: { ip: src },
      dst: { ip: dst, fqdn },
      service: { proto, port, processName },
      icmpType,
      icmpCode,
      numConnections: connections,
      timestampRange: { firstDetected: seen, lastDetected: seen }
    }
    const verdicts = [["outbound", outbound] as const, ["inbound", outbound === "blocked" ? null : inbound] as const]
    const reports = verdicts.flatMap(([flowDirection, policyDecision]) =>
      policyDecision === null
        ? []
        : { ...report, flowDirection, policyDecision, boundaryDecision: policyDecision === "allowed" ? null : boundary }
    )
    return reports.length > 0 ? reports : [{ ...report, policyDecision: "unknown" }]
  })

/** Records flows with the verdicts of the active policy. */
export const buildFlows = (site: Site, { flows = [] }: Estate): Step =>
  Effect.gen(function* () {
    const placed = yield* Effect.forEach(flows, (flow, index) => {
      const path = ["flows", String(index)]
      return at(path, () =>
        Effect.map(
          reportsOf(site, flow),
          Arr.map((report) => ({ path, report }))
        )
      )
    })
    for (const batch of Arr.chunksOf(placed.flat(), trafficLimits.uploadFlows)) {
      const { refused } = yield* (yield* Flows).upload(
        site.orgId,
        batch.map(({ report }) => report)
      )
      for (const { index, error } of refused) yield* at(batch[index]?.path ?? [], () => Effect.fail(error))
    }
  })
