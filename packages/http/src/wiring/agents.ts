import { agentProtocol } from "../agent-protocol/handlers.js"
import type { Group } from "../operations/Group.js"
import { pairingProfiles } from "../pairing/handlers.js"

export const agentsGroups: ReadonlyArray<Group> = [pairingProfiles, agentProtocol]
