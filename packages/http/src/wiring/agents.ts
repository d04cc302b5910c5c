import { agentProtocol } from "../agent-protocol/handlers.js"
import type { Group } from "../operations/Group.js"
import { pairingProfiles } from "../pairing/handlers.js"
import { agents, vens } from "../vens/handlers.js"
import { managedWorkloads } from "../workloads/managed.js"

export const agentsGroups: ReadonlyArray<Group> = [pairingProfiles, agentProtocol, vens, agents, managedWorkloads]
