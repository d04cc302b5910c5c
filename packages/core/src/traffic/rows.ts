import { Array as Arr } from "effect"
import { formatAddress, parseAddress } from "../base/addresses/address.js"
import type { View } from "../records/catalog/View.js"
import { anyIpList, type IpList, ipListKind } from "../records/ip-lists.js"
import { addressesOf } from "../records/ip-ranges.js"
import { type Label, labelsOf } from "../records/labels.js"
import { type Network, networkKind } from "../records/orgs.js"
import { vipPortOf, type VirtualServer, virtualServerKind } from "../records/virtual-servers.js"
import { type VirtualService, virtualServiceKind } from "../records/virtual-services.js"
import { isWindows, type Workload } from "../records/workloads.js"
import type { Reading } from "../store/catalog/Transaction.js"
import type { DraftOutcome } from "./draft.js"
import { type Flow, type FlowEnd, trafficLimits } from "./model.js"
import { remember } from "./remember.js"

type Named<A extends { readonly id: unknown; readonly name: string }> = Pick<A, "id" | "name">

export interface ShownWorkload extends Pick<Workload, "id" | "name" | "hostname" | "enforcementMode"> {
  readonly osType: "windows" | "linux" | null
  readonly labels: ReadonlyArray<Pick<Label, "id" | "key" | "value">>
  readonly managed: boolean
  readonly endpoint: boolean
  readonly deleted?: true | undefined
}

/** An end as a result shows it. It is plain data, so a stored result goes on showing what was true when it was made. */
export interface ShownEnd {
  readonly ip: string
  /** The one that held the address when the flow was seen. */
  readonly workload: ShownWorkload | null
  /** The address is that of a broadcast or multicast, and the workload is one that received it. */
  readonly isReceiver?: true | undefined
  readonly ipLists: ReadonlyArray<Named<IpList>>
  readonly network: Named<Network> | null
  readonly virtualService?: Named<VirtualService> | undefined
  readonly virtualServer?: Named<VirtualServer> | undefined
  /** Whether the caller may write rules of which this end is the provider. */
  readonly isWritable: boolean
}

/** One row of a result. */
export interface FlowRow extends Flow<ShownEnd> {
  readonly draft?: DraftOutcome | undefined
}

const named = <I>({ id, name }: { readonly id: I; readonly name: string }) => ({ id, name })

const shownWorkload = (view: View, workload: Workload): ShownWorkload => ({
  id: workload.id,
  name: workload.name,
  hostname: workload.hostname,
  enforcementMode: workload.enforcementMode,
  osType: isWindows(workload) ? "windows" : workload.osId ? "linux" : null,
  labels: labelsOf(view, workload.labels).map(({ id, key, value }) => ({ id, key, value })),
  managed: workload.agent !== null,
  endpoint: workload.agent?.venType === "endpoint",
  ...(workload.deletedAt !== null && { deleted: true })
})

const canonical = (text: string | null): ReadonlyArray<string> =>
  Arr.fromNullable(parseAddress(text ?? "")).map(formatAddress)

/** Turns flows into rows. Rows with the same end share it, so whoever writes them out can do so once for each. */
export const presenter = ({ view, access }: Reading): ((flow: Flow) => FlowRow) => {
  // The list of every address says least, so it comes last.
  const lists = view
    .table(ipListKind)
    .allLive()
    .sort((a, b) => Number(a.id === anyIpList) - Number(b.id === anyIpList))
    .map((list) => ({ shown: named(list), addresses: addressesOf(list) }))
  const network = view.table(networkKind).allLive().map(named)[0] ?? null
  const writable = access.reach(["rule_sets", "write"])
  const services = new Map(
    view
      .table(virtualServiceKind)
      .allLive()
      .flatMap((service) =>
        service.serviceAddresses.flatMap(({ ip }) => canonical(ip)).map((ip) => [ip, named(service)] as const)
      )
  )
  const servers = new Map<string, Named<VirtualServer>>(
    view
      .table(virtualServerKind)
      .allLive()
      .flatMap((server) => {
        const at = vipPortOf(view, server)
        return canonical(at?.vip ?? null).map((ip) => [`${ip} ${at?.protocol} ${at?.port}`, named(server)] as const)
      })
  )

  const show = remember(({ ip, address, workload, isReceiver }: FlowEnd): ShownEnd => {
    const holding = lists.filter(({ addresses }) => addresses.has(address))
    return {
      ip,
      workload: workload && shownWorkload(view, workload),
      ...(isReceiver && { isReceiver }),
      ipLists: holding.slice(0, trafficLimits.listsShown).map(({ shown }) => shown),
      network,
      virtualService: services.get(ip),
      isWritable: writable?.coversLabels(workload?.labels ?? []) ?? false
    }
  })

  return (flow) => {
    const destination = show(flow.destination)
    const virtualServer = servers.size === 0 ? undefined : servers.get(`${destination.ip} ${flow.proto} ${flow.port}`)
    return {
      ...flow,
      source: show(flow.source),
      destination: virtualServer === undefined ? destination : { ...destination, virtualServer }
    }
  }
}
