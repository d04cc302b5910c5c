import type { Engine, OrgId, Page, Version } from "@firebreak/core"
import { copiesOf } from "./labels.js"
import { everywhere, type RuleInForce, type World } from "./world.js"

interface Deletable {
  readonly deletedAt: string | null
}

const isLive = ({ deletedAt }: Deletable): boolean => deletedAt === null

const live = async <A extends Deletable>(page: Promise<Page<A>>): Promise<Array<A>> => (await page).items.filter(isLive)

const rulesOf = (world: World): ReadonlyArray<RuleInForce> => {
  const scoped = world.ruleSets
    .filter(({ enabled }) => enabled)
    .flatMap(({ scopes, rules, denyRules }) => {
      const copies = copiesOf(world, scopes)
      return [
        ...rules.map((rule): RuleInForce => ({ rule, copies, kind: "allow" })),
        ...denyRules.map((rule): RuleInForce => ({ rule, copies, kind: rule.override ? "override" : "deny" }))
      ]
    })
  const boundaries = world.boundaries.map((rule): RuleInForce => ({ rule, copies: [everywhere], kind: "deny" }))
  return [...scoped, ...boundaries].filter(({ rule }) => rule.enabled && isLive(rule))
}

export const readWorld = async (engine: Engine, orgId: OrgId, version: Version): Promise<World> => {
  const records = {
    labels: await live(engine.labels.list(orgId)),
    workloads: await live(engine.workloads.list(orgId)),
    bindings: await live(engine.serviceBindings.list(orgId)),
    groups: await live(engine.labelGroups.list(orgId, { version })),
    services: await live(engine.services.list(orgId, { version })),
    ipLists: await live(engine.ipLists.list(orgId, { version })),
    virtualServices: await live(engine.virtualServices.list(orgId, { version })),
    gateways: await live(engine.secureConnectGateways.list(orgId, { version })),
    virtualServers: await live(engine.virtualServers.list(orgId, { version })),
    ruleSets: await live(engine.ruleSets.list(orgId, { version })),
    boundaries: await live(engine.boundaries.list(orgId, { version })),
    firewall: await engine.firewall.get(orgId, { version }),
    responders: (await engine.quarantines.settings(orgId)).responders,
    rules: []
  }
  return { ...records, rules: rulesOf(records) }
}
