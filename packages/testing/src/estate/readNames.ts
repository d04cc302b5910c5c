import {
  Boundaries,
  IpLists,
  LabelGroups,
  Labels,
  type OrgId,
  Orgs,
  type Page,
  RuleSets,
  SecurityPrincipals,
  Services,
  VirtualServers,
  VirtualServices,
  Workloads
} from "@firebreak/core"
import { Register } from "@firebreak/core/internal"
import { Effect } from "effect"
import type { EstateUser, Names } from "./Names.js"
import type { Step } from "./steps.js"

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

export const readRules = (orgId: OrgId): Step<Pick<Names, "ruleSet" | "rule" | "denyRule">> =>
  Effect.map(all(RuleSets, orgId), (ruleSets) => {
    const rules = ruleSets.flatMap((ruleSet) => ruleSet.rules)
    const denyRules = ruleSets.flatMap((ruleSet) => ruleSet.denyRules)
    return {
      ruleSet: register("ruleset", ruleSets, byName),
      rule: register("rule", rules, byDescription),
      denyRule: register("deny rule", denyRules, byDescription)
    }
  })

/** What has a name in the org. Users are not among it, since their secrets cannot be read back. */
export const readNames = (orgId: OrgId): Step<Names> =>
  Effect.gen(function* () {
    const groups = yield* all(LabelGroups, orgId)
    const groupKeys = new Map(groups.map(({ id, key }) => [id, key]))
    return {
      groupKeys,
      keyOfGroup: (id) => groupKeys.get(id),
      userGroup: register("user group", yield* all(SecurityPrincipals, orgId), ({ sid }) => sid),
      network: register("network", yield* (yield* Orgs).networks(orgId), byName),
      label: register("label", yield* all(Labels, orgId), ({ key, value }) => `${key}=${value}`),
      labelGroup: register("label group", groups, byName),
      workload: register("workload", yield* all(Workloads, orgId), byName),
      service: register("service", yield* all(Services, orgId), byName),
      ipList: register("IP list", yield* all(IpLists, orgId), byName),
      virtualService: register("virtual service", yield* all(VirtualServices, orgId), byName),
      virtualServer: register("virtual server", yield* all(VirtualServers, orgId), byName),
      boundary: register("boundary", yield* all(Boundaries, orgId), byName),
      user: new Register<EstateUser>("user", []),
      ...(yield* readRules(orgId))
    }
  })
