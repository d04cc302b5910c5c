/** Sums up connections as the links of a map. It does no I/O. */
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { View } from "../../records/catalog/View.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { formatPorts } from "../../records/service-notation.js"
import { hasPorts, serviceKind } from "../../records/services.js"
import { workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { formatSeconds } from "../../traffic/time.js"
import { type Connection, type Host, portsOf, type ServiceNumber } from "../connections/Connection.js"
import { Rhythm } from "../connections/Rhythm.js"
import { type IsChosen, touchesChosen } from "../connections/selection.js"
import { busiestFirst, compareText, maySee, showHost } from "../connections/shown.js"
import { rulesBehind, showRule } from "../decisions/names.js"
import type { Drawing, LinkFlow, LinkFlows, LinkRequest, MapLink, MapNode, MapRequest, Ruling } from "./model.js"
import { isOnLink, type Node, Nodes } from "./nodes.js"
import { type Hub, sharedServicesAmong } from "./shared.js"
import { type Judge, judgeOf, Tally } from "./verdicts.js"

const servicesShown = 20

export interface Survey {
  readonly reading: Reading
  readonly server: ServerFacts
  readonly hosts: ReadonlyArray<Host>
  readonly isChosen: IsChosen
}

function* visibleIn(hosts: ReadonlyArray<Host>): Paced<Array<Connection>> {
  const visible: Array<Connection> = []
  for (const { outgoing, number } of hosts) {
    for (const each of outgoing) if (each.isVisible) visible.push(each)
    if (number % 256 === 0) yield
  }
  return visible
}

/** Gives the function that writes a port, with the name of the smallest service that has it as an entry. */
const serviceNamer = (view: View): ((service: ServiceNumber) => { service: string; name: string | null }) => {
  const names = new Map<string, string>()
  const services = view.table(serviceKind).allLive()
  for (const { name, servicePorts } of services.sort(
    (a, b) => a.servicePorts.length - b.servicePorts.length || a.id - b.id
  )) {
    for (const entry of servicePorts) ensure(names, formatPorts(entry), () => name)
  }
  return (number) => {
    const ports = portsOf(number)
    const service = formatPorts(ports)
    const whole = hasPorts(ports.proto) ? undefined : names.get(formatPorts({ proto: ports.proto }))
    return { service, name: names.get(service) ?? whole ?? null }
  }
}

interface Line {
  readonly source: Node
  readonly destination: Node
  readonly services: Map<ServiceNumber, Tally>
  readonly shared: Set<ServiceNumber>
  connections: number
}

function* sizesOf(reading: Reading, nodes: Nodes): Paced<Map<string, number>> {
  const sizes = new Map<string, number>()
  const { view } = reading
  for (const [index, host] of [
    ...view.table(workloadKind).allLive(),
    ...view.table(containerWorkloadKind).allLive()
  ].entries()) {
    if (index % 256 === 0) yield
    const { key } = nodes.ofLabels(host.labels)
    if (maySee(reading, host)) sizes.set(key, (sizes.get(key) ?? 0) + 1)
  }
  return sizes
}

export function* draw({ reading, server, hosts, isChosen }: Survey, request: typeof MapRequest.Type): Paced<Drawing> {
  const { view } = reading
  const [active, draft] = [yield* judgeOf(view.provisioned, server), yield* judgeOf(view, server)]
  const isPending = Object.values(policyKinds).some((kind) => view.table(kind) !== view.provisioned.table(kind))
  const closed = new Nodes(reading, { by: request.by, open: null })
  const nodes = request.open === null ? closed : new Nodes(reading, request)
  const visible = yield* visibleIn(hosts)
  const hubOf = yield* sharedServicesAmong(visible, closed, yield* Rhythm.of(hosts))

  const lines = new Map<Node, Map<Node, Line>>()
  const [hubs, talking] = [new Map<Hub, Tally>(), new Map<Host, Node>()]
  for (const [index, each] of visible.entries()) {
    if (index % 64 === 0) yield
    if (!touchesChosen(isChosen, each)) continue
    const [source, destination, hub] = [nodes.of(each.source), nodes.of(each.destination), hubOf(each)]
    const now = active.judge(each).decision
    const then = isPending ? draft.judge(each).decision : now
    const line = ensure(
      ensure(lines, source, () => new Map()),
      destination,
      () => ({ source, destination, services: new Map(), shared: new Set<ServiceNumber>(), connections: 0 })
    )
    talking.set(each.source.host, source).set(each.destination.host, destination)
    if (hub !== undefined) {
      ensure(hubs, hub, () => new Tally()).add(each, now, then)
      line.shared.add(each.service)
      if (request.foldShared) continue
    }
    ensure(line.services, each.service, () => new Tally()).add(each, now, then)
    line.connections += each.count
  }

  const all = [...lines.values()].flatMap((from) => [...from.values()])
  const kept = all
    .filter(({ services }) => services.size > 0)
    .sort(
      (a, b) =>
        b.connections - a.connections ||
        compareText(a.source.key, b.source.key) ||
        compareText(a.destination.key, b.destination.key)
    )
  const [shown, named] = [kept.slice(0, request.limit), serviceNamer(view)]
  const links: Array<MapLink> = []
  for (const { source, destination, services, shared } of shown) {
    const busiest = [...services].sort(([a, one], [b, other]) => other.connections - one.connections || a - b)
    yield void links.push({
      source: source.key,
      destination: destination.key,
      ...Tally.of(services.values()).use,
      numServices: services.size,
      services: busiest
        .slice(0, servicesShown)
        .map(([service, { use }]) => ({ ...named(service), isShared: shared.has(service), ...use }))
    })
  }

  const [sizes, numTalking] = [yield* sizesOf(reading, closed), new Map<string, number>()]
  for (const { key, parent } of talking.values()) {
    for (const each of parent === null ? [key] : [key, parent]) numTalking.set(each, (numTalking.get(each) ?? 0) + 1)
  }
  const showNode = (node: Node): MapNode => ({
    ...node,
    numTalking: numTalking.get(node.key) ?? 0,
    numHosts: sizes.get(node.key) ?? null
  })
  return {
    nodes: [...new Set(shown.flatMap(({ source, destination }) => [source, destination]))]
      .sort((a, b) => compareText(a.name, b.name) || compareText(a.key, b.key))
      .map(showNode),
    opened: nodes.open === undefined ? null : showNode(nodes.open),
    numLinks: kept.length,
    links,
    sharedServices: Array.from(hubs, ([{ node, side, service, numHosts }, { use }]) => ({
      node: node.key,
      nodeName: node.name,
      side,
      ...named(service),
      numHosts,
      ...use
    })).sort(
      (a, b) => compareText(a.nodeName, b.nodeName) || compareText(a.service, b.service) || compareText(a.side, b.side)
    ),
    numFoldedLinks: all.length - kept.length
  }
}

export function* flowsOf(
  { reading, server, hosts, isChosen }: Survey,
  { link, foldShared, limit }: typeof LinkRequest.Type
): Paced<LinkFlows> {
  const [active, draft] = [yield* judgeOf(reading.view.provisioned, server), yield* judgeOf(reading.view, server)]
  const [isOn, found] = [isOnLink(reading, link), new Array<Connection>()]
  const visible = yield* visibleIn(hosts)
  const hubOf = foldShared
    ? yield* sharedServicesAmong(visible, new Nodes(reading, { by: link.by, open: null }), yield* Rhythm.of(hosts))
    : undefined
  for (const [index, each] of visible.entries()) {
    if (touchesChosen(isChosen, each) && isOn(each) && hubOf?.(each) === undefined) found.push(each)
    if (index % 256 === 0) yield
  }
  const rulingOf = ({ evaluator, judge }: Judge, connection: Connection): Ruling => {
    const judgement = judge(connection)
    return {
      decision: judgement.decision,
      rules: rulesBehind(evaluator, judgement).map((rule) => showRule(reading, rule))
    }
  }
  const flows: Array<LinkFlow> = []
  for (const each of found.sort(busiestFirst).slice(0, limit)) {
    yield void flows.push({
      source: showHost(reading, each.source),
      destination: showHost(reading, each.destination),
      service: formatPorts(portsOf(each.service)),
      outcome: each.outcome,
      connections: each.count,
      days: each.numDays,
      lastSeen: formatSeconds(each.lastSeconds),
      active: rulingOf(active, each),
      draft: rulingOf(draft, each)
    })
  }
  return { numFlows: found.length, flows }
}
