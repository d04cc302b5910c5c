import {
  anyIpList,
  Boundaries,
  type Engine,
  firstOrg,
  InvalidInput,
  IpLists,
  LabelGroups,
  Labels,
  onBehalfOf,
  type OrgId,
  type Page,
  Provisioning,
  RuleSets,
  Services,
  systemCaller,
  VirtualServers,
  VirtualServices,
  Workloads
} from "@firebreak/core"
import { Cause, Effect, Either, Exit, ParseResult, Runtime } from "effect"
import { buildLabels, buildWorkloads } from "./inventory.js"
import { Estate } from "./model.js"
import { type EstateIds, idsOf, type Names, Register } from "./Names.js"
import { bind, writePolicy } from "./policy.js"
import { at, type Step } from "./steps.js"

const validate = ParseResult.validateEither(Estate, { onExcessProperty: "error" })

/** Of a union's complaints, the one that got furthest into the value tells what was meant. */
const refusalOf = (issue: ParseResult.ParseIssue): InvalidInput => {
  const { path, message } = ParseResult.ArrayFormatter.formatIssueSync(issue).reduce((best, next) =>
    next.path.length > best.path.length ? next : best
  )
  return new InvalidInput({ path: path.map(String), reason: `is not valid: ${message}` })
}

const register = <A extends { readonly id: unknown; readonly deletedAt: string | null }>(
  kind: string,
  records: ReadonlyArray<A>,
  nameOf: (record: A) => string | null
): Register<A["id"]> =>
  new Register(
    kind,
    records.flatMap((record) => {
      const name = nameOf(record)
      return name === null || record.deletedAt !== null ? [] : [[name, record.id] as const]
    })
  )

const byName = ({ name }: { readonly name: string | null }): string | null => name
const byDescription = ({ description }: { readonly description: string | null }): string | null => description

const all = <A>(service: Step<{ readonly list: (orgId: OrgId) => Step<Page<A>> }>, orgId: OrgId) =>
  Effect.flatMap(service, ({ list }) => Effect.map(list(orgId), ({ items }) => items))

const readRules = (orgId: OrgId): Step<Pick<Names, "ruleSet" | "rule" | "denyRule">> =>
  Effect.map(all(RuleSets, orgId), (ruleSets) => {
    const rules = ruleSets.flatMap((ruleSet) => ruleSet.rules)
    const denyRules = ruleSets.flatMap((ruleSet) => ruleSet.denyRules)
    return {
      ruleSet: register("ruleset", ruleSets, byName),
      rule: register("rule", rules, byDescription),
      denyRule: register("deny rule", denyRules, byDescription)
    }
  })

const readNames = (orgId: OrgId): Step<Names> =>
  Effect.gen(function* () {
    const ipList = register("IP list", yield* all(IpLists, orgId), byName)
    if (!ipList.has("any")) ipList.set("any", anyIpList)
    return {
      label: register("label", yield* all(Labels, orgId), ({ key, value }) => `${key}=${value}`),
      labelGroup: register("label group", yield* all(LabelGroups, orgId), byName),
      workload: register("workload", yield* all(Workloads, orgId), byName),
      service: register("service", yield* all(Services, orgId), byName),
      ipList,
      virtualService: register("virtual service", yield* all(VirtualServices, orgId), byName),
      virtualServer: register("virtual server", yield* all(VirtualServers, orgId), byName),
      boundary: register("boundary", yield* all(Boundaries, orgId), byName),
      ...(yield* readRules(orgId))
    }
  })

/**
 * Builds an estate into an org and provisions the draft. The estate may name what the org already has, such as
 * `All Services` or `ipList:any`, and a policy object replaces the one of its name. It takes many writes, so a mistake
 * leaves in place what was built before it.
 */
export const buildEstate = (orgId: OrgId, estate: Estate): Step<EstateIds> =>
  Effect.gen(function* () {
    yield* Either.mapLeft(validate(estate), refusalOf)
    const { pending = {} } = estate
    const site = { orgId, names: yield* readNames(orgId) }
    yield* buildLabels(site, estate)
    yield* buildWorkloads(site, estate)
    yield* writePolicy(site, estate)
    yield* (yield* Provisioning).provision(orgId, { message: "Build the estate" })
    yield* bind(site, estate)
    yield* at(["pending"], () => Effect.zipRight(writePolicy(site, pending), bind(site, pending)))
    return idsOf({ ...site.names, ...(yield* readRules(orgId)) })
  })

/** `buildEstate` for an engine from `createEngine`. A mistake rejects with the tagged error itself. */
export const buildEstateOn = async (engine: Engine, estate: Estate, orgId: OrgId = firstOrg): Promise<EstateIds> => {
  const exit = await Runtime.runPromiseExit(engine.runtime, onBehalfOf(systemCaller)(buildEstate(orgId, estate)))
  return Exit.isSuccess(exit) ? exit.value : Promise.reject(Cause.squash(exit.cause))
}
