/**
 * Tells whether a check of assertions still stands after other writes to the inventory.
 *
 * A provision is checked on a snapshot, and commits a moment later. A check tests two hosts of each kind, so it stands for as
 * long as every host that has changed is of a kind that it tested. That takes one look at each changed host, however large
 * the estate is. Where this cannot tell, it says that the check is outdated.
 */
import { Iterable } from "effect"
import { atOnce } from "../../base/runtime/pacing.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { usesSubnets } from "../../evaluator/decisions/Subnets.js"
import { capabilitiesOf, forwardsUnfiltered } from "../../evaluator/meaning/capabilities.js"
import { modeInForce } from "../../evaluator/meaning/host-state.js"
import { admits, labelSetOf, selectorOf } from "../../evaluator/meaning/selectors.js"
import { type Host, hostReader } from "../../evaluator/reachability/hosts.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { isContested } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { labelKind } from "../../records/labels.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { isUnpaired, subnetsOf } from "../../records/workload-addresses.js"
import { addressIndex, isWindows, type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { changedFields } from "../../store/resources/revise.js"
import { enabledAssertions } from "./check.js"
import { assertionKind } from "./model.js"

/** All that a check reads of a workload. Every host counts as online, so that is no part of it. */
export const checkedPartOf = (workload: Workload | undefined): string | undefined => {
  if (workload === undefined) return undefined
  const { labels, addresses, agent } = workload
  const abilities = agent && [capabilitiesOf(agent), forwardsUnfiltered(agent)]
  const host = [modeInForce(workload), isWindows(workload), isUnpaired(workload), abilities]
  return JSON.stringify([labels, addresses, subnetsOf(workload), host])
}

/** How far to look for two hosts like a changed one. */
const mostSearched = 2000

const withSameLabels = (view: View, { labels }: Workload): Array<Workload> => {
  const table = view.table(workloadKind)
  const [rarest] = labels
    .map((id) => referenceKey({ kind: labelKind.name, id }))
    .sort((a, b) => table.count(a) - table.count(b))
  const searched = Iterable.take(rarest === undefined ? [] : table.find(rarest), mostSearched)
  return [...searched].filter((other) => sameData(other.labels, labels))
}

/**
 * `views` are the policies before and after the change, with the inventory that was checked. `witnesses` are the hosts
 * by which an assertion was found to be broken already.
 */
export const isOutdated = (
  views: readonly [before: View, after: View],
  witnesses: ReadonlySet<WorkloadId>,
  server: ServerFacts,
  head: View
): boolean => {
  const [checked] = views
  // A provision may bring assertions of its own, which are stamped anew at each try.
  const edits = checked.table(assertionKind).changesTo(head.table(assertionKind))
  if (edits.some(([, was, is]) => !was || !is || changedFields(was, is).length > 0)) return true
  const assertions = enabledAssertions(checked)
  if (assertions.length === 0) return false
  if (head.table(serviceBindingKind) !== checked.table(serviceBindingKind)) return true
  const [then, now] = [checked.table(workloadKind), head.table(workloadKind)]
  const pods = head.table(containerWorkloadKind).differences(checked.table(containerWorkloadKind))
  if (pods.some(({ addresses }) => addresses.some(({ address }) => now.count(addressIndex(address)) > 0))) return true

  const changed = new Set(now.differences(then).map(({ id }) => id))
  const ids = [...changed].filter((id) => checkedPartOf(then.live(id)) !== checkedPartOf(now.live(id)))
  if (ids.length === 0) return false
  if (views.some(usesSubnets) || ids.some((id) => witnesses.has(id))) return true

  const readersIn = (inventory: View) =>
    views.map((view) => {
      const moved = view
        .supposing(workloadKind, inventory.table(workloadKind))
        .supposing(labelKind, inventory.table(labelKind))
      return hostReader(new Evaluator(moved, server, "intended"))
    })
  const [readThen, readNow] = [readersIn(checked), readersIn(head)]
  const formsOf = (readers: typeof readNow, workload: Workload): Array<Host> =>
    readers.flatMap((read) => atOnce(read([workload])))
  const selectors = views.flatMap((view) =>
    assertions.flatMap(({ sources, destinations }) => [selectorOf(view, sources), selectorOf(view, destinations)])
  )

  const wasTested = (workload: Workload): boolean => {
    const labels = labelSetOf(head, workload.labels)
    if (!selectors.some((selector) => admits(selector, labels))) return true
    const forms = formsOf(readNow, workload)
    const isAlike = (other: Workload): boolean =>
      sameData(other.labels, workload.labels) &&
      formsOf(readThen, other).every(
        ({ identity, state }, form) => identity === forms[form]?.identity && state === forms[form].state
      )
    const former = then.live(workload.id)
    if (former !== undefined && isAlike(former)) return true
    // It takes two, since the path between two hosts of one kind is tested only where there are two.
    return Iterable.size(Iterable.take(Iterable.filter(withSameLabels(checked, workload), isAlike), 2)) === 2
  }

  return ids.some((id) => {
    const [former, present] = [then.live(id), now.live(id)]
    const addresses = [...(former?.addresses ?? []), ...(present?.addresses ?? [])]
    // A change of holder changes how other hosts appear too.
    const isShared = addresses.some(({ address }) => isContested(checked, address) || isContested(head, address))
    return isShared || (present !== undefined && !wasTested(present))
  })
}
