import type { Effect } from "effect"
import type { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived, Shared } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { atOnce, paced, type Paced } from "../../base/runtime/pacing.js"
import { boundaryKind } from "../../records/boundaries.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import type { Occupant } from "../../records/container-addresses.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { ruleSetKind } from "../../records/rule-sets.js"
import { type Restriction, restrictionsOf } from "../meaning/restrictions.js"
import type { RuleSide } from "../meaning/scopes.js"
import { Classifier } from "./Classifier.js"
import { type CompiledRule, compileRules, type RuleSources } from "./compile.js"
import { Identity } from "./Identity.js"
import { RuleGroups } from "./RuleGroup.js"
import { RuleIndex } from "./RuleIndex.js"
import { Subnets } from "./Subnets.js"

/** One version of an org's rules, compiled. It holds no workload, so writes to the inventory leave it standing. */
export class Policy {
  /** Every set of addresses that some rule tests. */
  readonly addressSets: ReadonlyArray<AddressSet>
  readonly classifier: Classifier
  private readonly positions: ReadonlyMap<CompiledRule, number>
  private readonly identities = new Map<string, Identity>()

  private constructor(
    readonly rules: ReadonlyArray<CompiledRule>,
    readonly restrictions: ReadonlyArray<Restriction>,
    readonly groups: RuleGroups,
    private readonly indexes: Readonly<Record<RuleSide, RuleIndex>>
  ) {
    this.positions = new Map(rules.map((rule, position) => [rule, position]))
    this.classifier = new Classifier(rules)
    const remotes = rules.flatMap(({ providers, consumers }) => [...providers.remotes, ...consumers.remotes])
    this.addressSets = [...new Set(remotes.map(({ addresses }) => addresses))]
  }

  static *of(rules: ReadonlyArray<CompiledRule>, restrictions: ReadonlyArray<Restriction>): Paced<Policy> {
    const groups = yield* RuleGroups.of(rules)
    const providers = yield* RuleIndex.of(groups.on.providers)
    const consumers = yield* RuleIndex.of(groups.on.consumers)
    return new Policy(rules, restrictions, groups, { providers, consumers })
  }

  /** Sorts rules as the policy lists them, so that an answer does not depend on how the index found them. */
  inOrder(rules: ReadonlySet<CompiledRule>): Array<CompiledRule> {
    return [...rules].toSorted((a, b) => this.placeOf(a) - this.placeOf(b))
  }

  placeOf(rule: CompiledRule): number {
    return this.positions.get(rule) ?? 0
  }

  identityOf(view: View, occupant: Occupant, options?: { readonly asIfCapable: boolean }): Identity {
    const { name, traits } = this.classifier.classify(view, occupant, options?.asIfCapable)
    return ensure(this.identities, name, () => new Identity(name, traits(), this.indexes))
  }

  /** The identity of the workloads that have this one in another policy, if both policies give them the same name. */
  identityLike({ name, traits }: Identity): Identity {
    return ensure(this.identities, name, () => new Identity(name, traits, this.indexes))
  }
}

export function* compilePolicy(view: View, sources: RuleSources): Paced<Policy> {
  return yield* Policy.of(yield* compileRules(view, sources), restrictionsOf(view))
}

const compilationOf = derivedFromTables(Object.values(policyKinds), () => new Shared<Policy>())

const compileWhole = (view: View) => (): Paced<Policy> =>
  compilePolicy(view, { ruleSets: view.table(ruleSetKind).allLive(), boundaries: view.table(boundaryKind).allLive() })

/** Null for a policy in which no rule uses subnets, as in most. */
const subnetsOf = derived((policy: Policy) => ({
  subnets: Subnets.of(policy, (rules) => Policy.of(rules, policy.restrictions))
}))

/** The compiled policy of a view. It is compiled again only when a policy object changes, or a subnet that a rule uses. */
export const policyOf = (view: View): Policy => {
  const policy = compilationOf(view).now(compileWhole(view))
  const { subnets } = subnetsOf(policy)
  return subnets === null ? policy : atOnce(subnets.policyAt(view))
}

/** The same, for a caller that can pause. */
export function* preparePolicy(view: View): Paced<Policy> {
  const policy = yield* compilationOf(view).steps(compileWhole(view))
  const { subnets } = subnetsOf(policy)
  return subnets === null ? policy : yield* subnets.policyAt(view)
}

/** Compiles in slices, so that the code after it finds the policy ready and holds nobody up. */
export const compileAhead = (view: View): Effect.Effect<Policy> => paced(() => preparePolicy(view))
