/**
 * Gives each application its ruleset, which has a scope for each of its environments that can need a rule.
 *
 * An existing ruleset is used if its scopes take in that one application, by the keys that make an instance, and no other tool manages it. Its
 * scopes are never changed, as that would widen the rules that it has.
 */
import { Array as Arr } from "effect"
import { limits } from "../../base/limits.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { selectorOf } from "../../evaluator/meaning/selectors.js"
import { ruleSets } from "../../policy/rule-sets/RuleSets.js"
import type { View } from "../../records/catalog/View.js"
import { type LabelId, labelsOf } from "../../records/labels.js"
import { type RuleSet, type RuleSetId, ruleSetKind, scopesOf } from "../../records/rule-sets.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Connection, Host } from "../connections/Connection.js"
import type { Estate, Instance } from "./Estate.js"
import { labelsOfInstance } from "./parties.js"

/** The ruleset of a suggested rule. */
export interface Home {
  /** Null for one that is still to be made. */
  readonly id: RuleSetId | null
  readonly name: string
  readonly scopes: ReadonlyArray<ReadonlyArray<LabelId>>
}

/** A ruleset with more is not that of one application. */
const mostScopes = 100

const keyOf = (labels: ReadonlyArray<LabelId>): string => labels.toSorted((a, b) => a - b).join()

/** A scope that has several labels of one key, or a group, stands for one scope of each. Undefined where one has an exclusion. */
const homeOf = (view: View, ruleSet: RuleSet): Home | undefined => {
  const scopes: Array<ReadonlyArray<LabelId>> = []
  for (const scope of scopesOf(ruleSet)) {
    let copies: Array<ReadonlyArray<LabelId>> = [[]]
    for (const { included, excluded } of selectorOf(view, scope)) {
      if (included === null || excluded !== null || scopes.length + copies.length * included.size > mostScopes)
        return undefined
      copies = copies.flatMap((labels) => Array.from(included, (label) => [...labels, label]))
    }
    scopes.push(...copies)
  }
  return { id: ruleSet.id, name: ruleSet.name, scopes: Arr.dedupeWith(scopes, (a, b) => keyOf(a) === keyOf(b)) }
}

/**
 * The instances in whose scope a rule for some real traffic would stand. It takes all of the window's, so that a ruleset is the
 * same whichever hosts were asked about.
 */
export function* instancesInUse(estate: Estate, real: ReadonlyArray<Connection>): Paced<Set<Instance>> {
  const [hosts, instances] = [new Set<Host>(), new Set<Instance>()]
  for (const [index, { source, destination }] of real.entries()) {
    if (index % 256 === 0) yield
    const { host } = destination.host.occupant === null ? source : destination
    if (hosts.has(host)) continue
    hosts.add(host)
    const instance = host.occupant && estate.groupOf(host.occupant)?.instance
    if (instance) instances.add(instance)
  }
  return instances
}

export class RuleSetPicker {
  private readonly usable: ReadonlyArray<{ readonly home: Home; readonly isWritable: boolean }>
  private readonly byLabel: ReadonlyMap<LabelId | undefined, RuleSetPicker["usable"]>
  private readonly names: Set<string>
  private readonly homes = new Map<Instance | string, Home>()
  private readonly byApplication: ReadonlyMap<LabelId | null, ReadonlyArray<Instance>>

  constructor(
    private readonly reading: Reading,
    private readonly estate: Estate,
    inUse: ReadonlySet<Instance>
  ) {
    const all = [...reading.view.table(ruleSetKind).values()].sort((a, b) => a.id - b.id)
    this.names = new Set(all.map(({ name }) => name))
    this.usable = all
      .filter((each) => each.enabled && each.deletedAt === null && each.externalDataSet === null)
      .filter((each) => ruleSets.may(reading, "read", each))
      .flatMap((each) => {
        const home = homeOf(reading.view, each)
        return home === undefined ? [] : { home, isWritable: ruleSets.may(reading, "write", each) }
      })
    this.byLabel = groupBy(this.usable, ({ home }) => this.applicationOf(home))
    this.byApplication = groupBy(inUse, ({ application }) => application)
  }

  /** The ruleset of the whole org that has this name, or one like it where that is taken. */
  general(name: string): Home {
    const isIt = ({ name: its, scopes }: Home): boolean =>
      its.replace(/ \d+$/, "") === name && scopes.some(({ length }) => length === 0)
    return ensure(
      this.homes,
      name,
      () => this.usable.find(({ home }) => isIt(home))?.home ?? { id: null, name: this.freeName(name), scopes: [[]] }
    )
  }

  of(instance: Instance): Home {
    const { application } = instance
    if (application === null) return this.general("All workloads")
    return ensure(this.homes, instance, () => this.existing(instance) ?? this.made(instance, application))
  }

  private mayWrite(instance: Instance): boolean {
    return this.reading.access.reach(["rule_sets", "write"])?.coversLabels(labelsOfInstance(instance)) ?? false
  }

  /** The application of a ruleset whose scopes have its label, and either no other or one of each further key. */
  private applicationOf({ scopes }: Home): LabelId | undefined {
    const { keys } = this.estate
    const applications = scopes.map((scope) => {
      const labels = labelsOf(this.reading.view, scope)
      const hasEach = labels.length === keys.length && keys.every((key) => labels.some((label) => label.key === key))
      const isPlain = hasEach || (labels.length === 1 && scopes.length === 1)
      return isPlain ? labels.find(({ key }) => key === keys[0])?.id : undefined
    })
    return new Set(applications).size === 1 ? applications[0] : undefined
  }

  private existing(instance: Instance): Home | undefined {
    const own = keyOf(labelsOfInstance(instance))
    const homes = ((instance.application !== null && this.byLabel.get(instance.application)) || [])
      .filter(({ isWritable }) => isWritable || !this.mayWrite(instance))
      .map(({ home }) => home)
    return (
      homes.find(({ scopes }) => scopes.some((scope) => keyOf(scope) === own)) ??
      homes.find(({ scopes: [scope] }) => scope?.length === 1)
    )
  }

  /** A new ruleset is for all the application's instances that are in use and have none, as far as the caller may write them. */
  private made(instance: Instance, application: LabelId): Home {
    const all = this.byApplication.get(application) ?? []
    const served = this.mayWrite(instance)
      ? all.filter((each) => this.mayWrite(each) && this.existing(each) === undefined)
      : [instance]
    const valuesOf = (labels: ReadonlyArray<LabelId>): Array<string> =>
      labelsOf(this.reading.view, labels).map(({ value }) => value)
    const environments = served.length < all.length ? served.flatMap((each) => valuesOf(each.environment)).sort() : []
    const name = this.freeName([...valuesOf([application]), ...environments].join(" "))
    const scopes = served.map(labelsOfInstance).sort((a, b) => (a.join() < b.join() ? -1 : 1))
    const home = { id: null, name, scopes }
    for (const each of served) this.homes.set(each, home)
    return home
  }

  private freeName(wanted: string): string {
    const start = wanted.length > limits.nameLength - 10 ? [...wanted].slice(0, 120).join("") : wanted
    let name = start
    for (let number = 2; this.names.has(name); number++) name = `${start} ${number}`
    this.names.add(name)
    return name
  }
}
