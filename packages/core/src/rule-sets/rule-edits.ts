import { Either, Predicate } from "effect"
import { forbidden } from "../access/Access.js"
import type { Reach } from "../access/Reach.js"
import { stamps, type Stored } from "../catalog/Kind.js"
import type { Reading, Transaction } from "../catalog/Transaction.js"
import type { View } from "../catalog/View.js"
import { UnknownReference } from "../errors.js"
import { type UpdateType, updateTypeOf } from "../provisioning/pending.js"
import { patched, type Permitted, type Ruled } from "../resources/Resource.js"
import { invalid, parse, under } from "../schema/parse.js"
import { type RuleSet, type RuleSetId, ruleSetKind, scopesOf } from "./model.js"
import type { RuleType } from "./rule-types.js"

export type ShownRule<R> = R & {
  readonly ruleSet: RuleSetId
  readonly updateType: UpdateType | null
  readonly permitted: Permitted
}

export const coversWhole = (reach: Reach | null | undefined, ruleSet: RuleSet): boolean =>
  !!reach && (reach.unlimited || scopesOf(ruleSet).every((scope) => reach.coversScope(scope)))

const permission = ["rule_sets", "write"] as const

/** Edits one type of rule inside a ruleset. Nothing here stores the ruleset. */
export class RuleEditor<R extends Stored, Fields, Input, F> {
  private readonly parse: (input: unknown) => Ruled<Fields>

  constructor(readonly type: RuleType<R, Fields, Input, F>) {
    this.parse = parse(type.input)
  }

  /** Shows rules of this ruleset, each with its own pending change. */
  presenter({ view, access }: Reading, ruleSet: RuleSet): (rule: R) => ShownRule<R> {
    const active = this.activeRules(view, ruleSet)
    const permitted = (["write", "provision"] as const).filter((action) =>
      coversWhole(access.reach(["rule_sets", action]), ruleSet)
    )
    return (rule) => ({ ...rule, ruleSet: ruleSet.id, updateType: updateTypeOf(rule, active.get(rule.id)), permitted })
  }

  create(tx: Transaction, ruleSet: RuleSet, input: unknown): Ruled<R> {
    return this.parse(input).pipe(
      Either.flatMap((fields) => this.type.build(fields, tx.created(this.type.id.make(tx.serial(this.type))))),
      Either.flatMap((rule) => this.authorize(tx, ruleSet, rule))
    )
  }

  /** A patch that changes nothing returns the rule as it was, so that sending a ruleset back marks none of its rules. */
  update(tx: Transaction, ruleSet: RuleSet, previous: R, patch: unknown): Ruled<R> {
    if (!Predicate.isRecord(patch)) return invalid([], "must be an object")
    return Either.gen(this, function* () {
      const rule = yield* this.type.build(yield* this.parse(patched(fieldsOf(previous), patch)), tx.updated(previous))
      const present = yield* this.parse(fieldsOf(previous))
      if (JSON.stringify(yield* this.parse(fieldsOf(rule))) === JSON.stringify(present)) return previous
      yield* this.authorize(tx, ruleSet, previous)
      return yield* this.authorize(tx, ruleSet, rule)
    })
  }

  /** What is left of deleted rules. A provisioned one stays in force, marked, until its ruleset is provisioned. */
  remove(tx: Transaction, ruleSet: RuleSet, rules: ReadonlyArray<R>): Ruled<ReadonlyArray<R>> {
    const active = this.activeRules(tx.view, ruleSet)
    return Either.map(this.authorizeAll(tx, ruleSet, rules), () =>
      rules
        .filter((rule) => active.has(rule.id))
        .map((rule) => (rule.deletedAt === null ? { ...rule, ...tx.deleted(rule) } : rule))
    )
  }

  /** Makes the ruleset's rules those of the list. With no list, they stay as they are. */
  replace(
    tx: Transaction,
    ruleSet: RuleSet,
    items:
      | ReadonlyArray<{ readonly id?: R["id"] | undefined; readonly updateType?: UpdateType | null | undefined }>
      | undefined
  ): Ruled<RuleSet> {
    if (items === undefined) return Either.right(ruleSet)
    const unlisted = new Map(this.type.of(ruleSet).map((rule) => [rule.id, rule]))
    // A new ruleset may be a copy of another, whose ids mean nothing here.
    const isNew = tx.view.table(ruleSetKind).get(ruleSet.id) === undefined
    return Either.gen(this, function* () {
      const listed: Array<R> = []
      for (const [index, { id, updateType, ...fields }] of items.entries()) {
        const previous = id === undefined ? undefined : unlisted.get(id)
        if (id !== undefined && previous === undefined && !isNew) {
          return yield* Either.left(new UnknownReference({ kind: this.type.name, id }))
        }
        if (previous === undefined && updateType === "delete") continue
        const rule = previous ? this.update(tx, ruleSet, previous, fields) : this.create(tx, ruleSet, fields)
        listed.push(yield* Either.mapLeft(rule, under(index)))
        if (id !== undefined) unlisted.delete(id)
      }
      return this.type.into(ruleSet, [...listed, ...(yield* this.remove(tx, ruleSet, [...unlisted.values()]))])
    })
  }

  /** Refuses unless the caller may write each of the rules, which by default are all the ruleset's of this type. */
  authorizeAll(reading: Reading, ruleSet: RuleSet, rules: ReadonlyArray<R> = this.type.of(ruleSet)): Ruled<unknown> {
    return Either.all(rules.map((rule) => this.authorize(reading, ruleSet, rule)))
  }

  private activeRules(view: View, { id }: RuleSet): ReadonlyMap<R["id"], R> {
    const active = view.table(ruleSetKind.active).get(id)
    return new Map(active === undefined ? [] : this.type.of(active).map((rule) => [rule.id, rule]))
  }

  private authorize({ access }: Reading, ruleSet: RuleSet, rule: R): Ruled<R> {
    if (!this.type.needsFullManager(rule)) return Either.right(rule)
    const reach = access.reach(permission)?.without("limited_ruleset_manager")
    return coversWhole(reach, ruleSet) ? Either.right(rule) : forbidden(permission)
  }
}

const fieldsOf = (rule: Stored): object =>
  Object.fromEntries(Object.entries(rule).filter(([name]) => name !== "id" && !(name in stamps)))
