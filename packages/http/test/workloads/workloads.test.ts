import { describe, expect, it } from "vitest"
import { complaint, counts, manage, org, outcome, stamps, start, timestamp, uuid } from "../support.js"

const workloads = `${org}/workloads`

describe("a workload", () => {
  it("reads back in the old and the new shape together", async () => {
    const api = await start()
    const web = await api.label("role", "web")
    const [network] = await api.read(`${org}/networks`)
    const facts = {
      name: "web-1",
      hostname: "web-1.example.com",
      description: "",
      service_principal_name: "host/web-1",
      distinguished_name: "CN=web-1",
      public_ip: "203.0.113.7",
      service_provider: "metal",
      data_center: "dc1",
      data_center_zone: "a",
      os_id: "ubuntu",
      os_detail: "22.04",
      external_data_set: "cmdb",
      external_data_reference: "1",
      ignored_interface_names: ["docker0"]
    }
    const interfaces = [
      { name: "eth0", address: "10.0.0.1", cidr_block: 24, link_state: "up", default_gateway_address: "10.0.0.254" },
      { name: "eth0", address: "::ffff:127.0.0.1", friendly_name: "mapped" }
    ]
    const sent = interfaces.map((entry) => ({ ...entry, ip_version: 4 }))
    const made = await api.create(workloads, { ...facts, labels: [web], interfaces: sent })
    expect(made).toMatchObject({
      href: expect.stringMatching(`^${workloads}/${uuid}$`),
      ...facts,
      ...stamps,
      deleted: false,
      managed: false,
      online: true,
      enforcement_mode: "visibility_only",
      visibility_level: "flow_summary",
      labels: [{ ...web, key: "role", value: "web" }],
      interfaces: interfaces.map((entry) => ({ ...entry, network, network_detection_mode: "single_private_brn" })),
      agent: { config: { mode: "illuminated", log_traffic: false, security_policy_update_mode: "adaptive" } },
      containers_inherit_host_policy: false,
      blocked_connection_action: "drop",
      agent_to_pce_certificate_authentication_id: null,
      caps: ["write"]
    })
    expect(network.name).toBe("Corporate")
    expect([Object.keys(made.agent), made.services, "ven" in made]).toEqual([["config"], {}, false])
    expect(await api.read(made.href)).toEqual(made)
    await api.update(made.href, made)
    expect(await api.read(made.href)).toEqual({ ...made, updated_at: timestamp })
    await api.update(made.href, { labels: [], interfaces: [] })
    expect(await api.read(made.href)).toMatchObject({ ...facts, labels: [], interfaces: [] })
  })

  it.each([
    [{ name: "a", hostname: "" }, "201", "201"],
    [{ name: "", hostname: "a" }, "201", "201"],
    [{ name: "a" }, "406 input_validation_error", "201"],
    [{ hostname: "a" }, "406 input_validation_error", "201"],
    [{}, "406 input_validation_error", "406 input_validation_error"]
  ])("is created from %j with %s under strictSpec, and otherwise with %s", async (body, strictly, compatibly) => {
    expect(await outcome((await start({ strictSpec: true })).send("POST", workloads, body))).toBe(strictly)
    expect(await outcome((await start()).send("POST", workloads, body))).toBe(compatibly)
  })

  it("refuses two labels of one key, and an interface without a plain address", async () => {
    const api = await start()
    const post = (fields: object) => complaint(api.send("POST", workloads, { name: "a", hostname: "a", ...fields }))
    expect(await post({ labels: [await api.label("app", "a"), await api.label("app", "b")] })).toMatch(/^labels/)
    expect(await post({ interfaces: [{ name: "eth0", address: "10.0.0.1/24" }] })).toMatch(/^interfaces\[0].address /)
    expect(await post({ interfaces: [{ name: "eth0" }] })).toBe("interfaces[0].address is required")
    expect(await post({ visibility_level: "loud" })).toMatch(/^visibility_level .*flow_summary/)
    expect(await post({ external_data_set: "x".repeat(256) })).toMatch(/^external_data_set .*255/)
  })

  it("takes its mode under any of three names, and the changed one wins", async () => {
    const api = await start()
    const { href } = await api.workload("a", { enforcement_mode: "idle", agent: { config: { mode: "enforced" } } })
    const after = async (patch: object) => {
      await api.update(href, patch)
      const { enforcement_mode, agent } = await api.read(href)
      return [enforcement_mode, agent.config.mode]
    }
    expect(await after({})).toEqual(["idle", "idle"])
    expect(await after({ enforcement_mode: "idle", agent: { config: { mode: "enforced" } } })).toEqual([
      "full",
      "enforced"
    ])
    expect(await after({ agent: { config: { enforcement_mode: "visibility_only" } } })).toEqual([
      "visibility_only",
      "illuminated"
    ])
    expect((await after({ enforcement_mode: "selective", agent: { config: { mode: "idle" } } }))[0]).toBe("selective")
    await api.update(href, {
      visibility_level: "flow_summary",
      agent: { config: { visibility_level: "flow_off", log_traffic: true } }
    })
    expect(await api.read(href)).toMatchObject({
      visibility_level: "flow_off",
      agent: { config: { log_traffic: true } }
    })
  })

  it("shows its agent once managed, keeps what the agent reports, and cannot be deleted", async () => {
    const api = await start()
    const workload = await api.workload("a", { os_id: "ubuntu" })
    await manage(api, workload, {
      openServicePorts: [{ protocol: 6, address: "0.0.0.0", port: 22, processName: "sshd" }]
    })
    const managed = await api.read(workload.href)
    expect(managed).toMatchObject({
      managed: true,
      ven: { href: workload.href.replace("workloads", "vens"), hostname: "a", status: "active", ven_type: "server" },
      agent: {
        href: `${org}/agents/1`,
        type: "Host",
        unpair_allowed: true,
        status: {
          status: "active",
          agent_version: expect.stringMatching(/^\d+\.\d+\.\d+-\d+$/),
          managed_since: timestamp,
          last_heartbeat_on: timestamp,
          agent_health: [],
          agent_health_errors: { errors: [], warnings: [] }
        }
      },
      services: { created_at: timestamp, open_service_ports: [{ protocol: 6, port: 22, process_name: "sshd" }] }
    })
    expect((await api.read(workloads))[0].services).toEqual({})
    await api.update(workload.href, { ...managed, name: "b", hostname: "b", os_id: "win", online: false })
    expect(await api.read(workload.href)).toMatchObject({ name: "b", hostname: "a", os_id: "ubuntu", online: true })
    expect(await outcome(api.send("DELETE", workload.href))).toBe("405 method_not_allowed_error")
  })

  it.each(["active", "unsuspend", "unsuspended"])("is suspended, and resumed with %s", async (word) => {
    const api = await start()
    const workload = await api.workload("a")
    await manage(api, workload)
    const after = async (status: string) => {
      await api.update(workload.href, { agent: { status: { status } } })
      return (await api.read(workload.href)).agent.status.status
    }
    expect([await after("suspended"), await after(word)]).toEqual(["suspended", "active"])
  })

  it("is deleted softly", async () => {
    const api = await start()
    const { href } = await api.workload("a")
    await api.remove(href)
    expect(await api.read(href)).toMatchObject({ deleted: true })
    expect(counts(await api.send("GET", workloads))).toEqual([0, 0])
    expect(await api.found(workloads, { include_deleted: "True" })).toEqual(["a"])
    expect(await api.found(workloads, { soft_deleted: true })).toEqual(["a"])
    expect(await outcome(api.send("DELETE", href))).toBe("406 workload_already_deleted")
    expect(await outcome(api.send("PUT", href, { name: "b" }))).toBe("404 not_found_error")
    expect(await outcome(api.send("GET", `${href}/interfaces`))).toBe("404 not_found_error")
  })

  it("has interfaces of which several may share a name", async () => {
    const api = await start()
    const path = `${(await api.workload("a")).href}/interfaces`
    const add = (name: string, address?: string) => api.create(path, { name, address, link_state: "up" })
    const first = await add("Ethernet 1/2", "10.0.0.1")
    expect(first).toMatchObject({ href: `${path}/Ethernet%201%2F2`, address: "10.0.0.1", loopback: false })
    await add("Ethernet 1/2", "fd00::1")
    expect(await add("lo", "127.0.0.1")).toMatchObject({ loopback: true })
    expect(await add("down")).toMatchObject({ address: null })
    expect(await complaint(api.send("POST", path, { name: "x" }))).toBe("link_state is required")
    expect(await api.read(first.href)).toEqual(first)
    expect(counts(await api.send("GET", `${path}?name=ethernet`))).toEqual([4, 2])
    await api.remove(first.href)
    expect(await api.found(path)).toEqual(["lo", "down"])
    expect(await outcome(api.send("GET", first.href))).toBe("404 not_found_error")
    expect(await outcome(api.send("DELETE", first.href))).toBe("404 not_found_error")
  })
})

describe("the list of workloads", () => {
  it("honours every filter", async () => {
    const api = await start()
    const [web, db, prod] = [
      await api.label("role", "web"),
      await api.label("role", "db"),
      await api.label("env", "prod")
    ]
    const a = await api.workload("a", {
      hostname: "Alpha.example.com",
      description: "Front door",
      os_id: "ubuntu-x86",
      labels: [web, prod],
      interfaces: [{ name: "eth0", address: "10.1.2.3" }],
      enforcement_mode: "full",
      external_data_set: "cmdb",
      external_data_reference: "1"
    })
    const b = await api.workload("b", {
      labels: [db],
      visibility_level: "flow_off",
      agent: { config: { log_traffic: true } }
    })
    await api.workload("c", { labels: [prod], online: false, enforcement_mode: "idle" })
    await manage(api, a, { syncState: "applied" })
    await manage(api, b, { venType: "endpoint" })
    await api.update(b.href, { agent: { status: { status: "suspended" } } })
    await api.update(`${org}/sec_policy/draft/firewall_settings`, { static_policy_scopes: [[{ label: db }]] })
    await api.provision()
    const noRole = `${org}/labels?key=role&exists=false`
    const expected: Array<[Record<string, unknown>, string]> = [
      [{ name: "B" }, "b"],
      [{ hostname: "alpha" }, "a"],
      [{ description: "door" }, "a"],
      [{ os_id: "buntu" }, "a"],
      [{ ip_address: "10.1.2" }, "a"],
      [{ external_data_set: "cmdb", external_data_reference: "1" }, "a"],
      [{ external_data_set: "cmd" }, ""],
      [{ labels: [[web.href, prod.href]] }, "a"],
      [{ labels: [[db.href], [prod.href]] }, "abc"],
      [{ labels: [[db.href, prod.href]] }, ""],
      [{ labels: [[prod.href, noRole]] }, "c"],
      [{ managed: true }, "ab"],
      [{ managed: "False" }, "c"],
      [{ online: "0" }, "c"],
      [{ log_traffic: "YES" }, "b"],
      [{ mode: "enforced" }, "a"],
      [{ mode: "illuminated" }, "b"],
      [{ enforcement_mode: "full" }, "a"],
      [{ enforcement_modes: ["full", "visibility_only"] }, "ab"],
      [{ visibility_level: "flow_off" }, "b"],
      [{ policy_health: "active" }, "a"],
      [{ policy_health: "suspended" }, "b"],
      [{ security_policy_sync_state: "applied" }, "a"],
      [{ security_policy_sync_state: "true" }, ""],
      [{ security_policy_update_mode: "static" }, "b"],
      [{ security_policy_update_mode: "adaptive" }, "a"],
      [{ "last_heartbeat_on[gte]": "2000-01-01T00:00:00Z" }, "ab"],
      [{ "last_heartbeat_on[lte]": "2000-01-01T00:00:00Z" }, ""],
      [{ ven: a.href.replace("workloads", "vens") }, "a"],
      [{ "ven.ven_type": "endpoint" }, "b"],
      [{ "agent.active_pce_fqdn": "elsewhere.example.com" }, ""],
      [{ container_clusters: [`${org}/container_clusters/${crypto.randomUUID()}`] }, ""],
      [{ "last_heartbeat_at[gte]": "2000-01-01T00:00:00Z" }, "ab"],
      [{ "last_heartbeat_at[lte]": "2000-01-01T00:00:00Z" }, ""],
      [{ representation: "x" }, "abc"]
    ]
    for (const [filter, names] of expected) {
      expect.soft((await api.found(workloads, filter)).join(""), JSON.stringify(filter)).toBe(names)
    }
  })
})
