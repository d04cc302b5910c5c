import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { Numbering } from "../../evaluator/classes/Numbering.js"
import { Evaluator, type Judgement } from "../../evaluator/decisions/Evaluator.js"
import type { Identity } from "../../evaluator/decisions/Identity.js"
import { preparePolicy } from "../../evaluator/decisions/Policy.js"
import { admits, type LabelSet, labelSetOf, selectorOf } from "../../evaluator/meaning/selectors.js"
import { entryOf } from "../../evaluator/meaning/traffic.js"
import { Destinations, type AlikeGroups } from "../../evaluator/reachability/Destinations.js"
import { type Host, hostReader, type HostsOf } from "../../evaluator/reachability/hosts.js"
import { findBlocked, findOpenedSince, findPassing } from "../../evaluator/reachability/search.js"
import type { View } from "../../records/catalog/View.js"
import { protocols } from "../../records/services.js"
import { type Workload, workloadKind } from "../../records/workloads.js"
import { type Assertion, assertionKind } from "./model.js"

export type AssertionFinding =
  { readonly status: "holds" | "empty" } | { readonly status: "broken"; readonly counterExample: Judgement }

const allTraffic = entryOf({ proto: protocols.any, port: null, toPort: null })

const firstOther = (alike: AlikeGroups, { workload }: Host): Host | undefined => {
  for (const { hosts } of alike) {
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

/** The workloads of one set of labels. */
interface Group {
  readonly labels: LabelSet
  /** Those that they had before the change, if the check is of one. */
  readonly formerLabels: LabelSet | undefined
  readonly workloads: Array<Workload>
  examples?: ReadonlyArray<Host>
}

function* groupsIn(view: View, before: View | undefined): Paced<Array<Group>> {
  const groups = new Map<string, Group>()
  for (const [index, workload] of view.table(workloadKind).allLive().entries()) {
    const { labels } = workload
    const former = before?.table(workloadKind).live(workload.id)?.labels
    ensure(groups, `${labels.join()}|${former?.join()}`, () => ({
      labels: labelSetOf(view, labels),
      formerLabels: former && labelSetOf(view, former),
      workloads: []
    })).workloads.push(workload)
    if (index % 1024 === 0) yield
  }
  return [...groups.values()]
}

/** Checks assertions over all the workloads and traffic of one view. It reads each workload once, for all of them. */
export class Checker {
  readonly evaluator: Evaluator
  private readonly hostsOf: HostsOf
  private groups: ReadonlyArray<Group> | undefined

  /** With `before`, a `never` assertion is broken only by a path that was not there in that checker's view. */
  constructor(
    view: View,
    server: ServerFacts,
    private readonly before?: Checker
  ) {
    // Every host counts as online. Otherwise an outage could hide a breach, or lift an assertion's guard.
    this.evaluator = new Evaluator(view, server, "intended")
    this.hostsOf = hostReader(this.evaluator)
  }

  *check(assertion: Assertion): Paced<AssertionFinding> {
    const asked = assertion.services.length === 0 ? [allTraffic] : assertion.services.map(entryOf)
    const findPath = this.before === undefined ? findPassing : findOpenedSince(this.before.evaluator)
    const search = assertion.reaches === "never" ? findPath : findBlocked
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
      for (const alike of destinations.partsFor(source)) {
        const destination = firstOther(alike, source)
        if (destination === undefined) continue
        isEmpty = false
        const counterExample = search(this.evaluator, [source, destination], asked)
        if (counterExample !== undefined) return { status: "broken", counterExample }
        yield
      }
    }
    return { status: isEmpty ? "empty" : "holds" }
  }

  private *select(entries: Assertion["sources"]): Paced<Array<Host>> {
    const selector = selectorOf(this.evaluator.view, entries)
    const hosts: Array<Host> = []
    for (const group of (this.groups ??= yield* groupsIn(this.evaluator.view, this.before?.evaluator.view))) {
      if (!admits(selector, group.labels)) continue
      // A host that new labels bring under the assertion brings all its paths with it.
      const isNewcomer = group.formerLabels !== undefined && !admits(selector, group.formerLabels)
      for (const host of (group.examples ??= yield* this.examplesOf(group))) {
        hosts.push(isNewcomer ? { ...host, former: undefined } : host)
      }
      yield
    }
    return hosts
  }

  /** Two hosts of each class and mode, so that each has a peer other than itself. */
  private *examplesOf({ workloads }: Group): Paced<Array<Host>> {
    // Workloads with the same labels may still differ in identity, through bindings or a rule that names one.
    const identities = new Numbering<Identity>()
    const classOf = ({ identity, state }: Host): string => `${identities.of(identity)}|${state}`
    const alike = groupBy(
      yield* this.withFormerForms(yield* this.hostsOf(workloads)),
      (host) => `${classOf(host)}>${host.former && classOf(host.former)}`
    )
    return [...alike.values()].flatMap((hosts) => hosts.slice(0, 2))
  }

  private *withFormerForms(hosts: ReadonlyArray<Host>): Paced<ReadonlyArray<Host>> {
    if (this.before === undefined) return hosts
    const table = this.before.evaluator.view.table(workloadKind)
    const formers = yield* this.before.hostsOf(hosts.flatMap(({ workload }) => table.live(workload.id) ?? []))
    const byId = new Map(formers.map((former) => [former.workload.id, former]))
    return hosts.map((host) => ({ ...host, former: byId.get(host.workload.id) }))
  }
}

export interface Breach {
  readonly assertion: Assertion
  readonly counterExample: Judgement
  readonly evaluator: Evaluator
}

/**
 * The enabled assertions that a change goes against: a `never` to which it opens a new path, even if others are open
 * already, and an `always` that held before it.
 */
export function* newBreaches(
  [before, after]: readonly [View, View],
  server: ServerFacts,
  onBrokenBefore?: (counterExample: Judgement) => void
): Paced<Array<Breach>> {
  const assertions = enabledAssertions(after)
  if (assertions.length === 0) return []
  for (const view of [before, after]) yield* preparePolicy(view)
  const [then, now] = [new Checker(before, server), new Checker(after, server)]
  const change = new Checker(after, server, then)
  const breaches: Array<Breach> = []
  for (const assertion of assertions) {
    let finding = yield* now.check(assertion)
    if (finding.status !== "broken") continue
    if (assertion.reaches === "never") finding = yield* change.check(assertion)
    else {
      const former = yield* then.check(assertion)
      if (former.status === "broken") {
        onBrokenBefore?.(former.counterExample)
        continue
      }
    }
    if (finding.status !== "broken") continue
    breaches.push({ assertion, counterExample: finding.counterExample, evaluator: now.evaluator })
  }
  return breaches
}
