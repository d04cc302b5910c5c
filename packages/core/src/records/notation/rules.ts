/** Writes rules by name and reads them back. A reader throws `InvalidInput`, and a writer leaves out every default. */
import { Either, type Schema } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { atOnce } from "../../base/runtime/pacing.js"
import { parse } from "../../base/schema/parse.js"
import { readYaml } from "../../base/yaml/read.js"
import { lineOf } from "../../base/yaml/write.js"
import type { BoundaryInput } from "../boundaries.js"
import type { DenyRuleInput, IpTablesRuleInput, RuleInput } from "../rule-sets.js"
import { caught, eachIn, mistake } from "./mistakes.js"
import { BoundarySpec, DenyRuleSpec, IpTablesRuleSpec, RuleSpec } from "./model.js"
import type { Namer, Names } from "./Names.js"
import {
  oneOrList,
  readService,
  readServiceName,
  readSide,
  unless,
  unlessEmpty,
  writeService,
  writeSide
} from "./terms.js"

/** How one type of rule is written. `write` and `line` take a stored rule as well as the input for one. */
export interface RuleNotation<Spec, Input> {
  readonly write: (namer: Namer, rule: Input) => Spec
  /** One line of YAML, which can be pasted into a policy file. */
  readonly line: (namer: Namer, rule: Input) => string
  readonly read: (names: Names, spec: Spec) => Input
  readonly readLine: (names: Names, line: string) => Either.Either<Input, InvalidInput>
}

const notation = <Spec, Input>(
  schema: Schema.Schema<Spec>,
  { read, write }: Pick<RuleNotation<Spec, Input>, "read" | "write">
): RuleNotation<Spec, Input> => ({
  read,
  write,
  line: (namer, rule) => lineOf(write(namer, rule)),
  readLine: (names, line) =>
    Either.mapLeft(atOnce(readYaml(line)), ({ message }) => mistake(`cannot be read. ${message}`)).pipe(
      Either.flatMap(({ value }) => parse(schema)(value)),
      Either.flatMap((spec) => caught(() => read(names, spec)))
    )
})

type Traffic = Omit<BoundaryInput, "name">
type Scoped = Omit<DenyRuleInput, "override">
type Loose<Spec> = Omit<Spec, "services"> & Pick<RuleSpec, "services">

const readTraffic = (names: Names, spec: Loose<BoundarySpec>): Traffic => ({
  enabled: spec.enabled ?? true,
  consumers: readSide(names, "from", spec.from),
  providers: readSide(names, "to", spec.to),
  ingressServices: eachIn("services", spec.services, (text: string) => readService(names, text)),
  networkType: spec.networkType ?? "brn"
})

const writeTraffic = (namer: Namer, rule: Traffic): BoundarySpec => ({
  from: writeSide(namer, rule.consumers),
  to: writeSide(namer, rule.providers),
  services: oneOrList(rule.ingressServices.map((service) => writeService(namer, service))),
  enabled: unless(rule.enabled, true),
  networkType: unless(rule.networkType, "brn")
})

const readScoped = (names: Names, spec: Loose<DenyRuleSpec>): Scoped => ({
  ...readTraffic(names, spec),
  description: spec.name ?? null,
  unscopedConsumers: spec.extraScope ?? false,
  egressServices: eachIn("egressServices", spec.egressServices, (text: string) => readServiceName(names, text))
})

const writeScoped = (namer: Namer, rule: Scoped): DenyRuleSpec => {
  const egress = unlessEmpty(rule.egressServices)?.map((service) => writeService(namer, service))
  return {
    name: rule.description ?? undefined,
    ...writeTraffic(namer, rule),
    extraScope: unless(rule.unscopedConsumers, false),
    egressServices: egress && oneOrList(egress)
  }
}

const unlessWorkloads = (resolution: RuleSpec["resolveTo"]): RuleSpec["resolveTo"] =>
  resolution?.join() === "workloads" ? undefined : resolution

export const allowRuleNotation = notation<RuleSpec, RuleInput>(RuleSpec, {
  read: (names, spec) => ({
    ...readScoped(names, spec),
    resolveLabelsAs: { consumers: spec.resolveFrom ?? ["workloads"], providers: spec.resolveTo ?? ["workloads"] },
    secConnect: spec.secConnect ?? false,
    stateless: spec.stateless ?? false,
    machineAuth: spec.machineAuth ?? false,
    consumingSecurityPrincipals: eachIn("users", spec.users, names.userGroup.find),
    useWorkloadSubnets: (spec.useWorkloadSubnets ?? []).map((side) => (side === "from" ? "consumers" : "providers")),
    externalDataSet: spec.externalDataSet ?? null,
    externalDataReference: spec.externalDataReference ?? null
  }),
  write: (namer, rule) => ({
    ...writeScoped(namer, rule),
    ...(rule.ingressServices.length === 0 && { services: undefined }),
    resolveFrom: unlessWorkloads(rule.resolveLabelsAs?.consumers),
    resolveTo: unlessWorkloads(rule.resolveLabelsAs?.providers),
    secConnect: unless(rule.secConnect, false),
    stateless: unless(rule.stateless, false),
    machineAuth: unless(rule.machineAuth, false),
    users: unlessEmpty(rule.consumingSecurityPrincipals),
    useWorkloadSubnets: unlessEmpty(rule.useWorkloadSubnets)?.map((side) => (side === "consumers" ? "from" : "to")),
    externalDataSet: rule.externalDataSet ?? undefined,
    externalDataReference: rule.externalDataReference ?? undefined
  })
})

export const denyRuleNotation = notation<DenyRuleSpec, DenyRuleInput>(DenyRuleSpec, {
  read: (names, spec) => ({ ...readScoped(names, spec), override: spec.override ?? false }),
  write: (namer, rule) => ({ ...writeScoped(namer, rule), override: unless(rule.override, false) })
})

export const ipTablesRuleNotation = notation<IpTablesRuleSpec, IpTablesRuleInput>(IpTablesRuleSpec, {
  read: (names, spec) => ({
    description: spec.name ?? null,
    enabled: spec.enabled ?? true,
    ipVersion: spec.ipVersion === 4 ? "4" : "6",
    actors: readSide(names, "hosts", spec.hosts),
    statements: spec.statements
  }),
  write: (namer, rule) => ({
    name: rule.description ?? undefined,
    hosts: writeSide(namer, rule.actors),
    ipVersion: rule.ipVersion === "4" ? 4 : 6,
    statements: rule.statements.map(({ tableName, chainName, parameters }) => ({ tableName, chainName, parameters })),
    enabled: unless(rule.enabled, true)
  })
})

/** A boundary's name is the key under which it is written. */
export const boundaryNotation = notation<BoundarySpec, Traffic>(BoundarySpec, {
  read: readTraffic,
  write: writeTraffic
})
