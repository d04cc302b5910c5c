// A question may name its destination by a domain name alone. The server does not look the name up, since the source may
// get other answers. It judges a public address that no IP list singles out, and says where the address would matter.
import { parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { judgeAll, pairsOf, routable } from "../../evaluator/decisions/answers.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import type { Question } from "../../evaluator/decisions/questions.js"
import { type Entry, fitsPacket } from "../../evaluator/meaning/traffic.js"

export const isByNameAlone = ({ destination, fqdn }: Question): boolean =>
  fqdn !== undefined && (destination.workload ?? destination.containerWorkload ?? destination.address) === undefined

const plainEnd = (address: End["address"]): End => ({
  workload: null,
  identity: null,
  address,
  mode: null,
  isOffline: false
})

const candidates = [
  ["192.0.2.201", "198.51.100.201", "203.0.113.201"],
  ["2001:db8::201", "2001:db8:ffff::201", "3fff::201"]
].map((family) => family.flatMap((text) => parseAddress(text) ?? []))

/** One end for each family. */
export const standInsFor = ({ zoneOf }: Evaluator): Array<End> =>
  candidates.map((family) => plainEnd(family.toSorted((a, b) => zoneOf(a).sets.size - zoneOf(b).sets.size)[0] ?? null))

/** A rule on addresses under which the source would give another verdict, if the name led to one of them. */
export const ruleOnAddresses = (
  evaluator: Evaluator,
  { source, traffic, outbound }: Judgement,
  asked: ReadonlyArray<Entry>
): CompiledRule | undefined =>
  source.identity?.routes.candidates(traffic, []).find(({ remote: { addresses }, entry }) => {
    if (!fitsPacket(entry, traffic) || AddressSet.everywhere.without(addresses).ranges.length === 0) return false
    const ends = [addresses.ranges.at(0), addresses.ranges.at(-1)].flatMap((range) =>
      range ? plainEnd(range.first) : []
    )
    return routable(pairsOf([source], ends)).some(
      (pair) => judgeAll(evaluator, [pair], asked, traffic).outbound !== outbound
    )
  })?.rule
