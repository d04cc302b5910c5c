import { Agents, Vens } from "@firebreak/core"
import { mapPage } from "@firebreak/core/internal"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { defaultLimit } from "../operations/resource.js"
import { using } from "../operations/using.js"
import { agentStatusOf } from "../workloads/bodies.js"
import { agentsApi, vensApi } from "./api.js"
import { failuresOf } from "./failures.js"
import { presentAgent, presentCompatibility, presentVen } from "./record.js"

const use = using(Vens)

export const vens = implement("vens", vensApi, {
  list: ({ orgId, query }) =>
    use(({ list }) => list(orgId, query)).pipe(Effect.map((page) => mapPage(page, presentVen))),
  get: ({ orgId, params }) =>
    use(({ get }) => get(orgId, params.id)).pipe(
      Effect.map((ven) => ({ ...presentVen(ven), revision: ven.workload.revision }))
    ),
  update: ({ orgId, params, body, conditions }) =>
    use(({ update }) => update(orgId, params.id, { ...body, status: agentStatusOf(body.status) }, conditions)),
  updateMany: ({ orgId, body: { vens: ids, ...patch } }) =>
    use(({ updateMany }) => updateMany(orgId, ids, { ...patch, status: agentStatusOf(patch.status) })),
  unpair: (call) => {
    const { vens: workloads, firewallRestore } = call.body
    return Effect.flatMap(Agents, ({ unpair }) =>
      unpair(call.orgId, { workloads, firewallRestore, deleteWorkloads: call.clientCompat })
    ).pipe(Effect.map(failuresOf(call, "ven", workloads)))
  },
  upgrade: (call) =>
    use(({ upgrade }) => upgrade(call.orgId, call.body)).pipe(Effect.map(failuresOf(call, "ven", call.body.vens))),
  autocomplete: ({ orgId, query: { selectedScope = [], ...query } }) => {
    const labels =
      selectedScope.length === 0 ? query.labels : (query.labels ?? [[]]).map((terms) => [...terms, ...selectedScope])
    return use(({ autocomplete }) => autocomplete(orgId, { limit: defaultLimit, ...query, labels })).pipe(
      Effect.map(({ items, matched }) => ({
        matches: items.map(({ workload, agent }) => ({
          href: workload.id,
          name: agent.name,
          hostname: workload.hostname
        })),
        numMatches: matched
      }))
    )
  },
  facets: ({ orgId, query }) =>
    use(({ facets }) => facets(orgId, { limit: defaultLimit, ...query })).pipe(
      Effect.map(({ items, matched }) => ({ matches: items, numMatches: matched }))
    ),
  compatibility: ({ orgId, params }) => use(({ get }) => get(orgId, params.id)).pipe(Effect.map(presentCompatibility))
})

export const agents = implement("agents", agentsApi, {
  get: ({ orgId, params }) => use(({ byAgentId }) => byAgentId(orgId, params.id)).pipe(Effect.map(presentAgent)),
  update: ({ orgId, params, body }) =>
    use(({ byAgentId, update }) =>
      Effect.flatMap(byAgentId(orgId, params.id), ({ workload }) => update(orgId, workload.id, body))
    ),
  compatibility: ({ orgId, params }) =>
    use(({ byAgentId }) => byAgentId(orgId, params.id)).pipe(Effect.map(presentCompatibility))
})
