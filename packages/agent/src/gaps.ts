import type { Fault } from "@firebreak/core/internal"
import type { Entry, Policy } from "./protocol.js"

interface Gap {
  readonly type: Fault["type"]
  readonly isIn: (entry: Entry) => boolean
  /** True when the entry would let through more than its rule means to. */
  readonly isLeftOut: boolean
  readonly message: string
}

const gaps: ReadonlyArray<Gap> = [
  {
    type: "secure_connect",
    isIn: ({ secConnect, machineAuth }) => secConnect || machineAuth,
    isLeftOut: true,
    message: "The agent sets up no IPsec, so rules that demand sec_connect or machine_auth allow nothing"
  },
  {
    type: "unenforced",
    isIn: ({ fqdns }) => fqdns.length > 0,
    isLeftOut: true,
    message: "The agent does not follow DNS, so the FQDNs of these rules allow nothing"
  },
  {
    type: "unenforced",
    isIn: ({ stateless }) => stateless,
    isLeftOut: false,
    message: "Stateless rules are enforced with connection tracking, like any other"
  }
]

export const isEnforceable = (entry: Entry): boolean => !gaps.some(({ isIn, isLeftOut }) => isLeftOut && isIn(entry))

const rulesNamed = 5

const faultFor = (type: Fault["type"], message: string, sources: ReadonlyArray<Pick<Entry, "rule">>): Array<Fault> => {
  const hrefs = [...new Set(sources.flatMap(({ rule }) => rule?.href ?? []))]
  const more = hrefs.length > rulesNamed ? ` and ${hrefs.length - rulesNamed} more` : ""
  return sources.length === 0 ? [] : [{ type, message: `${message}: ${hrefs.slice(0, rulesNamed).join(", ")}${more}` }]
}

/** A fault for each kind of thing in a policy that the agent does not carry out as written. */
export const gapsIn = (policy: Policy, host: { readonly isForwarding: boolean }): Array<Fault> => {
  if (policy.enforcementMode === "idle") return []
  const entries = [...policy.inbound, ...policy.outbound]
  const forwarding: Fault = {
    type: "unenforced",
    message: "This host forwards packets, as for containers or virtual machines, and those are not filtered"
  }
  return [
    ...gaps.flatMap(({ type, message, isIn }) => faultFor(type, message, entries.filter(isIn))),
    ...faultFor("unenforced", "Custom iptables rules are not applied", policy.ipTablesRules),
    ...(host.isForwarding ? [forwarding] : [])
  ]
}
