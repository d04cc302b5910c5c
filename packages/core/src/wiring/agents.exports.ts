import { pairingProfiles } from "../pairing/PairingProfiles.js"

// index
export { AgentProtocol } from "../agents/AgentProtocol.js"
export { Agents } from "../agents/Agents.js"
export { type PairingProfile, PairingProfileId } from "../pairing/model.js"
export { PairingProfiles } from "../pairing/PairingProfiles.js"

// schemas
export { AgentId, OpenPort } from "../agents/model.js"
export { orgOfActivationCode } from "../pairing/keys.js"
export { PairingProfileInput } from "../pairing/model.js"
export { PairingRequest } from "../pairing/pair.js"
/** These belong in `queries`. */
export const agentQueries = { pairingProfiles: pairingProfiles.query }

// ports
