import { gatewayCertificate } from "../../../../../test-support/gateway.js"
import {
  admins,
  everyRole,
  filtered,
  inScope,
  managers,
  only,
  policyReaders,
  reads,
  row,
  ruleWriters,
  writes
} from "../table.js"

export default async ({ api, add, use, ids, label, workload }) => {
  const http = [{ port: 80, proto: 6 }]
  const all = [{ actors: "ams" }]
  const rule = { enabled: true, providers: all, consumers: all, ingress_services: http }
  const allow = { ...rule, resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] } }
  const statements = [{ table_name: "filter", chain_name: "INPUT", parameters: "-j ACCEPT" }]
  const custom = { enabled: true, ip_version: "4", actors: all, statements }
  const ruleSet = (name) => ({ name, scopes: [[{ label }]] })
  const service = (name) => ({ name, service_ports: http })
  const ipList = (name) => ({ name, ip_ranges: [{ from_ip: "10.0.0.0/8" }] })
  const virtualService = (name) => ({ ...service(name), labels: [label], apply_to: "host_only" })
  const used = await add("^/services", service("used"))
  const server = (name) => ({ name, labels: [], service: used, providers: [], mode: "unmanaged" })
  const discovered = { name: "found", vip_port: { vip: "10.0.0.9", port: 80, protocol: 6 } }

  await add("^/services", service("unused"))
  await add("^/ip_lists", ipList("unused"))
  await add("^/label_groups", { key: "app", name: "unused" })
  const gateway = (name, network) => ({
    name,
    address: "192.0.2.1",
    networks: [network],
    certificate: gatewayCertificate
  })
  await add("^/secure_connect_gateways", gateway("gateway", "10.8.0.0/16"))
  await add("^/enforcement_boundaries", { name: "boundary", ...rule })
  await add("^/virtual_servers", server("server"))
  await add("~/discovered_virtual_servers", discovered)
  const bound = await add("^/virtual_services", virtualService("inside bound"))
  await add("^/rule_sets", { ...ruleSet("inside active"), rules: [{ ...allow, description: "inside" }] })
  const version = (await api.create("/orgs/1/sec_policy", {})).version
  const binding = [{ virtual_service: { href: bound.href.replace("draft", "active") }, workload }]
  use((await api.send("POST", "/orgs/1/service_bindings", binding)).body[0])
  await add("^/virtual_services", virtualService("inside"))

  // A limited manager may not delete a ruleset that has a custom rule, so those have a ruleset of their own.
  await add("^/rule_sets", ruleSet("inside custom"))
  const inCustomSet = { at: { ruleSet: ids.rule_sets } }
  await add("^/rule_sets/:id/ip_tables_rules", custom)
  const subset = { change_subset: { rule_sets: [await add("^/rule_sets", ruleSet("inside"))] } }
  await add("^/rule_sets/:id/sec_rules", allow)
  await add("^/rule_sets/:id/deny_rules", rule)
  ids.firewall_settings = 1

  const readers = inScope(policyReaders)
  const fullManagers = inScope(only("owner", "admin", "ruleset_manager"))
  const rulesOf = (name, who, body, more = {}) => {
    const path = `^/rule_sets/:ruleSet/${name}`
    const rows = [row(`GET ${path}`, readers), row(`GET ${path}/:id`, readers), ...writes(path, who, body)]
    return rows.map((one) => ({ ...one, ...more }))
  }
  const question = `src_workload=${workload.href}&dst_workload=${workload.href}&port=80&protocol=6`
  const ends = { source: { workload }, destination: { workload } }
  const atVersion = { at: { pversion: version } }

  return [
    ...reads("^/services", everyRole),
    ...writes("^/services", admins, service("new")),
    ...reads("^/ip_lists", everyRole),
    ...writes("^/ip_lists", admins, ipList("new")),
    ...reads("^/label_groups", everyRole),
    ...writes("^/label_groups", admins, { key: "app", name: "new" }),
    row("GET ^/label_groups/:id/member_of", everyRole),
    row("GET ^/label_groups/:id/all_labels", everyRole),
    ...reads("^/rule_sets", readers),
    ...writes("^/rule_sets", ruleWriters, ruleSet("new")),
    ...rulesOf("sec_rules", ruleWriters, allow),
    ...rulesOf("deny_rules", ruleWriters, rule),
    ...rulesOf("ip_tables_rules", fullManagers, custom, inCustomSet),
    ...reads("^/enforcement_boundaries", policyReaders),
    ...writes("^/enforcement_boundaries", admins, { name: "new", ...rule }, { name: "changed" }),
    ...reads("^/virtual_services", inScope(everyRole)),
    ...writes("^/virtual_services", admins, virtualService("new")),
    row("PUT ^/virtual_services/bulk_create", admins, { body: [virtualService("new")] }),
    row("PUT ^/virtual_services/bulk_update", admins, { body: [{ ...bound, description: "changed" }] }),
    ...reads("~/service_bindings", inScope(everyRole)),
    row("POST ~/service_bindings", admins, { body: binding }),
    row("DELETE ~/service_bindings/:id", admins),
    ...reads("^/virtual_servers", everyRole),
    ...writes("^/virtual_servers", admins, server("new")),
    ...reads("~/discovered_virtual_servers", everyRole),
    row("POST ~/discovered_virtual_servers", admins, { body: { ...discovered, name: "new" } }),
    row("DELETE ~/discovered_virtual_servers/:id", admins),
    ...reads("^/firewall_settings", policyReaders),
    row("PUT ^/firewall_settings", admins, { body: { static_policy_scopes: [] } }),
    row("PUT ^/firewall_settings/:id", admins, { body: { static_policy_scopes: [] } }),
    ...reads("^/secure_connect_gateways", policyReaders),
    ...writes("^/secure_connect_gateways", admins, gateway("new", "10.9.0.0/16")),
    row("GET ~/secure_connect_authority", policyReaders),

    row("POST ~/sec_policy", inScope(only("owner", "admin", "ruleset_provisioner")), { body: subset }),
    row("GET ~/sec_policy", policyReaders),
    row("GET ^", policyReaders, atVersion),
    row("GET ^/modified_objects", filtered(policyReaders), atVersion),
    row("POST ^/restore", admins, { ...atVersion, answers: 406 }),
    row("GET ~/sec_policy/pending", filtered(policyReaders)),
    row("DELETE ~/sec_policy/pending", admins),
    row("PUT ~/sec_policy/delete", inScope(only("owner", "admin", ...managers, "ruleset_provisioner")), {
      body: subset
    }),
    row("POST ^/dependencies", policyReaders, { body: { operation: "commit", ...subset } }),
    row("POST ~/sec_policy/impact", policyReaders, { body: subset }),

    row("POST ^/names", filtered(everyRole), { body: { labels: [label], workloads: [workload] } }),
    row("GET ~/uses", admins, { query: `label=${label.href}` }),

    row("GET ^/allow", readers, { query: question }),
    row("GET ^/policy_check", readers, { query: question }),
    row("GET ~/analysis/explain", readers, { query: question }),
    row("POST ^/rule_search", filtered(policyReaders), { body: {} }),
    row("POST ^/rule_coverage", readers, { body: [{ ...ends, services: [{ port: 80, protocol: 6 }] }] })
  ]
}
