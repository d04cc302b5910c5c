import { Predicate } from "effect"
import { NotFound } from "../../base/errors.js"

/** It never quotes the value, which may be a record that holds a secret. */
const described = (given: unknown): string => {
  if (given === undefined || given === null) return String(given)
  if (Array.isArray(given)) return "a list"
  if (given instanceof Promise) return "a promise. Await it first"
  if (Predicate.hasProperty(given, "id")) return "a record. Give its `id`"
  return typeof given === "object" ? "an object" : `a ${typeof given}`
}

/** What was given as an id is of another type, which only a host without types can bring about. */
export class NotAnId extends NotFound {
  readonly reason: string

  constructor(kind: string, given: unknown, expected?: string) {
    super({ kind, id: `<${typeof given}>` })
    const wanted = kind === "org" ? "an org's id, such as firstOrg" : expected ? `a ${expected}` : "an id"
    this.reason = `must be ${wanted}, but the argument is ${described(given)}`
  }

  override get message(): string {
    return `The id of the ${this.kind.replaceAll("_", " ")} ${this.reason}`
  }
}
