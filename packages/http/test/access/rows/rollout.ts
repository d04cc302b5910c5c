import { everyRole, filtered, inScope, only, row, workloadWriters } from "../table.js"

export default async ({ label, workload }) => {
  const inTheirScopes = only(...workloadWriters.roles)
  return [
    row("POST ~/enforcement", workloadWriters, { body: { workloads: [workload], mode: "full" } }),
    row("POST ~/enforcement/confirm", workloadWriters, { body: { workloads: [workload] } }),
    row("POST ~/enforcement/status", inScope(everyRole), { body: { workloads: [workload] } }),
    row("POST ~/pairing_keys", workloadWriters, { body: { labels: [label] } }),
    row("POST ~/pairing_keys/revoke", inTheirScopes, { body: {} }),
    row("GET ~/analysis/rollout", filtered(everyRole))
  ]
}
