// What lower layers declare that they need from higher ones. Handing it in here is what lets every import point down.
import { Effect, Layer } from "effect"
import { assertionGuard } from "../analysis/assertions/breaches.js"
import { exposureSeverity } from "../analysis/ransomware/filters.js"
import { scoreboardOf } from "../analysis/ransomware/scoreboards.js"
import { exposureFilters } from "../analysis/vulnerabilities/filters.js"
import { ServerIdentity } from "../base/runtime/ServerIdentity.js"
import { prepareRules } from "../evaluator/host-policy/resolve.js"
import { RiskFilters } from "../inventory/workloads/filters.js"
import { PolicyPreparer, ProvisionGuard } from "../policy/provisioning/plan.js"
import { managedIndex, workloadKind } from "../records/workloads.js"
import { Kinds } from "../store/catalog/ReadModel.js"
import { Store } from "../store/catalog/Store.js"
import { kinds } from "./kinds.js"

export const riskFilters: RiskFilters["Type"] = { ...exposureFilters, exposureSeverity }

/** In a smaller org, preparing a policy takes too little time for anybody to wait for it. */
const preparedFromWorkloads = 100

/** Heartbeats and reads of managed workloads need the hosts' rules and scores. */
const preparePolicy: PolicyPreparer["Type"] = (coming) => {
  const workloads = coming.table(workloadKind)
  return workloads.size >= preparedFromWorkloads && workloads.count(managedIndex) > 0
    ? Effect.asVoid(Effect.zip(prepareRules(coming), scoreboardOf(coming, "active")))
    : Effect.void
}

const suppliedLayer = Layer.mergeAll(
  Layer.succeed(Kinds, kinds),
  Layer.succeed(RiskFilters, riskFilters),
  Layer.succeed(PolicyPreparer, preparePolicy),
  Layer.effect(ProvisionGuard, Effect.map(ServerIdentity, assertionGuard))
)

/** The read model, over a storage layer. */
export const storeLayer = Layer.provideMerge(Store.Default, suppliedLayer)
