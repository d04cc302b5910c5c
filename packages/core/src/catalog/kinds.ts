import { assertionKind, breachKind } from "../assertions/model.js"
import { labelDimensionKind, labelKind } from "../labels/model.js"
import { networkKind, orgKind } from "../orgs/model.js"
import { policyVersionKind } from "../provisioning/model.js"
import { policyKinds } from "../provisioning/policy-kinds.js"
import { securityPrincipalKind } from "../security-principals/model.js"
import { workloadSettingsKind } from "../settings/model.js"
import { accessKinds } from "../wiring/access.kinds.js"
import { loginKinds } from "../wiring/login.kinds.js"
import { agentsKinds } from "../wiring/agents.kinds.js"
import { containersKinds } from "../wiring/containers.kinds.js"
import { trafficKinds } from "../wiring/traffic.kinds.js"
import { eventsKinds } from "../wiring/events.kinds.js"
import { reportsKinds } from "../wiring/reports.kinds.js"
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

  ...accessKinds,
  ...loginKinds,
  ...agentsKinds,
  ...containersKinds,
  ...trafficKinds,
  ...eventsKinds,
  ...reportsKinds,

  labelDimensionKind,
  labelKind,
  securityPrincipalKind,
  workloadKind,
  workloadSettingsKind,

  ...Object.values(policyKinds).flatMap((kind) => [kind, kind.active]),
  policyVersionKind,
  serviceBindingKind,
  discoveredVirtualServerKind,
  assertionKind,
  breachKind
]

/** Every kind of record, by the name under which it is stored. Those names are part of the stored format. */
export const kinds: ReadonlyMap<string, Kind> = new Map(all.map((kind) => [kind.name, kind]))
