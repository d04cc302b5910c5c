// index
export { type ExportJob, Jobs } from "../jobs/Jobs.js"
export { JobId, jobLimits, type JobStatus } from "../jobs/model.js"
export { TrafficQueries, type TrafficQuery, TrafficQueryId } from "../traffic/TrafficQueries.js"
export { type CollectorFilter, CollectorFilterId } from "../traffic/collector.js"
export { TrafficCollector } from "../traffic/TrafficCollector.js"
export { type FlowBatch, type FlowRows, Flows } from "../traffic/Flows.js"
export { trafficLimits } from "../traffic/model.js"
export type { Receipt } from "../traffic/report.js"
export type { FlowRow, ShownEnd } from "../traffic/rows.js"

// schemas
export { JobQuery } from "../jobs/Jobs.js"
export { Timestamp } from "../schema/fields.js"
export { RowRange } from "../traffic/TrafficQueries.js"
export { CollectorFilterInput } from "../traffic/collector.js"
export { FlowQuery } from "../traffic/query.js"
export { BatchId, FlowReport } from "../traffic/report.js"
export { formatSeconds } from "../traffic/time.js"

// ports
export {
  type EndSelection,
  type FlowBucket,
  type FlowSelection,
  FlowStore,
  type StoredFlow
} from "../storage/FlowStore.js"
export { type JobSelection, JobStore, type PartKey, type StoredJob } from "../storage/JobStore.js"
