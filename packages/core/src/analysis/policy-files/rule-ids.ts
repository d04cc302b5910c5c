import type { Paced } from "../../base/runtime/pacing.js"
import type { Id } from "../../base/schema/ids.js"
import type { Stored } from "../../records/catalog/Kind.js"
import { pairUp } from "../../records/notation/differences.js"
import { byId, type Namer } from "../../records/notation/Names.js"
import type { WholeRuleSet } from "../../records/notation/objects.js"
import { allowRuleNotation, denyRuleNotation, ipTablesRuleNotation } from "../../records/notation/rules.js"
import type { RuleSet } from "../../records/rule-sets.js"

interface Written {
  readonly name?: string | undefined
  readonly from?: unknown
  readonly to?: unknown
}

interface Candidate<R> {
  readonly rule: R
  readonly written: Written
}

/** A rule of a file is the stored one that says the same, or else has its name, or else joins the same two sides. */
const likenesses: ReadonlyArray<(written: Written) => string | undefined> = [
  (written) => JSON.stringify(written),
  ({ name }) => name || undefined,
  ({ from, to }) => (from === undefined ? undefined : JSON.stringify([from, to]))
]

function* withIds<R extends object>(
  { write }: { readonly write: (namer: Namer, rule: R) => Written },
  stored: ReadonlyArray<R & Stored>,
  wanted: ReadonlyArray<R>
): Paced<Array<Partial<R> & { readonly id?: Id }>> {
  const [before, after] = [new Array<Candidate<R & Stored>>(), new Array<Candidate<R>>()]
  for (const rule of stored) yield void before.push({ rule, written: write(byId, rule) })
  for (const rule of wanted) yield void after.push({ rule, written: write(byId, rule) })
  const pairs = new Map<Candidate<R>, Candidate<R & Stored>>()
  let same: ReadonlySet<Candidate<R>> | undefined
  for (const likeness of likenesses) {
    yield* pairUp([before, after], ({ written }) => likeness(written), pairs)
    same ??= new Set(pairs.keys())
  }
  return after.map((candidate) => {
    const id = pairs.get(candidate)?.rule.id
    const fields: Partial<R> = same?.has(candidate) ? {} : candidate.rule
    return id === undefined ? fields : { ...fields, id }
  })
}

/** The patch that gives a stored ruleset the wanted rules. A rule that stays is given by its id alone, and so is untouched. */
export function* ruleSetPatch(stored: RuleSet, wanted: Omit<WholeRuleSet, "name">): Paced<object> {
  return {
    rules: yield* withIds(allowRuleNotation, stored.rules, wanted.rules),
    denyRules: yield* withIds(denyRuleNotation, stored.denyRules, wanted.denyRules),
    ipTablesRules: yield* withIds(ipTablesRuleNotation, stored.ipTablesRules, wanted.ipTablesRules)
  }
}
