import { Predicate } from "effect"
import { sameData } from "../../base/runtime/sameData.js"

/** How many different texts are remembered. Those that do repeat soon come back after the memory is cleared. */
const mostTexts = 20_000

/**
 * Has records that were parsed one by one share the values that they have in common, such as times, authors, modes and
 * lists of labels. That is a third of a large estate's memory. Records never change, so no reader can tell.
 */
export class Repeats {
  private readonly texts = new Map<string, string>()
  private readonly lists = new Map<string, ReadonlyArray<unknown>>()
  /** The last object that was seen under each field's name. */
  private readonly objects = new Map<string, object>()

  /** It changes the value, which must be fresh from `JSON.parse`. */
  share(value: unknown, name = ""): unknown {
    if (typeof value === "string") return value.length > 10 ? remembered(this.texts, value, value) : value
    if (Array.isArray(value)) {
      if (value.length <= 20 && value.every(Predicate.isNumber)) return remembered(this.lists, value.join(), value)
      for (let index = 0; index < value.length; index++) value[index] = this.share(value[index], name)
    } else if (Predicate.isRecord(value)) {
      const last = this.objects.get(name)
      if (last !== undefined && sameData(last, value)) return last
      for (const field in value) {
        const part = value[field]
        if (part !== null && typeof part !== "boolean" && typeof part !== "number")
          value[field] = this.share(part, field)
      }
      if (name !== "") this.objects.set(name, value)
    }
    return value
  }
}

const remembered = <A>(known: Map<string, A>, key: string, value: A): A => {
  const same = known.get(key)
  if (same !== undefined) return same
  if (known.size === mostTexts) known.clear()
  known.set(key, value)
  return value
}
