/**
 * Finds the connections that belong to a scan, one source at a time.
 *
 * 1. A source's connections on one port, or to one host, are a sweep if many of them failed. The answered ones are part of
 *    it too, unless they stand out as the source's ordinary work.
 * 2. Most reports cannot tell whether there was an answer. So it is a sweep too if the source came by only in passing: to
 *    many hosts of several groups that it has no regular traffic with, or to many ports that are no dynamic range.
 *    A source that does so day after day on one port, and never fails, is roaming: a jump host, or a slow scan.
 * 3. A scanner on a schedule is as regular as a monitor, but tries more well-known ports than servers have. That is a sweep
 *    on several groups, or on twice as many ports of one host. Anything less is doubtful.
 * 4. Whatever else a sweeping source did in passing on those days goes with the sweep.
 *
 * A source that reaches many groups day after day on a few ports, and is answered, meets none of these.
 */
import { groupInSlices } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { hasPorts, protocols } from "../../records/services.js"
import type { Connection } from "../connections/Connection.js"
import { countDays, type Days } from "../connections/days.js"
import { internet } from "../connections/shown.js"
import type { Estate } from "./Estate.js"
import type { Rhythm } from "../connections/Rhythm.js"

const least = {
  failures: 5,
  failedShare: 0.3,
  /** Failures in passing, on whatever hosts and ports. */
  scatteredFailures: 20,
  /** For a sweeping source's quiet connection to count as its work. Working days are this many. */
  shareOfDays: 0.7,
  hosts: 10,
  groups: 4,
  /** Where there are fewer groups than that, but more than one. */
  hostsOfFewGroups: 25,
  /** A domain controller has nearly this many. */
  wellKnownPorts: 15,
  /** The same for TCP alone. */
  wellKnownTcpPorts: 12,
  ports: 20
}

type Connections = ReadonlyArray<Connection>

export interface Sweeping {
  readonly swept: ReadonlySet<Connection>
  readonly roaming: ReadonlySet<Connection>
  /** These reach many groups or ports, too regularly to be sure of a sweep and not as a shared service does. */
  readonly doubtful: ReadonlySet<Connection>
}

const noSweeping: Sweeping = { swept: new Set(), roaming: new Set(), doubtful: new Set() }

const daysOfAll = (connections: Connections): Days => connections.reduce((all, { days }) => all | days, 0n)

const quantile = (values: Array<number>, share: number): number =>
  values.sort((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0

const isUnprovenWellKnown = ({ proto, port, isAnswered }: Connection): boolean =>
  proto === protocols.tcp && port < 1024 && !isAnswered

/** Syslog and metrics are sent over UDP, and get no reply. From one socket, they are one connection that lasts. */
export const isOneWay = (connection: Connection, rhythm: Rhythm): boolean =>
  connection.outcome === "unanswered" &&
  connection.proto === protocols.udp &&
  (rhythm.isRegular(connection) || (!rhythm.hasHistory && connection.lastSeconds - connection.firstSeconds >= 3600))

export class SweepFinder {
  constructor(
    private readonly estate: Estate,
    private readonly rhythm: Rhythm
  ) {}

  /** Takes all the connections of one source. */
  *of(outgoing: Connections): Paced<Sweeping> {
    if (outgoing.length < least.failures) return noSweeping
    if (outgoing.length < least.hosts && outgoing.every(({ outcome }) => outcome === "made")) return noSweeping
    const all = outgoing.filter(({ traits }) => traits.transmission === undefined)
    const [swept, roaming, doubtful] = [new Set<Connection>(), new Set<Connection>(), new Set<Connection>()]
    const add = (to: Set<Connection>, connections: Connections): void => connections.forEach((each) => to.add(each))
    for (const onPort of (yield* groupInSlices(all, ({ service }) => service)).values()) {
      add(swept, this.failing(onPort))
      if (onPort.length < least.hosts) continue
      const byGroup = yield* this.byGroup(onPort)
      // A source that sweeps may meet one host again by chance, so it then takes more to know a group.
      const isSweeping = this.acrossGroups(byGroup, this.isRegular).length > 0
      const strange = isSweeping ? this.acrossGroups(byGroup, this.isWork) : []
      add(this.isRoaming(strange) ? roaming : swept, strange)
      add(doubtful, this.acrossGroups(byGroup, this.isDaily))
      yield
    }
    const probed: Array<Connection> = []
    for (const toHost of (yield* groupInSlices(all, ({ destination }) => destination.host)).values()) {
      if (toHost.length < least.failures) continue
      add(swept, this.failing(toHost))
      add(swept, this.acrossPorts(toHost))
      const wellKnown = toHost.filter(isUnprovenWellKnown)
      if (wellKnown.length >= least.wellKnownTcpPorts) {
        const probes = this.likeProbes(toHost, wellKnown)
        add(wellKnown.length >= 2 * least.wellKnownTcpPorts ? swept : doubtful, probes)
        for (const each of probes) probed.push(each)
      }
      yield
    }
    if (probed.length > 0 && (yield* this.byGroup(probed)).length >= least.groups) add(swept, probed)
    const passing = all.filter((each) => !this.isRegular(each))
    const failed = passing.filter(this.hasFailed)
    if (failed.length >= least.scatteredFailures && failed.length >= least.failedShare * passing.length) {
      add(swept, failed)
    }
    const days = daysOfAll([...swept])
    for (const each of passing) if ((each.days & ~days) === 0n) swept.add(each)
    return { swept, roaming, doubtful }
  }

  private readonly isRegular = (connection: Connection): boolean => this.rhythm.isRegular(connection)
  private readonly isDaily = (connection: Connection): boolean => this.rhythm.isDaily(connection)
  private readonly isWork = (connection: Connection): boolean =>
    (this.isDaily(connection) && connection.numDays >= least.shareOfDays * this.rhythm.numDays) ||
    (this.isRegular(connection) && connection.count >= 5 * connection.numDays)
  private readonly hasFailed = (connection: Connection): boolean =>
    connection.outcome !== "made" && !(isOneWay(connection, this.rhythm) && connection.count >= 10 * connection.numDays)

  /** Leaves out what is far busier than the probes, as the source's ordinary work is. */
  private likeProbes(toHost: Connections, probes: Connections): Connections {
    const usual = quantile(
      probes.map(({ count }) => count),
      0.5
    )
    return toHost.filter(({ count }) => count < 10 * usual)
  }

  private isRoaming(passing: Connections): boolean {
    const { hasHistory, regularDays } = this.rhythm
    return hasHistory && countDays(daysOfAll(passing)) >= regularDays && !passing.some(this.hasFailed)
  }

  private failing(connections: Connections): Connections {
    if (connections.length < least.failures) return []
    const failed = connections.filter(this.hasFailed)
    if (failed.length < Math.max(least.failures, least.failedShare * connections.length)) return []
    const probe = {
      days: quantile(
        failed.map(({ numDays }) => numDays),
        0.9
      ),
      count: quantile(
        failed.map(({ count }) => count),
        0.5
      )
    }
    const isOrdinary = (each: Connection): boolean =>
      !this.hasFailed(each) &&
      this.isRegular(each) &&
      (each.numDays >= probe.days + 2 || each.count >= 10 * probe.count)
    return connections.filter((each) => !isOrdinary(each))
  }

  /** The Internet's many servers are left out, and each other address counts as a group. */
  private *byGroup(onPort: Connections): Paced<Array<Connections>> {
    const groups = yield* groupInSlices(onPort, ({ destination: { host, end } }) =>
      host.occupant ? this.estate.groupOf(host.occupant) : internet.has(end.address) ? null : host
    )
    groups.delete(null)
    return [...groups.values()]
  }

  /** The connections to groups that the source does not know, if there are many. */
  private acrossGroups(byGroup: ReadonlyArray<Connections>, recurs: (connection: Connection) => boolean): Connections {
    const strange = byGroup.filter((toGroup) => !toGroup.some(recurs) && !this.isPool(toGroup))
    const passing = strange.flat()
    const leastHosts = strange.length >= least.groups ? least.hosts : least.hostsOfFewGroups
    return strange.length > 1 && passing.length >= leastHosts ? passing : []
  }

  /** A client of a large pool meets each member seldom, but does real work there, and comes to the pool daily. */
  private isPool(toGroup: Connections): boolean {
    const { hasHistory, numDays } = this.rhythm
    const count = toGroup.reduce((sum, each) => sum + each.count, 0)
    return hasHistory && countDays(daysOfAll(toGroup)) > numDays / 2 && count >= 10 * toGroup.length
  }

  private acrossPorts(toHost: Connections): Connections {
    if (toHost.length < least.wellKnownPorts) return []
    const passing = toHost.filter((each) => hasPorts(each.proto) && !this.isRegular(each))
    const unproven = passing.filter(({ isAnswered }) => !isAnswered)
    if (unproven.filter(({ port }) => port < 1024).length >= least.wellKnownPorts) return passing
    const { hasHistory, regularDays } = this.rhythm
    // A dynamic range is in use day after day. Without history, only its place among the high ports speaks for it.
    const isDynamic = hasHistory
      ? countDays(daysOfAll(unproven)) >= regularDays
      : unproven.every(({ port }) => port < 1024 || port >= 30_000)
    return unproven.length >= least.ports && !isDynamic ? passing : []
  }
}
