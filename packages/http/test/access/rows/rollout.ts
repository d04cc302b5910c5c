import { hostOf, pairHost } from "../../../../../test-support/agents.js"
import { everyRole, filtered, inScope, only, row, workloadWriters } from "../table.js"

export default async ({ api, fill, label }) => {
  const { href } = await pairHost(api, hostOf("inside-and-on-trial", "10.0.0.44"), { labels: [label] })
  const forced = { workloads: [{ href }], force: true }
  await api.send("POST", fill("~/enforcement"), { ...forced, mode: "selective", revert_after_seconds: 86_400 })
  await api.send("POST", fill("~/pairing_keys"), { labels: [label] })

  const inTheirScopes = only(...workloadWriters.roles)
  return [
    row("POST ~/enforcement", workloadWriters, { body: { ...forced, mode: "full" } }),
    row("POST ~/enforcement/confirm", workloadWriters, { body: forced }),
    row("POST ~/enforcement/status", inScope(everyRole), { body: { workloads: [{ href }] } }),
    row("POST ~/pairing_keys", workloadWriters, { body: { labels: [label] } }),
    row("POST ~/pairing_keys/revoke", inTheirScopes, { body: {} }),
    row("GET ~/analysis/rollout", filtered(everyRole))
  ]
}
