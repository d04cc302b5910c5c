import type { Scope } from "../../records/actors.js"
import type { View } from "../../records/catalog/View.js"
import { membersOf } from "../../records/label-group-members.js"
import { labelGroupKind } from "../../records/label-groups.js"
import { type LabelId, labelKind } from "../../records/labels.js"
import type { Grant } from "./Caller.js"
import type { Role } from "./roles.js"

/** One grant. A thing is inside it when, for each set, it has one of the set's labels. */
interface Area {
  readonly role: Role
  readonly sets: ReadonlyArray<ReadonlySet<LabelId>>
}

/** A group stands for its active members, so that nobody widens their own scope by editing a draft. */
export const labelSetsOf = (view: View, scope: Grant["scope"]): Area["sets"] =>
  scope.map((entry) =>
    "label" in entry ? new Set([entry.label]) : membersOf(view.table(labelGroupKind.active), entry.labelGroup)
  )

/** The part of an org in which a caller holds one permission. */
export class Reach {
  static readonly everything = new Reach([{ role: "owner", sets: [] }], null)

  readonly unlimited: boolean

  private constructor(
    private readonly areas: ReadonlyArray<Area>,
    private readonly view: View | null
  ) {
    this.unlimited = areas.some(({ sets }) => sets.length === 0)
  }

  static of(grants: ReadonlyArray<Pick<Grant, "role" | "scope">>, view: View): Reach {
    const areas = grants.map(({ role, scope }) => ({ role, sets: labelSetsOf(view, scope) }))
    return new Reach(areas, view)
  }

  /** The same reach without what one role gives. */
  without(role: Role): Reach {
    return new Reach(
      this.areas.filter((area) => area.role !== role),
      this.view
    )
  }

  coversLabels(labels: ReadonlyArray<LabelId>): boolean {
    return this.areas.some(({ sets }) => sets.every((set) => labels.some((label) => set.has(label))))
  }

  /** Reaches of one name cover the same labels. */
  get name(): string {
    return JSON.stringify(this.areas.map(({ sets }) => sets.map((set) => [...set])))
  }

  /** Labels of which everything in a limited reach has at least one, chosen to be as rare as may be. */
  rarestLabels(count: (label: LabelId) => number): Array<LabelId> {
    const sizeOf = (set: ReadonlySet<LabelId>): number => [...set].reduce((sum, label) => sum + count(label), 0)
    return [
      ...new Set(this.areas.flatMap(({ sets }) => [...(sets.toSorted((a, b) => sizeOf(a) - sizeOf(b))[0] ?? [])]))
    ]
  }

  /** Whether everything that a ruleset's scope admits lies inside one grant. */
  coversScope(scope: Scope): boolean {
    const { view } = this
    if (view === null) return this.unlimited
    // The scope's entries of one key are alternatives, so a grant must hold all the labels that they name.
    const admitted = new Map<string, Set<LabelId>>()
    for (const entry of scope) {
      if (entry.exclusion) continue
      const { key, labels } = namedBy(entry, view)
      admitted.set(key, new Set([...(admitted.get(key) ?? []), ...labels]))
    }
    return this.coversEach([...admitted.values()].map((labels) => [...labels]).filter((labels) => labels.length > 0))
  }

  /** Whether everything that has one label of each list lies inside one grant. */
  coversEach(options: ReadonlyArray<ReadonlyArray<LabelId>>): boolean {
    return this.areas.some(({ sets }) => sets.every((set) => options.some((all) => all.every((id) => set.has(id)))))
  }
}

/** A ruleset may go live against the draft or the active form of a group, so the members of both count. */
const namedBy = (entry: Scope[number], view: View): { readonly key: string; readonly labels: Iterable<LabelId> } => {
  const { label, labelGroup } = entry
  if (label !== undefined) return { key: view.table(labelKind).get(label)?.key ?? "", labels: [label] }
  if (labelGroup === undefined) return { key: "", labels: [] }
  const tables = [view.table(labelGroupKind), view.table(labelGroupKind.active)]
  return {
    key: view.table(labelGroupKind).get(labelGroup)?.key ?? "",
    labels: tables.flatMap((groups) => [...membersOf(groups, labelGroup)])
  }
}
