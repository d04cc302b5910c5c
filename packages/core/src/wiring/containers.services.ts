import { ClusterProtocol } from "../containers/ClusterProtocol.js"
import { ContainerClusters } from "../containers/ContainerClusters.js"
import { ContainerProfiles } from "../containers/ContainerProfiles.js"
import { ContainerWorkloads } from "../containers/ContainerWorkloads.js"
import { watchClusters } from "../containers/silence.js"

export const containersServices = {
  containerClusters: ContainerClusters,
  containerProfiles: ContainerProfiles,
  containerWorkloads: ContainerWorkloads,
  clusterProtocol: ClusterProtocol
}

export const containersBackground = watchClusters
