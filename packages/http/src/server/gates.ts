/**
 * Refuses a caller who may not use a route before its body is read.
 *
 * Core decides what a caller may do, but it is asked only once it has the input. So each route that takes a body names
 * here a permission without which core refuses every call. It may still refuse one that passes, as for its scope.
 */
import { firstOrg, type OrgId } from "@firebreak/core"
import { derived, type Permission, requirePermission } from "@firebreak/core/internal"
import { Effect } from "effect"
import type { Handled } from "../operations/Group.js"
import { type Operation, org, policy } from "../operations/Operation.js"

/** Null is for routes about the caller's own account or host, which need no role. */
const permissions: Readonly<Record<string, Permission | null>> = {
  "/agent": null,
  "/login": null,
  "/login_users": null,
  "/session": null,
  "/users": ["users", "write"],
  "/users/:id": null,
  "/users/:id/local_profile": ["users", "write"],
  "/users/:id/local_profile/password": null,
  "/users/:user/api_keys": null,
  "/authentication_settings": ["authentication", "write"],
  [`${org}/service_accounts`]: ["access", "write"],
  [`${org}/auth_security_principals`]: ["access", "write"],
  [`${org}/permissions`]: ["access", "write"],
  [`${org}/access_restrictions`]: ["access", "write"],

  [`${org}/labels`]: ["objects", "write"],
  [`${org}/label_dimensions`]: ["objects", "write"],
  [`${org}/security_principals`]: ["objects", "write"],
  [`${org}/vulnerabilities`]: ["objects", "write"],
  [`${org}/vulnerability_reports`]: ["objects", "write"],
  [`${org}/workloads`]: ["workloads", "write"],
  [`${org}/vens`]: ["workloads", "write"],
  [`${org}/agents`]: ["workloads", "write"],
  [`${org}/pairing_profiles`]: ["pairing", "write"],
  [`${org}/pairing_keys`]: ["pairing", "write"],
  [`${org}/pairing_authorities`]: ["pairing_authorities", "write"],
  [`${org}/enforcement`]: ["workloads", "write"],
  [`${org}/enforcement/status`]: ["workloads", "read"],
  [`${org}/container_clusters`]: ["containers", "write"],
  [`${org}/quarantine`]: ["quarantine", "write"],
  [`${org}/quarantine/status`]: ["quarantine", "read"],

  [`${policy}/services`]: ["objects", "write"],
  [`${policy}/ip_lists`]: ["objects", "write"],
  [`${policy}/label_groups`]: ["objects", "write"],
  [`${policy}/rule_sets`]: ["rule_sets", "write"],
  [`${policy}/enforcement_boundaries`]: ["firewall", "write"],
  [`${policy}/secure_connect_gateways`]: ["firewall", "write"],
  [`${policy}/firewall_settings`]: ["firewall", "write"],
  [`${policy}/virtual_services`]: ["virtual_services", "write"],
  [`${org}/service_bindings`]: ["virtual_services", "write"],
  [`${policy}/virtual_servers`]: ["virtual_servers", "write"],
  [`${org}/discovered_virtual_servers`]: ["virtual_servers", "write"],
  [`${org}/sec_policy`]: ["policy", "provision"],
  [`${org}/sec_policy/delete`]: ["policy", "write"],
  [`${org}/sec_policy/impact`]: ["policy", "read"],
  [`${policy}/restore`]: ["policy_restore", "write"],
  [`${policy}/dependencies`]: ["policy", "read"],
  [`${policy}/names`]: ["objects", "read"],
  [`${policy}/rule_search`]: ["policy", "read"],
  [`${policy}/rule_coverage`]: ["policy", "read"],

  [`${org}/changes/provision`]: ["policy", "provision"],
  [`${org}/changes/rollback`]: ["policy_restore", "write"],
  [`${org}/policy_files`]: ["policy", "read"],
  [`${org}/policy_files/apply`]: ["policy", "provision"],
  [`${org}/analysis/preview`]: ["policy", "read"],
  [`${org}/analysis/map`]: ["policy", "read"],
  [`${org}/analysis/suggestions`]: ["policy", "read"],
  [`${org}/analysis/suggestions/apply`]: ["rule_sets", "write"],
  [`${org}/analysis/assertions`]: ["assertions", "write"],
  [`${org}/analysis/acceptances`]: ["rule_sets", "write"],
  [`${org}/agents/bulk_traffic_flows`]: ["flow_upload", "write"],
  [`${org}/traffic_flows`]: ["traffic", "read"],
  [`${org}/traffic_flows/imports`]: ["flow_upload", "write"],
  [`${org}/traffic_flows_async_queries`]: ["traffic", "read"],
  [`${org}/reports`]: ["reports", "read"],
  [`${org}/settings`]: ["settings", "write"],
  [`${org}/settings/traffic_collector`]: ["traffic_collector", "write"],
  [`${org}/settings/events`]: ["event_settings", "write"],
  [`${org}/settings/syslog`]: ["event_settings", "write"]
}

/** The entry of the path itself, or else of the nearest path above it. */
const permissionAt = (path: string): Permission | null => {
  const own = permissions[path]
  if (own !== undefined) return own
  if (path === "") throw new Error("A route that takes a body needs a permission in gates.ts")
  return permissionAt(path.slice(0, path.lastIndexOf("/")))
}

const gateOf = derived(({ path }: Operation) => ({ permission: permissionAt(path) }))

export const checkGate = (operation: Operation, orgId: OrgId): Handled<void> => {
  const { permission } = gateOf(operation)
  if (permission === null) return Effect.void
  // How users log in is set for the whole server, by the owners of its first org.
  return requirePermission(permission[0] === "authentication" ? firstOrg : orgId, permission)
}
