import { type Engine, firstOrg, type LabelId, limits } from "@firebreak/core"
import { buildEstateOn } from "@firebreak/testing"
import { Array as Arr } from "effect"
import { idsOf, type Roster } from "./estate.js"

/** Bends the usual estate into an awkward one. What it adds grows with the estate, and has its stated size at 125,000. */
type Shape = (engine: Engine, roster: Roster) => Promise<unknown>

const ownLabelSets: Shape = async (engine, { workloads }) => {
  const side = Math.ceil(Math.sqrt(workloads.length))
  const values = Arr.makeBy(side, String)
  const ids = await buildEstateOn(engine, { labels: { rack: values, slot: values } })
  const placeOf = (index: number): Array<LabelId> => [
    ids.label(`rack=${Math.floor(index / side)}`),
    ids.label(`slot=${index % side}`)
  ]
  const updates = workloads.map((workload, index) => ({
    workload,
    patch: ({ labels }: { readonly labels: ReadonlyArray<LabelId> }) => ({ labels: [...labels, ...placeOf(index)] })
  }))
  for (const batch of Arr.chunksOf(updates, limits.bulkItems)) idsOf(await engine.workloads.bulkUpdate(firstOrg, batch))
}

const allToAll: Shape = (engine) =>
  buildEstateOn(engine, { ruleSets: { Everything: { rules: [{ from: "all", to: "all", services: "All Services" }] } } })

/** One rule in twenty names this list. No two of its ranges touch, so none can be merged. */
const longIpList: Shape = (engine, { workloads }) => {
  const blocks = Arr.makeBy(
    workloads.length * 0.4,
    (n) => `100.${64 + (n >> 12)}.${(n >> 4) & 255}.${16 * (n & 15)}/29`
  )
  return buildEstateOn(engine, { ipLists: { Offices: blocks } })
}

const manyVersions: Shape = async (engine, { workloads }) => {
  const ruleSets = (await engine.ruleSets.list(firstOrg)).items
  // The two first versions are there already, and the probes add some more before they read the second.
  for (const number of Arr.range(1, Math.ceil(workloads.length / 125) - 10)) {
    const { id } = Arr.unsafeGet(ruleSets, number % ruleSets.length)
    await engine.ruleSets.update(firstOrg, id, { description: `Version ${number}` })
    await engine.provisioning.provision(firstOrg)
  }
}

export const shapes: Readonly<Record<string, Shape>> = {
  "Own label sets": ownLabelSets,
  "All to all": allToAll,
  "Long IP list": longIpList,
  "Many versions": manyVersions
}
