import type { Actor, IpList, ServiceBinding, VirtualService } from "@firebreak/core"
import { type End, hasName, inBlock, inList, type Pair, subnetsOf } from "./addresses.js"
import { isCapable, qualifies, testsSource } from "./agents.js"
import { inScope, type Labelled, selects } from "./labels.js"
import { type Arrival, entriesOf, movedTo, opens, overridden, ownPorts, withoutPrograms } from "./services.js"
import { type AnyRule, type Copy, everywhere, kept, type RuleInForce, type VirtualServer, type World } from "./world.js"

/** One connection, as one of its ends sees it. */
export interface Context extends Pair, Arrival {
  readonly at: "source" | "destination"
  /** Takes every host to be online. */
  readonly onPaper?: boolean
}

// An extra-scope rule to an IP list is scoped on neither side, so it holds even in a copy whose scope admits nothing.
const nowhere: Copy = [null]

/** What one side of a rule stands for, within one copy of its ruleset. */
const sideOf = kept((world, rule: AnyRule, which: "consumers" | "providers", copy: Copy) => {
  const actors = rule[which]
  const resolution = rule.resolveLabelsAs?.[which] ?? ["workloads"]
  const names = (kind: keyof Actor, id: unknown): boolean => actors.some((actor) => actor[kind] === id)
  const picks = (record: Labelled & { readonly id: string }, kind: keyof Actor, as: (typeof resolution)[number]) =>
    inScope(copy, record) && (names(kind, record.id) || (resolution.includes(as) && selects(world, actors, record)))
  const has = ({ workload }: Pick<End, "workload">): boolean =>
    workload !== undefined && picks(workload, "workload", "workloads") && qualifies(workload, rule, which)
  const byAddress = which === "providers" || !testsSource(rule)
  const members = byAddress && rule.useWorkloadSubnets?.includes(which) ? world.workloads : []
  const subnets = members.filter((workload) => has({ workload })).flatMap(subnetsOf)
  return {
    has,
    byAddress,
    hasSubnetOf: ({ address }: End): boolean => subnets.some((block) => inBlock(address, block)),
    lists: world.ipLists.filter(({ id }) => byAddress && names("ipList", id)),
    virtualServices: world.virtualServices.filter((service) => picks(service, "virtualService", "virtual_services")),
    virtualServers: world.virtualServers.filter((server) => names("virtualServer", server.id) && inScope(copy, server))
  }
})

const bindingsOf = (world: World, service: VirtualService, { workload }: End): Array<ServiceBinding> =>
  world.bindings.filter((binding) => binding.virtualService === service.id && binding.workload === workload?.id)

const isOverride = (service: VirtualService, { address }: End): boolean =>
  service.ipOverrides.some((block) => inBlock(address, block))

/** Whether one copy of a rule is installed at one end, and matches the flow there. */
const matchesCopy = (world: World, { rule, kind }: RuleInForce, copy: Copy, context: Context): boolean => {
  const { at, from, to, onPaper = false } = context
  const followsDns = !from.workload?.agent || isCapable(from.workload, "fqdns")
  const demandsIpsec = rule.secConnect || rule.machineAuth
  const flow = followsDns && !demandsIpsec ? context.flow : { ...context.flow, fqdn: undefined }
  // IPsec reaches a party that is known by address only through a gateway, which proves no machine.
  const isReachable = ({ address }: End): boolean =>
    !demandsIpsec ||
    (!rule.machineAuth && world.gateways.some(({ networks }) => networks.some((block) => inBlock(address, block))))
  const consumers = sideOf(world, rule, "consumers", rule.unscopedConsumers ? everywhere : copy)
  const providers = sideOf(world, rule, "providers", copy)
  const entries = entriesOf(world, rule.ingressServices)
  const onRulePorts = opens(kind !== "allow" && at === "source" ? withoutPrograms(entries) : entries, context)
  const onBoundPorts = (service: VirtualService): boolean =>
    (to.workload === undefined || qualifies(to.workload, rule, "providers")) &&
    bindingsOf(world, service, to).some((binding) => opens(overridden(ownPorts(world, service), binding), context))
  const isBound = (service: VirtualService): boolean =>
    from.workload !== undefined &&
    qualifies(from.workload, rule, "consumers") &&
    bindingsOf(world, service, from).length > 0
  // Allow rules drop a peer whose running agent is offline. Denies keep it.
  const isPresent = ({ workload }: End): boolean =>
    onPaper || kind !== "allow" || workload?.agent?.status !== "active" || workload.online

  if (at === "destination") {
    const isProvider = (providers.has(to) && onRulePorts) || providers.virtualServices.some(onBoundPorts)
    const knowsPeer =
      (consumers.has(from) && isPresent(from)) ||
      (isReachable(from) &&
        (consumers.hasSubnetOf(from) || consumers.lists.some((list) => inList(from.address, list)))) ||
      consumers.virtualServices.some((service) =>
        service.ipOverrides.length > 0
          ? consumers.byAddress && isReachable(from) && isOverride(service, from)
          : isBound(service) && isPresent(from)
      )
    return isProvider && knowsPeer
  }

  const isListed = (list: IpList): boolean =>
    inList(to.address, list) || list.fqdns.some(({ fqdn }) => hasName(flow, fqdn))
  const reachesService = (service: VirtualService): boolean =>
    (service.ipOverrides.length > 0
      ? isReachable(to) && isOverride(service, to) && opens(ownPorts(world, service), context)
      : onBoundPorts(service) && isPresent(to)) ||
    service.serviceAddresses.some(
      ({ ip, fqdn, port }) =>
        isReachable(to) &&
        (ip === null ? fqdn !== null && hasName(flow, fqdn) : inBlock(to.address, ip)) &&
        opens(movedTo(port, ownPorts(world, service)), context)
    )
  const reachesServer = ({ vipPort }: VirtualServer): boolean =>
    vipPort !== null &&
    isReachable(to) &&
    inBlock(to.address, vipPort.vip) &&
    flow.proto === vipPort.protocol &&
    flow.port === vipPort.port
  const isConsumer = consumers.has(from) || consumers.virtualServices.some(isBound)
  const knowsPeer =
    (onRulePorts &&
      ((providers.has(to) && isPresent(to)) ||
        (isReachable(to) && (providers.hasSubnetOf(to) || providers.lists.some(isListed))))) ||
    providers.virtualServices.some(reachesService) ||
    providers.virtualServers.some(reachesServer)
  return isConsumer && knowsPeer
}

export const matches = (world: World, rule: RuleInForce, context: Context): boolean =>
  [...rule.copies, nowhere].some((copy) => matchesCopy(world, rule, copy, context))
