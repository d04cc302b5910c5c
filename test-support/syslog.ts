/** The body of a destination that takes everything, with `remote` laid over a plain TCP collector's address. */
export const destination = (remote: object = {}, fields: object = {}) => ({
  type: "remote_syslog",
  pce_scope: ["pce.example.com"],
  description: "A collector",
  audit_event_logger: {
    configuration_event_included: true,
    system_event_included: true,
    min_severity: "informational"
  },
  traffic_event_logger: {
    traffic_flow_allowed_event_included: true,
    traffic_flow_potentially_blocked_event_included: true,
    traffic_flow_blocked_event_included: true
  },
  node_status_logger: { node_status_included: true },
  remote_syslog: { address: "127.0.0.1", port: 514, protocol: 6, tls_enabled: false, tls_verify_cert: true, ...remote },
  ...fields
})

export const destinations = "/orgs/1/settings/syslog/destinations"

/** It selects nothing, so nothing is ever sent. */
export const silentDestination = {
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
