import { Array as Arr, Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { invalid, under } from "../../base/schema/parse.js"
import { linuxAgentCapabilities } from "../../evaluator/meaning/capabilities.js"
import { newAgent } from "../../inventory/agents/transitions.js"
import { checkOnePerKey } from "../../inventory/labels/rules.js"
import { relabeller } from "../../inventory/workloads/edits.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { type Agent, AgentId } from "../../records/agents.js"
import type { Edit } from "../../records/catalog/Table.js"
import type { View } from "../../records/catalog/View.js"
import { withHeldAddresses } from "../../records/container-addresses.js"
import { labelKind } from "../../records/labels.js"
import { withAddresses } from "../../records/workload-addresses.js"
import { type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { checkReferences } from "../../store/resources/integrity.js"
import type { Supposition } from "./model.js"

/** Refuses suppositions that name what does not exist, or a workload that the caller may not see. */
export const checkSuppositions = (reading: Reading, suppositions: ReadonlyArray<Supposition>): OrRefusal<void> =>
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

type Choice = readonly [Supposition, ReadonlyArray<Workload>]

/** A workload counts once for each supposition that chooses it. */
const mostChosen = 500_000

/** The caller's workloads that each supposition chooses. One that chooses none is refused, as it would always pass. */
export function* choose(reading: Reading, suppositions: ReadonlyArray<Supposition>): Paced<OrRefusal<Array<Choice>>> {
  const table = reading.view.table(workloadKind)
  const choices: Array<Choice> = []
  let total = 0
  for (const [index, supposition] of suppositions.entries()) {
    const { workloads: ids, matching = [] } = supposition
    const chosen = (ids?.flatMap((id) => table.live(id) ?? []) ?? table.allLive()).filter(
      (workload) => matching.every((id) => workload.labels.includes(id)) && workloads.may(reading, "read", workload)
    )
    if (chosen.length === 0) return invalid(["suppose", index], "chooses no workload")
    total += chosen.length
    if (total > mostChosen) return invalid("suppose", `chooses workloads more than ${mostChosen} times in all`)
    choices.push([supposition, chosen])
    yield
  }
  return Either.right(choices)
}

/** It stands for our own Linux agent. Suppositions take effect in no store, so they can all share one agent id. */
const supposedAgent = {
  id: AgentId.make(1),
  paired: false,
  activePceFqdn: null,
  version: "",
  venType: "server",
  capabilities: linuxAgentCapabilities
} as const

/** A mode is asked about for the day when it takes hold, so a host that has failed to apply its policy is supposed to have it. */
const changedAgent = (agent: Agent, { enforcementMode, forwardedTraffic }: Supposition): Agent =>
  enforcementMode === undefined
    ? { ...agent, forwardedTraffic: forwardedTraffic ?? agent.forwardedTraffic }
    : { ...agent, forwardedTraffic: forwardedTraffic ?? "enforce", hasNoPolicy: false }

const changed = (tx: Transaction, workload: Workload, supposition: Supposition): Workload => {
  const { enforcementMode } = supposition
  const labels = relabeller(tx.view, supposition)(workload.labels)
  const relabelled = { ...workload, labels, enforcementMode: enforcementMode ?? workload.enforcementMode }
  if (workload.agent !== null) return { ...relabelled, agent: changedAgent(workload.agent, supposition) }
  if (enforcementMode === undefined) return relabelled
  const agent = newAgent(tx, { ...supposedAgent, openServicePorts: [] })
  return withAddresses(
    { ...relabelled, agent, online: true, revision: tx.revision },
    withHeldAddresses(tx.view, workload)
  )
}

/** The active policy of a transaction that is never committed, over workloads as they are supposed to be. */
export function* supposed(tx: Transaction, choices: ReadonlyArray<Choice>): Paced<View> {
  let table = tx.view.table(workloadKind)
  const chosen = new Map<WorkloadId, Workload>()
  for (const [supposition, candidates] of choices) {
    for (const [index, workload] of candidates.entries()) {
      if (index % 256 === 0) yield
      chosen.set(workload.id, changed(tx, chosen.get(workload.id) ?? workload, supposition))
    }
  }
  const edits = [...chosen].map(([id, workload]): Edit<Workload> => [id, table.rowFor(workload)])
  for (const batch of Arr.chunksOf(edits, 256)) {
    table = table.with(batch)
    yield
  }
  return tx.view.provisioned.supposing(workloadKind, table)
}
