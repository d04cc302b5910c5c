import { Effect, Layer } from "effect"
import { onBehalfOf, systemCaller } from "../access/Caller.js"
import { startOfflineTimer } from "../agents/offline-timer.js"
import { watchAssertions } from "../assertions/watch.js"
import { watchClusters } from "../containers/silence.js"
import { startRetention } from "../events/retention.js"
import { pruneSamlMemory } from "../external-login/saml/memory.js"
import { expireJobs, Jobs } from "../jobs/Jobs.js"
import { sweepPairingKeys } from "../pairing/sweep.js"
import { startSampling } from "../ransomware/sampling.js"
import { startTimer } from "../runtime/exclusive.js"
import type { Storage } from "../storage/Storage.js"
import { expireFlows } from "../traffic/retention.js"
import { TrafficQueries } from "../traffic/TrafficQueries.js"
import { sweepSessions } from "../users/sessions.js"
import type { EngineServices } from "./services.js"

/** Each of these starts its work and returns. */
const starts = [
  startTimer("idle-sessions", "1 minute", sweepSessions),
  startTimer("saml_memory", "1 hour", pruneSamlMemory),
  startTimer("pairing_keys", "1 hour", sweepPairingKeys),
  startOfflineTimer,
  watchClusters,
  Effect.flatMap(TrafficQueries, ({ runner }) => runner),
  Effect.flatMap(Jobs, ({ runner }) => runner),
  startTimer("expire_flows", "1 hour", expireFlows),
  startTimer("expire_jobs", "10 minutes", expireJobs),
  startRetention,
  startSampling,
  watchAssertions
]

/** The engine's timers and job runners. Each piece of work runs on one of the servers that share the storage. */
export const backgroundLayer: Layer.Layer<never, never, EngineServices | Storage> = Layer.scopedDiscard(
  onBehalfOf(systemCaller)(Effect.all(starts))
)
