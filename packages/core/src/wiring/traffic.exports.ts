// index

// schemas

// ports
export {
  type EndSelection,
  type FlowBucket,
  type FlowSelection,
  FlowStore,
  type StoredFlow
} from "../storage/FlowStore.js"
export { type JobSelection, JobStore, type PartKey, type StoredJob } from "../storage/JobStore.js"
