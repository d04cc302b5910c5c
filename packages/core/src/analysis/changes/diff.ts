import { Order, Predicate } from "effect"
import type { Paced } from "../../base/runtime/pacing.js"
import { type Change, describeChange, mayRead } from "../../policy/provisioning/changes.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import { referenceKey, type Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { cutters, type Difference, differencesOf } from "../../records/notation/differences.js"
import { policyKinds } from "../../records/policy-kinds.js"
import type { Collection } from "../../records/policy-versions.js"
import { serviceBindingKind, virtualServiceKind } from "../../records/virtual-services.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { ObjectDiff } from "./model.js"

/** Each kind comes after those that it refers to. */
const readingOrder: ReadonlyArray<Collection> = [
  "labelGroups",
  "services",
  "ipLists",
  "virtualServices",
  "virtualServers",
  "secureConnectGateways",
  "ruleSets",
  "enforcementBoundaries",
  "firewallSettings"
]

const kindOrder = readingOrder.map((collection) => policyKinds[collection].name)

export const byName = Order.mapInput(Order.string, ({ name }: ObjectDiff) => name)

/** Who may read the audit trail may know who edited an object. */
export const lastEditOf = ({ view, access }: Reading, { updatedAt, updatedBy }: Stored): ObjectDiff["edited"] => {
  const { type, id } = updatedBy
  const author: unknown = id === null || !access.reach(["events", "read"]) ? undefined : view.find({ kind: type, id })
  const name = Predicate.isRecord(author) ? (author["username"] ?? author["name"]) : null
  return { at: updatedAt, by: updatedBy, name: Predicate.isString(name) ? name : null }
}

/** The objects that differ between two views of the policy, as the changes that would lead from one to the other. */
export function* changesBetween(from: View, to: View): Paced<Array<Change>> {
  const changes: Array<Change> = []
  for (const collection of readingOrder) {
    const kind = policyKinds[collection]
    for (const id of new Set(
      from
        .table(kind)
        .differences(to.table(kind))
        .map((record) => record.id)
    )) {
      const [active, next] = [from.table(kind).live(id), to.table(kind).live(id)]
      const draft = next ?? active
      if (draft === undefined || active?.revision === next?.revision) continue
      const updateType = active === undefined ? "create" : next === undefined ? "delete" : "update"
      yield void changes.push({ collection, kind, draft, active, updateType })
    }
  }
  return changes
}

/** Bindings are no part of any version, so nothing else would show that they go with their virtual service. */
const lostBindings = ({ view }: Reading, { kind, draft, updateType }: Change): Array<Difference> => {
  if (kind !== virtualServiceKind || updateType !== "delete") return []
  const count = view.table(serviceBindingKind).count(referenceKey({ kind: kind.name, id: draft.id }))
  return count === 0 ? [] : [{ field: "boundWorkloads", action: "delete", before: String(count), after: null }]
}

/** Shows changes by name. A form of an object that the caller may not read is left out, and so is one with no other. */
export function* diffOf(
  reading: Reading,
  changes: ReadonlyArray<Change>,
  [from, to]: readonly [View, View],
  mayShow = (collection: Collection, form: Stored): boolean => mayRead(reading, collection, form)
): Paced<Array<ObjectDiff>> {
  const namers = [namerFor(reading, from), namerFor(reading, to)] as const
  const diffs: Array<ObjectDiff> = []
  for (const change of changes) {
    const { collection, kind, draft, active, updateType } = change
    const readable = (form: Stored | undefined): Stored | undefined =>
      form && mayShow(collection, form) ? kind.settled(form) : undefined
    const forms = [readable(active), updateType === "delete" ? undefined : readable(draft)] as const
    const shown = forms[1] ?? forms[0]
    if (shown === undefined) continue
    // An archive does not keep who deleted an object, while the draft does.
    const isEditKnown = updateType === "delete" ? draft.deletedAt !== null : forms[1] !== undefined
    diffs.push({
      kind: kind.name,
      object: { kind: kind.name, id: draft.id },
      name: describeChange({ ...change, draft: shown }).name,
      action: updateType,
      edited: isEditKnown ? lastEditOf(reading, draft) : null,
      differences: [...(yield* differencesOf(cutters[collection], forms, namers)), ...lostBindings(reading, change)]
    })
  }
  return diffs.sort((a, b) => kindOrder.indexOf(a.kind) - kindOrder.indexOf(b.kind) || byName(a, b))
}
