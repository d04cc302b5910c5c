/**
 * Takes in an agent's heartbeat, and answers with its orders.
 *
 * Thousands of agents each send one every few minutes, and nearly all say nothing new. So a heartbeat has two parts:
 *
 * 1. Its time, the uptime and the digest of the applied policy go to `HeartbeatStore`, which takes no lock.
 * 2. The rest is compared with the workload's record by `hasNews`. Only if something differs, or the host was not counted
 *    as online, does `takeHeartbeat` run in a transaction and make a revision.
 */
import { Array as Arr, Order, Schema } from "effect"
import { sameData } from "../../base/runtime/sameData.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { Count, list, text } from "../../base/schema/fields.js"
import { markFor } from "../../evaluator/meaning/host-state.js"
import {
  type Agent,
  agentCredentialKind,
  agentLimits,
  Fault,
  FirewallRestore,
  VenStatus
} from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import { regionNamed, reportsTo } from "../../records/regions.js"
import { withAddresses } from "../../records/workload-addresses.js"
import type { Managed, Workload } from "../../records/workloads.js"
import type { EventType } from "../../store/audit/types.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { policyDigestOf } from "../host-policy/assemble.js"
import { applyCurrentRules } from "../host-policy/staging.js"
import { declarationIn } from "./declaration.js"
import { auditAddresses, hostFacts } from "./facts.js"
import { contactOf, healthOf, portsLeftOpen } from "./lifecycle.js"
import { noteRegionUse, unusedRegion } from "./region-use.js"
import { heartbeatSecondsOf, timeoutsOf } from "./timeouts.js"
import { record, signal, withAgent } from "./transitions.js"

/** Whatever a heartbeat leaves out stays as it was last reported. */
export const Heartbeat = Schema.Struct({
  hostname: Schema.optional(hostFacts.hostname),
  osId: Schema.optional(hostFacts.osId),
  osDetail: Schema.optional(hostFacts.osDetail),
  publicIp: Schema.optional(hostFacts.publicIp),
  interfaces: Schema.optional(hostFacts.interfaces),
  agentVersion: Schema.optional(hostFacts.agentVersion),
  capabilities: Schema.optional(hostFacts.capabilities),
  isForwarding: Schema.optional(hostFacts.isForwarding),
  openServicePorts: Schema.optional(hostFacts.openServicePorts),
  ipTablesSaved: Schema.optional(Schema.Boolean),
  uptimeSeconds: Schema.optional(Count),
  firewallRuleCount: Schema.optional(Count),
  /** The digest of the policy that is in force on the host, or null when none is. */
  appliedDigest: Schema.optional(Schema.NullOr(text(1, 128))),
  /** All that is wrong at present, so an empty list clears the faults. */
  faults: Schema.optional(list(Fault, { max: agentLimits.faults }))
})
export type Heartbeat = typeof Heartbeat.Type

/** What the server answers to a heartbeat or a change of status. */
export const AgentOrders = Schema.Struct({
  status: VenStatus,
  /** The digest of the policy that the host should enforce. It is null once the agent is unpaired. */
  policyDigest: Schema.NullOr(Schema.String),
  heartbeatSeconds: Schema.NullOr(Schema.Int),
  targetPceFqdn: Schema.NullOr(Schema.String),
  /** Where that is, if it is a region of the supercluster. An agent takes its credentials to no other server. */
  targetUrl: Schema.NullOr(Schema.String),
  upgrade: Schema.NullOr(Schema.Struct({ release: Schema.String, expiresAt: Schema.String })),
  rapidFlowsUntil: Schema.NullOr(Schema.String),
  /** These two are set only for an unpaired agent. */
  firewallRestore: Schema.NullOr(FirewallRestore),
  portsLeftOpen: Schema.NullOr(Schema.Array(Schema.Int)),
  /** An unpaired agent that is told this keeps the rules of its quarantine, whatever `firewallRestore` says. */
  quarantined: Schema.Boolean
})
export interface AgentOrders extends Schema.Schema.Type<typeof AgentOrders> {}

export const ordersFor = (view: View, workload: Managed, server: ServerFacts, nowMillis: number): AgentOrders => {
  const { status, targetPceFqdn, upgrade, rapidFlowsUntil } = workload.agent
  return {
    status,
    policyDigest: policyDigestOf(view, workload, server),
    heartbeatSeconds: heartbeatSecondsOf(timeoutsOf(view, workload)),
    targetPceFqdn,
    targetUrl: regionNamed(view, targetPceFqdn)?.url ?? null,
    upgrade: upgrade && Date.parse(upgrade.expiresAt) > nowMillis ? upgrade : null,
    rapidFlowsUntil: rapidFlowsUntil && Date.parse(rapidFlowsUntil) > nowMillis ? rapidFlowsUntil : null,
    firewallRestore: null,
    portsLeftOpen: null,
    quarantined: workload.quarantine !== undefined
  }
}

export const lastOrdersFor = (workload: Workload): AgentOrders => {
  const firewallRestore = workload.formerAgent?.firewallRestore ?? "saved"
  return {
    status: "uninstalled",
    policyDigest: null,
    heartbeatSeconds: null,
    targetPceFqdn: null,
    targetUrl: null,
    upgrade: null,
    rapidFlowsUntil: null,
    firewallRestore,
    portsLeftOpen: portsLeftOpen(workload, firewallRestore),
    quarantined: workload.quarantine !== undefined
  }
}

const inOrder = (items: ReadonlyArray<object>): Array<object> =>
  Arr.sortWith(items, (item) => JSON.stringify(item, Object.keys(item).sort()), Order.string)

/** A host lists its interfaces, ports and faults in no fixed order. */
const isSame = (a: unknown, b: unknown): boolean =>
  sameData(a, b) || (Array.isArray(a) && Array.isArray(b) && sameData(inOrder(a), inOrder(b)))

/** The fields of `reported` that are given and differ from those of `known`. */
const news = <A extends object>(known: A, reported: { readonly [K in keyof A]?: A[K] | undefined }): Partial<A> => {
  const found: Partial<A> = {}
  for (const name in reported) {
    const value = reported[name]
    if (value !== undefined && !isSame(value, known[name])) found[name] = value
  }
  return found
}

const faultKey = ({ type, message }: Fault): string => `${type}:${message}`

/** A fault that was known already keeps the time since which it has been. */
const faultsAfter = (known: Agent["faults"], reported: ReadonlyArray<Fault>, now: string): Agent["faults"] => {
  const since = new Map(known.map((fault) => [faultKey(fault), fault.since]))
  const distinct = new Map(reported.map((fault) => [faultKey(fault), fault]))
  return [...distinct].map(([key, fault]) => ({ ...fault, since: since.get(key) ?? now }))
}

export const isPolicyFailure = ({ type }: Fault): boolean => type === "policy_failed"

const hasNoPolicyAfter = (agent: Agent, { faults, appliedDigest }: Heartbeat): boolean =>
  (faults ?? agent.faults).some(isPolicyFailure) &&
  (appliedDigest === undefined ? agent.hasNoPolicy : appliedDigest === null)

const newsIn = (view: View, workload: Managed, report: Heartbeat, pceFqdn: string, now: string) => {
  const { hostname, osId, osDetail, publicIp, interfaces, agentVersion, openServicePorts, appliedDigest } = report
  const { agent } = workload
  // Servers on one database may go by several names, so only another region or the target changes the active one.
  const hasMoved = !reportsTo(view, agent, pceFqdn) || agent.targetPceFqdn?.toLowerCase() === pceFqdn.toLowerCase()
  const faults = report.faults && faultsAfter(agent.faults, report.faults, now)
  return {
    host: news<Workload>(workload, { hostname, osId, osDetail, publicIp, interfaces }),
    agent: news(agent, {
      version: agentVersion,
      ...declarationIn(workload, report),
      hasNoPolicy: hasNoPolicyAfter(agent, report),
      faults,
      suspensionMark: agent.suspensionMark && appliedDigest !== undefined ? markFor(appliedDigest !== null) : undefined,
      health: faults && healthOf(faults),
      upgrade: agent.upgrade?.release === (agentVersion ?? agent.version) ? null : undefined,
      activePceFqdn: hasMoved ? pceFqdn : undefined
    }),
    // Listening ports come and go too often to be worth an event, and a pairing has had its own.
    unaudited: news(agent, { openServicePorts, replaces: null, ipTablesSaved: report.ipTablesSaved })
  }
}

const isEmpty = (fields: object): boolean => Object.keys(fields).length === 0

/** Whether a heartbeat changes the catalog. Nearly all do not, and those never queue for the write lock. */
export const hasNews = (view: View, workload: Managed, report: Heartbeat, pceFqdn: string): boolean =>
  contactOf(workload) !== "online" ||
  unusedRegion(view, pceFqdn) !== undefined ||
  !Object.values(newsIn(view, workload, report, pceFqdn, "")).every(isEmpty)

/** Stores what a heartbeat has changed, other than the contact itself. */
const takeNews = (tx: Transaction, workload: Managed, report: Heartbeat, pceFqdn: string): Managed => {
  const { host, agent, unaudited } = newsIn(tx.view, workload, report, pceFqdn, tx.now)
  if ([host, agent, unaudited].every(isEmpty)) return workload
  if (workload.agent.replaces !== null) tx.remove(agentCredentialKind, workload.agent.replaces)
  const arrival = agent.activePceFqdn === undefined ? {} : { lastHeartbeatAt: tx.now }
  const changed = withAgent(tx, { ...workload, ...host, agent: workload.agent }, { ...agent, ...unaudited, ...arrival })
  const next = { ...withAddresses(changed, workload), agent: changed.agent }
  const known = new Set(workload.agent.faults.map(faultKey))
  const isTampered = next.agent.faults.some((fault) => fault.type === "tampering" && !known.has(faultKey(fault)))
  const events: Array<EventType> = [host, agent].every(isEmpty) ? [] : ["agent.update"]
  if (isTampered) events.push("agent.tampering")
  const before = tx.view
  record(tx, [workload, next], events)
  auditAddresses(tx, before, next)
  if (isTampered) applyCurrentRules(tx, next)
  return next
}

export const takeHeartbeat = (tx: Transaction, workload: Managed, report: Heartbeat, pceFqdn: string): Managed => {
  noteRegionUse(tx, pceFqdn)
  return signal(tx, takeNews(tx, workload, report, pceFqdn), "heartbeat", tx.now)
}

/** Where the goodbye timeout is zero, the host does not wait for the timer's next check. */
export const takeGoodbye = (tx: Transaction, workload: Managed): Managed => {
  const leaving = signal(tx, workload, "goodbye", tx.now)
  const isDue = workload.agent.status === "active" && timeoutsOf(tx.view, workload).goodbyeSeconds === 0
  return isDue ? signal(tx, leaving, "expire", tx.now) : leaving
}
