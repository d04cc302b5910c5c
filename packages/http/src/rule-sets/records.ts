import { type Actor as ActorType, RuleSetId } from "@firebreak/core"
import { Actor, DenyRuleInput, type Id, IpTablesRuleInput, RuleInput, ruleSetFields } from "@firebreak/core/internal"
import { Schema, String as EffectString } from "effect"
import { IngressServices } from "../services/ports.js"
import { Caps, policyStamps } from "../wire/common.js"
import { href, NestedHref } from "../wire/forms.js"
import { writtenAs } from "../wire/write.js"

const ActorShape = Schema.Struct({
  ...Actor.from.fields,
  exclusion: Schema.optional(Schema.Boolean),
  /** The older name of `virtualService`, which only the answers of `allow` have beside it. */
  boundService: Actor.from.fields.virtualService
})

/** Only a label or a label group can be excluded, and Terraform refuses the key on any other actor. */
const Actors = Schema.Array(
  writtenAs(ActorShape, ({ exclusion, ...actor }: ActorType) =>
    actor.label === undefined && actor.labelGroup === undefined ? actor : { ...actor, exclusion }
  )
)

/** Terraform crashes on the key in any actor of an iptables rule, so there it is written only when it is true. */
const IpTablesActors = Schema.Array(
  writtenAs(ActorShape, ({ exclusion, ...actor }: ActorType) => (exclusion ? { ...actor, exclusion } : actor))
)

export const parties = { providers: Actors, consumers: Actors, ingressServices: IngressServices }

export const RuleRecord = Schema.Struct({ href: NestedHref, ...RuleInput.fields, ...parties, ...policyStamps })

export const DenyRuleRecord = Schema.Struct({
  href: NestedHref,
  ...DenyRuleInput.fields,
  ...parties,
  caps: Caps,
  ...policyStamps
})

export const IpTablesRuleRecord = Schema.Struct({
  href: NestedHref,
  ...IpTablesRuleInput.fields,
  actors: IpTablesActors,
  ...policyStamps
})

const Limits = Schema.Struct({
  lockedRules: Schema.Array(
    writtenAs(Schema.Struct({ href: NestedHref }), (href: typeof NestedHref.Type) => ({ href }))
  ),
  isLocked: Schema.Boolean,
  refusedInRules: Schema.Array(writtenAs(Schema.String, EffectString.camelToSnake))
})

export const RuleSetRecord = Schema.Struct({
  href: href(RuleSetId),
  ...ruleSetFields,
  rules: Schema.Array(RuleRecord),
  denyRules: Schema.Array(DenyRuleRecord),
  ipTablesRules: Schema.Array(IpTablesRuleRecord),
  caps: Caps,
  limits: Schema.optional(Limits),
  ...policyStamps
})

export const presentRule =
  (kind: string) =>
  <R extends { readonly id: Id; readonly ruleSet: Id; readonly permitted: ReadonlyArray<string> }>(
    rule: R
  ): R & { readonly href: typeof NestedHref.Type; readonly caps: ReadonlyArray<string> } => ({
    ...rule,
    href: { kind, id: rule.id, parent: rule.ruleSet },
    caps: rule.permitted
  })
