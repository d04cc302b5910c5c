import { pairingProfiles } from "../pairing/PairingProfiles.js"

// index
export { AgentProtocol, type PolicyAnswer } from "../agents/AgentProtocol.js"
export { Agents } from "../agents/Agents.js"
export { type PairingProfile, PairingProfileId } from "../pairing/model.js"
export { PairingProfiles } from "../pairing/PairingProfiles.js"
export { type ShownVen, Vens } from "../vens/Vens.js"

// schemas
export { StatusReport, WaitSeconds } from "../agents/AgentProtocol.js"
export { AgentOrders, Heartbeat } from "../agents/heartbeat.js"
export { isError } from "../agents/lifecycle.js"
export { AgentId, agentLimits, Fault, FirewallRestore, OpenPort } from "../agents/model.js"
export { HostEntry, HostIpTablesRule, HostPolicy, type SourceRule } from "../host-policy/model.js"
export { orgOfActivationCode } from "../pairing/keys.js"
export { PairingProfileInput } from "../pairing/model.js"
export { PairingRequest } from "../pairing/pair.js"
export { Upgrade, VenPatch } from "../vens/model.js"
export { FacetQuery, VenQuery, VenSearch } from "../vens/Vens.js"
/** These belong in `queries`. */
export const agentQueries = { pairingProfiles: pairingProfiles.query }

// ports
