/** Gathers the connections that need a rule into links: from one party to another, on one port or one dynamic range. */
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy, groupInSlices } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { isPod } from "../../records/container-addresses.js"
import { hasPorts } from "../../records/services.js"
import { type Connection, type Endpoint, type Ports, portsOf } from "../connections/Connection.js"
import { countDays } from "../connections/days.js"
import { maySee } from "../connections/shown.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { HostGroup } from "./Estate.js"
import type { Outside, OutsideEnd } from "./Outside.js"
import { type Doubt, entriesOfPorts, type Link, type Party, portsKey } from "./parties.js"
import { dynamicRanges } from "./port-ranges.js"
import type { RiskyService } from "./risky.js"
import { type Judges, setApartBy, type Triage } from "./triage.js"

type Connections = ReadonlyArray<Connection>
type Bare = Omit<Link, "doubts">

export interface Linking extends Judges {
  readonly outside: Outside
  readonly risky: ReadonlyArray<RiskyService>
}

/** A rule is for review if no more than one in this many of its source's hosts used it. */
const fewHosts = 8

/** SNMP traps, syslog, NetFlow, IPFIX, sFlow, StatsD, GELF and collectd are never answered, even where all is well. */
const oneWayPorts = new Set([162, 514, 2055, 4739, 6343, 8125, 12_201, 25_826])

const countOf = (connections: Connections): number => connections.reduce((sum, { count }) => sum + count, 0)

/** It does not depend on what the draft allows, so that what is rare stays rare once the rest has rules. */
const medianCountOf = (connections: Connections): number =>
  Float64Array.from(connections, ({ count }) => count).sort()[connections.length >> 1] ?? 0

/** A group's application and role, which it shares with its like in other environments. */
const placeOf = ({ instance, role }: HostGroup): string => `${instance?.application}/${role}`

/** What one environment does regularly is no accident in another, which may be used only now and then. */
function* vouchedFor(links: ReadonlyArray<Link>): Paced<Array<Link>> {
  const keyOf = ({ consumers: from, providers: to, ports }: Link): string | null =>
    from.kind === "labelled" && to.kind === "labelled" && from.instance?.environment === to.instance?.environment
      ? `${placeOf(from)} ${placeOf(to)} ${portsKey([ports])}`
      : null
  const result: Array<Link> = []
  for (const [key, alike] of yield* groupInSlices(links, keyOf)) {
    const isSure = key !== null && alike.some(({ doubts }) => doubts.length === 0)
    for (const link of alike) {
      yield void result.push(isSure ? { ...link, doubts: link.doubts.filter((doubt) => doubt !== "rare") } : link)
    }
  }
  return result
}

export class Linker {
  private readonly groups: Array<HostGroup | null | undefined> = []
  private readonly pools = new Map<HostGroup, string>()

  constructor(
    private readonly context: Linking,
    private readonly triage: Triage
  ) {}

  /** The links whose rule would go against nothing. What cannot be had so is added to the connections that are set apart. */
  *links(): Paced<Array<Link>> {
    const bare: Array<Bare> = []
    for (const pool of (yield* groupInSlices(this.triage.needed, (each) => this.poolOf(each))).values()) {
      const ranges = yield* this.rangesIn(pool)
      for (const [providers, all] of yield* groupInSlices(pool, ({ destination }) => this.groupOf(destination))) {
        for (const [consumers, between] of yield* groupInSlices(all, ({ source }) => this.groupOf(source))) {
          for (const [ports, connections] of byPorts(between, ranges)) {
            for (const link of yield* this.withParties(consumers, providers, ports, connections)) {
              for (const permitted of this.permitted(link)) bare.push(permitted)
            }
          }
          yield
        }
      }
    }
    const usualCount = this.context.rhythm.hasHistory ? 0 : medianCountOf(this.triage.real)
    const links: Array<Link> = []
    for (const link of bare) yield void links.push({ doubts: this.doubtsOf(link, usualCount), ...link })
    return yield* vouchedFor(links)
  }

  /**
   * Names the servers that would take their ports from one range: those of one role in all an application's environments.
   * Servers outside the inventory have nothing in common but their client.
   */
  private poolOf({ source, destination }: Connection): unknown {
    const group = this.groupOf(destination)
    if (group === null) return `from ${this.groupOf(source)?.key}`
    return group.kind === "labelled" ? ensure(this.pools, group, () => placeOf(group)) : group
  }

  private groupOf({ host: { number, occupant } }: Endpoint): HostGroup | null {
    return (this.groups[number] ??= (occupant && this.context.estate.groupOf(occupant)) ?? null)
  }

  private *rangesIn(pool: Connections): Paced<Array<Ports>> {
    const { rhythm, risky } = this.context
    const ranges: Array<Ports> = []
    const byService = yield* groupInSlices(pool, ({ service }) => service)
    for (const [proto, services] of groupBy(byService.values(), ([{ proto }]) => proto)) {
      if (!hasPorts(proto)) continue
      const ports = { passing: new Array<number>(), regular: new Array<number>() }
      for (const same of services)
        ports[same.some((each) => rhythm.isRegular(each)) ? "regular" : "passing"].push(same[0].port)
      const avoided = () =>
        risky
          .flatMap(({ entries }) => entries)
          .flatMap((entry) =>
            entry.proto === proto && entry.ports && entry.ports.first === entry.ports.last ? entry.ports.first : []
          )
      for (const { first, last } of dynamicRanges(ports, avoided)) {
        ranges.push({ proto, port: first, toPort: last, icmpType: null })
      }
    }
    return ranges
  }

  private *withParties(
    consumers: HostGroup | null,
    providers: HostGroup | null,
    ports: Ports,
    connections: Connections
  ): Paced<Array<Bare>> {
    if (consumers && providers) return [{ consumers, providers, ports, connections }]
    const lists = yield* this.context.outside.part(connections, consumers ? "destination" : "source")
    return lists.map(([list, some]) => ({
      consumers: consumers ?? list,
      providers: providers ?? list,
      ports,
      connections: some
    }))
  }

  /** Where labels, a list or a range would take in what is forbidden, the link falls apart into just what was seen. */
  private permitted(link: Bare): Array<Bare> {
    const { prohibitions, estate, outside } = this.context
    const against = ({ consumers, providers, ports }: Bare) =>
      prohibitions.against([consumers], [providers], entriesOfPorts([ports]))
    if (against(link) === undefined) return [link]
    const narrowed = (party: Party, end: OutsideEnd, connections: Connections): Party => {
      const host = connections[0]?.[end].host.occupant
      return party.kind === "addresses" || !host ? outside.exactly(connections, end) : estate.alone(host, party)
    }
    const keyOf = ({ source, destination, service }: Connection): string =>
      `${source.host.occupant?.id} ${destination.host.occupant?.id} ${service}`
    return [...groupBy(link.connections, keyOf).values()].flatMap((connections) => {
      const exact = {
        consumers: narrowed(link.consumers, "source", connections),
        providers: narrowed(link.providers, "destination", connections),
        ports: portsOf(connections[0].service),
        connections
      }
      const by = against(exact)
      if (by === undefined) return [exact]
      for (const connection of connections) this.triage.apart.push(setApartBy(connection, by))
      return []
    })
  }

  private doubtsOf({ consumers, connections }: Bare, usualCount: number): Array<Doubt> {
    const { hasHistory, regularDays } = this.context.rhythm
    const doubts: Array<Doubt> = []
    const isRare = hasHistory
      ? countDays(connections.reduce((all, { days }) => all | days, 0n)) < regularDays
      : countOf(connections) <= Math.min(2, usualCount / 10)
    if (isRare) doubts.push("rare")
    if (consumers.kind === "labelled" && consumers.members.length >= fewHosts) {
      const seen = new Set(connections.map(({ source }) => source.host)).size
      if (seen * fewHosts <= consumers.members.length) doubts.push("few_hosts")
    }
    if (connections.every((each) => this.triage.sweepLike.has(each))) doubts.push("sweep_like")
    if (connections.every(({ outcome, port }) => outcome !== "made" && !oneWayPorts.has(port))) doubts.push("one_way")
    if (connections.every(({ traits }) => traits.transmission !== undefined)) doubts.push("broadcast")
    return doubts
  }
}

/** A client gets a range only if it used several ports of it. */
const byPorts = (connections: Connections, ranges: ReadonlyArray<Ports>): Array<readonly [Ports, Connections]> => {
  const rangeOf = ({ proto, port }: Connection): Ports | undefined =>
    ranges.find((range) => range.proto === proto && (range.port ?? 0) <= port && port <= (range.toPort ?? 0))
  return [...groupBy(connections, rangeOf)].flatMap(([range, some]): Array<readonly [Ports, Connections]> => {
    const byService = groupBy(some, ({ service }) => service)
    if (range !== undefined && byService.size >= 3) return [[range, some]]
    return Array.from(byService, ([service, same]) => [portsOf(service), same])
  })
}

/** A rule can name a workload, but no pod, and the caller must not learn the name of one outside their scope. */
export const whyUnnameable = (reading: Reading, party: Party): "unlabelled_pod" | "outside_scope" | undefined => {
  const [host] = party.kind === "partial" || party.kind === "named" ? party.members : []
  return host && (maySee(reading, host) ? (isPod(host) ? "unlabelled_pod" : undefined) : "outside_scope")
}
