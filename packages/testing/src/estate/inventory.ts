import { Agents, InvalidInput, LabelDimensions, Labels, Workloads } from "@firebreak/core"
import { labelsCarriedBy, readLabelSet } from "@firebreak/core/internal"
import { Array as Arr, Effect } from "effect"
import type { Fleet } from "../agents/Fleet.js"
import { newActivationCode } from "../agents/keys.js"
import type { Estate, PolicySpec, WorkloadSpec } from "./model.js"
import { at, inBulk, type Site, type Step } from "./steps.js"

const labelsIn = ({ labelGroups = {}, virtualServices = {}, virtualServers = {} }: PolicySpec = {}) =>
  [labelGroups, virtualServices, virtualServers].flatMap((section) => Object.values(section).flatMap(labelsCarriedBy))

/** Creates the labels that the org lacks, and a dimension for each new key. */
export const buildLabels = ({ orgId, names }: Site, estate: Estate): Step =>
  Effect.gen(function* () {
    const [labels, dimensions] = yield* Effect.all([Labels, LabelDimensions])
    const keys = new Set((yield* dimensions.list(orgId)).items.map(({ key }) => key))
    for (const [key, value] of [
      ...Object.entries(estate.labels ?? {}).flatMap(([name, values]) =>
        labelsCarriedBy({ key: name, labels: values })
      ),
      ...Object.values(estate.workloads ?? {}).flatMap(labelsCarriedBy),
      ...labelsIn(estate),
      ...labelsIn(estate.pending)
    ]) {
      const name = `${key}=${value}`
      if (names.label.has(name)) continue
      if (!keys.has(key)) yield* at(["labels", name], () => dimensions.create(orgId, { key, displayName: key }))
      keys.add(key)
      names.label.set(name, (yield* at(["labels", name], () => labels.create(orgId, { key, value }))).id)
    }
  })

/** What is wrong with the way in which a workload is to be managed. */
const complaintAbout = ({ mode, agent, offline, suspended }: WorkloadSpec, fleet: Fleet | null): string | false => {
  if (!agent) {
    return (
      mode === undefined &&
      Boolean(offline || suspended) &&
      "needs a `mode`, since only an agent is offline or suspended"
    )
  }
  if (fleet === null) return "has a simulated `agent`, which only a test double can run"
  return (
    Boolean(offline) && "cannot start `offline` with a simulated `agent`. Let that fall silent, and advance the clock"
  )
}

const pair = (
  fleet: Fleet,
  hostname: string,
  activationCode: string,
  { address = [], os, mode, suspended }: WorkloadSpec
): Step =>
  Effect.tryPromise({
    try: async () => {
      const agent = await fleet.pair({ hostname, address, os, mode, activationCode })
      if (suspended) await agent.suspend()
    },
    catch: (cause) => new InvalidInput({ path: ["workloads", hostname], reason: `could not pair: ${String(cause)}` })
  })

export const buildWorkloads = ({ orgId, names }: Site, estate: Estate, fleet: Fleet | null): Step =>
  Effect.gen(function* () {
    const [workloads, agents] = yield* Effect.all([Workloads, Agents])
    const entries = Object.entries(estate.workloads ?? {})
    for (const [name, spec] of entries) {
      const path = ["workloads", name]
      if (names.workload.has(name)) return yield* new InvalidInput({ path, reason: "is already in the org" })
      const reason = complaintAbout(spec, fleet)
      if (reason) return yield* new InvalidInput({ path, reason })
    }

    const created = yield* inBulk("workloads", entries, (batch) =>
      workloads.bulkCreate(
        orgId,
        batch.map(([name, spec]) => ({
          name,
          hostname: name,
          osId: spec.os ?? "ubuntu-x86_64-jammy",
          labels: readLabelSet(names, spec.labels),
          enforcementMode: spec.mode ?? "visibility_only",
          interfaces: Arr.ensure(spec.address ?? []).map((address, index) => ({ name: `eth${index}`, address }))
        }))
      )
    )

    for (const [[name, id], [, spec]] of Arr.zip(created, entries)) {
      const { mode, agent, offline, suspended } = spec
      names.workload.set(name, id)
      if (agent && fleet !== null) {
        const activationCode = yield* at(["workloads", name], () => newActivationCode(orgId, { workload: id }))
        yield* pair(fleet, name, activationCode, spec)
        continue
      }
      if (mode !== undefined) yield* agents.attach(orgId, id, { online: !offline, syncState: "applied" })
      if (suspended) yield* workloads.update(orgId, id, { agentStatus: "suspended" })
    }
  })
