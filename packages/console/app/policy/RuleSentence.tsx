import { Ban, Check, OctagonX } from "lucide-react"
import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { Badge, type Look, Pill } from "../ui/marks.js"
import { refsOf } from "./actors.js"
import type { NameOf, Ref } from "./names.js"
import { joined, sidePhrase, Worded } from "./phrases.js"
import { describePorts, type PortEntry } from "./ports.js"

type AllowRule = Reply<"secRules", "get">

export type RuleService = Ref | PortEntry

/** An allow rule, a deny rule or a boundary, stored or not. */
export type RuleLike = Pick<AllowRule, "consumers" | "providers"> &
  Partial<Omit<AllowRule, "ingress_services">> & {
    readonly ingress_services: ReadonlyArray<RuleService>
    readonly override?: boolean
  }

export type RuleAction = "allow" | "deny"

export const verbs = {
  allow: { text: "Allow", tone: "good", icon: Check },
  deny: { text: "Deny", tone: "bad", icon: Ban },
  override: { text: "Always deny", tone: "bad", icon: OctagonX }
} satisfies Record<string, Look>

export const isNamed = (service: RuleService): service is Ref => "href" in service

export const describeService = (service: RuleService, nameOf: NameOf): string =>
  isNamed(service) ? nameOf(service).text : describePorts(service)

const servicePills = (services: ReadonlyArray<RuleService>, nameOf: NameOf): ReactNode =>
  joined(
    services.map((service, index) => <Pill key={index} text={describeService(service, nameOf)} />),
    " or "
  )

const sides = [
  ["consumers", "sources"],
  ["providers", "destinations"]
] as const

/** Whatever else changes what the rule does. */
const remarksOn = (rule: RuleLike, nameOf: NameOf): Array<ReactNode> => {
  const { egress_services: programs = [], consuming_security_principals: groups = [] } = rule
  return [
    rule.sec_connect && "Only traffic that IPsec protects.",
    rule.machine_auth && "Only from authenticated machines.",
    rule.stateless && "Stateless.",
    rule.network_type === "non_brn" && "Only off the corporate network.",
    rule.network_type === "all" && "On and off the corporate network.",
    programs.length > 0 && <>Only from the programs of {servicePills(programs, nameOf)}.</>,
    groups.length > 0 && <>Only for users in {servicePills(groups, nameOf)}.</>,
    ...sides.flatMap(([side, noun]) => {
      const resolved = rule.resolve_labels_as?.[side] ?? []
      return [
        rule.use_workload_subnets?.includes(side) && `The whole subnets of the ${noun} count.`,
        resolved.includes("virtual_services") &&
          `The ${noun}’ labels pick virtual services ${resolved.includes("workloads") ? "too" : "only"}.`
      ]
    }),
    rule.ingress_services.length > 0 &&
      rule.providers.some(({ virtual_service, virtual_server }) => virtual_service ?? virtual_server) &&
      "A virtual service or server is reached on its own ports."
  ].filter(Boolean)
}

export const bringsOwnPorts = ({ resolve_labels_as }: Pick<RuleLike, "resolve_labels_as">): boolean =>
  resolve_labels_as?.providers.includes("workloads") === false

interface ClauseProps extends Readonly<Record<"from" | "to" | "on", ReactNode>> {
  readonly verb: Look
  readonly action: RuleAction
  readonly isUnscoped: boolean | undefined
}

/** The order of words that every rule has, stored or suggested. */
export const Clause = ({ verb, action, from, isUnscoped, to, on }: ClauseProps): ReactNode => (
  <>
    <Badge {...verb} /> {from}
    {isUnscoped && ", in or outside the scope,"} <strong>{action === "allow" ? "to reach" : "access to"}</strong> {to}{" "}
    <strong>on</strong> {on}
  </>
)

/** A rule in words, with all that it does but its ruleset's scopes. A boundary is a deny. It is inline, so it fits in a cell. */
export const RuleSentence = ({ rule, action }: { readonly rule: RuleLike; readonly action: RuleAction }): ReactNode => {
  const { consumers, providers, ingress_services: services } = rule
  const refs = [
    ...refsOf([...consumers, ...providers]),
    ...services.filter(isNamed),
    ...(rule.egress_services ?? []),
    ...(rule.consuming_security_principals ?? [])
  ]
  return (
    <Worded refs={refs}>
      {(nameOf) => {
        const remarks = remarksOn(rule, nameOf)
        return (
          <>
            <Clause
              verb={verbs[rule.override ? "override" : action]}
              action={action}
              from={sidePhrase(consumers, nameOf)}
              isUnscoped={rule.unscoped_consumers}
              to={sidePhrase(providers, nameOf)}
              on={services.length > 0 ? servicePills(services, nameOf) : bringsOwnPorts(rule) ? "their own ports" : "…"}
            />
            {remarks.length > 0 && <span className="remarks">{joined(remarks, " ")}</span>}
          </>
        )
      }}
    </Worded>
  )
}
