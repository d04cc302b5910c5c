import { type Entry, entryOf } from "../../evaluator/meaning/traffic.js"
import type { LabelId } from "../../records/labels.js"
import { formatPorts } from "../../records/service-notation.js"
import type { Connection, Ports } from "../connections/Connection.js"
import type { HostGroup, Instance } from "./Estate.js"
import type { AddressGroup } from "./Outside.js"

/** The smallest thing that a suggested rule names on one side. */
export type Party = HostGroup | AddressGroup

/** What makes some traffic itself doubtful. A rule's sides and ports may give further reasons for a review. */
export type Doubt = "rare" | "few_hosts" | "sweep_like" | "one_way" | "broadcast"

/** The connections from one party to another, on one port or one dynamic range. */
export interface Link {
  readonly consumers: Party
  readonly providers: Party
  readonly ports: Ports
  readonly connections: ReadonlyArray<Connection>
  readonly doubts: ReadonlyArray<Doubt>
}

/** One side of a rule, before it is fitted to a ruleset's scopes. */
export interface Side {
  readonly key: string
  /** Exactly those that it takes in. */
  readonly parties: ReadonlyArray<Party>
  /** Null for a side that names its hosts or its IP list. With no label and no exclusion, it is every workload. */
  readonly labels: ReadonlyArray<LabelId> | null
  readonly excluded: ReadonlyArray<LabelId>
  /** The instance in which all of it lies, if there is one. */
  readonly instance: Instance | null
  /** Whether it stands for nearly all the hosts of a kind, across applications. */
  readonly isShared: boolean
}

/** A rule that has no ruleset yet. */
export interface Candidate {
  readonly consumers: Side
  readonly providers: Side
  readonly ports: ReadonlyArray<Ports>
  readonly links: ReadonlyArray<Link>
  readonly doubts: ReadonlyArray<Doubt>
}

export const labelsOfInstance = ({ application, environment }: Instance): Array<LabelId> =>
  application === null ? [...environment] : [application, ...environment]

const instanceOf = (parties: ReadonlyArray<Party>): Instance | null => {
  const [only = null, other] = new Set(parties.map((party) => (party.kind === "addresses" ? null : party.instance)))
  return other === undefined ? only : null
}

const sorted = (labels: Iterable<LabelId>): Array<LabelId> => [...new Set(labels)].sort((a, b) => a - b)

export const labelSide = (parties: ReadonlyArray<HostGroup>, given: Iterable<LabelId>): Side => {
  const labels = sorted(given)
  return { key: labels.join(), parties, labels, excluded: [], instance: instanceOf(parties), isShared: false }
}

export const sharedSide = (given: Iterable<LabelId>, except: Iterable<LabelId>): Omit<Side, "parties"> => {
  const [labels, excluded] = [sorted(given), sorted(except)]
  return { key: `${labels.join()}!${excluded.join()}`, labels, excluded, instance: null, isShared: true }
}

export const namedSide = (parties: ReadonlyArray<Party>): Side => {
  const keys = parties.map(({ key }) => key).sort()
  return { key: keys.join(), parties, labels: null, excluded: [], instance: instanceOf(parties), isShared: false }
}

export const sideOf = (party: Party): Side =>
  party.kind === "labelled" && party.instance !== null
    ? labelSide([party], [...labelsOfInstance(party.instance), ...(party.role === null ? [] : [party.role])])
    : namedSide([party])

export const isOutside = ({ parties }: Side): boolean => parties[0]?.kind === "addresses"

/** The side that a ruleset's scope must hold. An IP list is in no scope. */
export const scopedSideOf = ({ providers }: Candidate): "consumers" | "providers" =>
  isOutside(providers) ? "consumers" : "providers"

export const entriesOfPorts = (ports: ReadonlyArray<Ports>): Array<Entry> => ports.map(entryOf)

export const portsKey = (ports: ReadonlyArray<Ports>): string => ports.map(formatPorts).join()

export const hostsIn = (parties: ReadonlyArray<Party>): number =>
  parties.reduce((sum, party) => sum + (party.kind === "addresses" ? 0 : party.members.length), 0)
