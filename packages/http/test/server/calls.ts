import { at, draft, ipTablesRule, org, ref, rule, type Started, traffic } from "../support.js"

export type Call = readonly [method: string, path: string, body: unknown]

/** Fills the org, and gives a valid call for every body that inventory, policy and decisions take. */
export const validCalls = async (api: Started): Promise<ReadonlyArray<Call>> => {
  const ports = [{ proto: 6, port: 80, to_port: 81 }]
  const label = await api.label("app", "a")
  const workload = await api.workload("w", { labels: [label] })
  const spare = await api.workload("spare")
  const service = await api.drafted("services", "s", { service_ports: ports })
  const label_group = await api.drafted("label_groups", "g", { key: "app", labels: [label] })
  const virtual_service = await api.drafted("virtual_services", "v", { service })
  const ruleSet = await api.drafted("rule_sets", "r", { scopes: [[]] })
  const allow = ref(await api.create(`${ruleSet.href}/sec_rules`, rule))
  const principal = ref(await api.create(`${org}/security_principals`, { sid: "S-1-1", name: "p" }))
  await api.provision()

  const external = { external_data_set: "set", external_data_reference: "1" }
  const nic = { name: "eth0", address: "10.0.0.1", cidr_block: 24, link_state: "up" }
  const change_subset = { rule_sets: [ruleSet], services: [service] }
  const parties = {
    providers: [{ label, exclusion: true }, { virtual_service }],
    consumers: [{ label_group }, { workload }, { ip_list: { href: `${draft}/ip_lists/1` } }],
    ingress_services: [service, ...ports]
  }
  const scopes = [[{ label }]]
  const pool = { labels: [label], service, providers: [{ workload }], mode: "enforced" }
  const binding = { virtual_service: { href: at("active", virtual_service) }, workload }
  const ends = { source: { labels: [label] }, destination: { workload } }

  return [
    ["POST", `${org}/labels`, { key: "app", value: "b", ...external }],
    ["PUT", label.href, { value: "c" }],
    [
      "POST",
      `${org}/label_dimensions`,
      { key: "os", display_name: "OS", display_info: { initial: "O", sort_ordinal: 1 } }
    ],
    ["POST", `${org}/security_principals`, { sid: "S-1-2", name: "n", description: "d" }],
    ["PUT", `${org}/security_principals/bulk_create`, [{ sid: "S-1-3", name: "n" }]],
    [
      "POST",
      `${org}/workloads`,
      { name: "n", hostname: "h", labels: [label], interfaces: [nic], public_ip: "192.0.2.1" }
    ],
    ["PUT", workload.href, { online: false, agent: { config: { mode: "enforced", log_traffic: true } } }],
    ["POST", `${workload.href}/interfaces`, nic],
    ["PUT", `${org}/workloads/bulk_create`, [{ name: "n", hostname: "h" }]],
    ["PUT", `${org}/workloads/bulk_update`, [{ ...workload, description: "d" }]],
    ["PUT", `${org}/workloads/bulk_delete`, [spare]],
    ["PUT", `${org}/workloads/set_labels`, { workloads: [workload], labels: [label], delete_existing_keys: ["env"] }],
    ["PUT", `${org}/workloads/remove_labels`, { workloads: [workload], label_keys: ["env"] }],
    ["POST", `${draft}/services`, { name: "n", service_ports: [...ports, { proto: 1, icmp_type: 8, icmp_code: 0 }] }],
    ["PUT", service.href, { windows_services: [{ service_name: "w", process_name: "p" }] }],
    [
      "POST",
      `${draft}/ip_lists`,
      { name: "n", ip_ranges: [{ from_ip: "::1", to_ip: "::9" }], fqdns: [{ fqdn: "*.example.com" }] }
    ],
    ["POST", `${draft}/label_groups`, { name: "n", key: "app", labels: [label], sub_groups: [label_group] }],
    ["POST", `${draft}/rule_sets`, { name: "n", scopes, rules: [rule], ip_tables_rules: [ipTablesRule] }],
    ["PUT", ruleSet.href, { enabled: false, rules: [{ ...allow, description: "d" }] }],
    ["POST", `${ruleSet.href}/sec_rules`, { ...rule, ...parties, consuming_security_principals: [principal] }],
    ["POST", `${ruleSet.href}/deny_rules`, { ...traffic, override: true }],
    ["POST", `${ruleSet.href}/ip_tables_rules`, ipTablesRule],
    ["POST", `${draft}/enforcement_boundaries`, { name: "n", ...traffic }],
    [
      "POST",
      `${draft}/virtual_services`,
      {
        name: "n",
        service_ports: ports,
        ip_overrides: ["10.1.0.1"],
        service_addresses: [{ fqdn: "example.com", port: 1 }]
      }
    ],
    ["PUT", `${draft}/virtual_services/bulk_create`, [{ name: "m", service }]],
    ["PUT", `${draft}/virtual_services/bulk_update`, [{ ...virtual_service, description: "d" }]],
    ["POST", `${org}/service_bindings`, [{ ...binding, port_overrides: [{ port: 80, proto: 6, new_port: 8080 }] }]],
    ["POST", `${org}/discovered_virtual_servers`, { name: "n", vip_port: { vip: "10.2.0.1", port: 443, protocol: 6 } }],
    ["POST", `${draft}/virtual_servers`, { name: "n", ...pool }],
    [
      "PUT",
      `${draft}/firewall_settings`,
      { static_policy_scopes: scopes, firewall_coexistence: [{ scope: [label], illumio_primary: true }] }
    ],
    [
      "POST",
      `${draft}/rule_search`,
      { providers: [{ label }], ingress_services: ports, max_results: 1, rule_types: ["sec_rules"] }
    ],
    ["POST", `${draft}/rule_coverage`, [{ ...ends, services: [{ protocol: 6, port: 22 }] }]],
    ["POST", `${draft}/dependencies`, { operation: "commit", change_subset }],
    ["POST", `${org}/sec_policy/impact`, { change_subset }],
    [
      "POST",
      `${org}/sec_policy`,
      { update_description: "d", change_subset: { ...change_subset, secure_connect_gateways: [] } }
    ],
    ["PUT", `${org}/sec_policy/delete`, { change_subset }]
  ]
}

export interface Documented {
  readonly method: string
  readonly path: string
  readonly operation: any
}

/** Every operation of the OpenAPI document that lies below /api/v2. */
export const operationsOf = (document): Array<Documented> =>
  Object.entries<object>(document.paths)
    .filter(([path]) => path.startsWith("/api/v2/"))
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        method: method.toUpperCase(),
        path: path.slice("/api/v2".length),
        operation
      }))
    )

/** A documented path in org 1 and its draft, with `id` for every other parameter. */
export const filled = (path: string, id: string) =>
  path
    .replace("{org}", "1")
    .replace("{pversion}", "draft")
    .replace(/\{\w+}/g, () => id)
