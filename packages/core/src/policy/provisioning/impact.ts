import { Predicate } from "effect"
import type { Reference } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import type { Identity } from "../../evaluator/decisions/Identity.js"
import { compilePolicy, type Policy } from "../../evaluator/decisions/Policy.js"
import { anchoring } from "../../evaluator/decisions/RuleIndex.js"
import { boundaryKind } from "../../records/boundaries.js"
import { type Kind, referenceKey, type Stored } from "../../records/catalog/Kind.js"
import type { Table } from "../../records/catalog/Table.js"
import type { View } from "../../records/catalog/View.js"
import type { Occupant } from "../../records/container-addresses.js"
import { type ContainerWorkload, containerWorkloadKind } from "../../records/containers.js"
import { firewallSettingsKind } from "../../records/firewall-settings.js"
import { type LabelId, labelKind } from "../../records/labels.js"
import { type RuleSet, ruleSetKind } from "../../records/rule-sets.js"
import { secureConnectGatewayKind } from "../../records/secure-connect.js"
import { virtualServiceKind } from "../../records/virtual-services.js"
import { type Workload, workloadKind } from "../../records/workloads.js"
import type { Change } from "./changes.js"
import { dependenciesOf, referenceTo } from "./dependencies.js"

interface Impact {
  /** The workloads that are a party to an affected ruleset or boundary, before the changes or after them. */
  readonly workloads: ReadonlyArray<Workload>
  readonly containerWorkloads: ReadonlyArray<ContainerWorkload>
  readonly virtualServerCount: number
  /** The firewall settings change, which reaches every workload. */
  readonly everyWorkload: boolean
}

/** The org as it would be with these changes provisioned, and no others. */
export function* withChanges(view: View, changes: ReadonlyArray<Change>): Paced<View> {
  let supposed = view.provisioned
  for (const { kind, draft, updateType } of changes) {
    const records = supposed.table(kind)
    const table = records.with([[draft.id, updateType === "delete" ? null : records.rowFor(kind.settled(draft))]])
    supposed = supposed.supposing(kind, table).supposing(kind.active, table)
    yield
  }
  return supposed
}

/** The changed objects, and the policy objects that refer to them at any remove. */
const affectedBy = (view: View, changes: ReadonlyArray<Change>): ReadonlyMap<string, Reference> => {
  const affected = new Map(changes.map(referenceTo).map((reference) => [referenceKey(reference), reference]))
  for (const target of affected.values()) {
    for (const { kind, record } of view.holders(target)) {
      const holder = { kind: kind.name.replace(/^active_/, ""), id: record.id }
      if (!affected.has(referenceKey(holder))) affected.set(referenceKey(holder), holder)
    }
  }
  return affected
}

const selectsVirtualServices = ({ rules }: RuleSet): boolean =>
  rules.some(({ resolveLabelsAs: { providers, consumers } }) =>
    [...providers, ...consumers].includes("virtual_services")
  )

const usesGateways = ({ rules }: RuleSet): boolean => rules.some(({ secConnect }) => secConnect)

const affectedPolicy = (view: View, changes: ReadonlyArray<Change>): Paced<Policy> => {
  const affected = [...affectedBy(view, changes).values()]
  const idsOf = (kind: { readonly name: string }): Set<Reference["id"]> =>
    new Set(affected.filter((reference) => reference.kind === kind.name).map(({ id }) => id))
  const [ruleSets, boundaries, virtualServices] = [idsOf(ruleSetKind), idsOf(boundaryKind), idsOf(virtualServiceKind)]
  const hasGateway = idsOf(secureConnectGatewayKind).size > 0
  const isAffected = (ruleSet: RuleSet): boolean =>
    ruleSets.has(ruleSet.id) ||
    (hasGateway && usesGateways(ruleSet)) ||
    (virtualServices.size > 0 && selectsVirtualServices(ruleSet))
  return compilePolicy(view, {
    ruleSets: view.table(ruleSetKind).allLive().filter(isAffected),
    boundaries: view
      .table(boundaryKind)
      .allLive()
      .filter(({ id }) => boundaries.has(id))
  })
}

/** Every record that may be a party to the rules. The indexes find them, unless a side can select any record. */
const candidatesFor = <A extends Stored>(table: Table<A>, rules: ReadonlyArray<CompiledRule>): Array<A> => {
  const keyOf = (id: LabelId): string => referenceKey({ kind: labelKind.name, id })
  const found = new Set<A | undefined>()
  const anchorOf = anchoring((label) => table.count(keyOf(label)))
  const anchors = new Set<ReadonlyArray<LabelId>>()
  for (const rule of rules) {
    for (const role of ["providers", "consumers"] as const) {
      const anchor = anchorOf(rule, role)
      if (anchor === undefined || rule[role].virtualServices.size > 0) return table.allLive()
      anchors.add(anchor)
      for (const id of rule[role].workloads) found.add(table.live(id))
    }
  }
  for (const label of new Set([...anchors].flat())) for (const record of table.find(keyOf(label))) found.add(record)
  return [...found].filter(Predicate.isNotUndefined)
}

/**
 * Whom provisioning the changes would reach, together with those that they depend on and cannot go live without.
 * A changed ruleset counts whole, so this is an upper bound.
 */
export function* impactOf(view: View, chosen: ReadonlyArray<Change>): Paced<Impact> {
  const changes = [...chosen, ...dependenciesOf(view, "commit", chosen).map(({ needed }) => needed)]
  const everyWorkload = changes.some(({ kind }) => kind === firewallSettingsKind)
  const policies = [
    yield* affectedPolicy(view.provisioned, changes),
    yield* affectedPolicy(yield* withChanges(view, changes), changes)
  ]
  const rules = policies.flatMap((policy) => policy.rules)
  const isParty = (identity: Identity): boolean =>
    identity.membershipsOn("providers").length > 0 || identity.membershipsOn("consumers").length > 0
  function* parties<A extends Occupant>(kind: Kind<A>): Paced<Array<A>> {
    if (everyWorkload) return view.table(kind).allLive()
    const found: Array<A> = []
    for (const record of candidatesFor(view.table(kind), rules)) {
      if (policies.some((policy) => isParty(policy.identityOf(view, record)))) found.push(record)
      yield
    }
    return found
  }
  const servers = rules.flatMap(({ providers }) => providers.virtualServers)
  return {
    workloads: yield* parties(workloadKind),
    containerWorkloads: yield* parties(containerWorkloadKind),
    virtualServerCount: new Set(servers.map(({ id }) => id)).size,
    everyWorkload
  }
}
