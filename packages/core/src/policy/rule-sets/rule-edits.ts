import { Array as Arr, Either, Predicate } from "effect"
import { type OrRefusal, type Reference, UnknownReference } from "../../base/errors.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { invalid, parse, under } from "../../base/schema/parse.js"
import { blankStamps } from "../../records/catalog/blank-stamps.js"
import { stamps, type Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type UpdateType, updateTypeOf } from "../../records/pending.js"
import { type RuleSet, type RuleSetId, ruleSetKind, scopesOf } from "../../records/rule-sets.js"
import { forbidden } from "../../store/access/Access.js"
import type { Reach } from "../../store/access/Reach.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { type Making, patched, type Permitted } from "../../store/resources/Resource.js"
import { changedFields, checkUndoesNothing, revise } from "../../store/resources/revise.js"
import { Ahead } from "../../store/versions/ahead.js"
import type { RuleType } from "./rule-types.js"

export type ShownRule<R> = R & {
  readonly ruleSet: RuleSetId
  readonly updateType: UpdateType | null
  readonly permitted: Permitted
}

export const coversWhole = (reach: Reach | null | undefined, ruleSet: RuleSet): boolean =>
  !!reach && (reach.unlimited || scopesOf(ruleSet).every((scope) => reach.coversScope(scope)))

/** A rule in a ruleset's list. Beside these, it has the fields to set. */
interface Listed<I> {
  readonly id?: I | undefined
  readonly updateType?: UpdateType | null | undefined
  readonly updatedAt?: string | undefined
}

/** What one item of a list says, which depends on no transaction. */
interface Planned<R> {
  /** The stored rule that the item names. */
  readonly previous: R | undefined
  /** The rule, whose id and stamps are still to be set. */
  readonly built: OrRefusal<R>
  /** The fields in which it differs from `previous`. */
  readonly changed: ReadonlyArray<string>
  /** Set on a new rule, where a stored one may say the same. */
  readonly content: string | undefined
}

interface Plan<R> {
  readonly items: ReadonlyArray<Planned<R>>
  /** What each stored rule says that no item names, if some item has no id. */
  readonly contents: ReadonlyMap<R, string>
}

const permission = ["rule_sets", "write"] as const

export const isFullManager = ({ access }: Reading, ruleSet: RuleSet): boolean =>
  coversWhole(access.reach(permission)?.without("limited_ruleset_manager"), ruleSet)

/** Edits one type of rule inside a ruleset. Nothing here stores the ruleset. */
export class RuleEditor<R extends Stored, Fields, Input, F> {
  private readonly parse: (input: unknown) => OrRefusal<Fields>
  readonly plans = new Ahead((items: ReadonlyArray<Listed<R["id"]>>, stored: RuleSet | undefined) =>
    this.plan(items, stored)
  )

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

  create(tx: Transaction, ruleSet: RuleSet, input: unknown): OrRefusal<R> {
    return Either.flatMap(this.build(input), (built) => this.add(tx, ruleSet, built, tx.serial(this.type)))
  }

  /** A patch that changes nothing returns the rule as it was, so that sending a ruleset back marks none of its rules. */
  update(tx: Transaction, ruleSet: RuleSet, previous: R, patch: unknown, basedOn?: string): OrRefusal<R> {
    if (!Predicate.isRecord(patch)) return invalid([], "must be an object")
    return Either.flatMap(this.build(patched(fieldsOf(previous), patch), previous), (built) =>
      this.change(tx, ruleSet, [previous, built], {
        basedOn,
        fields: changedFields(previous, { ...built, id: previous.id })
      })
    )
  }

  /** What is left of deleted rules. A provisioned one stays in force, marked, until its ruleset is provisioned. */
  remove(tx: Transaction, ruleSet: RuleSet, rules: ReadonlyArray<R>): OrRefusal<ReadonlyArray<R>> {
    const active = this.activeRules(tx.view, ruleSet)
    return Either.map(this.authorizeAll(tx, ruleSet, rules), () =>
      rules
        .filter((rule) => active.has(rule.id))
        .map((rule) => (rule.deletedAt === null ? { ...rule, ...tx.deleted(rule) } : rule))
    )
  }

  /**
   * Makes the ruleset's rules those of the list. With no list, they stay as they are.
   *
   * An item without an id is a new rule, unless a stored rule says just the same and the caller could not have named it:
   * it names none, as a script that declares its rules does, or the rule is newer than its copy. So sending the same
   * list again changes nothing.
   */
  replace(
    { tx, previous: stored, basedOn }: Making<RuleSet>,
    ruleSet: RuleSet,
    items: ReadonlyArray<Listed<R["id"]>> | undefined
  ): OrRefusal<RuleSet> {
    if (items === undefined) return Either.right(ruleSet)
    const unlisted = new Map(this.type.of(ruleSet).map((rule) => [rule.id, rule]))
    const named = new Set(items.map(({ id }) => id))
    const isUnknownToCaller = ({ id, createdAt, deletedAt }: R): boolean =>
      deletedAt === null && !named.has(id) && (named.size === 1 || Date.parse(createdAt) >= Date.parse(basedOn ?? ""))
    const plan = this.plans.take(items, stored)
    const candidates = [...plan.contents.keys()].filter(isUnknownToCaller)
    const byContent = groupBy(candidates.reverse(), (rule) => plan.contents.get(rule))

    // The counter is a stored record, so it is written for the first new rule and then once for all the others.
    let [firstSerial, added] = [0, 0]
    const nextSerial = (): number => (firstSerial ||= tx.serial(this.type)) + added++

    const ruleFor = (
      item: Listed<R["id"]>,
      { previous, built, changed, content }: Planned<R>
    ): OrRefusal<R | undefined> => {
      const { id, updateType, updatedAt } = item
      if (previous !== undefined) {
        const edit = { basedOn: updatedAt, fields: changed }
        return Either.flatMap(built, (next) => this.change(tx, ruleSet, [previous, next], edit))
      }
      // A new ruleset may be a copy of another, whose ids mean nothing here.
      if (id !== undefined && stored !== undefined) {
        const unknown = Either.left(new UnknownReference({ kind: this.type.name, id }))
        return Either.flatMap(checkUndoesNothing(tx, stored, basedOn), () => unknown)
      }
      if (updateType === "delete") return Either.right(undefined)
      const same = byContent.get(content)?.pop()
      return same === undefined
        ? Either.flatMap(built, (rule) => this.add(tx, ruleSet, rule, nextSerial()))
        : Either.right(same)
    }

    const listed: Array<R> = []
    for (const [index, item] of items.entries()) {
      const rule = ruleFor(item, Arr.unsafeGet(plan.items, index))
      if (Either.isLeft(rule)) return Either.left(under(index)(rule.left))
      if (rule.right === undefined) continue
      listed.push(rule.right)
      unlisted.delete(rule.right.id)
    }
    if (added > 1) tx.serial(this.type, added - 1)
    return Either.map(this.remove(tx, ruleSet, [...unlisted.values()]), (remains) =>
      this.type.into(ruleSet, [...listed, ...remains])
    )
  }

  /** Refuses unless the caller may write each of the rules, which by default are all the ruleset's of this type. */
  authorizeAll(
    reading: Reading,
    ruleSet: RuleSet,
    rules: ReadonlyArray<R> = this.type.of(ruleSet)
  ): OrRefusal<unknown> {
    return Either.all(rules.map((rule) => this.authorize(reading, ruleSet, rule)))
  }

  /** The rules that a limited ruleset manager cannot write. */
  beyondLimited(ruleSet: RuleSet): Array<Reference> {
    const { name: kind, of, needsFullManager } = this.type
    return of(ruleSet).flatMap((rule) => (needsFullManager(rule) ? { kind, id: rule.id } : []))
  }

  private *plan(listed: ReadonlyArray<Listed<R["id"]>>, stored: RuleSet | undefined): Paced<Plan<R>> {
    const unnamed = new Map((stored === undefined ? [] : this.type.of(stored)).map((rule) => [rule.id, rule]))
    const mayRepeat = unnamed.size > 0 && listed.some(({ id }) => id === undefined)
    const items: Array<Planned<R>> = []
    for (const { id, updateType: _updateType, updatedAt: _updatedAt, ...fields } of listed) {
      const previous = id === undefined ? undefined : unnamed.get(id)
      if (previous !== undefined) unnamed.delete(previous.id)
      const built = this.build(previous === undefined ? fields : patched(fieldsOf(previous), fields), previous)
      const rule = Either.getOrUndefined(built)
      const changed = rule && previous ? changedFields(previous, { ...rule, id: previous.id }) : []
      items.push({ previous, built, changed, content: rule && !previous && mayRepeat ? contentOf(rule) : undefined })
      yield
    }
    const contents = new Map<R, string>()
    if (mayRepeat) for (const rule of unnamed.values()) yield void contents.set(rule, contentOf(rule))
    return { items, contents }
  }

  private build(input: unknown, previous?: R): OrRefusal<R> {
    return Either.flatMap(this.parse(input), (fields) =>
      this.type.build(fields, { id: this.type.id.make(1), ...blankStamps }, previous)
    )
  }

  private add(tx: Transaction, ruleSet: RuleSet, built: R, serial: number): OrRefusal<R> {
    // A ruleset's `updatedAt` may be ahead of the clock, and `replace` must see that this rule is newer than its copies.
    const { updatedAt } = tx.view.table(ruleSetKind).get(ruleSet.id) ?? ruleSet
    const at = updatedAt > tx.now ? updatedAt : tx.now
    const stored = tx.created(this.type.id.make(serial))
    return this.authorize(tx, ruleSet, { ...built, ...stored, createdAt: at, updatedAt: at })
  }

  private change(
    tx: Transaction,
    ruleSet: RuleSet,
    [previous, built]: readonly [R, R],
    edit: { readonly basedOn: string | undefined; readonly fields: ReadonlyArray<string> }
  ): OrRefusal<R> {
    return Either.flatMap(revise(tx, previous, built, edit), (rule) =>
      rule === previous
        ? Either.right(previous)
        : Either.flatMap(this.authorize(tx, ruleSet, previous), () => this.authorize(tx, ruleSet, rule))
    )
  }

  private activeRules(view: View, { id }: RuleSet): ReadonlyMap<R["id"], R> {
    const active = view.table(ruleSetKind.active).get(id)
    return new Map(active === undefined ? [] : this.type.of(active).map((rule) => [rule.id, rule]))
  }

  private authorize(reading: Reading, ruleSet: RuleSet, rule: R): OrRefusal<R> {
    return !this.type.needsFullManager(rule) || isFullManager(reading, ruleSet)
      ? Either.right(rule)
      : forbidden(permission)
  }
}

const fieldsOf = (rule: Stored): object =>
  Object.fromEntries(Object.entries(rule).filter(([name]) => name !== "id" && !(name in stamps)))

/** Text that two rules share if they say the same, in whatever order their fields were given. */
const contentOf = (rule: Stored): string =>
  JSON.stringify(fieldsOf(rule), (_, value: unknown) =>
    Predicate.isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value
  )
