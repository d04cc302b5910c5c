import type { Paced } from "../../base/runtime/pacing.js"
import { formatPorts } from "../../records/service-notation.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { formatSeconds } from "../../traffic/time.js"
import { type Connection, portsOf } from "../connections/Connection.js"
import { countDays } from "../connections/days.js"
import { busiestFirst, maySee, showHost, sizeOf } from "../connections/shown.js"
import type { Breadth, Sightings } from "./model.js"
import type { Candidate, Party } from "./parties.js"

export function* sightingsOf(reading: Reading, all: ReadonlyArray<Connection>): Paced<Sightings> {
  const seen = {
    sources: new Set<number>(),
    destinations: new Set<number>(),
    pairs: new Set<number>(),
    ports: new Set<number>()
  }
  let [connections, days, lastSeconds, busiest] = [0, 0n, 0, all[0]]
  for (const [index, each] of all.entries()) {
    if (index % 256 === 0) yield
    const [source, destination] = [each.source.host.number, each.destination.host.number]
    seen.sources.add(source)
    seen.destinations.add(destination)
    seen.pairs.add(source * 2 ** 24 + destination)
    seen.ports.add(each.service)
    connections += each.count
    days |= each.days
    lastSeconds = Math.max(lastSeconds, each.lastSeconds)
    if (busiest !== undefined && busiestFirst(each, busiest) < 0) busiest = each
  }
  return {
    sources: seen.sources.size,
    destinations: seen.destinations.size,
    pairs: seen.pairs.size,
    ports: seen.ports.size,
    connections: Math.min(connections, Number.MAX_SAFE_INTEGER),
    days: countDays(days),
    lastSeen: busiest ? formatSeconds(lastSeconds) : null,
    example: busiest
      ? {
          source: showHost(reading, busiest.source),
          destination: showHost(reading, busiest.destination),
          service: formatPorts(portsOf(busiest.service))
        }
      : null
  }
}

const countIn = (parties: Iterable<Party>): number =>
  [...parties].reduce(
    (sum, party) =>
      sum + (party.kind === "addresses" ? sizeOf(party.addresses) + party.fqdns.length : party.members.length),
    0
  )

/** What a rule opens between today's hosts. It is null if the caller may not see them all. */
export const breadthOf = (reading: Reading, parts: ReadonlyArray<Candidate>, ports: number): Breadth | null => {
  const sources = new Set(parts.flatMap(({ consumers }) => consumers.parties))
  const destinations = new Set(parts.flatMap(({ providers }) => providers.parties))
  const isVisible = (party: Party): boolean =>
    party.kind === "addresses" || party.members.every((host) => maySee(reading, host))
  if (!reading.access.reach(["workloads", "read"])?.unlimited && ![...sources, ...destinations].every(isVisible))
    return null
  const pairsOf = ({ consumers, providers }: Candidate): number => {
    const offering = new Set(providers.parties)
    const onBothSides = consumers.parties.filter((party) => offering.has(party))
    return countIn(consumers.parties) * countIn(offering) - countIn(onBothSides)
  }
  const pairs = parts.reduce((sum, part) => sum + pairsOf(part), 0)
  return { sources: countIn(sources), destinations: countIn(destinations), pairs, ports }
}
