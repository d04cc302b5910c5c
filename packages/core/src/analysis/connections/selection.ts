import { Either, Schema } from "effect"
import { type Address, formatAddress, IpAddress, parseAddress } from "../../base/addresses/address.js"
import type { OrRefusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, list, nullable, ShortText } from "../../base/schema/fields.js"
import { invalid } from "../../base/schema/parse.js"
import type { View } from "../../records/catalog/View.js"
import { type Occupant, occupantAt } from "../../records/container-addresses.js"
import { labelDimensionKind, LabelId, LabelKey, labelKind } from "../../records/labels.js"
import { WorkloadId } from "../../records/workloads.js"
import { forbidden } from "../../store/access/Access.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { checkReferences } from "../../store/resources/integrity.js"
import type { TimeWindow } from "../../traffic/model.js"
import { windowOf } from "../../traffic/query.js"
import { findWorkloads } from "../subjects.js"
import type { Connection, Endpoint } from "./Connection.js"
import { maySee } from "./shown.js"

/** Which traffic a map or some suggestions are about. With none of the first three, it is that of every host. */
export const trafficSelection = {
  workloads: explained(
    Schema.optional(list(WorkloadId, { min: 1 })),
    "Keeps the traffic with an end among these; give at most one of `workloads`, `labels` and `address`."
  ),
  labels: explained(
    Schema.optional(list(LabelId, { min: 1, max: limits.labelDimensions })),
    "Keeps the traffic of the workloads and pods that carry all of these."
  ),
  address: explained(Schema.optional(IpAddress), "Keeps the traffic of this address, which need not be a workload's."),
  startDate: explained(
    nullable(ShortText),
    "The start of the window, spelled as in a traffic query; the default is all recorded flows."
  ),
  endDate: nullable(ShortText)
}
export type TrafficSelection = Schema.Struct.Type<typeof trafficSelection>

/** The label keys by which hosts are grouped. */
export const GroupingKeys = defaulted(list(LabelKey, { min: 1, max: limits.labelDimensions }), ["app", "env"])

export const checkKeys = (view: View, keys: ReadonlyArray<string>): OrRefusal<void> => {
  const known = view
    .table(labelDimensionKind)
    .allLive()
    .map(({ key }) => key)
  const unknown = keys.find((key) => !known.includes(key))
  if (unknown !== undefined) return invalid("by", `has "${unknown}", and the label keys are ${known.join(", ")}`)
  return new Set(keys).size < keys.length ? invalid("by", "has a key twice") : Either.void
}

/** Nothing is recorded for the future, and the window's last day is where its sets of days start. */
export const windowFor = ({ startDate, endDate }: TrafficSelection, nowSeconds: number): OrRefusal<TimeWindow> =>
  Either.map(windowOf({ startDate: startDate ?? "1970-01-01", endDate }, nowSeconds), (window) => ({
    fromSeconds: window.fromSeconds,
    toSeconds: Math.max(window.fromSeconds, Math.min(window.toSeconds, nowSeconds + 86_400))
  }))

/** Whether a host is asked about. An end of a connection gives its address, and a workload by itself none. */
export type IsChosen = (occupant: Occupant | null, address?: Address) => boolean

export const isChosenAt = (isChosen: IsChosen, { host, end }: Endpoint): boolean => isChosen(host.occupant, end.address)

export const touchesChosen = (isChosen: IsChosen, { source, destination }: Connection): boolean =>
  isChosenAt(isChosen, source) || isChosenAt(isChosen, destination)

export const chooserOf = (reading: Reading, { workloads, labels, address }: TrafficSelection): OrRefusal<IsChosen> => {
  if ([workloads, labels, address].filter((given) => given !== undefined).length > 1) {
    return invalid([], "may have only one of `workloads`, `labels` and `address`")
  }
  if (workloads !== undefined) {
    const ids = new Set<string>(workloads)
    const isNamed: IsChosen = (occupant) => occupant !== null && ids.has(occupant.id)
    return Either.map(findWorkloads(reading, workloads), () => isNamed)
  }
  if (labels !== undefined) {
    const references = labels.map((id) => ({ kind: labelKind.name, id }))
    const hasLabels: IsChosen = (occupant) => occupant !== null && labels.every((id) => occupant.labels.includes(id))
    return Either.map(checkReferences(reading.view, references), () => hasLabels)
  }
  const wanted = address === undefined ? undefined : parseAddress(address)
  if (wanted === undefined) return Either.right(() => true)
  const holder = occupantAt(reading.view, formatAddress(wanted))
  // Choosing a hidden host by its address would tell which labels go with that address.
  if (holder !== undefined && !maySee(reading, holder)) return forbidden(["workloads", "read"])
  return Either.right((occupant, at) => (holder === undefined ? at === wanted : occupant?.id === holder.id))
}
