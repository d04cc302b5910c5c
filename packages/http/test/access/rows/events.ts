import { admins, everyRole, globals, reads, row, writes } from "../table.js"

// It selects nothing, so nothing is ever sent.
const destination = {
  type: "local_syslog",
  description: "",
  pce_scope: [],
  audit_event_logger: { configuration_event_included: false, system_event_included: false, min_severity: "error" },
  traffic_event_logger: {
    traffic_flow_allowed_event_included: false,
    traffic_flow_potentially_blocked_event_included: false,
    traffic_flow_blocked_event_included: false
  },
  node_status_logger: { node_status_included: false }
}

export default async ({ api, add, use }) => {
  await add("~/settings/syslog/destinations", destination)
  use((await api.read("/orgs/1/events?max_results=1"))[0])

  return [
    row("GET ~/events", globals, { query: "max_results=1" }),
    row("GET ~/events/:id", globals),
    row("GET ~/settings/events", globals),
    row("PUT ~/settings/events", admins, { body: { format: "CEF" } }),
    ...reads("~/settings/syslog/destinations", globals),
    ...writes("~/settings/syslog/destinations", admins, destination),
    row("GET /health", everyRole, { stranger: 200 }),
    row("GET ~/health", everyRole),
    row("GET /metrics", globals)
  ]
}
