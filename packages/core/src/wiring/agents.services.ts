import { AgentProtocol } from "../agents/AgentProtocol.js"
import { Agents } from "../agents/Agents.js"
import { startOfflineTimer } from "../agents/offline-timer.js"
import { PairingProfiles } from "../pairing/PairingProfiles.js"
import { Vens } from "../vens/Vens.js"

export const agentsServices = {
  pairingProfiles: PairingProfiles,
  agents: Agents,
  agentProtocol: AgentProtocol,
  vens: Vens
}

export const agentsBackground = startOfflineTimer
