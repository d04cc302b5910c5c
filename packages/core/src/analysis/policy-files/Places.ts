import type { Reference } from "../../base/errors.js"
import type { Id } from "../../base/schema/ids.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import type { Place } from "./model.js"
import type { Entry } from "./source.js"

/** One rule of a ruleset, by the field of the notation that lists it. */
export interface RuleAt {
  readonly field: "rules" | "denyRules"
  readonly id: Id
}

/** Leads from stored objects and their rules back to the lines that they were written on. */
export class Places {
  private readonly entries = new Map<string, { readonly entry: Entry; readonly fields: object }>()

  /** `fields` are the entry's with its names resolved, in the order of the file. */
  add(entry: Entry, id: Id, fields: object): void {
    this.entries.set(referenceKey({ kind: entry.section.kind.name, id }), { entry, fields })
  }

  /** Undefined for an object that is not in the files. */
  of(view: View, object: Reference, rule?: RuleAt): Place | undefined {
    const [found, record] = [this.entries.get(referenceKey(object)), view.find(object)]
    if (found === undefined || record === undefined) return undefined
    const { entry, fields } = found
    if (rule === undefined) return entry.placeOf([])
    // The order of rules means nothing, so the stored ones may be in another.
    const rulesOf = (form: object) => [...entry.section.cutter.parts(form)].filter(({ field }) => field === rule.field)
    const stored = rulesOf(record).find(({ identity }) => identity === rule.id)
    return entry.placeOf([rule.field, rulesOf(fields).findIndex(({ content }) => content === stored?.content)])
  }
}
