import { type Engine, firstOrg, type WorkloadId } from "@firebreak/core"
import { Effect, Runtime } from "effect"
import { paced } from "../../packages/core/src/base/runtime/pacing.js"
import { prepareRules } from "../../packages/core/src/evaluator/host-policy/resolve.js"
import { isManaged } from "../../packages/core/src/inventory/agents/transitions.js"
import { policyDigestOf } from "../../packages/core/src/inventory/host-policy/assemble.js"
import { View } from "../../packages/core/src/records/catalog/View.js"
import { workloadKind } from "../../packages/core/src/records/workloads.js"
import { Store } from "../../packages/core/src/store/catalog/Store.js"

const server = { fqdn: "localhost", endpoints: [] }

/** A host's policy is ready when its digest is known. They are worked out as they are for waiting agents. */
export const digestsOn = (engine: Engine, ids: ReadonlyArray<WorkloadId>): Promise<Array<string>> =>
  Effect.gen(function* () {
    const view = new View(yield* (yield* Store).unchecked.latest, firstOrg)
    yield* prepareRules(view)
    return yield* paced(function* () {
      const digests: Array<string> = []
      for (const id of ids) {
        const host = view.table(workloadKind).get(id)
        if (host === undefined || !isManaged(host)) throw new Error(`${id} has no agent`)
        yield void digests.push(policyDigestOf(view, host, server))
      }
      return digests
    })
  }).pipe(Runtime.runPromise(engine.runtime))
