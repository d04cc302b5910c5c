/**
 * Compares two forms of a policy object, field by field and rule by rule.
 *
 * Each form is cut into parts: a rule, an item of a long list, or a whole field. Parts are compared as they are written
 * with ids, so that neither a renamed label nor a new order is a difference, and are shown as they are written by name.
 */
import { Predicate } from "effect"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Id } from "../../base/schema/ids.js"
import { lineOf } from "../../base/yaml/write.js"
import type { UpdateType } from "../pending.js"
import type { Collection } from "../policy-versions.js"
import { byId, type Namer } from "./Names.js"
import {
  firewallSettingsNotation,
  ipListNotation,
  labelGroupNotation,
  ruleSetNotation,
  secureConnectGatewayNotation,
  serviceNotation,
  virtualServerNotation,
  virtualServiceNotation,
  type WholeRuleSet
} from "./objects.js"
import { allowRuleNotation, boundaryNotation, denyRuleNotation, ipTablesRuleNotation } from "./rules.js"

/** One part of an object that differs. The texts are in the notation, and null where a form lacks the part. */
export interface Difference {
  /** A field of the notation, such as `scope`, `rules` or `addresses`. */
  readonly field: string
  readonly action: UpdateType
  readonly before: string | null
  readonly after: string | null
}

export interface Part {
  readonly field: string
  /** Two parts that differ are one part's two forms if they agree in this. */
  readonly identity: Id | undefined
  readonly content: string
  readonly show: (namer: Namer) => string
}

/** The function is a method, so that the cutter of any kind is a `Cutter<object>`. */
export interface Cutter<A> {
  parts(object: A): Iterable<Part>
}

/** The lists that may be long enough to be compared item by item. */
const itemized = new Set(["addresses", "ipOverrides", "windows"])

/** Cuts an object by the fields of its long form. */
export const byFields = <A extends object>({ write }: { write: (namer: Namer, object: A) => object }): Cutter<A> => ({
  *parts(object) {
    let named: object | undefined
    const name = Predicate.hasProperty(object, "name") ? object.name : undefined
    for (const [field, value] of Object.entries({ name, ...write(byId, object) })) {
      const shown = (namer: Namer): unknown => Reflect.get((named ??= { name, ...write(namer, object) }), field)
      if (itemized.has(field) && Array.isArray(value)) {
        for (const [index, item] of value.entries()) {
          const show = (namer: Namer): string => lineOf(Reflect.get(Object(shown(namer)), index))
          yield { field, identity: undefined, content: JSON.stringify(item), show }
        }
      } else if (value !== undefined) {
        yield { field, identity: field, content: JSON.stringify(value), show: (namer) => lineOf(shown(namer)) }
      }
    }
  }
})

function* ruleParts<R extends object>(
  field: string,
  { write, line }: { write: (namer: Namer, rule: R) => object; line: (namer: Namer, rule: R) => string },
  rules: ReadonlyArray<R & { readonly id?: Id }>
): Iterable<Part> {
  for (const rule of rules) {
    yield { field, identity: rule.id, content: JSON.stringify(write(byId, rule)), show: (namer) => line(namer, rule) }
  }
}

const ruleSetFields = byFields(ruleSetNotation)

const ruleSetCutter: Cutter<WholeRuleSet> = {
  *parts(ruleSet) {
    yield* ruleSetFields.parts({ ...ruleSet, rules: [], denyRules: [], ipTablesRules: [] })
    yield* ruleParts("rules", allowRuleNotation, ruleSet.rules)
    yield* ruleParts("denyRules", denyRuleNotation, ruleSet.denyRules)
    yield* ruleParts("ipTablesRules", ipTablesRuleNotation, ruleSet.ipTablesRules)
  }
}

/** A ruleset must be `settled` before it is cut, or its deleted rules would count. */
export const cutters: Readonly<Record<Collection, Cutter<object>>> = {
  labelGroups: byFields(labelGroupNotation),
  services: byFields(serviceNotation),
  ruleSets: ruleSetCutter,
  ipLists: byFields(ipListNotation),
  virtualServices: byFields(virtualServiceNotation),
  firewallSettings: byFields(firewallSettingsNotation),
  virtualServers: byFields(virtualServerNotation),
  enforcementBoundaries: byFields(boundaryNotation),
  secureConnectGateways: byFields(secureConnectGatewayNotation)
}

/** Pairs each item of `after` with the first unpaired one of `before` that has its key. An undefined key matches none. */
export function* pairUp<B, A>(
  [before, after]: readonly [ReadonlyArray<B>, ReadonlyArray<A>],
  keyOf: (item: B | A) => Id | undefined,
  pairs = new Map<A, B>()
): Paced<Map<A, B>> {
  const [taken, keys] = [new Set(pairs.values()), new Map<B, Id | undefined>()]
  for (const item of before) yield void (taken.has(item) || keys.set(item, keyOf(item)))
  const free = groupBy([...keys.keys()].reverse(), (item) => keys.get(item))
  free.delete(undefined)
  for (const item of after) {
    const match = pairs.has(item) ? undefined : free.get(keyOf(item))?.pop()
    yield void (match !== undefined && pairs.set(item, match))
  }
  return pairs
}

function* partsOf<A>(cutter: Cutter<A>, object: A | undefined): Paced<Array<Part>> {
  const parts: Array<Part> = []
  for (const part of object === undefined ? [] : cutter.parts(object)) yield void parts.push(part)
  return parts
}

/** What differs between two forms, by field. With no `before` or no `after`, it is all that the other has but its name. */
export function* differencesOf<A>(
  cutter: Cutter<A>,
  forms: readonly [before: A | undefined, after: A | undefined],
  namers: readonly [before: Namer, after: Namer]
): Paced<Array<Difference>> {
  const parts = [yield* partsOf(cutter, forms[0]), yield* partsOf(cutter, forms[1])] as const
  const pairs = yield* pairUp(parts, ({ field, identity, content }) => `${field} ${identity} ${content}`)
  yield* pairUp(parts, ({ field, content }) => `${field} ${content}`, pairs)
  yield* pairUp(parts, ({ field, identity }) => (identity === undefined ? undefined : `${field} ${identity}`), pairs)
  const kept = new Set(pairs.values())
  const steps = [
    ...parts[0].flatMap((part) => (kept.has(part) ? [] : { field: part.field, before: part, after: undefined })),
    ...parts[1].map((part) => ({ field: part.field, before: pairs.get(part), after: part }))
  ]
  const fields = [...new Set([...parts[1], ...parts[0]].map(({ field }) => field))]
  const differences: Array<Difference> = []
  for (const { field, before, after } of steps.sort((a, b) => fields.indexOf(a.field) - fields.indexOf(b.field))) {
    if (before?.content === after?.content || (field === "name" && forms.includes(undefined))) continue
    const action = before === undefined ? "create" : after === undefined ? "delete" : "update"
    yield void differences.push({
      field,
      action,
      before: before?.show(namers[0]) ?? null,
      after: after?.show(namers[1]) ?? null
    })
  }
  return differences
}

export function* sayTheSame<A>(cutter: Cutter<A>, a: A, b: A): Paced<boolean> {
  const parts = [yield* partsOf(cutter, a), yield* partsOf(cutter, b)] as const
  if (parts[0].length !== parts[1].length) return false
  return (yield* pairUp(parts, ({ field, content }) => `${field} ${content}`)).size === parts[0].length
}
