import { Either } from "effect"
import type { Reading } from "../catalog/Transaction.js"
import type { Ruled } from "../resources/Resource.js"
import { invalid } from "../schema/parse.js"
import type { Workload, WorkloadId } from "../workloads/model.js"
import { workloads } from "../workloads/resource.js"

/** The workloads that a caller asks about. One that is unknown, or that the caller may not read, refuses the call. */
export const findWorkloads = (reading: Reading, ids: ReadonlyArray<WorkloadId>): Ruled<Array<Workload>> =>
  Array.isArray(ids)
    ? Either.all(Array.from(ids, (id: WorkloadId) => workloads.find(reading, id)))
    : invalid([], "must be a list of workloads")
