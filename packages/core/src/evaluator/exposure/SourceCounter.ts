/**
 * Counts how many workloads are in each class, under one policy.
 *
 * To score a port we count the workloads that can reach it. Workloads of one class get the same answer, so we test one from
 * each class and multiply by its size. The first count looks at every workload. After a write, only the workloads that
 * differ are counted out of their former class and into their new one, and if none has moved, the former counts stand.
 * After a provision the same is done from the last policy's counts, unless the rules name other sets of addresses.
 */
import { Effect, Iterable } from "effect"
import type { AddressSet } from "../../base/addresses/AddressSet.js"
import { concatenated } from "../../base/runtime/concatenated.js"
import { Shared, Turns } from "../../base/runtime/derived.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import { View } from "../../records/catalog/View.js"
import {
  changedContainers,
  inventoryKinds,
  isContested,
  isPod,
  type Occupant,
  occupantAt
} from "../../records/container-addresses.js"
import { labelKind } from "../../records/labels.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { addressIndex, type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { WorkloadClasses } from "../classes/WorkloadClasses.js"
import { type ZoneOf, zoning } from "../classes/zones.js"
import type { Policy } from "../decisions/Policy.js"
import type { Outlook } from "../meaning/host-state.js"
import { allIpv6 } from "../meaning/restrictions.js"
import { PortFilters } from "./PortFilters.js"
import { SourceCounts, tally, translated } from "./SourceCounts.js"

/** Only what the counting reads, so that it does not keep the rest of a revision in memory. */
const inventoryOf = (view: View): View => view.only([...inventoryKinds, labelKind])

const addressesIn = (workload: Workload | undefined): string =>
  workload?.addresses.map(({ address }) => address).join() ?? ""

/** The workloads that share an address with a holder that has changed, and so may appear otherwise to their peers. */
function* sharersOf(claimants: ReadonlyArray<Occupant>, then: View, now: View): Paced<Array<WorkloadId>> {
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

/** The workloads whose class may differ between two revisions, given some occupants that are classified otherwise. */
function* movedBetween(then: View, now: View, renamed: ReadonlyArray<Occupant> = []): Paced<Set<WorkloadId>> {
  const rebound = now.table(serviceBindingKind).differences(then.table(serviceBindingKind))
  const changed = new Set([
    ...now
      .table(workloadKind)
      .differences(then.table(workloadKind))
      .map(({ id }) => id),
    ...rebound.flatMap(({ workload }) => workload ?? [])
  ])
  const records = [...changed].flatMap((id) => [then, now].flatMap((at) => at.table(workloadKind).live(id) ?? []))
  const sharers = yield* sharersOf([...records, ...changedContainers(then, now), ...renamed], then, now)
  return new Set([...changed, ...renamed.flatMap((each) => (isPod(each) ? [] : each.id)), ...sharers])
}

/** Beyond this many workloads that a new policy tells apart anew, counting all in slices holds others up less. */
const mostRenamed = 20_000

export class SourceCounter {
  readonly filters: PortFilters
  private readonly sharedFor = derivedFromTables(inventoryKinds, () => new Shared<SourceCounts>())
  private readonly turns = new Turns()
  private isInUse = false
  private readonly sets: ReadonlySet<AddressSet>
  private readonly zoneOf: ZoneOf | null
  /** At first these may be the counts of an earlier policy. */
  private last: SourceCounts | undefined

  constructor(policy: Policy, outlook: Outlook, former?: SourceCounter) {
    const sets = new Set(policy.rules.flatMap(({ consumers }) => consumers.remotes.map(({ addresses }) => addresses)))
    const blocksIpv6 = policy.restrictions.includes("ipv6")
    if (blocksIpv6) sets.add(allIpv6)
    const alike = former?.sets.size === sets.size && [...sets].every((set) => former.sets.has(set)) ? former : undefined
    this.sets = sets
    this.zoneOf = alike?.zoneOf ?? (sets.size === 0 ? null : zoning([...sets]))
    this.last = alike?.last
    const classes = new WorkloadClasses(policy, outlook, this.zoneOf)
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
    const { last } = this
    const isOwn = last?.filters === this.filters
    this.last = yield* last
      ? isOwn
        ? this.recount(inventory, last)
        : this.takeOver(inventory, last)
      : this.count(inventory)
    yield* this.filters.classes.file()
    return this.last
  }

  private *takeOver(now: View, { filters, inventory: then, counts: formerCounts }: SourceCounts): Paced<SourceCounts> {
    const [from, to] = [filters.classes, this.filters.classes]
    const parts = to.policy.classifier.namedOtherwiseBy(from.policy.classifier, now)
    const renamed = parts && [...Iterable.take(concatenated(parts), mostRenamed)]
    if (renamed === null || renamed.length === mostRenamed) return yield* this.count(now)
    const moved = yield* movedBetween(then, now, renamed)
    function* tallyMoved(
      counts: Array<number>,
      classes: WorkloadClasses,
      at: View,
      step: 1 | -1
    ): Paced<Array<number>> {
      for (const id of moved) {
        const workload = at.table(workloadKind).live(id)
        yield void (workload && tally(counts, classes.of(at, workload), workload, step))
      }
      return counts
    }
    const others = yield* translated(yield* tallyMoved(formerCounts.slice(), from, then, -1), from, to)
    return new SourceCounts(this.filters, now, yield* tallyMoved(others, to, now, 1))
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
    let isSame = true
    for (const id of yield* movedBetween(then, now)) {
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
