export { type RandomBytes, Entropy } from "./runtime/Entropy.js"
export {
  type ArchivedRecord,
  Catalog,
  type Changes,
  type Commit,
  type EncodedRecord,
  type Head,
  origin,
  rememberedCommits
} from "./storage/Catalog.js"
export { type EncodedEvent, EventLog, type EventSelection, type StoredEvent } from "./storage/EventLog.js"
export { type Lease, Leases } from "./storage/Leases.js"
export { Presence } from "./storage/Presence.js"
export type { Storage } from "./storage/Storage.js"
export { HostProbe, type HostReading } from "./health/HostProbe.js"
export { Scrypt } from "./users/secrets.js"
export * from "./wiring/access.exports.js"
export * from "./wiring/login.exports.js"
export * from "./wiring/agents.exports.js"
export * from "./wiring/containers.exports.js"
export * from "./wiring/traffic.exports.js"
export * from "./wiring/events.exports.js"
export * from "./wiring/reports.exports.js"
export { shareReadModel } from "./engine/handover.js"
export { randomHex, randomUuid } from "./runtime/Entropy.js"
export { SimulatedTime } from "./runtime/SimulatedTime.js"
export { makeMemoryStore, type MemoryStore } from "./storage/memory.js"
