import { Predicate } from "effect"
import { Recent } from "../../base/runtime/Recent.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { timestampOf } from "../../base/runtime/time.js"
import type { Agent } from "../../records/agents.js"
import { View } from "../../records/catalog/View.js"
import { reportsTo } from "../../records/regions.js"
import type { Managed, Workload } from "../../records/workloads.js"
import { policyDigestOf } from "../host-policy/assemble.js"
import { isStaged } from "../host-policy/staging.js"
import { lastHeardMillis, type LastHeartbeats } from "./last-heartbeats.js"
import { isManaged } from "./transitions.js"

/** An org together with the last heartbeats of its agents, for what depends on both. */
export class LiveView extends View {
  constructor(
    view: View,
    readonly heartbeats: LastHeartbeats,
    readonly server: ServerFacts
  ) {
    super(view.snapshot, view.orgId)
  }
}

const heartbeatsOf = (view: View): LastHeartbeats | undefined =>
  view instanceof LiveView ? view.heartbeats : undefined

/** For filters, which pass over other regions' agents: while a link is down, those would all look silent. */
export const ownHeartbeatMillisOf = (view: View, agent: Agent): number =>
  view instanceof LiveView && !reportsTo(view, agent, view.server.fqdn)
    ? Number.NaN
    : lastHeartbeatMillisOf(view, agent)

const lastHeartbeatMillisOf = (view: View, agent: Agent): number => lastHeardMillis(agent, heartbeatsOf(view))

/** An agent with what its last heartbeat said. */
export const agentAsLastHeard = <A extends Agent>(view: View, agent: A): A => ({
  ...agent,
  lastHeartbeatAt: timestampOf(lastHeartbeatMillisOf(view, agent)),
  uptimeSeconds: heartbeatsOf(view)?.get(agent.id)?.uptimeSeconds ?? agent.uptimeSeconds
})

export const syncStateOf = (view: View, workload: Managed): Agent["syncState"] => {
  if (isStaged(view, workload)) return "staged"
  const applied = heartbeatsOf(view)?.get(workload.agent.id)?.applied
  if (!applied || !(view instanceof LiveView)) return workload.agent.syncState
  return applied.digest === policyDigestOf(view, workload, view.server) ? "applied" : "syncing"
}

/** What is known of a host's firewall from its heartbeats alone. */
export interface FirewallReport {
  readonly policyAppliedAt: string | null
  readonly firewallRuleCount: number
}

export const unreported: FirewallReport = { policyAppliedAt: null, firewallRuleCount: 0 }

/** A workload as it stands after its agent's last heartbeat. */
export const withLastHeartbeat = <W extends Workload & FirewallReport>(view: LiveView, workload: W): W => {
  if (!isManaged(workload)) return workload
  const { agent } = workload
  const last = view.heartbeats.get(agent.id)
  return {
    ...workload,
    agent: { ...agentAsLastHeard(view, agent), syncState: syncStateOf(view, workload) },
    policyAppliedAt: last?.applied ? timestampOf(last.applied.atMillis) : null,
    firewallRuleCount: last?.firewallRuleCount ?? 0
  }
}

/**
 * Like `withLastHeartbeat`, for workloads that are listed again and again. The answer is the same object until the next
 * heartbeat, so that whoever writes it out can keep the text.
 */
export const heartbeatPresenter = <W extends Workload & FirewallReport>(): ((view: LiveView, workload: W) => W) => {
  // A list keeps as many of the workloads that are the keys here.
  const listed = new Recent<W, { readonly state: unknown; readonly shown: W }>(5000)
  return (view, workload) => {
    if (!isManaged(workload)) return workload
    const state = [view.heartbeats.get(workload.agent.id), syncStateOf(view, workload)]
    const known = listed.get(workload)
    if (known !== undefined && sameData(known.state, state)) return known.shown
    return listed.set(workload, { state, shown: Object.freeze(withLastHeartbeat(view, workload)) }).shown
  }
}

/** Whether a query filters on what heartbeats say, which the catalog does not hold. */
export const needsHeartbeats = (query: unknown): boolean =>
  Predicate.isRecord(query) &&
  (query.lastHeartbeatFrom ?? query.lastHeartbeatTo ?? query.syncState ?? query.disconnectedBefore) !== undefined
