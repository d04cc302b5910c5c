/**
 * Tells whether a rule would go against a deny or an assertion.
 *
 * An allow rule outranks a plain deny. So a rule whose labels take in more hosts than were seen could lift a deny, or break
 * an assertion, for hosts that never talked. To find out, the denies are compiled as a policy of their own, which tells few
 * hosts apart, and one host of each kind is tried.
 */
import { type Address, parseAddress } from "../../base/addresses/address.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { type ZoneOf, zoning } from "../../evaluator/classes/zones.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { type End, matchesOf } from "../../evaluator/decisions/matching.js"
import { Policy } from "../../evaluator/decisions/Policy.js"
import { admits, labelSetOf, type Selector, selectorOf } from "../../evaluator/meaning/selectors.js"
import { type Entry, entryOf, overlaps } from "../../evaluator/meaning/traffic.js"
import type { View } from "../../records/catalog/View.js"
import type { Occupant } from "../../records/container-addresses.js"
import { enabledAssertions } from "../assertions/check.js"
import type { Assertion } from "../assertions/model.js"
import type { Party } from "./parties.js"

export type Prohibition = { readonly assertion: Assertion } | { readonly deny: CompiledRule }

interface Never {
  readonly assertion: Assertion
  readonly sources: Selector
  readonly destinations: Selector
  /** None stands for all traffic. */
  readonly entries: ReadonlyArray<Entry>
}

/** The assertions that have some hosts among their sources, and those that have them among their destinations. */
type Standing = Readonly<Record<"sources" | "destinations", ReadonlySet<Never>>>

const meet = (a: ReadonlyArray<Entry>, b: ReadonlyArray<Entry>): boolean =>
  a.some((one) => b.some((other) => overlaps(one, other)))

export class Prohibitions {
  private readonly nevers: ReadonlyArray<Never>
  private readonly zoneOf: ZoneOf
  private readonly byLabels = new Map<string, Standing>()
  private readonly standings = new Map<Party | Occupant, Standing>()
  private readonly samples = new Map<Party, ReadonlyArray<End>>()
  private readonly kinds = new Map<string, End>()

  private constructor(
    private readonly view: View,
    private readonly denies: Policy
  ) {
    this.zoneOf = zoning(denies.addressSets)
    this.nevers = enabledAssertions(view)
      .filter(({ reaches }) => reaches === "never")
      .map((assertion) => ({
        assertion,
        sources: selectorOf(view, assertion.sources),
        destinations: selectorOf(view, assertion.destinations),
        entries: assertion.services.map(entryOf)
      }))
  }

  static *of({ view, policy }: Evaluator): Paced<Prohibitions> {
    const denies = policy.rules.filter(({ action }) => action === "deny")
    return new Prohibitions(view, yield* Policy.of(denies, []))
  }

  get hasAssertions(): boolean {
    return this.nevers.length > 0
  }

  /** The assertion that forbids some traffic between two hosts. */
  assertionAgainst(source: Occupant, destination: Occupant, entry: Entry): Assertion | undefined {
    return this.broken(this.standingOfHost(source), this.standingOfHost(destination), [entry])
  }

  /** What forbids any of some traffic, from any host of some parties to any of others. */
  against(
    sources: ReadonlyArray<Party>,
    destinations: ReadonlyArray<Party>,
    entries: ReadonlyArray<Entry>
  ): Prohibition | undefined {
    const assertion =
      this.hasAssertions && this.broken(this.standingOf(sources), this.standingOf(destinations), entries)
    if (assertion) return { assertion }
    if (!this.denies.rules.some((rule) => meet(rule.entries, entries))) return undefined
    const targets = new Set(destinations.flatMap((party) => this.samplesOf(party)))
    for (const source of new Set(sources.flatMap((party) => this.samplesOf(party)))) {
      for (const destination of targets) {
        const match = matchesOf(source, destination, null).find(({ rule }) => meet(rule.entries, entries))
        if (match !== undefined) return { deny: match.rule }
      }
    }
    return undefined
  }

  private broken(source: Standing, destination: Standing, entries: ReadonlyArray<Entry>): Assertion | undefined {
    for (const never of source.sources) {
      if (!destination.destinations.has(never)) continue
      if (never.entries.length === 0 || meet(never.entries, entries)) return never.assertion
    }
    return undefined
  }

  private standingOfHost(occupant: Occupant): Standing {
    return ensure(this.standings, occupant, () =>
      ensure(this.byLabels, occupant.labels.join(), () => {
        const labels = labelSetOf(this.view, occupant.labels)
        const on = (side: keyof Standing): Set<Never> =>
          new Set(this.nevers.filter((never) => admits(never[side], labels)))
        return { sources: on("sources"), destinations: on("destinations") }
      })
    )
  }

  private standingOf(parties: ReadonlyArray<Party>): Standing {
    return unionOf(
      parties.map((party) =>
        ensure(this.standings, party, () =>
          unionOf(party.kind === "addresses" ? [] : party.members.map((host) => this.standingOfHost(host)))
        )
      )
    )
  }

  /** One end for each kind of host or address in the party that the denies tell apart. */
  private samplesOf(party: Party): ReadonlyArray<End> {
    const endAt = (occupant: Occupant | null, address: Address | null): End => {
      const identity = occupant && this.denies.identityOf(this.view, occupant)
      const kind = `${identity?.name} ${address === null ? null : this.zoneOf(address).number}`
      return ensure(this.kinds, kind, () => ({ workload: null, identity, address, mode: null, isOffline: false }))
    }
    return ensure(this.samples, party, () => {
      if (party.kind === "addresses") {
        const { addresses } = party
        const shared = this.denies.addressSets.flatMap(
          (set) => addresses.without(addresses.without(set)).ranges[0] ?? []
        )
        return shared.map(({ first }) => endAt(null, first))
      }
      const ends = party.members.flatMap((host) => [
        endAt(host, null),
        ...host.addresses.map(({ address }) => endAt(host, parseAddress(address) ?? null))
      ])
      return [...new Set(ends)]
    })
  }
}

const unionOf = (standings: ReadonlyArray<Standing>): Standing => {
  const [only, ...others] = new Set(standings)
  if (only !== undefined && others.length === 0) return only
  const on = (side: keyof Standing): Set<Never> =>
    new Set([only ?? [], others].flat().flatMap((each) => [...each[side]]))
  return { sources: on("sources"), destinations: on("destinations") }
}
