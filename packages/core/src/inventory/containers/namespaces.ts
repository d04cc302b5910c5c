import type { Paced } from "../../base/runtime/pacing.js"
import {
  type ClusterId,
  type ContainerProfile,
  ContainerProfileId,
  containerProfileKind
} from "../../records/containers.js"
import { changeOf, type BeforeAndAfter } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { ownedBy } from "./records.js"
import { liveTerms } from "./terms.js"

const store = (tx: Transaction, cluster: ClusterId, step: BeforeAndAfter<ContainerProfile>): void => {
  const [before, after] = step
  if (after !== null) tx.put(containerProfileKind, after)
  else if (before !== null) tx.remove(containerProfileKind, before.id)
  const change = changeOf(containerProfileKind.name, step, { parent: { kind: "container_cluster", id: cluster } })
  tx.raise({ type: `container_workload_profile.${change.change}`, changes: [change] })
}

/**
 * Gives each of the namespaces a linked profile, and unlinks the others. A namespace takes the profile that it had
 * before, or else one that an operator prepared under its name, or else a copy of the default.
 */
export function* linkNamespaces(
  tx: Transaction,
  cluster: ClusterId,
  namespaces: ReadonlySet<string>
): Paced<Map<string, ContainerProfile>> {
  const profiles = ownedBy(tx.view, containerProfileKind, cluster)
  const template = profiles.find(({ isDefault }) => isDefault)
  if (template === undefined) throw new Error(`The cluster ${cluster} lacks its default profile`)
  const known = new Map(profiles.map((profile) => [profile.namespace, profile]))
  const prepared = new Map(profiles.filter((p) => p.namespace === null && !p.isDefault).map((p) => [p.name, p]))

  const copyFor = (namespace: string): ContainerProfile => ({
    ...template,
    ...tx.created(ContainerProfileId.make(tx.uuid())),
    name: null,
    description: null,
    isDefault: false,
    namespace,
    linked: true,
    labels: liveTerms(tx.view, template.labels)
  })

  // Linking keeps `updatedBy`, which is how a profile that an operator has edited is told from one that nobody has.
  const linked = new Map<string, ContainerProfile>()
  for (const namespace of namespaces) {
    const before = known.get(namespace) ?? prepared.get(namespace)
    if (before?.linked) {
      linked.set(namespace, before)
      continue
    }
    const after = before ? { ...before, revision: tx.revision, namespace, linked: true } : copyFor(namespace)
    yield store(tx, cluster, before ? [before, after] : [null, after])
    linked.set(namespace, after)
  }
  for (const profile of profiles) {
    if (!profile.linked || namespaces.has(profile.namespace ?? "")) continue
    const isUnedited = profile.updatedBy.type === "container_cluster"
    yield store(tx, cluster, [profile, isUnedited ? null : { ...profile, revision: tx.revision, linked: false }])
  }
  return linked
}
