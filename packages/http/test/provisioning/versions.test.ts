import { describe, expect, it } from "vitest"
import {
  active,
  at,
  byOwner,
  complaint,
  counts,
  draft,
  manage,
  org,
  outcome,
  ref,
  rule,
  start,
  type Started,
  timestamp,
  traffic
} from "../support.js"

const policy = `${org}/sec_policy`
const pending = `${policy}/pending`
const web = { service_ports: [{ proto: 6, port: 443 }] }

/** A new ruleset whose rule names a new service. */
const dependent = async (api: Started, fields: object = {}) => {
  const service = await api.drafted("services", "web", web)
  const rules = [{ ...rule, ingress_services: [service] }]
  return { service, ruleSet: await api.drafted("rule_sets", "shop", { scopes: [[]], rules, ...fields }) }
}

describe("a policy object", () => {
  it.each([
    ["services", web],
    ["ip_lists", { ip_ranges: [{ from_ip: "10.0.0.0/8" }] }],
    ["label_groups", { key: "app" }],
    ["rule_sets", { scopes: [] }],
    ["enforcement_boundaries", traffic],
    ["virtual_services", web],
    ["virtual_servers", { labels: [], providers: [], mode: "unmanaged", service: { href: `${active}/services/1` } }]
  ])("of %s goes through every state of the draft", async (collection, fields) => {
    const api = await start()
    const seen = async (path: string) => {
      const { status, body } = await api.send("GET", path)
      return status === 200 ? `${body.name} ${body.update_type}` : status
    }
    const states = async (object: { href: string }) => [
      await seen(object.href),
      await seen(at("active", object)),
      (await api.read(pending))[collection]?.[0].update_type
    ]
    const fleeting = await api.drafted(collection, "one", fields)
    await api.remove(fleeting.href)
    expect(await states(fleeting)).toEqual([404, 404, undefined])

    const object = await api.drafted(collection, "one", fields)
    expect(object).not.toEqual(fleeting)
    await api.update(object.href, { name: "two" })
    expect(await states(object)).toEqual(["two create", 404, "create"])
    await api.provision({ change_subset: { [collection]: [object] } })
    expect(await states(object)).toEqual(["two null", "two null", undefined])
    await api.update(at(1, object), { name: "three" })
    expect(await states(object)).toEqual(["three update", "two null", "update"])

    await api.remove(object.href)
    await api.remove(object.href)
    await api.update(object.href, { name: "three" })
    expect(await states(object)).toEqual(["three delete", "two null", "delete"])
    expect(await api.read(`${draft}/${collection}?name=three`)).toMatchObject([
      { deleted_at: timestamp, deleted_by: byOwner }
    ])
    await api.provision()
    expect(await states(object)).toEqual([404, 404, undefined])
    expect([await seen(at(1, object)), await seen(at(2, object))]).toEqual([404, "two null"])

    for (const [method, path] of [
      ["POST", `${active}/${collection}`],
      ["PUT", at("active", object)],
      ["DELETE", at("active", object)]
    ]) {
      expect(await outcome(api.send(method, path, { name: "x", ...fields }))).toBe("406 cannot_modify_active_policy")
    }
    expect(await outcome(api.send("POST", `${policy}/99/${collection}`, { name: "x", ...fields }))).toBe(
      "404 not_found_error"
    )
  })

  it("keeps its name while its deletion is pending, and cannot be referred to anew", async () => {
    const api = await start()
    const list = await api.drafted("ip_lists", "office")
    await api.provision()
    await api.remove(list.href)
    expect(await outcome(api.send("POST", `${draft}/ip_lists`, { name: "office" }))).toBe("406 ip_list_name_not_unique")
    const boundary = { ...traffic, name: "b", consumers: [{ ip_list: list }] }
    expect(await outcome(api.send("POST", `${draft}/enforcement_boundaries`, boundary))).toBe("406 invalid_uri")
  })

  it("names what it refers to under the version that was asked for", async () => {
    const api = await start()
    const { service, ruleSet } = await dependent(api)
    await api.provision()
    for (const version of ["draft", "active", 2]) {
      expect((await api.read(at(version, ruleSet))).rules).toMatchObject([
        { href: `${at(version, ruleSet)}/sec_rules/1`, ingress_services: [{ href: at(version, service) }] }
      ])
    }
  })
})

describe("provisioning", () => {
  it("makes a version that counts every object, and none when there is nothing to do", async () => {
    const api = await start()
    const first = await api.read(active)
    await api.workload("a")
    await dependent(api)
    const version = await api.provision({ update_description: "Open the shop" })
    expect(version).toMatchObject({
      href: `${policy}/2`,
      version: 2,
      commit_message: "Open the shop",
      workloads_affected: 1,
      created_at: timestamp,
      created_by: byOwner
    })
    expect(version.object_counts).toEqual({
      label_groups: 0,
      services: first.object_counts.services + 1,
      rule_sets: 1,
      ip_lists: 1,
      virtual_services: 0,
      firewall_settings: 1,
      secure_connect_gateways: 0,
      virtual_servers: 0,
      enforcement_boundaries: 0
    })
    expect(await api.provision()).toEqual(version)
    expect([await api.read(active), await api.read(version.href)]).toEqual([version, version])
    expect(await api.read(policy)).toEqual([version, first])
    const newest = await api.send("GET", `${policy}?max_results=1`)
    expect([newest.body, counts(newest)]).toEqual([[version], [2, 2]])
    for (const unknown of ["3", "0", "draft", "latest"]) {
      expect(await outcome(api.send("GET", `${policy}/${unknown}`))).toBe("404 not_found_error")
    }
  })

  it("lists what is pending by collection, and what a version changed", async () => {
    const api = await start()
    expect(await api.read(pending)).toEqual({})
    const { service, ruleSet } = await dependent(api)
    await api.drafted("services", "other", web)
    const change = { update_type: "create", updated_at: timestamp, updated_by: byOwner }
    const caps = ["write", "provision"]
    const listed = await api.read(`${pending}?max_results=1`)
    expect(listed).toEqual({
      services: [{ ...service, name: "web", ...change, caps }],
      rule_sets: [{ ...ruleSet, name: "shop", ...change, caps }]
    })
    await api.provision({ change_subset: listed })
    expect(await api.read(`${policy}/2/modified_objects`)).toEqual([
      { href: at(2, service), name: "web", object_type: "service", ...change },
      { href: at(2, ruleSet), name: "shop", object_type: "rule_set", ...change }
    ])
    expect(await api.found(`${draft}/modified_objects`)).toEqual(["other"])
  })

  it("takes an empty subset for nothing, and refuses one that names what does not exist", async () => {
    const api = await start()
    const { service } = await dependent(api)
    for (const change_subset of [{}, { services: [], rule_sets: null, secure_connect_gateways: [] }]) {
      expect(await api.provision({ change_subset })).toMatchObject({ version: 1 })
      await api.update(`${policy}/delete`, { change_subset })
    }
    expect(Object.keys(await api.read(pending))).toEqual(["services", "rule_sets"])
    for (const change_subset of [
      { services: [service, { href: `${draft}/services/999` }] },
      { ip_lists: [service] },
      { services: [{ href: service.href.replace("/orgs/1/", "/orgs/2/") }] },
      { secure_connect_gateways: [{ href: `${draft}/secure_connect_gateways/1` }] }
    ]) {
      expect(await outcome(api.send("POST", policy, { change_subset }))).toBe("406 invalid_uri")
    }
    expect(await complaint(api.send("POST", policy))).toBe("The request needs a JSON body")
    expect(await api.read(active)).toMatchObject({ version: 1 })
    expect(await api.read(`${draft}/secure_connect_gateways`)).toEqual([])
  })

  it("names the dependencies that a subset lacks, and refuses it without them", async () => {
    const api = await start()
    const { service, ruleSet } = await dependent(api)
    const lacking = (operation: string, change_subset: object) =>
      api.create(`${draft}/dependencies`, { operation, change_subset })
    expect(await lacking("commit", { rule_sets: [ruleSet] })).toEqual([
      { dependency: { services: service }, required_by: { rule_sets: [ruleSet] } }
    ])
    expect(await lacking("revert", { services: [service] })).toEqual([
      { dependency: { rule_sets: ruleSet }, required_by: { services: [service] } }
    ])
    expect(await lacking("commit", { services: [service] })).toEqual([])

    const missing = ({ href }: { href: string }) => ({
      status: 406,
      body: [{ token: "missing_dependencies", message: expect.stringContaining(href) }]
    })
    expect(await api.send("POST", policy, { change_subset: { rule_sets: [ruleSet] } })).toMatchObject(missing(service))
    expect(await api.send("PUT", `${policy}/delete`, { change_subset: { services: [service] } })).toMatchObject(
      missing(ruleSet)
    )
    expect(await complaint(api.send("POST", `${draft}/dependencies`, { change_subset: {} }))).toBe(
      "operation is required"
    )
  })

  it("reverts a subset or everything, and makes no version", async () => {
    const api = await start()
    const { service, ruleSet } = await dependent(api)
    await api.provision()
    await api.update(service.href, { name: "renamed" })
    await api.remove(ruleSet.href)
    await api.update(`${policy}/delete`, { change_subset: { rule_sets: [ruleSet] } })
    expect(await api.read(ruleSet.href)).toMatchObject({ update_type: null, deleted_at: null })
    expect(Object.keys(await api.read(pending))).toEqual(["services"])
    await api.update(`${policy}/delete`, {})
    expect(await api.read(service.href)).toMatchObject({ name: "web", update_type: null })
    await api.drafted("ip_lists", "new")
    await api.remove(pending)
    expect([await api.read(pending), (await api.read(active)).version]).toEqual([{}, 2])
  })

  it("counts the workloads that a change would reach", async () => {
    const api = await start()
    const label = await api.label("app", "shop")
    await manage(api, await api.workload("managed", { labels: [label] }))
    await api.workload("unmanaged", { labels: [label] })
    await api.workload("elsewhere")
    const { ruleSet } = await dependent(api, { scopes: [[{ label }]] })
    expect(await api.create(`${policy}/impact`, { change_subset: { rule_sets: [ruleSet] } })).toEqual({
      num_sets: 1,
      num_managed_workloads: 1,
      num_container_workloads: 0,
      num_unmanaged_workloads: 1,
      num_virtual_servers: 0,
      all_workloads_optimization: false
    })
  })

  it("restores a version as a new one, unless changes are pending or its labels are gone", async () => {
    const api = await start()
    const label = await api.label("app", "shop")
    const { ruleSet } = await dependent(api, { scopes: [[{ label }]] })
    const restore = (version: string | number) => api.send("POST", `${policy}/${version}/restore`, {})
    expect(await outcome(restore(1))).toBe("406 changes_pending")
    await api.provision()
    expect(await restore(1)).toMatchObject({ status: 201, body: { version: 3 } })
    expect(await api.read(`${active}/rule_sets`)).toEqual([])
    expect(await api.send("POST", `${policy}/2/restore`)).toMatchObject({ status: 201, body: { version: 4 } })
    expect((await api.read(`${draft}/rule_sets`)).map(ref)).toEqual([ruleSet])
    await restore(1)
    await api.remove(label.href)
    expect(await outcome(restore(2))).toBe("406 version_not_restorable")
    expect(await outcome(restore(9))).toBe("404 not_found_error")
    expect(await outcome(restore("draft"))).toBe("406 input_validation_error")
  })
})
