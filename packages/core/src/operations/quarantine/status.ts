// Says which hosts have carried a quarantine out. A host has when the digest that its agent last reported is that of
// the policy which it should have, so the answer is the hosts' own word and needs no record of its own.
import { Array as Arr, Effect } from "effect"
import type { StorageError } from "../../base/errors.js"
import { paced, type Paced, Pacer } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import { prepareRules } from "../../evaluator/host-policy/resolve.js"
import { can } from "../../evaluator/meaning/capabilities.js"
import { hasLiftedRules } from "../../evaluator/meaning/host-state.js"
import type { HeartbeatStore } from "../../inventory/agents/last-heartbeats.js"
import { contactOf } from "../../inventory/agents/lifecycle.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import { hasAppliedPolicy } from "../../inventory/host-policy/applied.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { View } from "../../records/catalog/View.js"
import { isUnpaired } from "../../records/workload-addresses.js"
import { managedIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import {
  hostOf,
  type QuarantineProgress,
  type QuarantineState,
  type QuarantineStatus,
  unblockedAddressesOf
} from "./model.js"

interface Standing {
  /** Whether the host has something to block. After a release it only has to take its policy back. */
  readonly mustBlock: boolean
  readonly hasPolicy: boolean
}

const stateOf = (workload: Workload, { mustBlock, hasPolicy }: Standing): QuarantineState => {
  const { agent, quarantine } = workload
  if (agent === null) return isUnpaired(workload) ? "unpaired" : "unmanaged"
  const isAble = can(agent, "quarantine")
  // An able agent enforces its own host's quarantine although it is suspended.
  if (mustBlock && hasLiftedRules(agent) && !(isAble && quarantine !== undefined)) return "suspended"
  // Stopping the agent is an intruder's first step, so a quarantined host's last report counts only while it is heard.
  if (contactOf(workload) !== "online" && (quarantine !== undefined || !hasPolicy)) return "offline"
  if (hasPolicy) return mustBlock && !isAble ? "limited" : "applied"
  return agent.faults.some(({ type }) => type === "policy_failed") ? "failed" : "pending"
}

type Stated = readonly [Workload, QuarantineState]

const isDone = ([{ quarantine }, state]: Stated): boolean =>
  state === "applied" || (state === "unmanaged" && quarantine === undefined)

const progressOf = (view: View, all: ReadonlyArray<Stated>, limit: number, listsDone: boolean): QuarantineProgress => {
  const counts = { applied: 0, pending: 0, failed: 0, offline: 0, suspended: 0, limited: 0, unpaired: 0, unmanaged: 0 }
  for (const [, state] of all) counts[state]++
  const [behind, done] = Arr.partition(all, isDone)
  const listed = [...behind.slice(0, limit), ...(listsDone ? done : [])].slice(0, limit)
  return {
    total: all.length,
    isDone: behind.length === 0,
    counts,
    listed: listed.map(([workload, state]) => ({ ...hostOf(view, workload), state }))
  }
}

/** How many heartbeats are read from the store at once. */
const batchSize = 500

function* peersOf(reading: Reading, hosts: ReadonlyArray<Workload>): Paced<Array<Workload>> {
  const [asked, peers] = [new Set(hosts), new Array<Workload>()]
  let seen = 0
  for (const workload of reading.view.table(workloadKind).find(managedIndex)) {
    if (++seen % batchSize === 0) yield
    if (!asked.has(workload) && workloads.may(reading, "read", workload)) peers.push(workload)
  }
  return peers
}

export const statusOf = (
  { heartbeats, server }: { readonly heartbeats: HeartbeatStore; readonly server: ServerFacts },
  reading: Reading,
  hosts: ReadonlyArray<Workload>,
  limit: number
): Effect.Effect<QuarantineStatus, StorageError> =>
  Effect.gen(function* () {
    const { view } = reading
    const statesOf = (all: ReadonlyArray<Workload>, mustBlock: (workload: Workload) => boolean) =>
      Effect.gen(function* () {
        const [stated, pacer] = [new Array<Stated>(), new Pacer()]
        for (const batch of Arr.chunksOf(all, batchSize)) {
          const heard = yield* heartbeats.read(view.orgId, batch)
          for (const workload of batch) {
            if (pacer.isDue) yield* pacer.pause
            const hasPolicy = isManaged(workload) && hasAppliedPolicy(view, workload, heard, server)
            stated.push([workload, stateOf(workload, { mustBlock: mustBlock(workload), hasPolicy })])
          }
        }
        return stated
      })

    const isQuarantined = ({ quarantine }: Workload): boolean => quarantine !== undefined
    const isAnyQuarantined = hosts.some(isQuarantined)
    const peers = hosts.length === 0 ? [] : yield* paced(() => peersOf(reading, hosts))
    if (hosts.length > 0) yield* prepareRules(view)
    const ofPeers = progressOf(view, yield* statesOf(peers, () => isAnyQuarantined), limit, false)
    const escapesPeers = (host: Workload): boolean =>
      host.quarantine?.addresses.length === 0 || unblockedAddressesOf(view, host).length > 0
    return {
      hosts: progressOf(view, yield* statesOf(hosts, isQuarantined), limit, true),
      peers: { ...ofPeers, isDone: ofPeers.isDone && !hosts.some(escapesPeers) }
    }
  })
