/**
 * Recognises the services that nearly everything uses, such as DNS, or offers, such as a monitoring agent's port.
 *
 * One is a port together with the node at its narrow end. Only regular connections count, so that a scan is never folded
 * away as if it were monitoring.
 */
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Connection, Endpoint, Host, ServiceNumber } from "../connections/Connection.js"
import type { Rhythm } from "../connections/Rhythm.js"
import type { Node, Nodes } from "./nodes.js"

/** Of the hosts that have any traffic. It is low enough for the service of one environment, or of one operating system. */
const leastShare = 0.5
const leastNodes = 3

export type NarrowEnd = "source" | "destination"

export interface Hub {
  readonly node: Node
  readonly side: NarrowEnd
  readonly service: ServiceNumber
  readonly numHosts: number
}

export type HubOf = (connection: Connection) => Hub | undefined

/** `nodes` must have no opened node, so that opening one changes nothing here. */
export function* sharedServicesAmong(
  connections: ReadonlyArray<Connection>,
  nodes: Nodes,
  rhythm: Rhythm
): Paced<HubOf> {
  const talking = new Set<Host>()
  const byService = new Map<ServiceNumber, Array<Connection>>()
  for (const [index, each] of connections.entries()) {
    if (index % 256 === 0) yield
    if (each.outcome !== "made") continue
    if (each.source.host.occupant) talking.add(each.source.host)
    if (each.destination.host.occupant) talking.add(each.destination.host)
    ensure(byService, each.service, () => []).push(each)
  }
  const least = leastShare * talking.size
  const hubs = new Map<ServiceNumber, Record<NarrowEnd, Map<Node, Hub>>>()
  for (const [service, all] of byService) {
    if (all.length < least) continue
    for (const [side, far] of [
      ["destination", "source"],
      ["source", "destination"]
    ] as const) {
      const peers = new Map<Node, Array<Endpoint>>()
      for (const [index, each] of all.entries()) {
        if (index % 256 === 0) yield
        const counts = each[far].host.occupant !== null && (side === "destination" || rhythm.isRegular(each))
        if (counts) ensure(peers, nodes.of(each[side]), () => []).push(each[far])
      }
      for (const [node, ends] of peers) {
        if (ends.length < least) continue
        const [farHosts, farNodes] = [new Set<Host>(), new Set<Node>()]
        for (const [index, end] of ends.entries()) {
          if (index % 256 === 0) yield
          farHosts.add(end.host)
          farNodes.add(nodes.of(end))
        }
        const numHosts = farHosts.size
        if (numHosts < least || farNodes.size < leastNodes) continue
        ensure(hubs, service, () => ({ source: new Map(), destination: new Map() }))[side].set(node, {
          node,
          side,
          service,
          numHosts
        })
        yield
      }
    }
  }
  return (connection) => {
    const ofService = hubs.get(connection.service)
    if (ofService === undefined) return undefined
    const { source, destination } = connection
    const used = source.host.occupant ? ofService.destination.get(nodes.of(destination)) : undefined
    return used ?? (destination.host.occupant ? ofService.source.get(nodes.of(source)) : undefined)
  }
}
