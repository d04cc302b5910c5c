import { Effect, Either, Schema } from "effect"
import type { Refusal, OrRefusal } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { timestampOf } from "../../base/runtime/time.js"
import { flag } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import type { HostPolicy } from "../../evaluator/host-policy/model.js"
import { currentRulesOf, prepareRules } from "../../evaluator/host-policy/resolve.js"
import { AgentId, AgentReport, FirewallRestore } from "../../records/agents.js"
import { type Workload, WorkloadId } from "../../records/workloads.js"
import type { EventType } from "../../store/audit/types.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import type { BulkResult } from "../../store/resources/bulk.js"
import { assemble, hostPolicyOf } from "../host-policy/assemble.js"
import { type PolicyView, shownWithin } from "../host-policy/disclosure.js"
import { recipientOf } from "../host-policy/recipient.js"
import { applyCurrentRules, isStaged } from "../host-policy/staging.js"
import { WorkloadIds } from "../workloads/edits.js"
import { workloads } from "../workloads/resource.js"
import {
  activateAgent,
  amend,
  changeBetween,
  deactivateAgent,
  isManaged,
  newAgent,
  requireManaged
} from "./transitions.js"

const Attachment = Schema.Struct({ ...AgentReport.fields, online: flag(true) })

const Unpairing = Schema.Struct({
  workloads: WorkloadIds,
  firewallRestore: FirewallRestore,
  /** Deletes each workload too, unless something refers to it. Otherwise it stays in its peers' policy, unmanaged. */
  deleteWorkloads: flag(false)
})

const permission = ["workloads", "write"] as const
const rapidFlowsMillis = 600_000

const unpairOne = (tx: Transaction, id: WorkloadId, order: typeof Unpairing.Type): OrRefusal<void> =>
  Either.gen(function* () {
    const workload = yield* workloads.findWritable(tx, id)
    tx.audit(changeBetween(workload, yield* deactivateAgent(tx, workload, order.firewallRestore)))
    if (order.deleteWorkloads) tx.attempt(() => workloads.delete(tx, id))
  })

export interface AttachRequest extends Schema.Schema.Encoded<typeof Attachment> {}
export interface UnpairRequest extends Schema.Schema.Encoded<typeof Unpairing> {}

/** The agents of managed workloads. */
export class Agents extends Effect.Service<Agents>()("firebreak/Agents", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity

    const find = (orgId: OrgId, id: WorkloadId) =>
      Effect.flatMap(store.read(orgId, ["workloads", "read"]), (reading) =>
        Either.map(workloads.find(reading, id), (workload) => ({
          view: reading.view,
          access: reading.access,
          workload
        }))
      )

    /** Does one thing to all of the workloads or to none. */
    const forAll = (
      orgId: OrgId,
      event: EventType,
      ids: ReadonlyArray<WorkloadId>,
      step: (tx: Transaction, workload: Workload) => OrRefusal<unknown>
    ): Write<void, Refusal> =>
      store.write(orgId, { permission, event }, (tx) =>
        Either.gen(function* () {
          for (const id of new Set(yield* parse(WorkloadIds)(ids)))
            yield* step(tx, yield* workloads.findWritable(tx, id))
        })
      )

    return {
      /**
       * Makes a workload managed, for a host product that runs agents of its own. Only managed workloads give verdicts.
       * Such an agent sends no heartbeats, so no timer ever marks it offline.
       */
      attach: (orgId: OrgId, id: WorkloadId, input: AttachRequest = {}): Write<void, Refusal> =>
        store.write(orgId, { permission, event: "agent.activate" }, (tx) =>
          Either.gen(function* () {
            const { online, ...report } = yield* parse(Attachment)(input)
            const workload = yield* workloads.findWritable(tx, id)
            const agentId = AgentId.make(tx.serial({ name: "agent" }))
            const agent = newAgent(tx, { ...report, id: agentId, paired: false, activePceFqdn: server.fqdn })
            yield* activateAgent(tx, workload, { ...workload, ...tx.updated(workload), online, agent })
          })
        ),

      /**
       * Unpairs managed workloads, with a result for each. One that cannot be unpaired, such as a suspended one, does
       * not stop the others. One out of scope does.
       */
      unpair: (orgId: OrgId, input: UnpairRequest): Write<ReadonlyArray<BulkResult<WorkloadId>>, Refusal> =>
        store.write(orgId, { permission, event: "workloads.unpair" }, (tx) =>
          Either.gen(function* () {
            const order = yield* parse(Unpairing)(input)
            const results: Array<BulkResult<WorkloadId>> = []
            for (const id of order.workloads) {
              const result = tx.attempt(() => unpairOne(tx, id, order))
              if (Either.isLeft(result) && result.left._tag === "Forbidden") yield* result
              results.push(Either.isLeft(result) ? { error: result.left } : { id })
            }
            return results
          })
        ),

      /** What a managed workload should enforce now, as its agent would be given it. */
      policy: (orgId: OrgId, id: WorkloadId): Read<HostPolicy, Refusal> =>
        Effect.gen(function* () {
          const { view, workload } = yield* find(orgId, id)
          const managed = yield* requireManaged(workload)
          yield* prepareRules(view)
          return yield* hostPolicyOf(store, view, managed, server)
        }),

      /**
       * What `applyPolicy` would give a static host, or null when nothing is staged for it. A caller with a limited scope
       * gets it as a policy view, without the peers that are not theirs to know.
       */
      stagedPolicy: (orgId: OrgId, id: WorkloadId): Read<HostPolicy | PolicyView | null, Refusal> =>
        Effect.gen(function* () {
          const { view, access, workload } = yield* find(orgId, id)
          if (!isManaged(workload) || !isStaged(view, workload)) return null
          const policy = assemble(recipientOf(view, workload, server), currentRulesOf(view, workload).list())
          const reach = yield* access.require(["workloads", "read"])
          return reach.unlimited ? policy : yield* paced(() => shownWithin(view.provisioned, reach, policy))
        }),

      /** Gives static hosts their staged policy. One with nothing staged is skipped. */
      applyPolicy: (orgId: OrgId, ids: ReadonlyArray<WorkloadId>): Write<void, Refusal> =>
        forAll(orgId, "workloads.apply_policy", ids, (tx, workload) => {
          if (!isStaged(tx.view, workload)) return Either.void
          const fields = { securityPolicySyncState: { before: "staged", after: "syncing" } }
          tx.audit({ ...changeBetween(workload, workload), fields })
          return Either.right(applyCurrentRules(tx, workload))
        }),

      /** Asks agents to report their flows more often for the next ten minutes. */
      hastenFlowReports: (orgId: OrgId, ids: ReadonlyArray<WorkloadId>): Write<void, Refusal> =>
        forAll(orgId, "workloads.set_flow_reporting_frequency", ids, (tx, workload) => {
          const rapidFlowsUntil = timestampOf(tx.circumstances.nowMillis + rapidFlowsMillis)
          return Either.map(requireManaged(workload), (managed) => amend(tx, managed, { rapidFlowsUntil }))
        })
    }
  })
}) {}
