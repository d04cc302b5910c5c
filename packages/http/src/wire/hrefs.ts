import type { OrgId, Reference, Version } from "@firebreak/core"
import type { Id } from "@firebreak/core/internal"
import { Option } from "effect"

/** Where a request is. Every href in a response is written for this org and this version of the policy. */
export interface Place {
  readonly orgId: OrgId
  readonly version: Version
}

const org = "/orgs/:org"
const policy = `${org}/sec_policy/:pversion`

/** The path of each kind of record. `:id` takes any segment, `:number` an integer, and `:parent` the holder's id. */
const paths = {
  org: "/orgs/:number",
  network: `${org}/networks/:id`,
  workload_settings: `${org}/settings/workloads`,

  user: "/users/:number",
  host: "/host_users/:id",
  api_key: "/users/:parent/api_keys/:id",
  service_account: `${org}/service_accounts/:id`,
  role: `${org}/roles/:id`,
  auth_security_principal: `${org}/auth_security_principals/:id`,
  permission: `${org}/permissions/:id`,
  access_restriction: `${org}/access_restrictions/:number`,
  ldap_config: "/authentication_settings/ldap_configs/:id",
  saml_config: "/authentication_settings/saml_configs/:id",
  radius_config: "/authentication_settings/radius_configs/:id",

  label: `${org}/labels/:number`,
  label_dimension: `${org}/label_dimensions/:id`,
  security_principal: `${org}/security_principals/:id`,
  workload: `${org}/workloads/:id`,
  interface: `${org}/workloads/:parent/interfaces/:id`,
  ven: `${org}/vens/:id`,
  agent: `${org}/agents/:number`,
  pairing_profile: `${org}/pairing_profiles/:number`,
  pairing_authority: `${org}/pairing_authorities/:id`,
  container_cluster: `${org}/container_clusters/:id`,
  container_workload_profile: `${org}/container_clusters/:parent/container_workload_profiles/:id`,
  container_workload: `${org}/container_workloads/:id`,

  event: `${org}/events/:id`,
  event_settings: `${org}/settings/events`,
  org_settings: `${org}/settings`,
  syslog_destination: `${org}/settings/syslog/destinations/:id`,
  traffic_collector_setting: `${org}/settings/traffic_collector/:id`,
  job: `${org}/jobs/:id`,
  datafile: `${org}/datafiles/:id`,
  flow_import: `${org}/traffic_flows/imports/:number`,
  traffic_query: `${org}/traffic_flows/async_queries/:id`,
  app_group: `${org}/app_groups/:id`,
  vulnerability: `${org}/vulnerabilities/:id`,
  vulnerability_report: `${org}/vulnerability_reports/:id`,

  service: `${policy}/services/:number`,
  ip_list: `${policy}/ip_lists/:number`,
  label_group: `${policy}/label_groups/:id`,
  rule_set: `${policy}/rule_sets/:number`,
  sec_rule: `${policy}/rule_sets/:parent/sec_rules/:number`,
  deny_rule: `${policy}/rule_sets/:parent/deny_rules/:number`,
  ip_tables_rule: `${policy}/rule_sets/:parent/ip_tables_rules/:number`,
  secure_connect_gateway: `${policy}/secure_connect_gateways/:number`,
  enforcement_boundary: `${policy}/enforcement_boundaries/:number`,
  virtual_service: `${policy}/virtual_services/:id`,
  virtual_server: `${policy}/virtual_servers/:id`,
  firewall_settings: `${policy}/firewall_settings`,
  service_binding: `${org}/service_bindings/:id`,
  discovered_virtual_server: `${org}/discovered_virtual_servers/:id`,
  policy_version: `${org}/sec_policy/:number`,
  acceptance: `${org}/analysis/acceptances/:number`,
  assertion: `${org}/analysis/assertions/:number`
}

const patterns: Readonly<Record<string, string>> = {
  ":org": "(?<org>\\d+)",
  ":pversion": "(?:draft|active|\\d+)",
  ":parent": "[^/]+",
  ":id": "(?<id>[^/?]+)",
  ":number": "(?<number>[1-9]\\d{0,14})"
}

const routes = new Map(
  Object.entries(paths).map(([kind, path]) => {
    const pattern = path.replace(/:\w+/g, (name) => patterns[name] ?? name)
    // Some clients take only hrefs that end in an id, so they add one to a singleton's.
    const tail = /:(?:id|number)/.test(path) ? "" : "(?:/\\d+)?"
    return [kind, { parts: path.split(/(:\w+)/), pattern: new RegExp(`^(?:/api/v[12])?${pattern}${tail}/?$`) }]
  })
)

/** The href of a record. One of a kind that has no path of its own is named by its kind and id. */
export const hrefOf = (place: Place, { kind, id }: Reference, parent: Id | null = null): string => {
  const route = routes.get(kind)
  if (route === undefined) return `${kind} ${id}`
  let href = ""
  for (const part of route.parts) {
    if (part === ":org") href += place.orgId
    else if (part === ":pversion") href += place.version
    else if (part === ":parent") href += parent ?? "-"
    else if (part === ":number") href += id
    else href += part === ":id" ? encodeURIComponent(id) : part
  }
  return href
}

const unescaped = Option.liftThrowable(decodeURIComponent)

/** The id in an href of this kind and this org. The version in it means nothing, since an id holds in every version. */
export const idIn = (place: Place, kind: string, href: string): Id | undefined => {
  const match = routes.get(kind)?.pattern.exec(href)
  if (!match) return undefined
  const { org: orgId, id, number } = match.groups ?? {}
  if (orgId !== undefined && Number(orgId) !== place.orgId) return undefined
  return id === undefined ? Number(number ?? 1) : Option.getOrUndefined(unescaped(id))
}

/** The record that an href of any kind names in this org. */
export const referenceIn = (place: Place, href: string): Reference | undefined =>
  [...routes.keys()].flatMap((kind) => {
    const id = idIn(place, kind, href)
    return id === undefined ? [] : { kind, id }
  })[0]
