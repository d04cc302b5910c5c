import { AgentProtocol } from "../agents/AgentProtocol.js"
import { Agents } from "../agents/Agents.js"
import { startOfflineTimer } from "../agents/offline-timer.js"
import { PairingProfiles } from "../pairing/PairingProfiles.js"

export const agentsServices = { pairingProfiles: PairingProfiles, agents: Agents, agentProtocol: AgentProtocol }

export const agentsBackground = startOfflineTimer
