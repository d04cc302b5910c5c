import type { View } from "../catalog/View.js"
import { Evaluator, type Judgement } from "../decisions/Evaluator.js"
import { entryOf } from "../decisions/ports.js"
import { admits, labelSetOf, selectorOf } from "../decisions/selectors.js"
import { Destinations, type Likeness } from "../reachability/Destinations.js"
import { type Host, hostReader, type HostsOf } from "../reachability/hosts.js"
import { findBlocked, findPassing } from "../reachability/traffic.js"
import type { Paced } from "../runtime/paced.js"
import type { ServerFacts } from "../runtime/ServerIdentity.js"
import { protocols } from "../services/model.js"
import { type Workload, workloadKind } from "../workloads/model.js"
import { type Assertion, assertionKind } from "./model.js"

export type Finding =
  { readonly status: "holds" | "empty" } | { readonly status: "broken"; readonly counterExample: Judgement }

const allTraffic = entryOf({ proto: protocols.any, port: null, toPort: null })

const firstOther = (likeness: Likeness, { workload }: Host): Host | undefined => {
  for (const { hosts } of likeness) {
    const other = hosts.find((host) => host.workload.id !== workload.id)
    if (other !== undefined) return other
  }
  return undefined
}

export const enabledAssertions = (view: View): Array<Assertion> =>
  view
    .table(assertionKind)
    .allLive()
    .filter(({ enabled }) => enabled)

/** Checks assertions over all the workloads and traffic of one view. */
export class Checker {
  readonly evaluator: Evaluator
  private readonly hostsOf: HostsOf
  private byLabels: ReadonlyArray<readonly [Workload, ...Array<Workload>]> | undefined

  constructor(view: View, server: ServerFacts) {
    this.evaluator = new Evaluator(view, server)
    this.hostsOf = hostReader(this.evaluator, server)
  }

  *check(assertion: Assertion): Paced<Finding> {
    const asked = assertion.services.length === 0 ? [allTraffic] : assertion.services.map(entryOf)
    const search = assertion.reaches === "never" ? findPassing : findBlocked
    const sources = yield* this.select(assertion.sources)
    const destinations = yield* Destinations.of(yield* this.select(assertion.destinations), asked)
    const tried = new Map<string, number>()
    let isEmpty = true
    for (const source of sources) {
      yield
      // A host is not tested against itself, so it takes two of each key to cover every destination.
      const key = destinations.keyOf(source)
      const times = tried.get(key) ?? 0
      if (times === 2) continue
      tried.set(key, times + 1)
      for (const likeness of destinations.likenesses(source)) {
        const destination = firstOther(likeness, source)
        if (destination === undefined) continue
        isEmpty = false
        const counterExample = search(this.evaluator, [source, destination], asked)
        if (counterExample !== undefined) return { status: "broken", counterExample }
      }
    }
    return { status: isEmpty ? "empty" : "holds" }
  }

  /** Every host counts as online. Otherwise an outage could hide a breach, or lift an assertion's guard. */
  private *select(entries: Assertion["sources"]): Paced<Array<Host>> {
    const { view } = this.evaluator
    const selector = selectorOf(view, entries)
    const chosen = (yield* this.labelSets()).filter(([{ labels }]) => admits(selector, labelSetOf(view, labels)))
    return yield* this.hostsOf(
      chosen.flat().map((workload) => (workload.online ? workload : { ...workload, online: true }))
    )
  }

  private *labelSets(): Paced<ReadonlyArray<readonly [Workload, ...Array<Workload>]>> {
    if (this.byLabels !== undefined) return this.byLabels
    const sets = new Map<string, [Workload, ...Array<Workload>]>()
    for (const [index, workload] of this.evaluator.view.table(workloadKind).allLive().entries()) {
      const key = workload.labels.join()
      if (sets.get(key)?.push(workload) === undefined) sets.set(key, [workload])
      if (index % 1024 === 0) yield
    }
    return (this.byLabels = [...sets.values()])
  }
}

export interface Breach {
  readonly assertion: Assertion
  readonly counterExample: Judgement
  readonly evaluator: Evaluator
}

/** The enabled assertions that are broken in the second view and not in the first. */
export function* newBreaches([before, after]: readonly [View, View], server: ServerFacts): Paced<Array<Breach>> {
  const assertions = enabledAssertions(after)
  if (assertions.length === 0) return []
  const [then, now] = [new Checker(before, server), new Checker(after, server)]
  const breaches: Array<Breach> = []
  for (const assertion of assertions) {
    const finding = yield* now.check(assertion)
    if (finding.status !== "broken" || (yield* then.check(assertion)).status === "broken") continue
    breaches.push({ assertion, counterExample: finding.counterExample, evaluator: now.evaluator })
  }
  return breaches
}
