import type * as Core from "@firebreak/core"

/** Everything that a decision depends on, in one version of the policy, as the public API returns it. */
export interface World {
  readonly labels: ReadonlyArray<Core.Label>
  readonly workloads: ReadonlyArray<Core.Workload>
  readonly bindings: ReadonlyArray<Core.ServiceBinding>
  readonly groups: ReadonlyArray<Core.LabelGroup>
  readonly services: ReadonlyArray<Core.Service>
  readonly ipLists: ReadonlyArray<Core.IpList>
  readonly virtualServices: ReadonlyArray<Core.VirtualService>
  readonly virtualServers: ReadonlyArray<VirtualServer>
  readonly gateways: ReadonlyArray<Core.SecureConnectGateway>
  readonly ruleSets: ReadonlyArray<Core.RuleSet>
  readonly boundaries: ReadonlyArray<Core.Boundary>
  readonly firewall: Core.FirewallSettings
  /** The addresses and blocks that may still reach a quarantined host. */
  readonly responders: ReadonlyArray<string>
  /** The rules and boundaries that count. */
  readonly rules: ReadonlyArray<RuleInForce>
}

export type VirtualServer = Core.VirtualServer & { readonly vipPort: Core.DiscoveredVirtualServer["vipPort"] | null }

/** The labels that one copy of a ruleset demands. Nothing carries null. */
export type Copy = ReadonlyArray<Core.LabelId | null>

/** What allow rules, deny rules and boundaries have in common, and what only some of them have. */
export interface AnyRule
  extends
    Pick<Core.Boundary, "consumers" | "providers" | "ingressServices" | "enabled" | "deletedAt">,
    Partial<Pick<Core.Rule, "unscopedConsumers" | "resolveLabelsAs" | "useWorkloadSubnets" | "networkType">>,
    Partial<Pick<Core.Rule, "secConnect" | "machineAuth" | "egressServices" | "consumingSecurityPrincipals">> {
  readonly id: number
}

export interface RuleInForce {
  readonly rule: AnyRule
  readonly kind: "allow" | "deny" | "override"
  readonly copies: ReadonlyArray<Copy>
}

export const everywhere: Copy = []

export const byId = <A extends { readonly id: unknown }>(records: ReadonlyArray<A>, id: A["id"] | undefined): A => {
  const found = records.find((record) => record.id === id)
  if (found === undefined) throw new Error(`The world has no record with the id ${String(id)}`)
  return found
}

interface Answers<A> {
  readonly next: Map<unknown, Answers<A>>
  answer?: { readonly value: A }
}

/** Keeps a function's answers, by the identity of its arguments. A world is asked the same things many times. */
export const kept = <Rest extends Array<unknown>, A>(
  compute: (world: World, ...rest: Rest) => A
): ((world: World, ...rest: Rest) => A) => {
  const byWorld = new WeakMap<World, Answers<A>>()
  const open = <K>(map: Pick<Map<K, Answers<A>>, "get"> & { set(key: K, value: Answers<A>): unknown }, key: K) => {
    const answers: Answers<A> = map.get(key) ?? { next: new Map() }
    map.set(key, answers)
    return answers
  }
  return (world, ...rest) => {
    let answers = open(byWorld, world)
    for (const argument of rest) answers = open(answers.next, argument)
    return (answers.answer ??= { value: compute(world, ...rest) }).value
  }
}
