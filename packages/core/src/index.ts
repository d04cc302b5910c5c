export * from "./errors.js"
export { limits } from "./limits.js"
export { memoryStorage } from "./storage/memory.js"
