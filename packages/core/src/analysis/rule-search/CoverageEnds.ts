import { Either, Schema } from "effect"
import { type Address, parseAddress } from "../../base/addresses/address.js"
import type { AddressSet } from "../../base/addresses/AddressSet.js"
import { type OrRefusal, UnknownReference } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Id } from "../../base/schema/ids.js"
import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import { distinctEnds } from "../../evaluator/decisions/questions.js"
import { checkOnePerKey } from "../../inventory/labels/rules.js"
import { blankStamps } from "../../records/catalog/blank-stamps.js"
import type { Kind, Stored } from "../../records/catalog/Kind.js"
import { Table } from "../../records/catalog/Table.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { anyIpList, type IpList, ipListKind } from "../../records/ip-lists.js"
import { addressesOf } from "../../records/ip-ranges.js"
import { type LabelId, labelKind } from "../../records/labels.js"
import { vipPortOf, virtualServerKind } from "../../records/virtual-servers.js"
import {
  ServiceBinding,
  serviceBindingKind,
  type VirtualService,
  virtualServiceKind
} from "../../records/virtual-services.js"
import { Workload, workloadKind } from "../../records/workloads.js"
import type { CoverageEnd, CoverageService } from "./model.js"

/** An end of a connection, with the name by which it was looked up. */
export type Probe = End & { readonly fqdn?: string }

export interface Asked {
  /** A rule covers the end when it matches every probe of one of these lists. No list is empty. */
  readonly ways: (osType: CoverageService["osType"]) => ReadonlyArray<ReadonlyArray<Probe>>
  /** The labels by which the end may lie in a caller's scope. */
  readonly labels: ReadonlyArray<LabelId>
}

// No stored record has this id, since theirs are of version 4.
const unstored = { id: "00000000-0000-0000-0000-000000000000", ...blankStamps }

/** More labels never take a workload out of a rule, so what matches a host with only some matches all that have them. */
const standIn = Schema.decodeUnknownSync(Workload)({ ...unstored, agent: null, addresses: [] })

const plain = (address: Address | null): End => ({
  workload: null,
  identity: null,
  address,
  mode: null,
  isOffline: false
})

/** Every service of a request asks for the ways again, so they are made once for each system. */
const asked = (labels: Asked["labels"], ways: Asked["ways"]): Asked => {
  const known = new Map<CoverageService["osType"], ReturnType<Asked["ways"]>>()
  return { labels, ways: (osType) => ensure(known, osType, () => ways(osType).filter((probes) => probes.length > 0)) }
}

/** Addresses that stand for a whole list: its first, and for each side of a rule one that the side leaves out. */
const probesFor = ({ rules, addressSets }: Evaluator["policy"], list: IpList): ReadonlyArray<Probe> => {
  const whole = addressesOf(list)
  const numbers = new Map(addressSets.filter((set) => set.overlaps(whole)).map((set, number) => [set, number]))
  const sides = new Map<string, ReadonlyArray<AddressSet>>([["", []]])
  for (const { remotes } of rules.flatMap(({ providers, consumers }) => [providers, consumers])) {
    const sets = remotes.map(({ addresses }) => addresses).filter((set) => numbers.has(set))
    sides.set(sets.map((set) => numbers.get(set)).join(), sets)
  }
  const addresses = [...sides.values()].flatMap(
    (sets) => sets.reduce((left, set) => left.without(set), whole).ranges[0]?.first ?? []
  )
  return addresses.length > 0
    ? [...new Set(addresses)].map(plain)
    : list.fqdns.map(({ fqdn }) => ({ ...plain(null), fqdn }))
}

/** Turns the ends of coverage requests into ends of connections, which the evaluator can match. */
export class CoverageEnds {
  private readonly probesOf = derived((list: IpList) => probesFor(this.evaluator.policy, list))

  constructor(private readonly evaluator: Evaluator) {}

  of(end: CoverageEnd, resolveAs: ReadonlyArray<"workloads" | "virtual_services">): OrRefusal<Asked> {
    if (end.workload !== undefined) {
      const { workload: id } = end
      const { evaluator } = this
      const workload = evaluator.view.table(workloadKind).live(id)
      if (workload === undefined) return Either.left(new UnknownReference({ kind: workloadKind.name, id }))
      const ends = distinctEnds(evaluator, evaluator.endsOf(id))
      return Either.right(
        asked(workload.labels, (osId) =>
          ends.map((at) => [osId === undefined ? at : evaluator.endAt({ ...workload, osId }, at.address)])
        )
      )
    }
    if (end.containerWorkload !== undefined) {
      return Either.map(this.find(containerWorkloadKind, end.containerWorkload), ({ id, labels }) =>
        // Policy takes no pod for a Windows host, whatever the request supposes.
        asked(labels, () => this.evaluator.endsOfContainer(id).map((at) => [at]))
      )
    }
    if (end.virtualService !== undefined) {
      return Either.map(this.find(virtualServiceKind, end.virtualService), (service) =>
        asked(service.labels, (osType) => [[this.hostOf(service, osType)]])
      )
    }
    if (end.virtualServer !== undefined) {
      return Either.map(this.find(virtualServerKind, end.virtualServer), (server) => {
        const address = parseAddress(vipPortOf(this.evaluator.view, server)?.vip ?? "")
        return asked(server.labels, () => (address === undefined ? [] : [[plain(address)]]))
      })
    }
    if (end.ipList !== undefined || end.actors === "all") {
      return Either.map(this.find(ipListKind, end.ipList ?? anyIpList), (list) =>
        asked([], () => [this.probesOf(list)])
      )
    }
    const { labels = [] } = end
    const { view } = this.evaluator
    return Either.gen(this, function* () {
      for (const id of labels) yield* this.find(labelKind, id)
      yield* checkOnePerKey(view, labels)
      const services = (resolveAs.includes("virtual_services") ? view.table(virtualServiceKind).allLive() : []).filter(
        (service) => labels.every((label) => service.labels.includes(label))
      )
      return asked(labels, (osType) => [
        resolveAs.includes("workloads")
          ? [this.evaluator.endAt({ ...standIn, labels, osId: osType ?? null }, null)]
          : [],
        services.map((service) => this.hostOf(service, osType))
      ])
    })
  }

  private find<A extends Stored>(kind: Kind<A>, id: Id): OrRefusal<A> {
    const record = this.evaluator.view.table(kind).get(id)
    return Either.fromNullable(record, () => new UnknownReference({ kind: kind.name, id }))
  }

  /** A host that has no labels of its own and runs the virtual service. */
  private hostOf({ id }: VirtualService, osType: CoverageService["osType"]): End {
    const { view, policy } = this.evaluator
    const binding = Schema.decodeUnknownSync(ServiceBinding)({ ...unstored, virtualService: id, workload: standIn.id })
    const bindings = Table.empty(serviceBindingKind).with([[binding.id, { ordinal: 1, record: binding }]])
    const workload = { ...standIn, osId: osType ?? null }
    return {
      ...plain(null),
      workload,
      identity: policy.identityOf(view.supposing(serviceBindingKind, bindings), workload)
    }
  }
}
