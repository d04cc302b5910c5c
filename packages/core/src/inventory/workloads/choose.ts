// The four ways in which a call names the hosts that it acts on.
import { Either, Schema } from "effect"
import { formatAddress, IpAddress, parseAddress } from "../../base/addresses/address.js"
import type { OrRefusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import { explained } from "../../base/schema/descriptions.js"
import { exactlyOneOf, list } from "../../base/schema/fields.js"
import { invalid } from "../../base/schema/parse.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { isPod, occupantAt } from "../../records/container-addresses.js"
import { LabelId, labelKind } from "../../records/labels.js"
import { type Workload, WorkloadId, workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { checkReferences } from "../../store/resources/integrity.js"
import { workloads } from "./resource.js"

/** The most workloads that one call chooses. */
export const mostHosts = limits.listItems

export const hostFields = {
  workloads: explained(Schema.optional(list(WorkloadId, { min: 1, max: mostHosts })), "Chooses these workloads."),
  labels: explained(
    Schema.optional(list(LabelId, { min: 1, max: limits.labelDimensions })),
    "Chooses the workloads that carry all of these labels."
  ),
  address: explained(Schema.optional(IpAddress), "Chooses the workload that holds this address."),
  all: explained(
    Schema.optional(Schema.Literal(true)),
    "Chooses every workload, in the place of `workloads`, `labels` or `address`."
  )
}

export type Hosts = Schema.Struct.Type<typeof hostFields>

export const choosesOneWay = (given: Hosts): string | undefined =>
  exactlyOneOf(given, ["workloads", "labels", "address", "all"])

export type Chosen = OrRefusal<ReadonlyArray<Workload>>

export const byIds = (reading: Reading, ids: ReadonlyArray<WorkloadId>): Chosen => {
  const references = ids.map((id) => ({ kind: workloadKind.name, id }))
  return Either.flatMap(checkReferences(reading.view, references), () =>
    Either.all([...new Set(ids)].map((id) => workloads.find(reading, id)))
  )
}

const carriedByNone = "are carried by no workload"

export const byLabels = (view: View, labels: ReadonlyArray<LabelId>): Chosen => {
  const references = labels.map((id) => ({ kind: labelKind.name, id }))
  return Either.flatMap(checkReferences(view, references), () => {
    const table = view.table(workloadKind)
    const [rarest = ""] = references.map(referenceKey).sort((a, b) => table.count(a) - table.count(b))
    const found = [...table.find(rarest)].filter((workload) => labels.every((id) => workload.labels.includes(id)))
    return found.length > 0 ? Either.right(found) : invalid("labels", carriedByNone)
  })
}

export const canonical = (address: string): string => formatAddress(parseAddress(address) ?? 0n)

export const holderAt = (view: View, address: string): Chosen => {
  const holder = occupantAt(view, canonical(address))
  if (holder === undefined) return invalid("address", "is no workload's. Create an unmanaged workload that has it")
  return isPod(holder)
    ? invalid("address", "is a container workload's, and no host's. Give that of its node")
    : Either.right([holder])
}

export const bounded = (chosen: Chosen): Chosen =>
  Either.flatMap(chosen, ({ length }) =>
    length > mostHosts ? invalid([], `chooses ${length} workloads, and one call takes at most ${mostHosts}`) : chosen
  )

/** Labels and `all` choose among the workloads that the caller may read, and must find one. */
export const chooseHosts = (reading: Reading, { workloads: ids, labels, address }: Hosts): Chosen => {
  const { view } = reading
  if (ids !== undefined) return byIds(reading, ids)
  if (address !== undefined) {
    return Either.flatMap(holderAt(view, address), (found) =>
      Either.all(found.map(({ id }) => workloads.find(reading, id)))
    )
  }
  const found = labels === undefined ? Either.right(view.table(workloadKind).allLive()) : byLabels(view, labels)
  return Either.flatMap(found, (all) => {
    const visible = all.filter((workload) => workloads.may(reading, "read", workload))
    if (visible.length > 0) return bounded(Either.right(visible))
    return labels === undefined ? invalid("all", "chooses no workload") : invalid("labels", carriedByNone)
  })
}
