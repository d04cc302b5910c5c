/**
 * A preview compares two views of an org, and stores neither.
 *
 * 1. "Before" is the active policy. "After" is made by provisioning the changes in a transaction that is never committed,
 *    and laying the supposed labels and modes over the workloads (`supposing.ts`).
 * 2. Every recorded flow of the window is judged in both, and those whose decision changes are grouped (`Replay.ts`).
 * 3. The hosts that the change tightens are found (`tightening.ts`), and the flows of each are weighed (`evidence.ts`).
 * 4. Assertions, idle and withheld rules, and ransomware coverage are worked out on the same two views.
 */
import { Clock, Effect, Either, Record, Stream } from "effect"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { FlowStore } from "../../base/storage/FlowStore.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { type Change, digestOfChanges, selectChanges, visible } from "../../policy/provisioning/changes.js"
import { tryActivation } from "../../policy/provisioning/commit.js"
import type { View } from "../../records/catalog/View.js"
import { managedIndex, workloadKind } from "../../records/workloads.js"
import { forbidden } from "../../store/access/Access.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { type Reading, Transaction } from "../../store/catalog/Transaction.js"
import { gapsIn } from "../../traffic/gaps.js"
import type { Flow, TimeWindow } from "../../traffic/model.js"
import { windowOf } from "../../traffic/query.js"
import { flowsIn } from "../../traffic/read.js"
import { notingRegions, type Unanswered } from "../../traffic/regions.js"
import { currentSeconds } from "../../traffic/time.js"
import { asSuccessors } from "../../traffic/today.js"
import { type CounterExample, showCounterExample } from "../assertions/breaches.js"
import { newBreaches } from "../assertions/check.js"
import type { AssertionId } from "../assertions/model.js"
import { mayReadRule, type NamedRule, showRule } from "../decisions/names.js"
import type { Scoreboard } from "../ransomware/Scoreboard.js"
import { scoreboardOf, supposedScoreboard } from "../ransomware/scoreboards.js"
import { overviewOf } from "../ransomware/summary.js"
import { acceptanceFinder } from "./acceptance.js"
import { type Evidence, EvidenceCounter } from "./evidence.js"
import type { FlowChanges } from "./FlowGroups.js"
import { type IdleRule, idleRules } from "./idle-rules.js"
import { PreviewRequest } from "./model.js"
import { Replay, type Shift } from "./Replay.js"
import { checkSuppositions, choose, supposed } from "./supposing.js"
import { tightenedHosts } from "./tightening.js"
import { type WithheldRule, withheldRules } from "./withheld-rules.js"

export interface Preview extends Readonly<Record<Shift, FlowChanges>>, Unanswered {
  /**
   * `break` if a flow would be blocked that nobody has accepted, or an assertion broken. Otherwise it is `inconclusive` if
   * no flow was judged, or the change tightens some host and there is no evidence for it or a region's flows are missing.
   */
  readonly outcome: "pass" | "break" | "inconclusive"
  /** Names the pending changes that were previewed. A provision that is given it makes these active, or nothing. */
  readonly changesDigest: string
  readonly judgedFlows: number
  /** The flows on which neither end gives a verdict, before the change or after it. */
  readonly unjudgedFlows: number
  /** The flows that would count as newly blocked, had they not been blocked or unanswered when they were recorded. */
  readonly alreadyBlockedFlows: number
  /** The flows that were left out, because an end is gone and another workload has its address. */
  readonly displacedFlows: number
  /** The flows that would be newly blocked, and that an operator has accepted. */
  readonly accepted: FlowChanges
  readonly evidence: Evidence
  readonly withheldRules: ReadonlyArray<WithheldRule>
  readonly brokenAssertions: ReadonlyArray<{
    readonly id: AssertionId
    readonly name: string
    readonly counterExample: CounterExample
  }>
  /** The org's coverage in percent. It is null for a caller who may not read reports. */
  readonly ransomwareCoverage: { readonly before: number; readonly after: number } | null
  readonly idleRules: ReadonlyArray<Omit<IdleRule, "origin"> & { readonly rule: NamedRule }>
}

type Request = typeof PreviewRequest.Type

const parseRequest = parse(PreviewRequest)

const changesFor = (reading: Reading, { subset }: Request): OrRefusal<ReadonlyArray<Change>> =>
  Either.flatMap(selectChanges(reading.view, subset), (selected) => {
    const changes = visible(reading, selected)
    // Leaving out a change that was asked for by name would pass it unseen.
    return subset !== undefined && changes.length < selected.length
      ? forbidden(["policy", "read"])
      : Either.right(changes)
  })

const coverageOf = (board: Scoreboard): Effect.Effect<number> =>
  Effect.map(overviewOf(board), ({ summary }) => summary.ransomwareProtectionCoveragePercent)

const relabels = ({ suppose }: Request): boolean =>
  suppose.some(({ labels, removeKeys }) => labels.length + removeKeys.length > 0)

/** Says what a change would break before it is made. It stores nothing. */
export class Previews extends Effect.Service<Previews>()("firebreak/Previews", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const entropy = yield* Entropy
    const flowStore = yield* FlowStore

    /** The changes go through the code that provisions them, in a transaction that is then dropped. */
    const whatIf = (reading: Reading, changes: ReadonlyArray<Change>, { suppose }: Request): Read<View, Refusal> =>
      Effect.gen(function* () {
        const { view } = reading
        const circumstances = { caller: yield* CurrentCaller, entropy, nowMillis: yield* Clock.currentTimeMillis }
        const tx = Transaction.begin(view.snapshot, view.orgId, circumstances)
        yield* checkSuppositions(reading, suppose)
        yield* Effect.flatten(paced(() => tryActivation(tx, changes)))
        const choices = yield* Effect.flatten(paced(() => choose(reading, suppose)))
        return yield* paced(() => supposed(tx, choices))
      })

    const replayAll = (
      reading: Reading,
      window: TimeWindow,
      replay: Replay,
      counter: EvidenceCounter,
      limit: number
    ): Read<Evidence> =>
      Effect.gen(function* () {
        // A successor's flow can be lost, but is no evidence of what that host does.
        const onDisplaced = (flow: Flow): void => {
          const next = asSuccessors(reading.view, flow)
          if (next === null) replay.displacedFlows++
          else replay.add(next)
        }
        yield* Stream.runForEach(flowsIn(reading, window, { onDisplaced }), (flows) =>
          Effect.sync(() => {
            for (const flow of flows) {
              replay.add(flow)
              counter.add(flow)
            }
          })
        )
        yield* paced(() => replay.finish())
        const gaps = yield* gapsIn(reading.view, window, (id) => counter.has(id))
        return yield* paced(() => counter.evidence(gaps, limit))
      }).pipe(Effect.provideService(FlowStore, flowStore))

    const compare = (reading: Reading, input: PreviewRequest, given?: View): Read<Preview, Refusal> =>
      Effect.gen(function* () {
        const request = yield* parseRequest(input)
        const nowSeconds = yield* currentSeconds
        const window = yield* windowOf({ ...request, startDate: request.startDate ?? "1970-01-01" }, nowSeconds)
        const changes = yield* changesFor(reading, request)
        const views = [reading.view.provisioned, given ?? (yield* whatIf(reading, changes, request))] as const
        yield* Effect.forEach(views, compileAhead)
        const [before, after] = [
          new Evaluator(views[0], server, "released"),
          new Evaluator(views[1], server, "released")
        ]
        // A supposed agent changes which of its host's addresses count and which rules take it in, for its peers too.
        const [managedBefore, managedAfter] = views.map((view) => view.table(workloadKind).count(managedIndex))
        const mayChangeEntries =
          given !== undefined || changes.length > 0 || relabels(request) || managedBefore !== managedAfter
        const allTightened = yield* paced(() => tightenedHosts(views, server, mayChangeEntries))
        const tightened = allTightened.filter(({ workload }) => workloads.may(reading, "read", workload))
        const replay = new Replay(before, after, acceptanceFinder(reading.view))
        const past = { ...window, toSeconds: Math.min(window.toSeconds, nowSeconds) }
        const counter = new EvidenceCounter(reading.view, past, tightened)
        const [evidence, unansweredRegions] = yield* notingRegions(
          replayAll(reading, window, replay, counter, request.limit)
        )

        const breaches = yield* paced(() => newBreaches(views, server))
        const idle = (yield* paced(() => idleRules(after))).filter((rule) => mayReadRule(reading, rule))
        const lists = Record.map(replay.lists, (list) => list.changes(reading, request.limit))
        const { judgedFlows, unjudgedFlows, alreadyBlockedFlows, displacedFlows } = replay
        const lacksRegion = unansweredRegions.length > 0 && allTightened.length > 0
        const isInconclusive = judgedFlows === 0 || evidence.numWithNone > 0 || lacksRegion
        return {
          outcome: lists.newlyBlocked.flows + breaches.length > 0 ? "break" : isInconclusive ? "inconclusive" : "pass",
          changesDigest: digestOfChanges(changes),
          judgedFlows,
          unjudgedFlows,
          alreadyBlockedFlows,
          displacedFlows,
          ...lists,
          evidence,
          unansweredRegions,
          withheldRules: yield* paced(() => withheldRules(reading, after)),
          brokenAssertions: breaches.map((breach) => ({
            id: breach.assertion.id,
            name: breach.assertion.name,
            counterExample: showCounterExample(reading, breach)
          })),
          ransomwareCoverage:
            reading.access.reach(["reports", "read"]) &&
            (yield* Effect.all({
              before: Effect.flatMap(scoreboardOf(reading.view, "active"), coverageOf),
              after: Effect.flatMap(
                paced(() => supposedScoreboard(views[1])),
                coverageOf
              )
            })),
          idleRules: idle.map(({ origin, ...why }) => ({ rule: showRule(reading, { origin }), ...why }))
        }
      })

    return {
      /** Replays recorded traffic under a change, and says which connections it would block. It changes nothing. */
      preview: (orgId: OrgId, input: PreviewRequest = {}): Read<Preview, Refusal> =>
        Effect.flatMap(store.read(orgId, ["policy", "read"]), (reading) => compare(reading, input)),

      /** Previews the active policy over other workloads and labels than the reading's, with no pending change. */
      previewOf: (reading: Reading, after: View): Read<Preview, Refusal> => compare(reading, { subset: {} }, after)
    }
  })
}) {}
