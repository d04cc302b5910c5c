import { Either } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { type Label, labelKind } from "../../records/labels.js"
import { labelKeyOf } from "./fields.js"
import { quoted } from "./model.js"
import type { HostRow } from "./rows.js"
import { cleaned, folded, isPlaceholder } from "./text.js"

const keyOf = (key: string, value: string): string => `${key}=${folded(value)}`

/** Makes one label of `Prod`, `prod` and `PROD`: the one that exists, or else the spelling that most rows use. */
export class Spellings {
  private readonly existing = new Map<string, Array<string>>()
  private readonly counts = new Map<string, Map<string, number>>()
  private readonly commonest = new Map<string, string>()

  static *of(view: View, rows: ReadonlyArray<HostRow>): Paced<Spellings> {
    const spellings = new Spellings()
    for (const { key, value } of view.table(labelKind).allLive()) {
      ensure(spellings.existing, keyOf(key, value), () => []).push(value)
      yield
    }
    for (const { values } of rows) {
      for (const [field, text = ""] of Object.entries(values)) {
        const key = labelKeyOf(field)
        if (key !== undefined) spellings.count(keyOf(key, text), text)
      }
      yield
    }
    return spellings
  }

  /** The value that a cell stands for, on a workload that has the label `current`. Undefined leaves that as it is. */
  valueOf(key: string, text: string, current: Label | undefined): Either.Either<string | undefined, string> {
    if (current !== undefined && cleaned(current.value) === text) return Either.right(undefined)
    const name = keyOf(key, text)
    const existing = this.existing.get(name) ?? []
    if (existing.includes(text)) return Either.right(text)
    if (current !== undefined && existing.includes(current.value)) return Either.right(undefined)
    if (existing.length > 1) {
      return Either.left(
        `The ${key} ${quoted(text)} could be the label ${existing.slice(0, 3).map(quoted).join(" or ")}`
      )
    }
    return Either.right(existing[0] ?? (isPlaceholder(text) ? undefined : this.commonest.get(name)))
  }

  /** Of spellings that are equally common, the one that got there first stays. */
  private count(name: string, text: string): void {
    const counts = ensure(this.counts, name, () => new Map())
    const count = (counts.get(text) ?? 0) + 1
    counts.set(text, count)
    if (count > (counts.get(this.commonest.get(name) ?? "") ?? 0)) this.commonest.set(name, text)
  }
}
