import { describe, expect, it } from "vitest"
import { limits } from "../../../src/index.js"
import { idsOf, org, refusal, start, tcp } from "../../fixtures.js"

const pendingIn = async (e) =>
  (await e.provisioning.pending(org)).map(({ kind, updateType }) => `${updateType} ${kind}`)

/** A ruleset whose one rule uses a service. Both are pending. */
const withRule = async () => {
  const e = await start()
  const [service, ruleSet] = [await e.service(tcp(1)), await e.ruleSet()]
  return { e, service, ruleSet, rule: await e.rule(ruleSet, { ingressServices: [service] }) }
}

describe("a draft object", () => {
  it("passes through create, update and delete", async () => {
    const e = await start()
    const id = await e.ipList()
    const read = (version) =>
      e.ipLists.get(org, id, { version }).then(
        (list) => `${list.name} ${list.updateType}`,
        ({ _tag }) => _tag
      )
    const states = () => Promise.all(["draft", "active"].map(read))
    await e.ipLists.update(org, id, { name: "a" })
    expect(await states()).toEqual(["a create", "NotFound"])
    await e.provision()
    expect(await states()).toEqual(["a null", "a null"])
    await e.ipLists.update(org, id, { name: "b" })
    expect(await states()).toEqual(["b update", "a null"])
    await e.ipLists.delete(org, id)
    await e.ipLists.delete(org, id)
    await e.ipLists.update(org, id, { name: "c" })
    expect(await states()).toEqual(["c delete", "a null"])
    expect((await refusal(e.ipLists.create(org, { name: "c" })))._tag).toBe("Duplicate")
    expect((await refusal(e.rule(await e.ruleSet(), { consumers: [{ ipList: id }] })))._tag).toBe("UnknownReference")
    await e.provision()
    expect([...(await states()), await read(2)]).toEqual(["NotFound", "NotFound", "a null"])
  })

  it("goes at once if it was never provisioned, and its id is not used again", async () => {
    const e = await start()
    const id = await e.ipList()
    await e.ipLists.delete(org, id)
    expect(await pendingIn(e)).toEqual([])
    expect(await e.ipList()).toBe(id + 1)
  })

  it("takes no unknown reference while its deletion is pending", async () => {
    const { e, ruleSet, service } = await withRule()
    await e.provision()
    await e.ruleSets.delete(org, ruleSet)
    await e.services.delete(org, service)
    await e.ruleSets.update(org, ruleSet, { name: "still here" })
    expect((await refusal(e.ruleSets.update(org, ruleSet, { scopes: [[{ label: 99 }]] })))._tag).toBe(
      "UnknownReference"
    )
  })
})

describe("dependencies", () => {
  it("tie a new object to those that use it", async () => {
    const { e, service, ruleSet } = await withRule()
    const subset = { ruleSets: [ruleSet] }
    expect(await e.provisioning.dependencies(org, { operation: "commit", subset })).toMatchObject([
      { needed: { id: service }, by: [{ id: ruleSet }] }
    ])
    expect((await refusal(e.provision(subset))).missing).toEqual([{ kind: "service", id: service }])
    expect((await refusal(e.provisioning.revert(org, { subset: { services: [service] } }))).missing).toEqual([
      { kind: "rule_set", id: ruleSet }
    ])
    await e.provision({ services: [service] })
    await e.services.update(org, service, { name: "edited" })
    await e.provision(subset)
    expect(await pendingIn(e)).toEqual(["update service"])
  })

  it("tie a deletion to the active objects that use it", async () => {
    const { e, service, ruleSet, rule } = await withRule()
    await e.provision()
    expect((await refusal(e.services.delete(org, service)))._tag).toBe("InUse")
    await e.rules.delete(org, ruleSet, rule)
    await e.services.delete(org, service)
    expect((await refusal(e.provision({ services: [service] }))).missing).toEqual([{ kind: "rule_set", id: ruleSet }])
    expect((await refusal(e.provisioning.revert(org, { subset: { ruleSets: [ruleSet] } }))).missing).toEqual([
      { kind: "service", id: service }
    ])
    await e.provisioning.revert(org)
    expect(await e.rules.get(org, ruleSet, rule)).toMatchObject({ updateType: null, deletedAt: null })
    expect((await e.provisioning.version(org, "active")).id).toBe(2)
  })

  it("cannot close a cycle of groups through a subset", async () => {
    const e = await start()
    const inner = await e.group("app")
    const outer = await e.group("app", [], [inner])
    await e.provision()
    await e.labelGroups.update(org, outer, { subGroups: [] })
    await e.labelGroups.update(org, inner, { subGroups: [outer] })
    expect((await refusal(e.provision({ labelGroups: [inner] }))).code).toBe("label_group_cycle")
    expect((await refusal(e.provisioning.revert(org, { subset: { labelGroups: [outer] } }))).code).toBe(
      "label_group_cycle"
    )
  })

  it("keep a revert from taking back a name that another draft has", async () => {
    const e = await start()
    const { id } = await e.ipLists.create(org, { name: "a" })
    await e.provision()
    await e.ipLists.update(org, id, { name: "b" })
    await e.ipLists.create(org, { name: "a" })
    expect((await refusal(e.provisioning.revert(org, { subset: { ipLists: [id] } })))._tag).toBe("Duplicate")
  })
})

describe("versions", () => {
  it("are made only when something changes, and say what did", async () => {
    const { e } = await withRule()
    expect((await e.provision({})).id).toBe(1)
    expect((await e.provision({ services: [1] })).id).toBe(1)
    expect((await refusal(e.provision({ services: [999] })))._tag).toBe("UnknownReference")
    expect(await e.provisioning.provision(org, { message: "m" })).toMatchObject({
      id: 2,
      message: "m",
      objectCounts: { ruleSets: 1, ipLists: 1 }
    })
    expect((await e.provisioning.modifiedObjects(org, 2)).map(({ kind }) => kind)).toEqual(["service", "rule_set"])
    expect(idsOf(await e.provisioning.versions(org))).toEqual([2, 1])
  })

  it("are restored as new ones, unless changes are pending or something that they need is gone", async () => {
    const e = await start()
    const label = await e.label("app", "a")
    const ruleSet = await e.ruleSet([label])
    expect((await refusal(e.provisioning.restore(org, 1))).code).toBe("changes_pending")
    await e.provision()
    expect((await e.provisioning.restore(org, 1)).id).toBe(3)
    expect((await e.provisioning.restore(org, 2)).id).toBe(4)
    expect(await e.ruleSets.get(org, ruleSet)).toMatchObject({ updateType: null })
    await e.provisioning.restore(org, 3)
    await e.labels.delete(org, label)
    expect((await refusal(e.provisioning.restore(org, 2))).code).toBe("version_not_restorable")
    expect(await pendingIn(e)).toEqual([])
  })

  it("are not restored with a group whose dimension is gone", async () => {
    const e = await start()
    const { id } = await e.labelDimensions.create(org, { key: "tier", displayName: "Tier" })
    await e.group("tier")
    await e.provision()
    await e.provisioning.restore(org, 1)
    await e.labelDimensions.delete(org, id)
    expect((await refusal(e.provisioning.restore(org, 2))).code).toBe("version_not_restorable")
  })

  it("are kept to the latest 1,000", async () => {
    const e = await start()
    const provisionAs = (number) =>
      e.firewall.update(org, { networkDetectionMode: `${number}` }).then(() => e.provision())
    for (let number = 2; number <= limits.policyVersions; number++) await provisionAs(number)
    expect((await e.firewall.get(org, { version: 1 })).networkDetectionMode).toBe("single_private_brn")
    expect((await provisionAs(1001)).id).toBe(1001)
    expect((await refusal(e.firewall.get(org, { version: 1 })))._tag).toBe("NotFound")
    expect((await e.provisioning.versions(org)).total).toBe(1000)
    await e.provisioning.restore(org, 2)
    expect((await e.firewall.get(org)).networkDetectionMode).toBe("2")
  })
})

describe("impact", () => {
  it("counts the parties to the rules that a change reaches, with what the subset depends on", async () => {
    const e = await start()
    const [a, b] = [await e.label("app", "a"), await e.label("app", "b")]
    await e.agents.attach(org, await e.workload([a]))
    await Promise.all([e.workload([a]), e.workload([b])])
    const [service, ruleSet] = [await e.service(tcp(1)), await e.ruleSet([a])]
    await e.rule(ruleSet, { ingressServices: [service] })
    const inScope = { managedWorkloads: 1, unmanagedWorkloads: 1, labelSets: 1, everyWorkload: false }
    expect(await e.provisioning.impact(org, { subset: { ruleSets: [ruleSet] } })).toMatchObject(inScope)
    expect((await e.provision()).workloadsAffected).toBe(2)
    expect(await e.provisioning.impact(org)).toMatchObject({ labelSets: 0 })
    await e.services.update(org, service, { servicePorts: [tcp(2)] })
    expect(await e.provisioning.impact(org)).toMatchObject(inScope)
    await e.firewall.update(org, { allowIpv6: false })
    expect(await e.provisioning.impact(org)).toMatchObject({ unmanagedWorkloads: 2, everyWorkload: true })
  })
})
