import { clusterProtocol, containerClusters, containerWorkloads } from "../containers/handlers.js"
import { containerProfiles } from "../containers/profiles.js"
import type { Group } from "../operations/Group.js"

export const containersGroups: ReadonlyArray<Group> = [
  containerClusters,
  containerProfiles,
  containerWorkloads,
  clusterProtocol
]
