/**
 * Writes a rule's ports as existing services where those say the same.
 *
 * A service may hold a little more than was seen: the same port of the other of TCP and UDP, every type of ICMP, or a range
 * up to twice as wide as a dynamic one.
 */
import { ensure } from "../../base/runtime/ensure.js"
import { type Entry, entriesOf } from "../../evaluator/meaning/traffic.js"
import type { View } from "../../records/catalog/View.js"
import { formatPorts } from "../../records/service-notation.js"
import { hasPorts, isIcmp, type ServiceId, serviceKind } from "../../records/services.js"
import type { Ports } from "../connections/Connection.js"
import { entriesOfPorts, portsKey } from "./parties.js"

/** An existing service, TCP or UDP ports in place, or other traffic for which a service is to be made. */
export type ServiceChoice =
  | { readonly id: ServiceId; readonly name: string; readonly entries: ReadonlyArray<Entry> }
  | { readonly id: null; readonly name: string | null; readonly entries: ReadonlyArray<Entry>; readonly ports: Ports }

export const sizeOfEntries = (entries: ReadonlyArray<Entry>): number =>
  entries.reduce((sum, { ports }) => sum + (ports === null ? 1 : ports.last - ports.first + 1), 0)

const holds = (entry: Entry, { proto, port, toPort, icmpType }: Ports): boolean =>
  entry.proto === proto &&
  entry.icmpCode === null &&
  (entry.icmpType === null || entry.icmpType === icmpType) &&
  (port === null || (entry.ports !== null && entry.ports.first <= port && (toPort ?? port) <= entry.ports.last))

const isCalledFor = (entry: Entry, wanted: ReadonlyArray<Ports>): boolean => {
  if (!hasPorts(entry.proto)) {
    return wanted.some(
      (ports) => holds(entry, ports) || (isIcmp(entry.proto) && isIcmp(ports.proto) && entry.icmpType === null)
    )
  }
  const twins = wanted.filter((ports) => hasPorts(ports.proto) && holds({ ...entry, proto: ports.proto }, ports))
  const hasRange = twins.some(({ toPort }) => toPort !== null)
  return twins.length > 0 && sizeOfEntries([entry]) <= (hasRange ? 2 : 1) * sizeOfEntries(entriesOfPorts(twins))
}

type Existing = Extract<ServiceChoice, { readonly id: ServiceId }>

export class ServicePicker {
  private readonly services: ReadonlyArray<Existing>
  private readonly known = new Map<string, ReadonlyArray<ServiceChoice>>()

  constructor(view: View) {
    this.services = view
      .table(serviceKind)
      .allLive()
      .filter((each) => each.servicePorts.length > 0)
      .filter((each) => each.windowsServices.length + each.windowsEgressServices.length === 0)
      .map(({ id, name }) => ({ id, name, entries: entriesOf(view, [id]) }))
  }

  /** With `isExact`, only services that hold nothing more are used. */
  pick(wanted: ReadonlyArray<Ports>, isExact: boolean): ReadonlyArray<ServiceChoice> {
    return ensure(this.known, `${isExact} ${portsKey(wanted)}`, () => {
      const isWanted = (entry: Entry): boolean =>
        isExact
          ? entriesOfPorts(wanted).some((own) => JSON.stringify(own) === JSON.stringify(entry))
          : isCalledFor(entry, wanted)
      const heldBy = ({ entries }: Existing, all: ReadonlyArray<Ports>): Array<Ports> =>
        all.filter((ports) => entries.some((entry) => holds(entry, ports)))
      const breadthOf = ({ entries }: Existing): number =>
        sizeOfEntries(entries) + entries.filter(({ proto, icmpType }) => isIcmp(proto) && icmpType === null).length
      const fitting = this.services
        .filter(({ entries }) => entries.every(isWanted))
        .sort(
          (a, b) => heldBy(b, wanted).length - heldBy(a, wanted).length || breadthOf(a) - breadthOf(b) || a.id - b.id
        )
      const chosen: Array<ServiceChoice> = []
      let rest = wanted
      for (const service of fitting) {
        const held = heldBy(service, rest)
        if (held.length > 0) chosen.push(service)
        rest = rest.filter((ports) => !held.includes(ports))
      }
      const inPlace = rest.map((ports) => ({
        id: null,
        name: hasPorts(ports.proto) ? null : isIcmp(ports.proto) ? formatPorts(ports) : `protocol ${ports.proto}`,
        entries: entriesOfPorts([ports]),
        ports
      }))
      return [...chosen, ...inPlace]
    })
  }
}
