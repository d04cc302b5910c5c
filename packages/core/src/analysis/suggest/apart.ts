import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { labelsOf } from "../../records/labels.js"
import { formatPorts } from "../../records/service-notation.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { type Connection, type Endpoint, portsOf } from "../connections/Connection.js"
import { compareText, showHost } from "../connections/shown.js"
import { showRule } from "../decisions/names.js"
import { type Estate, roleKey } from "./Estate.js"
import { sightingsOf } from "./evidence.js"
import { ApartCause, type ApartTraffic } from "./model.js"
import { joinedPorts } from "./port-ranges.js"
import type { SetApart } from "./triage.js"

const servicesShown = 10

const reasons: Record<ApartCause, string> = {
  sweep: "Its source swept across hosts or ports",
  roaming: "Its source visits other hosts each day, as a slow scan does. If it is a jump host, write its rule yourself",
  reply: "These are replies, which a log without source ports has recorded as connections",
  assertion: "It goes against an assertion",
  deny: "It goes against a deny",
  blocked: "It was blocked, so it is only an attempt",
  unanswered: "It was never answered",
  unlabelled_pod: "A pod at one end lacks labels, and no rule can name a pod",
  outside_scope: "Its rule would have to name a workload outside your scope"
}

const reasonOf = (reading: Reading, { cause, by }: SetApart): string => {
  if (by === undefined) return reasons[cause]
  if ("assertion" in by) return `It goes against the assertion "${by.assertion.name}"`
  const { name, kind } = showRule(reading, by.deny)
  if (name === null) return reasons.deny
  return `It goes against ${kind === "enforcement_boundary" ? "the boundary" : "a deny rule of"} "${name}"`
}

interface Heap {
  readonly first: SetApart
  readonly connections: Array<Connection>
}

/** One entry for the replies, for each sweeping source, and for each other cause between two groups. The gravest and largest come first. */
export function* apartTraffic(
  reading: Reading,
  estate: Estate,
  { apart, limit }: { readonly apart: ReadonlyArray<SetApart>; readonly limit: number }
): Paced<{ readonly numApart: number; readonly apart: Array<ApartTraffic> }> {
  const groupOf = ({ host: { occupant } }: Endpoint) => (occupant && estate.groupOf(occupant)) ?? undefined
  const keyOf = (each: SetApart): string => {
    const { cause, connection } = each
    if (cause === "reply") return cause
    if (cause === "sweep" || cause === "roaming") return `${cause} ${connection.source.host.number}`
    return `${groupOf(connection.source)?.key} ${groupOf(connection.destination)?.key} ${reasonOf(reading, each)}`
  }
  const heaps = new Map<string, Heap>()
  for (const [index, each] of apart.entries()) {
    ensure(heaps, keyOf(each), () => ({ first: each, connections: [] })).connections.push(each.connection)
    if (index % 256 === 0) yield
  }

  const nameOf = (endpoints: ReadonlyArray<Endpoint>): string => {
    const hosts = new Set(endpoints.map(({ host }) => host))
    const [[first], groups] = [endpoints, new Set(endpoints.map(groupOf))]
    if (first === undefined || groups.size > 1) return `${hosts.size} hosts`
    const { name, address } = showHost(reading, first)
    const [group] = groups
    if (hosts.size === 1 && address !== null) return name ?? address
    if (group === undefined) return `${hosts.size} addresses`
    const labels = labelsOf(
      reading.view,
      [roleKey, ...estate.keys].flatMap((key) => group.labels.get(key) ?? [])
    )
    return labels.map(({ key, value }) => `${key}=${value}`).join() || "(outside your scope)"
  }

  const rankOf = ({ first }: Heap): number => ApartCause.literals.indexOf(first.cause)
  const sorted = [...heaps.values()].sort(
    (a, b) => rankOf(a) - rankOf(b) || b.connections.length - a.connections.length
  )
  const shown: Array<ApartTraffic> = []
  for (const { first, connections } of sorted.slice(0, limit)) {
    const services = joinedPorts([...new Set(connections.map(({ service }) => service))].map(portsOf))
    yield void shown.push({
      cause: first.cause,
      reason: reasonOf(reading, first),
      source: nameOf(connections.map(({ source }) => source)),
      destination: nameOf(connections.map(({ destination }) => destination)),
      services: services.slice(0, servicesShown).map(formatPorts),
      ...(yield* sightingsOf(reading, connections))
    })
  }
  const rank = ({ cause }: ApartTraffic): number => ApartCause.literals.indexOf(cause)
  const text = ({ source, destination, reason }: ApartTraffic): string => `${source} ${destination} ${reason}`
  shown.sort((a, b) => rank(a) - rank(b) || b.pairs * b.ports - a.pairs * a.ports || compareText(text(a), text(b)))
  return { numApart: heaps.size, apart: shown }
}
