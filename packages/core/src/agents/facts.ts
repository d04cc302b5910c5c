import { Schema } from "effect"
import { IpAddress, parseAddress } from "../addresses/address.js"
import type { Transaction } from "../catalog/Transaction.js"
import { containerAt } from "../containers/peers.js"
import { list, Name, ShortText, text } from "../schema/fields.js"
import { holderOf } from "../workloads/addresses.js"
import { hasOverlongPrefix, type Workload, WorkloadInterface } from "../workloads/model.js"
import { agentLimits, OpenPort } from "./model.js"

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
  openServicePorts: list(OpenPort, { max: agentLimits.openPorts })
}

/** Warns of each address that a host has newly reported and another workload or a pod holds. The holder keeps it. */
export const raiseAddressConflicts = (tx: Transaction, workload: Workload): void => {
  const notifications = workload.addresses.flatMap(({ address, sinceRevision }) => {
    const parsed = sinceRevision === tx.revision ? parseAddress(address) : undefined
    if (parsed === undefined) return []
    const host = holderOf(tx.view, parsed)
    const holder = containerAt(tx.view, parsed, host) ?? host
    if (holder === undefined || holder.id === workload.id) return []
    return [{ type: "agent.address_conflict", info: { address, claimant: workload.id, holder: holder.id } }]
  })
  if (notifications.length > 0) tx.raise({ type: "agent.address_conflict", severity: "warning", notifications })
}
