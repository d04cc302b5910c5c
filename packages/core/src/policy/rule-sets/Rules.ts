import { Effect, Either } from "effect"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import type { Stored } from "../../records/catalog/Kind.js"
import { notFound } from "../../records/catalog/View.js"
import {
  type DenyRule,
  type DenyRuleInput,
  type IpTablesRule,
  type IpTablesRuleInput,
  type Rule,
  type RuleInput,
  type RuleSet,
  type RuleSetId,
  ruleSetKind
} from "../../records/rule-sets.js"
import { changeOf, type BeforeAndAfter } from "../../store/audit/events.js"
import { eventTypeOf } from "../../store/audit/types.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import type { Filters } from "../../store/resources/filters.js"
import { mapPage, type Page, pageOf, type Query, querySchema } from "../../store/resources/listing.js"
import type { Patch } from "../../store/resources/Resource.js"
import { checkConditions, checkRevision, type Conditions, withEdit } from "../../store/resources/revise.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import { type AtVersion, withoutVersion } from "../../store/versions/history.js"
import type { RuleEditor, ShownRule } from "./rule-edits.js"
import { editors, ruleSets } from "./RuleSets.js"

/** The rules of one type in a ruleset. A change to one marks the ruleset, which is what gets provisioned. */
export interface RuleOperations<R extends Stored, Input, Q> {
  /** Lists a ruleset's rules of this type, in the draft unless the query gives a `version`. */
  readonly list: (orgId: OrgId, ruleSet: RuleSetId, query?: Q) => Read<Page<ShownRule<R>>, Refusal>
  /** Gives one rule of a ruleset, as it is in the draft unless a `version` is given. */
  readonly get: (orgId: OrgId, ruleSet: RuleSetId, id: R["id"], at?: AtVersion) => Read<ShownRule<R>, Refusal>
  /** Adds a rule to a ruleset in the draft. It takes effect when the ruleset is provisioned. */
  readonly create: (orgId: OrgId, ruleSet: RuleSetId, input: Input) => Write<ShownRule<R>, Refusal>
  /** Changes the fields of a rule that the patch gives, in the draft. */
  readonly update: (
    orgId: OrgId,
    ruleSet: RuleSetId,
    id: R["id"],
    patch: Patch<Input>,
    conditions?: Conditions
  ) => Write<ShownRule<R>, Refusal>
  /** Deletes a rule from the draft. One that is active stays until the ruleset is provisioned. */
  readonly delete: (orgId: OrgId, ruleSet: RuleSetId, id: R["id"], conditions?: Conditions) => Write<void, Refusal>
}

const operations = <R extends Stored, Fields, Input, F extends Filters<never>>(
  store: Store,
  editor: RuleEditor<R, Fields, Input, F>
): RuleOperations<R, Input, Query<F> & AtVersion> => {
  const { type } = editor
  const parseQuery = parse(querySchema(type.filters, {}))

  const find = (ruleSet: RuleSet, id: R["id"]): OrRefusal<R> =>
    Either.fromNullable(
      type.of(ruleSet).find((rule) => rule.id === id),
      () => notFound(type.name, id)
    )

  const read = <A>(
    orgId: OrgId,
    id: RuleSetId,
    at: AtVersion | undefined,
    answer: (ruleSet: RuleSet, reading: Reading) => OrRefusal<A>
  ) =>
    Effect.flatMap(readAtVersion(store, orgId, ["rule_sets", "read"], at), (reading) =>
      Either.flatMap(ruleSets.find(reading, id), (ruleSet) => answer(ruleSet, reading))
    )

  const write = <A>(
    orgId: OrgId,
    id: RuleSetId,
    verb: string,
    edit: (tx: Transaction, ruleSet: RuleSet) => OrRefusal<A>
  ) =>
    store.write(orgId, { permission: ["rule_sets", "write"], event: eventTypeOf(type.name, verb) }, (tx) =>
      Either.flatMap(ruleSets.findWritable(tx, id), (ruleSet) => edit(tx, ruleSet))
    )

  /** Stores the ruleset with its new rules, and audits the step of the one rule that changed. */
  const save = (tx: Transaction, ruleSet: RuleSet, rules: ReadonlyArray<R>, step: BeforeAndAfter<R>): OrRefusal<void> =>
    Either.map(ruleSets.put(tx, withEdit(tx, ruleSet, type.into(ruleSet, rules))), () =>
      tx.audit(changeOf(type.name, step, { parent: { kind: ruleSetKind.name, id: ruleSet.id } }))
    )

  return {
    list: (orgId, ruleSetId, input) =>
      read(orgId, ruleSetId, { version: input?.version }, (ruleSet, reading) =>
        Either.map(parseQuery(withoutVersion(input)), (query) =>
          mapPage(pageOf(type.of(ruleSet), type.filters, query, reading.view), editor.presenter(reading, ruleSet))
        )
      ),
    get: (orgId, ruleSetId, id, at) =>
      read(orgId, ruleSetId, at, (ruleSet, reading) =>
        Either.map(find(ruleSet, id), editor.presenter(reading, ruleSet))
      ),
    create: (orgId, ruleSetId, input) =>
      write(orgId, ruleSetId, "create", (tx, ruleSet) =>
        Either.gen(function* () {
          const rule = yield* editor.create(tx, ruleSet, input)
          yield* save(tx, ruleSet, [...type.of(ruleSet), rule], [null, rule])
          return editor.presenter(tx, ruleSet)(rule)
        })
      ),
    update: (orgId, ruleSetId, id, patch, conditions) =>
      write(orgId, ruleSetId, "update", (tx, ruleSet) =>
        Either.gen(function* () {
          const previous = yield* find(ruleSet, id)
          const rule = yield* editor.update(tx, ruleSet, previous, patch, yield* checkRevision(previous, conditions))
          const rules = type.of(ruleSet).map((other) => (other === previous ? rule : other))
          if (rule !== previous) yield* save(tx, ruleSet, rules, [previous, rule])
          return editor.presenter(tx, ruleSet)(rule)
        })
      ),
    delete: (orgId, ruleSetId, id, conditions) =>
      write(orgId, ruleSetId, "delete", (tx, ruleSet) =>
        Either.gen(function* () {
          const rule = yield* find(ruleSet, id)
          yield* checkConditions(tx, rule, conditions)
          if (rule.deletedAt !== null) return
          const remains = yield* editor.remove(tx, ruleSet, [rule])
          const rules = type.of(ruleSet).flatMap((other) => (other === rule ? remains : [other]))
          yield* save(tx, ruleSet, rules, [rule, null])
        })
      )
  }
}

export interface AllowRuleQuery extends Query<typeof editors.rules.type.filters>, AtVersion {}
export interface DenyRuleQuery extends Query<typeof editors.denyRules.type.filters>, AtVersion {}
export interface IpTablesRuleQuery extends Query<typeof editors.ipTablesRules.type.filters>, AtVersion {}

/** Rules that allow traffic from consumers to providers. */
export class Rules extends Effect.Service<Rules>()("firebreak/Rules", {
  effect: Effect.map(Store, (store): RuleOperations<Rule, RuleInput, AllowRuleQuery> =>
    operations(store, editors.rules)
  )
}) {}

/** Rules that block traffic, within the scopes of their ruleset. */
export class DenyRules extends Effect.Service<DenyRules>()("firebreak/DenyRules", {
  effect: Effect.map(Store, (store): RuleOperations<DenyRule, DenyRuleInput, DenyRuleQuery> =>
    operations(store, editors.denyRules)
  )
}) {}

/** Custom iptables statements. They are stored and handed to hosts, and change no decision. */
export class IpTablesRules extends Effect.Service<IpTablesRules>()("firebreak/IpTablesRules", {
  effect: Effect.map(Store, (store): RuleOperations<IpTablesRule, IpTablesRuleInput, IpTablesRuleQuery> =>
    operations(store, editors.ipTablesRules)
  )
}) {}
