// The double: a whole server in this process, with a clock, a seed and scripted faults.
export { createTestControls, type TestControls } from "./controls/controls.js"
export { createDouble } from "./double/createDouble.js"
export type { AdvanceOptions, Double, DoubleOptions, DoubleSnapshot } from "./double/Double.js"
export type { Fault, Faults, ScriptedFault } from "./double/faults.js"
export type { DoubleClock } from "./double/LentClock.js"
export type { LoggedRequest, Requests } from "./double/RequestLog.js"
export type { RequestFilter } from "./double/filters.js"
export { doubleLayer, TestDouble } from "./double/layer.js"
export type { Span } from "./input.js"

// Simulated agents, for the double or for any running server.
export type { Direction, HostPolicy, Judgement, Packet } from "./agents/firewall.js"
export { type Attempt, type Connection, createFleet, type Fleet, type FleetOptions, type Host } from "./agents/Fleet.js"
export type { AgentState, SimulatedAgent } from "./agents/SimulatedAgent.js"

// Estates, which describe an org by name, and ways to come by one.
export { buildEstate, buildEstateOn } from "./estate/build.js"
export { buildDemo, demoEstate } from "./estate/demo/company.js"
export { generateEstate, type GeneratorOptions } from "./estate/generate.js"
export { parseEstate } from "./estate/json.js"
export type { Estate, FlowSpec, PolicySpec, WorkloadSpec } from "./estate/model.js"
export type { RuleSetSpec } from "@firebreak/core/internal"
export type { Account, EstateIds, EstateUser } from "./estate/Names.js"
