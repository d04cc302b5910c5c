// What a limited ruleset manager is not offered, since the server would refuse it. See docs/access.md.
import type { Caller } from "../../api/caller.js"
import type { RuleLike } from "../RuleSentence.js"

export const isLimitedManager = ({ rule_set_scopes }: Caller): boolean =>
  rule_set_scopes.every(({ limited }) => limited)

export const isBeyondLimited = (rule: RuleLike): boolean =>
  rule.unscoped_consumers === true ||
  rule.consumers.some(({ ip_list, label_group }) => ip_list ?? label_group) ||
  (rule.consuming_security_principals ?? []).length > 0
