import { Schema } from "effect"
import { IpAddress } from "../../base/addresses/address.js"
import { list, Name, ShortText, text } from "../../base/schema/fields.js"
import { agentLimits, Capability, OpenPort } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import { occupantAt } from "../../records/container-addresses.js"
import { hasOverlongPrefix, type Workload, WorkloadInterface, workloadKind } from "../../records/workloads.js"
import type { EventDraft, Notification } from "../../store/audit/events.js"
import type { EventType } from "../../store/audit/types.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { changeBetween } from "./transitions.js"

const ReportedInterface = Schema.Struct(WorkloadInterface.fields).pipe(
  Schema.filter((entry) => !hasOverlongPrefix(entry) || "must have a `cidrBlock` of at most 32 for an IPv4 address")
)

/** What an agent tells of its host. Labels and modes are not among them: those are the operator's. */
export const hostFacts = {
  hostname: Name,
  osId: ShortText,
  osDetail: Schema.NullOr(text(0, 1024)),
  publicIp: Schema.NullOr(IpAddress),
  interfaces: list(ReportedInterface, { max: agentLimits.interfaces }),
  agentVersion: Name,
  capabilities: list(Capability, { max: Capability.literals.length }),
  isForwarding: Schema.Boolean,
  openServicePorts: list(OpenPort, { max: agentLimits.openPorts })
}

/**
 * Raises the events for the addresses that a host has just reported. Each that it adds to a workload which was there
 * before, or takes from another record, has the workload's access from now on. Each that another keeps is a conflict.
 */
export const auditAddresses = (tx: Transaction, before: View, workload: Workload): void => {
  const previous = before.table(workloadKind).get(workload.id)
  const added: Array<Notification["info"]> = []
  const conflicts: Array<Notification["info"]> = []
  for (const { address, sinceRevision } of workload.addresses) {
    if (sinceRevision !== tx.revision) continue
    const [formerHolder = null, holder] = [before, tx.view].map((view) => occupantAt(view, address)?.id)
    if (holder !== workload.id) conflicts.push({ address, claimant: workload.id, holder })
    else if (previous !== undefined || formerHolder !== null) added.push({ address, holder, formerHolder })
  }
  const raise = (type: EventType, infos: typeof added, details: Omit<EventDraft, "type">): void => {
    if (infos.length > 0) tx.raise({ type, ...details, notifications: infos.map((info) => ({ type, info })) })
  }
  raise("agent.address_added", added, { changes: [changeBetween(workload, workload)] })
  raise("agent.address_conflict", conflicts, { severity: "warning" })
}
