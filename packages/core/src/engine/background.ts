import { Effect, Layer } from "effect"
import { pruneSamlMemory } from "../accounts/external-login/saml/memory.js"
import { sweepSessions } from "../accounts/users/sessions.js"
import { watchAssertions } from "../analysis/assertions/watch.js"
import { watchTrials } from "../analysis/enforcement/trials.js"
import { startSampling } from "../analysis/ransomware/sampling.js"
import { startTimer } from "../base/runtime/exclusive.js"
import type { Storage } from "../base/storage/Storage.js"
import { startOfflineTimer } from "../inventory/agents/offline-timer.js"
import { watchClusters } from "../inventory/containers/silence.js"
import { forgetSpentProofs } from "../inventory/pairing/credentials/spent.js"
import { sweepPairingKeys } from "../inventory/pairing/sweep.js"
import { startRetention } from "../operations/events/retention.js"
import { onBehalfOf, systemCaller } from "../store/access/Caller.js"
import { expireJobs, Jobs } from "../store/jobs/Jobs.js"
import { whileLeading } from "../store/regions/OwnRegion.js"
import { expireAddressHistory } from "../traffic/history-expiry.js"
import { expireImports } from "../traffic/imports/expiry.js"
import { expireFlows } from "../traffic/retention.js"
import { TrafficQueries } from "../traffic/TrafficQueries.js"
import type { EngineServices } from "./services.js"

/** Each of these starts its work and returns. */
const starts = [
  startTimer("idle-sessions", "1 minute", sweepSessions),
  startTimer("saml_memory", "1 hour", whileLeading(pruneSamlMemory)),
  startTimer("pairing_keys", "1 hour", whileLeading(sweepPairingKeys)),
  startTimer("pairing_proofs", "1 hour", whileLeading(forgetSpentProofs)),
  startOfflineTimer,
  watchClusters,
  Effect.flatMap(TrafficQueries, ({ runner }) => runner),
  Effect.flatMap(Jobs, ({ runner }) => runner),
  startTimer("expire_flows", "1 hour", expireFlows),
  startTimer("expire_address_history", "1 hour", whileLeading(expireAddressHistory)),
  startTimer("expire_flow_imports", "1 hour", whileLeading(expireImports)),
  startTimer("expire_jobs", "10 minutes", expireJobs),
  startRetention,
  startSampling,
  watchAssertions,
  watchTrials
]

/** The engine's timers and job runners. Each piece of work runs on one of the servers that share the storage, and so in each region of a supercluster. */
export const backgroundLayer: Layer.Layer<never, never, EngineServices | Storage> = Layer.scopedDiscard(
  onBehalfOf(systemCaller)(Effect.all(starts))
)
