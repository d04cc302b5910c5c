import { buildEstateOn } from "@firebreak/testing"
import { arbitraries as any, naive, searchSettings } from "@firebreak/testing/properties"
import { Effect, FastCheck as fc, Layer, Predicate, Struct } from "effect"
import { describe, expect, it } from "vitest"
import { createEngine, firstOrg as org, memoryStorage } from "../../src/index.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run --testTimeout 0 properties
const { seed, effort } = searchSettings()

/** Checks a property on engines that hold random estates. `open` starts another engine on the same storage. */
const forEstates = (runs, extra, check) =>
  fc.assert(
    fc.asyncProperty(any.estate, extra, async (estate, value) => {
      const storage = Layer.succeedContext(Effect.runSync(Effect.scoped(Layer.build(memoryStorage))))
      const engines = []
      const open = async () => engines[engines.push(await createEngine({ storage })) - 1]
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

const partiesOf = (ids, { from, to }) =>
  [from, to].map(({ name, address }) => (name ? { workload: ids.workload(name) } : { address }))

const outcomeOf = ({ decision, boundary, outbound, inbound }) => ({
  decision,
  boundary,
  outbound: outbound.verdict,
  inbound: inbound.verdict
})

const idsOf = (rules) => rules.map(({ id }) => id)

describe("the indexed evaluator", () => {
  it("decides connections as the naive one does", async () => {
    const seen = new Set()
    await forEstates(80, any.questions(100), async ({ engine, ids }, questions) => {
      const world = await naive.readWorld(engine, org, "active")
      const decide = await engine.decisions.decider(org)
      for (const question of questions) {
        const [source, destination] = partiesOf(ids, question)
        const { flow } = question
        const asked = JSON.stringify(question)
        const right = naive.decide(world, source, destination, [flow])
        const explained = await engine.decisions.explain(org, { source, destination, ...flow })
        const outcome = outcomeOf(explained)
        expect(right, asked).toContainEqual(outcome)
        expect(Struct.pick(decide(source, destination, flow), ...Object.keys(outcome)), asked).toEqual(outcome)
        expect(idsOf(explained.allowingRules), asked).toEqual(naive.allowingRules(world, source, destination, [flow]))
        seen.add(`${outcome.decision} ${outcome.boundary}`).add(`${outcome.outbound} to ${outcome.inbound}`)
      }
    })
    // There are 8 pairs of decision and boundary, and 5 × 5 pairs of the two ends' verdicts.
    expect(seen.size).toBe(8 + 25)
  })

  it("judges a whole service as the naive one judges each of its packets", async () => {
    let covered = 0
    await forEstates(40, any.questions(12), async ({ engine, ids }, questions) => {
      const world = await naive.readWorld(engine, org, "active")
      for (const [index, question] of questions.entries()) {
        const [source, destination] = partiesOf(ids, question)
        const service = world.services.find(({ name }) => name === `s${index % 2}`)
        const flows = [...service.servicePorts, ...service.windowsServices].flatMap((entry) => {
          const program = { windowsServiceName: entry.serviceName, processName: entry.processName }
          return any.everyPacket
            .filter((packet) => naive.fitsPorts(packet, entry))
            .map((packet) => ({ ...packet, ...program }))
        })
        const asked = JSON.stringify({ question, service: service.name })
        const explained = await engine.decisions.explain(org, { source, destination, service: service.id })
        const { rules } = await engine.decisions.matchingRules(org, { source, destination, service: service.id })
        expect(idsOf(rules), asked).toEqual(naive.allowingRules(world, source, destination, flows))
        expect(naive.decide(world, source, destination, flows), asked).toContainEqual(outcomeOf(explained))
        covered += rules.length
      }
    })
    expect(covered).toBeGreaterThan(50)
  })
})

const onWorkload = (type, value) =>
  fc.record({ type: fc.constant(type), name: fc.constantFrom(...any.workloadNames), value })

const edit = fc.oneof(
  { weight: 5, arbitrary: fc.record({ type: fc.constantFrom("provision", "draft"), value: any.policyChange }) },
  {
    weight: 3,
    arbitrary: fc.record({ type: fc.constantFrom("revert", "restore", "unbind", "dropRuleSet"), value: fc.nat(2) })
  },
  onWorkload("relabel", any.labelSet),
  onWorkload("readdress", any.addresses),
  onWorkload("setMode", any.mode),
  onWorkload("setStatus", fc.constantFrom("active", "suspended")),
  onWorkload("attach", fc.boolean()),
  onWorkload("remove", fc.constant(null))
)

const editsOn = (engine, ids) => {
  const update = (name, patch) => engine.workloads.update(org, ids.workload(name), patch)
  return {
    provision: (policy) => buildEstateOn(engine, policy),
    draft: (pending) => buildEstateOn(engine, { pending }),
    revert: () => engine.provisioning.revert(org),
    restore: (back) => engine.provisioning.restore(org, 2 + back),
    dropRuleSet: (index) => engine.ruleSets.delete(org, ids.ruleSet(`r${index}`)),
    unbind: async (index) => {
      const binding = (await engine.serviceBindings.list(org)).items[index]
      if (binding) await engine.serviceBindings.delete(org, binding.id)
    },
    relabel: (labels, name) =>
      update(name, { labels: Object.entries(labels).map((pair) => ids.label(pair.join("="))) }),
    readdress: (addresses, name) =>
      update(name, { interfaces: addresses.map((address) => ({ name: "eth0", address })) }),
    setMode: (enforcementMode, name) => update(name, { enforcementMode }),
    setStatus: (agentStatus, name) => update(name, { agentStatus }),
    attach: (online, name) => engine.agents.attach(org, ids.workload(name), { online }),
    remove: (_, name) => engine.workloads.delete(org, ids.workload(name))
  }
}

/** A refusal is an answer too. Anything else is a failure. */
const refusal = (error) => (Predicate.hasProperty(error, "_tag") ? { refused: error._tag } : Promise.reject(error))

describe("an engine that has lived through edits", () => {
  it("answers as one that has just loaded the same storage, and as the naive evaluator does", async () => {
    const applied = new Set()
    const history = fc.tuple(fc.array(edit, { minLength: 6, maxLength: 6 }), any.questions(15))
    await forEstates(20, history, async ({ engine, open, ids }, [edits, questions]) => {
      const asked = questions.flatMap((question) => {
        const [source, destination] = partiesOf(ids, question)
        return ["active", "draft"].map((version) => ({ source, destination, version, ...question.flow }))
      })
      const answers = ({ decisions }) =>
        Promise.all(asked.map((question) => decisions.explain(org, question).catch(refusal)))
      const first = await answers(engine)
      const decideAsAtFirst = await engine.decisions.decider(org)

      for (const { type, name, value } of edits) {
        if (!(await editsOn(engine, ids)[type](value, name).catch(refusal))?.refused) applied.add(type)
        const lived = await answers(engine)
        expect(lived).toEqual(await answers(await open()))
        const worlds = {
          active: await naive.readWorld(engine, org, "active"),
          draft: await naive.readWorld(engine, org, "draft")
        }
        for (const [index, question] of asked.entries()) {
          if (lived[index].refused) continue
          const right = naive.decide(worlds[question.version], question.source, question.destination, [question])
          expect(right, JSON.stringify(question)).toContainEqual(outcomeOf(lived[index]))
        }
      }

      for (const [index, question] of asked.entries()) {
        expect(decideAsAtFirst(question.source, question.destination, question)).toMatchObject(outcomeOf(first[index]))
      }
    })
    expect(applied.size).toBeGreaterThanOrEqual(10)
  })
})
