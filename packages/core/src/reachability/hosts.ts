import { type Address, familyOf, parseAddress } from "../addresses/address.js"
import { AddressSet } from "../addresses/AddressSet.js"
import type { Evaluator } from "../decisions/Evaluator.js"
import type { Identity } from "../decisions/Identity.js"
import type { End } from "../decisions/matching.js"
import type { Paced } from "../runtime/paced.js"
import type { ServerFacts } from "../runtime/ServerIdentity.js"
import type { Workload } from "../workloads/model.js"
import { Numbering } from "./Numbering.js"

/** A workload as policy sees it. Two hosts of one identity and one `state` fare alike in every connection. */
export interface Host {
  readonly workload: Workload
  readonly identity: Identity
  /** One end for each class of its addresses. */
  readonly ends: ReadonlyArray<End>
  /** Its mode, whether it is offline, and the classes of its addresses. */
  readonly state: string
}

const ascending = (a: Address, b: Address): number => (a < b ? -1 : a > b ? 1 : 0)

/**
 * Numbers the classes of addresses that no rule tells apart. The sets' edges cut the address space into stretches, so
 * an address costs one search however many IP lists there are.
 */
const addressClasses = ({ policy }: Evaluator, { endpoints }: ServerFacts): ((address: Address) => number) => {
  const sets = [...policy.addressSets, ...endpoints.map(({ address }) => AddressSet.ofBlocks([address]))]
  const edges = sets.flatMap(({ ranges }) => ranges.flatMap(({ first, last }) => [first, last + 1n])).sort(ascending)
  const classes = new Numbering<string>()
  const byStretch = new Map<number, number>()
  return (address) => {
    let [low, high] = [0, edges.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((edges[middle] ?? address) <= address) low = middle + 1
      else high = middle
    }
    // One stretch may hold addresses of both families, which cannot talk to each other.
    const stretch = low * 10 + familyOf(address)
    const known = byStretch.get(stretch)
    if (known !== undefined) return known
    const number = classes.of(`${familyOf(address)}${sets.map((set) => Number(set.has(address))).join("")}`)
    byStretch.set(stretch, number)
    return number
  }
}

export type HostsOf = (workloads: Iterable<Workload>) => Paced<Array<Host>>

/** A function that reads workloads as hosts. Only hosts from one such function can be compared. */
export const hostReader = (evaluator: Evaluator, server: ServerFacts): HostsOf => {
  const classOf = addressClasses(evaluator, server)
  return function* (workloads) {
    const hosts: Array<Host> = []
    for (const workload of workloads) {
      const bare = evaluator.endAt(workload, null)
      const byClass = new Map<number, End>()
      for (const address of workload.addresses.flatMap((held) => parseAddress(held.address) ?? [])) {
        const number = classOf(address)
        if (!byClass.has(number)) byClass.set(number, { ...bare, address })
      }
      hosts.push({
        workload,
        identity: bare.identity ?? evaluator.policy.identityOf(evaluator.view, workload),
        ends: byClass.size === 0 ? [bare] : [...byClass.values()],
        state: `${bare.mode}|${bare.isOffline}|${[...byClass.keys()].sort().join()}`
      })
      if (hosts.length % 256 === 0) yield
    }
    return hosts
  }
}
