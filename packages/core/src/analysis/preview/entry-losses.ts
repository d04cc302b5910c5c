/**
 * Says whether a host's firewall would stop some traffic that it lets through today, given its entries before and after.
 *
 * 1. Traffic can be lost only where an entry that passes has gone, or one that blocks has come. Those are the suspects.
 * 2. A suspect's services are cut into samples, one for each stretch of ports that all the entries treat alike.
 * 3. For each sample, both lists are folded into the set of peers that get through. A peer in the first set and not in the
 *    second is a loss.
 *
 * A rule that is renamed, split or covered by another therefore loses nothing. Patterns of names are compared as text, so
 * a name that another pattern covers still counts as lost.
 */
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { packetsOf } from "../../evaluator/decisions/samples.js"
import type { HostAddressSet, HostEntry, HostRules, HostService } from "../../evaluator/host-policy/model.js"
import {
  type Entry,
  entryOf,
  fitsPacket,
  fitsProgram,
  overlaps,
  type Traffic
} from "../../evaluator/meaning/traffic.js"

export type EntryLists = Pick<HostRules, "inbound" | "outbound" | "addressSets">

/** A host's entries, and what becomes of the traffic that none of them matches. */
export interface Firewall {
  readonly lists: EntryLists
  readonly passesTheRest: boolean
}

interface Line {
  /** All that the entry does, without the rule that it came from. */
  readonly key: string
  readonly passes: boolean
  /** What else a connection must show, such as a user's group. It is empty for most entries. */
  readonly condition: string
  readonly set: HostAddressSet
  readonly fqdns: ReadonlyArray<string>
  readonly entries: ReadonlyArray<Entry>
}

// An offline peer is in an `allow_open` entry, and counts as it will once it is back.
const passing: ReadonlySet<HostEntry["action"]> = new Set(["essential", "allow", "allow_open"])

const entryOfService = ({ processName, windowsServiceName: serviceName, ...ports }: HostService): Entry => ({
  ...entryOf(ports),
  windows: processName === null && serviceName === null ? null : { processName, serviceName }
})

const behaviourOf = derived((entry: HostEntry): Omit<Line, "set"> => {
  const { action, addressSet, fqdns, services, secConnect, machineAuth, networkType, egressServices, userGroups } =
    entry
  const conditions = [secConnect, machineAuth, networkType, egressServices, userGroups]
  const condition = conditions.some(Boolean) ? JSON.stringify(conditions) : ""
  const key = JSON.stringify([action, addressSet, fqdns, services, condition])
  return { key, passes: passing.has(action), condition, fqdns, entries: services.map(entryOfService) }
})

const linesOf = (lists: EntryLists, direction: "inbound" | "outbound"): Array<Line> => {
  const sets = new Map(lists.addressSets.map((set) => [set.id, set]))
  return lists[direction].flatMap((entry) => {
    const set = sets.get(entry.addressSet)
    return set === undefined || entry.action === "quarantine" ? [] : { ...behaviourOf(entry), set }
  })
}

/** Many hosts have the same long sets, so one of these serves a whole preview and works each sum of sets out once. */
export class EntryLosses {
  private readonly sets = new Map<string, AddressSet>()
  private readonly plus = derived((a: AddressSet) => derived((b: AddressSet) => AddressSet.union([a, b])))
  private readonly minus = derived((a: AddressSet) => derived((b: AddressSet) => a.without(b)));

  /** It looks only at entries that differ, so it misses what a stricter mode does to the traffic that none matches. */
  *existBetween(before: Firewall, after: Firewall): Paced<boolean> {
    for (const direction of ["inbound", "outbound"] as const) {
      const [then, now] = [linesOf(before.lists, direction), linesOf(after.lists, direction)]
      const [thenKeys, nowKeys] = [new Set(then.map(({ key }) => key)), new Set(now.map(({ key }) => key))]
      const suspects = [
        ...then.filter(({ passes, key }) => passes && !nowKeys.has(key)),
        ...now.filter(({ passes, key }) => !passes && !thenKeys.has(key))
      ]
      const all = suspects.length === 0 ? [] : [...then, ...now].flatMap(({ entries }) => entries)
      for (const suspect of suspects) {
        for (const traffic of samplesOf(suspect, all)) {
          const was = this.peersPassing(then, before.passesTheRest, traffic, suspect.condition)
          const is = this.peersPassing(now, after.passesTheRest, traffic, suspect.condition)
          if (this.minus(was)(is).overlaps(this.setOf(suspect))) return true
          yield
        }
      }
    }
    return false
  }

  private setOf({ set }: Line): AddressSet {
    return ensure(this.sets, set.id, () => AddressSet.ofSpans(set.addresses))
  }

  /** The first entry that matches wins, so the last is applied first. */
  private peersPassing(
    lines: ReadonlyArray<Line>,
    passesTheRest: boolean,
    traffic: Traffic,
    shown: string
  ): AddressSet {
    return lines
      .filter(
        ({ condition, fqdns, entries }) =>
          (condition === "" || condition === shown) &&
          (fqdns.length === 0 || fqdns.includes(traffic.fqdn ?? "")) &&
          entries.some((entry) => fitsPacket(entry, traffic) && fitsProgram(entry, traffic))
      )
      .reduceRight(
        (peers, line) => (line.passes ? this.plus : this.minus)(peers)(this.setOf(line)),
        passesTheRest ? AddressSet.everywhere : AddressSet.empty
      )
  }
}

const unnamed = "(any other)"

function* samplesOf({ entries, fqdns }: Line, all: ReadonlyArray<Entry>): Generator<Traffic> {
  for (const entry of entries) {
    const others = all.filter((other) => overlaps(entry, other))
    for (const { processName = unnamed, windowsServiceName = unnamed, ...packet } of packetsOf(entry, others)) {
      for (const fqdn of fqdns.length === 0 ? [undefined] : fqdns)
        yield { ...packet, processName, windowsServiceName, fqdn }
    }
  }
}
