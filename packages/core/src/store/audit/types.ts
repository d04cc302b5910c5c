/**
 * Every type of event. The engine can raise no other, and a program that names another does not compile.
 * The log may still hold one that only an earlier release raised.
 */

const of = <const Resource extends string, const Verb extends string>(
  resource: Resource,
  ...verbs: ReadonlyArray<Verb>
): Array<`${Resource}.${Verb}`> => verbs.map((verb) => `${resource}.${verb}` as const)

const edits = ["create", "update", "delete"] as const

/** A type is `<resource>.<verb>`, with a plural resource for a call on many. */
export const eventTypes = [
  // Orgs and the inventory.
  ...of("org", "create", "update"),
  ...of("label", ...edits),
  ...of("label_dimension", ...edits),
  ...of("security_principal", ...edits),
  ...of("security_principals", "bulk_create"),
  ...of("workload", ...edits, "enforce", "confirm_mode", "revert_mode", "quarantine", "release"),
  ...of("workload_interface", "create", "delete"),
  ...of("workload_settings", "update"),
  ...of("workloads", "bulk_create", "bulk_update", "bulk_delete", "import", "set_labels", "remove_labels"),
  ...of("workloads", "unpair", "apply_policy", "set_flow_reporting_frequency"),
  ...of("quarantine_settings", "update"),
  ...of("container_cluster", ...edits, "replace_token", "online", "offline", "address_conflict", "duplicate_nodes"),
  ...of("container_workload_profile", ...edits),

  // Agents.
  ...of("pairing_profile", ...edits, "create_pairing_key", "delete_all_pairing_keys"),
  ...of("pairing_key", "create"),
  ...of("pairing_keys", "delete"),
  ...of("pairing_authority", ...edits),
  ...of("agent", "activate", "deactivate", "update", "suspend", "unsuspend", "goodbye", "tampering"),
  ...of("agent", "address_added", "address_conflict", "credential_accepted", "credential_refused", "takeover_refused"),
  ...of("ven", "update"),
  ...of("vens", "update", "upgrade"),
  "server_suspended",
  "server_unsuspended",

  // Policy.
  ...of("service", ...edits),
  ...of("ip_list", ...edits),
  ...of("label_group", ...edits),
  ...of("rule_set", ...edits),
  ...of("sec_rule", ...edits),
  ...of("deny_rule", ...edits),
  ...of("ip_tables_rule", ...edits),
  ...of("enforcement_boundary", ...edits),
  ...of("virtual_service", ...edits),
  ...of("virtual_services", "bulk_create", "bulk_update"),
  ...of("service_binding", "create", "delete"),
  ...of("virtual_server", ...edits),
  ...of("discovered_virtual_server", "create", "delete"),
  ...of("secure_connect_gateway", ...edits),
  ...of("secure_connect_authority", "create"),
  ...of("firewall_settings", "update"),
  ...of("sec_policy", "create", "force"),
  ...of("sec_policy_pending", "delete"),
  ...of("policy_files", "apply"),

  // Traffic and analysis.
  ...of("agents", "bulk_traffic_flows"),
  ...of("flow_import", "create", "complete", "undo"),
  ...of("traffic_collector_setting", ...edits),
  ...of("job", "delete"),
  ...of("acceptance", ...edits),
  ...of("assertion", ...edits, "broken", "restored", "override"),
  ...of("suggestions", "apply"),
  ...of("vulnerability", ...edits),
  ...of("vulnerability_report", "update", "delete"),

  // Users and logins.
  ...of("user", ...edits, "invite", "accept_invitation", "reset_owner", "update_password", "use_expired_password"),
  ...of("user", "authenticate", "login", "logout"),
  ...of("user_local_profile", "create", "delete", "reinvite", "update_password"),
  ...of("api_key", ...edits),
  ...of("service_account", ...edits),
  ...of("auth_security_principal", ...edits),
  ...of("permission", ...edits),
  ...of("access_restriction", ...edits),
  ...of("password_policy", "update"),
  ...of("authentication_settings", "update"),
  ...of("ldap_config", ...edits, "verify_connection"),
  ...of("radius_config", ...edits, "verify_connection"),
  ...of("saml_config", "update"),
  ...of("request", "authentication_failed", "authorization_failed", "internal_server_error"),

  // The server.
  ...of("event_settings", "update"),
  ...of("syslog_destination", ...edits),
  ...of("health_thresholds", "update"),
  ...of("listen_only_mode", "enable", "disable"),
  ...of("certificate", "retire"),
  ...of("certificate_authority", "replace"),
  ...of("secret_key", "replace"),
  ...of("supercluster", "create", "join", "promote", "remove", "update_region"),
  ...of("system_task", "agent_missed_heartbeats_check", "agent_offline_check", "prune_old_log_events"),
  ...of("system_task", "agent_offline_check_held", "agent_offline_check_resumed")
] as const

/** One of `eventTypes`, such as `"workload.create"`. The `never` makes an editor show this name and not the whole list. */
export type EventType = (typeof eventTypes)[number] | never

const listed: ReadonlySet<string> = new Set(eventTypes)

export const isEventType = (text: string): text is EventType => listed.has(text)

/** For code that serves many kinds of record, and so cannot be held to the list by the compiler. */
export const eventTypeOf = (kind: string, verb: string): EventType => {
  const type = `${kind}.${verb}`
  if (isEventType(type)) return type
  throw new Error(`${type} is missing from eventTypes`)
}
