import { Effect } from "effect"
import type { StorageError } from "../base/errors.js"
import { hourOf } from "../base/storage/buckets.js"
import { FlowStore } from "../base/storage/FlowStore.js"
import type { View } from "../records/catalog/View.js"
import { bucketsOfBatch } from "./intake.js"
import type { Receipt } from "./report.js"
import { currentSeconds } from "./time.js"

/** Checks, filters and stores one batch of an import, once however often it is sent. The caller checks permissions. */
export const recordImported = (
  view: View,
  { importId, batchId }: { readonly importId: number; readonly batchId: string },
  reports: ReadonlyArray<unknown>
): Effect.Effect<Receipt, StorageError, FlowStore> =>
  Effect.gen(function* () {
    const nowSeconds = yield* currentSeconds
    const { buckets, ...receipt } = bucketsOfBatch(reports, { view, nowSeconds, reporter: null })
    // The id expires by its hour as flows do, and must outlast the latest of them.
    const hour = buckets.reduce((latest, bucket) => Math.max(latest, bucket.hour), hourOf(nowSeconds))
    const isNew = yield* (yield* FlowStore).record(view.orgId, buckets, { id: batchId, hour, importId })
    return { ...receipt, isRepeat: !isNew }
  })
