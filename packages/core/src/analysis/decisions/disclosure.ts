import type { Address } from "../../base/addresses/address.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import { type End, occupantOf } from "../../evaluator/decisions/matching.js"
import type { Party } from "../../evaluator/decisions/questions.js"
import { ruleSets } from "../../policy/rule-sets/RuleSets.js"
import type { Reading } from "../../store/catalog/Transaction.js"

/** What an explanation may tell its caller about one end of the connection or about a rule. */
export interface Disclosure {
  readonly showsEnd: (end: End) => boolean
  readonly addressOf: (end: End) => Address | null
  /** The domain name of an end that was given by nothing else. Its address is only a stand-in. */
  readonly domainOf: (end: End) => string | undefined
  readonly showsRuleSet: (rule: CompiledRule) => boolean
}

/** `ends` pairs each judged end with how the caller named it. An address that they gave is no news to them. */
export const disclosureFor = (
  reading: Reading,
  ends: ReadonlyArray<readonly [End, Party & { readonly domain?: string | undefined }]>
): Disclosure => {
  const reach = reading.access.reach(["workloads", "read"])
  const showsEnd = (end: End): boolean => {
    const occupant = occupantOf(end)
    return occupant === null || (reach?.coversLabels(occupant.labels) ?? false)
  }
  const wasGiven = (end: End): boolean => ends.some(([judged, { address }]) => judged === end && address !== undefined)
  const domainOf = (end: End): string | undefined => ends.find(([judged]) => judged === end)?.[1].domain
  return {
    showsEnd,
    domainOf,
    addressOf: (end) => (domainOf(end) === undefined && (showsEnd(end) || wasGiven(end)) ? end.address : null),
    showsRuleSet: ({ origin: { ruleSet } }) => ruleSet === null || ruleSets.may(reading, "read", ruleSet)
  }
}
