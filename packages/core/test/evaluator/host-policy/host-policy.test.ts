import { arbitraries as any, judge, searchSettings } from "@firebreak/testing/properties"
import { FastCheck as fc, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { parseAddress } from "../../../src/base/addresses/address.js"
import { Evaluator } from "../../../src/evaluator/decisions/Evaluator.js"
import { firstOrg as org, ServerIdentity } from "../../../src/index.js"
import { applyEdit, asSent, edits, forEstates } from "../../estates.js"
import { viewOf } from "../../fixtures.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run host-policy
const { effort } = searchSettings()

const provide = Layer.succeed(ServerIdentity, { fqdn: "pce", endpoints: [{ address: "192.0.2.1", port: 82 }] })

const policiesOf = async (engine) => {
  const { items } = await engine.workloads.list(org, { managed: true })
  return new Map(await Promise.all(items.map(async ({ id }) => [id, await engine.agents.policy(org, id)])))
}

/** Puts each question to `explain` and to the two hosts' policies, and gives the pairs of verdicts. */
const compare = async (engine, questions) => {
  const { items } = await engine.workloads.list(org)
  const policies = new Map([...(await policiesOf(engine))].map(([id, policy]) => [id, asSent(policy)]))
  const evaluator = new Evaluator(await viewOf(engine), { endpoints: [] })
  const seen = []
  for (const { from, to, flow } of questions) {
    const [source, destination] = [from, to].map(({ name, address }) => ({
      address: address ?? items.find((workload) => workload.name === name)?.addresses.at(-1)?.address ?? "10.9.9.9"
    }))
    const [out, into] = [source, destination].map(({ address }) => evaluator.endOf(parseAddress(address)).workload?.id)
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

describe("the policies of two hosts", { timeout: 180_000 * effort }, () => {
  it("give a connection the verdicts that explain gives", async () => {
    const seen = new Set()
    await forEstates({ runs: 24, provide }, any.questions(120), async ({ engine }, questions) => {
      for (const verdicts of await compare(engine, questions)) seen.add(verdicts)
    })
    expect(seen.size).toBe(5 * 5)
  })

  it("are after any edits the same as on a server that has just started", async () => {
    const digests = new Set()
    // The draft is in no host's policy.
    const weights = { relabel: 4, readdress: 2, draft: 0, revert: 0, dropRuleSet: 0 }
    const history = fc.tuple(edits(8, weights), any.questions(30))
    await forEstates({ runs: 7, provide }, history, async ({ engine, open, ids }, [sequence, questions]) => {
      await policiesOf(engine)
      for (const edit of sequence) {
        await applyEdit({ engine, ids }, edit)
        const lived = await policiesOf(engine)
        expect(lived).toEqual(await policiesOf(await open()))
        for (const { digest } of lived.values()) digests.add(digest)
      }
      await compare(engine, questions)
    })
    expect(digests.size).toBeGreaterThan(50)
  })
})
