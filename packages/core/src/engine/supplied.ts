// What lower layers declare that they need from higher ones. Handing it in here is what lets every import point down.
import { Effect, Layer } from "effect"
import { assertionGuard } from "../analysis/assertions/breaches.js"
import { exposureSeverity } from "../analysis/ransomware/filters.js"
import { exposureFilters } from "../analysis/vulnerabilities/filters.js"
import { ServerIdentity } from "../base/runtime/ServerIdentity.js"
import { RiskFilters } from "../inventory/workloads/filters.js"
import { ProvisionGuard } from "../policy/provisioning/plan.js"
import { Kinds } from "../store/catalog/ReadModel.js"
import { Store } from "../store/catalog/Store.js"
import { kinds } from "./kinds.js"

export const riskFilters: RiskFilters["Type"] = { ...exposureFilters, exposureSeverity }

const suppliedLayer = Layer.mergeAll(
  Layer.succeed(Kinds, kinds),
  Layer.succeed(RiskFilters, riskFilters),
  Layer.effect(ProvisionGuard, Effect.map(ServerIdentity, assertionGuard))
)

/** The read model, over a storage layer. */
export const storeLayer = Layer.provideMerge(Store.Default, suppliedLayer)
