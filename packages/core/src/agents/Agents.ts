import { Effect, Either, Schema } from "effect"
import { Store, type Write } from "../catalog/Store.js"
import type { Refusal } from "../errors.js"
import { ServerIdentity } from "../runtime/ServerIdentity.js"
import { flag } from "../schema/fields.js"
import type { OrgId } from "../schema/ids.js"
import { parse } from "../schema/parse.js"
import type { WorkloadId } from "../workloads/model.js"
import { workloads } from "../workloads/resource.js"
import { AgentId, AgentReport } from "./model.js"
import { activate, newAgent } from "./transitions.js"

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
          const agentId = AgentId.make(tx.serial({ name: "agent" }))
          const agent = newAgent(tx, { ...report, id: agentId, paired: false, activePceFqdn: fqdn })
          yield* activate(tx, workload, { ...workload, ...tx.updated(workload), online, agent })
        })
      )

    return { attach }
  })
}) {}
