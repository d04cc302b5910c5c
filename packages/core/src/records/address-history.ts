/**
 * Who held an address when, so that a flow is tied to the workload that had the address at the time.
 *
 * 1. An address that has only ever had one holder has no record. All its flows are that holder's, even those from before it.
 * 2. Once it changes hands it gets a record, in which each holder has a small number, its _mark_. The first holder's is 0.
 * 3. A flow is stored with the marks that its two addresses had when it was seen, leaving out 0. Flows with different marks
 *    never merge, so neither an hour in which an address changed hands nor a summary of months mixes two hosts' traffic.
 * 4. Reading a flow looks its marks up again.
 */
import { Schema } from "effect"
import { Count } from "../base/schema/fields.js"
import { defineKind, stamps } from "./catalog/Kind.js"
import type { View } from "./catalog/View.js"
import { isPod, occupantAt } from "./container-addresses.js"
import type { Workload } from "./workloads.js"

/** The mark of an address's first holder, which all flows have that were stored before it changed hands. */
export const firstMark = 0

/** The mark of the times in which nobody held an address that somebody had held before. */
export const vacantMark = 1

/** These ids are untyped, since a history must not keep a workload or a label from being deleted. */
const workloadFields = {
  workload: Schema.String,
  /** Set once the workload is deleted, when its own table stops finding it by its labels. */
  lastLabels: Schema.optional(Schema.Array(Count))
}

const Holder = Schema.Struct({
  mark: Count,
  ...workloadFields,
  /** When it last gave the address up. It is null while it holds it. */
  untilSeconds: Schema.NullOr(Count),
  /** These flows are from before the workload had the address, and only its own host or a scoped user says it was there. */
  isUnproven: Schema.optional(Schema.Literal(true))
})
export type Holder = typeof Holder.Type

export const AddressHistory = Schema.Struct({
  /** The address in canonical text. */
  id: Schema.String,
  /** Oldest first. */
  holders: Schema.Array(Holder),
  /** Oldest first. Each lasts until the next begins. */
  terms: Schema.Array(Schema.Struct({ sinceSeconds: Count, mark: Count })),
  /** No mark is given out twice. */
  lastMark: Count,
  /** The revision of the claim that got the first mark. It is null while that waits for the next holder. */
  firstClaim: Schema.NullOr(Count),
  /** A first claim that was taken back as a mistake. Its workload keeps only the flows that lie wholly within it. */
  mistake: Schema.NullOr(Schema.Struct({ ...workloadFields, fromSeconds: Count, toSeconds: Count })),
  ...stamps
})
export type AddressHistory = typeof AddressHistory.Type

/** Every workload that may have flows at an address. */
export const allHoldersOf = ({
  holders,
  mistake
}: AddressHistory): ReadonlyArray<Pick<Holder, keyof typeof workloadFields>> =>
  mistake === null ? holders : [...holders, mistake]

/** Finds the addresses that a workload has held. */
export const holderIndex = (workload: string): string => `holder:${workload}`

/** Finds the addresses that deleted workloads with a label have held. */
export const formerLabelIndex = (label: number): string => `label:${label}`

export const addressHistoryKind = defineKind({
  name: "address_history",
  schema: AddressHistory,
  index: (history) =>
    allHoldersOf(history).flatMap(({ workload, lastLabels = [] }) => [
      holderIndex(workload),
      ...lastLabels.map(formerLabelIndex)
    ])
})

/** The mark that an address had at a time. One from before all that is remembered is nobody's. */
export const markAt = ({ terms }: AddressHistory, seconds: number): number =>
  terms.findLast(({ sinceSeconds }) => sinceSeconds <= seconds)?.mark ?? vacantMark

/** The workload that holds an address today. A host that claims a pod's address does not get the pod's flows with it. */
export const workloadAt = (view: View, address: string): Workload | undefined => {
  const occupant = occupantAt(view, address)
  return occupant === undefined || isPod(occupant) ? undefined : occupant
}
