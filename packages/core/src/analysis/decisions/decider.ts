import { Either } from "effect"
import { InvalidInput } from "../../base/errors.js"
import { Numbering } from "../../evaluator/classes/Numbering.js"
import { bestWay, pairsOf } from "../../evaluator/decisions/answers.js"
import type { Decision, Evaluator } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import { distinctEnds, endsOf, type Party } from "../../evaluator/decisions/questions.js"
import { Shortcut } from "../../evaluator/decisions/Shortcut.js"
import type { Traffic } from "../../evaluator/meaning/traffic.js"

/** Decides one connection without leaving synchronous code. It throws if an end is unknown or any input malformed. */
export type Decide = (source: Party, destination: Party, traffic: Traffic) => Decision

const checkField = (name: string, value: number, max: number): void => {
  if (Number.isInteger(value) && value >= 0 && value <= max) return
  throw new InvalidInput({ path: [name], reason: `must be an integer from 0 to ${max}` })
}

/** A schema would cost more than the decision does. */
const checkPacket = ({ proto, port = 0, icmpType = 0, icmpCode = 0 }: Traffic): void => {
  checkField("proto", proto, 255)
  checkField("port", port, 65_535)
  checkField("icmpType", icmpType, 255)
  checkField("icmpCode", icmpCode, 255)
}

/** What the evaluator gives is the engine's own, and a judgement also holds the records that led to it. */
const copyOf = ({ decision, boundary, outbound, inbound }: Decision): Decision => ({
  decision,
  boundary,
  outbound,
  inbound
})

export const decider = (evaluator: Evaluator): Decide => {
  const shortcut = new Shortcut(evaluator)
  // The ends that have been asked about, by number. A plain object interns its keys, which makes a lookup by text quicker
  // than a `Map` does.
  const byWorkload: Record<string, number> = Object.create(null)
  const byAddress: Record<string, number> = Object.create(null)
  const [ends, handles, hosts] = [Array.of<End>(), Array.of<number>(), Array.of<number>()]
  const hostNumbers = new Numbering<string>()

  const keep = (end: End, host: string): number => {
    handles.push(shortcut.handleOf(end))
    hosts.push(hostNumbers.of(host))
    return ends.push(end) - 1
  }

  /** Most parties stand for one end. Only workloads are kept, so strangers' addresses cannot make the maps grow. */
  const endsFor = (role: "source" | "destination", party: Party): ReadonlyArray<End> => {
    const found = Either.getOrThrowWith(endsOf(evaluator, role, party), (error) => error)
    const [end] = found
    if (found.length > 1 || !end?.workload) return distinctEnds(evaluator, found)
    const { id, addresses } = end.workload
    if (party.address === undefined) byWorkload[id] = keep(end, id)
    else if (party.workload === undefined && addresses.some(({ address }) => address === party.address)) {
      byAddress[party.address] = keep(end, id)
    }
    return found
  }

  const known = ({ workload, containerWorkload, address }: Party): number | undefined => {
    if (containerWorkload !== undefined) return undefined
    if (workload === undefined) return address === undefined ? undefined : byAddress[address]
    return address === undefined ? byWorkload[workload] : undefined
  }

  const judge = (source: Party, destination: Party, traffic: Traffic): Decision => {
    const from = ends[known(source) ?? ends.length]
    const to = ends[known(destination) ?? ends.length]
    if (from !== undefined && to !== undefined) return evaluator.judge(from, to, traffic)
    const pairs = pairsOf(from ? [from] : endsFor("source", source), to ? [to] : endsFor("destination", destination))
    return bestWay(pairs, (from, to) => evaluator.judge(from, to, traffic))
  }

  return (source, destination, traffic) => {
    checkPacket(traffic)
    const from = known(source)
    const to = known(destination)
    const isKnownPair = from !== undefined && to !== undefined && hosts[from] !== hosts[to]
    const quick = isKnownPair ? shortcut.decide(handles[from], handles[to], traffic) : undefined
    return copyOf(quick ?? judge(source, destination, traffic))
  }
}
