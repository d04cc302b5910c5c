import { describe, expect, it } from "vitest"
import {
  at,
  complaint,
  draft,
  draftStamps,
  noExternalData,
  org,
  outcome,
  ref,
  rule,
  ssh,
  stamps,
  start,
  times,
  uuid
} from "../support.js"

const services = `${draft}/virtual_services`
const bindings = `${org}/service_bindings`

describe("virtual services", () => {
  it("have either a service or ports, and never show the other", async () => {
    const api = await start()
    const label = await api.label("app", "shop")
    const [network] = await api.read(`${org}/networks`)
    const service = { href: `${draft}/services/1` }
    const service_addresses = [
      { ip: "10.0.0.1", network: ref(network) },
      { fqdn: "*.example.com", port: 8443, description: "d" }
    ]
    const made = await api.create(services, { name: "v", labels: [label], service_ports: ssh, service_addresses })
    expect(made).toEqual({
      href: expect.stringMatching(`^${services}/${uuid}$`),
      name: "v",
      description: null,
      labels: [{ ...label, key: "app", value: "shop" }],
      service_ports: ssh,
      service_addresses,
      apply_to: "host_only",
      ip_overrides: [],
      pce_fqdn: null,
      caps: ["write", "provision", "delete"],
      ...noExternalData,
      ...draftStamps
    })
    const after = async (patch: object) => {
      await api.update(made.href, patch)
      const record = await api.read(made.href)
      return [record.service, record.service_ports]
    }
    expect(await after(made)).toEqual([undefined, ssh])
    expect(await after({ service })).toEqual([service, undefined])
    expect(await after({ service, service_ports: [] })).toEqual([service, undefined])
    expect(await after({ service_ports: ssh })).toEqual([undefined, ssh])
    expect(await complaint(api.send("POST", services, { name: "w" }))).toMatch(/service.*service_ports/)
    expect(await complaint(api.send("POST", services, { name: "w", service, service_ports: ssh }))).toMatch(
      /service_ports/
    )
    expect(await outcome(api.send("POST", services, { name: "v", service }))).toBe("406 name_must_be_unique")
  })

  it("honour every filter", async () => {
    const api = await start()
    const label = await api.label("app", "shop")
    const service = await api.drafted("services", "dns", { service_ports: [{ proto: 17, port: 53 }] })
    await api.drafted("virtual_services", "a", {
      service,
      labels: [label],
      service_addresses: [{ fqdn: "a.example.com" }]
    })
    const service_addresses = [{ ip: "10.0.0.1", port: 2222 }]
    await api.drafted("virtual_services", "b", {
      service_ports: ssh,
      service_addresses,
      description: "Shell",
      external_data_set: "s"
    })
    for (const [filter, name] of [
      [{ name: "A", usage: true }, "a"],
      [{ description: "shell" }, "b"],
      [{ labels: [[label.href]] }, "a"],
      [{ service: at("active", service) }, "a"],
      [{ "service_ports.port": 22 }, "b"],
      [{ "service_ports.proto": 6 }, "b"],
      [{ "service_address.fqdn": "example" }, "a"],
      [{ "service_address.ip": "10.0.0.1" }, "b"],
      [{ external_data_set: "s" }, "b"]
    ] as const) {
      expect.soft(await api.found(services, filter), JSON.stringify(filter)).toEqual([name])
    }
  })

  it("are created and changed in bulk, up to 1000", async () => {
    const api = await start()
    const bulk = (verb: string, items: unknown) => api.send("PUT", `${services}/bulk_${verb}`, items)
    const made = await bulk("create", [
      { name: "a", service_ports: ssh },
      { name: "a", service_ports: ssh }
    ])
    expect(made).toMatchObject({ status: 200, body: [{ status: "created" }, { token: "name_must_be_unique" }] })
    const changed = await bulk("update", [{ ...ref(made.body[0]), name: "b" }, { name: "c" }])
    expect(changed.body).toMatchObject([{ ...made.body[0], status: "updated" }, { message: "href is required" }])
    expect(await api.found(services)).toEqual(["b"])
    expect(
      await complaint(
        bulk(
          "create",
          times(1001, () => ({}))
        )
      )
    ).toMatch(/at most 1000/)
  })
})

describe("service bindings", () => {
  it("bind a workload to an active virtual service, and give a failure no href", async () => {
    const api = await start()
    const [workload, other] = [await api.workload("a"), await api.workload("b")]
    const live = await api.drafted("virtual_services", "live", { service_ports: ssh })
    await api.provision()
    const pending = await api.drafted("virtual_services", "pending", { service_ports: ssh })
    const virtual_service = { href: at("active", live) }
    const port_overrides = [{ port: 22, proto: 6, new_port: 2222 }]
    const [made, failed] = await api.create(bindings, [
      { virtual_service, workload, port_overrides },
      { virtual_service: pending, workload },
      { virtual_service, workload: other, external_data_set: "s" }
    ])
    expect(made).toEqual({ href: expect.stringMatching(`^${bindings}/${uuid}$`), status: "created" })
    expect(failed).toMatchObject({ status: "validation_failure", errors: [{ token: "invalid_uri" }] })
    expect(failed).not.toHaveProperty("href")
    expect(await api.read(made.href)).toEqual({
      href: made.href,
      virtual_service,
      bound_service: virtual_service,
      workload: { ...workload, name: "a", hostname: "a", deleted: false },
      port_overrides,
      ...noExternalData,
      ...stamps
    })
    expect(await api.found(bindings, { workload: workload.href }, "href")).toEqual([made.href])
    expect(await api.found(bindings, { virtual_service: live.href })).toHaveLength(2)
    expect(await api.found(bindings, { virtual_service: pending.href })).toEqual([])
    expect(await api.found(bindings, { external_data_set: "s" }, "workload")).toMatchObject([other])
    expect(await outcome(api.send("PUT", made.href, {}))).toBe("405 method_not_allowed_error")
    expect(await complaint(api.send("POST", bindings, { virtual_service, workload }))).toMatch(/must be a list/)
    await api.remove(made.href)
    await api.remove(other.href)
    expect(await api.read(bindings)).toEqual([])
  })
})

describe("virtual servers", () => {
  const servers = `${draft}/virtual_servers`
  const addresses = `${org}/discovered_virtual_servers`

  it("take their address from a registered one, and are found by it", async () => {
    const api = await start()
    expect(await api.read(addresses)).toEqual([])
    const label = await api.label("role", "lb")
    const vip_port = { vip: "192.0.2.10", port: 443, protocol: 6 }
    const address = ref(await api.create(addresses, { name: "front", vip_port }))
    const fields = {
      labels: [label],
      service: { href: `${draft}/services/1` },
      providers: [{ label }],
      mode: "enforced"
    }
    const made = await api.create(servers, { name: "a", ...fields, discovered_virtual_server: address })
    expect(made).toMatchObject({ ...fields, discovered_virtual_server: address, vip_port, ...draftStamps })
    await api.update(made.href, made)
    const bare = await api.create(servers, { name: "b", ...fields, labels: [], providers: [], mode: "unmanaged" })
    expect(bare).toMatchObject({ discovered_virtual_server: null, vip_port: null })
    for (const filter of [
      { name: "A" },
      { labels: [[label.href]] },
      { mode: "enforced" },
      { vip: "192.0.2.10" },
      { vip_port: 443 },
      { vip_proto: 6 },
      { discovered_virtual_server: address.href }
    ]) {
      expect(await api.found(servers, filter)).toEqual(["a"])
    }
    const asConsumer = { name: "r", scopes: [], rules: [{ ...rule, consumers: [{ virtual_server: made }] }] }
    expect(await complaint(api.send("POST", `${draft}/rule_sets`, asConsumer))).toMatch(/^rules\[0].consumers\[0]/)
    expect(await outcome(api.send("PUT", address.href, { name: "x" }))).toBe("405 method_not_allowed_error")
    expect(await outcome(api.send("DELETE", address.href))).toBe("406 discovered_virtual_server_referenced")
    await api.remove(made.href)
    await api.remove(address.href)
    expect(await api.read(addresses)).toEqual([])
  })
})
