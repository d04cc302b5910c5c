import type { Fault } from "@firebreak/core/internal"
import type { Entry, Policy } from "./protocol.js"
import { demandsIpsec } from "./rules/ipsec.js"

/** A policy that was made for an older agent, or kept by a static host, may demand IPsec and give no links. */
export const isEnforceable = (policy: Policy, entry: Entry): boolean =>
  policy.secureConnect !== undefined || !demandsIpsec(entry)

const needsIpsec = (need: string): boolean => need === "sec_connect" || need === "machine_auth"

const rulesNamed = 5

export const faultFor = (
  type: Fault["type"],
  message: string,
  sources: ReadonlyArray<Pick<Entry, "rule">>
): Array<Fault> => {
  const hrefs = [...new Set(sources.flatMap(({ rule }) => rule?.href ?? []))]
  const more = hrefs.length > rulesNamed ? ` and ${hrefs.length - rulesNamed} more` : ""
  return sources.length === 0 ? [] : [{ type, message: `${message}: ${hrefs.slice(0, rulesNamed).join(", ")}${more}` }]
}

/** A fault for each kind of thing in a policy that the agent does not carry out as written. */
export const gapsIn = (policy: Policy): Array<Fault> => {
  if (policy.enforcementMode === "idle") return []
  const { withheldRules } = policy
  const otherNeeds = new Set(withheldRules.flatMap(({ needs }) => needs.filter((need) => !needsIpsec(need))))
  return [
    ...faultFor(
      "secure_connect",
      "The agent finds no strongSwan to set IPsec up, so rules that demand sec_connect or machine_auth allow nothing",
      [
        ...[...policy.inbound, ...policy.outbound].filter((entry) => !isEnforceable(policy, entry)),
        ...withheldRules.filter(({ needs }) => needs.some(needsIpsec))
      ]
    ),
    ...[...otherNeeds].flatMap((need) =>
      faultFor(
        "unenforced",
        `The agent lacks ${need}, so rules that need it allow nothing`,
        withheldRules.filter(({ needs }) => needs.includes(need))
      )
    )
  ]
}
