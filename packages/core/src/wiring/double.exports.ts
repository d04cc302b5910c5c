// ports
export { shareReadModel } from "../engine/handover.js"
export { randomHex, randomUuid } from "../runtime/Entropy.js"
export { SimulatedTime } from "../runtime/SimulatedTime.js"
export { makeMemoryStore, type MemoryStore } from "../storage/memory.js"
