import { describe, expect, it } from "vitest"
import { idsOf, org, refusal, rule, start } from "../../fixtures.js"

const forbidden = async (call) => expect((await refusal(call))._tag).toBe("Forbidden")

const twoApps = async () => {
  const e = await start()
  const [ours, theirs] = [await e.label("app", "ours"), await e.label("app", "theirs")]
  return { e, ours, theirs, own: await e.ruleSet([ours]), other: await e.ruleSet([theirs]) }
}

describe("a scoped caller", () => {
  it("sees and writes only the workloads in scope, before and after a change", async () => {
    const { e, ours, theirs } = await twoApps()
    const [inside, outside] = [await e.workload([ours]), await e.workload([theirs])]
    const { workloads } = e.asRole("workload_manager", [ours])
    expect(await workloads.list(org)).toMatchObject({ items: [{ id: inside, permitted: ["write"] }], total: 1 })
    await forbidden(workloads.get(org, outside))
    await forbidden(workloads.update(org, outside, { labels: [ours] }))
    await forbidden(workloads.update(org, inside, { labels: [theirs] }))
    expect((await workloads.bulkDelete(org, [outside, inside])).map(({ error }) => error?._tag)).toEqual([
      "Forbidden",
      undefined
    ])
  })

  it("is scoped by the active members of a group", async () => {
    const { e, ours, theirs } = await twoApps()
    const [inside, labelGroup] = [await e.workload([ours]), await e.group("app", [ours]), await e.workload([theirs])]
    const { workloads } = e.asRole("workload_manager", [{ labelGroup }])
    expect(idsOf(await workloads.list(org))).toEqual([])
    await e.provision()
    await e.labelGroups.update(org, labelGroup, { labels: [ours, theirs] })
    expect(idsOf(await workloads.list(org))).toEqual([inside])
  })

  it("sees a ruleset with one scope inside, and writes one with all inside", async () => {
    const { e, ours, theirs, own, other } = await twoApps()
    const shared = await e.ruleSet([], { scopes: [[{ label: ours }], [{ label: theirs }]] })
    await e.ruleSet([ours, theirs])
    const manager = e.asRole("ruleset_manager", [ours])
    expect(idsOf(await manager.ruleSets.list(org))).toEqual([own, shared])
    await manager.rules.create(org, own, rule({ unscopedConsumers: true }))
    await forbidden(manager.rules.list(org, other))
    await forbidden(manager.rules.create(org, shared, rule()))
    await forbidden(manager.ruleSets.update(org, own, { scopes: [] }))
    await forbidden(manager.provisioning.provision(org, { subset: { ruleSets: [own] } }))
  })

  it("as a limited manager, neither writes nor deletes rules that reach outside", async () => {
    const { e, ours, own } = await twoApps()
    const limited = e.asRole("limited_ruleset_manager", [ours])
    await limited.rules.create(org, own, rule())
    await forbidden(limited.rules.create(org, own, rule({ consumers: [{ ipList: 1 }] })))
    await forbidden(limited.ruleSets.update(org, own, { rules: [rule({ unscopedConsumers: true })] }))
    await forbidden(limited.rules.delete(org, own, await e.rule(own, { unscopedConsumers: true })))
    await forbidden(limited.ruleSets.delete(org, own))
  })

  it("as a limited manager, neither moves nor switches a ruleset whose rules reach outside", async () => {
    const { e, ours, own } = await twoApps()
    const [dev, limited] = [await e.label("env", "dev"), e.asRole("limited_ruleset_manager", [ours])]
    await e.rule(own)
    await limited.ruleSets.update(org, own, { scopes: [[{ label: ours }, { label: dev }]] })
    await e.rule(own, { consumers: [{ ipList: 1 }] })
    await forbidden(limited.ruleSets.update(org, own, { scopes: [[{ label: ours }]] }))
    await forbidden(limited.ruleSets.update(org, own, { enabled: false }))
    const scopes = [[{ exclusion: false, label: ours }, { label: dev }]]
    expect((await limited.ruleSets.update(org, own, { name: "renamed", enabled: true, scopes })).name).toBe("renamed")
    await e.asRole("ruleset_manager", [ours]).ruleSets.update(org, own, { scopes: [[{ label: ours }]] })
  })

  it("is told its limits on just those rulesets that it writes as a limited manager", async () => {
    const { e, ours, own } = await twoApps()
    const limitsOf = async (role) => (await e.asRole(role, [ours]).ruleSets.get(org, own)).limits
    await e.rule(own)
    expect(await limitsOf("limited_ruleset_manager")).toMatchObject({ lockedRules: [], isLocked: false })
    const id = await e.rule(own, { consumers: [{ ipList: 1 }] })
    expect(await limitsOf("limited_ruleset_manager")).toMatchObject({ lockedRules: [{ id }], isLocked: true })
    for (const role of ["ruleset_manager", "ruleset_viewer"]) expect(await limitsOf(role)).toBeUndefined()
  })

  it("makes pairing keys that reach no further than its own scope", async () => {
    const { e, ours, theirs } = await twoApps()
    const { pairingProfiles } = e.asRole("workload_manager", [ours])
    const { id } = await pairingProfiles.create(org, { labels: [ours], roleLabelLock: false })
    const [scoped, unscoped] = [await pairingProfiles.createKey(org, id), await e.pairingProfiles.createKey(org, id)]
    const pair = (key, hostname) => e.agentProtocol.pair({ ...key, hostname, osId: "linux", interfaces: [] })
    const inside = await e.workload([ours], null, { hostname: "inside" })
    const outside = await e.workload([await e.label("role", "db")], null, { hostname: "outside" })
    expect((await pair(scoped, "inside")).workload).toBe(inside)
    expect((await pair(scoped, "outside")).workload).not.toBe(outside)
    expect((await pair(unscoped, "outside")).workload).toBe(outside)
    await e.pairingProfiles.update(org, id, { labels: [theirs] })
    expect((await refusal(pair(scoped, "new"))).code).toBe("pairing_key_out_of_scope")
    await pair(unscoped, "new")
  })

  it("provisions and reverts only what is in scope in both its forms", async () => {
    const { e, ours, own, other } = await twoApps()
    const { provisioning } = e.asRole("ruleset_provisioner", [ours])
    expect(await provisioning.pending(org)).toMatchObject([{ id: own, permitted: ["provision"] }])
    await forbidden(provisioning.provision(org))
    await forbidden(provisioning.revert(org))
    expect((await provisioning.provision(org, { subset: { ruleSets: [own] } })).id).toBe(2)
    await e.provision()
    await e.ruleSets.update(org, other, { scopes: [[{ label: ours }]] })
    await forbidden(provisioning.provision(org))
    await forbidden(provisioning.restore(org, 1))
  })

  it.each(["read_only", "ruleset_manager", "limited_ruleset_manager", "ruleset_viewer", "workload_manager"])(
    "as %s, reads the org's labels and services and writes none",
    async (role) => {
      const { e, ours, theirs } = await twoApps()
      const caller = e.asRole(role, [ours])
      expect(idsOf(await caller.labels.list(org))).toEqual([ours, theirs])
      expect((await caller.services.get(org, 1)).permitted).toEqual([])
      await forbidden(caller.labels.create(org, { key: "app", value: "new" }))
    }
  )
})
