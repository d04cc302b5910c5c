import { type Address, familyOf, parseAddress } from "../addresses/address.js"
import { AddressSet } from "../addresses/AddressSet.js"
import type { Evaluator } from "../decisions/Evaluator.js"
import type { Identity } from "../decisions/Identity.js"
import type { End } from "../decisions/matching.js"
import type { Paced } from "../runtime/paced.js"
import type { ServerFacts } from "../runtime/ServerIdentity.js"
import type { Workload } from "../workloads/model.js"
import { zoning } from "./zones.js"

/** A workload as policy sees it. Two hosts of one identity and one `state` fare alike in every connection. */
export interface Host {
  readonly workload: Workload
  readonly identity: Identity
  /** One end for each class of its addresses. */
  readonly ends: ReadonlyArray<End>
  /** Its mode, whether it is offline, and the classes of its addresses. */
  readonly state: string
}

/** Numbers the classes of addresses that no rule tells apart. */
const addressClasses = ({ policy }: Evaluator, { endpoints }: ServerFacts): ((address: Address) => number) => {
  const zoneOf = zoning([...policy.addressSets, ...endpoints.map(({ address }) => AddressSet.ofBlocks([address]))])
  // One zone may hold addresses of both families, which cannot talk to each other.
  return (address) => zoneOf(address).number * 10 + familyOf(address)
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
