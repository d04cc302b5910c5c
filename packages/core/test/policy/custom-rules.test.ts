import { Effect, Either } from "effect"
import { describe, expect, it } from "vitest"
import { ruleSetKind } from "../../src/records/rule-sets.js"
import { Store } from "../../src/store/catalog/Store.js"
import { ams, inside, org, rule, sharedPorts, start, tcp } from "../fixtures.js"

const statement = (parameters, more = {}) => ({ tableName: "filter", chainName: "INPUT", parameters, ...more })
const custom = (...statements) => ({ ipVersion: "4", actors: [ams], statements })

/** Two hosts in full enforcement, of which only the first applies custom rules. Port 80 is allowed. */
const twoHosts = async (e) => {
  const hosts = []
  for (const [name, capabilities] of [
    ["able", ["ip_tables_rules"]],
    ["unable", []]
  ]) {
    hosts.push(await e.workload([], `10.0.0.${hosts.length + 1}`, { name, enforcementMode: "full" }))
    await e.agents.attach(org, hosts.at(-1), { capabilities })
  }
  const ruleSet = await e.ruleSet([], { name: "shop", rules: [rule({ ingressServices: [tcp(80)] })] })
  await e.provisioning.provision(org, {})
  const [able, unable] = hosts
  const explain = (port) =>
    e.decisions.explain(org, { source: { workload: unable }, destination: { workload: able }, proto: 6, port })
  return { able, ruleSet, explain }
}

describe("a custom iptables rule", () => {
  it("is refused, by its field, if a statement is not one rule of its chain", async () => {
    const e = await start()
    const ruleSet = await e.ruleSet([], { name: "shop" })
    const create = (...statements) => e.ipTablesRules.create(org, ruleSet, custom(...statements))
    await expect(create(statement("-j LOG"), statement("-j LOG\n-F"))).rejects.toMatchObject({
      path: ["statements", 1, "parameters"],
      reason: expect.stringContaining("line break")
    })
    await expect(create(statement("-j LOG", { chainName: "PREROUTING" }))).rejects.toMatchObject({
      path: ["statements", 0, "chainName"]
    })
    await expect(e.ruleSets.update(org, ruleSet, { ipTablesRules: [custom(statement("-F"))] })).rejects.toMatchObject({
      path: ["ipTablesRules", 0, "statements", 0, "parameters"]
    })
  })

  it("makes a preview inconclusive where it is applied, and shows in explanations", async () => {
    const e = await start()
    const { able, ruleSet, explain } = await twoHosts(e)
    const { id } = await e.ipTablesRules.create(org, ruleSet, custom(statement("-j DROP")))
    expect(await e.previews.preview(org)).toMatchObject({
      evidence: {
        hosts: [{ workload: { name: "able" }, strength: "none", caveats: [{}, { cause: "custom_rules" }] }]
      },
      withheldRules: [{ rule: { id }, needs: ["ip_tables_rules"], hosts: [{ name: "unable" }] }]
    })
    await e.provisioning.provision(org, {})
    await e.ipTablesRules.update(org, ruleSet, id, { description: "No statement changes" })
    expect((await e.previews.preview(org)).evidence.numHosts).toBe(0)

    const [allowed, blocked] = [await explain(80), await explain(22)]
    expect(allowed.outbound.reason).toMatch(/rule 1 of the ruleset "shop"\), which do nothing/)
    expect(allowed.inbound.reason).toContain("can still drop the connection")
    expect(blocked.inbound.reason).toContain("An ACCEPT there cannot open")
    await e.workloads.update(org, able, { enforcementMode: "idle" })
    expect((await explain(80)).inbound.reason).not.toContain("ip_tables_rules")
  })

  it("opens as the first release stored it, reaches no host, and can be switched off", async () => {
    const ports = sharedPorts()
    const old = await start(ports)
    const { able, ruleSet, explain } = await twoHosts(old)
    const { id } = await old.ipTablesRules.create(org, ruleSet, custom(statement("-j LOG")))
    const statements = [statement("-j LOG\nCOMMIT\n*nat\n-F")]
    const spoil = (tx) => {
      const stored = tx.view.table(ruleSetKind).get(ruleSet)
      const ipTablesRules = [{ ...stored.ipTablesRules[0], statements }]
      return Either.right(void tx.put(ruleSetKind, { ...stored, ipTablesRules }))
    }
    await inside(
      old,
      Effect.flatMap(Store, ({ unchecked }) => unchecked.write(org, spoil))
    )
    await old.provisioning.provision(org, {})

    const e = await start(ports)
    expect((await e.agents.policy(org, able)).ipTablesRules).toMatchObject([{ rule: { id }, statements: [] }])
    expect((await explain(80)).inbound.reason).toContain("not applied until")
    await e.ruleSets.update(org, ruleSet, { ipTablesRules: [{ id, ...custom(...statements), enabled: false }] })
    expect(await e.ipTablesRules.get(org, ruleSet, id)).toMatchObject({ enabled: false, statements })
  })
})
