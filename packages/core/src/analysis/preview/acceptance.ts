import { Schema } from "effect"
import { type Address, IpBlock } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, many, nullable, text } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../../base/schema/ids.js"
import { type End, occupantOf } from "../../evaluator/decisions/matching.js"
import { entryOf, fitsPacket, type Traffic } from "../../evaluator/meaning/traffic.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { LabelId } from "../../records/labels.js"
import { ServicePort } from "../../records/services.js"
import { WorkloadId } from "../../records/workloads.js"
import { remember } from "../../traffic/remember.js"

export const AcceptanceId: IdSchema<AcceptanceId> = idOf("acceptance", Serial)
export type AcceptanceId = Branded<number, "acceptance">

/** An end must fit all that is given, so an empty one is any. */
const AcceptedEnd = Schema.Struct({
  workload: nullable(WorkloadId),
  labels: many(LabelId, 100),
  address: nullable(IpBlock)
})
export type AcceptedEnd = typeof AcceptedEnd.Type

const anyEnd: AcceptedEnd = { workload: null, labels: [], address: null }

/** An operator's word that some flows may be blocked, so that they fail no preview. It changes nothing on any host. */
export const AcceptanceInput = Schema.Struct({
  reason: explained(text(1, 1024), "Why these flows may be blocked, which previews show beside them."),
  source: explained(
    defaulted(AcceptedEnd, anyEnd),
    "The end that connects, which must fit all that is given, with the labels that it has after the change."
  ),
  destination: explained(
    defaulted(AcceptedEnd, anyEnd),
    "The end that is connected to, given like `source`; at least one of the ends or `services` must be given."
  ),
  services: explained(
    many(ServicePort, 100),
    "The protocols and ports whose loss is accepted, where an empty list is all traffic."
  )
})
export interface AcceptanceInput extends Schema.Schema.Encoded<typeof AcceptanceInput> {}

export const Acceptance = Schema.Struct({ id: AcceptanceId, ...AcceptanceInput.fields, ...stamps })
export type Acceptance = typeof Acceptance.Type

/** It goes with a label or a workload that it names, and so never widens or keeps one from being deleted. */
export const acceptanceKind = defineKind({ name: "acceptance", schema: Acceptance, dependent: true })

export const isAnyEnd = ({ workload, labels, address }: AcceptedEnd): boolean =>
  workload === null && labels.length === 0 && address === null

const endTest = ({ workload, labels, address }: AcceptedEnd): ((end: End) => boolean) => {
  const block = address === null ? null : AddressSet.ofBlocks([address])
  const isInBlock = (own: Address | null): boolean => block === null || (own !== null && block.has(own))
  return (end) =>
    (workload === null || end.workload?.id === workload) &&
    labels.every((id) => occupantOf(end)?.labels.includes(id)) &&
    isInBlock(end.address)
}

export type FindAcceptance = (source: End, destination: End, traffic: Traffic) => Acceptance | undefined

/** Makes the function that finds the oldest acceptance of a connection. */
export const acceptanceFinder = (view: View): FindAcceptance => {
  const tests = view
    .table(acceptanceKind)
    .allLive()
    .map((acceptance) => ({
      acceptance,
      isSource: endTest(acceptance.source),
      isDestination: endTest(acceptance.destination),
      entries: acceptance.services.map(entryOf)
    }))
  const testsFrom = remember((source: End) => tests.filter(({ isSource }) => isSource(source)))
  return (source, destination, traffic) =>
    testsFrom(source).find(
      ({ isDestination, entries }) =>
        (entries.length === 0 || entries.some((entry) => fitsPacket(entry, traffic))) && isDestination(destination)
    )?.acceptance
}
