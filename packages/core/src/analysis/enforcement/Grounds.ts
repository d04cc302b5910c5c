import { usesSubnets } from "../../evaluator/decisions/Subnets.js"
import { appliedRulesKind } from "../../evaluator/host-policy/model.js"
import type { Kind } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import type { Occupant } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { collectorFilterKind } from "../../traffic/collector.js"
import type { Flow } from "../../traffic/model.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import { checkedPartOf } from "../assertions/outdated.js"
import { acceptanceKind } from "../preview/acceptance.js"
import { managementPortsOf } from "./ManagementAccess.js"
import { stateObjections } from "./objections.js"

const wholeKinds: ReadonlyArray<Kind> = [
  ...Object.values(policyKinds).map(({ active }) => active),
  serviceBindingKind,
  appliedRulesKind,
  acceptanceKind,
  collectorFilterKind
]

/** A scan from strangers must not fill memory. Past this, a change at any address outdates the check. */
const mostAddresses = 500_000

/** What the guard reads of a chosen host, beside what it reads of any. */
const ownPartOf = (view: View, host: Workload | undefined): string | undefined =>
  host &&
  JSON.stringify([
    host.enforcementMode,
    host.visibilityLevel,
    managementPortsOf(host),
    isManaged(host) && stateObjections(view, host)
  ])

/**
 * What a check of a change of mode rests on: the active policy, the chosen hosts, and whoever is at the other end of their
 * flows. A check is made on a snapshot, and stands for as long as no write touches any of that.
 */
export class Grounds {
  private readonly addresses = new Set<string>()
  private readonly peers = new Set<string>()

  constructor(
    private readonly checked: View,
    private readonly chosen: ReadonlySet<WorkloadId>
  ) {}

  addFlow({ source, destination }: Flow): void {
    if (this.addresses.size < mostAddresses) this.addresses.add(source.ip).add(destination.ip)
  }

  addPeer(id: WorkloadId): void {
    this.peers.add(id)
  }

  /** It costs only what the writes since the check have touched. */
  haveChanged(head: View): boolean {
    const { checked, chosen } = this
    if (wholeKinds.some((kind) => head.table(kind) !== checked.table(kind))) return true
    const [podsThen, podsNow] = [checked.table(containerWorkloadKind), head.table(containerWorkloadKind)]
    if (podsNow.changesTo(podsThen).some(([, one, other]) => this.isPeer(one) || this.isPeer(other))) return true
    const [then, now] = [checked.table(workloadKind), head.table(workloadKind)]
    return now.differences(then).some(({ id }) => {
      const [former, present] = [then.live(id), now.live(id)]
      if (chosen.has(id) && ownPartOf(checked, former) !== ownPartOf(head, present)) return true
      if (checkedPartOf(former) === checkedPartOf(present)) return false
      return chosen.has(id) || this.isPeer(former) || this.isPeer(present) || usesSubnets(checked.provisioned)
    })
  }

  private isPeer(occupant: Occupant | undefined): boolean {
    if (occupant === undefined) return false
    return (
      this.addresses.size >= mostAddresses ||
      this.peers.has(occupant.id) ||
      occupant.addresses.some(({ address }) => this.addresses.has(address))
    )
  }
}
