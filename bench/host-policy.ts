import {
  AgentProtocol,
  engineLayer,
  firstOrg,
  memoryStorage,
  onBehalfOf,
  Orgs,
  PairingProfiles,
  Provisioning,
  RuleSets,
  systemCaller,
  Workloads
} from "@firebreak/core"
import { buildEstate, generateEstate } from "@firebreak/testing"
import { Array as Arr, Effect, Layer } from "effect"
import { isManaged } from "../packages/core/src/agents/transitions.js"
import { Store } from "../packages/core/src/catalog/Store.js"
import { View } from "../packages/core/src/catalog/View.js"
import { policyDigestOf } from "../packages/core/src/host-policy/assemble.js"
import { managedIndex, type WorkloadId, workloadKind } from "../packages/core/src/workloads/model.js"
import { type Benchmark, clocks, median } from "./measure.js"

const server = { fqdn: "localhost", endpoints: [] }
const fullSize = Number(process.env.FIREBREAK_BENCH_WORKLOADS ?? 125_000)

const timed = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<readonly [millis: number, A], E, R> =>
  Effect.suspend(() => {
    const start = clocks.cpu()
    return Effect.map(effect, (result) => [(clocks.cpu() - start) / 1000, result])
  })

/** A host's policy is ready when its digest is known. */
const digests = (only?: ReadonlyArray<WorkloadId>) =>
  Effect.gen(function* () {
    const view = new View(yield* (yield* Store).latest, firstOrg)
    const table = view.table(workloadKind)
    const hosts = only?.flatMap((id) => table.get(id) ?? []) ?? [...table.find(managedIndex)]
    return new Map(hosts.filter(isManaged).map((host) => [host.id, policyDigestOf(view, host, server)]))
  })

const rebuildMillis = (round: number) =>
  Effect.gen(function* () {
    const everyone = [{ actors: "ams" } as const]
    const rules = [
      { providers: everyone, consumers: everyone, ingressServices: [{ proto: 6 as const, port: 20 + round }] }
    ]
    yield* (yield* RuleSets).create(firstOrg, { name: `All to all ${round}`, scopes: [[]], rules })
    yield* (yield* Provisioning).provision(firstOrg)
    return (yield* timed(digests()))[0]
  })

/** Gives a workload another's labels and takes them back, which shows who is affected, and then times doing so again. */
const relabelMillis = (round: number) =>
  Effect.gen(function* () {
    const workloads = yield* Workloads
    const [moved, model] = (yield* workloads.list(firstOrg, { limit: 2 * round + 2 })).items.slice(-2)
    if (moved === undefined || model === undefined) return yield* Effect.dieMessage("The estate is too small")
    const relabel = ({ labels }: typeof moved) => workloads.update(firstOrg, moved.id, { labels })
    const before = yield* digests()
    const after = yield* Effect.zipRight(relabel(model), digests())
    const affected = [...after].flatMap(([id, digest]) => (before.get(id) === digest ? [] : id))
    yield* Effect.zipRight(relabel(moved), digests())
    const [ready] = yield* timed(Effect.zipRight(relabel(model), digests(affected)))
    const [sweep] = yield* timed(digests())
    return { ready, sweep }
  })

const heartbeatMillis = Effect.gen(function* () {
  const [profiles, protocol] = yield* Effect.all([PairingProfiles, AgentProtocol])
  const key = yield* profiles.createKey(firstOrg, (yield* profiles.create(firstOrg, {})).id)
  const credentials = yield* protocol.pair({ ...key, hostname: "beating", osId: "linux", interfaces: [] })
  const beat = Effect.flatMap(protocol.authenticate(credentials), (agent) => onBehalfOf(agent)(protocol.heartbeat({})))
  const rounds = yield* Effect.replicateEffect(timed(Effect.repeatN(beat, 999)), 5)
  return median(rounds.map(([millis]) => millis / 1000))
})

const measure = (workloads: number) =>
  Effect.gen(function* () {
    yield* (yield* Orgs).bootstrap({ name: "Bench" })
    const shape = { workloads, rules: workloads * 0.08, apps: Math.ceil(workloads / 750), managed: 0.2 }
    yield* buildEstate(firstOrg, generateEstate({ seed: 1, ...shape }))
    const rebuilds = yield* Effect.forEach(Arr.range(0, 2), rebuildMillis)
    const relabels = yield* Effect.forEach(Arr.range(0, 8), relabelMillis)
    return {
      rebuild: median(rebuilds),
      relabel: median(relabels.map(({ ready }) => ready)),
      sweep: median(relabels.map(({ sweep }) => sweep)),
      heartbeat: yield* heartbeatMillis
    }
  }).pipe(
    onBehalfOf(systemCaller),
    Effect.provide(Layer.provide(Layer.merge(engineLayer, Store.Default), memoryStorage)),
    Effect.runPromise
  )

/** Per-host policy in an estate of which a fifth is managed, with rules from all workloads to all among its own. */
export const hostPolicy: Benchmark = async () => {
  const tenth = await measure(fullSize / 10)
  const full = await measure(fullSize)
  return [
    { name: `Every host's policy after a provision, ${fullSize} workloads`, value: full.rebuild, unit: "ms" },
    { name: "  against a tenth of the estate", value: full.rebuild / tenth.rebuild, unit: "×", atMost: 12 },
    { name: "Relabelling, until the affected hosts' policies are ready", value: full.relabel, unit: "ms" },
    { name: "  against every host's policy", value: (100 * full.relabel) / full.rebuild, unit: "%", atMost: 1 },
    { name: "Finding that no other host is affected", value: full.sweep, unit: "ms" },
    { name: "A heartbeat, with its authentication", value: full.heartbeat * 1000, unit: "µs" },
    { name: "  against a tenth of the estate", value: full.heartbeat / tenth.heartbeat, unit: "×", atMost: 2 }
  ]
}
