import {
  Assertions,
  Boundaries,
  DiscoveredVirtualServers,
  Firewall,
  IpLists,
  LabelGroups,
  type OrgId,
  RuleSets,
  ServiceBindings,
  type ServiceBindingInput,
  SecureConnectGateways,
  Services,
  VirtualServers,
  VirtualServices
} from "@firebreak/core"
import {
  assertionNotation,
  boundaryNotation,
  firewallSettingsNotation,
  ipListNotation,
  labelGroupNotation,
  readListener,
  readPortRange,
  Register,
  ruleSetNotation,
  secureConnectGatewayNotation,
  serviceNotation,
  virtualServerNotation,
  virtualServiceNotation
} from "@firebreak/core/internal"
import { Effect } from "effect"
import type { BindingSpec, Estate, PolicySpec } from "./model.js"
import type { Names } from "./Names.js"
import { at, each, inBulk, type Site, type Step } from "./steps.js"

interface Writer<Id, Fields> {
  readonly create: (orgId: OrgId, input: Fields) => Step<{ readonly id: Id }>
  readonly update: (orgId: OrgId, id: Id, patch: NoInfer<Fields>) => Step<unknown>
}

/** An object takes the place of the one that has its name. */
const putIn =
  (orgId: OrgId) =>
  <Id, Fields extends { readonly name: string }>(
    writer: Writer<Id, Fields>,
    register: Register<Id>,
    fields: NoInfer<Fields>
  ): Step<unknown> => {
    const known = register.get(fields.name)
    if (known !== undefined) return writer.update(orgId, known, fields)
    return Effect.map(writer.create(orgId, fields), ({ id }) => register.set(fields.name, id))
  }

/** Writes policy to the draft. */
export const writePolicy = ({ orgId, names }: Site, policy: PolicySpec): Step =>
  Effect.gen(function* () {
    const put = putIn(orgId)
    const [groups, services, ipLists] = yield* Effect.all([LabelGroups, Services, IpLists])
    const [virtualServices, servers, listeners] = yield* Effect.all([
      VirtualServices,
      VirtualServers,
      DiscoveredVirtualServers
    ])
    const [ruleSets, boundaries, firewall] = yield* Effect.all([RuleSets, Boundaries, Firewall])

    yield* each("labelGroups", policy.labelGroups, (name, spec) =>
      Effect.map(put(groups, names.labelGroup, { name, ...labelGroupNotation.read(names, spec) }), () =>
        names.groupKeys.set(names.labelGroup.find(name), spec.key)
      )
    )
    yield* each("services", policy.services, (name, spec) =>
      put(services, names.service, { name, ...serviceNotation.read(names, spec) })
    )
    yield* each("ipLists", policy.ipLists, (name, spec) =>
      put(ipLists, names.ipList, { name, ...ipListNotation.read(names, spec) })
    )
    yield* each("virtualServices", policy.virtualServices, (name, spec) =>
      put(virtualServices, names.virtualService, { name, ...virtualServiceNotation.read(names, spec) })
    )
    yield* each("virtualServers", policy.virtualServers, (name, spec) =>
      Effect.gen(function* () {
        const wanted = readListener(name, spec)
        const listener = wanted && (yield* listeners.create(orgId, wanted))
        const fields = { ...virtualServerNotation.read(names, spec), discoveredVirtualServer: listener?.id ?? null }
        yield* put(servers, names.virtualServer, { name, ...fields })
      })
    )
    const gateways = yield* SecureConnectGateways
    yield* each("secureConnectGateways", policy.secureConnectGateways, (name, spec) =>
      Effect.flatMap(gateways.list(orgId), ({ items }) => {
        const known = new Register(
          "secure connect gateway",
          items.map((gateway) => [gateway.name, gateway.id] as const)
        )
        return put(gateways, known, { name, ...secureConnectGatewayNotation.read(names, spec) })
      })
    )
    yield* each("ruleSets", policy.ruleSets, (name, spec) =>
      put(ruleSets, names.ruleSet, { name, ...ruleSetNotation.read(names, spec) })
    )
    yield* each("boundaries", policy.boundaries, (name, spec) =>
      put(boundaries, names.boundary, { name, ...boundaryNotation.read(names, spec) })
    )
    const { firewallSettings: settings } = policy
    if (settings !== undefined) {
      yield* at(["firewallSettings"], () => firewall.update(orgId, firewallSettingsNotation.read(names, settings)))
    }
  })

export const writeAssertions = ({ orgId, names }: Site, estate: Estate): Step =>
  Effect.gen(function* () {
    const assertions = yield* Assertions
    const { items } = yield* assertions.list(orgId)
    const register = new Register(
      "assertion",
      items.map(({ name, id }) => [name, id] as const)
    )
    yield* each("assertions", estate.assertions, (name, spec) =>
      putIn(orgId)(assertions, register, { name, ...assertionNotation.read(names, spec) })
    )
  })

const bindingInput = (names: Names, service: string, spec: BindingSpec): ServiceBindingInput => ({
  virtualService: names.virtualService.find(service),
  workload: names.workload.find(spec.workload),
  portOverrides: Object.entries(spec.portOverrides ?? {}).map(([from, to]) => {
    const [{ proto, port }, next] = [readPortRange(from), readPortRange(`tcp/${to}`)]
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
