/**
 * Counts how many workloads are in each class, under one policy.
 *
 * To score a port we count the workloads that can reach it. Workloads of one class get the same answer, so we test one from
 * each class and multiply by its size. The first count looks at every workload. After a write, only the workloads that
 * differ are counted out of their former class and into their new one, and if none has moved, the former counts stand.
 */
import { Effect } from "effect"
import { Shared, Turns } from "../../base/runtime/derived.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { Kind } from "../../records/catalog/Kind.js"
import { View } from "../../records/catalog/View.js"
import { changedContainers, isContested, occupantAt } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { labelKind } from "../../records/labels.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { addressIndex, type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { WorkloadClasses } from "../classes/WorkloadClasses.js"
import { zoning } from "../classes/zones.js"
import type { Policy } from "../decisions/Policy.js"
import type { Outlook } from "../meaning/host-state.js"
import { allIpv6 } from "../meaning/restrictions.js"
import { PortFilters } from "./PortFilters.js"
import { SourceCounts, tally } from "./SourceCounts.js"

/** The kinds of record, beside the policy, whose changes can alter the counts. */
export const countedKinds: ReadonlyArray<Kind> = [workloadKind, containerWorkloadKind, serviceBindingKind]

/** Only what the counting reads, so that it does not keep the rest of a revision in memory. */
const inventoryOf = (view: View): View => view.only([...countedKinds, labelKind])

const addressesIn = (workload: Workload | undefined): string =>
  workload?.addresses.map(({ address }) => address).join() ?? ""

/** The workloads that share an address with a holder that has changed, and so may appear otherwise to their peers. */
function* sharersOf(changed: ReadonlySet<WorkloadId>, then: View, now: View): Paced<Array<WorkloadId>> {
  const records = [...changed].flatMap((id) => [then, now].flatMap((at) => at.table(workloadKind).live(id) ?? []))
  const claimants = [...records, ...changedContainers(then, now)]
  const ids = new Set<string | undefined>(claimants.map(({ id }) => id))
  const sharers: Array<WorkloadId> = []
  for (const text of new Set(claimants.flatMap(({ addresses }) => addresses.map(({ address }) => address)))) {
    yield
    if (!isContested(then, text) && !isContested(now, text)) continue
    const [before, after] = [occupantAt(then, text)?.id, occupantAt(now, text)?.id]
    if (before === after && !ids.has(after)) continue
    for (const { id } of now.table(workloadKind).find(addressIndex(text))) sharers.push(id)
  }
  return sharers
}

export class SourceCounter {
  readonly filters: PortFilters
  private readonly sharedFor = derivedFromTables(countedKinds, () => new Shared<SourceCounts>())
  private readonly turns = new Turns()
  private isInUse = false
  private last: SourceCounts | undefined

  constructor(policy: Policy, outlook: Outlook) {
    const sets = new Set(policy.rules.flatMap(({ consumers }) => consumers.remotes.map(({ addresses }) => addresses)))
    const blocksIpv6 = policy.restrictions.includes("ipv6")
    if (blocksIpv6) sets.add(allIpv6)
    const classes = new WorkloadClasses(policy, outlook, sets.size === 0 ? null : zoning([...sets]))
    this.filters = new PortFilters(classes, blocksIpv6 ? [{ action: "override_deny", peers: allIpv6 }] : [])
  }

  /** The counts of the view's workloads. The view's own policy plays no part. */
  countsOf(view: View): Effect.Effect<SourceCounts> {
    return this.sharedFor(view).get(() => this.inTurn(inventoryOf(view)))
  }

  /** The same, as a step of other long work. */
  stepsFor(view: View): Paced<SourceCounts> {
    return this.sharedFor(view).steps(() => this.inTurn(inventoryOf(view)))
  }

  /** Lets go of the revision that was counted last, if there is one, by moving on to this one. */
  catchUp(view: View): Effect.Effect<void> {
    return Effect.suspend(() => (this.isInUse ? Effect.asVoid(this.countsOf(view)) : Effect.void))
  }

  private inTurn(inventory: View): Paced<SourceCounts> {
    this.isInUse = true
    return this.turns.take(() => this.moveTo(inventory))
  }

  private *moveTo(inventory: View): Paced<SourceCounts> {
    return (this.last = yield* this.last ? this.recount(inventory, this.last) : this.count(inventory))
  }

  private *count(inventory: View): Paced<SourceCounts> {
    const counts: Array<number> = []
    let seen = 0
    for (const workload of inventory.table(workloadKind).values()) {
      if (workload.deletedAt === null) tally(counts, this.filters.classes.of(inventory, workload), workload, 1)
      if (++seen % 16 === 0) yield
    }
    return new SourceCounts(this.filters, inventory, counts)
  }

  private *recount(now: View, former: SourceCounts): Paced<SourceCounts> {
    const then = former.inventory
    const counts = former.counts.slice()
    const add = (at: View, workload: Workload | undefined, step: 1 | -1): number | undefined =>
      workload && tally(counts, this.filters.classes.of(at, workload), workload, step)

    const [table, formerTable] = [now.table(workloadKind), then.table(workloadKind)]
    const rebound = now.table(serviceBindingKind).differences(then.table(serviceBindingKind))
    const changed = new Set([
      ...table.differences(formerTable).map(({ id }) => id),
      ...rebound.flatMap(({ workload }) => workload ?? [])
    ])
    let isSame = true
    for (const id of new Set([...changed, ...(yield* sharersOf(changed, then, now))])) {
      const [before, after] = [formerTable.live(id), table.live(id)]
      const staysPut = add(then, before, -1) === add(now, after, 1)
      isSame &&= staysPut && addressesIn(before) === addressesIn(after)
      yield
    }
    if (!isSame) return new SourceCounts(this.filters, now, counts)
    // Most writes, such as a new name or a host's new ports, change no score, and so keep all that was worked out.
    former.inventory = now
    return former
  }
}
