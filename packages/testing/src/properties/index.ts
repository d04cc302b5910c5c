// Random estates, policies and flows, and two accounts of what they mean that share no code with the engine.
export { judge } from "../agents/firewall.js"
export * as arbitraries from "./arbitraries/index.js"
export * as naive from "./naive/index.js"

// Models of the state machines, and the property that something follows one.
export * as models from "./models/index.js"
export { accepted } from "./models/accepted.js"
export { type CommandOf, follows, type Model, sequences, type Subject } from "./models/Model.js"

// The simulation of the whole system, and the settings of a longer search.
export { type Search, searchSettings } from "./search.js"
export { simulate, SimulationFailed, type SimulationOptions } from "./simulation/simulate.js"
