import { Flows } from "@firebreak/core"
import { formatSeconds } from "@firebreak/core/internal"
import { Effect, Stream } from "effect"
import { type Call, type Handled, implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { parseJson } from "../server/payload.js"
import { jsonArray, respondWithStream } from "../server/streams.js"
import { trafficApi } from "./api.js"
import { flowWriter } from "./record.js"
import { inflated, recordEach, textOf, uploadedReports } from "./upload.js"

const use = using(Flows)

type Uploaded = Handled<{ readonly received: number; readonly failed: ReadonlyArray<string> }>

const uploadJson = (call: Call, text: string): Uploaded =>
  Effect.gen(function* () {
    const reports = yield* uploadedReports.read(yield* parseJson(new TextEncoder().encode(text)), call)
    const { failures } = yield* recordEach(reports, call, (flows) => use(({ upload }) => upload(call.orgId, flows)))
    return { received: reports.length, failed: failures.map(({ index }) => JSON.stringify(reports[index]?.json)) }
  })

export const traffic = implement("traffic", trafficApi, {
  report: (call) => {
    const { batchId, reports, gaps } = call.body
    return Effect.map(
      recordEach(reports, call, (flows) => use(({ report }) => report({ batchId, flows, gaps }))),
      ({ failures, filtered, isRepeat }) => ({
        numFlowsReceived: reports.length,
        numFlowsFailed: failures.length,
        numFlowsFiltered: filtered,
        failures,
        repeated: isRepeat
      })
    )
  },

  upload: (call) =>
    Effect.map(inflated(call.body), textOf).pipe(
      Effect.flatMap((text) =>
        /^\s*\[/.test(text) ? uploadJson(call, text) : use(({ uploadCsv }) => uploadCsv(call.orgId, text))
      ),
      Effect.map(({ received, failed }) => ({
        numFlowsReceived: received,
        numFlowsFailed: failed.length,
        failedFlows: failed
      }))
    ),

  search: (call) =>
    Effect.flatMap(
      use(({ stream }) => stream(call.orgId, call.body)),
      (rows) => respondWithStream(call.request, jsonArray(Stream.map(rows, flowWriter(call))))
    ),

  metrics: ({ orgId }) =>
    Effect.map(
      use(({ metrics }) => metrics(orgId)),
      ({ days, daysLimit, sizeBytes, sizeBytesLimit, oldestSeconds, perSecond, nowSeconds }) => ({
        orgId,
        flowsDays: days,
        flowsDaysLimit: daysLimit,
        flowsSizeGb: sizeBytes / 1e9,
        flowsSizeGbLimit: sizeBytesLimit / 1e9,
        flowsOldestDay: oldestSeconds === null ? undefined : formatSeconds(oldestSeconds).slice(0, 10),
        flowsPerSecond: perSecond,
        updatedAt: formatSeconds(nowSeconds)
      })
    )
})
