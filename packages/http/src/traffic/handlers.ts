import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js"
import { Flows } from "@firebreak/core"
import { formatSeconds, paced } from "@firebreak/core/internal"
import { Effect } from "effect"
import { type Call, type Handled, implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { invalidInput } from "../server/ApiError.js"
import { parseJson } from "../server/payload.js"
import { respondWithStream } from "../server/streams.js"
import { trafficApi, type UploadFailure } from "./api.js"
import { flowsAsJson } from "./flow-json.js"
import { inflated, recordEach, uploadedReports } from "./upload.js"

const use = using(Flows)

type Uploaded = Handled<{
  readonly received: number
  readonly failed: ReadonlyArray<string>
  readonly failures: ReadonlyArray<typeof UploadFailure.Type>
}>

const uploadJson = (call: Call, text: string): Uploaded =>
  Effect.gen(function* () {
    const json = yield* parseJson(new TextEncoder().encode(text))
    const reports = yield* yield* paced(() => uploadedReports.read(json, call))
    const { failures } = yield* recordEach(reports, call, (flows) => use(({ upload }) => upload(call.orgId, flows)))
    const failed = failures.map(({ index }) => JSON.stringify(reports[index]?.json))
    return { received: reports.length, failed, failures }
  }).pipe(Effect.scoped)

const uploadLog = (call: Call, text: string): Uploaded =>
  Effect.map(
    use(({ uploadCsv }) => uploadCsv(call.orgId, text)),
    (receipt) => ({
      ...receipt,
      failures: receipt.failures.map(({ line, reason }) => ({
        line,
        ...invalidInput(`Line ${line} ${reason}`).problems[0]
      }))
    })
  )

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
    // The Encoding Standard's "decode" reads UTF-8, or the UTF-16 that PowerShell marks as such.
    Effect.map(inflated(call.body), (bytes) => legacyHookDecode(bytes)).pipe(
      Effect.flatMap((text) => (/^\s*\[/.test(text) ? uploadJson(call, text) : uploadLog(call, text))),
      Effect.map(({ received, failed, failures }) => ({
        numFlowsReceived: received,
        numFlowsFailed: failed.length,
        failedFlows: failed,
        failures: failures.length > 0 ? failures : undefined
      }))
    ),

  search: (call) =>
    Effect.flatMap(
      use(({ stream }) => stream(call.orgId, call.body)),
      (rows) => respondWithStream(call.request, flowsAsJson(call, rows))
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
