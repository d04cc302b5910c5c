// All that sets one host's policy apart from those of the other hosts that have the same rules.
import { derived } from "../../base/runtime/derived.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { isInScopes } from "../../evaluator/firewall-scopes.js"
import type { HostPolicy } from "../../evaluator/host-policy/model.js"
import { can, capabilitiesOf, isFirstRelease } from "../../evaluator/meaning/capabilities.js"
import { EssentialTraffic } from "../../evaluator/meaning/essential.js"
import { hasLiftedRules } from "../../evaluator/meaning/host-state.js"
import {
  type QuarantineRole,
  quarantineRoleOf,
  type Quarantines,
  quarantinesOf
} from "../../evaluator/meaning/quarantine.js"
import type { Agent, Capability } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import type { EnforcementMode, Managed } from "../../records/workloads.js"

export interface Recipient {
  readonly agent: Agent
  readonly essential: EssentialTraffic
  /** The mode in which the host applies its rules. It is idle for one that is suspended or quarantined. */
  readonly mode: EnforcementMode
  /** Null when the org has no quarantine, and for a host that has lifted its rules and is not itself quarantined. */
  readonly quarantine: (Quarantines & { readonly role: QuarantineRole }) | null
  readonly settings: Pick<
    HostPolicy,
    | "suspended"
    | "enforcementMode"
    | "visibilityLevel"
    | "logTraffic"
    | "quarantined"
    | "ipForwarding"
    | "forwardedTraffic"
  >
}

/** An agent that knows no `quarantine` action blocks something only in these modes, and is sent an override deny. */
const modeFor = ({ agent, mode, quarantine }: Omit<Recipient, "settings">): EnforcementMode => {
  if (quarantine === null || quarantine.role === "responder") return mode
  if (quarantine.role === "quarantined") return "full"
  return can(agent, "quarantine") || mode === "full" ? mode : "selective"
}

export const recipientOf = (view: View, workload: Managed, server: ServerFacts): Recipient => {
  const { agent, visibilityLevel, logTraffic } = workload
  const quarantined = workload.quarantine !== undefined
  const suspended = hasLiftedRules(agent) && !quarantined
  const essential = EssentialTraffic.of(view, server)
  const quarantines = suspended ? null : quarantinesOf(view)
  const quarantine = quarantines && { ...quarantines, role: quarantineRoleOf(view, quarantines, essential, workload) }
  const mode = suspended || quarantined ? "idle" : workload.enforcementMode
  const settings = {
    suspended,
    enforcementMode: modeFor({ agent, essential, mode, quarantine }),
    visibilityLevel,
    logTraffic,
    quarantined,
    ipForwarding: !quarantined && isInScopes(view, "ipForwardingEnabledScopes", workload.labels),
    // An agent that has just been upgraded may ask for its policy before it has declared anything.
    forwardedTraffic: quarantined ? "enforce" : can(agent, "forwarded_traffic") ? agent.forwardedTraffic : "record"
  } as const
  return { agent, essential, mode, quarantine, settings }
}

/** Two recipients with one key, the same server and the same quarantines make the same policy of the same rules. */
export const keyOf = ({ agent, mode, quarantine, settings }: Recipient): string =>
  `${mode} ${quarantine?.role} ${Object.values(settings).join()} ${isFirstRelease(agent)} ${textOf(capabilitiesOf(agent))}`

const textOf = derived((capabilities: ReadonlyArray<Capability>) => capabilities.join())
