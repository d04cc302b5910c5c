import { hostOf, pairHost } from "../../../../../test-support/agents.js"
import { authorityPem } from "../../../../../test-support/certificates.js"
import {
  admins,
  everyRole,
  filtered,
  globalRoles,
  globals,
  inScope,
  only,
  policyReaders,
  reads,
  row,
  workloadWriters,
  writes
} from "../table.js"

export default async ({ api, add, use, label }) => {
  const profile = (name) => ({ name, enabled: true, labels: [label] })
  await add("~/pairing_profiles", profile("inside"))
  const certificates = await authorityPem()
  await add("~/pairing_authorities", { name: "Hosts", certificates })
  const host = await pairHost(api, hostOf("inside-host", "10.0.0.3"), { labels: [label] })
  const [vens, workloads] = [[use({ href: host.ven })], [{ href: host.href }]]
  use((await api.read(host.href)).agent)
  const itemByItem = { ...workloadWriters, outsider: "allowed" }
  const readers = inScope(everyRole)

  return [
    row("GET ^/policy_view", inScope(policyReaders), { query: `workload=${host.href}` }),
    ...reads("~/vens", readers),
    row("GET ~/vens/autocomplete", filtered(everyRole), { query: "query=host" }),
    row("GET ~/vens/facets", filtered(everyRole), { query: "facet=hostname" }),
    row("GET ~/vens/:id/compatibility_report", readers),
    row("PUT ~/vens/:id", workloadWriters, { body: { status: "suspended" } }),
    row("PUT ~/vens/update", workloadWriters, { body: { vens, status: "suspended" } }),
    row("PUT ~/vens/unpair", workloadWriters, { body: { vens, firewall_restore: "saved" } }),
    row("PUT ~/vens/upgrade", itemByItem, { body: { vens, release: "9.0.0" } }),
    row("GET ~/agents/:id", readers),
    row("GET ~/agents/:id/compatibility_report", readers),
    row("PUT ~/agents/:id/update", workloadWriters, { body: { target_pce_fqdn: "next.example.com" } }),
    row("PUT ~/workloads/unpair", workloadWriters, { body: { workloads, firewall_restore: "saved" } }),
    row("POST ~/workloads/apply_policy", workloadWriters, { body: { workloads } }),
    row("POST ~/workloads/set_flow_reporting_frequency", workloadWriters, { body: { workloads } }),
    row("POST ~/workloads/:id/upgrade", workloadWriters, {
      at: { id: host.href.split("/").at(-1) },
      body: { release: "9.0.0" }
    }),
    ...reads("~/pairing_profiles", inScope(only(...globalRoles, "workload_manager"))),
    ...writes("~/pairing_profiles", workloadWriters, profile("new")),
    row("POST ~/pairing_profiles/:id/pairing_key", workloadWriters),
    row("DELETE ~/pairing_profiles/:id/pairing_keys", workloadWriters),
    ...reads("~/pairing_authorities", globals),
    ...writes("~/pairing_authorities", admins, { name: "New", certificates }),
    row("GET ~/settings/workloads", everyRole),
    row("PUT ~/settings/workloads", admins, { body: {} }),
    // A user's key opens nothing in the agent protocol.
    row("POST /agent/v1/pair", 401, {
      body: { activation_code: "unknown", hostname: "h", os_id: "linux", interfaces: [] }
    }),
    row("POST /agent/v1/authority", 401),
    row("POST /agent/v1/certificate", 401),
    row("POST /agent/v1/heartbeat", 401),
    row("GET /agent/v1/policy", 401),
    row("GET /agent/v1/offer", 401),
    row("POST /agent/v1/status", 401)
  ]
}
