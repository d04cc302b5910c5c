import type { ReactNode } from "react"
import { type Body, idOf, type Reply } from "../../api/client.js"
import { Checkbox, Select } from "../../ui/fields.js"
import type { Editable, Stored } from "../editing/Editable.js"
import { DescriptionField } from "../editing/parts.js"
import { isUnscoped, type Scopes } from "../phrases.js"
import type { Offer } from "../pickers.js"
import { type RuleAction, type RuleLike, RuleSentence } from "../RuleSentence.js"
import { blankTraffic, type Traffic, trafficBody, TrafficFields, trafficLabels, trafficOf } from "./traffic.js"

/** What the rules of a ruleset need to know of it. */
export interface Holder {
  readonly href: string
  readonly scopes: Scopes
  readonly isWritable: boolean
  /** What the server would refuse this caller in it. */
  readonly limits: Reply<"ruleSets", "get">["limits"]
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

const heldBy = ({ href, isWritable, limits }: Holder) => ({
  parent: href,
  isWide: true,
  mayCreate: () => isWritable,
  mayChange: (rule: Stored) => isWritable && !limits?.locked_rules.some((locked) => locked.href === rule.href)
})

interface Props {
  readonly holder: Holder
  readonly action: RuleAction
  readonly record: RuleLike | undefined
  readonly values: Common
  readonly set: (change: Partial<Common>) => void
  readonly children: ReactNode
}

const RuleFields = ({ holder: { scopes, limits }, action, record, values, set, children }: Props): ReactNode => {
  const offers: Array<Offer> = ["all", "label", "label_group", "ip_list", "workload"]
  if (action === "allow") offers.push("virtual_service")
  const isOpen = (field: string): boolean => !limits?.refused_in_rules.includes(field)
  return (
    <>
      <TrafficFields
        rule={{ ...record, ...values }}
        action={action}
        scopes={scopes}
        set={set}
        sources={offers.filter(isOpen)}
        destinations={offers}
      />
      <DescriptionField values={values} set={set} />
      <div className="stack tight">
        <Checkbox label={labels.enabled} value={values.enabled} onChange={(enabled) => set({ enabled })} />
        {isOpen("unscoped_consumers") && (!isUnscoped(scopes) || record?.unscoped_consumers) && (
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

const handlings = { plain: "Any traffic, tracked by connection", ...demands }

export const allowRulesOf = (holder: Holder): Editable<AllowRule, AllowValues, Body<"secRules", "create">> => ({
  ...heldBy(holder),
  noun: "allow rule",
  routes: (client) => client.secRules,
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
          <Select
            label="What it lets through"
            hint="The Linux agent can do neither of the last two, so there such a rule allows nothing."
            options={handlings}
            value={
              (["stateless", "sec_connect", "machine_auth"] as const).find((name) => props.values[name]) ?? "plain"
            }
            onChange={(chosen) =>
              props.set({
                stateless: chosen === "stateless",
                sec_connect: chosen === "sec_connect",
                machine_auth: chosen === "machine_auth"
              })
            }
          />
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
  routes: (client) => client.denyRules,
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
