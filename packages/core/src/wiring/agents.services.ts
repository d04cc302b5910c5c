import { Effect } from "effect"
import { AgentProtocol } from "../agents/AgentProtocol.js"
import { Agents } from "../agents/Agents.js"
import { PairingProfiles } from "../pairing/PairingProfiles.js"

export const agentsServices = { pairingProfiles: PairingProfiles, agents: Agents, agentProtocol: AgentProtocol }

export const agentsBackground = Effect.void
