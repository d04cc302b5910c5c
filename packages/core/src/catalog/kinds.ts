import { labelDimensionKind, labelKind } from "../labels/model.js"
import { networkKind, orgKind } from "../orgs/model.js"
import { policyVersionKind } from "../provisioning/model.js"
import { policyKinds } from "../provisioning/policy-kinds.js"
import { securityPrincipalKind } from "../security-principals/model.js"
import { workloadSettingsKind } from "../settings/model.js"
import { apiKeyKind, userKind } from "../users/model.js"
import { discoveredVirtualServerKind } from "../virtual-servers/model.js"
import { serviceBindingKind } from "../virtual-services/model.js"
import { workloadKind } from "../workloads/model.js"
import { counterKind, serverCounterKind } from "./counters.js"
import type { Kind } from "./Kind.js"

const all: ReadonlyArray<Kind> = [
  counterKind,
  serverCounterKind,
  orgKind,
  networkKind,

  userKind,
  apiKeyKind,

  labelDimensionKind,
  labelKind,
  securityPrincipalKind,
  workloadKind,
  workloadSettingsKind,

  ...Object.values(policyKinds).flatMap((kind) => [kind, kind.active]),
  policyVersionKind,
  serviceBindingKind,
  discoveredVirtualServerKind
]

/** Every kind of record, by the name under which it is stored. Those names are part of the stored format. */
export const kinds: ReadonlyMap<string, Kind> = new Map(all.map((kind) => [kind.name, kind]))
