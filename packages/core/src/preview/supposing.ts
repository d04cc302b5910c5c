import { Either } from "effect"
import { AgentId } from "../agents/model.js"
import { newAgent } from "../agents/transitions.js"
import type { Edit } from "../catalog/Table.js"
import type { Reading, Transaction } from "../catalog/Transaction.js"
import type { View } from "../catalog/View.js"
import { labelKind } from "../labels/model.js"
import { checkOnePerKey, labelsOf } from "../labels/rules.js"
import { checkReferences } from "../resources/integrity.js"
import type { Ruled } from "../resources/Resource.js"
import type { Paced } from "../runtime/paced.js"
import { under } from "../schema/parse.js"
import { withAddresses } from "../workloads/addresses.js"
import { type Workload, type WorkloadId, workloadKind } from "../workloads/model.js"
import { workloads } from "../workloads/resource.js"
import type { Supposition } from "./model.js"

/** Refuses suppositions that name what does not exist, or a workload that the caller may not see. */
export const checkSuppositions = (reading: Reading, suppositions: ReadonlyArray<Supposition>): Ruled<void> =>
  Either.gen(function* () {
    for (const [index, { workloads: ids = [], matching = [], labels }] of suppositions.entries()) {
      yield* checkReferences(reading.view, [
        ...ids.map((id) => ({ kind: workloadKind.name, id })),
        ...[...matching, ...labels].map((id) => ({ kind: labelKind.name, id }))
      ])
      yield* Either.mapLeft(checkOnePerKey(reading.view, labels), under("suppose", index))
      for (const id of ids) yield* workloads.find(reading, id)
    }
  })

/** Suppositions take effect in no store, so they can all share one agent id. */
const supposedAgent = {
  id: AgentId.make(1),
  paired: false,
  activePceFqdn: null,
  version: "",
  venType: "server"
} as const

const changed = (
  tx: Transaction,
  workload: Workload,
  { labels, removeKeys, enforcementMode }: Supposition
): Workload => {
  const dropped = new Set([...removeKeys, ...labelsOf(tx.view, labels).map(({ key }) => key)])
  const kept =
    dropped.size === 0
      ? workload.labels
      : labelsOf(tx.view, workload.labels).flatMap(({ key, id }) => (dropped.has(key) ? [] : id))
  const relabelled = {
    ...workload,
    labels: [...kept, ...labels],
    enforcementMode: enforcementMode ?? workload.enforcementMode
  }
  if (enforcementMode === undefined || workload.agent !== null) return relabelled
  const agent = newAgent(tx, { ...supposedAgent, openServicePorts: [] })
  return withAddresses({ ...relabelled, agent, online: true }, workload)
}

/** The active policy of a transaction that is never committed, over workloads as they are supposed to be. */
export function* supposed(reading: Reading, tx: Transaction, suppositions: ReadonlyArray<Supposition>): Paced<View> {
  let table = reading.view.table(workloadKind)
  const chosen = new Map<WorkloadId, Workload>()
  for (const supposition of suppositions) {
    const { workloads: ids, matching = [] } = supposition
    const candidates = ids?.flatMap((id) => table.live(id) ?? []) ?? table.allLive()
    for (const [index, workload] of candidates.entries()) {
      if (index % 256 === 0) yield
      if (!matching.every((id) => workload.labels.includes(id)) || !workloads.may(reading, "read", workload)) continue
      chosen.set(workload.id, changed(tx, chosen.get(workload.id) ?? workload, supposition))
    }
  }
  const edits = [...chosen].map(([id, workload]): Edit<Workload> => [id, table.rowFor(workload)])
  for (let start = 0; start < edits.length; start += 256) {
    table = table.with(edits.slice(start, start + 256))
    yield
  }
  return tx.view.provisioned.supposing(workloadKind, table)
}
