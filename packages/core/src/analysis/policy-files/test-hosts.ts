/** Makes the hosts of a test in a transaction that is never committed. */
import { Array as Arr, Either } from "effect"
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { quoted } from "../../base/yaml/write.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { Kind } from "../../records/catalog/Kind.js"
import { Table } from "../../records/catalog/Table.js"
import type { View } from "../../records/catalog/View.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { namesIn } from "../../records/notation/Names.js"
import { SecurityPrincipalId, securityPrincipalKind } from "../../records/security-principals.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { type Workload, workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { supposed } from "../preview/supposing.js"
import type { Hosts } from "./expectations.js"
import { findLabel, type InventoryNames } from "./file-names.js"
import { policyFileLimits, type Problem } from "./model.js"
import { problemAt, reasonFor } from "./problems.js"
import type { Source } from "./source.js"

export const labelsOfHosts = ({ hosts }: Source): Source["labels"] =>
  [...hosts.values()].flatMap(({ labels = {}, place }) =>
    Object.entries(labels).map(([key, value]) => ({ key, value, place }))
  )

export class TestHosts {
  readonly problems: Array<Problem> = []
  private readonly byName = new Map<string, Workload>()

  constructor(private readonly tx: Transaction) {}

  /** A test has no inventory, so whatever workload or user group a rule names is taken to exist. A plan checks those. */
  get inventory(): InventoryNames {
    const { tx } = this
    const userGroup = (sid: string): SecurityPrincipalId => {
      const id = SecurityPrincipalId.make(sid)
      tx.put(securityPrincipalKind, { ...tx.created(id), sid, name: sid, description: null })
      return id
    }
    const workload = (name: string): Workload["id"] => this.named(name).id
    return {
      network: namesIn(tx.view).network,
      userGroup: { find: userGroup, get: userGroup },
      workload: { find: workload, get: workload }
    }
  }

  private named(name: string): Workload {
    return ensure(this.byName, name, () => Either.getOrThrowWith(workloads.create(this.tx, { name }), (error) => error))
  }

  /** The active policy over the test hosts and no others. Their labels exist by now. */
  *world({ hosts: specs }: Source): Paced<{ readonly view: View; readonly hosts: Hosts }> {
    const { tx } = this
    const [hosts, holders] = [new Map<string, Workload>(), new Map<string, string>()]
    for (const [name, { labels = {}, address, os, place }] of specs) {
      const refuse = (reason: string): void =>
        void this.problems.push(problemAt(place, `the test host ${quoted(name)}`, { path: [], reason }))
      if (hosts.size >= policyFileLimits.testHosts)
        refuse(`is one more than the ${policyFileLimits.testHosts} that a test may have`)
      if (this.problems.length > 0) break
      // This block is set aside for tests of networks, so no real list is likely to name it.
      const addresses = Arr.ensure(address ?? `198.18.${(hosts.size + 1) >> 8}.${(hosts.size + 1) & 255}`)
      for (const text of addresses) {
        const parsed = parseAddress(text)
        const holder = parsed === undefined ? undefined : ensure(holders, formatAddress(parsed), () => name)
        if (holder !== name)
          refuse(holder ? `has the address of ${quoted(holder)}` : `has ${quoted(text)} where an address belongs`)
      }
      if (this.problems.length > 0) break
      const fields = {
        name,
        osId: os ?? null,
        labels: Object.entries(labels).flatMap(([key, value]) => findLabel(tx.view, { key, value })?.id ?? []),
        interfaces: addresses.map((text, index) => ({ name: `eth${index}`, address: text }))
      }
      const known = this.byName.get(name)
      const made = known ? workloads.update(tx, known.id, fields) : workloads.create(tx, fields)
      if (Either.isRight(made)) hosts.set(name, made.right)
      else refuse(reasonFor(tx, made.left))
      yield
    }
    const all = yield* supposed(tx, [[{ enforcementMode: "full", labels: [], removeKeys: [] }, [...hosts.values()]]])
    const rows = [...hosts.values()]
      .flatMap(({ id }) => all.table(workloadKind).row(id) ?? [])
      .sort((a, b) => a.ordinal - b.ordinal)
    const emptied = [containerWorkloadKind, serviceBindingKind].reduce(
      (view, kind: Kind) => view.supposing(kind, Table.empty(kind)),
      all
    )
    return { view: emptied.supposing(workloadKind, Table.of(workloadKind, rows)), hosts }
  }
}
