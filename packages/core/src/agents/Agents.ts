import { Effect, Either, Schema } from "effect"
import { Store, type Write } from "../catalog/Store.js"
import { IllegalState, type Refusal } from "../errors.js"
import { ServerIdentity } from "../runtime/ServerIdentity.js"
import { flag } from "../schema/fields.js"
import type { OrgId } from "../schema/ids.js"
import { parse } from "../schema/parse.js"
import { withAddresses } from "../workloads/addresses.js"
import type { WorkloadId } from "../workloads/model.js"
import { workloads } from "../workloads/resource.js"
import { AgentId, AgentReport } from "./model.js"

const Attachment = Schema.Struct({ ...AgentReport.fields, online: flag(true) })
const parseAttachment = parse(Attachment)

/** The agents of managed workloads. */
export class Agents extends Effect.Service<Agents>()("firebreak/Agents", {
  dependencies: [Store.Default],
  effect: Effect.gen(function* () {
    const store = yield* Store
    const { fqdn } = yield* ServerIdentity

    /** Makes a workload managed, for a host product that runs agents of its own. Only managed workloads give verdicts. */
    const attach = (orgId: OrgId, id: WorkloadId, input: typeof Attachment.Encoded = {}): Write<void, Refusal> =>
      store.write(orgId, { permission: ["workloads", "write"], event: "agent.activate" }, (tx) =>
        Either.gen(function* () {
          const { online, ...report } = yield* parseAttachment(input)
          const workload = yield* workloads.findWritable(tx, id)
          if (workload.agent !== null) {
            const message = `Workload ${id} has an agent, and cannot take a second`
            return yield* Either.left(new IllegalState({ code: "workload_managed", message }))
          }
          const agent = {
            ...report,
            id: AgentId.make(tx.serial({ name: "agent" })),
            status: "active",
            managedSince: tx.now,
            lastHeartbeatAt: tx.now,
            activePceFqdn: fqdn,
            targetPceFqdn: null,
            containerCluster: null
          } as const
          yield* workloads.save(
            tx,
            workload,
            withAddresses({ ...workload, ...tx.updated(workload), online, agent }, workload)
          )
        })
      )

    return { attach }
  })
}) {}
