/** Puts a refusal in the files' terms: by name, with the notation's fields, and at a line. */
import type { InvalidInput, Reference, Refusal } from "../../base/errors.js"
import { quoted } from "../../base/yaml/write.js"
import { newlyUnenforceable } from "../../policy/provisioning/unenforceable.js"
import type { View } from "../../records/catalog/View.js"
import { ruleSetKind } from "../../records/rule-sets.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Problem } from "./model.js"
import type { Places } from "./Places.js"
import { nameOf, sections, titleOf } from "./sections.js"

const spellings = new Map(
  Object.entries({
    consumers: "from",
    providers: "to",
    sources: "from",
    destinations: "to",
    actors: "hosts",
    ingressServices: "services",
    scopes: "scope",
    subGroups: "groups",
    servicePorts: "ports",
    windowsServices: "windows",
    windowsEgressServices: "windowsEgress",
    serviceAddresses: "addresses",
    consumingSecurityPrincipals: "users"
  })
)

export const respelled = (path: InvalidInput["path"]): InvalidInput["path"] =>
  path.map((step) => spellings.get(String(step)) ?? step)

const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

/** `path` leads from the subject to the field. The line says which item of a list is meant. */
export const problemAt = (
  place: Omit<Problem, "reason">,
  subject: string,
  { path, reason }: Pick<InvalidInput, "path" | "reason">
): Problem => {
  const field = path.findLast((step) => typeof step === "string")
  const item = typeof path.at(-1) === "number" && /ules$/.test(field ?? "") ? "a rule" : `\`${field}\``
  return {
    ...place,
    reason: field === undefined ? `${capitalized(subject)} ${reason}` : `In ${subject}, ${item} ${reason}`
  }
}

export const describe = (reading: Reading, reference: Reference): string => {
  const [section, record] = [sections.find(({ kind }) => kind.name === reference.kind), reading.view.find(reference)]
  if (section === undefined || record === undefined) return `a ${reference.kind.replaceAll("_", " ")}`
  return section.resource.may(reading, "read", record)
    ? titleOf(section, nameOf(record))
    : `a ${section.noun} outside your scope`
}

/** Completes a sentence whose subject is the object that could not be written or deleted. */
export const reasonFor = (reading: Reading, error: Refusal): string => {
  switch (error._tag) {
    case "InvalidInput":
      return error.reason
    case "Forbidden":
      return `would change, and you lack the permission ${error.permission} for it`
    case "Immutable":
      return "is built in and cannot be changed"
    case "InUse":
      return `has left the files, but ${describe(reading, error.holder)} still refers to it`
    case "UnknownReference":
      return `refers to ${describe(reading, error)}, which somebody has deleted in the draft. Revert that first`
    case "Duplicate":
      return `has the same ${error.constraint.replaceAll("_", " ")} as ${describe(reading, error)}`
    default:
      return `is refused: ${quoted(error.message)}`
  }
}

/** What a provision would refuse, since no host could enforce it. `after` has the files' changes active. */
export const unenforceableIn = (before: View, after: Reading, places: Places): Array<Problem> =>
  newlyUnenforceable(before, after).map(({ subject, object, record, reason }) => {
    const rule = object.kind === ruleSetKind.name ? ({ field: "denyRules", id: record.id } as const) : undefined
    const place = places.of(after.view.provisioned, object, rule)
    const title = rule && place ? `In ${describe(after, object)}, a deny rule` : subject
    return { file: null, line: null, ...place, reason: `${title} ${reason}` }
  })
