// Custom iptables rules run beside a host's policy. No decision reads their text, so answers say where they are in force.
import { derived } from "../../base/runtime/derived.js"
import type { CompiledRule } from "./compile.js"
import type { Identity } from "./Identity.js"
import type { RuleGroup } from "./RuleGroup.js"

const customRulesIn = derived(({ rules }: RuleGroup) => rules.filter(({ action }) => action === "custom"))

/** The custom rules that select the hosts of an identity, in no order, whether or not their agents apply them. */
export const customRulesOf = (identity: Identity): Set<CompiledRule> =>
  new Set(identity.membershipsOn("providers").flatMap(({ group }) => customRulesIn(group)))
