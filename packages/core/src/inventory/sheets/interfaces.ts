import { Either } from "effect"
import { type Address, familyOf, parseAddress } from "../../base/addresses/address.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import { limits } from "../../base/limits.js"
import { WorkloadInterface } from "../../records/workloads.js"
import { addressCellOf, addressesIn, isSubnet, type WrittenAddress } from "./address-cells.js"
import { problemAt, type RowProblem } from "./model.js"
import type { HostRow } from "./rows.js"
import { cleaned } from "./text.js"

type Interfaces = ReadonlyArray<WorkloadInterface>

const addressOf = ({ address }: WorkloadInterface): Address | undefined => parseAddress(address ?? "")

const blank = WorkloadInterface.make({ name: "eth0" })

interface Given {
  readonly addresses: Map<Address, WrittenAddress>
  /** The families whose other addresses the workload is to lose. */
  readonly replaced: Set<4 | 6>
}

const givenBy = (rows: ReadonlyArray<HostRow>, held: ReadonlySet<unknown>): Either.Either<Given, RowProblem> => {
  const given: Given = { addresses: new Map(), replaced: new Set() }
  for (const row of rows) {
    const refuse = (reason: string) => Either.left(problemAt(row, "invalid_value", reason))
    for (const { text, covers } of row.addressCells) {
      const written = addressesIn(text)
      if (Either.isLeft(written)) return refuse(written.left)
      for (const one of written.right) {
        const { address } = one
        if (isSubnet(one) && !held.has(address))
          return refuse(`${one.text}/${one.prefix} is a subnet, and no host's address`)
        const known = given.addresses.get(address)
        const name = known?.name ?? one.name ?? row.values.interface ?? null
        given.addresses.set(address, { ...one, name, prefix: known?.prefix ?? one.prefix })
        if (covers === "all") given.replaced.add(4).add(6)
        else if (covers !== "primary" || !held.has(address)) given.replaced.add(familyOf(address))
      }
      if (given.addresses.size > limits.workloadInterfaces)
        return refuse(`It has over ${limits.workloadInterfaces} addresses`)
    }
  }
  return Either.right(given)
}

/**
 * A workload's interfaces once it has the addresses of its rows. An address that it keeps also keeps whatever the rows
 * do not say of it, such as its prefix and its gateway.
 */
export const interfacesFrom = (
  rows: ReadonlyArray<HostRow>,
  current: Interfaces
): Either.Either<Interfaces, RowProblem> => {
  const cells = rows.flatMap(({ addressCells }) => addressCells)
  // Not every name that an interface may have can be read back, but a cell that nobody edited need not be.
  if (cells.length === 1 && cells[0]?.text === cleaned(addressCellOf(current))) return Either.right(current)
  const held = groupBy(current, addressOf)
  return Either.map(givenBy(rows, new Set(held.keys())), ({ addresses, replaced }) => {
    const kept = current.flatMap((entry) => {
      const address = addressOf(entry)
      if (address === undefined) return entry
      const written = addresses.get(address)
      if (written === undefined) return replaced.has(familyOf(address)) ? [] : entry
      if ((held.get(address)?.length ?? 0) > 1) return entry
      return { ...entry, name: written.name ?? entry.name, cidrBlock: written.prefix ?? entry.cidrBlock }
    })
    const added = [...addresses.values()]
      .filter(({ address }) => !held.has(address))
      .map(({ name, text, prefix }) => ({ ...blank, name: name ?? blank.name, address: text, cidrBlock: prefix }))
    return [...kept, ...added]
  })
}

/** Whether the second has an address that the first lacks. */
export const addsAddress = (before: Interfaces, after: Interfaces): boolean => {
  const held = new Set(before.map(addressOf))
  return after.some((entry) => !held.has(addressOf(entry)))
}
