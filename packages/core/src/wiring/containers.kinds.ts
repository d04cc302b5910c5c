import type { Kind } from "../catalog/Kind.js"
import {
  clusterTokenKind,
  containerClusterKind,
  containerProfileKind,
  containerWorkloadKind,
  serviceBackendKind
} from "../containers/model.js"

export const containersKinds: ReadonlyArray<Kind> = [
  containerClusterKind,
  clusterTokenKind,
  containerProfileKind,
  containerWorkloadKind,
  serviceBackendKind
]
