import { Agents, limits, Vens, WorkloadId } from "@firebreak/core"
import { FirewallRestore, list, Upgrade } from "@firebreak/core/internal"
import { Effect, Schema } from "effect"
import { body } from "../operations/body.js"
import { implement } from "../operations/Group.js"
import { created, json, noContent, operation, org, type Reply } from "../operations/Operation.js"
import { using } from "../operations/using.js"
import { invalidInput } from "../server/ApiError.js"
import { respond } from "../server/respond.js"
import { Failures, failuresOf } from "../vens/failures.js"
import { Empty } from "../wire/common.js"

const path = `${org}/workloads` as const
const workloads = list(WorkloadId, { min: 1, max: limits.bulkItems })
const someFailed = json(Failures)

const doneOrFailures: Reply<typeof Failures.Type> = {
  ...noContent,
  otherStatuses: {
    [someFailed.status]: { description: "Some of the workloads were left as they are", ast: Failures.ast }
  },
  render: (failures, place) =>
    failures.errors.length === 0 ? { json: undefined } : respond(someFailed.status, someFailed.render(failures, place))
}

const api = {
  unpair: operation({
    method: "PUT",
    path: `${path}/unpair`,
    summary: "Unpair workloads. If some fail, the answer is 200 with `errors`, as from vens/unpair",
    body: body(
      Schema.Struct({
        workloads,
        firewallRestore: Schema.optional(FirewallRestore),
        ipTableRestore: Schema.optional(FirewallRestore)
      })
    ),
    reply: doneOrFailures
  }),
  applyPolicy: operation({
    method: "POST",
    path: `${path}/apply_policy`,
    summary: "Give static workloads their staged policy",
    body: body(Schema.Struct({ workloads })),
    reply: created(Empty)
  }),
  hastenFlowReports: operation({
    method: "POST",
    path: `${path}/set_flow_reporting_frequency`,
    summary: "Ask workloads' agents to report flows more often for ten minutes",
    body: body(Schema.Struct({ workloads })),
    reply: created(Empty)
  }),
  upgrade: operation({
    method: "POST",
    path: `${path}/:id/upgrade`,
    params: { id: WorkloadId },
    summary: "Ask a workload's agent to install a release",
    body: body(Upgrade.pick("release")),
    reply: created(Empty)
  })
}

const use = using(Agents)

/** The operations on workloads that concern their agents. */
export const managedWorkloads = implement("managed_workloads", api, {
  unpair: (call) => {
    const { workloads: ids, ipTableRestore, firewallRestore = ipTableRestore } = call.body
    if (firewallRestore === undefined) return Effect.fail(invalidInput("firewall_restore is required"))
    return use(({ unpair }) =>
      unpair(call.orgId, { workloads: ids, firewallRestore, deleteWorkloads: call.clientCompat })
    ).pipe(Effect.map(failuresOf(call, "workload", ids)))
  },
  applyPolicy: ({ orgId, body }) => use(({ applyPolicy }) => Effect.as(applyPolicy(orgId, body.workloads), {})),
  hastenFlowReports: ({ orgId, body }) =>
    use(({ hastenFlowReports }) => Effect.as(hastenFlowReports(orgId, body.workloads), {})),
  upgrade: ({ orgId, params, body }) =>
    Effect.flatMap(Vens, ({ upgrade }) => upgrade(orgId, { ...body, vens: [params.id] })).pipe(
      Effect.flatMap(([result]) => (result?.error ? Effect.fail(result.error) : Effect.succeed({})))
    )
})
