import type { HttpServerResponse } from "@effect/platform"
import { type JobId, Jobs } from "@firebreak/core"
import { Effect } from "effect"
import { type Call, type Handled, implement } from "../operations/Group.js"
import { countHeaders } from "../operations/Operation.js"
import { using } from "../operations/using.js"
import { attachment, jsonArray, respondWithStream } from "../server/streams.js"
import { jobsApi, jobType } from "./api.js"

const use = using(Jobs)

const download = ({
  orgId,
  params: { id, filename },
  request
}: Call<{ readonly id: JobId; readonly filename?: string }>): Handled<HttpServerResponse.HttpServerResponse> =>
  Effect.flatMap(
    use((service) => service.download(orgId, id)),
    ({ parts, ...counts }) =>
      respondWithStream(request, jsonArray(parts), {
        headers: { ...countHeaders(counts), ...(filename && attachment(filename)) }
      })
  )

export const jobs = implement("jobs", jobsApi, {
  list: ({ orgId, query: { jobType: type = jobType, ...query } }) =>
    Effect.map(
      use(({ list }) => list(orgId, query)),
      (page) => (type === jobType ? page : { ...page, items: [], matched: 0 })
    ),
  get: ({ orgId, params }) => use(({ get }) => get(orgId, params.id)),
  delete: ({ orgId, params }) => use((service) => service.delete(orgId, params.id)),
  download,
  downloadAs: download
})
