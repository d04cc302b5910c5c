// The three fields that allow rules, deny rules and boundaries share.
import type { ReactNode } from "react"
import type { Body } from "../../api/client.js"
import { Mistake } from "../../api/problems.js"
import type { Actor } from "../actors.js"
import { required } from "../editing/Editable.js"
import { type Scopes, ScopesPhrase } from "../phrases.js"
import { ActorPicker, exclusionHint, type Offer, ServicePicker } from "../pickers.js"
import {
  bringsOwnPorts,
  isNamed,
  type RuleAction,
  type RuleLike,
  RuleSentence,
  type RuleService
} from "../RuleSentence.js"

export interface Traffic {
  readonly consumers: ReadonlyArray<Actor>
  readonly providers: ReadonlyArray<Actor>
  readonly ingress_services: ReadonlyArray<RuleService>
  readonly enabled: boolean
}

export const blankTraffic: Traffic = { consumers: [], providers: [], ingress_services: [], enabled: true }
export const trafficLabels = { consumers: "From", providers: "To", ingress_services: "On", enabled: "Enabled" }

export const trafficOf = ({ consumers, providers, ingress_services, enabled }: Traffic): Traffic => ({
  consumers,
  providers,
  ingress_services,
  enabled
})

type TrafficBody = Omit<Traffic, "ingress_services"> & Pick<Body<"secRules", "create">, "ingress_services">

const inBody = (service: RuleService): TrafficBody["ingress_services"][number] => {
  if (isNamed(service)) return service
  const { proto, port, to_port } = service
  if (proto === 6 || proto === 17) return { proto, port, to_port }
  throw new Mistake("ingress_services", "Any protocol but TCP and UDP needs a service.")
}

export const trafficBody = (values: Traffic, record?: RuleLike): TrafficBody => ({
  enabled: values.enabled,
  consumers: required("consumers", values.consumers, "Choose the sources. For any host, choose “All workloads”."),
  providers: required("providers", values.providers, "Choose the destinations. For any host, choose “All workloads”."),
  ingress_services: (record !== undefined && bringsOwnPorts(record)
    ? values.ingress_services
    : required(
        "ingress_services",
        values.ingress_services,
        "Choose a service or a port. For any, choose “All Services”."
      )
  ).map(inBody)
})

interface Props {
  /** The stored rule with the form's values laid over it. */
  readonly rule: RuleLike
  readonly action: RuleAction
  /** Those of its ruleset. A boundary has none. */
  readonly scopes?: Scopes
  readonly set: (change: Partial<Traffic>) => void
  readonly sources: ReadonlyArray<Offer>
  readonly destinations: ReadonlyArray<Offer>
}

export const TrafficFields = ({ rule, action, scopes, set, sources, destinations }: Props): ReactNode => (
  <>
    <div className="reading" role="group" aria-label="How it reads">
      <RuleSentence rule={rule} action={action} />
      {scopes && (
        <p className="muted small">
          In a ruleset for <ScopesPhrase scopes={scopes} />
        </p>
      )}
    </div>
    <div className="columns">
      <ActorPicker
        label={trafficLabels.consumers}
        name="consumers"
        placeholder="Who opens the connection"
        hint={exclusionHint}
        offers={sources}
        value={rule.consumers}
        onChange={(consumers) => set({ consumers })}
      />
      <ActorPicker
        label={trafficLabels.providers}
        name="providers"
        placeholder="Who accepts it"
        hint="Labels of different keys must all hold."
        offers={destinations}
        value={rule.providers}
        onChange={(providers) => set({ providers })}
      />
    </div>
    {!bringsOwnPorts(rule) && (
      <ServicePicker
        label={trafficLabels.ingress_services}
        name="ingress_services"
        takes="ranges"
        value={rule.ingress_services}
        onChange={(ingress_services) => set({ ingress_services })}
      />
    )}
  </>
)
