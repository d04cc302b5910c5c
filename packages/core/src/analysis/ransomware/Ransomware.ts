import { Clock, DateTime, Effect, Either, Iterable } from "effect"
import type { InvalidInput, Refusal } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { Recent } from "../../base/runtime/Recent.js"
import { timestampOf } from "../../base/runtime/time.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { isManagedServer, postureOf } from "../../evaluator/exposure/SourceCounts.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import { notFound, type View } from "../../records/catalog/View.js"
import { inventoryKinds } from "../../records/container-addresses.js"
import { labelKind } from "../../records/labels.js"
import { policyKinds } from "../../records/policy-kinds.js"
import type { ServiceId } from "../../records/services.js"
import { type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { findWorkloads } from "../subjects.js"
import { appGroupsOf, portsOf, showAppGroup } from "./app-groups.js"
import { portRisksOf } from "./details.js"
import { type EstateRisk, estateRiskOf, groupsWithin } from "./estate.js"
import { figuresOf, type Period, periodsOf, riskSamplesOf } from "./history.js"
import {
  type AppGroup,
  type AppGroupId,
  type AppGroupPort,
  type PortRisk,
  type RansomwareSummary,
  type SeriesProperty,
  type SeriesRequestInput,
  SeriesRequests,
  type WorkloadRansomware
} from "./model.js"
import { rounded, type Scoreboard } from "./Scoreboard.js"
import { scoreboardOf } from "./scoreboards.js"
import { type Overview, overviewOf } from "./summary.js"

export interface Series {
  readonly property: typeof SeriesProperty.Type
  /** Newest first. */
  readonly periods: ReadonlyArray<Period>
}

export interface Dated {
  /** When this process worked the figures out. It moves whenever one of their inputs has changed. */
  readonly lastUpdatedAt: string
}

const parseRequests = parse(SeriesRequests)

const bothVersions = Object.values(policyKinds).flatMap((kind) => [kind, kind.active])
const inputsOfDetails = derivedFromTables([...bothVersions, ...inventoryKinds], () => ({}))

const inputsOfGroups = derivedFromTables([workloadKind, labelKind], () => derived((_board: Scoreboard) => ({})))

const showScore = (board: Scoreboard, server: Workload, lastUpdatedAt: string): WorkloadRansomware => {
  const { exposure, percent } = board.scoreOf(board.counts.classOf(server), postureOf(server))
  return {
    workloadExposureSeverity: exposure,
    ransomwareProtectionPercent: rounded(percent),
    lastUpdatedAt
  }
}

export interface RansomwareReport extends RansomwareSummary, EstateRisk, Dated {}

export interface AppGroupDetails extends AppGroup, Dated {
  readonly ports: ReadonlyArray<AppGroupPort>
}

export interface RansomwareDetails extends Dated {
  readonly ports: ReadonlyArray<PortRisk>
}

/** How well policy shuts the ports that ransomware spreads through. Every figure is current as of the call. */
export class Ransomware extends Effect.Service<Ransomware>()("firebreak/Ransomware", {
  effect: Effect.map(Store, (store) => {
    const firstUseOf = derived((_inputs: object, millis: number) => timestampOf(millis))
    const timeOf = (inputs: object): Effect.Effect<string> =>
      Effect.map(Clock.currentTimeMillis, (millis) => firstUseOf(inputs, millis))
    // Lists ask for the same pages again and again, and 5,000 scores are ten of those.
    const shownOn = derived<Scoreboard, Recent<WorkloadId, WorkloadRansomware>>(() => new Recent(5000))

    const overview = (orgId: OrgId): Read<Overview & Dated & { readonly view: View; readonly board: Scoreboard }> =>
      Effect.gen(function* () {
        const { view } = yield* store.read(orgId, ["reports", "read"])
        const board = yield* scoreboardOf(view, "active")
        return { ...(yield* overviewOf(board)), view, board, lastUpdatedAt: yield* timeOf(board) }
      })

    const visibleGroups = (orgId: OrgId) =>
      Effect.gen(function* () {
        const { view, access } = yield* store.read(orgId, ["workloads", "read"])
        const board = yield* scoreboardOf(view, "active")
        const groups = yield* groupsWithin(board, view, yield* access.require(["workloads", "read"]))
        return { board, groups, lastUpdatedAt: yield* timeOf(inputsOfGroups(view)(board)) }
      })

    return {
      /** Sums up how well the org's managed servers are protected on the ports that ransomware uses. */
      summary: (orgId: OrgId): Read<RansomwareReport> =>
        Effect.flatMap(overview(orgId), ({ summary, board, view, lastUpdatedAt }) =>
          Effect.map(estateRiskOf(board, view), (estate) => ({ ...summary, ...estate, lastUpdatedAt }))
        ),

      /** The figures of each app group, the least protected first. Only the workloads that the caller may read count. */
      appGroups: (orgId: OrgId): Read<ReadonlyArray<AppGroup & Dated>> =>
        Effect.map(visibleGroups(orgId), ({ groups, lastUpdatedAt }) =>
          appGroupsOf(groups).map((group) => ({ ...group, lastUpdatedAt }))
        ),

      /** One group's figures and its risky ports. A group that has no workload in the caller's scope does not exist to them. */
      appGroup: (orgId: OrgId, id: AppGroupId): Read<AppGroupDetails> =>
        Effect.gen(function* () {
          const { board, groups, lastUpdatedAt } = yield* visibleGroups(orgId)
          const members = groups.get(id)
          if (!members?.labels.length) return yield* notFound("app_group", id)
          return { ...showAppGroup(members), lastUpdatedAt, ports: yield* paced(() => portsOf(board, members)) }
        }),

      /** The mean protection of each risky service, as a percentage. One that no managed server has is left out. */
      percentByService: (orgId: OrgId): Read<ReadonlyMap<ServiceId, number>> =>
        Effect.map(overview(orgId), ({ percentByService }) => percentByService),

      /** Gives the history of the org's protection, as one series for each request. */
      timeSeries: (orgId: OrgId, input: ReadonlyArray<SeriesRequestInput>): Read<ReadonlyArray<Series>, InvalidInput> =>
        Effect.gen(function* () {
          const { view, summary } = yield* overview(orgId)
          const requests = yield* parseRequests(input)
          const samples = riskSamplesOf(view)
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
          if (!Array.isArray(ids)) return yield* invalid([], "must be a list of workloads")
          const board = yield* scoreboardOf(reading.view, "active")
          const lastUpdatedAt = yield* timeOf(board)
          const shown = shownOn(board)
          const mayReadAll = reading.access.reach(["workloads", "read"])?.unlimited ?? false
          const scores = new Map<WorkloadId, WorkloadRansomware>()
          const unknown: Array<WorkloadId> = []
          // Finding a record by its id is most of the cost, and only a limited scope needs it for a score that is known.
          for (const id of ids) {
            const known = mayReadAll ? shown.get(id) : undefined
            if (known === undefined) unknown.push(id)
            else scores.set(id, known)
          }
          if (unknown.length === 0) return scores
          const servers = (yield* findWorkloads(reading, unknown)).filter(isManagedServer)
          yield* paced(function* (): Paced<void> {
            for (const server of servers) {
              scores.set(
                server.id,
                shown.get(server.id) ?? shown.set(server.id, showScore(board, server, lastUpdatedAt))
              )
              yield
            }
          })
          return scores
        }),

      /** The state of each of a workload's risky ports, or null unless it is a managed server. */
      details: (orgId: OrgId, id: WorkloadId): Read<RansomwareDetails | null, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, ["workloads", "read"])
          const { view } = reading
          const workload = yield* Either.flatMap(view.requireLive(workloadKind, id), (found) =>
            workloads.authorize(reading, "read", found)
          )
          if (!isManaged(workload) || !isManagedServer(workload)) return null
          const [active, draft] = [yield* scoreboardOf(view, "active"), yield* scoreboardOf(view, "draft")]
          const ports = portRisksOf(workload, active, draft.counts)
          return { ports, lastUpdatedAt: yield* timeOf(inputsOfDetails(view)) }
        })
    }
  })
}) {}
