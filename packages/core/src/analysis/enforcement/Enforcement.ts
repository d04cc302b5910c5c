import { Array as Arr, Clock, Effect, Either } from "effect"
import { IllegalState, type OrRefusal, type Refusal } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { sameData } from "../../base/runtime/sameData.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { FlowStore } from "../../base/storage/FlowStore.js"
import { prepareRules } from "../../evaluator/host-policy/resolve.js"
import { hasLiftedRules } from "../../evaluator/meaning/host-state.js"
import { HeartbeatStore } from "../../inventory/agents/last-heartbeats.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import { hasAppliedPolicy } from "../../inventory/host-policy/applied.js"
import { byIds, chooseHosts, type Hosts } from "../../inventory/workloads/choose.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { View } from "../../records/catalog/View.js"
import { revertingIndex, type Workload, workloadKind } from "../../records/workloads.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import type { EventType } from "../../store/audit/types.js"
import { requireWritable } from "../../store/catalog/listen-only.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { type Reading, Transaction } from "../../store/catalog/Transaction.js"
import { changeModes, hostModeOf } from "./change.js"
import { checkChange, windowSince } from "./check.js"
import {
  choosesNone,
  ConfirmRequest,
  type ConfirmResult,
  EnforcementQuery,
  type EnforcementStatus,
  EnforceRequest,
  type EnforceResult
} from "./model.js"
import { confirmMode, isDue } from "./trials.js"

const toWrite = ["workloads", "write"] as const
const [parseRequest, parseConfirm, parseQuery] = [parse(EnforceRequest), parse(ConfirmRequest), parse(EnforcementQuery)]

const mostTries = 4

const onTrial = (reading: Reading, action: "read" | "write"): Array<Workload> =>
  [...reading.view.table(workloadKind).find(revertingIndex)].filter((host) => workloads.may(reading, action, host))

/** Labels and `all` pass over what the caller may only read. A host that is named is refused instead. */
const chooseWritable = (reading: Reading, hosts: Hosts): OrRefusal<ReadonlyArray<Workload>> =>
  Either.flatMap(chooseHosts(reading, hosts), (chosen) => {
    const own = chosen.filter((host) => workloads.may(reading, "write", host))
    const isEnough = (hosts.labels ?? hosts.all) !== undefined && own.length > 0
    return isEnough ? Either.right(own) : Either.all(chosen.map((host) => workloads.authorize(reading, "write", host)))
  })

/** One operator's word must not end the trial that a colleague is still watching, unless it names those hosts. */
const chooseTrials = (reading: Reading, hosts: Hosts): OrRefusal<ReadonlyArray<Workload>> => {
  const { type, id } = reading.access.caller
  if (hosts.all) return Either.right(onTrial(reading, "write"))
  return choosesNone(hosts)
    ? Either.right(onTrial(reading, "write").filter(({ pendingRevert }) => sameData(pendingRevert?.by, { type, id })))
    : Either.map(chooseWritable(reading, hosts), (chosen) => chosen.filter(({ pendingRevert }) => pendingRevert))
}

/** Changes hosts' modes under a guard, for good or on trial. It needs no provision. */
export class Enforcement extends Effect.Service<Enforcement>()("firebreak/Enforcement", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const entropy = yield* Entropy
    const flowStore = yield* FlowStore
    const heartbeats = yield* HeartbeatStore.make

    /** A dry run makes the same change in a transaction that is never committed. */
    const write = <A>(
      { view }: Reading,
      { event, dryRun }: { readonly event: EventType; readonly dryRun: boolean },
      change: (tx: Transaction) => Paced<OrRefusal<A>>
    ): Write<A, Refusal> =>
      Effect.gen(function* () {
        if (!dryRun) return yield* store.writeInSlices(view.orgId, { permission: toWrite, event }, change)
        const circumstances = { caller: yield* CurrentCaller, entropy, nowMillis: yield* Clock.currentTimeMillis }
        return yield* yield* paced(() => change(Transaction.begin(view.snapshot, view.orgId, circumstances)))
      })

    /** Null when a write since the check has outdated it, and then nothing is stored. */
    const attempt = (orgId: OrgId, request: typeof EnforceRequest.Type): Write<EnforceResult | null, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, toWrite)
        if (!request.dryRun) yield* requireWritable(reading.view)
        const chosen = yield* chooseWritable(reading, request)
        const terms = { ...request, window: yield* windowSince(request.startDate) }
        const check = yield* Effect.provideService(checkChange(reading, server, chosen, terms), FlowStore, flowStore)
        return yield* write<EnforceResult | null>(reading, { ...request, event: "workload.enforce" }, function* (tx) {
          return check.isOutdated(tx.view) ? Either.right(null) : yield* changeModes(tx, chosen, request, check)
        })
      })

    /** The hosts whose agents report the policy that the view gives them, of which the mode is a part. */
    const appliedAmong = (view: View, hosts: ReadonlyArray<Workload>): Read<ReadonlySet<Workload>> =>
      Effect.gen(function* () {
        const applied = new Set<Workload>()
        if (hosts.length > 0) yield* prepareRules(view)
        for (const batch of Arr.chunksOf(hosts.filter(isManaged), 500)) {
          const heard = yield* heartbeats.read(view.orgId, batch)
          yield* paced(function* () {
            for (const host of batch) {
              if (!hasLiftedRules(host.agent) && hasAppliedPolicy(view, host, heard, server)) applied.add(host)
              yield
            }
          })
        }
        return applied
      })

    return {
      /** Changes the chosen hosts that the guard finds ready, in one write, and says why the others are not. */
      enforce: (orgId: OrgId, input: EnforceRequest): Write<EnforceResult, Refusal> =>
        Effect.gen(function* () {
          yield* store.read(orgId, toWrite)
          const request = yield* parseRequest(input)
          for (let tries = 0; tries < mostTries; tries++) {
            const result = yield* attempt(orgId, request)
            if (result !== null) return result
            yield* store.unchecked.latest
          }
          const message =
            "The hosts, their peers or the policy changed during each check, so no mode was changed. Try again, or choose fewer hosts"
          return yield* new IllegalState({ code: "check_outdated", message })
        }),

      /** Keeps the modes that are on trial. A trial whose time is up cannot be confirmed, even before it is reverted. */
      confirm: (orgId: OrgId, input: ConfirmRequest = {}): Write<ConfirmResult, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, toWrite)
          const request = yield* parseConfirm(input)
          const chosen = yield* chooseTrials(reading, request)
          const applied = yield* appliedAmong(reading.view, chosen)
          return yield* write(reading, { ...request, event: "workload.confirm_mode" }, function* (tx) {
            const hosts: Array<ConfirmResult["hosts"][number]> = []
            for (const seen of chosen) {
              const host = tx.view.table(workloadKind).live(seen.id)
              if (!host?.pendingRevert || isDue(host, tx.circumstances.nowMillis)) continue
              // A trial that has begun since is not the one that the caller has watched.
              if (!sameData(host.pendingRevert, seen.pendingRevert) || !workloads.may(tx, "write", host)) continue
              const [isApplied, isConfirmed] = [applied.has(seen), applied.has(seen) || request.force]
              yield void hosts.push({
                ...hostModeOf(isConfirmed ? confirmMode(tx, host) : host),
                isApplied,
                isConfirmed
              })
            }
            return Either.right({ hosts })
          })
        }),

      /** The modes of some hosts, or of all that are on trial, and whether each is in force. */
      status: (orgId: OrgId, input: EnforcementQuery = {}): Read<EnforcementStatus, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, ["workloads", "read"])
          const { workloads: ids, limit } = yield* parseQuery(input)
          const hosts = ids ? yield* byIds(reading, ids) : onTrial(reading, "read")
          const applied = yield* appliedAmong(reading.view, hosts)
          const listed = Arr.partition(hosts, (host) => applied.has(host))
            .flat()
            .slice(0, limit)
          return {
            total: hosts.length,
            numApplied: applied.size,
            hosts: listed.map((host) => ({ ...hostModeOf(host), isApplied: applied.has(host) }))
          }
        })
    }
  })
}) {}
