import {
  allServices,
  Boundaries,
  type BoundaryInput,
  DiscoveredVirtualServers,
  type DiscoveredVirtualServerInput,
  IpLists,
  LabelGroups,
  type OrgId,
  RuleSets,
  type RuleSetInput,
  ServiceBindings,
  type ServiceBindingInput,
  Services,
  type ServiceInput,
  VirtualServers,
  VirtualServices,
  type VirtualServiceInput
} from "@firebreak/core"
import { Array as Arr, Effect, Predicate } from "effect"
import type { BindingSpec, PolicySpec, RuleSetSpec, ServiceSpec, TrafficSpec, VirtualServiceSpec } from "./model.js"
import { mistake, type Names, type Register } from "./Names.js"
import { entryOf, ipListOf, labelsOf, portRangeOf, selectorOf, serviceOf, sideOf } from "./notation.js"
import { each, inBulk, type Site, type Step } from "./steps.js"

type Unnamed<A> = Omit<A, "name">

const serviceInput = (spec: ServiceSpec): Unnamed<ServiceInput> => {
  const { ports = [], windows } = Predicate.hasProperty(spec, "windows") ? spec : { ports: spec, windows: [] }
  return {
    servicePorts: Arr.ensure(ports).map(entryOf),
    windowsServices: windows.map(({ port, ...program }) => ({
      ...program,
      ...(port === undefined ? {} : entryOf(port))
    }))
  }
}

const virtualServiceInput = (names: Names, spec: VirtualServiceSpec): Unnamed<VirtualServiceInput> => {
  const services = Arr.ensure(spec.service).map((text) => serviceOf(names, text))
  const [service = null, ...others] = services.filter((item) => typeof item === "number")
  if (others.length > 0) throw mistake("may name only one service")
  return {
    labels: labelsOf(names, spec.labels),
    service,
    servicePorts: services.filter((item) => typeof item !== "number"),
    ipOverrides: spec.ipOverrides ?? [],
    serviceAddresses: spec.addresses ?? []
  }
}

const trafficInput = (names: Names, spec: TrafficSpec): Unnamed<BoundaryInput> => ({
  enabled: spec.enabled ?? true,
  consumers: sideOf(names, spec.from),
  providers: sideOf(names, spec.to),
  ingressServices: Arr.ensure(spec.services ?? []).map((text) => serviceOf(names, text))
})

const ruleSetInput = (names: Names, spec: RuleSetSpec): Unnamed<RuleSetInput> => {
  const scoped = (rule: TrafficSpec & { readonly name?: string | undefined }) => ({
    ...trafficInput(names, rule),
    description: rule.name ?? null,
    unscopedConsumers: rule.extraScope ?? false
  })
  return {
    enabled: spec.enabled ?? true,
    scopes: Arr.ensure(spec.scope ?? {}).map((scope) => selectorOf(names, scope)),
    rules: (spec.rules ?? []).map((rule) => ({
      ...scoped(rule),
      resolveLabelsAs: { consumers: rule.resolveFrom ?? ["workloads"], providers: rule.resolveTo ?? ["workloads"] }
    })),
    denyRules: (spec.denyRules ?? []).map((rule) => ({ ...scoped(rule), override: rule.override ?? false }))
  }
}

const listenerOf = (address: string, text: string): DiscoveredVirtualServerInput["vipPort"] => {
  const { proto, port, toPort } = portRangeOf(text)
  if (port === null || toPort !== null) throw mistake(`has "${text}" where one port belongs`)
  return { vip: address, port, protocol: proto }
}

interface Writer<Id, Fields> {
  readonly create: (orgId: OrgId, input: Fields) => Step<{ readonly id: Id }>
  readonly update: (orgId: OrgId, id: Id, patch: NoInfer<Fields>) => Step<unknown>
}

/** Writes policy to the draft. An object takes the place of the one that has its name. */
export const writePolicy = ({ orgId, names }: Site, policy: PolicySpec): Step =>
  Effect.gen(function* () {
    const put = <Id, Fields extends { readonly name: string }>(
      writer: Writer<Id, Fields>,
      register: Register<Id>,
      fields: NoInfer<Fields>
    ): Step<unknown> => {
      const known = register.get(fields.name)
      if (known !== undefined) return writer.update(orgId, known, fields)
      return Effect.map(writer.create(orgId, fields), ({ id }) => register.set(fields.name, id))
    }
    const [groups, services, ipLists] = yield* Effect.all([LabelGroups, Services, IpLists])
    const [virtualServices, servers, listeners] = yield* Effect.all([
      VirtualServices,
      VirtualServers,
      DiscoveredVirtualServers
    ])
    const [ruleSets, boundaries] = yield* Effect.all([RuleSets, Boundaries])

    yield* each("labelGroups", policy.labelGroups, (name, spec) =>
      put(groups, names.labelGroup, {
        name,
        key: spec.key,
        labels: (spec.labels ?? []).map((value) => names.label.find(`${spec.key}=${value}`)),
        subGroups: (spec.groups ?? []).map(names.labelGroup.find)
      })
    )
    yield* each("services", policy.services, (name, spec) =>
      put(services, names.service, { name, ...serviceInput(spec) })
    )
    yield* each("ipLists", policy.ipLists, (name, items) => put(ipLists, names.ipList, { name, ...ipListOf(items) }))
    yield* each("virtualServices", policy.virtualServices, (name, spec) =>
      put(virtualServices, names.virtualService, { name, ...virtualServiceInput(names, spec) })
    )
    yield* each("virtualServers", policy.virtualServers, (name, { labels, listens }) =>
      Effect.gen(function* () {
        const listener =
          listens && (yield* listeners.create(orgId, { name, vipPort: listenerOf(listens.address, listens.port) }))
        yield* put(servers, names.virtualServer, {
          name,
          labels: labelsOf(names, labels),
          discoveredVirtualServer: listener?.id ?? null,
          service: allServices,
          providers: [],
          mode: "unmanaged"
        })
      })
    )
    yield* each("ruleSets", policy.ruleSets, (name, spec) =>
      put(ruleSets, names.ruleSet, { name, ...ruleSetInput(names, spec) })
    )
    yield* each("boundaries", policy.boundaries, (name, spec) =>
      put(boundaries, names.boundary, { name, ...trafficInput(names, spec) })
    )
  })

const bindingInput = (names: Names, service: string, spec: BindingSpec): ServiceBindingInput => ({
  virtualService: names.virtualService.find(service),
  workload: names.workload.find(spec.workload),
  portOverrides: Object.entries(spec.portOverrides ?? {}).map(([from, to]) => {
    const [{ proto, port }, next] = [portRangeOf(from), portRangeOf(`tcp/${to}`)]
    return { proto, port, newPort: next.port ?? 0, newToPort: next.toPort }
  })
})

/** Binds workloads to virtual services, which must be active by now. */
export const bind = ({ orgId, names }: Site, { virtualServices = {} }: PolicySpec): Step<unknown> => {
  const entries = Object.entries(virtualServices).flatMap(([name, { boundTo = [] }]) =>
    boundTo.map((spec) => [name, typeof spec === "string" ? { workload: spec } : spec] as const)
  )
  return Effect.flatMap(ServiceBindings, (bindings) =>
    inBulk("virtualServices", entries, (batch) =>
      bindings.bulkCreate(
        orgId,
        batch.map(([name, spec]) => bindingInput(names, name, spec))
      )
    )
  )
}
