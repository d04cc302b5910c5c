import { Effect, Either, Schema } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { sameData } from "../../base/runtime/sameData.js"
import { under } from "../../base/schema/parse.js"
import { type RuleSet, RuleSetId, RuleSetInput, ruleSetKind, scopesOf } from "../../records/rule-sets.js"
import { Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { QueryOf, ShownBy } from "../../store/resources/crud.js"
import { describedFilters, equals, externalDataFilters, labelled } from "../../store/resources/filters.js"
import { draftCrud, type DraftCrud, policyResource, type Prepare } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"
import { coversWhole, isFullManager, RuleEditor } from "./rule-edits.js"
import { allowRules, denyRules, ipTablesRules, outsideActors } from "./rule-types.js"

export const editors = {
  rules: new RuleEditor(allowRules),
  denyRules: new RuleEditor(denyRules),
  ipTablesRules: new RuleEditor(ipTablesRules)
}

/** Deleting, moving or switching a ruleset does the same to each of its rules, so the caller must be allowed them all. */
const authorizeRules = (reading: Reading, ruleSet: RuleSet): OrRefusal<void> =>
  Either.gen(function* () {
    for (const editor of Object.values(editors)) yield* editor.authorizeAll(reading, ruleSet)
  })

/** What is refused to a caller who may write this ruleset only as a limited ruleset manager. */
const limitsOn = (reading: Reading, ruleSet: RuleSet) => {
  if (isFullManager(reading, ruleSet) || !coversWhole(reading.access.reach(["rule_sets", "write"]), ruleSet)) return {}
  const rules = Object.values(editors).flatMap((editor) => editor.beyondLimited(ruleSet))
  return {
    limits: {
      lockedRules: rules.map((rule) => ({ ...rule, parent: ruleSet.id })),
      isLocked: rules.length > 0,
      refusedInRules: [...outsideActors, "unscopedConsumers", "consumingSecurityPrincipals"] as const
    }
  }
}

/** Whether the rules of two forms of a ruleset apply to the same workloads. */
const actAlike = (a: RuleSet, b: RuleSet): boolean => a.enabled === b.enabled && sameData(scopesOf(a), scopesOf(b))

export const ruleSets = policyResource({
  kind: ruleSetKind,
  capability: "rule_sets",
  input: RuleSetInput,
  id: (tx) => RuleSetId.make(tx.serial(ruleSetKind)),
  carriedOver: ["rules", "denyRules", "ipTablesRules"],
  build: ({ rules, denyRules, ipTablesRules, ...fields }, making) =>
    Either.gen(function* () {
      const { tx, stored, previous } = making
      let ruleSet: RuleSet = { rules: [], denyRules: [], ipTablesRules: [], ...previous, ...fields, ...stored }
      if (previous !== undefined && !actAlike(previous, ruleSet)) {
        for (const form of [previous, ruleSet]) yield* authorizeRules(tx, form)
      }
      ruleSet = yield* Either.mapLeft(editors.rules.replace(making, ruleSet, rules), under("rules"))
      ruleSet = yield* Either.mapLeft(editors.denyRules.replace(making, ruleSet, denyRules), under("denyRules"))
      return yield* Either.mapLeft(
        editors.ipTablesRules.replace(making, ruleSet, ipTablesRules),
        under("ipTablesRules")
      )
    }),
  onDelete: (ruleSet, tx) => authorizeRules(tx, ruleSet),
  within: (ruleSet, reach, { action }) =>
    action === "read" ? scopesOf(ruleSet).some((scope) => reach.coversScope(scope)) : coversWhole(reach, ruleSet),
  filters: {
    ...describedFilters,
    ...externalDataFilters,
    enabled: equals(Schema.Boolean, (ruleSet: RuleSet) => ruleSet.enabled),
    labels: labelled((ruleSet: RuleSet) =>
      scopesOf(ruleSet).map((scope) => scope.flatMap(({ label, exclusion }) => (exclusion ? [] : (label ?? []))))
    )
  },
  details: (ruleSet, reading) => ({
    rules: ruleSet.rules.map(editors.rules.presenter(reading, ruleSet)),
    denyRules: ruleSet.denyRules.map(editors.denyRules.presenter(reading, ruleSet)),
    ipTablesRules: ruleSet.ipTablesRules.map(editors.ipTablesRules.presenter(reading, ruleSet)),
    ...limitsOn(reading, ruleSet)
  })
})

const prepare: Prepare<RuleSet> = function* (input, previous) {
  for (const [name, editor] of Object.entries(editors)) {
    const items = input[name]
    if (Array.isArray(items)) yield* editor.plans.prepare(items, previous)
  }
}

// The `never` makes an editor show the name of a union, and not its members.
export type ShownRuleSet = ShownBy<typeof ruleSets> | never
export interface RuleSetQuery extends QueryOf<typeof ruleSets>, AtVersion {}

type Operations = DraftCrud<RuleSetId, ShownRuleSet, RuleSetQuery, RuleSetInput>

/** Rules that share their scopes. */
export class RuleSets extends Effect.Service<RuleSets>()("firebreak/RuleSets", {
  effect: Effect.map(Store, (store): Operations => draftCrud(store, ruleSets, prepare))
}) {}
