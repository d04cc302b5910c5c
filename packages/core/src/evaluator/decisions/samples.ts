// A question may be about a whole range of ports. Rules give one answer from each of their edges to the next, so it is
// enough to judge one packet from each such stretch.
import { hasPorts, isIcmp, protocols } from "../../records/services.js"
import { type Entry, fitsPacket, type Traffic } from "../meaning/traffic.js"
import { identitiesAt } from "./holders.js"
import { type End } from "./matching.js"
import { sorted } from "./sorted.js"

const allProtocols = Array.from({ length: 256 }, (_, proto) => proto)

/**
 * Samples of the traffic that an entry stands for: at least one from each stretch in which every one of `others` gives
 * a single answer. What holds for all the samples therefore holds for the whole entry.
 */
export const samplesOf = (entry: Entry, others: ReadonlyArray<Entry>): Array<Traffic> => {
  const { windows } = entry
  const program = {
    windowsServiceName: windows?.serviceName ?? undefined,
    processName: windows?.processName ?? undefined
  }
  const { first, last } = entry.ports ?? { first: 0, last: 65_535 }
  const edges = first === last ? [] : others.flatMap(({ ports }) => (ports ? [ports.first, ports.last + 1] : []))
  const ports = [...new Set([first, last, ...edges])].filter((port) => first <= port && port <= last)
  const protos =
    entry.proto !== null ? [entry.proto] : entry.ports === null ? allProtocols : [protocols.tcp, protocols.udp]
  return protos.flatMap((proto): Array<Traffic> => {
    if (hasPorts(proto)) return ports.map((port) => ({ proto, port, ...program }))
    if (!isIcmp(proto)) return [{ proto, ...program }]
    // A message of no stated type fits only the entries that leave the type open, so it stands for every type but
    // those that `others` single out.
    const messageOf = ({ icmpType, icmpCode }: Entry): Traffic => ({
      proto,
      icmpType: icmpType ?? undefined,
      icmpCode: icmpCode ?? undefined,
      ...program
    })
    const singledOut = others.filter((other) => other.proto === proto && other.icmpType !== null).map(messageOf)
    return [messageOf(entry), ...singledOut.filter((message) => fitsPacket(entry, message))]
  })
}

/** Of all protocols, those that are treated apart, and one that stands for the rest. */
const protocolsApart = (others: ReadonlyArray<Entry>): Array<number> => {
  const { tcp, udp, icmp, icmpv6 } = protocols
  const apart = new Set([tcp, udp, icmp, icmpv6, ...others.flatMap(({ proto }) => proto ?? [])])
  const other = allProtocols.find((proto) => !apart.has(proto))
  return other === undefined ? [...apart] : [...apart, other]
}

/** Like `samplesOf`, with one protocol in the place of all those that no entry tells apart. */
export const packetsOf = (entry: Entry, others: ReadonlyArray<Entry>): Array<Traffic> =>
  entry.proto === null
    ? protocolsApart(others).flatMap((proto) => samplesOf({ ...entry, proto }, others))
    : samplesOf(entry, others)

export const isOnePort = ({ proto, ports }: Entry): boolean =>
  hasPorts(proto) && ports !== null && ports.first === ports.last

/** The entries of the rules that may join some of these sources to some of these destinations. */
export const entriesBetween = (sources: ReadonlyArray<End>, destinations: ReadonlyArray<End>): Array<Entry> => {
  const [consumers, providers] = [sources, destinations].map((ends) => [...new Set(ends.flatMap(identitiesAt))])
  const held = sorted(consumers?.flatMap(({ copiesConsumed }) => copiesConsumed) ?? [])
  return [
    ...(providers ?? []).flatMap(({ offers }) => offers.heldBy(held)),
    ...(consumers ?? []).flatMap(({ routes }) => routes.heldBy([]))
  ].map(({ entry }) => entry)
}

/**
 * Samples that stand for all the asked traffic between two ends, given what else is treated apart from its neighbours.
 * One port gives one sample, and so does a question about one ICMP message, even of no stated type.
 */
export const samplesBetween = (
  source: End,
  destination: End,
  asked: ReadonlyArray<Entry>,
  question: Partial<Traffic>,
  special: ReadonlyArray<Entry> = []
): Array<Traffic> => {
  const isOnePacket = isIcmp(question.proto ?? null) || asked.every(({ ports }) => ports && ports.first === ports.last)
  const others = isOnePacket ? [] : [...entriesBetween([source], [destination]), ...special]
  return asked
    .flatMap((entry) => samplesOf(entry, others))
    .map((sample) => ({
      ...sample,
      fqdn: question.fqdn,
      processName: question.processName ?? sample.processName,
      windowsServiceName: question.windowsServiceName ?? sample.windowsServiceName
    }))
}
