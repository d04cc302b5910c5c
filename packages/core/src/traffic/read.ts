import { Effect, Predicate, Stream } from "effect"
import type { Forbidden, StorageError } from "../base/errors.js"
import { type Paced, paced, Pacer } from "../base/runtime/pacing.js"
import { type FlowSelection, FlowStore } from "../base/storage/FlowStore.js"
import { Access } from "../store/access/Access.js"
import { onBehalfOf } from "../store/access/Caller.js"
import { holdMemory } from "../store/access/MemoryBudget.js"
import type { Reach } from "../store/access/Reach.js"
import type { Reading } from "../store/catalog/Transaction.js"
import { filterOf } from "./filter.js"
import type { Flow, FlowEnd, TimeWindow } from "./model.js"
import { narrowed, wholeWindow } from "./narrowing.js"
import type { FlowSearch } from "./query.js"
import { flowBytes } from "./read-ahead.js"
import { remember } from "./remember.js"
import { resolver } from "./stored.js"
import { flowMover } from "./today.js"

export const readTraffic = ["traffic", "read"] as const

/** Batches of up to 1,000 flows, merged by kind, from the store. */
type FlowBatches = Stream.Stream<ReadonlyArray<Flow>, Forbidden | StorageError, FlowStore>

/** A caller with a limited scope sees the flows that have a workload of that scope at either end. */
export const scopeTest = (reach: Reach): ((flow: Flow) => boolean) => {
  if (reach.unlimited || reach.coversLabels([])) return () => true
  const isInside = remember(
    ({ workload, isUnproven }: FlowEnd) => workload !== null && !isUnproven && reach.coversLabels(workload.labels)
  )
  return ({ source, destination }) => isInside(source) || isInside(destination)
}

/** How long batches that are ready at once may follow each other before other requests get a turn. */
const turnMillis = 5

/** A query may hold thousands of alternatives, so even one batch can take long. */
function* kept(flows: ReadonlyArray<Flow>, isWanted: (flow: Flow) => boolean): Paced<Array<Flow>> {
  const wanted: Array<Flow> = []
  for (const [index, flow] of flows.entries()) {
    if (isWanted(flow)) wanted.push(flow)
    if (index % 16 === 0) yield
  }
  return wanted
}

const selected = (
  { view, access }: Reading,
  selection: FlowSelection,
  isWanted: (flow: Flow) => boolean
): FlowBatches =>
  Stream.flatMap(Stream.zip(access.require(readTraffic), FlowStore), ([reach, store]) => {
    const [resolve, isVisible] = [resolver(view), scopeTest(reach)]
    const pacer = new Pacer(turnMillis)
    // A store sorts what outlasts a past window in memory, which is in use by the time that it is counted.
    const pages = Effect.map(onBehalfOf(access.caller)(holdMemory(0, "exceed")), ({ resize }) =>
      store.read({ ...selection, onHeld: (flows) => resize(flows * flowBytes) })
    )
    return Stream.unwrapScoped(Effect.orDie(pages)).pipe(
      Stream.tap(() => pacer.pause),
      Stream.mapEffect((page) => paced(() => kept(page.map(resolve), (flow) => isVisible(flow) && isWanted(flow)))),
      Stream.filter((flows) => flows.length > 0)
    )
  })

/**
 * The flows of a window that the caller may see, as they would come again: between the workloads that talked, at the
 * addresses that those have today. One that cannot come again goes to `onDisplaced` instead. The one seen last comes first,
 * unless the caller can do without that: a preview cannot, since its examples and its limits must not depend on the store.
 */
export const flowsIn = (
  reading: Reading,
  window: TimeWindow,
  { onDisplaced, ...options }: Pick<FlowSelection, "inAnyOrder"> & { readonly onDisplaced?: (flow: Flow) => void } = {}
): FlowBatches => {
  const move = flowMover(reading.view)
  return Stream.map(
    selected(reading, { ...wholeWindow(reading.view, window), ...options }, () => true),
    (flows) => flows.map((flow) => move(flow) ?? void onDisplaced?.(flow)).filter(Predicate.isNotUndefined)
  )
}

/** All the flows that match a search and that the caller may see, whatever its limit. The one seen last comes first. */
export const flowsMatching = (reading: Reading, search: FlowSearch): FlowBatches =>
  selected(reading, narrowed(search, reading.view), filterOf(search, reading.view))

/** A batch of flows as `flowsIn` gives them, sorted by whether the caller may see them. */
export interface SortedFlows {
  readonly visible: ReadonlyArray<Flow>
  /** These may bear on a conclusion, such as that a source is scanning, and must never be shown or counted. */
  readonly hidden: ReadonlyArray<Flow>
}

/** Every flow of a window with its days, in any order, whatever the caller's scope. */
export const allFlowsIn = (
  { view, access }: Reading,
  window: TimeWindow
): Stream.Stream<SortedFlows, Forbidden | StorageError, FlowStore> =>
  Stream.flatMap(access.require(readTraffic), (reach) => {
    const [isVisible, move] = [scopeTest(reach), flowMover(view)]
    const unscoped = { view, access: new Access({ ...access.caller, grants: "all" }, view) }
    const selection = { ...wholeWindow(view, window), inAnyOrder: true, withDays: true }
    return Stream.map(
      selected(unscoped, selection, () => true),
      (flows) => {
        const sorted = { visible: new Array<Flow>(), hidden: new Array<Flow>() }
        for (const flow of flows) {
          const moved = move(flow)
          if (moved !== null) sorted[isVisible(flow) ? "visible" : "hidden"].push(moved)
        }
        return sorted
      }
    )
  })
