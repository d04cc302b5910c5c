import { Either, Predicate, Schema } from "effect"
import { NotFound, type OrRefusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { externalData, flag, list, many } from "../../base/schema/fields.js"
import { invalid, parse, under } from "../../base/schema/parse.js"
import { AgentStatus } from "../../records/agents.js"
import { claimKey, externalClaim } from "../../records/catalog/Kind.js"
import { View } from "../../records/catalog/View.js"
import { LabelId, LabelKey, labelsOf } from "../../records/labels.js"
import { type Workload, WorkloadId, type WorkloadInput, workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { checkReferences } from "../../store/resources/integrity.js"
import { type Conditions, reviseInSteps } from "../../store/resources/revise.js"
import { setAgentStatus } from "../agents/transitions.js"
import { settleApplied } from "../host-policy/staging.js"
import { checkOnePerKey } from "../labels/rules.js"
import { workloads } from "./resource.js"

/** New values for a workload's fields. `agentStatus` suspends or resumes a managed one. */
type WorkloadFields = Partial<WorkloadInput> & { readonly agentStatus?: AgentStatus | undefined }

/** A function is given the workload as it stands, and no other write can come between. A bulk call may call it twice. */
export type WorkloadPatch = WorkloadFields | ((current: Workload) => WorkloadFields)

const parseStatus = parse(Schema.UndefinedOr(AgentStatus))

const applyFields = (tx: Transaction, id: WorkloadId, given: WorkloadFields): OrRefusal<Workload> =>
  Either.gen(function* () {
    if (!Predicate.isObject(given)) return yield* invalid([], "must be an object")
    const { agentStatus, ...fields } = given
    const status = yield* Either.mapLeft(parseStatus(agentStatus), under("agentStatus"))
    const workload = yield* workloads.update(tx, id, fields)
    // An unmanaged workload is as good as resumed, and clients send `active` for it with everything else.
    const isMoot = status === undefined || (status === "active" && workload.agent === null)
    return isMoot ? workload : yield* setAgentStatus(tx, workload, status)
  })

/** `settleEdits` must follow the last of a transaction's updates. */
export const updateWorkload = (
  tx: Transaction,
  id: WorkloadId,
  patch: WorkloadPatch,
  conditions?: Conditions
): OrRefusal<Workload> =>
  Either.flatMap(workloads.findWritable(tx, id), (current) =>
    reviseInSteps(tx, [workloadKind, current], conditions, () =>
      applyFields(tx, id, Predicate.isFunction(patch) ? patch(current) : patch)
    )
  )

/** Hosts that become static together keep rules that hold each other's new labels and addresses. */
export const settleEdits = (tx: Transaction, ids: Iterable<WorkloadId>): void => {
  for (const id of ids) {
    const workload = tx.view.table(workloadKind).get(id)
    if (workload !== undefined) settleApplied(tx, workload)
  }
}

/** Names a workload by its id, or by its key in another system. */
export const WorkloadKey = Schema.Union(WorkloadId, Schema.Struct(externalData))
// The `never` makes an editor show the name of a union, and not its members.
export type WorkloadKey = typeof WorkloadKey.Encoded | never

export const resolveKey = (tx: Transaction, key: typeof WorkloadKey.Type): OrRefusal<WorkloadId> => {
  if (typeof key === "string") return Either.map(tx.view.requireLive(workloadKind, key), ({ id }) => id)
  const [claim] = externalClaim(key)
  if (claim === undefined) return invalid([], "needs an id or external data to say which workload it means")
  const found = tx.view.table(workloadKind).first(claimKey(claim))
  return Either.fromNullable(found?.id, () => new NotFound({ kind: workloadKind.name, id: claim[1] }))
}

/** The workloads of one bulk call. */
export const WorkloadIds = list(WorkloadId, { min: 1, max: limits.bulkItems })

/** Labels to put on workloads, each in the place of the one of its key, and labels to take off them. */
export const Relabelling = Schema.Struct({
  workloads: WorkloadIds,
  labels: many(LabelId),
  removeLabels: many(LabelId),
  removeKeys: many(LabelKey),
  /** Takes off every label that `labels` does not give. */
  removeOthers: flag(false)
})
export interface Relabelling extends Schema.Schema.Encoded<typeof Relabelling> {}

const parseRelabelling = parse(Relabelling)

/** Takes a workload's labels of some keys off, and puts others on, each in the place of the one of its key. */
export const relabeller = (
  view: View,
  { labels, removeKeys }: Pick<typeof Relabelling.Type, "labels" | "removeKeys">
): ((own: ReadonlyArray<LabelId>) => ReadonlyArray<LabelId>) => {
  const keys = new Set([...removeKeys, ...labelsOf(view, labels).map(({ key }) => key)])
  return (own) =>
    keys.size === 0 ? own : [...labelsOf(view, own).flatMap(({ key, id }) => (keys.has(key) ? [] : id)), ...labels]
}

const checkRelabelling = (view: View, input: Relabelling): OrRefusal<typeof Relabelling.Type> =>
  Either.gen(function* () {
    const relabelling = yield* parseRelabelling(input)
    const { workloads: ids, labels, removeLabels } = relabelling
    yield* checkReferences(view, [
      ...ids.map((id) => ({ kind: workloadKind.name, id })),
      ...[...labels, ...removeLabels].map((id) => ({ kind: "label", id }))
    ])
    yield* checkOnePerKey(view, labels)
    return relabelling
  })

/** Relabels all of the workloads or none. */
export function* relabel(tx: Transaction, input: Relabelling): Paced<OrRefusal<void>> {
  const checked = checkRelabelling(tx.view, input)
  if (Either.isLeft(checked)) return Either.left(checked.left)
  const { workloads: ids, labels, removeLabels, removeKeys, removeOthers } = checked.right
  const dropped = new Set(removeLabels)
  const relabelled = relabeller(tx.view, { labels, removeKeys })
  for (const id of new Set(ids)) {
    const updated = updateWorkload(tx, id, (current) => ({
      labels: relabelled(removeOthers ? [] : current.labels.filter((label) => !dropped.has(label)))
    }))
    if (Either.isLeft(updated)) return Either.left(updated.left)
    yield
  }
  return Either.right(settleEdits(tx, ids))
}
