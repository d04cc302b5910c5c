import { Clock, DateTime, Effect, Either, Iterable } from "effect"
import { isManaged } from "../agents/transitions.js"
import { memoByTables } from "../catalog/memo.js"
import { type Read, Store } from "../catalog/Store.js"
import type { View } from "../catalog/View.js"
import type { InvalidInput, Refusal } from "../errors.js"
import { censusKinds, censusOf, isManagedServer, postureOf } from "../exposure/Census.js"
import { findWorkloads } from "../exposure/subjects.js"
import { policyKinds } from "../provisioning/policy-kinds.js"
import { type Paced, paced } from "../runtime/paced.js"
import { timestampOf } from "../runtime/time.js"
import type { OrgId } from "../schema/ids.js"
import { parse } from "../schema/parse.js"
import type { ServiceId } from "../services/model.js"
import { type WorkloadId, workloadKind } from "../workloads/model.js"
import { workloads } from "../workloads/resource.js"
import { portRisksOf } from "./details.js"
import { figuresOf, type Period, periodsOf, samplesOf } from "./history.js"
import {
  type PortRisk,
  type RansomwareSummary,
  type SeriesProperty,
  SeriesRequests,
  type WorkloadRansomware
} from "./model.js"
import { rounded, scoreOf } from "./scores.js"
import { type Overview, overviewOf } from "./summary.js"

export interface Series {
  readonly property: typeof SeriesProperty.Type
  /** Newest first. */
  readonly periods: ReadonlyArray<Period>
}

interface Dated {
  /** When this process worked the figures out. It moves whenever one of their inputs has changed. */
  readonly lastUpdatedAt: string
}

const parseRequests = parse(SeriesRequests)

const activeKinds = Object.values(policyKinds).map(({ active }) => active)
const inputsOfDetails = memoByTables([...activeKinds, ...censusKinds], () => ({}))

/** How well policy shuts the ports that ransomware spreads through. Every figure is current as of the call. */
export class Ransomware extends Effect.Service<Ransomware>()("firebreak/Ransomware", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => {
    const firstUses = new WeakMap<object, string>()
    const timeOf = (inputs: object): Effect.Effect<string> =>
      Effect.map(Clock.currentTimeMillis, (millis) => {
        const time = firstUses.get(inputs) ?? timestampOf(millis)
        firstUses.set(inputs, time)
        return time
      })

    const overview = (orgId: OrgId): Read<Overview & Dated & { readonly view: View }> =>
      Effect.gen(function* () {
        const { view } = yield* store.read(orgId, ["reports", "read"])
        const census = yield* censusOf(view.provisioned)
        return { ...(yield* paced(() => overviewOf(census))), view, lastUpdatedAt: yield* timeOf(census) }
      })

    return {
      summary: (orgId: OrgId): Read<RansomwareSummary & Dated> =>
        Effect.map(overview(orgId), ({ summary, lastUpdatedAt }) => ({ ...summary, lastUpdatedAt })),

      /** The mean protection of each risky service, as a percentage. One that no managed server has is left out. */
      percentByService: (orgId: OrgId): Read<ReadonlyMap<ServiceId, number>> =>
        Effect.map(overview(orgId), ({ percentByService }) => percentByService),

      timeSeries: (orgId: OrgId, input: SeriesRequests): Read<ReadonlyArray<Series>, InvalidInput> =>
        Effect.gen(function* () {
          const { view, summary } = yield* overview(orgId)
          const requests = yield* parseRequests(input)
          const samples = samplesOf(view)
          const today = { time: yield* DateTime.now, figures: figuresOf(summary) }
          return requests.map(({ property, resolution, maxResults }) => ({
            property,
            periods: [...Iterable.take(periodsOf(samples, today, resolution), maxResults)]
          }))
        }),

      /** The scores of those of the workloads that are managed servers. */
      ofWorkloads: (
        orgId: OrgId,
        ids: ReadonlyArray<WorkloadId>
      ): Read<ReadonlyMap<WorkloadId, WorkloadRansomware>, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, ["workloads", "read"])
          const servers = (yield* findWorkloads(reading, ids)).filter(isManagedServer)
          const scores = new Map<WorkloadId, WorkloadRansomware>()
          if (servers.length === 0) return scores
          const view = reading.view.provisioned
          const census = yield* censusOf(view)
          const lastUpdatedAt = yield* timeOf(census)
          yield* paced(function* (): Paced<void> {
            for (const server of servers) {
              const { exposure, percent } = scoreOf(census, census.gates.cohorts.of(view, server), postureOf(server))
              const ransomwareProtectionPercent = rounded(percent)
              scores.set(server.id, { workloadExposureSeverity: exposure, ransomwareProtectionPercent, lastUpdatedAt })
              yield
            }
          })
          return scores
        }),

      /** The state of each of a workload's risky ports, or null unless it is a managed server. */
      details: (
        orgId: OrgId,
        id: WorkloadId
      ): Read<(Dated & { readonly ports: ReadonlyArray<PortRisk> }) | null, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, ["workloads", "read"])
          const { view } = reading
          const workload = yield* Either.flatMap(view.requireLive(workloadKind, id), (found) =>
            workloads.authorize(reading, "read", found)
          )
          if (!isManaged(workload) || !isManagedServer(workload)) return null
          const ports = portRisksOf(workload, yield* censusOf(view.provisioned), yield* censusOf(view))
          return { ports, lastUpdatedAt: yield* timeOf(inputsOfDetails(view)) }
        })
    }
  })
}) {}
