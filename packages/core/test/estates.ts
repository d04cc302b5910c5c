import { buildEstateOn } from "@firebreak/testing"
import { arbitraries as any, searchSettings } from "@firebreak/testing/properties"
import { FastCheck as fc, Layer, Predicate, Record, String as Text } from "effect"
import { createEngine } from "../src/index.js"
import { org, sharedPorts } from "./fixtures.js"

const { seed, effort } = searchSettings()

/** Checks a property on engines that hold random estates. `open` starts another engine on the same storage. */
export const forEstates = ({ runs, estates = any.estate, provide = Layer.empty }, extra, check) =>
  fc.assert(
    fc.asyncProperty(estates, extra, async (estate, value) => {
      const storage = Layer.succeedContext(sharedPorts())
      const engines = []
      const open = async () => engines[engines.push(await createEngine({ storage, provide })) - 1]
      try {
        const engine = await open()
        await check({ engine, open, ids: await buildEstateOn(engine, estate) }, value)
      } finally {
        await Promise.all(engines.map((engine) => engine.close()))
      }
    }),
    // Shrinking builds an org for each try, which is worth its time only in a longer search.
    { seed, numRuns: runs * effort, endOnFailure: effort === 1, unbiased: true }
  )

/** A refusal is an answer too. Anything else is a failure. */
export const orRefusal = (promise) =>
  promise.catch((error) => (Predicate.hasProperty(error, "_tag") ? { refused: error._tag } : Promise.reject(error)))

/** A policy with its fields spelled as an agent gets them. */
export const asSent = (policy) =>
  JSON.parse(JSON.stringify(policy), (_, value) =>
    Predicate.isRecord(value) ? Record.mapKeys(value, Text.camelToSnake) : value
  )

const update = ({ engine, workload }, patch) => engine.workloads.update(org, workload, patch)
const unpair = ({ engine, workload }, deleteWorkloads) =>
  engine.agents.unpair(org, { workloads: [workload], firewallRestore: "saved", deleteWorkloads })

/** Each type of edit, as the values that it takes and the way to make it. */
const types = {
  provision: [any.policyChange, ({ engine }, policy) => buildEstateOn(engine, policy)],
  draft: [any.policyChange, ({ engine }, pending) => buildEstateOn(engine, { pending })],
  revert: [fc.constant(null), ({ engine }) => engine.provisioning.revert(org)],
  restore: [fc.nat(2), ({ engine }, back) => engine.provisioning.restore(org, 2 + back)],
  dropRuleSet: [fc.nat(2), ({ engine, ids }, index) => engine.ruleSets.delete(org, ids.ruleSet(`r${index}`))],
  unbind: [
    fc.nat(2),
    async ({ engine }, index) => {
      const binding = (await engine.serviceBindings.list(org)).items[index]
      if (binding) await engine.serviceBindings.delete(org, binding.id)
    }
  ],
  relabel: [
    any.labelSet,
    (on, labels) => update(on, { labels: Object.entries(labels).map((pair) => on.ids.label(pair.join("="))) })
  ],
  readdress: [
    any.addresses,
    (on, addresses) => update(on, { interfaces: addresses.map((address) => ({ name: "eth0", address })) })
  ],
  setMode: [any.mode, (on, enforcementMode) => update(on, { enforcementMode })],
  setStatus: [fc.constantFrom("active", "suspended"), (on, agentStatus) => update(on, { agentStatus })],
  replaceAgent: [
    fc.record({ online: fc.boolean(), osId: fc.constantFrom("ubuntu", "win") }),
    async (on, { online, osId }) => {
      await unpair(on, false)
      await update(on, { osId })
      await on.engine.agents.attach(org, on.workload, { online })
    }
  ],
  unpair: [fc.constant(null), (on) => unpair(on, false)],
  unpairAndDelete: [fc.constant(null), (on) => unpair(on, true)],
  delete: [fc.constant(null), ({ engine, workload }) => engine.workloads.delete(org, workload)]
}

export const editTypes = Object.keys(types)

/** So many random edits. A type has a weight of 1 unless it is given another. */
export const edits = (length, weights) => {
  const edit = fc.oneof(
    ...editTypes.map((type) => ({
      weight: weights[type] ?? 1,
      arbitrary: fc.record({
        type: fc.constant(type),
        name: fc.constantFrom(...any.workloadNames),
        value: types[type][0]
      })
    }))
  )
  return fc.array(edit, { minLength: length, maxLength: length })
}

/** Makes an edit, and tells whether the engine took it. */
export const applyEdit = async ({ engine, ids }, { type, name, value }) => {
  const [, make] = types[type]
  return !(await orRefusal(make({ engine, ids, workload: ids.workload(name) }, value)))?.refused
}
