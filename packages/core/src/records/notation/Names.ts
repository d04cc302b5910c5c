/** The two directions between names and ids: `Names` is for reading the notation, and a `Namer` for writing it. */
import { derived } from "../../base/runtime/derived.js"
import { atOnce, type Paced } from "../../base/runtime/pacing.js"
import type { Id } from "../../base/schema/ids.js"
import { quoted } from "../../base/yaml/write.js"
import type { Kind, Stored } from "../catalog/Kind.js"
import type { Table } from "../catalog/Table.js"
import type { View } from "../catalog/View.js"
import { anyIpList, type IpListId, ipListKind } from "../ip-lists.js"
import { type LabelGroupId, labelGroupKind } from "../label-groups.js"
import { type LabelId, labelKind } from "../labels.js"
import { type Network, networkKind } from "../orgs.js"
import { type SecurityPrincipal, securityPrincipalKind } from "../security-principals.js"
import { protocols, type ServiceId, serviceKind } from "../services.js"
import {
  type DiscoveredVirtualServerId,
  type DiscoveredVirtualServerInput,
  discoveredVirtualServerKind,
  type VirtualServerId,
  virtualServerKind
} from "../virtual-servers.js"
import { type VirtualServiceId, virtualServiceKind } from "../virtual-services.js"
import { type Workload, type WorkloadId, workloadKind } from "../workloads.js"
import { mistake } from "./mistakes.js"

/** The ids of one kind of record, by name. */
export class Register<I> extends Map<string, I> {
  private readonly repeated = new Set<string>()

  constructor(
    private readonly noun: string,
    entries: Iterable<readonly [string, I]> = []
  ) {
    super()
    for (const [name, id] of entries) this.add(name, id)
  }

  /** A name that is added twice stands for nothing. */
  add(name: string, id: I): void {
    if (this.has(name)) this.repeated.add(name)
    else this.set(name, id)
  }

  isRepeated(name: string): boolean {
    return this.repeated.has(name)
  }

  readonly find = (name: string): I => {
    const id = this.get(name)
    if (id === undefined) throw mistake(`names the ${this.noun} ${quoted(name)}, which does not exist`)
    if (this.isRepeated(name)) throw mistake(`names the ${this.noun} ${quoted(name)}, but several have that name`)
    return id
  }
}

type Finder<I> = Pick<Register<I>, "find" | "get">

/** Finds what a name stands for. */
export interface Names {
  /** By `key=value`. */
  readonly label: Finder<LabelId>
  readonly labelGroup: Finder<LabelGroupId>
  readonly workload: Finder<WorkloadId>
  readonly service: Finder<ServiceId>
  readonly ipList: Finder<IpListId>
  readonly virtualService: Finder<VirtualServiceId>
  readonly virtualServer: Finder<VirtualServerId>
  /** By SID. */
  readonly userGroup: Finder<SecurityPrincipal["id"]>
  readonly network: Finder<Network["id"]>
  readonly keyOfGroup: (id: LabelGroupId) => string | undefined
}

export const namedKinds = {
  workload: workloadKind,
  service: serviceKind,
  ipList: ipListKind,
  virtualService: virtualServiceKind,
  virtualServer: virtualServerKind,
  network: networkKind
} as const
export type NamedKind = keyof typeof namedKinds

/** Gives the names of what a policy object refers to. */
export interface Namer {
  readonly label: (id: LabelId) => { readonly key: string; readonly value: string }
  readonly labelGroup: (id: LabelGroupId) => { readonly key: string; readonly name: string }
  readonly name: (kind: NamedKind, id: Id) => string
  readonly listener: (id: DiscoveredVirtualServerId) => DiscoveredVirtualServerInput | undefined
}

export const workloadName = ({ id, name, hostname }: Pick<Workload, "id" | "name" | "hostname">): string =>
  name || hostname || id

const registerOf = <A extends Stored>(noun: string, nameOf: (record: A) => string) => {
  const known = derived((_table: Table<A>): { register?: Register<A["id"]> } => ({}))
  return function* (table: Table<A>): Paced<Register<A["id"]>> {
    const kept = known(table)
    if (kept.register !== undefined) return kept.register
    const register = new Register<A["id"]>(noun)
    for (const record of table.values())
      yield void (record.deletedAt === null && register.add(nameOf(record), record.id))
    return (kept.register = register)
  }
}

const byName = <A extends Stored & { readonly name: string }>(noun: string, _kind: Kind<A>) =>
  registerOf<A>(noun, ({ name }) => name)

const registers = {
  label: registerOf("label", ({ key, value }: Stored<LabelId> & { key: string; value: string }) => `${key}=${value}`),
  labelGroup: byName("label group", labelGroupKind),
  workload: registerOf<Workload>("workload", workloadName),
  service: byName("service", serviceKind),
  ipList: byName("IP list", ipListKind),
  virtualService: byName("virtual service", virtualServiceKind),
  virtualServer: byName("virtual server", virtualServerKind),
  userGroup: registerOf<SecurityPrincipal>("user group", ({ sid }) => sid),
  network: byName("network", networkKind)
}

/** Lists the workloads by name in slices, so that `namesIn` finds that done. */
export const prepareWorkloadNames = (view: View): Paced<unknown> => registers.workload(view.table(workloadKind))

/** The names of one view. Each kind is listed when it is first asked for. */
export const namesIn = (view: View): Names => {
  const finder = <A extends Stored>(kind: Kind<A>, list: (table: Table<A>) => Paced<Register<A["id"]>>) => ({
    find: (name: string): A["id"] => atOnce(list(view.table(kind))).find(name),
    get: (name: string): A["id"] | undefined => atOnce(list(view.table(kind))).get(name)
  })
  return {
    label: finder(labelKind, registers.label),
    labelGroup: finder(labelGroupKind, registers.labelGroup),
    workload: finder(workloadKind, registers.workload),
    service: finder(serviceKind, registers.service),
    ipList: finder(ipListKind, registers.ipList),
    virtualService: finder(virtualServiceKind, registers.virtualService),
    virtualServer: finder(virtualServerKind, registers.virtualServer),
    userGroup: finder(securityPrincipalKind, registers.userGroup),
    network: finder(networkKind, registers.network),
    keyOfGroup: (id) => view.table(labelGroupKind).get(id)?.key
  }
}

/** What `ipList:any` is short for, unless the org has a list of that very name. */
export const anyName = "any"

export const outsideScope = "(outside your scope)"

const gone = "(deleted)"

/**
 * Names things as one view has them. It is for showing policy: where two things have one name, both get it. `mayName`
 * keeps from a caller the names of what they may not read.
 */
export const namerOf = (view: View, mayName: (kind: NamedKind, record: Stored) => boolean = () => true): Namer => ({
  label: (id) => view.table(labelKind).get(id) ?? { key: "label", value: gone },
  labelGroup: (id) => view.table(labelGroupKind).get(id) ?? { key: "label", name: gone },
  listener: (id) => view.table(discoveredVirtualServerKind).get(id),
  name: (kind, id) => {
    if (kind === "ipList" && id === anyIpList && namesIn(view).ipList.get(anyName) === undefined) return anyName
    const record = view
      .table<Stored & { readonly name: string | null; readonly hostname?: string | null }>(namedKinds[kind])
      .get(id)
    if (record === undefined) return gone
    return mayName(kind, record) ? record.name || record.hostname || String(id) : outsideScope
  }
})

/** Writes ids in the place of names. Two objects say the same if they are written alike with it, whatever was renamed. */
export const byId: Namer = {
  label: (id) => ({ key: "label", value: String(id) }),
  labelGroup: (id) => ({ key: "label", name: id }),
  listener: (id) => ({ name: id, vipPort: { vip: id, port: 0, protocol: protocols.tcp } }),
  name: (_kind, id) => String(id)
}
