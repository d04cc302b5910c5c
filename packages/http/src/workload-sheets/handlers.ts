import { WorkloadSheets } from "@firebreak/core"
import { Effect, Stream } from "effect"
import { presentPreview } from "../analysis/handlers.js"
import { implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { respondWithStream } from "../server/streams.js"
import { contentsOf, fileJson } from "../wire/files.js"
import { workloadSheetsApi } from "./api.js"

const use = using(WorkloadSheets)

export const workloadSheets = implement("workloadSheets", workloadSheetsApi, {
  import: ({ orgId, body }) =>
    Effect.gen(function* () {
      const files = yield* contentsOf(body.files)
      const result = yield* use((sheets) => sheets.import(orgId, { ...body, files }))
      return { ...result, preview: result.preview && presentPreview(result.preview) }
    }),

  export: ({ orgId, query: { format = "csv" }, request }) =>
    Effect.flatMap(
      use((sheets) => sheets.export(orgId, { format })),
      (bytes) =>
        respondWithStream(request, Stream.fromIteratorSucceed(fileJson(`workloads.${format}`, bytes), 1), {
          whenFull: "exceed"
        })
    )
})
