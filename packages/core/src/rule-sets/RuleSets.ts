import { Effect, Either, Schema } from "effect"
import { Store } from "../catalog/Store.js"
import { draftCrud, policyResource } from "../provisioning/drafts.js"
import { describedFilters, equals, externalDataFilters, labelled } from "../resources/filters.js"
import { under } from "../schema/parse.js"
import { type RuleSet, RuleSetId, RuleSetInput, ruleSetKind, scopesOf } from "./model.js"
import { coversWhole, RuleEditor } from "./rule-edits.js"
import { allowRules, denyRules, ipTablesRules } from "./rule-types.js"

export const editors = {
  rules: new RuleEditor(allowRules),
  denyRules: new RuleEditor(denyRules),
  ipTablesRules: new RuleEditor(ipTablesRules)
}

export const ruleSets = policyResource({
  kind: ruleSetKind,
  capability: "rule_sets",
  input: RuleSetInput,
  id: (tx) => RuleSetId.make(tx.serial(ruleSetKind)),
  carriedOver: ["rules", "denyRules", "ipTablesRules"],
  build: ({ rules, denyRules, ipTablesRules, ...fields }, { tx, stored, previous }) =>
    Either.right<RuleSet>({ rules: [], denyRules: [], ipTablesRules: [], ...previous, ...fields, ...stored }).pipe(
      Either.flatMap((set) => Either.mapLeft(editors.rules.replace(tx, set, rules), under("rules"))),
      Either.flatMap((set) => Either.mapLeft(editors.denyRules.replace(tx, set, denyRules), under("denyRules"))),
      Either.flatMap((set) =>
        Either.mapLeft(editors.ipTablesRules.replace(tx, set, ipTablesRules), under("ipTablesRules"))
      )
    ),
  // Its rules go with a ruleset, so the caller must be allowed to delete each of them.
  onDelete: (ruleSet, tx) =>
    editors.rules.remove(tx, ruleSet, ruleSet.rules).pipe(
      Either.andThen(() => editors.denyRules.remove(tx, ruleSet, ruleSet.denyRules)),
      Either.andThen(() => editors.ipTablesRules.remove(tx, ruleSet, ruleSet.ipTablesRules)),
      Either.andThen(Either.void)
    ),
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
    ipTablesRules: ruleSet.ipTablesRules.map(editors.ipTablesRules.presenter(reading, ruleSet))
  })
})

/** Rules that share their scopes. */
export class RuleSets extends Effect.Service<RuleSets>()("firebreak/RuleSets", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => draftCrud(store, ruleSets))
}) {}
