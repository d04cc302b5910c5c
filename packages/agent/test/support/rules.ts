import { draft, everyone, type Lab, type PairedHost } from "./lab.js"

/** TCP and UDP on each port. */
export const on = (...ports: Array<number>) => ports.flatMap((port) => [6, 17].map((proto) => ({ proto, port })))

export const allow = (consumers, providers, ingress_services, more = {}) => ({
  enabled: true,
  consumers,
  providers,
  ingress_services,
  resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] },
  ...more
})

export const deny = (consumers, providers, ingress_services, override = false) => ({
  enabled: true,
  override,
  consumers,
  providers,
  ingress_services
})

/** One ruleset, of which each call replaces all the rules, and then waits until the agents have applied them. */
export const policyOf = (lab: Lab) => {
  let ruleSet
  return async (agents: Array<PairedHost>, rules = [], deny_rules = []) => {
    if (ruleSet) await lab.server.ok("DELETE", ruleSet.href)
    ruleSet = await lab.create(`${draft}/rule_sets`, { name: crypto.randomUUID(), scopes: [[]], rules, deny_rules })
    await lab.provision()
    for (const agent of agents) await agent.inStep()
  }
}

/** Rules between any address and every workload. */
export const withAnyone = async (lab: Lab) => {
  const anyone = [{ ip_list: await lab.anyAddress() }]
  return {
    anyone,
    inbound: (services, more = {}) => allow(anyone, everyone, services, more),
    outbound: (services, more = {}) => allow(everyone, anyone, services, more)
  }
}

export const changeSettings = async (lab: Lab, agent: PairedHost, settings) => {
  await lab.server.ok("PUT", `${draft}/firewall_settings`, settings)
  await lab.provision()
  await agent.inStep()
}
