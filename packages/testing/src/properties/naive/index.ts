// The policy's meaning, written for reading: no index, and no code shared with the engine's evaluator.
export type { Party } from "./addresses.js"
export { fitsPorts } from "./services.js"
export { allowingRules, decide, decideEachWay, type Outcome } from "./verdicts.js"
export { readWorld } from "./read.js"
export type { World } from "./world.js"
