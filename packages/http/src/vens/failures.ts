import type { BulkResult, WorkloadId } from "@firebreak/core"
import { Array as Arr, Schema } from "effect"
import { problemOf } from "../operations/bulk.js"
import { HrefText } from "../wire/forms.js"
import { hrefOf, type Place } from "../wire/hrefs.js"

export const Failures = Schema.Struct({
  errors: Schema.Array(Schema.Struct({ token: Schema.String, message: Schema.String, hrefs: Schema.Array(HrefText) }))
})

/** Each of the workloads or VENs that a call on many could not act on. */
export const failuresOf =
  (place: Place, kind: "workload" | "ven", ids: ReadonlyArray<WorkloadId>) =>
  (results: ReadonlyArray<BulkResult<WorkloadId>>): typeof Failures.Type => ({
    errors: Arr.zip(ids, results).flatMap(([id, { error }]) =>
      error === undefined ? [] : { ...problemOf(error, place), hrefs: [hrefOf(place, { kind, id })] }
    )
  })
