import type { ReactNode } from "react"
import { api, type Body, idOf, type Reply } from "../../api/client.js"
import { Checkbox } from "../../ui/fields.js"
import type { Editable } from "../editing/Editable.js"
import { DescriptionField } from "../editing/parts.js"
import { isUnscoped, type Scopes } from "../phrases.js"
import type { Offer } from "../pickers.js"
import { type RuleAction, type RuleLike, RuleSentence } from "../RuleSentence.js"
import { isBeyondLimited } from "./limits.js"
import { blankTraffic, type Traffic, trafficBody, TrafficFields, trafficLabels, trafficOf } from "./traffic.js"

/** What the rules of a ruleset need to know of it. */
export interface Holder {
  readonly href: string
  readonly scopes: Scopes
  readonly isWritable: boolean
  /** Whether the caller is a limited ruleset manager. */
  readonly isLimited: boolean
}

interface Common extends Traffic {
  readonly description: string
  readonly unscoped_consumers: boolean
}

type AllowRule = Reply<"secRules", "get">
type DenyRule = Reply<"denyRules", "get">

const blank: Common = { ...blankTraffic, description: "", unscoped_consumers: false }
const labels = {
  ...trafficLabels,
  description: "Description",
  unscoped_consumers: "The sources may be outside the scope"
}

const commonOf = (rule: AllowRule | DenyRule): Common => ({
  ...trafficOf(rule),
  description: rule.description ?? "",
  unscoped_consumers: rule.unscoped_consumers
})

const commonBody = (values: Common, record: RuleLike | undefined) => ({
  ...trafficBody(values, record),
  description: values.description || null,
  unscoped_consumers: values.unscoped_consumers
})

const heldBy = ({ href, isWritable, isLimited }: Holder) => ({
  parent: href,
  isWide: true,
  mayCreate: () => isWritable,
  mayChange: (rule: RuleLike) => isWritable && !(isLimited && isBeyondLimited(rule))
})

interface Props {
  readonly holder: Holder
  readonly action: RuleAction
  readonly record: RuleLike | undefined
  readonly values: Common
  readonly set: (change: Partial<Common>) => void
  readonly children: ReactNode
}

const RuleFields = ({ holder: { scopes, isLimited }, action, record, values, set, children }: Props): ReactNode => {
  const offers: Array<Offer> = ["all", "labels", "groups", "ipLists", "workloads"]
  if (action === "allow") offers.push("virtualServices")
  return (
    <>
      <TrafficFields
        rule={{ ...record, ...values }}
        action={action}
        scopes={scopes}
        set={set}
        sources={offers.filter((offer) => !isLimited || (offer !== "groups" && offer !== "ipLists"))}
        destinations={offers}
      />
      <DescriptionField values={values} set={set} />
      <div className="stack tight">
        <Checkbox label={labels.enabled} value={values.enabled} onChange={(enabled) => set({ enabled })} />
        {!isLimited && (!isUnscoped(scopes) || record?.unscoped_consumers) && (
          <Checkbox
            label={labels.unscoped_consumers}
            value={values.unscoped_consumers}
            onChange={(unscoped_consumers) => set({ unscoped_consumers })}
          />
        )}
        {children}
      </div>
    </>
  )
}

const demands = {
  stateless: "Stateless: hosts pass the traffic without tracking it",
  sec_connect: "Only traffic that IPsec protects",
  machine_auth: "Only from authenticated machines"
}

type AllowValues = Common & Readonly<Record<keyof typeof demands, boolean>>

const demandsIn = ({ stateless, sec_connect, machine_auth }: Pick<AllowValues, keyof typeof demands>) => ({
  stateless,
  sec_connect,
  machine_auth
})

export const allowRulesOf = (holder: Holder): Editable<AllowRule, AllowValues, Body<"secRules", "create">> => ({
  ...heldBy(holder),
  noun: "allow rule",
  routes: () => api.secRules,
  nameOf: (rule) => `Rule ${idOf(rule)}`,
  Summary: ({ record }) => <RuleSentence rule={record} action="allow" />,
  loss: () => "Hosts that enforce policy will block what only this rule allows.",
  blank: { ...blank, stateless: false, sec_connect: false, machine_auth: false },
  labels: { ...labels, ...demands },
  valuesOf: (rule) => ({ ...commonOf(rule), ...demandsIn(rule) }),
  bodyOf: (values, record) => ({
    ...commonBody(values, record),
    ...demandsIn(values),
    resolve_labels_as: record?.resolve_labels_as ?? { providers: ["workloads"], consumers: ["workloads"] }
  }),
  Fields: (props) => (
    <RuleFields holder={holder} action="allow" {...props}>
      <details className="more-settings">
        <summary>More settings</summary>
        <div className="stack tight">
          {(["stateless", "sec_connect", "machine_auth"] as const).map((name) => (
            <Checkbox
              key={name}
              label={demands[name]}
              value={props.values[name]}
              onChange={(isOn) => props.set({ [name]: isOn })}
            />
          ))}
          <p className="muted small">
            The Linux agent can do neither of the last two, so there such a rule allows nothing.
          </p>
        </div>
      </details>
    </RuleFields>
  )
})

type DenyValues = Common & { readonly override: boolean }

const override = "Override: deny even what an allow rule allows"

export const denyRulesOf = (holder: Holder): Editable<DenyRule, DenyValues, Body<"denyRules", "create">> => ({
  ...heldBy(holder),
  noun: "deny rule",
  routes: () => api.denyRules,
  nameOf: (rule) => `Deny rule ${idOf(rule)}`,
  Summary: ({ record }) => <RuleSentence rule={record} action="deny" />,
  loss: () => "What only this rule blocks will pass.",
  blank: { ...blank, override: false },
  labels: { ...labels, override },
  valuesOf: (rule) => ({ ...commonOf(rule), override: rule.override }),
  bodyOf: (values, record) => ({ ...commonBody(values, record), override: values.override }),
  Fields: (props) => (
    <RuleFields holder={holder} action="deny" {...props}>
      <Checkbox label={override} value={props.values.override} onChange={(override) => props.set({ override })} />
    </RuleFields>
  )
})
