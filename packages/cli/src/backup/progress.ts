import type { ProgressOptions } from "@firebreak/storage-sql"
import { Console, Effect } from "effect"

const intervalMillis = 1000

/** Reports on stderr at the start, at the end, and at most once a second in between. */
export const reportProgress = (): ProgressOptions => {
  let lastMillis = -Infinity
  return {
    onProgress: ({ rows, totalRows }) =>
      Effect.suspend(() => {
        if (rows < totalRows && performance.now() - lastMillis < intervalMillis) return Effect.void
        lastMillis = performance.now()
        return Console.error(`${rows.toLocaleString("en")} of ${totalRows.toLocaleString("en")} rows`)
      })
  }
}
