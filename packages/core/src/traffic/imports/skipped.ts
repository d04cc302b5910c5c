import { importLimits, type Skipped } from "./model.js"

const others = "is left out for another reason"

/** Adds counts up by their reason, and keeps the place of the first. */
export class SkipCounter {
  private readonly byReason = new Map<string, Skipped>()

  constructor(counted: ReadonlyArray<Skipped> = []) {
    for (const skipped of counted) this.add(skipped)
  }

  add(skipped: Skipped): void {
    const isListed = this.byReason.has(skipped.reason) || this.byReason.size < importLimits.reasons
    const reason = isListed ? skipped.reason : others
    const first = this.byReason.get(reason) ?? { ...skipped, reason, count: 0 }
    this.byReason.set(reason, { ...first, count: first.count + skipped.count })
  }

  /** The commonest comes first. */
  get all(): Array<Skipped> {
    return [...this.byReason.values()].sort((a, b) => b.count - a.count)
  }
}
