import { type Decision, Decisions, type FlowReport, Flows, type OrgId, trafficLimits, Workloads } from "@firebreak/core"
import { formatSeconds, mistake, readPacket } from "@firebreak/core/internal"
import { Array as Arr, Clock, Effect } from "effect"
import { familyOf, isAddress } from "../agents/addresses.js"
import { millisOf } from "../input.js"
import type { Estate, FlowSpec } from "./model.js"
import { at, type Site, type Step } from "./steps.js"

const addressesOf = ({ orgId, names }: Site, end: string): Step<ReadonlyArray<string>> =>
  isAddress(end)
    ? Effect.succeed([end])
    : Effect.flatMap(Workloads, ({ get }) => get(orgId, names.workload.find(end))).pipe(
        Effect.map(({ interfaces }) => interfaces.flatMap(({ address }) => address ?? []))
      )

type Sighting = Pick<FlowReport, "flowDirection" | "policyDecision" | "boundaryDecision">

/**
 * What the agent at each end would say of a connection, or a flow log if neither has one. The destination never sees what the
 * source has blocked.
 */
export const sightingsOf = ({ outbound, inbound, boundary }: Decision): Array<Sighting> => {
  if (outbound === null && inbound === null) return [{ policyDecision: "unknown" }]
  const verdicts = [["outbound", outbound] as const, ["inbound", outbound === "blocked" ? null : inbound] as const]
  return verdicts.flatMap(([flowDirection, policyDecision]) =>
    policyDecision === null
      ? []
      : { flowDirection, policyDecision, boundaryDecision: policyDecision === "allowed" ? null : boundary }
  )
}

/** Uploads any number of reports, and fails at the first that is refused, with the place that `pathOf` gives it. */
export const uploadAll = (
  orgId: OrgId,
  reports: ReadonlyArray<FlowReport>,
  pathOf: (index: number) => ReadonlyArray<string>
): Step =>
  Effect.gen(function* () {
    const flows = yield* Flows
    for (let start = 0; start < reports.length; start += trafficLimits.uploadFlows) {
      const { refused } = yield* flows.upload(orgId, reports.slice(start, start + trafficLimits.uploadFlows))
      for (const { index, error } of refused) yield* at(pathOf(start + index), () => Effect.fail(error))
    }
  })

const reportsOf = (site: Site, flow: FlowSpec): Step<Array<FlowReport>> =>
  Effect.gen(function* () {
    const { from, to, service, fqdn, processName, connections = 1, ago = "0 seconds" } = flow
    const ends = Arr.cartesian(yield* addressesOf(site, from), yield* addressesOf(site, to))
    const [src, dst] = ends.find(([a, b]) => familyOf(a) === familyOf(b)) ?? []
    if (src === undefined || dst === undefined) return yield* mistake("has ends with no address family in common")
    const { proto, port, icmpType, icmpCode } = readPacket(service)
    const decide = yield* (yield* Decisions).decider(site.orgId)
    const traffic = { proto, port: port ?? 0, icmpType, icmpCode, fqdn, processName }
    const sightings = sightingsOf(decide({ address: src }, { address: dst }, traffic))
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
    return sightings.map((sighting) => ({ ...report, ...sighting }))
  })

/** Records flows with the verdicts of the active policy. */
export const buildFlows = (site: Site, { flows = [] }: Estate): Step =>
  Effect.gen(function* () {
    const byFlow = yield* Effect.forEach(flows, (flow, index) =>
      at(["flows", String(index)], () => reportsOf(site, flow))
    )
    const origins = byFlow.flatMap((reports, index) => reports.map(() => index))
    yield* uploadAll(site.orgId, byFlow.flat(), (index) => ["flows", String(origins[index])])
  })
