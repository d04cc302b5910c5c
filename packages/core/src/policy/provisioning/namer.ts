import { workloads } from "../../inventory/workloads/resource.js"
import type { View } from "../../records/catalog/View.js"
import { type Namer, namerOf } from "../../records/notation/Names.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { mayRead } from "./changes.js"

/** Names what a view's policy refers to, apart from what the caller may not read. */
export const namerFor = (reading: Reading, view: View = reading.view): Namer =>
  namerOf(view, (kind, record) => {
    if (kind === "network") return true
    if (kind !== "workload") return mayRead(reading, `${kind}s`, record)
    const workload = view.table(workloads.kind).get(record.id)
    return workload !== undefined && workloads.may(reading, "read", workload)
  })
