// Generated from the API by `npm run client-types`. Do not edit.

import type { Route } from "./Route.js"

export const routes: Readonly<Record<string, Readonly<Record<string, Route>>>> = {
  labels: {
    list: ["GET", "/api/v2/orgs/:org/labels", "paged"],
    get: ["GET", "/api/v2/orgs/:org/labels/:id"],
    create: ["POST", "/api/v2/orgs/:org/labels"],
    update: ["PUT", "/api/v2/orgs/:org/labels/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/labels/:id"]
  },
  labelDimensions: {
    list: ["GET", "/api/v2/orgs/:org/label_dimensions", "paged"],
    get: ["GET", "/api/v2/orgs/:org/label_dimensions/:id"],
    create: ["POST", "/api/v2/orgs/:org/label_dimensions"],
    update: ["PUT", "/api/v2/orgs/:org/label_dimensions/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/label_dimensions/:id"]
  },
  workloads: {
    list: ["GET", "/api/v2/orgs/:org/workloads", "paged"],
    get: ["GET", "/api/v2/orgs/:org/workloads/:id"],
    create: ["POST", "/api/v2/orgs/:org/workloads"],
    update: ["PUT", "/api/v2/orgs/:org/workloads/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/workloads/:id"],
    bulkCreate: ["PUT", "/api/v2/orgs/:org/workloads/bulk_create"],
    bulkUpdate: ["PUT", "/api/v2/orgs/:org/workloads/bulk_update"],
    bulkDelete: ["PUT", "/api/v2/orgs/:org/workloads/bulk_delete"],
    setLabels: ["PUT", "/api/v2/orgs/:org/workloads/set_labels"],
    removeLabels: ["PUT", "/api/v2/orgs/:org/workloads/remove_labels"]
  },
  workloadInterfaces: {
    list: ["GET", "/api/v2/orgs/:org/workloads/:id/interfaces"],
    get: ["GET", "/api/v2/orgs/:org/workloads/:id/interfaces/:name"],
    create: ["POST", "/api/v2/orgs/:org/workloads/:id/interfaces"],
    delete: ["DELETE", "/api/v2/orgs/:org/workloads/:id/interfaces/:name"]
  },
  securityPrincipals: {
    list: ["GET", "/api/v2/orgs/:org/security_principals", "paged"],
    get: ["GET", "/api/v2/orgs/:org/security_principals/:id"],
    create: ["POST", "/api/v2/orgs/:org/security_principals"],
    update: ["PUT", "/api/v2/orgs/:org/security_principals/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/security_principals/:id"],
    bulkCreate: ["PUT", "/api/v2/orgs/:org/security_principals/bulk_create"]
  },
  services: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/services", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/services/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/services"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/services/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/services/:id"]
  },
  ipLists: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/ip_lists", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/ip_lists/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/ip_lists"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/ip_lists/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/ip_lists/:id"]
  },
  labelGroups: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/label_groups", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/label_groups/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/label_groups"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/label_groups/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/label_groups/:id"],
    memberOf: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/label_groups/:id/member_of"],
    allLabels: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/label_groups/:id/all_labels"]
  },
  ruleSets: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:id"]
  },
  secRules: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/sec_rules"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/sec_rules/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/sec_rules"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/sec_rules/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/sec_rules/:id"]
  },
  denyRules: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/deny_rules"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/deny_rules/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/deny_rules"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/deny_rules/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/deny_rules/:id"]
  },
  ipTablesRules: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/ip_tables_rules"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/ip_tables_rules/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/ip_tables_rules"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/ip_tables_rules/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/rule_sets/:ruleSet/ip_tables_rules/:id"]
  },
  enforcementBoundaries: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/enforcement_boundaries", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/enforcement_boundaries/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/enforcement_boundaries"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/enforcement_boundaries/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/enforcement_boundaries/:id"]
  },
  virtualServices: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_services", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_services/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_services"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_services/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_services/:id"],
    bulkCreate: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_services/bulk_create"],
    bulkUpdate: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_services/bulk_update"]
  },
  serviceBindings: {
    list: ["GET", "/api/v2/orgs/:org/service_bindings", "paged"],
    get: ["GET", "/api/v2/orgs/:org/service_bindings/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/service_bindings/:id"],
    create: ["POST", "/api/v2/orgs/:org/service_bindings"]
  },
  virtualServers: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_servers", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_servers/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_servers"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_servers/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/virtual_servers/:id"]
  },
  discoveredVirtualServers: {
    list: ["GET", "/api/v2/orgs/:org/discovered_virtual_servers", "paged"],
    get: ["GET", "/api/v2/orgs/:org/discovered_virtual_servers/:id"],
    create: ["POST", "/api/v2/orgs/:org/discovered_virtual_servers"],
    delete: ["DELETE", "/api/v2/orgs/:org/discovered_virtual_servers/:id"]
  },
  secureConnectGateways: {
    list: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/secure_connect_gateways", "paged"],
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/secure_connect_gateways/:id"],
    create: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/secure_connect_gateways"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/secure_connect_gateways/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/sec_policy/:pversion/secure_connect_gateways/:id"]
  },
  secureConnect: {
    authority: ["GET", "/api/v2/orgs/:org/secure_connect_authority"],
    issueCertificate: ["POST", "/agent/v1/certificate"]
  },
  firewallSettings: {
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/firewall_settings"],
    update: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/firewall_settings"],
    getById: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/firewall_settings/:id"],
    updateById: ["PUT", "/api/v2/orgs/:org/sec_policy/:pversion/firewall_settings/:id"]
  },
  references: {
    names: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/names"],
    uses: ["GET", "/api/v2/orgs/:org/uses"]
  },
  provisioning: {
    provision: ["POST", "/api/v2/orgs/:org/sec_policy"],
    versions: ["GET", "/api/v2/orgs/:org/sec_policy"],
    version: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion"],
    pending: ["GET", "/api/v2/orgs/:org/sec_policy/pending"],
    revertAll: ["DELETE", "/api/v2/orgs/:org/sec_policy/pending"],
    revert: ["PUT", "/api/v2/orgs/:org/sec_policy/delete"],
    dependencies: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/dependencies"],
    impact: ["POST", "/api/v2/orgs/:org/sec_policy/impact"],
    modifiedObjects: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/modified_objects"],
    restore: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/restore"]
  },
  changes: {
    diff: ["GET", "/api/v2/orgs/:org/changes/diff"],
    provision: ["POST", "/api/v2/orgs/:org/changes/provision"],
    rollback: ["POST", "/api/v2/orgs/:org/changes/rollback"]
  },
  policyFiles: {
    export: ["GET", "/api/v2/orgs/:org/policy_files/export"],
    plan: ["POST", "/api/v2/orgs/:org/policy_files/plan"],
    apply: ["POST", "/api/v2/orgs/:org/policy_files/apply"],
    test: ["POST", "/api/v2/orgs/:org/policy_files/test"]
  },
  decisions: {
    allow: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/allow"],
    policyCheck: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/policy_check"],
    explain: ["GET", "/api/v2/orgs/:org/analysis/explain"]
  },
  policyView: {
    get: ["GET", "/api/v2/orgs/:org/sec_policy/:pversion/policy_view"]
  },
  ruleSearch: {
    search: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/rule_search"],
    coverage: ["POST", "/api/v2/orgs/:org/sec_policy/:pversion/rule_coverage"]
  },
  analysis: {
    preview: ["POST", "/api/v2/orgs/:org/analysis/preview"],
    blastRadius: ["GET", "/api/v2/orgs/:org/analysis/blast_radius"]
  },
  assertions: {
    list: ["GET", "/api/v2/orgs/:org/analysis/assertions", "paged"],
    get: ["GET", "/api/v2/orgs/:org/analysis/assertions/:id"],
    create: ["POST", "/api/v2/orgs/:org/analysis/assertions"],
    update: ["PUT", "/api/v2/orgs/:org/analysis/assertions/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/analysis/assertions/:id"],
    check: ["GET", "/api/v2/orgs/:org/analysis/assertions/:id/check"]
  },
  acceptances: {
    list: ["GET", "/api/v2/orgs/:org/analysis/acceptances", "paged"],
    get: ["GET", "/api/v2/orgs/:org/analysis/acceptances/:id"],
    create: ["POST", "/api/v2/orgs/:org/analysis/acceptances"],
    update: ["PUT", "/api/v2/orgs/:org/analysis/acceptances/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/analysis/acceptances/:id"]
  },
  trafficMap: {
    draw: ["POST", "/api/v2/orgs/:org/analysis/map"],
    flowsOfLink: ["POST", "/api/v2/orgs/:org/analysis/map/flows"]
  },
  suggestions: {
    suggest: ["POST", "/api/v2/orgs/:org/analysis/suggestions"],
    apply: ["POST", "/api/v2/orgs/:org/analysis/suggestions/apply"]
  },
  login: {
    authenticate: ["POST", "/api/v2/login_users/authenticate"],
    login: ["GET", "/api/v2/users/login"],
    logout: ["PUT", "/api/v2/users/:id/logout"],
    changePassword: ["PUT", "/api/v2/login_users/:user/password"],
    acceptInvitation: ["POST", "/api/v2/login_users/accept_invitation"]
  },
  session: {
    open: ["POST", "/api/v2/session"],
    get: ["GET", "/api/v2/session"],
    close: ["DELETE", "/api/v2/session"]
  },
  users: {
    list: ["GET", "/api/v2/users"],
    get: ["GET", "/api/v2/users/:id"],
    orgs: ["GET", "/api/v2/users/:id/orgs"],
    create: ["POST", "/api/v2/users"],
    update: ["PUT", "/api/v2/users/:id"],
    delete: ["DELETE", "/api/v2/users/:id"],
    makeLocal: ["POST", "/api/v2/users/:id/local_profile"],
    makeExternal: ["DELETE", "/api/v2/users/:id/local_profile"],
    reinvite: ["PUT", "/api/v2/users/:id/local_profile/reinvite"],
    changePassword: ["PUT", "/api/v2/users/:id/local_profile/password"]
  },
  apiKeys: {
    list: ["GET", "/api/v2/users/:user/api_keys"],
    get: ["GET", "/api/v2/users/:user/api_keys/:id"],
    create: ["POST", "/api/v2/users/:user/api_keys"],
    update: ["PUT", "/api/v2/users/:user/api_keys/:id"],
    delete: ["DELETE", "/api/v2/users/:user/api_keys/:id"],
    listInOrg: ["GET", "/api/v2/orgs/:org/api_keys"],
    deleteInOrg: ["DELETE", "/api/v2/orgs/:org/api_keys/:id"]
  },
  serviceAccounts: {
    list: ["GET", "/api/v2/orgs/:org/service_accounts", "paged"],
    get: ["GET", "/api/v2/orgs/:org/service_accounts/:id"],
    create: ["POST", "/api/v2/orgs/:org/service_accounts"],
    update: ["PUT", "/api/v2/orgs/:org/service_accounts/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/service_accounts/:id"],
    createKey: ["POST", "/api/v2/orgs/:org/service_accounts/:id/api_keys"],
    deleteKey: ["DELETE", "/api/v2/orgs/:org/service_accounts/:id/api_keys/:key"]
  },
  roles: {
    list: ["GET", "/api/v2/orgs/:org/roles"],
    get: ["GET", "/api/v2/orgs/:org/roles/:id"]
  },
  authSecurityPrincipals: {
    list: ["GET", "/api/v2/orgs/:org/auth_security_principals", "paged"],
    get: ["GET", "/api/v2/orgs/:org/auth_security_principals/:id"],
    create: ["POST", "/api/v2/orgs/:org/auth_security_principals"],
    update: ["PUT", "/api/v2/orgs/:org/auth_security_principals/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/auth_security_principals/:id"]
  },
  permissions: {
    list: ["GET", "/api/v2/orgs/:org/permissions", "paged"],
    get: ["GET", "/api/v2/orgs/:org/permissions/:id"],
    create: ["POST", "/api/v2/orgs/:org/permissions"],
    update: ["PUT", "/api/v2/orgs/:org/permissions/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/permissions/:id"]
  },
  accessRestrictions: {
    list: ["GET", "/api/v2/orgs/:org/access_restrictions", "paged"],
    get: ["GET", "/api/v2/orgs/:org/access_restrictions/:id"],
    create: ["POST", "/api/v2/orgs/:org/access_restrictions"],
    update: ["PUT", "/api/v2/orgs/:org/access_restrictions/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/access_restrictions/:id"]
  },
  passwordPolicy: {
    get: ["GET", "/api/v2/authentication_settings/password_policy"],
    update: ["PUT", "/api/v2/authentication_settings/password_policy"]
  },
  authenticationSettings: {
    get: ["GET", "/api/v2/authentication_settings"],
    update: ["PUT", "/api/v2/authentication_settings"]
  },
  ldapConfigs: {
    list: ["GET", "/api/v2/authentication_settings/ldap_configs", "paged"],
    get: ["GET", "/api/v2/authentication_settings/ldap_configs/:id"],
    create: ["POST", "/api/v2/authentication_settings/ldap_configs"],
    update: ["PUT", "/api/v2/authentication_settings/ldap_configs/:id"],
    delete: ["DELETE", "/api/v2/authentication_settings/ldap_configs/:id"],
    verifyConnection: ["POST", "/api/v2/authentication_settings/ldap_configs/:id/verify_connection"]
  },
  radiusConfigs: {
    list: ["GET", "/api/v2/authentication_settings/radius_configs", "paged"],
    get: ["GET", "/api/v2/authentication_settings/radius_configs/:id"],
    create: ["POST", "/api/v2/authentication_settings/radius_configs"],
    update: ["PUT", "/api/v2/authentication_settings/radius_configs/:id"],
    delete: ["DELETE", "/api/v2/authentication_settings/radius_configs/:id"],
    verifyConnection: ["POST", "/api/v2/authentication_settings/radius_configs/:id/verify_connection"]
  },
  samlConfigs: {
    list: ["GET", "/api/v2/authentication_settings/saml_configs"],
    get: ["GET", "/api/v2/authentication_settings/saml_configs/:id"],
    update: ["PUT", "/api/v2/authentication_settings/saml_configs/:id"],
    renewSigningCertificate: ["POST", "/api/v2/authentication_settings/saml_configs/:id/pce_signing_cert"]
  },
  saml: {
    start: ["GET", "/login"],
    metadata: ["GET", "/login/metadata"],
    finish: ["POST", "/login/acs/:id", "text"],
    logout: ["POST", "/login/logout"],
    receiveLogoutRedirect: ["GET", "/login/logout/:id"],
    receiveLogoutPost: ["POST", "/login/logout/:id", "text"]
  },
  pairingProfiles: {
    list: ["GET", "/api/v2/orgs/:org/pairing_profiles", "paged"],
    get: ["GET", "/api/v2/orgs/:org/pairing_profiles/:id"],
    create: ["POST", "/api/v2/orgs/:org/pairing_profiles"],
    update: ["PUT", "/api/v2/orgs/:org/pairing_profiles/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/pairing_profiles/:id"],
    createKey: ["POST", "/api/v2/orgs/:org/pairing_profiles/:id/pairing_key"],
    revokeKeys: ["DELETE", "/api/v2/orgs/:org/pairing_profiles/:id/pairing_keys"]
  },
  pairingAuthorities: {
    list: ["GET", "/api/v2/orgs/:org/pairing_authorities", "paged"],
    get: ["GET", "/api/v2/orgs/:org/pairing_authorities/:id"],
    create: ["POST", "/api/v2/orgs/:org/pairing_authorities"],
    update: ["PUT", "/api/v2/orgs/:org/pairing_authorities/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/pairing_authorities/:id"]
  },
  agentProtocol: {
    pair: ["POST", "/agent/v1/pair"],
    heartbeat: ["POST", "/agent/v1/heartbeat"],
    policy: ["GET", "/agent/v1/policy"],
    offer: ["GET", "/agent/v1/offer"],
    status: ["POST", "/agent/v1/status"]
  },
  agentAuthority: {
    reportTrust: ["POST", "/agent/v1/authority"]
  },
  vens: {
    list: ["GET", "/api/v2/orgs/:org/vens"],
    get: ["GET", "/api/v2/orgs/:org/vens/:id"],
    update: ["PUT", "/api/v2/orgs/:org/vens/:id"],
    updateMany: ["PUT", "/api/v2/orgs/:org/vens/update"],
    unpair: ["PUT", "/api/v2/orgs/:org/vens/unpair"],
    upgrade: ["PUT", "/api/v2/orgs/:org/vens/upgrade"],
    autocomplete: ["GET", "/api/v2/orgs/:org/vens/autocomplete"],
    facets: ["GET", "/api/v2/orgs/:org/vens/facets"],
    compatibility: ["GET", "/api/v2/orgs/:org/vens/:id/compatibility_report"]
  },
  agents: {
    get: ["GET", "/api/v2/orgs/:org/agents/:id"],
    update: ["PUT", "/api/v2/orgs/:org/agents/:id/update"],
    compatibility: ["GET", "/api/v2/orgs/:org/agents/:id/compatibility_report"]
  },
  managedWorkloads: {
    unpair: ["PUT", "/api/v2/orgs/:org/workloads/unpair"],
    applyPolicy: ["POST", "/api/v2/orgs/:org/workloads/apply_policy"],
    hastenFlowReports: ["POST", "/api/v2/orgs/:org/workloads/set_flow_reporting_frequency"],
    upgrade: ["POST", "/api/v2/orgs/:org/workloads/:id/upgrade"]
  },
  quarantine: {
    list: ["GET", "/api/v2/orgs/:org/quarantine"],
    quarantine: ["POST", "/api/v2/orgs/:org/quarantine"],
    release: ["POST", "/api/v2/orgs/:org/quarantine/release"],
    status: ["POST", "/api/v2/orgs/:org/quarantine/status"],
    getSettings: ["GET", "/api/v2/orgs/:org/quarantine/settings"],
    updateSettings: ["PUT", "/api/v2/orgs/:org/quarantine/settings"]
  },
  enforcement: {
    enforce: ["POST", "/api/v2/orgs/:org/enforcement"],
    confirm: ["POST", "/api/v2/orgs/:org/enforcement/confirm"],
    status: ["POST", "/api/v2/orgs/:org/enforcement/status"]
  },
  pairingKeys: {
    create: ["POST", "/api/v2/orgs/:org/pairing_keys"],
    revoke: ["POST", "/api/v2/orgs/:org/pairing_keys/revoke"]
  },
  rollout: {
    report: ["GET", "/api/v2/orgs/:org/analysis/rollout"]
  },
  workloadSheets: {
    import: ["POST", "/api/v2/orgs/:org/workloads/import"],
    export: ["GET", "/api/v2/orgs/:org/workloads/export"]
  },
  containerClusters: {
    list: ["GET", "/api/v2/orgs/:org/container_clusters", "paged"],
    get: ["GET", "/api/v2/orgs/:org/container_clusters/:id"],
    create: ["POST", "/api/v2/orgs/:org/container_clusters"],
    update: ["PUT", "/api/v2/orgs/:org/container_clusters/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/container_clusters/:id"],
    replaceToken: ["POST", "/api/v2/orgs/:org/container_clusters/:id/token"],
    serviceBackends: ["GET", "/api/v2/orgs/:org/container_clusters/:id/service_backends"]
  },
  containerWorkloadProfiles: {
    list: ["GET", "/api/v2/orgs/:org/container_clusters/:cluster/container_workload_profiles", "paged"],
    get: ["GET", "/api/v2/orgs/:org/container_clusters/:cluster/container_workload_profiles/:id"],
    create: ["POST", "/api/v2/orgs/:org/container_clusters/:cluster/container_workload_profiles"],
    update: ["PUT", "/api/v2/orgs/:org/container_clusters/:cluster/container_workload_profiles/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/container_clusters/:cluster/container_workload_profiles/:id"],
    updateMany: ["PUT", "/api/v2/orgs/:org/container_clusters/:cluster/container_workload_profiles/update"]
  },
  containerWorkloads: {
    list: ["GET", "/api/v2/orgs/:org/container_workloads"],
    get: ["GET", "/api/v2/orgs/:org/container_workloads/:id"]
  },
  clusterProtocol: {
    report: ["PUT", "/agent/v1/cluster"]
  },
  traffic: {
    report: ["POST", "/agent/v1/flows"],
    upload: ["POST", "/api/v2/orgs/:org/agents/bulk_traffic_flows", "text"],
    search: ["POST", "/api/v2/orgs/:org/traffic_flows/traffic_analysis_queries"],
    metrics: ["GET", "/api/v2/orgs/:org/traffic_flows/database_metrics"]
  },
  trafficQueries: {
    list: ["GET", "/api/v2/orgs/:org/traffic_flows/async_queries"],
    create: ["POST", "/api/v2/orgs/:org/traffic_flows/async_queries"],
    get: ["GET", "/api/v2/orgs/:org/traffic_flows/async_queries/:id"],
    cancel: ["PUT", "/api/v2/orgs/:org/traffic_flows/async_queries/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/traffic_flows/async_queries/:id"],
    download: ["GET", "/api/v2/orgs/:org/traffic_flows/async_queries/:id/download"],
    updateRules: ["PUT", "/api/v2/orgs/:org/traffic_flows/async_queries/:id/update_rules"]
  },
  trafficQueriesWithUnderscore: {
    list: ["GET", "/api/v2/orgs/:org/traffic_flows_async_queries"],
    create: ["POST", "/api/v2/orgs/:org/traffic_flows_async_queries"],
    get: ["GET", "/api/v2/orgs/:org/traffic_flows_async_queries/:id"],
    cancel: ["PUT", "/api/v2/orgs/:org/traffic_flows_async_queries/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/traffic_flows_async_queries/:id"],
    download: ["GET", "/api/v2/orgs/:org/traffic_flows_async_queries/:id/download"],
    updateRules: ["PUT", "/api/v2/orgs/:org/traffic_flows_async_queries/:id/update_rules"]
  },
  flowImports: {
    list: ["GET", "/api/v2/orgs/:org/traffic_flows/imports"],
    files: ["GET", "/api/v2/orgs/:org/traffic_flows/imports/files"],
    handovers: ["GET", "/api/v2/orgs/:org/traffic_flows/imports/handovers"],
    addresses: ["POST", "/api/v2/orgs/:org/traffic_flows/imports/addresses"],
    start: ["POST", "/api/v2/orgs/:org/traffic_flows/imports"],
    importFiles: ["POST", "/api/v2/orgs/:org/traffic_flows/imports/logs"],
    get: ["GET", "/api/v2/orgs/:org/traffic_flows/imports/:id"],
    addBatch: ["POST", "/api/v2/orgs/:org/traffic_flows/imports/:id/batches"],
    undo: ["DELETE", "/api/v2/orgs/:org/traffic_flows/imports/:id"]
  },
  trafficCollector: {
    list: ["GET", "/api/v2/orgs/:org/settings/traffic_collector", "paged"],
    get: ["GET", "/api/v2/orgs/:org/settings/traffic_collector/:id"],
    create: ["POST", "/api/v2/orgs/:org/settings/traffic_collector"],
    update: ["PUT", "/api/v2/orgs/:org/settings/traffic_collector/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/settings/traffic_collector/:id"]
  },
  jobs: {
    list: ["GET", "/api/v2/orgs/:org/jobs"],
    get: ["GET", "/api/v2/orgs/:org/jobs/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/jobs/:id"],
    download: ["GET", "/api/v2/orgs/:org/datafiles/:id"],
    downloadAs: ["GET", "/api/v2/orgs/:org/datafiles/:id/:filename"]
  },
  events: {
    list: ["GET", "/api/v2/orgs/:org/events"],
    get: ["GET", "/api/v2/orgs/:org/events/:id"],
    getSettings: ["GET", "/api/v2/orgs/:org/settings/events"],
    updateSettings: ["PUT", "/api/v2/orgs/:org/settings/events"]
  },
  syslogDestinations: {
    list: ["GET", "/api/v2/orgs/:org/settings/syslog/destinations", "paged"],
    get: ["GET", "/api/v2/orgs/:org/settings/syslog/destinations/:id"],
    create: ["POST", "/api/v2/orgs/:org/settings/syslog/destinations"],
    update: ["PUT", "/api/v2/orgs/:org/settings/syslog/destinations/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/settings/syslog/destinations/:id"]
  },
  metrics: {
    get: ["GET", "/metrics"]
  },
  orgSettings: {
    get: ["GET", "/api/v2/orgs/:org/settings"],
    update: ["PUT", "/api/v2/orgs/:org/settings"]
  },
  ransomware: {
    summary: ["GET", "/api/v2/orgs/:org/reports/risk_summary"],
    timeSeries: ["POST", "/api/v2/orgs/:org/reports/time_series_statistics"],
    ransomwareTimeSeries: ["POST", "/api/v2/orgs/:org/reports/risk_summary/ransomware_timeseries_statistics"],
    details: ["GET", "/api/v2/orgs/:org/workloads/:id/risk_details"]
  },
  appGroups: {
    riskSummary: ["GET", "/api/v2/orgs/:org/app_groups/risk_summary"],
    riskDetails: ["GET", "/api/v2/orgs/:org/app_groups/:id/risk_details"]
  },
  vulnerabilities: {
    list: ["GET", "/api/v2/orgs/:org/vulnerabilities", "paged"],
    get: ["GET", "/api/v2/orgs/:org/vulnerabilities/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/vulnerabilities/:id"],
    putAll: ["POST", "/api/v2/orgs/:org/vulnerabilities"],
    put: ["PUT", "/api/v2/orgs/:org/vulnerabilities/:id"]
  },
  vulnerabilityReports: {
    list: ["GET", "/api/v2/orgs/:org/vulnerability_reports", "paged"],
    get: ["GET", "/api/v2/orgs/:org/vulnerability_reports/:id"],
    delete: ["DELETE", "/api/v2/orgs/:org/vulnerability_reports/:id"],
    put: ["PUT", "/api/v2/orgs/:org/vulnerability_reports/:id"]
  },
  settings: {
    getWorkloads: ["GET", "/api/v2/orgs/:org/settings/workloads"],
    updateWorkloads: ["PUT", "/api/v2/orgs/:org/settings/workloads"]
  },
  health: {
    get: ["GET", "/api/v2/health"],
    getInOrg: ["GET", "/api/v2/orgs/:org/health"]
  },
  system: {
    noop: ["GET", "/api/v2/noop"],
    nodeAvailable: ["GET", "/api/v2/node_available"],
    leader: ["GET", "/api/v2/supercluster/leader"],
    productVersion: ["GET", "/api/v2/product_version"],
    networks: ["GET", "/api/v2/orgs/:org/networks"]
  }
}
