import { containerClusters } from "../containers/ContainerClusters.js"
import { containerProfiles } from "../containers/ContainerProfiles.js"
import { containerWorkloadQuery } from "../containers/ContainerWorkloads.js"

// index
export { ContainerClusterId } from "../agents/model.js"
export { ClusterProtocol } from "../containers/ClusterProtocol.js"
export { ContainerClusters } from "../containers/ContainerClusters.js"
export { ContainerProfiles, type ShownContainerProfile } from "../containers/ContainerProfiles.js"
export { ContainerWorkloads, type ShownContainerWorkload } from "../containers/ContainerWorkloads.js"
export { ContainerProfileId, ContainerWorkloadId } from "../containers/model.js"

// schemas
export {
  ClusterError,
  clusterFacts,
  ClusterNode,
  ClusterReport,
  ContainerClusterInput,
  ContainerProfileInput,
  LabelTermInput
} from "../containers/model.js"
/** These belong in `queries`. */
export const containerQueries = {
  containerClusters: containerClusters.query,
  containerProfiles: containerProfiles.query,
  containerWorkloads: containerWorkloadQuery
}

// ports
