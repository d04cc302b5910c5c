// Works out the entries that one rule gives the hosts of one membership, from the addresses on the rule's far side.
import { Array as Arr } from "effect"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { CompiledRule, Remote } from "../decisions/compile.js"
import type { Policy } from "../decisions/Policy.js"
import { type Membership, remotesReached, type RuleGroup } from "../decisions/RuleGroup.js"
import { losesOfflinePeers } from "../meaning/host-state.js"
import { shareCopy } from "../meaning/scopes.js"
import { actsAtSource, appliesTo, type Entry } from "../meaning/traffic.js"
import type { Presence } from "./AddressBook.js"
import { Directory } from "./Directory.js"
import { type HostLine, hostLinesOf, type RuleOpening } from "./entries.js"
import type { LinkedParties } from "./model.js"
import { sharedUnion } from "./unions.js"

/** The source cannot see the program at the other end, so it tests only the protocol and the port. */
const asPacket = (entry: Entry): Entry => ({ ...entry, windows: null })

const atSource = (rule: CompiledRule, entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> =>
  entries.filter((entry) => actsAtSource(entry, rule))

/** What a source tests of a provider's entries, and the same as text. */
const packetsOf = derived((rule: CompiledRule) =>
  derived((given: ReadonlyArray<Entry>) => {
    const entries = given.some(({ windows }) => windows) ? atSource(rule, given).map(asPacket) : given
    return { entries, text: JSON.stringify(entries) }
  })
)

const remotesCalling = (rule: CompiledRule, provider: Membership): Array<Remote> =>
  rule.consumers.remotes.filter(({ labels }) => shareCopy(rule, labels, provider.labels))

/** Whatever has used some lines, and must let go of them when they are out of date. */
export interface Reader {
  forget(): void
}

/** Some copies of one side of a group of rules, with all that has been worked out from their addresses. */
class FarSide {
  readonly readers = new Set<Reader>()
  readonly addresses = new Map<string, AddressSet>()
  /** By the rule, and then by the provider's entries. Outbound lines are filed under the rule's own. */
  readonly lines = new Map<CompiledRule, Map<ReadonlyArray<Entry>, ReadonlyArray<HostLine>>>()
  isCurrent = true

  constructor(readonly memberships: ReadonlyArray<Membership>) {}

  expire(): void {
    this.isCurrent = false
    for (const reader of this.readers) reader.forget()
    for (const held of [this.readers, this.addresses, this.lines]) held.clear()
  }
}

/** The far sides of one group, each by its key and under each of its copies' names. Null stands for all copies. */
interface FarSides {
  readonly byKey: Map<string | null, FarSide>
  readonly byName: Map<string | null, Array<FarSide>>
}

export class Peers {
  readonly directory: Directory
  private readonly farSides = new Map<RuleGroup, FarSides>()

  constructor(private readonly policy: Policy) {
    this.directory = new Directory(policy, (group, copyNames) => this.forget(group, copyNames))
  }

  linesOf(rule: CompiledRule, near: Membership, reader: Reader): ReadonlyArray<HostLine> {
    const isInbound = near.group.side === "providers"
    const far = this.farSideOf(rule, near, reader)
    const entries = isInbound ? near.entriesOf(rule) : rule.entries
    return ensure(
      ensure(far.lines, rule, () => new Map()),
      entries,
      () =>
        hostLinesOf(
          rule,
          near.group.side,
          isInbound ? this.inbound(rule, near, far, entries) : this.outbound(rule, near, far)
        )
    )
  }

  /** Whom a rule that demands IPsec joins to the hosts of a membership, offline or not. */
  linkedBy(rule: CompiledRule, near: Membership, reader: Reader): LinkedParties {
    const far = this.farSideOf(rule, near, reader)
    const remotes = near.group.side === "providers" ? remotesCalling(rule, near) : remotesReached(rule, near.labels)
    return {
      hosts: ensure(far.addresses, "all", () => this.directory.addressesOf(far.memberships, "all")),
      behindGateways: AddressSet.union(remotes.map(({ addresses }) => addresses))
    }
  }

  private farSideOf(rule: CompiledRule, near: Membership, reader: Reader): FarSide {
    const group = this.policy.groups.of(rule, near.group.side === "providers" ? "consumers" : "providers")
    const far = this.farSide(group, rule.intraScope ? near.copyNames : null)
    far.readers.add(reader)
    return far
  }

  private farSide(group: RuleGroup, copyNames: ReadonlyArray<string> | null): FarSide {
    const { byKey, byName } = ensure(this.farSides, group, (): FarSides => ({ byKey: new Map(), byName: new Map() }))
    const key = copyNames?.join("|") ?? null
    const known = byKey.get(key)
    if (known?.isCurrent) return known
    const side = new FarSide(this.directory.membershipsOf(group, copyNames))
    byKey.set(key, side)
    for (const name of copyNames ?? [null]) {
      byName.set(name, [...(byName.get(name) ?? []).filter(({ isCurrent }) => isCurrent), side])
    }
    return side
  }

  /** Readers let go at once. If each waited to be asked again, each could be left with its own copy of a long set. */
  private forget(group: RuleGroup, copyNames: ReadonlyArray<string> | null): void {
    const byName = this.farSides.get(group)?.byName
    for (const name of copyNames === null ? [...(byName?.keys() ?? [])] : [null, ...copyNames]) {
      for (const side of byName?.get(name) ?? []) side.expire()
      byName?.delete(name)
    }
  }

  /** The peers of some memberships as a rule sees them, and then those that it has lost because they are offline. */
  private openings(
    { action }: CompiledRule,
    far: FarSide,
    memberships: ReadonlyArray<Membership>,
    entries: ReadonlyArray<Entry>
  ): [RuleOpening, ...Array<RuleOpening>] {
    const addressesOf = (presence: Presence): AddressSet =>
      memberships.length === far.memberships.length
        ? ensure(far.addresses, presence, () => this.directory.addressesOf(memberships, presence))
        : this.directory.addressesOf(memberships, presence)
    if (!losesOfflinePeers(action) || addressesOf("offline").ranges.length === 0) {
      return [{ addresses: addressesOf("all"), entries }]
    }
    return [
      { addresses: addressesOf("online"), entries },
      { addresses: addressesOf("offline"), entries, isForOpenConnections: true }
    ]
  }

  private inbound(
    rule: CompiledRule,
    near: Membership,
    far: FarSide,
    entries: ReadonlyArray<Entry>
  ): Array<RuleOpening> {
    const [present, ...offline] = this.openings(rule, far, far.memberships, entries)
    const remotes = remotesCalling(rule, near)
    const addresses = sharedUnion([present.addresses, ...remotes.map((remote) => remote.addresses)])
    return [{ addresses, entries }, ...offline]
  }

  /** Providers differ in their ports, through virtual services and Windows entries, so each list of ports is an entry. */
  private outbound(rule: CompiledRule, near: Membership, far: FarSide): Array<RuleOpening> {
    const packets = packetsOf(rule)
    // The order must not depend on which provider was seen first, or two servers would give different policies.
    const toWorkloads = [...groupBy(far.memberships, (provider) => packets(provider.entriesOf(rule)).text)]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([, same]) => this.openings(rule, far, same, packets(same[0].entriesOf(rule)).entries))
    const remotes = [...new Set(remotesReached(rule, near.labels))]
    return [...toWorkloads, ...remotes.flatMap((remote) => this.waysTo(remote, rule))]
  }

  private waysTo(remote: Remote, rule: CompiledRule): Array<RuleOpening> {
    const fqdns = remote.fqdns.map(({ pattern }) => pattern)
    const opening = (addresses: AddressSet, named: AddressSet, entries: ReadonlyArray<Entry>): Array<RuleOpening> => [
      { addresses, entries },
      ...(fqdns.length > 0 ? [{ addresses: named, fqdns, entries }] : [])
    ]
    const [onWindows, anywhere] = Arr.partition(atSource(rule, remote.entries ?? rule.entries), (entry) =>
      appliesTo(entry, false)
    )
    const plain = opening(remote.addresses, AddressSet.everywhere, anywhere)
    if (onWindows.length === 0) return plain
    const { windows } = this.directory
    return [...plain, ...opening(windows.within(remote.addresses), windows, onWindows.map(asPacket))]
  }
}
