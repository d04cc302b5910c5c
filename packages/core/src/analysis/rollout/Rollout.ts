import { DateTime, Effect, Iterable } from "effect"
import type { Refusal } from "../../base/errors.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { FlowStore } from "../../base/storage/FlowStore.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { HeartbeatStore } from "../../inventory/agents/last-heartbeats.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { View } from "../../records/catalog/View.js"
import { orgKind } from "../../records/orgs.js"
import { type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Flow } from "../../traffic/model.js"
import { readTraffic } from "../../traffic/read.js"
import { formatSeconds } from "../../traffic/time.js"
import { checkChange, windowSince } from "../enforcement/check.js"
import { tightens } from "../enforcement/Guard.js"
import { RuleUsageCounter } from "../preview/rule-usage.js"
import { estateRiskOf } from "../ransomware/estate.js"
import { figuresOf, periodsOf, riskSamplesOf } from "../ransomware/history.js"
import { scoreboardOf } from "../ransomware/scoreboards.js"
import { overviewOf } from "../ransomware/summary.js"
import { hostParts, isUnheard } from "./hosts.js"
import { type RansomwareTrend, RolloutQuery, type RolloutReport } from "./model.js"
import { rulePart } from "./rules.js"

const parseQuery = parse(RolloutQuery)

const daysOfHistory = 180

const trendOf = (view: View): Effect.Effect<RansomwareTrend> =>
  Effect.gen(function* () {
    const board = yield* scoreboardOf(view, "active")
    const today = { time: yield* DateTime.now, figures: figuresOf((yield* overviewOf(board)).summary) }
    const days = [...Iterable.take(periodsOf(riskSamplesOf(view), today, "day"), daysOfHistory)]
    return {
      coveragePercent: today.figures.coveragePercent,
      estateCoveragePercent: (yield* estateRiskOf(board, view)).estateProtectionCoveragePercent,
      history: days.reverse().map(({ endDate, figures }) => ({ date: endDate, ...figures }))
    }
  })

function* hostsOf(reading: Reading): Paced<Array<Workload>> {
  const hosts: Array<Workload> = []
  for (const [index, host] of reading.view.table(workloadKind).allLive().entries()) {
    if (workloads.may(reading, "read", host)) hosts.push(host)
    if (index % 1024 === 0) yield
  }
  return hosts
}

/** Says how far segmentation has come, and what to do next. It reads the window's flows once, and stores nothing. */
export class Rollout extends Effect.Service<Rollout>()("firebreak/Rollout", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const flowStore = yield* FlowStore
    const heartbeats = yield* HeartbeatStore.make

    const report = (orgId: OrgId, input: RolloutQuery = {}): Read<RolloutReport, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, ["workloads", "read"])
        const { view, access } = reading
        const { mode, minHours, startDate, limit } = yield* parseQuery(input)
        const window = yield* windowSince(startDate)
        const hosts = yield* paced(() => hostsOf(reading))
        yield* compileAhead(view.provisioned)
        const evaluator = new Evaluator(view.provisioned, server, "intended")
        const usage = access.reach(readTraffic) && {
          visible: new RuleUsageCounter(evaluator),
          hidden: new RuleUsageCounter(evaluator)
        }
        const [own, seen] = [new Set(hosts.map(({ id }) => id)), new Set<WorkloadId>()]
        let firstSeconds = Infinity
        const onFlow = (flow: Flow, isVisible: boolean): void => {
          usage?.[isVisible ? "visible" : "hidden"].add(flow)
          for (const { workload } of [flow.source, flow.destination]) {
            if (workload === null || !own.has(workload.id)) continue
            seen.add(workload.id)
            firstSeconds = Math.min(firstSeconds, flow.firstSeconds)
          }
        }
        const behind = hosts.filter((host) => tightens(host, mode))
        const check = yield* checkChange(reading, server, behind, { mode, window, minHours, force: false }, onFlow)
        const heard = yield* heartbeats.read(orgId, hosts.filter(isUnheard))
        return {
          orgName: view.table(orgKind).get(orgId)?.name ?? "",
          generatedAt: formatSeconds(window.toSeconds),
          mode,
          flowsSince: seen.size === 0 ? null : formatSeconds(Math.max(firstSeconds, window.fromSeconds)),
          ...(yield* paced(() => hostParts(reading, hosts, { check, heard, seen }, limit))),
          unansweredRegions: check.unansweredRegions,
          rules:
            check.unansweredRegions.length > 0 ? null : usage && (yield* paced(() => rulePart(reading, usage, limit))),
          ransomware: access.reach(["reports", "read"]) && (yield* trendOf(view))
        }
      }).pipe(Effect.provideService(FlowStore, flowStore))

    return {
      /** Says how far the hosts are on the way to enforcement, and what holds each one up. */
      report
    }
  })
}) {}
