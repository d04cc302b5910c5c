import { buildEstateOn } from "@firebreak/testing"
import { arbitraries as any, judge, searchSettings } from "@firebreak/testing/properties"
import { Effect, FastCheck as fc, Layer, Predicate, Record, String as Text } from "effect"
import { describe, expect, it } from "vitest"
import { createEngine, firstOrg as org, memoryStorage, ServerIdentity } from "../../src/index.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run host-policy
const { seed, effort } = searchSettings()

const provide = Layer.succeed(ServerIdentity, { fqdn: "pce", endpoints: [{ address: "192.0.2.1", port: 82 }] })

const forEstates = (runs, extra, check) =>
  fc.assert(
    fc.asyncProperty(any.estate, extra, async (estate, value) => {
      const storage = Layer.succeedContext(Effect.runSync(Effect.scoped(Layer.build(memoryStorage))))
      const engines = []
      const open = async () => engines[engines.push(await createEngine({ storage, provide })) - 1]
      try {
        const engine = await open()
        await check({ engine, open, ids: await buildEstateOn(engine, estate) }, value)
      } finally {
        await Promise.all(engines.map((engine) => engine.close()))
      }
    }),
    { seed, numRuns: runs * effort, endOnFailure: effort === 1, unbiased: true }
  )

const policiesOf = async (engine) => {
  const { items } = await engine.workloads.list(org, { managed: true })
  return new Map(await Promise.all(items.map(async ({ id }) => [id, await engine.agents.policy(org, id)])))
}

/** A policy with its fields spelled as an agent gets them. */
const asSent = (policy) =>
  JSON.parse(JSON.stringify(policy), (_, value) =>
    Predicate.isRecord(value) ? Record.mapKeys(value, Text.camelToSnake) : value
  )

/** Puts each question to `explain` and to the two hosts' policies, and gives the pairs of verdicts. */
const compare = async (engine, questions) => {
  const { items } = await engine.workloads.list(org)
  const policies = new Map([...(await policiesOf(engine))].map(([id, policy]) => [id, asSent(policy)]))
  const decide = await engine.decisions.decider(org)
  const seen = []
  for (const { from, to, flow } of questions) {
    const [source, destination] = [from, to].map(({ name, address }) => ({
      address: address ?? items.find((workload) => workload.name === name)?.addresses.at(-1)?.address ?? "10.9.9.9"
    }))
    const judged = decide(source, destination, flow)
    const [out, into] = [judged.source, judged.destination].map((end) => end.workload?.id)
    // A host reaches itself over loopback, which its agent passes without an entry.
    if (out !== undefined && out === into) continue
    const verdictAt = (id, direction, { address }) =>
      (policies.has(id) && judge(policies.get(id), direction, address, flow)?.verdict) || null
    const applied = [verdictAt(out, "outbound", destination), verdictAt(into, "inbound", source)]
    const { outbound, inbound } = await engine.decisions.explain(org, { source, destination, ...flow })
    expect(applied, JSON.stringify({ source, destination, flow })).toEqual([outbound.verdict, inbound.verdict])
    seen.push(applied.join(" to "))
  }
  return seen
}

const onWorkload = (type, value) =>
  fc.record({ type: fc.constant(type), name: fc.constantFrom(...any.workloadNames), value })

const edit = fc.oneof(
  { weight: 4, arbitrary: onWorkload("relabel", any.labelSet) },
  { weight: 2, arbitrary: onWorkload("readdress", any.addresses) },
  onWorkload("provision", any.policyChange),
  onWorkload("unbind", fc.nat(2)),
  onWorkload("setMode", any.mode),
  onWorkload("setStatus", fc.constantFrom("active", "suspended")),
  onWorkload("replace", fc.record({ online: fc.boolean(), osId: fc.constantFrom("ubuntu", "win") })),
  onWorkload("remove", fc.constant(null))
)

const editsOn = (engine, ids) => {
  const update = (name, patch) => engine.workloads.update(org, ids.workload(name), patch)
  const unpair = (name, deleteWorkloads) =>
    engine.agents.unpair(org, { workloads: [ids.workload(name)], firewallRestore: "saved", deleteWorkloads })
  return {
    provision: (policy) => buildEstateOn(engine, policy),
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
    replace: async ({ online, osId }, name) => {
      await unpair(name, false)
      await update(name, { osId })
      await engine.agents.attach(org, ids.workload(name), { online })
    },
    remove: (_, name) => unpair(name, true)
  }
}

const ignoreRefusal = (error) => (Predicate.hasProperty(error, "_tag") ? undefined : Promise.reject(error))

describe("the policies of two hosts", { timeout: 180_000 * effort }, () => {
  it("give a connection the verdicts that explain gives", async () => {
    const seen = new Set()
    await forEstates(24, any.questions(120), async ({ engine }, questions) => {
      for (const verdicts of await compare(engine, questions)) seen.add(verdicts)
    })
    expect(seen.size).toBe(5 * 5)
  })

  it("are after any edits the same as on a server that has just started", async () => {
    const digests = new Set()
    const history = fc.tuple(fc.array(edit, { minLength: 8, maxLength: 8 }), any.questions(30))
    await forEstates(7, history, async ({ engine, open, ids }, [edits, questions]) => {
      await policiesOf(engine)
      for (const { type, name, value } of edits) {
        await editsOn(engine, ids)[type](value, name).catch(ignoreRefusal)
        const lived = await policiesOf(engine)
        expect(lived).toEqual(await policiesOf(await open()))
        for (const { digest } of lived.values()) digests.add(digest)
      }
      await compare(engine, questions)
    })
    expect(digests.size).toBeGreaterThan(50)
  })
})
