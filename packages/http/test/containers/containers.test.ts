import { systemCaller } from "@firebreak/core"
import { describe, expect, it } from "vitest"
import { agentClientOf, hostOf, pairHost } from "../../../../test-support/agents.js"
import { basic, clientOf, ownerKey, startApi } from "../../../../test-support/api.js"
import { search } from "../support.js"

const clusters = "/orgs/1/container_clusters"
const pods = "/orgs/1/container_workloads"
const nowhere = "00000000-0000-4000-8000-000000000000"

const pod = (namespace, name, address, fields = {}) => ({ namespace, name, addresses: [address], ...fields })
const outcome = ({ status, body }) => [status, body?.[0]?.token]

const start = async () => {
  const api = await startApi()
  const addCluster = async (name) => {
    const cluster = await api.create(clusters, { name })
    const client = agentClientOf(api.handler, `Bearer ${cluster.container_cluster_token}`)
    return { cluster, client, report: (body) => client.update("/cluster", body) }
  }
  const first = await addCluster("prod")
  const profiles = `${first.cluster.href}/container_workload_profiles`
  return {
    ...api,
    ...first,
    addCluster,
    profiles,
    label: async (key, value) => ({ href: (await api.create("/orgs/1/labels", { key, value })).href }),
    profileOf: async (namespace) => (await api.read(`${profiles}?namespace=${namespace}`))[0],
    names: async (path, query = {}) => (await api.read(`${path}?${search(query)}`)).map(({ name }) => name),
    explain: (query) => api.read(`/orgs/1/analysis/explain?${search({ protocol: 6, port: 5432, ...query })}`)
  }
}

describe("container clusters", () => {
  it("shows the token once, and starts offline with a default profile", async () => {
    const api = await start()
    const { container_cluster_token: token, ...record } = api.cluster
    expect(token).toMatch(/^1_[0-9a-f]{64}$/)
    expect(await api.read(record.href)).toEqual(record)
    expect(record).toMatchObject({ online: false, nodes: [], errors: [], caps: ["write"], last_connected: null })
    expect(await api.read(api.profiles)).toMatchObject([
      { name: "Default Profile", namespace: null, mode: "unmanaged" }
    ])
    await api.update(record.href, { ...api.cluster, description: "d" })
    expect(await api.read(`${clusters}?name=ro`)).toMatchObject([{ name: "prod", description: "d" }])
    expect(outcome(await api.send("POST", clusters, { name: "prod" }))).toEqual([406, "name_must_be_unique"])
    expect((await api.send("GET", "/orgs/1/events")).text).not.toContain(token.slice(2))
  })

  it("takes a report with the current token only, and the token opens nothing else", async () => {
    const api = await start()
    const [id, token] = [api.cluster.href.split("/").at(-1), api.cluster.container_cluster_token]
    const status = async (authorization) =>
      (await agentClientOf(api.handler, authorization).send("PUT", "/cluster", {})).status
    expect(await status(basic(id, token))).toBe(204)
    const owner = basic(ownerKey.authUsername, ownerKey.secret)
    for (const wrong of [undefined, owner, basic(nowhere, token), `Bearer 2${token.slice(1)}`, "Bearer x"]) {
      expect(await status(wrong)).toBe(401)
    }
    expect((await clientOf(api.handler, basic(id, token)).send("GET", clusters)).status).toBe(401)
    await expect(api.engine.as(systemCaller).clusterProtocol.report({})).rejects.toMatchObject({ _tag: "Forbidden" })
    const next = (await api.create(`${api.cluster.href}/token`, {})).container_cluster_token
    expect([await status(`Bearer ${token}`), await status(`Bearer ${next}`)]).toEqual([401, 204])
  })

  it("shows duplicate nodes as errors that name their event, until they are gone", async () => {
    const api = await start()
    const node = (name, machine_id) => ({ name, machine_id, pod_subnet: "10.244.0.0/24" })
    await api.report({ manager_type: "Kubernetes v1.30", nodes: [node("a", "m"), node("b", "m"), node("b", "n")] })
    const cluster = await api.read(api.cluster.href)
    expect(cluster).toMatchObject({ online: true, manager_type: "Kubernetes v1.30", pce_fqdn: "localhost" })
    expect(cluster.errors).toMatchObject([
      { error_type: "duplicate_machine_id", duplicate_ids: ["m"] },
      { error_type: "duplicate_node_name", duplicate_ids: ["b"] }
    ])
    expect((await api.read(cluster.errors[0].audit_event.href)).event_type).toBe("container_cluster.duplicate_nodes")
    await api.report({})
    expect((await api.read(cluster.href)).errors).toEqual(cluster.errors)
    await api.report({ nodes: [node("a", "m")] })
    expect(await api.read(cluster.href)).toMatchObject({ errors: [], nodes: [{ pod_subnet: "10.244.0.0/24" }] })
  })

  it("lists service backends, with the virtual service that bears one's name", async () => {
    const api = await start()
    const { href, name } = await api.create("/orgs/1/sec_policy/draft/virtual_services", {
      name: "db-prod-shop",
      service_ports: [{ proto: 6, port: 5432 }]
    })
    const backend = (name) => ({ namespace: "shop", name, kind: "statefulset" })
    await api.report({ service_backends: [backend("db"), backend("cache")] })
    const path = `${api.cluster.href}/service_backends`
    const [db, cache] = await api.read(path)
    expect(db).toMatchObject({ ...backend("db"), virtual_service: { href, name }, virtual_services: { href, name } })
    expect(cache).not.toHaveProperty("virtual_service")
    await api.report({ service_backends: [backend("db")] })
    expect(await api.read(path)).toEqual([db])
  })

  it("takes all that is its own along when it is deleted, and lets go of its hosts", async () => {
    const api = await start()
    await pairHost(api, hostOf("node-1", "10.0.0.1"))
    const app = await api.label("app", "shop")
    await api.create(api.profiles, { name: "shop", assign_labels: [app] })
    await api.report({
      nodes: [{ name: "node-1", address: "10.0.0.1" }],
      pods: [pod("shop", "web", "10.244.0.1")],
      service_backends: [{ namespace: "shop", name: "web", kind: "deployment" }]
    })
    expect(await api.names("/orgs/1/workloads", { container_clusters: [api.cluster.href] })).toHaveLength(1)
    await api.remove(api.cluster.href)
    expect(await api.read(pods)).toEqual([])
    expect((await api.send("GET", api.profiles)).status).toBe(404)
    expect((await api.client.send("PUT", "/cluster", {})).status).toBe(401)
    await api.remove(app.href)
  })

  it("refuses a bad report whole, and names the cause", async () => {
    const api = await start()
    const good = pod("a", "p", "10.244.0.1")
    const asks = { key: "app", value: "x" }
    const backend = { namespace: "a", name: "b", kind: "c" }
    for (const [body, cause] of [
      [{ pods: [good, good] }, "earlier pod"],
      [{ pods: [good, pod("a", "q", "10.244.0.0/16")] }, "without a prefix"],
      [{ pods: [{ ...good, labels: [asks, asks] }] }, "one label of each key"],
      [{ pods: [{ ...good, name: "a\0b" }] }, "NUL"],
      [{ pods: [good], service_backends: [backend, backend] }, "repeats"],
      [{ pods: [good], nodes: Array.from({ length: 5001 }, () => ({ name: "n" })) }, "at most 5000"],
      [{ pods: [good], online: true }, "online"]
    ]) {
      const response = await api.client.send("PUT", "/cluster", body)
      expect([response.status, response.text]).toEqual([406, expect.stringContaining(String(cause))])
    }
    expect(await api.read(pods)).toEqual([])
    expect(await api.read(api.cluster.href)).toMatchObject({ online: false, last_connected: null })
  })
})

describe("container workload profiles", () => {
  it("takes a fetched profile back with one of two names changed", async () => {
    const api = await start()
    const [a, b, env] = [await api.label("app", "a"), await api.label("app", "b"), await api.label("env", "e")]
    const { href } = await api.create(api.profiles, { name: null, mode: "illuminated", labels: [], assign_labels: [a] })
    const edit = async (fields) => {
      await api.update(href, { ...(await api.read(href)), ...fields })
      return api.read(href)
    }
    expect(await edit({})).toMatchObject({ managed: true, labels: [{ key: "app", assignment: { ...a, value: "a" } }] })
    expect(await edit({ mode: "enforced" })).toMatchObject({ managed: true, enforcement_mode: "full" })
    expect(await edit({ mode: "unmanaged" })).toMatchObject({ managed: false, enforcement_mode: "full" })
    expect(await edit({ managed: true })).toMatchObject({ mode: "enforced" })
    expect(await edit({ assign_labels: [env] })).toMatchObject({ labels: [{ key: "env" }] })
    const restricted = await edit({ labels: [{ key: "app", assignment: {}, restriction: [a, b] }] })
    expect(restricted).toMatchObject({ assign_labels: [], labels: [{ key: "app", restriction: [a, b] }] })
    expect(restricted.labels[0]).not.toHaveProperty("assignment")
    expect((await edit({})).labels).toEqual(restricted.labels)
  })

  it("holds on to an assigned label, and lets a restricted one drop out", async () => {
    const api = await start()
    const [app, env] = [await api.label("app", "a"), await api.label("env", "e")]
    const labels = [
      { key: "app", restriction: [app] },
      { key: "env", assignment: env }
    ]
    const { href } = await api.create(api.profiles, { name: "p", labels })
    expect(outcome(await api.send("DELETE", env.href))).toEqual([406, "label_referenced"])
    await api.remove(app.href)
    await api.update(href, { description: "still valid" })
    expect((await api.read(href)).labels).toMatchObject([{ key: "env" }])
  })

  it("refuses labels that contradict each other, and a profile under another cluster", async () => {
    const api = await start()
    const [a, b] = [await api.label("app", "a"), await api.label("app", "b")]
    for (const [fields, token = "input_validation_error"] of [
      [{ name: undefined }],
      [{ assign_labels: [a, b] }],
      [{ labels: [{ key: "env", assignment: a }] }],
      [{ labels: [{ key: "app", assignment: a, restriction: [b] }] }],
      [{ labels: [{ key: "app", restriction: [{ href: "/orgs/1/labels/999" }] }] }, "invalid_uri"],
      [{ name: "Default Profile" }, "name_must_be_unique"]
    ]) {
      expect(outcome(await api.send("POST", api.profiles, Object.assign({ name: "p" }, fields)))).toEqual([406, token])
    }
    const [{ href }] = await api.read(api.profiles)
    expect(outcome(await api.send("DELETE", href))).toEqual([406, "cannot_modify_system_object"])
    const elsewhere = href.replace(api.cluster.href, (await api.addCluster("other")).cluster.href)
    expect((await api.send("GET", elsewhere)).status).toBe(404)
    expect((await api.send("PUT", elsewhere, {})).status).toBe(404)
  })

  it("links each namespace to a prepared profile or a copy of the default, and keeps only edited ones", async () => {
    const api = await start()
    const env = await api.label("env", "e")
    await api.update((await api.read(api.profiles))[0].href, { mode: "enforced", assign_labels: [env] })
    const prepared = await api.create(api.profiles, { name: "shop" })
    const namespaces = ["shop", "edited", "passing"].map((name) => ({ name }))
    await api.report({ namespaces })
    expect(await api.profileOf("shop")).toMatchObject({ href: prepared.href, linked: true, mode: "unmanaged" })
    const edited = await api.profileOf("edited")
    expect(edited).toMatchObject({ name: null, mode: "enforced", assign_labels: [env] })
    expect(edited.created_by).toEqual({ href: api.cluster.href })
    expect(outcome(await api.send("DELETE", edited.href))).toEqual([406, "container_workload_profile_linked"])
    await api.update(edited.href, { mode: "illuminated" })
    await api.report({ namespaces: [] })
    expect((await api.read(`${api.profiles}?linked=false`)).map((p) => p.namespace)).toEqual([null, "shop", "edited"])
    await api.report({ namespaces })
    expect(await api.profileOf("edited")).toMatchObject({ href: edited.href, linked: true, mode: "illuminated" })
  })

  it("filters, and changes many profiles or none", async () => {
    const api = await start()
    const app = await api.label("app", "a")
    const a = await api.create(api.profiles, { name: "a", mode: "enforced", assign_labels: [app], log_traffic: true })
    const b = await api.create(api.profiles, { name: "b", enforcement_mode: "full", visibility_level: "flow_off" })
    for (const [query, names] of [
      [{ mode: "enforced" }, ["a"]],
      [{ mode: "unmanaged" }, ["Default Profile", "b"]],
      [{ enforcement_mode: "full", managed: false }, ["b"]],
      [{ assign_labels: [[app.href]] }, ["a"]],
      [{ assign_labels: [app] }, ["a"]],
      [{ log_traffic: true }, ["a"]],
      [{ visibility_level: "flow_off" }, ["b"]],
      [{ name: "a", max_results: 1 }, ["a"]]
    ]) {
      expect(await api.names(api.profiles, query)).toEqual(names)
    }
    const updateMany = (...container_workload_profiles) =>
      api.send("PUT", `${api.profiles}/update`, {
        container_workload_profiles,
        managed: true,
        enforcement_mode: "idle"
      })
    expect(outcome(await updateMany(a, { href: `${api.profiles}/${nowhere}` }))).toEqual([406, "invalid_uri"])
    expect(await api.names(api.profiles, { mode: "idle" })).toEqual([])
    expect((await updateMany(a, b)).status).toBe(204)
    expect(await api.names(api.profiles, { mode: "idle" })).toEqual(["a", "b"])
  })
})

/** Web pods may reach whatever has the role of a database. */
const startShop = async () => {
  const api = await start()
  const [web, db] = [await api.label("role", "shop-web"), await api.label("role", "shop-db")]
  await api.create(api.profiles, { name: "web", mode: "enforced", assign_labels: [web] })
  await api.create(api.profiles, { name: "data", mode: "enforced", labels: [{ key: "role", restriction: [db] }] })
  const asking = (value) => ({ labels: [{ key: "role", value }] })
  const running = [
    pod("web", "front", "10.244.0.1", { node: "node-1", ...asking("shop-db") }),
    pod("data", "postgres", "10.244.0.2", asking("shop-db")),
    pod("data", "stray", "10.244.0.3", asking("shop-web"))
  ]
  await api.report({ pods: running })
  const { rules } = await api.create("/orgs/1/sec_policy/draft/rule_sets", {
    name: "shop",
    scopes: [[]],
    rules: [
      {
        enabled: true,
        consumers: [{ label: web }],
        providers: [{ label: db }],
        ingress_services: [{ proto: 6, port: 5432 }],
        resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
      }
    ]
  })
  const [front, postgres, stray] = (await api.read(pods)).map(({ href }) => href)
  const provision = () => api.create("/orgs/1/sec_policy", { update_description: "shop" })
  return { ...api, web, db, running, rule: rules[0].href, front, postgres, stray, provision }
}

describe("container workloads", () => {
  it("get their profile's labels and mode, and only what a restriction lets them ask for", async () => {
    const api = await startShop()
    expect(await api.read(api.front)).toMatchObject({
      namespace: "web",
      labels: [{ ...api.web, key: "role", value: "shop-web" }],
      interfaces: [{ address: "10.244.0.1" }],
      enforcement_mode: "full",
      container_cluster: { href: api.cluster.href, name: "prod" },
      container_workload_profile: { href: (await api.profileOf("web")).href }
    })
    expect((await api.read(pods)).map(({ labels }) => labels)).toMatchObject([[api.web], [api.db], []])
    expect((await api.read(`${api.db.href}?usage=true`)).usage.container_workload).toBe(true)
    await api.update((await api.profileOf("data")).href, { mode: "unmanaged", assign_labels: [api.web] })
    expect(await api.read(api.stray)).toMatchObject({ managed: false, labels: [api.web] })
    await api.report({ pods: api.running.slice(0, 1) })
    expect((await api.read(pods)).map(({ href }) => href)).toEqual([api.front])
  })

  it("can be filtered", async () => {
    const api = await startShop()
    const other = await api.addCluster("other")
    await other.report({ pods: [pod("ops", "probe", "10.245.0.1")] })
    for (const [query, names] of [
      [{ namespace: "dat" }, ["postgres", "stray"]],
      [{ node: "node-1" }, ["front"]],
      [{ ip_address: "0.3" }, ["stray"]],
      [{ labels: [[api.db.href]] }, ["postgres"]],
      [{ container_clusters: [other.cluster.href] }, ["probe"]],
      [{ container_workload_profile: (await api.profileOf("web")).href }, ["front"]],
      [{ managed: false }, ["probe"]],
      [{ enforcement_mode: "idle" }, ["probe"]],
      [{ visibility_level: "flow_off" }, []],
      [{ online: false }, []]
    ]) {
      expect(await api.names(pods, query)).toEqual(names)
    }
  })

  it("are resolved by allow, policy_check and rule_coverage", async () => {
    const api = await startShop()
    const draft = "/orgs/1/sec_policy/draft"
    const between = (from, to) => search({ src_container_workload: from, dst_container_workload: to })
    expect(await api.read(`${draft}/allow?${between(api.front, api.postgres)}`)).toMatchObject([{ href: api.rule }])
    expect(await api.read(`${draft}/allow?${between(api.stray, api.postgres)}`)).toEqual([])
    expect((await api.read(`${draft}/policy_check?${between(api.front, api.postgres)}`)).sec_rules).toHaveLength(1)
    const unknown = await api.send("GET", `${draft}/allow?${between(`${pods}/${nowhere}`, api.postgres)}`)
    expect(outcome(unknown)).toEqual([406, "invalid_uri"])
    const both = `${between(api.front, api.postgres)}&src_workload=/orgs/1/workloads/${nowhere}`
    expect(outcome(await api.send("GET", `${draft}/allow?${both}`))).toEqual([406, "input_validation_error"])
    const request = (href) => ({
      source: { container_workload: { href } },
      destination: { container_workload: { href: api.postgres } },
      services: [{ protocol: 6, port: 5432 }]
    })
    expect(await api.create(`${draft}/rule_coverage`, [request(api.front), request(api.stray)])).toEqual({
      rules: { 0: api.rule },
      edges: [[["0"]], [[]]]
    })
  })

  it("are explained by id and by address, in their profile's mode", async () => {
    const api = await startShop()
    await api.provision()
    const to = { dst_container_workload: api.postgres }
    expect(await api.explain({ src_external_ip: "10.244.0.1", ...to })).toMatchObject({
      policy_decision: "allowed",
      outbound: { verdict: "allowed", rules: [{}] },
      inbound: { verdict: "allowed", reason: expect.stringContaining("web/front (10.244.0.1)") }
    })
    expect((await api.explain({ src_container_workload: api.postgres, ...to })).policy_decision).toBe("allowed")
    const inboundIn = async (mode) => {
      await api.update((await api.profileOf("data")).href, { mode })
      return (await api.explain({ src_container_workload: api.stray, ...to })).inbound
    }
    expect((await inboundIn("enforced")).verdict).toBe("blocked")
    expect((await inboundIn("illuminated")).verdict).toBe("potentially_blocked")
    expect(await inboundIn("unmanaged")).toMatchObject({ verdict: null, reason: expect.stringContaining("unmanaged") })
  })

  it("leave an address to whoever has held it longest", async () => {
    const api = await startShop()
    await api.create("/orgs/1/workloads", {
      name: "elder",
      hostname: "",
      interfaces: [{ name: "eth0", address: "10.0.0.9" }]
    })
    const other = await api.addCluster("other")
    const onNode = pod("x", "proxy", "10.0.0.8", { host_network: true })
    await other.report({ pods: [pod("x", "a", "10.0.0.9"), pod("x", "b", "10.244.0.1"), onNode] })
    await api.create("/orgs/1/workloads", {
      name: "late",
      hostname: "",
      interfaces: [{ name: "eth0", address: "10.244.0.3" }]
    })
    const seenAs = async (address) =>
      (await api.explain({ src_external_ip: address, dst_container_workload: api.postgres })).inbound.reason
    expect(await seenAs("10.0.0.9")).toContain("from elder")
    expect(await seenAs("10.244.0.1")).toContain("from web/front")
    expect(await seenAs("10.244.0.3")).toContain("from data/stray")
    expect(await seenAs("10.0.0.8")).toContain("from 10.0.0.8")
    const [event] = await api.read("/orgs/1/events?event_type=container_cluster.address_conflict")
    expect(event.notifications[0].info.addresses).toEqual(["10.0.0.9", "10.244.0.1"])
    await api.report({ pods: api.running.slice(1) })
    expect(await seenAs("10.244.0.1")).toContain("from x/b")
  })

  it("keep an address that an agent claims, which raises an event", async () => {
    const api = await startShop()
    await pairHost(api, hostOf("late", "10.244.0.1"))
    expect(await api.read("/orgs/1/events?event_type=agent.address_conflict")).toMatchObject([
      { notifications: [{ info: { address: "10.244.0.1", holder: api.front.split("/").at(-1) } }] }
    ])
  })

  it("can be bound to a virtual service, for as long as they last", async () => {
    const api = await startShop()
    const draft = "/orgs/1/sec_policy/draft"
    const service = await api.create(`${draft}/virtual_services`, {
      name: "v",
      service_ports: [{ proto: 6, port: 80 }]
    })
    const virtual_service = { href: service.href }
    await api.update(api.rule, {
      providers: [{ virtual_service }],
      ingress_services: [],
      resolve_labels_as: { providers: ["virtual_services"], consumers: ["workloads"] }
    })
    await api.provision()
    const host = await pairHost(api, hostOf("client", "10.0.0.1"), { labels: [api.web], enforcement_mode: "full" })
    const isPeer = async () => JSON.stringify(await host.read("/policy")).includes("10.244.0.3")
    expect(await isPeer()).toBe(false)
    const container_workload = { href: api.stray }
    const [made, ...refused] = await api.create("/orgs/1/service_bindings", [
      { virtual_service, container_workload },
      { virtual_service, container_workload, workload: { href: host.href } },
      { virtual_service }
    ])
    expect(refused.map(({ href }) => href)).toEqual([undefined, undefined])
    const binding = await api.read(made.href)
    expect([binding.container_workload, binding.workload]).toEqual([container_workload, undefined])
    const question = { src_container_workload: api.front, dst_container_workload: api.stray, port: 80 }
    expect((await api.explain(question)).policy_decision).toBe("allowed")
    expect(await isPeer()).toBe(true)
    await api.report({ pods: [] })
    expect(await api.read("/orgs/1/service_bindings")).toEqual([])
    expect(await isPeer()).toBe(false)
  })

  it("count in the impact of a provision", async () => {
    const api = await startShop()
    expect(await api.create("/orgs/1/sec_policy/impact", {})).toMatchObject({ num_container_workloads: 2, num_sets: 2 })
  })

  it("are peers in a host's policy as they come, change and go", async () => {
    const api = await startShop()
    await api.provision()
    const host = await pairHost(api, hostOf("db", "10.0.0.1"), { labels: [api.db], enforcement_mode: "full" })
    const admitted = async () => {
      const { inbound, address_sets: sets } = await host.read("/policy")
      const ids = inbound.filter(({ action }) => action === "allow").map((entry) => entry.address_set)
      return sets.filter(({ id }) => ids.includes(id)).flatMap(({ addresses }) => addresses)
    }
    expect(await admitted()).toEqual(["10.244.0.1"])
    await api.report({ pods: [pod("web", "front", "10.244.1.1"), pod("web", "second", "10.244.2.1")] })
    expect(await admitted()).toEqual(["10.244.1.1", "10.244.2.1"])
    await api.report({ pods: [pod("web", "second", "10.244.2.1")] })
    expect(await admitted()).toEqual(["10.244.2.1"])
    await api.update((await api.profileOf("web")).href, { assign_labels: [] })
    expect(await admitted()).toEqual([])
  })
})
