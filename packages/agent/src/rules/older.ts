// Release 0.1.0 never cut an open connection, so a host that it protected may have some that its policy blocks. An
// upgrade must not cut those. They are spared until a policy takes something away. One that the policy did allow after
// the upgrade is like any other, and is cut when its peer loses that right.
import { directions } from "../outcomes.js"
import type { Entry, Policy } from "../protocol.js"
import type { Part } from "../table.js"
import { labels } from "./words.js"

const rulesIn = (policy: Policy, actions: ReadonlyArray<Entry["action"]>): Array<string> =>
  directions.flatMap((direction) =>
    policy[direction].flatMap(({ action, rule }) => (actions.includes(action) ? (rule?.href ?? "") : []))
  )

/** Whether the next policy has another mode, a new deny, or lacks an allow rule. */
export const takesSomethingAway = (before: Policy, next: Policy): boolean => {
  const denies = new Set(rulesIn(before, ["deny", "override_deny"]))
  const allows = new Set([
    ...rulesIn(next, ["allow", "allow_open"]),
    ...next.withheldRules.map(({ rule }) => rule.href)
  ])
  return (
    next.quarantined ||
    next.enforcementMode !== before.enforcementMode ||
    rulesIn(next, ["deny", "override_deny"]).some((href) => !denies.has(href)) ||
    rulesIn(before, ["allow"]).some((href) => !allows.has(href))
  )
}

/** Every connection that began under these rules has the label `seen`. */
export const sparing: Part = {
  sets: [{ name: "once_allowed", settings: ["typeof ct id", "size 1048576", "flags dynamic"] }],
  chains: [
    {
      name: "remember_older",
      rules: [`ct label ${labels.seen} return`, "ct status confirmed add @once_allowed { ct id }"]
    },
    {
      name: "spare_older",
      rules: [`ct label ${labels.seen} return`, "ct state established ct id != @once_allowed accept"]
    }
  ]
}
