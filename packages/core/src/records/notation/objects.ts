/**
 * Writes policy objects by name and reads them back. A reader throws `InvalidInput`, and gives the input of the kind's
 * service without the name. A writer leaves out every default.
 */
import { Predicate, Record, Struct } from "effect"
import { quoted } from "../../base/yaml/write.js"
import type { FirewallSettingsInput } from "../firewall-settings.js"
import type { IpListInput, IpRange } from "../ip-lists.js"
import type { LabelGroupInput } from "../label-groups.js"
import type { DenyRuleInput, IpTablesRuleInput, RuleInput, RuleSetInput } from "../rule-sets.js"
import type { SecureConnectGatewayInput } from "../secure-connect.js"
import { allServices, protocols, type ServiceInput, type WindowsService } from "../services.js"
import type { DiscoveredVirtualServerInput, VirtualServerInput } from "../virtual-servers.js"
import type { VirtualServiceInput } from "../virtual-services.js"
import { eachIn, inField, mistake } from "./mistakes.js"
import type { Selector } from "./model.js"
import type { Namer, Names } from "./Names.js"
import {
  type FirewallSettingsSpec,
  type IpListSpec,
  type LabelGroupSpec,
  type LongIpListSpec,
  type LongServiceSpec,
  PlainSettings,
  type RuleSetSpec,
  scopeSettings,
  type SecureConnectGatewaySpec,
  type ServiceSpec,
  type VirtualServerSpec,
  type VirtualServiceSpec
} from "./object-specs.js"
import { allowRuleNotation, denyRuleNotation, ipTablesRuleNotation } from "./rules.js"
import {
  oneOrList,
  readLabel,
  readLabelSet,
  readPlainLabels,
  readPortRange,
  readPorts,
  readSelector,
  readService,
  readServiceName,
  readSide,
  unless,
  unlessEmpty,
  writeLabelSet,
  writePorts,
  writeSelector,
  writeService,
  writeSide
} from "./terms.js"

export interface ObjectNotation<Spec, Long extends Spec, Input> {
  readonly read: (names: Names, spec: Spec) => Omit<Input, "name">
  /** The long form, in which everything is a field. */
  readonly write: (namer: Namer, object: Input) => Long
  /** The form for a file, where that may be shorter. */
  readonly shorten?: (long: Long) => Spec
}

type Described = Pick<LabelGroupInput, "description" | "externalDataSet" | "externalDataReference">

/** Serves both directions, since these fields have the same names in the notation and in a record. */
export const describedIn = (object: Described): Pick<LabelGroupSpec, keyof Described> => ({
  description: object.description ?? undefined,
  externalDataSet: object.externalDataSet ?? undefined,
  externalDataReference: object.externalDataReference ?? undefined
})

const hasOnly = (spec: object, field: string): boolean =>
  Object.entries(spec).every(([name, value]) => name === field || value === undefined)

export const labelGroupNotation: ObjectNotation<LabelGroupSpec, LabelGroupSpec, LabelGroupInput> = {
  read: (names, spec) => ({
    ...describedIn(spec),
    key: spec.key,
    labels: eachIn("labels", spec.labels, (value: string) => readLabel(names, spec.key, value)),
    subGroups: eachIn("groups", spec.groups, names.labelGroup.find)
  }),
  write: (namer, group) => ({
    ...describedIn(group),
    key: group.key,
    labels: unlessEmpty(group.labels?.map((id) => namer.label(id).value).sort()),
    groups: unlessEmpty(group.subGroups?.map((id) => namer.labelGroup(id).name).sort())
  })
}

const anyProtocol = "*/"

const readWindowsPorts = (text: string): typeof WindowsService.Encoded =>
  text.startsWith(anyProtocol)
    ? { ...readPorts(`tcp/${text.slice(anyProtocol.length)}`), proto: null }
    : readPorts(text)

const writeWindowsPorts = ({ proto = null, ...entry }: typeof WindowsService.Encoded): string | undefined => {
  if (proto !== null) return writePorts({ ...entry, proto })
  if (Predicate.isNullable(entry.port)) return undefined
  return writePorts({ ...entry, proto: protocols.tcp }).replace("tcp/", anyProtocol)
}

const programOf = ({ serviceName, processName }: typeof WindowsService.Encoded) => ({
  serviceName: serviceName ?? undefined,
  processName: processName ?? undefined
})

const isLong = <Long extends object>(spec: Long | string | ReadonlyArray<unknown>): spec is Long =>
  Predicate.isRecord(spec)

export const serviceNotation: ObjectNotation<ServiceSpec, LongServiceSpec, ServiceInput> = {
  read: (_names, given) => {
    const spec: LongServiceSpec = isLong<LongServiceSpec>(given) ? given : { ports: given }
    return {
      ...describedIn(spec),
      processName: spec.processName,
      servicePorts: eachIn(isLong(given) ? "ports" : null, spec.ports, readPorts),
      windowsServices: eachIn("windows", spec.windows, ({ port, ...program }) => ({
        ...program,
        ...(port !== undefined && readWindowsPorts(port))
      })),
      windowsEgressServices: spec.windowsEgress ?? [],
      riskDetails: spec.ransomware && { ransomware: spec.ransomware }
    }
  },
  write: (_namer, service) => {
    const [ports, risk] = [unlessEmpty(service.servicePorts)?.map(writePorts), service.riskDetails?.ransomware]
    return {
      ...describedIn(service),
      ports: ports && oneOrList(ports),
      windows: unlessEmpty(service.windowsServices)?.map((entry) => ({
        port: writeWindowsPorts(entry),
        ...programOf(entry)
      })),
      windowsEgress: unlessEmpty(service.windowsEgressServices)?.map(programOf),
      processName: service.processName ?? undefined,
      ransomware: risk ? { category: risk.category, severity: risk.severity, osPlatforms: risk.osPlatforms } : undefined
    }
  },
  shorten: (long) => (hasOnly(long, "ports") ? (long.ports ?? []) : long)
}

const fqdnPrefix = "fqdn:"

/** Beside addresses, these fit slips such as `10.*.*.*` and `l0.0.0.1`, which as domain names would match nothing, unnoticed. */
const addressShapes = [
  /^!|[:/]|^[\d.-]+$|^(?:any|all)$/i,
  /^\d+\.\d+\.[\d*]+\.[^.]*$/,
  // No top-level domain starts with a digit, or is one character long.
  /^\d.*\.(?:\d[^.]*|[^.])$|\.\d+$/
]

const looksLikeAddresses = (text: string): boolean => addressShapes.some((shape) => shape.test(text))

const isRange = (text: string): boolean => !text.startsWith(fqdnPrefix) && looksLikeAddresses(text)

const readRange = (text: string): typeof IpRange.Encoded => {
  const [fromIp = "", ...last] = text.replace(/^!/, "").split("-")
  return { fromIp, toIp: last.length > 0 ? last.join("-") : null, exclusion: text.startsWith("!") }
}

const itemsOf = (spec: IpListSpec) =>
  (isLong<LongIpListSpec>(spec) ? spec.addresses : spec).map((item) =>
    typeof item === "string" ? { address: item, description: undefined } : item
  )

/** Where the spec has an item of the input's `ipRanges` or `fqdns`. */
export const placeOfAddress = (spec: IpListSpec, field: string, index: number): Array<string | number> => {
  const places = itemsOf(spec).flatMap(({ address }, at) => (isRange(address) === (field === "ipRanges") ? at : []))
  return [...(isLong(spec) ? ["addresses"] : []), places[index] ?? 0]
}

const writeAddress = (address: string, description: string | null = null): LongIpListSpec["addresses"][number] =>
  description === null ? address : { address, description }

export const ipListNotation: ObjectNotation<IpListSpec, LongIpListSpec, IpListInput> = {
  read: (_names, spec) => {
    const items = itemsOf(spec)
    return {
      ...(isLong<LongIpListSpec>(spec) && describedIn(spec)),
      ipRanges: items.flatMap(({ address, description }) =>
        isRange(address) ? { ...readRange(address), description } : []
      ),
      fqdns: items.flatMap(({ address, description }) =>
        isRange(address) ? [] : { fqdn: address.replace(/^fqdn:/, ""), description }
      )
    }
  },
  write: (_namer, { ipRanges = [], fqdns = [], ...list }) => ({
    ...describedIn(list),
    addresses: [
      ...ipRanges.map(({ fromIp, toIp, exclusion, description }) =>
        writeAddress(`${exclusion ? "!" : ""}${fromIp}${toIp ? `-${toIp}` : ""}`, description)
      ),
      ...fqdns.map(({ fqdn, description }) =>
        writeAddress(looksLikeAddresses(fqdn) ? fqdnPrefix + fqdn : fqdn, description)
      )
    ]
  }),
  shorten: (long) => (hasOnly(long, "addresses") ? long.addresses : long)
}

export const virtualServiceNotation: ObjectNotation<VirtualServiceSpec, VirtualServiceSpec, VirtualServiceInput> = {
  read: (names, spec) => {
    const services = eachIn("service", spec.service, (text: string) => readService(names, text))
    const service = services.find((item) => typeof item === "number") ?? null
    if (services.length === 0 || (service !== null && services.length > 1)) {
      throw mistake("may name only one service, or else list ports", "service")
    }
    return {
      ...describedIn(spec),
      labels: inField("labels", () => readLabelSet(names, spec.labels)),
      service,
      servicePorts: services.filter((item) => typeof item !== "number"),
      applyTo: spec.applyTo,
      ipOverrides: spec.ipOverrides ?? [],
      serviceAddresses: eachIn("addresses", spec.addresses, ({ network, ...address }) => ({
        ...address,
        network: network === undefined ? null : names.network.find(network)
      }))
    }
  },
  write: (namer, { service, servicePorts = [], ...object }) => ({
    ...describedIn(object),
    labels: writeLabelSet(namer, object.labels),
    service: service ? writeService(namer, service) : oneOrList(servicePorts.map(writePorts)),
    applyTo: unless(object.applyTo, "host_only"),
    ipOverrides: unlessEmpty(object.ipOverrides),
    addresses: unlessEmpty(object.serviceAddresses)?.map(({ ip, fqdn, port, network, description }) => ({
      ip: ip ?? undefined,
      fqdn: fqdn ?? undefined,
      port: port ?? undefined,
      network: network ? namer.name("network", network) : undefined,
      description: description ?? undefined
    }))
  })
}

/** The listener is a record of its own, which the caller finds or makes, and sets as `discoveredVirtualServer`. */
export const readListener = (name: string, { listens }: VirtualServerSpec): DiscoveredVirtualServerInput | undefined =>
  listens &&
  inField("listens", () => {
    const { proto, port, toPort } = readPortRange(listens.port)
    if (port === null || toPort !== null) throw mistake(`has ${quoted(listens.port)} where one port belongs`)
    return { name: listens.name ?? name, vipPort: { vip: listens.address, port, protocol: proto } }
  })

export const virtualServerNotation: ObjectNotation<VirtualServerSpec, VirtualServerSpec, VirtualServerInput> = {
  read: (names, { service, pool = [], ...spec }) => ({
    ...describedIn(spec),
    labels: inField("labels", () => readLabelSet(names, spec.labels)),
    service: service === undefined ? allServices : inField("service", () => readServiceName(names, service)),
    providers: readSide(names, "pool", pool).map(({ label, workload, exclusion }) => {
      if (exclusion || (label ?? workload) === undefined) throw mistake("may hold only labels and workloads", "pool")
      return label === undefined ? { workload } : { label }
    }),
    mode: spec.mode ?? "unmanaged"
  }),
  write: (namer, server) => {
    const listener = server.discoveredVirtualServer ? namer.listener(server.discoveredVirtualServer) : undefined
    return {
      ...describedIn(server),
      labels: writeLabelSet(namer, server.labels),
      listens: listener && {
        address: listener.vipPort.vip,
        port: writePorts({ proto: listener.vipPort.protocol, port: listener.vipPort.port }),
        name: unless(listener.name, server.name)
      },
      service: server.service === allServices ? undefined : writeService(namer, server.service),
      pool: server.providers.length === 0 ? undefined : writeSide(namer, server.providers),
      mode: unless(server.mode, "unmanaged")
    }
  }
}

const gatewayFields = (gateway: Omit<SecureConnectGatewayInput, "name">): SecureConnectGatewaySpec => ({
  description: gateway.description ?? undefined,
  ...Struct.pick(gateway, "address", "networks"),
  ikeId: gateway.ikeId ?? undefined,
  certificate: gateway.certificate
})

export const secureConnectGatewayNotation: ObjectNotation<
  SecureConnectGatewaySpec,
  SecureConnectGatewaySpec,
  SecureConnectGatewayInput
> = { read: (_, spec) => gatewayFields(spec), write: (_, gateway) => gatewayFields(gateway) }

/** A ruleset with whole rules, where its service also takes patches. */
export interface WholeRuleSet extends Omit<RuleSetInput, "rules" | "denyRules" | "ipTablesRules"> {
  readonly rules: ReadonlyArray<RuleInput>
  readonly denyRules: ReadonlyArray<DenyRuleInput>
  readonly ipTablesRules: ReadonlyArray<IpTablesRuleInput>
}

export const ruleSetNotation: ObjectNotation<RuleSetSpec, RuleSetSpec, WholeRuleSet> = {
  read: (names, spec) => ({
    ...describedIn(spec),
    enabled: spec.enabled ?? true,
    scopes: eachIn("scope", spec.scope ?? {}, (scope: Selector) => readSelector(names, scope)),
    rules: eachIn("rules", spec.rules, (rule) => allowRuleNotation.read(names, rule)),
    denyRules: eachIn("denyRules", spec.denyRules, (rule) => denyRuleNotation.read(names, rule)),
    ipTablesRules: eachIn("ipTablesRules", spec.ipTablesRules, (rule) => ipTablesRuleNotation.read(names, rule))
  }),
  write: (namer, { scopes, ...ruleSet }) => ({
    ...describedIn(ruleSet),
    scope: scopes.every((scope) => scope.length === 0)
      ? undefined
      : oneOrList(scopes.map((scope) => writeSelector(namer, scope))),
    enabled: unless(ruleSet.enabled, true),
    rules: unlessEmpty(ruleSet.rules)?.map((rule) => allowRuleNotation.write(namer, rule)),
    denyRules: unlessEmpty(ruleSet.denyRules)?.map((rule) => denyRuleNotation.write(namer, rule)),
    ipTablesRules: unlessEmpty(ruleSet.ipTablesRules)?.map((rule) => ipTablesRuleNotation.write(namer, rule))
  })
}

const usualSettings = PlainSettings.make({})
const plainSettings = Struct.keys(usualSettings)

export const firewallSettingsNotation: ObjectNotation<
  FirewallSettingsSpec,
  FirewallSettingsSpec,
  FirewallSettingsInput
> = {
  read: (names, spec) => ({
    ...Struct.pick(spec, ...plainSettings),
    ...Record.fromIterableWith(scopeSettings, (field) => [
      field,
      eachIn(field, spec[field], (scope: Selector) => readSelector(names, scope))
    ]),
    firewallCoexistence: eachIn("firewallCoexistence", spec.firewallCoexistence, (entry) => ({
      ...entry,
      scope: readPlainLabels(names, "scope", entry.scope)
    }))
  }),
  write: (namer, settings) => ({
    ...Record.fromIterableWith(plainSettings, (field) => [field, unless(settings[field], usualSettings[field])]),
    ...Record.fromIterableWith(scopeSettings, (field) => [
      field,
      unlessEmpty(settings[field])?.map((scope) => writeSelector(namer, scope))
    ]),
    firewallCoexistence: unlessEmpty(settings.firewallCoexistence)?.map(({ scope, illumioPrimary, workloadMode }) => ({
      scope: writeSelector(
        namer,
        scope.map((label) => ({ label }))
      ),
      illumioPrimary,
      workloadMode: workloadMode ?? undefined
    }))
  })
}

type Labelled = Pick<VirtualServerSpec, "labels">

/** The labels that objects list or carry, which need no declaring. One that only a rule names is most likely a slip. */
export const labelsCarriedBy = (spec: Labelled | LabelGroupSpec): Array<readonly [key: string, value: string]> =>
  "key" in spec ? (spec.labels ?? []).map((value) => [spec.key, value]) : Object.entries(spec.labels ?? {})
