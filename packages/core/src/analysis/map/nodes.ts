/**
 * Says which node of a map each end of a connection belongs to.
 *
 * A node's key says what it stands for, so a link can be asked about later by the keys of its two nodes.
 */
import { Schema } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import { explained } from "../../base/schema/descriptions.js"
import { nullable, text } from "../../base/schema/fields.js"
import { type ZoneOf, zoning } from "../../evaluator/classes/zones.js"
import { anyIpList, type IpList, type IpListId, ipListKind } from "../../records/ip-lists.js"
import { addressesOf } from "../../records/ip-ranges.js"
import { type Label, labelsOf } from "../../records/labels.js"
import type { WorkloadId } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Connection, Endpoint } from "../connections/Connection.js"
import { GroupingKeys } from "../connections/selection.js"
import { internet, maySee, networkOf, showHost, sizeOf } from "../connections/shown.js"

const NodeKey = text(1, 1024)

export const grouping = {
  by: explained(GroupingKeys, "The label keys by which hosts are grouped, `app` and `env` by default."),
  open: explained(nullable(NodeKey), "The `key` of the one node to show host by host.")
}
export type Grouping = Schema.Struct.Type<typeof grouping>

/** One link of a map, with the grouping under which it was drawn. */
export const LinkChoice = Schema.Struct({ ...grouping, source: NodeKey, destination: NodeKey })
export type LinkChoice = typeof LinkChoice.Type

export const NodeKind = Schema.Literal("group", "ip_list", "network", "internet", "host", "address")

export interface Node {
  readonly key: string
  readonly kind: typeof NodeKind.Type
  readonly name: string
  /** Those of a group. It has none of a key that its hosts lack. */
  readonly labels: ReadonlyArray<Label>
  readonly workload: WorkloadId | null
  readonly ipList: IpListId | null
  /** The key of the opened node that this host or address is part of. */
  readonly parent: string | null
}

const plain = { labels: [], workload: null, ipList: null, parent: null }

export class Nodes {
  private readonly byKey = new Map<string, Node>()
  private readonly byLabels = new Map<string, Node>()
  private readonly byEndpoint = new Map<Endpoint, Node>()
  /** The narrowest first. */
  private readonly lists: ReadonlyArray<IpList>
  private readonly zoneOf: ZoneOf
  private readonly byZone = new Map<number, IpList | null>()

  constructor(
    private readonly reading: Reading,
    private readonly grouping: Grouping
  ) {
    this.lists = reading.view
      .table(ipListKind)
      .allLive()
      .filter(({ id }) => id !== anyIpList)
      .map((list) => ({ list, size: sizeOf(addressesOf(list)) }))
      .sort((a, b) => a.size - b.size || a.list.id - b.list.id)
      .map(({ list }) => list)
    this.zoneOf = zoning(this.lists.map((list) => addressesOf(list)))
  }

  of(endpoint: Endpoint): Node {
    return this.byEndpoint.get(endpoint) ?? ensure(this.byEndpoint, endpoint, () => this.opened(endpoint))
  }

  /** The group of the hosts that have these labels. */
  ofLabels(ids: ReadonlyArray<Label["id"]>): Node {
    return ensure(this.byLabels, ids.join(), () => {
      const all = labelsOf(this.reading.view, ids)
      const found = this.grouping.by.map((key) => all.find((label) => label.key === key))
      const labels = found.filter((label) => label !== undefined)
      const parts = found.map((label, index) => label?.value ?? `(no ${this.grouping.by[index]})`)
      const name = labels.length === 0 ? `(no ${this.grouping.by.join(", ")})` : parts.join(" | ")
      return this.one({ ...plain, key: `group:${labels.map(({ id }) => id).join()}`, kind: "group", name, labels })
    })
  }

  /** The node that the grouping opens, once an end has been found in it. */
  get open(): Node | undefined {
    return this.grouping.open === null ? undefined : this.byKey.get(this.grouping.open)
  }

  private one(node: Node): Node {
    return ensure(this.byKey, node.key, () => node)
  }

  private closed({ host: { occupant }, end: { address } }: Endpoint): Node {
    if (occupant !== null) return this.ofLabels(occupant.labels)
    const { number, sets } = this.zoneOf(address)
    const list = ensure(this.byZone, number, () => this.lists.find((each) => sets.has(addressesOf(each))) ?? null)
    if (list)
      return this.one({ ...plain, key: `ip_list:${list.id}`, kind: "ip_list", name: list.name, ipList: list.id })
    if (internet.has(address)) return this.one({ ...plain, key: "internet", kind: "internet", name: "Internet" })
    const name = networkOf(address)
    return this.one({ ...plain, key: `network:${name}`, kind: "network", name })
  }

  /** Hosts outside the caller's scope stay together in their group. */
  private opened(endpoint: Endpoint): Node {
    const [node, { occupant }] = [this.closed(endpoint), endpoint.host]
    if (node.key !== this.grouping.open || (occupant !== null && !maySee(this.reading, occupant))) return node
    const { workload, name } = showHost(this.reading, endpoint)
    const part = { ...plain, workload, name: name ?? endpoint.end.ip, parent: node.key }
    return occupant === null
      ? this.one({ ...part, key: `address:${endpoint.end.ip}`, kind: "address" })
      : this.one({
          ...part,
          key: `host:${occupant.id}`,
          kind: "host",
          labels: labelsOf(this.reading.view, occupant.labels)
        })
  }
}

export const isOnLink = (reading: Reading, link: LinkChoice): ((connection: Connection) => boolean) => {
  const nodes = new Nodes(reading, link)
  return ({ source, destination }) =>
    nodes.of(source).key === link.source && nodes.of(destination).key === link.destination
}
