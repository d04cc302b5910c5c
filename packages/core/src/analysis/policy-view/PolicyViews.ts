import { Effect, Either } from "effect"
import type { Refusal } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { prepareRules, supposedRules } from "../../evaluator/host-policy/resolve.js"
import { requireManaged } from "../../inventory/agents/transitions.js"
import { assemble, hostPolicyOf } from "../../inventory/host-policy/assemble.js"
import { type PolicyView, shownWithin } from "../../inventory/host-policy/disclosure.js"
import { recipientOf } from "../../inventory/host-policy/recipient.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { Kind } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { policyKinds } from "../../records/policy-kinds.js"
import type { WorkloadId } from "../../records/workloads.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import type { AtVersion } from "../../store/versions/history.js"

/** The org as if the view's own version were the active one, which is where a host's settings are read from. */
const asIfProvisioned = (view: View): View =>
  Object.values(policyKinds).reduce(
    (supposed, kind: Kind & { readonly active: Kind }) => supposed.supposing(kind.active, view.table(kind)),
    view
  )

/** Shows people what one host's firewall holds. */
export class PolicyViews extends Effect.Service<PolicyViews>()("firebreak/PolicyViews", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity

    return {
      /**
       * What a managed workload is to enforce now. For the draft or an older version, it is what the host would be given if
       * that were provisioned, among today's workloads.
       */
      get: (orgId: OrgId, id: WorkloadId, at?: AtVersion): Read<PolicyView, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* readAtVersion(store, orgId, ["policy", "read"], at, "active")
          const { view, access } = reading
          const reach = yield* access.require(["workloads", "read"])
          const host = yield* Either.flatMap(workloads.find(reading, id), requireManaged)
          const policy = yield* (at?.version ?? "active") === "active"
            ? Effect.flatMap(prepareRules(view), () => hostPolicyOf(store, view, host, server))
            : paced(function* () {
                const supposed = asIfProvisioned(view)
                const rulesOf = yield* supposedRules(supposed)
                return assemble(recipientOf(supposed, host, server), rulesOf(host).list())
              })
          return yield* paced(() => shownWithin(view, reach, policy))
        })
    }
  })
}) {}
