import { admins, everyRole, inScope, reads, row, workloadWriters, writes } from "../table.js"

export default async ({ add, ids, label, workload }) => {
  const unused = await add("~/labels", { key: "env", value: "unused" })
  await add("~/label_dimensions", { key: "unused", display_name: "Unused" })
  await add("~/security_principals", { sid: "S-1-5-1", name: "Staff" })
  ids.interfaces = "eth0"
  const host = { name: "new", hostname: "new", labels: [label] }
  // Items outside the scope are refused one by one, so the call itself is answered.
  const bulkWriters = { ...workloadWriters, outsider: "allowed" }

  return [
    ...reads("~/labels", everyRole),
    ...writes("~/labels", admins, { key: "env", value: "new" }, { value: "changed" }),
    ...reads("~/label_dimensions", everyRole),
    ...writes("~/label_dimensions", admins, { key: "new", display_name: "New" }, { display_name: "Changed" }),
    ...reads("~/security_principals", everyRole),
    ...writes("~/security_principals", admins, { sid: "S-1-5-2", name: "New" }),
    row("PUT ~/security_principals/bulk_create", admins, { body: [{ sid: "S-1-5-2", name: "New" }] }),
    ...reads("~/workloads", inScope(everyRole)),
    ...writes("~/workloads", workloadWriters, host),
    row("PUT ~/workloads/bulk_create", bulkWriters, { body: [host] }),
    row("PUT ~/workloads/bulk_update", bulkWriters, { body: [{ ...workload, description: "changed" }] }),
    row("PUT ~/workloads/bulk_delete", bulkWriters, { body: [workload] }),
    row("PUT ~/workloads/set_labels", workloadWriters, {
      body: { workloads: [workload], labels: [unused], delete_existing_keys: [] }
    }),
    row("PUT ~/workloads/remove_labels", workloadWriters, { body: { workloads: [workload], labels: [unused] } }),
    row("GET ~/workloads/:id/interfaces", inScope(everyRole)),
    row("GET ~/workloads/:id/interfaces/:name", inScope(everyRole)),
    row("POST ~/workloads/:id/interfaces", workloadWriters, {
      body: { name: "eth1", link_state: "up", address: "10.0.0.2" }
    }),
    row("DELETE ~/workloads/:id/interfaces/:name", workloadWriters),
    row("GET ~/networks", everyRole),
    row("GET /noop", everyRole, { stranger: 200 }),
    row("GET /product_version", everyRole, { stranger: 200 }),
    row("GET /node_available", 200),
    row("GET /supercluster/leader", 200)
  ]
}
