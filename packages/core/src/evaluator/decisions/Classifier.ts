import type { Reference } from "../../base/errors.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { Capability } from "../../records/agents.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { isPod, type Occupant } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { type LabelId, labelKind } from "../../records/labels.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { isWindows, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { lackedBy } from "../meaning/capabilities.js"
import { labelSetOf } from "../meaning/selectors.js"
import type { CompiledRule } from "./compile.js"
import type { Traits } from "./Identity.js"

const bindingsOf = (view: View, holder: Reference): Traits["bindings"] => {
  const table = view.table(serviceBindingKind)
  const bound = table.size === 0 ? [] : [...table.find(referenceKey(holder))]
  return bound.map(({ virtualService, portOverrides }) => ({ virtualService, portOverrides }))
}

const nothingLacked: Traits["lacks"] = { providers: [], consumers: [] }

const keyOf = (view: View, label: LabelId): string => view.table(labelKind).get(label)?.key ?? ""

const ascending = (a: number, b: number): number => a - b

const inOneOnly = <A>(a: ReadonlySet<A>, b: ReadonlySet<A>): Array<A> =>
  [...a, ...b].filter((item) => a.has(item) !== b.has(item))

/**
 * Reduces a workload to what some rules can tell of it. To every rule, a label that none tests is as good as none, so a
 * label for each rack or each host does not multiply the identities. It holds on to no rule.
 */
export class Classifier {
  /** Every capability that some rule needs. */
  readonly needs: ReadonlyArray<Capability>
  private readonly named: ReadonlySet<WorkloadId>
  private readonly included = new Set<LabelId>()
  /** The keys of which some selector admits any label that it does not exclude. */
  private readonly openKeys = new Set<string>()

  constructor(rules: ReadonlyArray<CompiledRule>) {
    const sides = new Set(rules.flatMap(({ providers, consumers }) => [providers, consumers]))
    const selectors = new Set([...new Set(rules.map(({ scopes }) => scopes))].flat())
    for (const { selector } of sides) selectors.add(selector ?? [])
    const sets = new Set<ReadonlySet<LabelId>>()
    for (const selector of selectors) {
      for (const { key, included } of selector) {
        if (included === null) this.openKeys.add(key)
        else sets.add(included)
      }
    }
    for (const labels of sets) for (const label of labels) this.included.add(label)
    this.named = new Set([...sides].flatMap(({ workloads }) => [...workloads]))
    const needs = new Set(rules.flatMap(({ demands }) => demands?.needs ?? []))
    if ([...sides].some(({ remotes }) => remotes.some(({ fqdns }) => fqdns.length > 0))) needs.add("fqdns")
    this.needs = [...needs]
  }

  /** Occupants have the same `name` exactly when they have the same traits. Rules know a pod by its labels and bindings. */
  classify(view: View, occupant: Occupant, asIfCapable = false): { readonly name: string; traits(): Traits } {
    const lacks = this.needs.length === 0 || asIfCapable ? nothingLacked : this.lackedBy(occupant)
    const workload = isPod(occupant) ? null : occupant
    const bindings = bindingsOf(view, { kind: (workload ? workloadKind : containerWorkloadKind).name, id: occupant.id })
    const namedAs = workload !== null && this.named.has(workload.id) ? workload.id : null
    const onWindows = workload !== null && isWindows(workload)
    const labels = occupant.labels.filter((id) => this.included.has(id) || this.hasOpenKey(view, id)).sort(ascending)
    const rest = `${bindings.length > 0 ? JSON.stringify(bindings) : ""}${lacks === nothingLacked ? "" : JSON.stringify(lacks)}`
    return {
      name: `${this.nameOf(view, labels)}|${namedAs}|${onWindows}|${rest}`,
      traits: () => ({ labels: labelSetOf(view, labels), namedAs, isWindows: onWindows, bindings, lacks })
    }
  }

  /** The occupants to which another classifier may give another name, some perhaps twice. Null is all. */
  namedOtherwiseBy(other: Classifier, view: View): Array<Iterable<Occupant>> | null {
    if (!sameData(this.needs, other.needs) || inOneOnly(this.openKeys, other.openKeys).length > 0) return null
    const [workloads, pods] = [view.table(workloadKind), view.table(containerWorkloadKind)]
    const keys = inOneOnly(this.included, other.included).map((id) => referenceKey({ kind: labelKind.name, id }))
    return [
      inOneOnly(this.named, other.named).flatMap((id) => workloads.live(id) ?? []),
      ...keys.flatMap((key) => [workloads.find(key), pods.find(key)])
    ]
  }

  /**
   * Forks of one store share a policy, and each may have given the same id to a new label of another key, so the id
   * alone will do only for a label that some rule includes.
   */
  private nameOf(view: View, labels: ReadonlyArray<LabelId>): string {
    if (this.openKeys.size === 0) return labels.join()
    return labels.map((id) => (this.included.has(id) ? id : JSON.stringify([id, keyOf(view, id)]))).join()
  }

  private hasOpenKey(view: View, label: LabelId): boolean {
    return this.openKeys.size > 0 && this.openKeys.has(keyOf(view, label))
  }

  private lackedBy(occupant: Occupant): Traits["lacks"] {
    const providers = lackedBy(occupant, this.needs, "providers")
    const consumers = lackedBy(occupant, this.needs, "consumers")
    return providers.length + consumers.length === 0 ? nothingLacked : { providers, consumers }
  }
}
