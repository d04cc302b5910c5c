import { Effect, Stream } from "effect"
import type { Forbidden, InvalidInput, StorageError } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { daySeconds } from "../../base/runtime/time.js"
import type { FlowStore } from "../../base/storage/FlowStore.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import type { View } from "../../records/catalog/View.js"
import type { Workload, WorkloadId } from "../../records/workloads.js"
import { Access } from "../../store/access/Access.js"
import { systemCaller } from "../../store/access/Caller.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Flow, TimeWindow } from "../../traffic/model.js"
import { windowOf } from "../../traffic/query.js"
import { flowsIn, readTraffic, scopeTest } from "../../traffic/read.js"
import { notingRegions } from "../../traffic/regions.js"
import { currentSeconds, formatSeconds } from "../../traffic/time.js"
import { isOutdated } from "../assertions/outdated.js"
import { againstAssertions } from "./assertions.js"
import { Grounds } from "./Grounds.js"
import { type Finding, Guard, type GuardTerms, tightens } from "./Guard.js"
import type { Objection } from "./model.js"
import { regionObjection } from "./objections.js"

export interface Check {
  /** Only a host that the mode tightens has one. */
  readonly findingOf: (id: WorkloadId) => Finding | undefined
  readonly objectionsTo: (id: WorkloadId) => ReadonlyArray<Objection>
  readonly unansweredRegions: ReadonlyArray<string>
  /** Whether writes since the check may have changed its outcome. */
  readonly isOutdated: (head: View) => boolean
}

/** From a date, or from the first recorded flow, until now. */
export const windowSince = (startDate: string | null): Effect.Effect<TimeWindow, InvalidInput> =>
  Effect.flatMap(currentSeconds, (now) =>
    windowOf({ startDate: startDate ?? "1970-01-01", endDate: formatSeconds(now) }, now)
  )

/** Checks a change of mode on the reading's snapshot. It reads every flow, since a caller's scope must not blind the guard. */
export const checkChange = (
  reading: Reading,
  server: ServerFacts,
  chosen: ReadonlyArray<Workload>,
  terms: Omit<GuardTerms, "isVisible"> & { readonly force: boolean },
  /** Is given every flow of the window, so that a caller with other uses for them need not read them again. */
  onFlow?: (flow: Flow, isVisible: boolean) => void
): Effect.Effect<Check, Forbidden | StorageError, FlowStore> =>
  Effect.gen(function* () {
    const { view } = reading
    const changing = chosen.filter(isManaged).filter(({ enforcementMode }) => enforcementMode !== terms.mode)
    const tightened = changing.filter((host) => tightens(host, terms.mode))
    const reach = reading.access.reach(readTraffic)
    const isVisible = reach === null ? () => false : scopeTest(reach)
    const guard = yield* paced(() => Guard.of(view, server, tightened, { ...terms, isVisible }))
    const grounds = new Grounds(view, new Set(chosen.map(({ id }) => id)))
    // A host's clock may be ahead, and what it has reported counts all the same.
    const window = { ...terms.window, toSeconds: terms.window.toSeconds + daySeconds }
    const flows =
      tightened.length === 0 && onFlow === undefined
        ? Stream.empty
        : flowsIn({ view, access: new Access(systemCaller, view) }, window)
    const replay = Stream.runForEach(flows, (batch) =>
      Effect.sync(() => {
        for (const flow of batch) {
          if (guard.add(flow)) grounds.addFlow(flow)
          onFlow?.(flow, isVisible(flow))
        }
      })
    )
    const [findings, unansweredRegions] = yield* notingRegions(Effect.andThen(replay, () => guard.findings()))
    for (const { wayIn } of findings.values()) for (const id of wayIn) grounds.addPeer(id)

    const ofRegions = unansweredRegions.map(regionObjection)
    const foundAgainst = (id: WorkloadId): Array<Objection> => {
      const finding = findings.get(id)
      return finding === undefined ? [] : [...ofRegions, ...finding.objections]
    }

    const going = changing.filter(({ id }) => terms.force || foundAgainst(id).length === 0)
    const { objections, witnesses } = yield* paced(() => againstAssertions(reading, server, going, terms.mode))
    return {
      findingOf: (id) => findings.get(id),
      objectionsTo: (id) => [foundAgainst(id), objections.get(id) ?? []].flat(),
      unansweredRegions,
      isOutdated: (head) =>
        grounds.haveChanged(head) || isOutdated([view.provisioned, view.provisioned], witnesses, server, head)
    }
  })
