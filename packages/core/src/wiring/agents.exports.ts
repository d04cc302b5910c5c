import { pairingProfiles } from "../pairing/PairingProfiles.js"

// index
export { AgentProtocol, type PolicyAnswer } from "../agents/AgentProtocol.js"
export { Agents } from "../agents/Agents.js"
export { type PairingProfile, PairingProfileId } from "../pairing/model.js"
export { PairingProfiles } from "../pairing/PairingProfiles.js"

// schemas
export { StatusReport, WaitSeconds } from "../agents/AgentProtocol.js"
export { AgentOrders, Heartbeat } from "../agents/heartbeat.js"
export { AgentId, Fault, FirewallRestore, OpenPort } from "../agents/model.js"
export { HostEntry, HostIpTablesRule, HostPolicy, type SourceRule } from "../host-policy/model.js"
export { orgOfActivationCode } from "../pairing/keys.js"
export { PairingProfileInput } from "../pairing/model.js"
export { PairingRequest } from "../pairing/pair.js"
/** These belong in `queries`. */
export const agentQueries = { pairingProfiles: pairingProfiles.query }

// ports
