// Generated from the API by `npm run client-types`. Do not edit.

type Params<Name extends string> = { [N in Name]?: string | number }

/** The input and the reply of each operation, as they are on the wire. */
export interface ApiOperations {
  labels: {
    /** List labels */
    list: { params?: Params<"org">; query?: LabelsListQuery; reply: ReadonlyArray<LabelsListReply> }
    /** Create a label */
    create: { params?: Params<"org">; body: LabelsCreateBody; reply: LabelsListReply }
    /** Get a label */
    get: { params?: Params<"org" | "id">; query?: { usage?: boolean }; reply: LabelsListReply }
    /** Change a label */
    update: { params?: Params<"org" | "id">; body?: LabelsUpdateBody; reply: void }
    /** Delete a label */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  labelDimensions: {
    /** List label dimensions */
    list: { params?: Params<"org">; query?: LabelDimensionsListQuery; reply: ReadonlyArray<LabelDimensionsListReply> }
    /** Create a label dimension */
    create: { params?: Params<"org">; body: LabelDimensionsCreateBody; reply: LabelDimensionsListReply }
    /** Get a label dimension */
    get: { params?: Params<"org" | "id">; reply: LabelDimensionsListReply }
    /** Change a label dimension */
    update: { params?: Params<"org" | "id">; body?: LabelDimensionsUpdateBody; reply: void }
    /** Delete a label dimension */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  workloads: {
    /** List workloads */
    list: { params?: Params<"org">; query?: WorkloadsListQuery; reply: ReadonlyArray<WorkloadsListReply> }
    /** Create a workload */
    create: { params?: Params<"org">; body?: WorkloadsCreateBody; reply: WorkloadsListReply }
    /** Get a workload. With staged=true, it shows the policy that is staged for it */
    get: {
      params?: Params<"org" | "id">
      query?: { representation?: string; staged?: boolean }
      reply: WorkloadsListReply
    }
    /** Change a workload */
    update: { params?: Params<"org" | "id">; body?: WorkloadsCreateBody; reply: void }
    /** Delete a workload */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Create many unmanaged workloads */
    bulkCreate: {
      params?: Params<"org">
      body: ReadonlyArray<WorkloadsCreateBody>
      reply: ReadonlyArray<WorkloadsBulkCreateReply>
    }
    /** Change many workloads, each named by its href or by its external data */
    bulkUpdate: {
      params?: Params<"org">
      body: ReadonlyArray<WorkloadsBulkUpdateBody>
      reply: ReadonlyArray<WorkloadsBulkCreateReply>
    }
    /** Delete many unmanaged workloads. Only the failures are answered */
    bulkDelete: {
      params?: Params<"org">
      body: ReadonlyArray<{ href: string }>
      reply: ReadonlyArray<WorkloadsBulkDeleteReply>
    }
    /** Put labels on workloads, each in the place of the one of its key */
    setLabels: { params?: Params<"org">; body: WorkloadsSetLabelsBody; reply: void }
    /** Take labels off workloads */
    removeLabels: { params?: Params<"org">; body: WorkloadsRemoveLabelsBody; reply: void }
  }
  workloadInterfaces: {
    /** List a workload's interfaces */
    list: {
      params?: Params<"org" | "id">
      query?: { max_results?: number; name?: string }
      reply: ReadonlyArray<WorkloadInterfacesListReply>
    }
    /** Add an interface to a workload */
    create: { params?: Params<"org" | "id">; body: WorkloadInterfacesCreateBody; reply: WorkloadInterfacesListReply }
    /** Get the first interface of a name */
    get: { params?: Params<"org" | "id" | "name">; reply: WorkloadInterfacesListReply }
    /** Remove every interface of a name */
    delete: { params?: Params<"org" | "id" | "name">; reply: void }
  }
  securityPrincipals: {
    /** List security principals */
    list: {
      params?: Params<"org">
      query?: SecurityPrincipalsListQuery
      reply: ReadonlyArray<SecurityPrincipalsListReply>
    }
    /** Create a security principal */
    create: {
      params?: Params<"org">
      body: { sid: string; name: string; description?: string | null }
      reply: SecurityPrincipalsListReply
    }
    /** Get a security principal */
    get: { params?: Params<"org" | "id">; reply: SecurityPrincipalsListReply }
    /** Change a security principal */
    update: {
      params?: Params<"org" | "id">
      body?: { sid?: string; name?: string; description?: string | null }
      reply: void
    }
    /** Delete a security principal */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Create many security principals, all or none */
    bulkCreate: {
      params?: Params<"org">
      body: ReadonlyArray<{ sid: string; name: string; description?: string | null }>
      reply: void
    }
  }
  services: {
    /** List services */
    list: { params?: Params<"org" | "pversion">; query?: ServicesListQuery; reply: ReadonlyArray<ServicesListReply> }
    /** Create a service */
    create: { params?: Params<"org" | "pversion">; body: ServicesCreateBody; reply: ServicesListReply }
    /** Get a service */
    get: { params?: Params<"org" | "pversion" | "id">; reply: ServicesListReply }
    /** Change a service */
    update: { params?: Params<"org" | "pversion" | "id">; body?: ServicesUpdateBody; reply: void }
    /** Delete a service */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
  }
  ipLists: {
    /** List IP lists */
    list: { params?: Params<"org" | "pversion">; query?: IpListsListQuery; reply: ReadonlyArray<IpListsListReply> }
    /** Create an IP list */
    create: { params?: Params<"org" | "pversion">; body: IpListsCreateBody; reply: IpListsListReply }
    /** Get an IP list */
    get: { params?: Params<"org" | "pversion" | "id">; reply: IpListsListReply }
    /** Change an IP list */
    update: { params?: Params<"org" | "pversion" | "id">; body?: IpListsUpdateBody; reply: void }
    /** Delete an IP list */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
  }
  labelGroups: {
    /** List label groups */
    list: {
      params?: Params<"org" | "pversion">
      query?: LabelGroupsListQuery
      reply: ReadonlyArray<LabelGroupsListReply>
    }
    /** Create a label group */
    create: { params?: Params<"org" | "pversion">; body: LabelGroupsCreateBody; reply: LabelGroupsListReply }
    /** Get a label group */
    get: { params?: Params<"org" | "pversion" | "id">; query?: { usage?: boolean }; reply: LabelGroupsListReply }
    /** Change a label group */
    update: { params?: Params<"org" | "pversion" | "id">; body?: LabelGroupsUpdateBody; reply: void }
    /** Delete a label group */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
    /** List the groups that hold a label group */
    memberOf: {
      params?: Params<"org" | "pversion" | "id">
      query?: { max_results?: number }
      reply: ReadonlyArray<{ href: string; name: string }>
    }
    /** List the labels of a label group and of its sub-groups */
    allLabels: {
      params?: Params<"org" | "pversion" | "id">
      query?: { max_results?: number }
      reply: ReadonlyArray<{ href: string; key: string; value: string }>
    }
  }
  ruleSets: {
    /** List rulesets */
    list: { params?: Params<"org" | "pversion">; query?: RuleSetsListQuery; reply: ReadonlyArray<RuleSetsListReply> }
    /** Create a ruleset */
    create: { params?: Params<"org" | "pversion">; body: RuleSetsCreateBody; reply: RuleSetsListReply }
    /** Get a ruleset */
    get: { params?: Params<"org" | "pversion" | "id">; reply: RuleSetsListReply }
    /** Change a ruleset */
    update: { params?: Params<"org" | "pversion" | "id">; body?: RuleSetsUpdateBody; reply: void }
    /** Delete a ruleset */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
  }
  secRules: {
    /** List the rules of a ruleset */
    list: {
      params?: Params<"org" | "pversion" | "ruleSet">
      query?: SecRulesListQuery
      reply: ReadonlyArray<RuleSetsListReplyRules>
    }
    /** Create a rule */
    create: { params?: Params<"org" | "pversion" | "ruleSet">; body: SecRulesCreateBody; reply: RuleSetsListReplyRules }
    /** Get a rule */
    get: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; reply: RuleSetsListReplyRules }
    /** Change a rule */
    update: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; body?: SecRulesUpdateBody; reply: void }
    /** Delete a rule */
    delete: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; reply: void }
  }
  denyRules: {
    /** List the deny rules of a ruleset */
    list: {
      params?: Params<"org" | "pversion" | "ruleSet">
      query?: DenyRulesListQuery
      reply: ReadonlyArray<RuleSetsListReplyDenyRules>
    }
    /** Create a deny rule */
    create: {
      params?: Params<"org" | "pversion" | "ruleSet">
      body: DenyRulesCreateBody
      reply: RuleSetsListReplyDenyRules
    }
    /** Get a deny rule */
    get: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; reply: RuleSetsListReplyDenyRules }
    /** Change a deny rule */
    update: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; body?: DenyRulesUpdateBody; reply: void }
    /** Delete a deny rule */
    delete: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; reply: void }
  }
  ipTablesRules: {
    /** List the iptables rules of a ruleset */
    list: {
      params?: Params<"org" | "pversion" | "ruleSet">
      query?: { description?: string; enabled?: boolean; max_results?: number }
      reply: ReadonlyArray<RuleSetsListReplyIpTablesRules>
    }
    /** Create an iptables rule */
    create: {
      params?: Params<"org" | "pversion" | "ruleSet">
      body: IpTablesRulesCreateBody
      reply: RuleSetsListReplyIpTablesRules
    }
    /** Get an iptables rule */
    get: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; reply: RuleSetsListReplyIpTablesRules }
    /** Change an iptables rule */
    update: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; body?: IpTablesRulesUpdateBody; reply: void }
    /** Delete an iptables rule */
    delete: { params?: Params<"org" | "pversion" | "ruleSet" | "id">; reply: void }
  }
  enforcementBoundaries: {
    /** List enforcement boundaries */
    list: {
      params?: Params<"org" | "pversion">
      query?: EnforcementBoundariesListQuery
      reply: ReadonlyArray<EnforcementBoundariesListReply>
    }
    /** Create an enforcement boundary */
    create: {
      params?: Params<"org" | "pversion">
      body: EnforcementBoundariesCreateBody
      reply: EnforcementBoundariesListReply
    }
    /** Get an enforcement boundary */
    get: { params?: Params<"org" | "pversion" | "id">; reply: EnforcementBoundariesListReply }
    /** Change an enforcement boundary */
    update: { params?: Params<"org" | "pversion" | "id">; body?: EnforcementBoundariesUpdateBody; reply: void }
    /** Delete an enforcement boundary */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
  }
  virtualServices: {
    /** List virtual services */
    list: {
      params?: Params<"org" | "pversion">
      query?: VirtualServicesListQuery
      reply: ReadonlyArray<VirtualServicesListReply>
    }
    /** Create a virtual service */
    create: { params?: Params<"org" | "pversion">; body: VirtualServicesCreateBody; reply: VirtualServicesListReply }
    /** Get a virtual service */
    get: { params?: Params<"org" | "pversion" | "id">; query?: { usage?: boolean }; reply: VirtualServicesListReply }
    /** Change a virtual service */
    update: { params?: Params<"org" | "pversion" | "id">; body?: VirtualServicesUpdateBody; reply: void }
    /** Delete a virtual service */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
    /** Create many virtual services */
    bulkCreate: {
      params?: Params<"org" | "pversion">
      body: ReadonlyArray<VirtualServicesCreateBody>
      reply: ReadonlyArray<WorkloadsBulkCreateReply>
    }
    /** Change many virtual services */
    bulkUpdate: {
      params?: Params<"org" | "pversion">
      body: ReadonlyArray<VirtualServicesBulkUpdateBody>
      reply: ReadonlyArray<WorkloadsBulkCreateReply>
    }
  }
  serviceBindings: {
    /** List service bindings */
    list: { params?: Params<"org">; query?: ServiceBindingsListQuery; reply: ReadonlyArray<ServiceBindingsListReply> }
    /** Bind workloads to active virtual services */
    create: {
      params?: Params<"org">
      body: ReadonlyArray<ServiceBindingsCreateBody>
      reply: ReadonlyArray<WorkloadsBulkCreateReply>
    }
    /** Get a service binding */
    get: { params?: Params<"org" | "id">; reply: ServiceBindingsListReply }
    /** Delete a service binding */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  virtualServers: {
    /** List virtual servers */
    list: {
      params?: Params<"org" | "pversion">
      query?: VirtualServersListQuery
      reply: ReadonlyArray<VirtualServersListReply>
    }
    /** Create a virtual server */
    create: { params?: Params<"org" | "pversion">; body: VirtualServersCreateBody; reply: VirtualServersListReply }
    /** Get a virtual server */
    get: { params?: Params<"org" | "pversion" | "id">; reply: VirtualServersListReply }
    /** Change a virtual server */
    update: { params?: Params<"org" | "pversion" | "id">; body?: VirtualServersUpdateBody; reply: void }
    /** Delete a virtual server */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
  }
  discoveredVirtualServers: {
    /** List the addresses and ports of load balancers */
    list: {
      params?: Params<"org">
      query?: DiscoveredVirtualServersListQuery
      reply: ReadonlyArray<DiscoveredVirtualServersListReply>
    }
    /** Create a load balancer's address and port */
    create: {
      params?: Params<"org">
      body: DiscoveredVirtualServersCreateBody
      reply: DiscoveredVirtualServersListReply
    }
    /** Get a load balancer's address and port */
    get: { params?: Params<"org" | "id">; reply: DiscoveredVirtualServersListReply }
    /** Delete a load balancer's address and port */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  secureConnectGateways: {
    /** List secure connect gateways */
    list: {
      params?: Params<"org" | "pversion">
      query?: SecureConnectGatewaysListQuery
      reply: ReadonlyArray<SecureConnectGatewaysListReply>
    }
    /** Create a secure connect gateway */
    create: {
      params?: Params<"org" | "pversion">
      body: SecureConnectGatewaysCreateBody
      reply: SecureConnectGatewaysListReply
    }
    /** Get a secure connect gateway */
    get: { params?: Params<"org" | "pversion" | "id">; reply: SecureConnectGatewaysListReply }
    /** Change a secure connect gateway */
    update: { params?: Params<"org" | "pversion" | "id">; body?: SecureConnectGatewaysUpdateBody; reply: void }
    /** Delete a secure connect gateway */
    delete: { params?: Params<"org" | "pversion" | "id">; reply: void }
  }
  secureConnect: {
    /** Get the certificate that signs the hosts' own for IPsec. It is null until the first host needs one */
    authority: { params?: Params<"org">; reply: { certificate: string | null } }
    /** Get a certificate for the key with which the host proves itself in IPsec */
    issueCertificate: {
      body: { public_key: string }
      reply: { identity: string; certificate: string; authority: string }
    }
  }
  firewallSettings: {
    /** Get the firewall settings */
    get: { params?: Params<"org" | "pversion">; reply: FirewallSettingsGetReply }
    /** Change the firewall settings */
    update: { params?: Params<"org" | "pversion">; body?: FirewallSettingsUpdateBody; reply: void }
    /** Get the firewall settings */
    getById: { params?: Params<"org" | "pversion" | "id">; reply: FirewallSettingsGetReply }
    /** Change the firewall settings */
    updateById: { params?: Params<"org" | "pversion" | "id">; body?: FirewallSettingsUpdateBody; reply: void }
  }
  references: {
    /** Find the names of the records that rules refer to */
    names: {
      params?: Params<"org" | "pversion">
      body?: ReferencesNamesBody
      reply: ReadonlyArray<{ href: string; name: string | null; key: string | null }>
    }
    /** List what keeps a label, label group, service or IP list from being deleted */
    uses: { params?: Params<"org">; query?: ReferencesUsesQuery; reply: ReadonlyArray<ReferencesUsesReply> }
  }
  provisioning: {
    /** Provision the pending changes, or a subset of them */
    provision: { params?: Params<"org">; body?: ProvisioningProvisionBody; reply: ProvisioningProvisionReply }
    /** List policy versions, newest first */
    versions: {
      params?: Params<"org">
      query?: { max_results?: number }
      reply: ReadonlyArray<ProvisioningProvisionReply>
    }
    /** Get a policy version */
    version: { params?: Params<"org" | "pversion">; reply: ProvisioningProvisionReply }
    /** List the pending changes by collection */
    pending: {
      params?: Params<"org">
      query?: { max_results?: number }
      reply: Record<string, ReadonlyArray<ProvisioningPendingReply>>
    }
    /** Revert every pending change */
    revertAll: { params?: Params<"org">; reply: void }
    /** Revert the pending changes, or a subset of them */
    revert: { params?: Params<"org">; body?: ProvisioningRevertBody; reply: void }
    /** List what a subset lacks before it can be provisioned or reverted */
    dependencies: {
      params?: Params<"org" | "pversion">
      body: ProvisioningDependenciesBody
      reply: ReadonlyArray<ProvisioningDependenciesReply>
    }
    /** Count the workloads that a provision would reach */
    impact: {
      params?: Params<"org">
      body?: { change_subset?: ProvisioningProvisionBodyChangeSubset }
      reply: ProvisioningImpactReply
    }
    /** List what a version changed */
    modifiedObjects: {
      params?: Params<"org" | "pversion">
      query?: { max_results?: number }
      reply: ReadonlyArray<ProvisioningModifiedObjectsReply>
    }
    /** Bring back an older version as a new one. That version is audited like any provision */
    restore: {
      params?: Params<"org" | "pversion">
      body?: { override_assertions?: boolean }
      reply: ProvisioningProvisionReply
    }
  }
  changes: {
    /** Compare two versions of the policy, or the draft, by name and rule by rule */
    diff: { params?: Params<"org">; query?: ChangesDiffQuery; reply: ChangesDiffReply }
    /** Show and preview the pending changes, and provision them unless they break something */
    provision: { params?: Params<"org">; body?: ChangesProvisionBody; reply: ChangesProvisionReply }
    /** Show and preview the way back to an older version, and take it unless it breaks something */
    rollback: { params?: Params<"org">; body: ChangesRollbackBody; reply: ChangesProvisionReply }
  }
  policyFiles: {
    /** Get the policy as YAML files that refer to everything by name, with their JSON Schema */
    export: {
      params?: Params<"org">
      query?: { version?: "draft" | "active" | number; owner?: string }
      reply: PolicyFilesExportReply
    }
    /** Show and preview what applying policy files would change */
    plan: { params?: Params<"org">; body: PolicyFilesPlanBody; reply: PolicyFilesPlanReply }
    /** Make the active policy say what policy files say, unless that breaks something */
    apply: { params?: Params<"org">; body: PolicyFilesApplyBody; reply: PolicyFilesPlanReply }
    /** Check the expectations and assertions of policy files on their test hosts */
    test: {
      params?: Params<"org">
      body: { files: ReadonlyArray<{ path: string; content: string }> }
      reply: PolicyFilesTestReply
    }
  }
  decisions: {
    /** List the allow rules that match a connection, whatever the hosts' modes and states */
    allow: {
      params?: Params<"org" | "pversion">
      query?: DecisionsAllowQuery
      reply: ReadonlyArray<DecisionsAllowReply>
    }
    /** List the rules of every type that match a connection */
    policyCheck: { params?: Params<"org" | "pversion">; query?: DecisionsAllowQuery; reply: DecisionsPolicyCheckReply }
    /** Decide a connection at each of its ends, and say why */
    explain: { params?: Params<"org">; query?: DecisionsExplainQuery; reply: DecisionsExplainReply }
  }
  policyView: {
    /** Get the entries of a managed workload's firewall, with their peers' addresses */
    get: {
      params?: Params<"org" | "pversion">
      query?: { workload?: string; max_api_version?: number }
      reply: PolicyViewGetReply
    }
  }
  ruleSearch: {
    /** Find rules by their actors, services and settings */
    search: {
      params?: Params<"org" | "pversion">
      body?: RuleSearchSearchBody
      reply: ReadonlyArray<DecisionsPolicyCheckReplySecRules> | RuleSearchSearchReply
    }
    /** Find the rules that cover services between pairs of ends */
    coverage: {
      params?: Params<"org" | "pversion">
      query?: { include_deny_rules?: boolean }
      body: ReadonlyArray<RuleSearchCoverageBody>
      reply: RuleSearchCoverageReply
    }
  }
  analysis: {
    /** Replay recorded traffic against a change, and say what it would break */
    preview: { params?: Params<"org">; body?: AnalysisPreviewBody; reply: ChangesDiffReplyPreview }
    /** List the workloads that can be reached from one, hop by hop, with a shortest path to each */
    blastRadius: { params?: Params<"org">; query?: AnalysisBlastRadiusQuery; reply: AnalysisBlastRadiusReply }
  }
  assertions: {
    /** List assertions */
    list: { params?: Params<"org">; query?: AssertionsListQuery; reply: ReadonlyArray<AssertionsListReply> }
    /** Create an assertion */
    create: { params?: Params<"org">; body: AssertionsCreateBody; reply: AssertionsListReply }
    /** Get an assertion */
    get: { params?: Params<"org" | "id">; reply: AssertionsListReply }
    /** Change an assertion */
    update: { params?: Params<"org" | "id">; body?: AssertionsUpdateBody; reply: void }
    /** Delete an assertion */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Check an assertion over all workloads and ports */
    check: {
      params?: Params<"org" | "id">
      query?: { pversion?: "draft" | "active" | number }
      reply: AssertionsCheckReply
    }
  }
  acceptances: {
    /** List acceptances of blocked flows */
    list: { params?: Params<"org">; query?: AcceptancesListQuery; reply: ReadonlyArray<AcceptancesListReply> }
    /** Create an acceptance of blocked flows */
    create: { params?: Params<"org">; body: AcceptancesCreateBody; reply: AcceptancesListReply }
    /** Get an acceptance of blocked flows */
    get: { params?: Params<"org" | "id">; reply: AcceptancesListReply }
    /** Change an acceptance of blocked flows */
    update: { params?: Params<"org" | "id">; body?: AcceptancesUpdateBody; reply: void }
    /** Delete an acceptance of blocked flows */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  trafficMap: {
    /** Sum up recorded traffic as links between groups, with their verdicts under the active policy and the draft */
    draw: { params?: Params<"org">; body?: TrafficMapDrawBody; reply: TrafficMapDrawReply }
    /** List the flows of one link of a map, with the rules that settle each */
    flowsOfLink: { params?: Params<"org">; body: TrafficMapFlowsOfLinkBody; reply: TrafficMapFlowsOfLinkReply }
  }
  suggestions: {
    /** Suggest rules for the recorded traffic that no rule allows, and the narrowing of rules that nothing used */
    suggest: { params?: Params<"org">; body?: SuggestionsSuggestBody; reply: SuggestionsSuggestReply }
    /** Write chosen suggestions to the draft, all or none */
    apply: {
      params?: Params<"org">
      body: SuggestionsApplyBody
      reply: { applied: ReadonlyArray<SuggestionsSuggestReplySuggestions> }
    }
  }
  login: {
    /** Trade a username and a password, sent as Basic credentials, for an auth token */
    authenticate: {
      query?: { pce_fqdn?: string }
      body?: Record<string, unknown> | ReadonlyArray<unknown>
      reply: { auth_token: string }
    }
    /** Trade an auth token, sent as `Authorization: Token token=...`, for a session */
    login: { reply: LoginLoginReply }
    /** End this session */
    logout: { params?: Params<"id">; body?: Record<string, unknown> | ReadonlyArray<unknown>; reply: void }
    /** Change your own password, with the current one or a session as Basic credentials */
    changePassword: { params?: Params<"user">; body: { password: string }; reply: void }
    /** Accept an invitation by choosing a password */
    acceptInvitation: { body: { invitation_token: string; password: string }; reply: void }
  }
  session: {
    /** Trade an auth token, sent as `Authorization: Token token=...`, for a session in a cookie */
    open: { body?: Record<string, unknown> | ReadonlyArray<unknown>; reply: void }
    /** Find out who is calling, if anybody, what they may do, and how people log in */
    get: { reply: SessionGetReply }
    /** End this session and remove its cookie. A SAML user gets the URL that ends theirs at the identity provider */
    close: { reply: { logout_url: string | null } }
  }
  users: {
    /** List the users of the caller's org */
    list: { query?: { type?: "local" | "external"; max_results?: number }; reply: ReadonlyArray<UsersListReply> }
    /** Create a user. A local one is invited */
    create: { body: UsersCreateBody; reply: UsersListReply }
    /** Get a user */
    get: { params?: Params<"id">; reply: UsersListReply }
    /** Change, lock or unlock a user */
    update: { params?: Params<"id">; body?: UsersUpdateBody; reply: void }
    /** Delete a user */
    delete: { params?: Params<"id">; reply: void }
    /** List a user's roles, org by org */
    orgs: { params?: Params<"id">; query?: { max_results?: number }; reply: ReadonlyArray<LoginLoginReplyOrgs> }
    /** Make an external user local */
    makeLocal: { params?: Params<"id">; body?: Record<string, unknown> | ReadonlyArray<unknown>; reply: UsersListReply }
    /** Make a local user external */
    makeExternal: { params?: Params<"id">; reply: void }
    /** Replace a user's invitation. The header X-Invitation-Token has the new token */
    reinvite: { params?: Params<"id">; body?: Record<string, unknown> | ReadonlyArray<unknown>; reply: void }
    /** Change your own password */
    changePassword: { params?: Params<"id">; body: { current_password: string; new_password: string }; reply: void }
  }
  apiKeys: {
    /** List a user's API keys */
    list: { params?: Params<"user">; query?: { max_results?: number }; reply: ReadonlyArray<ApiKeysListReply> }
    /** Create an API key. Its secret is shown only here */
    create: { params?: Params<"user">; body: ApiKeysCreateBody; reply: ApiKeysCreateReply }
    /** Get an API key */
    get: { params?: Params<"user" | "id">; reply: ApiKeysListReply }
    /** Change an API key */
    update: { params?: Params<"user" | "id">; body?: ApiKeysUpdateBody; reply: void }
    /** Delete an API key */
    delete: { params?: Params<"user" | "id">; reply: void }
    /** List the API keys of the org's users and service accounts */
    listInOrg: { params?: Params<"org">; query?: ApiKeysListInOrgQuery; reply: ReadonlyArray<ApiKeysListInOrgReply> }
    /** Delete any API key of the org */
    deleteInOrg: { params?: Params<"org" | "id">; reply: void }
  }
  serviceAccounts: {
    /** List service accounts */
    list: { params?: Params<"org">; query?: ServiceAccountsListQuery; reply: ReadonlyArray<ServiceAccountsListReply> }
    /** Create a service account */
    create: { params?: Params<"org">; body: ServiceAccountsCreateBody; reply: ServiceAccountsListReply }
    /** Get a service account */
    get: { params?: Params<"org" | "id">; reply: ServiceAccountsListReply }
    /** Change a service account */
    update: { params?: Params<"org" | "id">; body?: ServiceAccountsUpdateBody; reply: void }
    /** Delete a service account */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Create another API key for a service account */
    createKey: { params?: Params<"org" | "id">; body?: ServiceAccountsCreateBodyApiKey; reply: ApiKeysCreateReply }
    /** Delete an API key of a service account */
    deleteKey: { params?: Params<"org" | "id" | "key">; reply: void }
  }
  roles: {
    /** List roles */
    list: { params?: Params<"org">; query?: { max_results?: number }; reply: ReadonlyArray<{ href: string }> }
    /** Get a role */
    get: { params?: Params<"org" | "id">; reply: { href: string } }
  }
  authSecurityPrincipals: {
    /** List auth security principals */
    list: {
      params?: Params<"org">
      query?: AuthSecurityPrincipalsListQuery
      reply: ReadonlyArray<AuthSecurityPrincipalsListReply>
    }
    /** Create an auth security principal */
    create: { params?: Params<"org">; body: AuthSecurityPrincipalsCreateBody; reply: AuthSecurityPrincipalsListReply }
    /** Get an auth security principal */
    get: { params?: Params<"org" | "id">; reply: AuthSecurityPrincipalsListReply }
    /** Change an auth security principal */
    update: { params?: Params<"org" | "id">; body?: AuthSecurityPrincipalsUpdateBody; reply: void }
    /** Delete an auth security principal */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  permissions: {
    /** List permissions */
    list: { params?: Params<"org">; query?: PermissionsListQuery; reply: ReadonlyArray<PermissionsListReply> }
    /** Create a permission */
    create: { params?: Params<"org">; body: PermissionsCreateBody; reply: PermissionsListReply }
    /** Get a permission */
    get: { params?: Params<"org" | "id">; reply: PermissionsListReply }
    /** Change a permission */
    update: { params?: Params<"org" | "id">; body?: PermissionsUpdateBody; reply: void }
    /** Delete a permission */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  accessRestrictions: {
    /** List access restrictions */
    list: {
      params?: Params<"org">
      query?: AccessRestrictionsListQuery
      reply: ReadonlyArray<AccessRestrictionsListReply>
    }
    /** Create an access restriction */
    create: { params?: Params<"org">; body: AccessRestrictionsCreateBody; reply: AccessRestrictionsListReply }
    /** Get an access restriction */
    get: { params?: Params<"org" | "id">; reply: AccessRestrictionsListReply }
    /** Change an access restriction */
    update: { params?: Params<"org" | "id">; body?: AccessRestrictionsUpdateBody; reply: void }
    /** Delete an access restriction */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  passwordPolicy: {
    /** Get the password policy */
    get: { reply: PasswordPolicyGetReply }
    /** Change the password policy */
    update: { body?: PasswordPolicyUpdateBody; reply: void }
  }
  authenticationSettings: {
    /** Get the method of authentication */
    get: { reply: { authentication_type: "Local" | "RADIUS" | "SAML" | "LDAP" } }
    /** Change the method of authentication */
    update: { body: { authentication_type: "Local" | "RADIUS" | "SAML" | "LDAP" }; reply: void }
  }
  ldapConfigs: {
    /** List LDAP servers */
    list: { query?: AcceptancesListQuery; reply: ReadonlyArray<LdapConfigsListReply> }
    /** Create an LDAP server */
    create: { body: LdapConfigsCreateBody; reply: LdapConfigsListReply }
    /** Get an LDAP server */
    get: { params?: Params<"id">; reply: LdapConfigsListReply }
    /** Change an LDAP server */
    update: { params?: Params<"id">; body?: LdapConfigsUpdateBody; reply: void }
    /** Delete an LDAP server */
    delete: { params?: Params<"id">; reply: void }
    /** Test the connection to a server, and a login there if one is given */
    verifyConnection: {
      params?: Params<"id">
      body?: { username?: string; password?: string }
      reply: LdapConfigsVerifyConnectionReply
    }
  }
  radiusConfigs: {
    /** List RADIUS servers */
    list: { query?: AcceptancesListQuery; reply: ReadonlyArray<RadiusConfigsListReply> }
    /** Create a RADIUS server */
    create: { body: RadiusConfigsCreateBody; reply: RadiusConfigsListReply }
    /** Get a RADIUS server */
    get: { params?: Params<"id">; reply: RadiusConfigsListReply }
    /** Change a RADIUS server */
    update: { params?: Params<"id">; body?: RadiusConfigsUpdateBody; reply: void }
    /** Delete a RADIUS server */
    delete: { params?: Params<"id">; reply: void }
    /** Test the connection to a server, and a login there if one is given */
    verifyConnection: {
      params?: Params<"id">
      body?: { username?: string; password?: string }
      reply: LdapConfigsVerifyConnectionReply
    }
  }
  samlConfigs: {
    /** List the SAML configurations, of which there is one */
    list: { query?: { max_results?: number }; reply: ReadonlyArray<SamlConfigsListReply> }
    /** Get the SAML configuration */
    get: { params?: Params<"id">; reply: SamlConfigsListReply }
    /** Change the SAML configuration */
    update: { params?: Params<"id">; body?: SamlConfigsUpdateBody; reply: void }
    /** Replace the key pair that signs SAML requests */
    renewSigningCertificate: {
      params?: Params<"id">
      body?: Record<string, unknown> | ReadonlyArray<unknown>
      reply: SamlConfigsRenewSigningCertificateReply
    }
  }
  saml: {
    /** Send the browser to the SAML identity provider. With console=true, it comes back to the console */
    start: { query?: { console?: boolean }; reply: void }
    /** Get this server's SAML metadata, as XML */
    metadata: { reply: string }
    /** Exchange a SAML response for an auth token */
    finish: { params?: Params<"id">; body: string; reply: { auth_token: string } }
    /** End the calling SAML user's sessions, and get the URL that ends theirs at the identity provider */
    logout: { body?: Record<string, unknown> | ReadonlyArray<unknown>; reply: { logout_url: string | null } }
    /** Take a SAML logout message in the query */
    receiveLogoutRedirect: { params?: Params<"id">; reply: void }
    /** Take a SAML logout message in a form */
    receiveLogoutPost: { params?: Params<"id">; body: string; reply: void }
  }
  pairingProfiles: {
    /** List pairing profiles */
    list: { params?: Params<"org">; query?: PairingProfilesListQuery; reply: ReadonlyArray<PairingProfilesListReply> }
    /** Create a pairing profile */
    create: { params?: Params<"org">; body: PairingProfilesCreateBody; reply: PairingProfilesListReply }
    /** Get a pairing profile */
    get: { params?: Params<"org" | "id">; reply: PairingProfilesListReply }
    /** Change a pairing profile */
    update: { params?: Params<"org" | "id">; body?: PairingProfilesUpdateBody; reply: void }
    /** Delete a pairing profile */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Make a pairing key, which is shown only this once. One for a `workload` pairs that workload, once */
    createKey: {
      params?: Params<"org" | "id">
      body?: { workload?: { href: string } | null }
      reply: { activation_code: string }
    }
    /** Revoke all the keys of a pairing profile */
    revokeKeys: { params?: Params<"org" | "id">; reply: void }
  }
  pairingAuthorities: {
    /** List the authorities whose certificates and tickets let hosts pair */
    list: {
      params?: Params<"org">
      query?: SecureConnectGatewaysListQuery
      reply: ReadonlyArray<PairingAuthoritiesListReply>
    }
    /** Create a pairing authority */
    create: { params?: Params<"org">; body: PairingAuthoritiesCreateBody; reply: PairingAuthoritiesListReply }
    /** Get a pairing authority */
    get: { params?: Params<"org" | "id">; reply: PairingAuthoritiesListReply }
    /** Change a pairing authority */
    update: { params?: Params<"org" | "id">; body?: PairingAuthoritiesUpdateBody; reply: void }
    /** Delete a pairing authority */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  agentProtocol: {
    /** Pair a host, with an activation code, a certificate or a ticket. One that sends its present credentials keeps its workload */
    pair: { body: AgentProtocolPairBody; reply: AgentProtocolPairReply }
    /** Report what has changed on the host, and learn the digest of its policy */
    heartbeat: { body?: AgentProtocolHeartbeatBody; reply: AgentProtocolHeartbeatReply }
    /** Get the host's policy. With If-None-Match it answers 304 if that has not changed within `wait` seconds */
    policy: { query?: { wait?: number; held_sets?: string }; reply: AgentProtocolPolicyReply }
    /** Learn which policy this server would give the host, before moving to it */
    offer: { reply: { policy_digest: string; is_current: boolean } }
    /** Report that the agent is suspended, active again or shutting down */
    status: { body: { status: "suspended" | "active" | "goodbye" }; reply: AgentProtocolHeartbeatReply }
  }
  agentAuthority: {
    /** Report the certificates that the agent trusts, and get those of the servers' own authority */
    reportTrust: { body: { trusted: ReadonlyArray<string> }; reply: { certificates: ReadonlyArray<string> } }
  }
  vens: {
    /** List VENs. Uninstalled ones are listed only under status=uninstalled */
    list: { params?: Params<"org">; query?: VensListQuery; reply: ReadonlyArray<VensListReply> }
    /** Get a VEN */
    get: { params?: Params<"org" | "id">; reply: VensListReply }
    /** Rename, suspend, resume or redirect a VEN */
    update: { params?: Params<"org" | "id">; body?: VensUpdateBody; reply: void }
    /** Change many VENs alike, all of them or none */
    updateMany: { params?: Params<"org">; body: VensUpdateManyBody; reply: void }
    /** Unpair VENs. The failures are answered */
    unpair: { params?: Params<"org">; body: VensUnpairBody; reply: VensUnpairReply }
    /** Ask VENs to install a release. The failures are answered */
    upgrade: { params?: Params<"org">; body: VensUpgradeBody; reply: VensUnpairReply }
    /** Find VENs by a part of their name or hostname */
    autocomplete: { params?: Params<"org">; query?: VensAutocompleteQuery; reply: VensAutocompleteReply }
    /** List the distinct values of one field of the VENs */
    facets: {
      params?: Params<"org">
      query?: VensFacetsQuery
      reply: { matches: ReadonlyArray<string>; num_matches: number }
    }
    /** Say whether a VEN reports anything that would keep it from enforcing */
    compatibility: { params?: Params<"org" | "id">; reply: VensCompatibilityReply }
  }
  agents: {
    /** Get a VEN in its older form */
    get: { params?: Params<"org" | "id">; reply: AgentsGetReply }
    /** Tell an agent to move to another server */
    update: { params?: Params<"org" | "id">; body: { target_pce_fqdn: string | "" | null }; reply: void }
    /** Say whether an agent reports anything that would keep it from enforcing */
    compatibility: { params?: Params<"org" | "id">; reply: VensCompatibilityReply }
  }
  managedWorkloads: {
    /** Unpair workloads. If some fail, the answer is 200 with `errors`, as from vens/unpair */
    unpair: { params?: Params<"org">; body: ManagedWorkloadsUnpairBody; reply: VensUnpairReply | undefined }
    /** Give static workloads their staged policy */
    applyPolicy: {
      params?: Params<"org">
      body: { workloads: ReadonlyArray<{ href: string }> }
      reply: Record<string, unknown> | ReadonlyArray<unknown>
    }
    /** Ask workloads' agents to report flows more often for ten minutes */
    hastenFlowReports: {
      params?: Params<"org">
      body: { workloads: ReadonlyArray<{ href: string }> }
      reply: Record<string, unknown> | ReadonlyArray<unknown>
    }
    /** Ask a workload's agent to install a release */
    upgrade: {
      params?: Params<"org" | "id">
      body: { release: string }
      reply: Record<string, unknown> | ReadonlyArray<unknown>
    }
  }
  quarantine: {
    /** List the quarantined workloads, and say which of them and of their peers have applied it */
    list: {
      params?: Params<"org">
      query?: { max_results?: number }
      reply: { hosts: QuarantineListReplyHosts; peers: QuarantineListReplyHosts }
    }
    /** Cut workloads off from all but the server and the responders */
    quarantine: {
      params?: Params<"org">
      body: QuarantineQuarantineBody
      reply: { hosts: ReadonlyArray<QuarantineQuarantineReplyHosts> }
    }
    /** Lift the quarantine of workloads */
    release: {
      params?: Params<"org">
      body?: QuarantineReleaseBody
      reply: { hosts: ReadonlyArray<QuarantineQuarantineReplyHosts> }
    }
    /** Say which of some workloads and of their peers have applied a quarantine or a release */
    status: {
      params?: Params<"org">
      body?: { workloads?: ReadonlyArray<{ href: string }>; max_results?: number }
      reply: { hosts: QuarantineListReplyHosts; peers: QuarantineListReplyHosts }
    }
    /** Get the responders, who may reach a quarantined host */
    getSettings: { params?: Params<"org">; reply: { responders: ReadonlyArray<string> } }
    /** Replace the responders */
    updateSettings: { params?: Params<"org">; body?: { responders?: ReadonlyArray<string> }; reply: void }
  }
  enforcement: {
    /** Change the mode of the workloads that are ready for it, for good or on trial, and say why others are not */
    enforce: { params?: Params<"org">; body: EnforcementEnforceBody; reply: EnforcementEnforceReply }
    /** Keep modes that are on trial */
    confirm: {
      params?: Params<"org">
      body?: EnforcementConfirmBody
      reply: { hosts: ReadonlyArray<EnforcementConfirmReplyHosts> }
    }
    /** Say which of some workloads, or of those that are on trial, have applied their mode */
    status: {
      params?: Params<"org">
      body?: { workloads?: ReadonlyArray<{ href: string }>; max_results?: number }
      reply: EnforcementStatusReply
    }
  }
  pairingKeys: {
    /** Make a key for one use and one day, with the line to paste on the host. It is shown only this once */
    create: { params?: Params<"org">; body?: PairingKeysCreateBody; reply: PairingKeysCreateReply }
    /** Void the one-time keys that are not used yet */
    revoke: { params?: Params<"org">; body?: { dry_run?: boolean }; reply: { count: number } }
  }
  rollout: {
    /** Report progress by application, hosts that are ready or silent, the use of rules, and ransomware exposure */
    report: { params?: Params<"org">; query?: RolloutReportQuery; reply: RolloutReportReply }
  }
  workloadSheets: {
    /** Create and update workloads and labels from CSV or xlsx files */
    import: { params?: Params<"org">; body: WorkloadSheetsImportBody; reply: WorkloadSheetsImportReply }
    /** Get the workloads as a CSV or xlsx file that the import reads back unchanged */
    export: { params?: Params<"org">; query?: { format?: "csv" | "xlsx" }; reply: { name: string; base64: string } }
  }
  containerClusters: {
    /** List container clusters */
    list: {
      params?: Params<"org">
      query?: SecureConnectGatewaysListQuery
      reply: ReadonlyArray<ContainerClustersListReply>
    }
    /** Create a container cluster */
    create: {
      params?: Params<"org">
      body: { name: string; description?: string | null }
      reply: ContainerClustersListReply
    }
    /** Get a container cluster */
    get: { params?: Params<"org" | "id">; reply: ContainerClustersListReply }
    /** Change a container cluster */
    update: { params?: Params<"org" | "id">; body?: { name?: string; description?: string | null }; reply: void }
    /** Delete a container cluster */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Replace a container cluster's token with a new one, which is shown only this once */
    replaceToken: {
      params?: Params<"org" | "id">
      body?: Record<string, unknown> | ReadonlyArray<unknown>
      reply: { container_cluster_token: string }
    }
    /** List the service backends that a container cluster has reported */
    serviceBackends: {
      params?: Params<"org" | "id">
      query?: { max_results?: number }
      reply: ReadonlyArray<ContainerClustersServiceBackendsReply>
    }
  }
  containerWorkloadProfiles: {
    /** List container workload profiles */
    list: {
      params?: Params<"org" | "cluster">
      query?: ContainerWorkloadProfilesListQuery
      reply: ReadonlyArray<ContainerWorkloadProfilesListReply>
    }
    /** Create a container workload profile */
    create: {
      params?: Params<"org" | "cluster">
      body: ContainerWorkloadProfilesCreateBody
      reply: ContainerWorkloadProfilesListReply
    }
    /** Get a container workload profile */
    get: { params?: Params<"org" | "cluster" | "id">; reply: ContainerWorkloadProfilesListReply }
    /** Change a container workload profile */
    update: { params?: Params<"org" | "cluster" | "id">; body?: ContainerWorkloadProfilesUpdateBody; reply: void }
    /** Delete a container workload profile */
    delete: { params?: Params<"org" | "cluster" | "id">; reply: void }
    /** Make one change to many container workload profiles */
    updateMany: { params?: Params<"org" | "cluster">; body: ContainerWorkloadProfilesUpdateManyBody; reply: void }
  }
  containerWorkloads: {
    /** List container workloads */
    list: {
      params?: Params<"org">
      query?: ContainerWorkloadsListQuery
      reply: ReadonlyArray<ContainerWorkloadsListReply>
    }
    /** Get a container workload */
    get: { params?: Params<"org" | "id">; reply: ContainerWorkloadsListReply }
  }
  clusterProtocol: {
    /** Report a container cluster's nodes, namespaces, pods and service backends, with its token */
    report: { body?: ClusterProtocolReportBody; reply: void }
  }
  traffic: {
    /** Report the flows that a host saw */
    report: { body: TrafficReportBody; reply: TrafficReportReply }
    /** Upload flows, as a CSV, another flow log or a JSON array */
    upload: { params?: Params<"org">; body: string; reply: TrafficUploadReply }
    /** Search flows, and wait for the result */
    search: { params?: Params<"org">; body: TrafficSearchBody; reply: ReadonlyArray<TrafficSearchReply> }
    /** Get how much traffic is stored */
    metrics: { params?: Params<"org">; reply: TrafficMetricsReply }
  }
  trafficQueries: {
    /** List the caller's traffic queries */
    list: { params?: Params<"org">; query?: { max_results?: number }; reply: ReadonlyArray<TrafficQueriesListReply> }
    /** Queue a traffic query */
    create: { params?: Params<"org">; body: TrafficQueriesCreateBody; reply: TrafficQueriesListReply }
    /** Get a traffic query */
    get: { params?: Params<"org" | "id">; reply: TrafficQueriesListReply }
    /** Cancel a traffic query */
    cancel: { params?: Params<"org" | "id">; body?: { status?: "cancel_requested" }; reply: void }
    /** Delete a traffic query */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Download the flows of a completed query, as JSON or as CSV */
    download: {
      params?: Params<"org" | "id">
      query?: { include_draft_policy_in_csv?: boolean }
      reply: ReadonlyArray<TrafficSearchReply>
    }
    /** Judge the flows of a completed query under the draft policy */
    updateRules: {
      params?: Params<"org" | "id">
      query?: { offset?: number; limit?: number; label_based_rules?: boolean }
      reply: void
    }
  }
  trafficQueriesWithUnderscore: {
    /** List the caller's traffic queries */
    list: { params?: Params<"org">; query?: { max_results?: number }; reply: ReadonlyArray<TrafficQueriesListReply> }
    /** Queue a traffic query */
    create: { params?: Params<"org">; body: TrafficQueriesCreateBody; reply: TrafficQueriesListReply }
    /** Get a traffic query */
    get: { params?: Params<"org" | "id">; reply: TrafficQueriesListReply }
    /** Cancel a traffic query */
    cancel: { params?: Params<"org" | "id">; body?: { status?: "cancel_requested" }; reply: void }
    /** Delete a traffic query */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Download the flows of a completed query, as JSON or as CSV */
    download: {
      params?: Params<"org" | "id">
      query?: { include_draft_policy_in_csv?: boolean }
      reply: ReadonlyArray<TrafficSearchReply>
    }
    /** Judge the flows of a completed query under the draft policy */
    updateRules: {
      params?: Params<"org" | "id">
      query?: { offset?: number; limit?: number; label_based_rules?: boolean }
      reply: void
    }
  }
  flowImports: {
    /** List the imports of flow logs */
    list: { params?: Params<"org">; query?: { max_results?: number }; reply: ReadonlyArray<FlowImportsListReply> }
    /** Start an import of flow logs, or find the one that has this digest */
    start: { params?: Params<"org">; body: FlowImportsStartBody; reply: FlowImportsListReply }
    /** List the files of the imports after a given one */
    files: { params?: Params<"org">; query?: { after?: number }; reply: FlowImportsFilesReply }
    /** List the times at which addresses changed hands */
    handovers: { params?: Params<"org">; query?: { from?: number }; reply: FlowImportsHandoversReply }
    /** Find the addresses of the workloads that a log gives by name */
    addresses: {
      params?: Params<"org">
      body: { names: ReadonlyArray<string> }
      reply: ReadonlyArray<{ name: string; address: string }>
    }
    /** Import flow logs from their files, or say what that would do */
    importFiles: { params?: Params<"org">; body: FlowImportsImportFilesBody; reply: FlowImportsImportFilesReply }
    /** Get an import of flow logs */
    get: { params?: Params<"org" | "id">; reply: FlowImportsListReply }
    /** Undo an import of flow logs */
    undo: { params?: Params<"org" | "id">; reply: void }
    /** Store an import's next batch of flows */
    addBatch: { params?: Params<"org" | "id">; body: FlowImportsAddBatchBody; reply: FlowImportsListReply }
  }
  trafficCollector: {
    /** List the filters of the traffic collector */
    list: { params?: Params<"org">; query?: AcceptancesListQuery; reply: ReadonlyArray<TrafficCollectorListReply> }
    /** Create a filter of the traffic collector */
    create: { params?: Params<"org">; body: TrafficCollectorCreateBody; reply: TrafficCollectorListReply }
    /** Get a filter of the traffic collector */
    get: { params?: Params<"org" | "id">; reply: TrafficCollectorListReply }
    /** Change a filter of the traffic collector */
    update: { params?: Params<"org" | "id">; body?: TrafficCollectorUpdateBody; reply: void }
    /** Delete a filter of the traffic collector */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  jobs: {
    /** List jobs */
    list: {
      params?: Params<"org">
      query?: { max_results?: number; job_type?: string }
      reply: ReadonlyArray<JobsListReply>
    }
    /** Get a job */
    get: { params?: Params<"org" | "id">; reply: JobsListReply }
    /** Delete a job and its result */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Download a job's result */
    download: { params?: Params<"org" | "id">; reply: ReadonlyArray<unknown> }
    /** Download a job's result under a name */
    downloadAs: { params?: Params<"org" | "id" | "filename">; reply: ReadonlyArray<unknown> }
  }
  events: {
    /** List events, newest first */
    list: { params?: Params<"org">; query?: EventsListQuery; reply: ReadonlyArray<EventsListReply> }
    /** Get an event */
    get: { params?: Params<"org" | "id">; reply: EventsListReply }
    /** Get the event settings */
    getSettings: { params?: Params<"org">; reply: EventsGetSettingsReply }
    /** Change the event settings */
    updateSettings: { params?: Params<"org">; body?: EventsUpdateSettingsBody; reply: void }
  }
  syslogDestinations: {
    /** List syslog destinations */
    list: { params?: Params<"org">; query?: AcceptancesListQuery; reply: ReadonlyArray<SyslogDestinationsListReply> }
    /** Create a syslog destination */
    create: { params?: Params<"org">; body: SyslogDestinationsCreateBody; reply: SyslogDestinationsListReply }
    /** Get a syslog destination */
    get: { params?: Params<"org" | "id">; reply: SyslogDestinationsListReply }
    /** Change a syslog destination */
    update: { params?: Params<"org" | "id">; body?: SyslogDestinationsUpdateBody; reply: void }
    /** Delete a syslog destination */
    delete: { params?: Params<"org" | "id">; reply: void }
  }
  metrics: {
    /** Get this server's metrics, in Prometheus's text format */
    get: { reply: string }
  }
  orgSettings: {
    /** Get the org's settings */
    get: { params?: Params<"org">; reply: { href: string; num_assets_requiring_ransomware_protection: number | null } }
    /** Change the org's settings */
    update: { params?: Params<"org">; body?: { num_assets_requiring_ransomware_protection?: number }; reply: void }
  }
  ransomware: {
    /** Get the org's ransomware protection */
    summary: { params?: Params<"org">; reply: { ransomware: RansomwareSummaryReplyRansomware } }
    /** Get the history of the ransomware figures */
    timeSeries: {
      params?: Params<"org">
      body: ReadonlyArray<RansomwareTimeSeriesBody>
      reply: ReadonlyArray<RansomwareTimeSeriesReply>
    }
    /** Get the history of the ransomware figures */
    ransomwareTimeSeries: {
      params?: Params<"org">
      body: ReadonlyArray<RansomwareTimeSeriesBody>
      reply: ReadonlyArray<RansomwareTimeSeriesReply>
    }
    /** Get the state of each of a workload's risky ports */
    details: { params?: Params<"org" | "id">; reply: RansomwareDetailsReply }
  }
  appGroups: {
    /** List the app groups with their ransomware protection, the least protected first */
    riskSummary: {
      params?: Params<"org">
      query?: { max_results?: number }
      reply: ReadonlyArray<AppGroupsRiskSummaryReply>
    }
    /** Get how well each risky port is protected in an app group */
    riskDetails: { params?: Params<"org" | "id">; reply: AppGroupsRiskDetailsReply }
  }
  vulnerabilities: {
    /** List vulnerabilities */
    list: { params?: Params<"org">; query?: AcceptancesListQuery; reply: ReadonlyArray<VulnerabilitiesListReply> }
    /** Create or change many vulnerabilities, all or none */
    putAll: {
      params?: Params<"org">
      body: ReadonlyArray<VulnerabilitiesPutAllBody>
      reply: ReadonlyArray<{ href: string; status: "created" | "updated" }>
    }
    /** Get a vulnerability */
    get: { params?: Params<"org" | "id">; reply: VulnerabilitiesListReply }
    /** Delete a vulnerability and its detections */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Create or change a vulnerability */
    put: { params?: Params<"org" | "id">; body: VulnerabilitiesPutBody; reply: void }
  }
  vulnerabilityReports: {
    /** List vulnerability reports */
    list: { params?: Params<"org">; query?: AcceptancesListQuery; reply: ReadonlyArray<VulnerabilityReportsListReply> }
    /** Get a vulnerability report */
    get: { params?: Params<"org" | "id">; reply: VulnerabilityReportsListReply }
    /** Delete a vulnerability report and its detections */
    delete: { params?: Params<"org" | "id">; reply: void }
    /** Create or replace a vulnerability report */
    put: { params?: Params<"org" | "id">; body: VulnerabilityReportsPutBody; reply: void }
  }
  settings: {
    /** Get the workload settings */
    getWorkloads: { params?: Params<"org">; reply: SettingsGetWorkloadsReply }
    /** Change the workload settings */
    updateWorkloads: { params?: Params<"org">; body?: SettingsUpdateWorkloadsBody; reply: void }
  }
  health: {
    /** Get the health of the servers */
    get: { reply: ReadonlyArray<HealthGetReply> }
    /** Get the health of the servers */
    getInOrg: { params?: Params<"org">; reply: ReadonlyArray<HealthGetReply> }
  }
  system: {
    /** Test credentials */
    noop: { reply: Record<string, unknown> | ReadonlyArray<unknown> }
    /** Ask whether this server can take requests. It answers 404 when it cannot */
    nodeAvailable: { reply: Record<string, unknown> | ReadonlyArray<unknown> }
    /** Ask whether this server leads its supercluster. It answers 404 if not. A lone server is its own leader */
    leader: { reply: Record<string, unknown> | ReadonlyArray<unknown> }
    /** Get the version */
    productVersion: { reply: LoginLoginReplyProductVersion }
    /** List networks */
    networks: {
      params?: Params<"org">
      query?: { max_results?: number; name?: string; data_center?: string }
      reply: ReadonlyArray<{ href: string; name: string }>
    }
  }
}

type LabelsListQuery = {
  key?: string
  value?: string
  external_data_set?: string
  external_data_reference?: string
  usage?: boolean
  include_deleted?: boolean
  includeDeleted?: boolean
  sort?: "created" | "-created" | "updated" | "-updated" | "value" | "-value"
  cursor?: string
  max_results?: number
}

type LabelsListReply = {
  href: string
  key: string
  value: string
  external_data_set: string | null
  external_data_reference: string | null
  deleted: boolean
  usage?: Record<string, boolean>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type LabelsCreateBody = {
  key: string
  value: string
  external_data_set?: string | null
  external_data_reference?: string | null
}

type LabelsUpdateBody = {
  key?: string
  value?: string
  external_data_set?: string | null
  external_data_reference?: string | null
}

type LabelDimensionsListQuery = {
  key?: string
  display_name?: string
  external_data_set?: string
  external_data_reference?: string
  include_deleted?: boolean
  includeDeleted?: boolean
  sort?: "created" | "-created" | "updated" | "-updated" | "key" | "-key"
  cursor?: string
  max_results?: number
}

type LabelDimensionsListReplyDisplayInfo = {
  icon: string | null
  initial: string | null
  background_color: string | null
  foreground_color: string | null
  sort_ordinal: number | null
  display_name_plural: string | null
}

type LabelDimensionsListReply = {
  href: string
  key: string
  display_name: string
  display_info: LabelDimensionsListReplyDisplayInfo | null
  external_data_set: string | null
  external_data_reference: string | null
  usage: { labels: boolean; label_groups: boolean }
  deleted: boolean
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
}

type LabelDimensionsCreateBodyDisplayInfo = {
  icon?: string | null
  initial?: string | null
  background_color?: string | null
  foreground_color?: string | null
  sort_ordinal?: number | null
  display_name_plural?: string | null
}

type LabelDimensionsCreateBody = {
  key: string
  display_name: string
  display_info?: LabelDimensionsCreateBodyDisplayInfo
  external_data_set?: string | null
  external_data_reference?: string | null
}

type LabelDimensionsUpdateBody = {
  key?: string
  display_name?: string
  display_info?: LabelDimensionsCreateBodyDisplayInfo
  external_data_set?: string | null
  external_data_reference?: string | null
}

type WorkloadsListQueryVisibilityLevel =
  "flow_summary" | "flow_drops" | "flow_off" | "enhanced_data_collection" | "flow_full_detail"

type WorkloadsListQuerySort =
  "created" | "-created" | "updated" | "-updated" | "name" | "-name" | "hostname" | "-hostname"

type WorkloadsListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  hostname?: string
  os_id?: string
  ip_address?: string
  labels?: string
  managed?: boolean
  quarantined?: boolean
  online?: boolean
  soft_deleted?: boolean
  log_traffic?: boolean
  visibility_level?: WorkloadsListQueryVisibilityLevel
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  enforcement_modes?: string
  "ven.ven_type"?: "server" | "endpoint" | "containerized"
  "agent.active_pce_fqdn"?: string
  container_clusters?: string
  "last_heartbeat_on[gte]"?: string
  "last_heartbeat_at[gte]"?: string
  "last_heartbeat_on[lte]"?: string
  "last_heartbeat_at[lte]"?: string
  policy_health?: "active" | "warning" | "error" | "suspended"
  security_policy_update_mode?: "static" | "adaptive"
  "vulnerability_summary.vulnerability_exposure_score[gte]"?: number
  "vulnerability_summary.vulnerability_exposure_score[lte]"?: number
  "risk_summary.ransomware.workload_exposure_severity"?: "low" | "medium" | "high" | "critical" | "fully_protected"
  include_deleted?: boolean
  includeDeleted?: boolean
  sort?: WorkloadsListQuerySort
  cursor?: string
  max_results?: number
  representation?: string
  mode?: "idle" | "illuminated" | "selective" | "enforced"
  ven?: string
  security_policy_sync_state?: "syncing" | "applied" | "staged" | "true"
}

type WorkloadsListReplyInterfaces = {
  name: string
  address: string | null
  cidr_block: number | null
  link_state: "up" | "down" | "unknown" | null
  default_gateway_address: string | "" | null
  friendly_name: string | null
  loopback: boolean
  network?: { href: string; name: string }
  network_detection_mode: string
}

type WorkloadsListReplyServicesOpenServicePorts = {
  protocol: number
  address: string
  port: number
  process_name: string | null
  user: string | null
  package: string | null
  win_service_name: string | null
}

type WorkloadsListReplyServices = {
  uptime_seconds?: number
  created_at?: string
  open_service_ports?: ReadonlyArray<WorkloadsListReplyServicesOpenServicePorts>
}

type WorkloadsListReplyAgentConfig = {
  mode: "idle" | "illuminated" | "selective" | "enforced"
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  log_traffic: boolean
  visibility_level: WorkloadsListQueryVisibilityLevel
  security_policy_update_mode: "static" | "adaptive"
}

type WorkloadsListReplyAgentStatus = {
  status: string
  uid: string
  instance_id: string | null
  agent_version: string
  managed_since: string
  last_heartbeat_on: string
  uptime_seconds: number
  fw_config_current: boolean
  security_policy_sync_state: string
  firewall_rule_count: number
  security_policy_refresh_at: string | null
  security_policy_received_at: string | null
  security_policy_applied_at: string | null
  agent_health: ReadonlyArray<{ type: string; severity: "error" | "warning" }>
  agent_health_errors: { errors: ReadonlyArray<string>; warnings: ReadonlyArray<string> }
}

type WorkloadsListReplyAgent = {
  config: WorkloadsListReplyAgentConfig
  href?: string
  type?: "Host"
  active_pce_fqdn?: string | null
  target_pce_fqdn?: string | null
  unpair_allowed?: boolean
  secure_connect?: { matching_issuer_name: string }
  status?: WorkloadsListReplyAgentStatus
}

type WorkloadsListReplyVen = {
  href: string
  hostname: string | null
  name: string | null
  status: string
  ven_type: string
  version: string
}

type WorkloadsListReplyStagedPolicyInboundServices = {
  proto: number | null
  port: number | null
  to_port: number | null
  icmp_type: number | null
  icmp_code: number | null
  process_name: string | null
  windows_service_name: string | null
}

type WorkloadsListReplyStagedPolicyInbound = {
  action: "essential" | "quarantine" | "override_deny" | "allow" | "allow_open" | "deny"
  rule: { href: string } | null
  address_set: string
  fqdns: ReadonlyArray<string>
  services: ReadonlyArray<WorkloadsListReplyStagedPolicyInboundServices>
  stateless: boolean
  sec_connect: boolean
  machine_auth: boolean
  use_workload_subnets: ReadonlyArray<"providers" | "consumers">
  network_type?: "non_brn"
  egress_services?: ReadonlyArray<{ process_name: string | null; windows_service_name: string | null }>
  user_groups?: ReadonlyArray<string>
  has_hidden_peers?: boolean
}

type WorkloadsListReplyStagedPolicyIpTablesRulesStatements = {
  table_name: "nat" | "mangle" | "filter"
  chain_name: "PREROUTING" | "INPUT" | "OUTPUT" | "FORWARD" | "POSTROUTING"
  parameters: string
}

type WorkloadsListReplyStagedPolicyIpTablesRules = {
  rule: { href: string }
  ip_version: "4" | "6"
  statements: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRulesStatements>
}

type WorkloadsListReplyStagedPolicyWithheldRulesNeeds =
  | "essential_traffic"
  | "forwarded_traffic"
  | "open_connections"
  | "quarantine"
  | "fqdns"
  | "stateless"
  | "traceroute"
  | "sec_connect"
  | "machine_auth"
  | "ip_tables_rules"
  | "network_type"
  | "egress_services"
  | "user_groups"

type WorkloadsListReplyStagedPolicyWithheldRules = {
  rule: { href: string }
  needs: ReadonlyArray<WorkloadsListReplyStagedPolicyWithheldRulesNeeds>
}

type WorkloadsListReplyStagedPolicy = {
  suspended: boolean
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  visibility_level: WorkloadsListQueryVisibilityLevel
  log_traffic: boolean
  quarantined: boolean
  allow_traceroute: boolean
  ip_forwarding: boolean
  forwarded_traffic: "enforce" | "record"
  digest?: string
  blocked_connection_action: "drop" | "reject"
  inbound: ReadonlyArray<WorkloadsListReplyStagedPolicyInbound>
  outbound: ReadonlyArray<WorkloadsListReplyStagedPolicyInbound>
  address_sets: ReadonlyArray<{ id: string; addresses: ReadonlyArray<string> }>
  ip_tables_rules: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRules>
  withheld_rules: ReadonlyArray<WorkloadsListReplyStagedPolicyWithheldRules>
}

type WorkloadsListReplyRiskSummaryRansomware = {
  workload_exposure_severity: "low" | "medium" | "high" | "critical" | "fully_protected"
  ransomware_protection_percent: number
  last_updated_at: string
}

type WorkloadsListReplyVulnerabilitySummary = {
  num_vulnerabilities: number
  vulnerability_score: number
  max_vulnerability_score: number
  vulnerable_port_exposure: number | null
  vulnerable_port_wide_exposure: { any: boolean | null; ip_list: boolean | null }
  vulnerability_exposure_score: number | null
}

type WorkloadsListReplyDetectedVulnerabilities = {
  ip_address: string
  port: number | null
  proto: number | null
  port_exposure: number | null
  port_wide_exposure: { any: boolean | null; ip_list: boolean | null }
  workload: { href: string }
  vulnerability: { href: string; score: number; name: string }
  vulnerability_report: { href: string }
}

type WorkloadsListReply = {
  href: string
  deleted: boolean
  managed: boolean
  name: string | null
  hostname: string | null
  description: string | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  interfaces: ReadonlyArray<WorkloadsListReplyInterfaces>
  ignored_interface_names: ReadonlyArray<string>
  public_ip: string | "" | null
  os_id: string | null
  os_detail: string | null
  online: boolean
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  visibility_level: WorkloadsListQueryVisibilityLevel
  log_traffic: boolean
  service_principal_name: string | null
  distinguished_name: string | null
  agent_to_pce_certificate_authentication_id: string | null
  service_provider: string | null
  data_center: string | null
  data_center_zone: string | null
  external_data_set: string | null
  external_data_reference: string | null
  services: WorkloadsListReplyServices
  agent: WorkloadsListReplyAgent
  ven?: WorkloadsListReplyVen
  container_cluster?: { href: string; name: string }
  quarantine?: { reason: string; since: string; addresses: ReadonlyArray<string> }
  staged_policy?: WorkloadsListReplyStagedPolicy | null
  containers_inherit_host_policy: boolean
  blocked_connection_action: "drop" | "reject"
  firewall_coexistence?: { illumio_primary: boolean }
  risk_summary: { ransomware: WorkloadsListReplyRiskSummaryRansomware | null }
  vulnerability_summary?: WorkloadsListReplyVulnerabilitySummary
  vulnerabilities_summary?: WorkloadsListReplyVulnerabilitySummary
  detected_vulnerabilities?: ReadonlyArray<WorkloadsListReplyDetectedVulnerabilities>
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type WorkloadsCreateBodyInterfaces = {
  name: string
  address: string | null
  cidr_block?: number | null
  link_state?: "up" | "down" | "unknown" | null
  default_gateway_address?: string | "" | null
  friendly_name?: string | null
}

type WorkloadsCreateBodyAgentConfig = {
  mode?: "idle" | "illuminated" | "selective" | "enforced"
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
}

type WorkloadsCreateBodyAgent = {
  config?: WorkloadsCreateBodyAgentConfig
  status?: { status?: "suspended" | "active" | "unsuspend" | "unsuspended" }
}

type WorkloadsCreateBody = {
  name?: string | null
  hostname?: string | null
  description?: string | null
  labels?: ReadonlyArray<{ href: string }>
  interfaces?: ReadonlyArray<WorkloadsCreateBodyInterfaces>
  ignored_interface_names?: ReadonlyArray<string>
  public_ip?: string | "" | null
  os_id?: string | null
  os_detail?: string | null
  online?: boolean
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  service_principal_name?: string | null
  distinguished_name?: string | null
  agent_to_pce_certificate_authentication_id?: string | null
  service_provider?: string | null
  data_center?: string | null
  data_center_zone?: string | null
  external_data_set?: string | null
  external_data_reference?: string | null
  agent?: WorkloadsCreateBodyAgent
}

type WorkloadsBulkCreateReply = {
  href?: string
  status: "created" | "updated" | "validation_failure"
  token?: string
  message?: string
  errors?: ReadonlyArray<{ token: string; message: string }>
}

type WorkloadsBulkUpdateBody = {
  name?: string | null
  hostname?: string | null
  description?: string | null
  labels?: ReadonlyArray<{ href: string }>
  interfaces?: ReadonlyArray<WorkloadsCreateBodyInterfaces>
  ignored_interface_names?: ReadonlyArray<string>
  public_ip?: string | "" | null
  os_id?: string | null
  os_detail?: string | null
  online?: boolean
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  service_principal_name?: string | null
  distinguished_name?: string | null
  agent_to_pce_certificate_authentication_id?: string | null
  service_provider?: string | null
  data_center?: string | null
  data_center_zone?: string | null
  external_data_set?: string | null
  external_data_reference?: string | null
  agent?: WorkloadsCreateBodyAgent
  href?: string
  updated_at?: string
}

type WorkloadsBulkDeleteReply = { href: string | null; errors: ReadonlyArray<{ token: string; message: string }> }

type WorkloadsSetLabelsBody = {
  workloads: ReadonlyArray<{ href: string }>
  labels: ReadonlyArray<{ href: string }>
  delete_existing_keys?: ReadonlyArray<string>
  delete_existing?: boolean
}

type WorkloadsRemoveLabelsBody = {
  workloads: ReadonlyArray<{ href: string }>
  label_keys?: ReadonlyArray<string>
  labels?: ReadonlyArray<{ href: string }>
}

type WorkloadInterfacesListReply = {
  href: string
  name: string
  address: string | null
  cidr_block: number | null
  link_state: "up" | "down" | "unknown" | null
  default_gateway_address: string | "" | null
  friendly_name: string | null
  loopback: boolean
  network?: { href: string; name: string }
  network_detection_mode: string
}

type WorkloadInterfacesCreateBody = {
  name: string
  address?: string | null
  cidr_block?: number | null
  link_state: "up" | "down" | "unknown" | null
  default_gateway_address?: string | "" | null
  friendly_name?: string | null
}

type SecurityPrincipalsListQuerySort =
  "created" | "-created" | "updated" | "-updated" | "name" | "-name" | "sid" | "-sid"

type SecurityPrincipalsListQuery = {
  name?: string
  sid?: string
  sort?: SecurityPrincipalsListQuerySort
  cursor?: string
  max_results?: number
}

type SecurityPrincipalsListReply = {
  href: string
  sid: string
  name: string
  description: string | null
  deleted: boolean
  used_by_ruleset: boolean
  updated_at: string
}

type ServicesListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  port?: number
  proto?: number
  is_ransomware?: boolean
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
  include_ransomware_protection_percent?: boolean
}

type ServicesListReplyServicePorts = {
  service_name?: string
  process_name?: string
  port?: number | null
  to_port?: number
  proto?: number
  icmp_type?: number | null
  icmp_code?: number | null
}

type ServicesListReplyRiskDetailsRansomware = {
  category: "admin" | "legacy"
  severity: "low" | "medium" | "high" | "critical"
  os_platforms: ReadonlyArray<"windows" | "linux">
  average_protection_percent?: number
}

type ServicesListReply = {
  href: string
  name: string
  description: string | null
  process_name: string | null
  service_ports?: ReadonlyArray<ServicesListReplyServicePorts>
  windows_services?: ReadonlyArray<ServicesListReplyServicePorts>
  windows_egress_services?: ReadonlyArray<{ service_name?: string; process_name?: string }>
  risk_details: { ransomware: ServicesListReplyRiskDetailsRansomware | null } | null
  external_data_set: string | null
  external_data_reference: string | null
  description_url: string | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type ServicesCreateBodyServicePorts = {
  proto: number
  port?: number | null
  to_port?: number | null
  icmp_type?: number | null
  icmp_code?: number | null
}

type ServicesCreateBodyWindowsServices = {
  service_name?: string | null
  process_name?: string | null
  proto?: number | null
  port?: number | null
  to_port?: number | null
  icmp_type?: number | null
  icmp_code?: number | null
}

type ServicesCreateBodyRiskDetailsRansomware = {
  category: "admin" | "legacy"
  severity: "low" | "medium" | "high" | "critical"
  os_platforms: ReadonlyArray<"windows" | "linux">
}

type ServicesCreateBody = {
  name: string
  description?: string | null
  process_name?: string | null
  service_ports?: ReadonlyArray<ServicesCreateBodyServicePorts>
  windows_services?: ReadonlyArray<ServicesCreateBodyWindowsServices>
  windows_egress_services?: ReadonlyArray<{ service_name?: string | null; process_name?: string | null }>
  risk_details?: { ransomware?: ServicesCreateBodyRiskDetailsRansomware | null } | null
  external_data_set?: string | null
  external_data_reference?: string | null
}

type ServicesUpdateBody = {
  name?: string
  description?: string | null
  process_name?: string | null
  service_ports?: ReadonlyArray<ServicesCreateBodyServicePorts>
  windows_services?: ReadonlyArray<ServicesCreateBodyWindowsServices>
  windows_egress_services?: ReadonlyArray<{ service_name?: string | null; process_name?: string | null }>
  risk_details?: { ransomware?: ServicesCreateBodyRiskDetailsRansomware | null } | null
  external_data_set?: string | null
  external_data_reference?: string | null
}

type IpListsListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  fqdn?: string
  ip_address?: string
  ip_list?: string
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type IpListsListReplyIpRanges = { from_ip: string; to_ip?: string; exclusion: boolean; description?: string }

type IpListsListReply = {
  href: string
  name: string
  description: string | null
  ip_ranges: ReadonlyArray<IpListsListReplyIpRanges>
  fqdns: ReadonlyArray<{ fqdn: string; description?: string }>
  external_data_set: string | null
  external_data_reference: string | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type IpListsCreateBodyIpRanges = {
  from_ip: string
  to_ip?: string | null
  exclusion?: boolean
  description?: string | null
}

type IpListsCreateBody = {
  name: string
  description?: string | null
  ip_ranges?: ReadonlyArray<IpListsCreateBodyIpRanges>
  fqdns?: ReadonlyArray<{ fqdn: string; description?: string | null }>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type IpListsUpdateBody = {
  name?: string
  description?: string | null
  ip_ranges?: ReadonlyArray<IpListsCreateBodyIpRanges>
  fqdns?: ReadonlyArray<{ fqdn: string; description?: string | null }>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type LabelGroupsListQuery = {
  name?: string
  description?: string
  key?: string
  external_data_set?: string
  external_data_reference?: string
  usage?: boolean
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type LabelGroupsListReply = {
  href: string
  name: string
  description: string | null
  key: string
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  sub_groups: ReadonlyArray<{ href: string; name: string }>
  external_data_set: string | null
  external_data_reference: string | null
  usage?: Record<string, boolean>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type LabelGroupsCreateBody = {
  name: string
  description?: string | null
  key: string
  labels?: ReadonlyArray<{ href: string }>
  sub_groups?: ReadonlyArray<{ href: string }>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type LabelGroupsUpdateBody = {
  name?: string
  description?: string | null
  key?: string
  labels?: ReadonlyArray<{ href: string }>
  sub_groups?: ReadonlyArray<{ href: string }>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type RuleSetsListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  enabled?: boolean
  labels?: string
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type RuleSetsListReplyScopes = { label?: { href: string }; label_group?: { href: string }; exclusion: boolean }

type RuleSetsListReplyRulesProviders = {
  actors?: "ams" | "container_host"
  label?: { href: string }
  label_group?: { href: string }
  exclusion?: boolean
  workload?: { href: string }
  ip_list?: { href: string }
  virtual_service?: { href: string }
  virtual_server?: { href: string }
  bound_service?: { href: string }
}

type RuleSetsListReplyRulesResolveLabelsAs = {
  providers: ReadonlyArray<"workloads" | "virtual_services">
  consumers: ReadonlyArray<"workloads" | "virtual_services">
}

type RuleSetsListReplyRules = {
  href: string
  enabled: boolean
  description: string | null
  unscoped_consumers: boolean
  network_type: "brn" | "non_brn" | "all"
  egress_services: ReadonlyArray<{ href: string }>
  providers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  consumers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { port?: number; to_port?: number; proto: number }>
  resolve_labels_as: RuleSetsListReplyRulesResolveLabelsAs
  sec_connect: boolean
  stateless: boolean
  machine_auth: boolean
  consuming_security_principals: ReadonlyArray<{ href: string }>
  use_workload_subnets: ReadonlyArray<"providers" | "consumers">
  external_data_set: string | null
  external_data_reference: string | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type RuleSetsListReplyDenyRules = {
  href: string
  enabled: boolean
  description: string | null
  unscoped_consumers: boolean
  network_type: "brn" | "non_brn" | "all"
  egress_services: ReadonlyArray<{ href: string }>
  providers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  consumers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { port?: number; to_port?: number; proto: number }>
  override: boolean
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type RuleSetsListReplyIpTablesRules = {
  href: string
  enabled: boolean
  description: string | null
  ip_version: "4" | "6"
  statements: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRulesStatements>
  actors: ReadonlyArray<RuleSetsListReplyRulesProviders>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type RuleSetsListReplyLimits = {
  locked_rules: ReadonlyArray<{ href: string }>
  is_locked: boolean
  refused_in_rules: ReadonlyArray<string>
}

type RuleSetsListReply = {
  href: string
  name: string
  description: string | null
  enabled: boolean
  scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
  external_data_set: string | null
  external_data_reference: string | null
  rules: ReadonlyArray<RuleSetsListReplyRules>
  deny_rules: ReadonlyArray<RuleSetsListReplyDenyRules>
  ip_tables_rules: ReadonlyArray<RuleSetsListReplyIpTablesRules>
  caps: ReadonlyArray<string>
  limits?: RuleSetsListReplyLimits
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type RuleSetsCreateBodyScopes = { label?: { href: string }; label_group?: { href: string }; exclusion?: boolean }

type RuleSetsCreateBodyRulesProviders = {
  actors?: "ams" | "container_host"
  label?: { href: string }
  label_group?: { href: string }
  exclusion?: boolean
  workload?: { href: string }
  ip_list?: { href: string }
  virtual_service?: { href: string }
  virtual_server?: { href: string }
}

type RuleSetsCreateBodyRules = {
  href?: string
  update_type?: "create" | "update" | "delete" | null
  updated_at?: string
  enabled?: boolean
  description?: string | null
  unscoped_consumers?: boolean
  network_type?: "brn" | "non_brn" | "all"
  egress_services?: ReadonlyArray<{ href: string }>
  providers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services?: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  resolve_labels_as?: RuleSetsListReplyRulesResolveLabelsAs
  sec_connect?: boolean
  stateless?: boolean
  machine_auth?: boolean
  consuming_security_principals?: ReadonlyArray<{ href: string }>
  use_workload_subnets?: ReadonlyArray<"providers" | "consumers">
  external_data_set?: string | null
  external_data_reference?: string | null
}

type RuleSetsCreateBodyDenyRules = {
  href?: string
  update_type?: "create" | "update" | "delete" | null
  updated_at?: string
  enabled?: boolean
  description?: string | null
  unscoped_consumers?: boolean
  network_type?: "brn" | "non_brn" | "all"
  egress_services?: ReadonlyArray<{ href: string }>
  providers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services?: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  override?: boolean
  all_ips_except_for_in_consumers?: false
  all_ips_except_for_in_providers?: false
}

type RuleSetsCreateBodyIpTablesRules = {
  href?: string
  update_type?: "create" | "update" | "delete" | null
  updated_at?: string
  enabled?: boolean
  description?: string | null
  ip_version?: "4" | "6"
  statements?: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRulesStatements>
  actors?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
}

type RuleSetsCreateBody = {
  name: string
  description?: string | null
  enabled?: boolean
  scopes: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  external_data_set?: string | null
  external_data_reference?: string | null
  rules?: ReadonlyArray<RuleSetsCreateBodyRules>
  deny_rules?: ReadonlyArray<RuleSetsCreateBodyDenyRules>
  ip_tables_rules?: ReadonlyArray<RuleSetsCreateBodyIpTablesRules>
}

type RuleSetsUpdateBody = {
  name?: string
  description?: string | null
  enabled?: boolean
  scopes?: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  external_data_set?: string | null
  external_data_reference?: string | null
  rules?: ReadonlyArray<RuleSetsCreateBodyRules>
  deny_rules?: ReadonlyArray<RuleSetsCreateBodyDenyRules>
  ip_tables_rules?: ReadonlyArray<RuleSetsCreateBodyIpTablesRules>
}

type SecRulesListQuery = {
  description?: string
  enabled?: boolean
  external_data_set?: string
  external_data_reference?: string
  max_results?: number
  rule_set_href?: string
}

type SecRulesCreateBody = {
  enabled: boolean
  description?: string | null
  unscoped_consumers?: boolean
  network_type?: "brn" | "non_brn" | "all"
  egress_services?: ReadonlyArray<{ href: string }>
  providers: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  resolve_labels_as: RuleSetsListReplyRulesResolveLabelsAs
  sec_connect?: boolean
  stateless?: boolean
  machine_auth?: boolean
  consuming_security_principals?: ReadonlyArray<{ href: string }>
  use_workload_subnets?: ReadonlyArray<"providers" | "consumers">
  external_data_set?: string | null
  external_data_reference?: string | null
}

type SecRulesUpdateBody = {
  enabled?: boolean
  description?: string | null
  unscoped_consumers?: boolean
  network_type?: "brn" | "non_brn" | "all"
  egress_services?: ReadonlyArray<{ href: string }>
  providers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services?: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  resolve_labels_as?: RuleSetsListReplyRulesResolveLabelsAs
  sec_connect?: boolean
  stateless?: boolean
  machine_auth?: boolean
  consuming_security_principals?: ReadonlyArray<{ href: string }>
  use_workload_subnets?: ReadonlyArray<"providers" | "consumers">
  external_data_set?: string | null
  external_data_reference?: string | null
}

type DenyRulesListQuery = { description?: string; enabled?: boolean; override?: boolean; max_results?: number }

type DenyRulesCreateBody = {
  enabled?: boolean
  description?: string | null
  unscoped_consumers?: boolean
  network_type?: "brn" | "non_brn" | "all"
  egress_services?: ReadonlyArray<{ href: string }>
  providers: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  override?: boolean
  all_ips_except_for_in_consumers?: false
  all_ips_except_for_in_providers?: false
}

type DenyRulesUpdateBody = {
  enabled?: boolean
  description?: string | null
  unscoped_consumers?: boolean
  network_type?: "brn" | "non_brn" | "all"
  egress_services?: ReadonlyArray<{ href: string }>
  providers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services?: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  override?: boolean
  all_ips_except_for_in_consumers?: false
  all_ips_except_for_in_providers?: false
}

type IpTablesRulesCreateBody = {
  enabled: boolean
  description?: string | null
  ip_version: "4" | "6"
  statements: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRulesStatements>
  actors: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
}

type IpTablesRulesUpdateBody = {
  enabled?: boolean
  description?: string | null
  ip_version?: "4" | "6"
  statements?: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRulesStatements>
  actors?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
}

type EnforcementBoundariesListQuery = {
  name?: string
  labels?: string
  service?: string
  "service_ports.port"?: number
  "service_address.port"?: number
  "service_ports.proto"?: number
  "service_address.proto"?: number
  network_type?: "brn" | "non_brn" | "all"
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type EnforcementBoundariesListReply = {
  href: string
  name: string
  enabled: boolean
  providers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  consumers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { port?: number; to_port?: number; proto: number }>
  network_type: "brn" | "non_brn" | "all"
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type EnforcementBoundariesCreateBody = {
  name: string
  enabled?: boolean
  providers: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  network_type?: "brn" | "non_brn" | "all"
}

type EnforcementBoundariesUpdateBody = {
  name?: string
  enabled?: boolean
  providers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  ingress_services?: ReadonlyArray<{ href: string } | { proto: 6 | 17; port?: number | null; to_port?: number | null }>
  network_type?: "brn" | "non_brn" | "all"
}

type VirtualServicesListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  labels?: string
  service?: string
  "service_ports.port"?: number
  "service_address.port"?: number
  "service_ports.proto"?: number
  "service_address.proto"?: number
  "service_address.fqdn"?: string
  "service_address.ip"?: string
  usage?: boolean
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type VirtualServicesListReplyServiceAddresses = {
  ip?: string
  network?: { href: string }
  fqdn?: string
  port?: number
  description?: string
}

type VirtualServicesListReply = {
  href: string
  name: string
  description: string | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  service?: { href: string }
  service_ports?: ReadonlyArray<{ port?: number; to_port?: number; proto: number }>
  apply_to: "host_only" | "internal_bridge_network"
  ip_overrides: ReadonlyArray<string>
  service_addresses: ReadonlyArray<VirtualServicesListReplyServiceAddresses>
  external_data_set: string | null
  external_data_reference: string | null
  pce_fqdn: string | null
  usage?: Record<string, boolean>
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type VirtualServicesCreateBodyServiceAddresses = {
  ip?: string | null
  network?: { href: string } | null
  fqdn?: string | null
  port?: number | null
  description?: string | null
}

type VirtualServicesCreateBody = {
  name: string
  description?: string | null
  labels?: ReadonlyArray<{ href: string }>
  service?: { href: string } | null
  service_ports?: ReadonlyArray<{ proto: 6 | 17; port?: number | null; to_port?: number | null }>
  apply_to?: "host_only" | "internal_bridge_network"
  ip_overrides?: ReadonlyArray<string>
  service_addresses?: ReadonlyArray<VirtualServicesCreateBodyServiceAddresses>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type VirtualServicesUpdateBody = {
  name?: string
  description?: string | null
  labels?: ReadonlyArray<{ href: string }>
  service?: { href: string } | null
  service_ports?: ReadonlyArray<{ proto: 6 | 17; port?: number | null; to_port?: number | null }>
  apply_to?: "host_only" | "internal_bridge_network"
  ip_overrides?: ReadonlyArray<string>
  service_addresses?: ReadonlyArray<VirtualServicesCreateBodyServiceAddresses>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type VirtualServicesBulkUpdateBody = {
  name?: string
  description?: string | null
  labels?: ReadonlyArray<{ href: string }>
  service?: { href: string } | null
  service_ports?: ReadonlyArray<{ proto: 6 | 17; port?: number | null; to_port?: number | null }>
  apply_to?: "host_only" | "internal_bridge_network"
  ip_overrides?: ReadonlyArray<string>
  service_addresses?: ReadonlyArray<VirtualServicesCreateBodyServiceAddresses>
  external_data_set?: string | null
  external_data_reference?: string | null
  href: string
  updated_at?: string
}

type ServiceBindingsListQuery = {
  external_data_set?: string
  external_data_reference?: string
  virtual_service?: string
  workload?: string
  container_workload?: string
  sort?: "created" | "-created" | "updated" | "-updated"
  cursor?: string
  max_results?: number
}

type ServiceBindingsListReplyWorkload = { href: string; name: string | null; hostname: string | null; deleted: boolean }

type ServiceBindingsListReplyPortOverrides = { port?: number; proto?: number; new_port: number; new_to_port?: number }

type ServiceBindingsListReply = {
  href: string
  virtual_service: { href: string }
  bound_service: { href: string }
  workload?: ServiceBindingsListReplyWorkload
  container_workload?: { href: string }
  port_overrides: ReadonlyArray<ServiceBindingsListReplyPortOverrides>
  external_data_set: string | null
  external_data_reference: string | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type ServiceBindingsCreateBodyPortOverrides = {
  port?: number | null
  proto?: 6 | 17 | null
  new_port: number
  new_to_port?: number | null
}

type ServiceBindingsCreateBody = {
  virtual_service: { href: string }
  workload?: { href: string } | null
  container_workload?: { href: string } | null
  port_overrides?: ReadonlyArray<ServiceBindingsCreateBodyPortOverrides>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type VirtualServersListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  vip?: string
  vip_port?: number
  vip_proto?: number
  labels?: string
  mode?: "unmanaged" | "enforced"
  discovered_virtual_server?: string
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type VirtualServersListReply = {
  href: string
  name: string
  description: string | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  service: { href: string }
  providers: ReadonlyArray<{ label?: { href: string }; workload?: { href: string } }>
  mode: "unmanaged" | "enforced"
  discovered_virtual_server: { href: string } | null
  external_data_set: string | null
  external_data_reference: string | null
  vip_port: { vip: string; port: number; protocol: 6 | 17 } | null
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type VirtualServersCreateBody = {
  name: string
  description?: string | null
  labels: ReadonlyArray<{ href: string }>
  service: { href: string }
  providers: ReadonlyArray<{ label?: { href: string }; workload?: { href: string } }>
  mode: "unmanaged" | "enforced"
  discovered_virtual_server?: { href: string } | null
  external_data_set?: string | null
  external_data_reference?: string | null
}

type VirtualServersUpdateBody = {
  name?: string
  description?: string | null
  labels?: ReadonlyArray<{ href: string }>
  service?: { href: string }
  providers?: ReadonlyArray<{ label?: { href: string }; workload?: { href: string } }>
  mode?: "unmanaged" | "enforced"
  discovered_virtual_server?: { href: string } | null
  external_data_set?: string | null
  external_data_reference?: string | null
}

type DiscoveredVirtualServersListQuery = {
  name?: string
  vip?: string
  vip_port?: number
  vip_proto?: number
  include_deleted?: boolean
  includeDeleted?: boolean
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type DiscoveredVirtualServersListReply = {
  href: string
  name: string
  vip_port: { vip: string; port: number; protocol: 6 | 17 }
  deleted: boolean
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type DiscoveredVirtualServersCreateBody = { name: string; vip_port: { vip: string; port: number; protocol: 6 | 17 } }

type SecureConnectGatewaysListQuery = {
  name?: string
  description?: string
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type SecureConnectGatewaysListReply = {
  href: string
  name: string
  description: string | null
  address: string
  networks: ReadonlyArray<string>
  certificate: string
  ike_id: string | null
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type SecureConnectGatewaysCreateBody = {
  name: string
  description?: string | null
  address: string
  networks: ReadonlyArray<string>
  certificate: string
  ike_id?: string | null
}

type SecureConnectGatewaysUpdateBody = {
  name?: string
  description?: string | null
  address?: string
  networks?: ReadonlyArray<string>
  certificate?: string
  ike_id?: string | null
}

type FirewallSettingsGetReplyFirewallCoexistence = {
  scope: ReadonlyArray<{ href: string }>
  illumio_primary: boolean
  workload_mode?: string
}

type FirewallSettingsGetReply = {
  href: string
  static_policy_scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
  containers_inherit_host_policy_scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
  blocked_connection_reject_scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
  loopback_interfaces_in_policy_scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
  ip_forwarding_enabled_scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
  rule_hit_count_enabled_scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
  firewall_coexistence: ReadonlyArray<FirewallSettingsGetReplyFirewallCoexistence>
  ike_authentication_type: "psk" | "certificate"
  allow_captive_portal_outbound: boolean
  allow_dhcp_client: boolean
  dns_outranks_override_deny: boolean
  allow_traceroute: boolean
  allow_ipv6: boolean
  ipv6_mode: string
  log_dropped_multicast: boolean
  log_dropped_broadcast: boolean
  network_detection_mode: string
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
}

type FirewallSettingsUpdateBodyFirewallCoexistence = {
  scope: ReadonlyArray<{ href: string }>
  illumio_primary: boolean
  workload_mode?: "enforced" | "illuminated" | null
}

type FirewallSettingsUpdateBody = {
  static_policy_scopes?: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  containers_inherit_host_policy_scopes?: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  blocked_connection_reject_scopes?: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  loopback_interfaces_in_policy_scopes?: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  ip_forwarding_enabled_scopes?: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  rule_hit_count_enabled_scopes?: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
  firewall_coexistence?: ReadonlyArray<FirewallSettingsUpdateBodyFirewallCoexistence>
  ike_authentication_type?: "psk" | "certificate"
  allow_captive_portal_outbound?: boolean
  allow_dhcp_client?: boolean
  dns_outranks_override_deny?: boolean
  allow_traceroute?: boolean
  allow_ipv6?: boolean
  ipv6_mode?: string
  log_dropped_multicast?: boolean
  log_dropped_broadcast?: boolean
  network_detection_mode?: string
}

type ReferencesNamesBody = {
  labels?: ReadonlyArray<{ href: string }>
  label_groups?: ReadonlyArray<{ href: string }>
  services?: ReadonlyArray<{ href: string }>
  ip_lists?: ReadonlyArray<{ href: string }>
  workloads?: ReadonlyArray<{ href: string }>
  virtual_services?: ReadonlyArray<{ href: string }>
  virtual_servers?: ReadonlyArray<{ href: string }>
  security_principals?: ReadonlyArray<{ href: string }>
  rule_sets?: ReadonlyArray<{ href: string }>
  enforcement_boundaries?: ReadonlyArray<{ href: string }>
  auth_security_principals?: ReadonlyArray<{ href: string }>
}

type ReferencesUsesQuery = { label?: string; label_group?: string; service?: string; ip_list?: string }

type ReferencesUsesReply = {
  kind: string
  active_only: boolean
  total: number
  listed: ReadonlyArray<{ href: string; name: string | null }>
}

type ProvisioningProvisionBodyChangeSubset = {
  label_groups?: ReadonlyArray<{ href: string }>
  services?: ReadonlyArray<{ href: string }>
  rule_sets?: ReadonlyArray<{ href: string }>
  ip_lists?: ReadonlyArray<{ href: string }>
  virtual_services?: ReadonlyArray<{ href: string }>
  firewall_settings?: ReadonlyArray<{ href: string }>
  virtual_servers?: ReadonlyArray<{ href: string }>
  enforcement_boundaries?: ReadonlyArray<{ href: string }>
  secure_connect_gateways?: ReadonlyArray<{ href: string }>
}

type ProvisioningProvisionBody = {
  update_description?: string | null
  change_subset?: ProvisioningProvisionBodyChangeSubset
  override_assertions?: boolean
  changes_digest?: string
}

type ProvisioningProvisionReply = {
  href: string
  version: number
  commit_message: string | null
  workloads_affected: number
  object_counts: Record<string, number>
  created_at: string
  created_by: { href: string }
}

type ProvisioningPendingReply = {
  href: string
  name: string
  update_type: "create" | "update" | "delete"
  updated_at: string
  updated_by: { href: string }
  caps: ReadonlyArray<string>
}

type ProvisioningRevertBody = { change_subset?: ProvisioningProvisionBodyChangeSubset; diff_digest?: string }

type ProvisioningDependenciesBody = {
  operation: "commit" | "revert"
  change_subset: ProvisioningProvisionBodyChangeSubset
}

type ProvisioningDependenciesReply = {
  dependency: Record<string, { href: string }>
  required_by: Record<string, ReadonlyArray<{ href: string }>>
}

type ProvisioningImpactReply = {
  num_sets: number
  num_managed_workloads: number
  num_container_workloads: number
  num_unmanaged_workloads: number
  num_virtual_servers: number
  all_workloads_optimization: boolean
}

type ProvisioningModifiedObjectsReply = {
  href: string
  name: string
  update_type: "create" | "update" | "delete"
  updated_at: string
  updated_by: { href: string }
  object_type: string
}

type ChangesDiffQuery = { from?: "draft" | "active" | number; to?: "draft" | "active" | number; preview?: boolean }

type ChangesDiffReplyChangesDifferences = {
  field: string
  action: "create" | "update" | "delete"
  before: string | null
  after: string | null
}

type ChangesDiffReplyChanges = {
  kind: string
  object: { href: string } | null
  name: string
  action: "create" | "update" | "delete"
  edited: { at: string; by: { href: string }; name: string | null } | null
  differences: ReadonlyArray<ChangesDiffReplyChangesDifferences>
}

type ChangesDiffReplyPreviewEvidenceHosts = {
  workload: { href: string; name: string }
  strength: "none" | "weak" | "good"
  flows: number
  hours_observed: number
  num_gaps: number
  gaps: ReadonlyArray<{ since: string; until: string; reason: string }>
  caveats: ReadonlyArray<{ cause: string; reason: string }>
}

type ChangesDiffReplyPreviewEvidence = {
  num_hosts: number
  num_with_none: number
  num_weak: number
  hosts: ReadonlyArray<ChangesDiffReplyPreviewEvidenceHosts>
}

type ChangesDiffReplyPreviewNewlyBlockedGroupsBefore = {
  decision: "allowed" | "potentially_blocked" | "blocked" | "unknown"
  rules: ReadonlyArray<{ href: string; name: string | null }>
}

type ChangesDiffReplyPreviewNewlyBlockedGroupsExampleSource = {
  workload: { href: string; name: string } | null
  address: string | null
}

type ChangesDiffReplyPreviewNewlyBlockedGroupsExample = {
  source: ChangesDiffReplyPreviewNewlyBlockedGroupsExampleSource
  destination: ChangesDiffReplyPreviewNewlyBlockedGroupsExampleSource
}

type ChangesDiffReplyPreviewNewlyBlockedGroups = {
  source_labels: ReadonlyArray<{ href: string; key: string; value: string }> | null
  destination_labels: ReadonlyArray<{ href: string; key: string; value: string }> | null
  proto: number
  port: number | null
  flows: number
  connections: number
  last_seen: string
  before: ChangesDiffReplyPreviewNewlyBlockedGroupsBefore
  after: ChangesDiffReplyPreviewNewlyBlockedGroupsBefore
  example: ChangesDiffReplyPreviewNewlyBlockedGroupsExample
  acceptance?: { href: string; reason: string | null }
}

type ChangesDiffReplyPreviewNewlyBlocked = {
  flows: number
  num_groups: number
  groups: ReadonlyArray<ChangesDiffReplyPreviewNewlyBlockedGroups>
}

type ChangesDiffReplyPreviewBrokenAssertionsCounterExample = {
  summary: string
  source: ChangesDiffReplyPreviewNewlyBlockedGroupsExampleSource
  destination: ChangesDiffReplyPreviewNewlyBlockedGroupsExampleSource
  proto: number
  port?: number
  icmp_type?: number
  icmp_code?: number
  process_name?: string
  windows_service_name?: string
  decision: "allowed" | "potentially_blocked" | "blocked" | "unknown"
  rules: ReadonlyArray<{ href: string; name: string | null }>
}

type ChangesDiffReplyPreviewBrokenAssertions = {
  href: string
  name: string
  counter_example: ChangesDiffReplyPreviewBrokenAssertionsCounterExample
}

type ChangesDiffReplyPreviewWithheldRules = {
  rule: { href: string; name: string | null }
  needs: ReadonlyArray<string>
  num_hosts: number
  hosts: ReadonlyArray<{ href: string; name: string }>
}

type ChangesDiffReplyPreviewIdleRules = { rule: { href: string; name: string | null }; cause: string; reason: string }

type ChangesDiffReplyPreview = {
  outcome: "pass" | "break" | "inconclusive"
  changes_digest: string
  judged_flows: number
  unjudged_flows: number
  already_blocked_flows: number
  displaced_flows: number
  evidence: ChangesDiffReplyPreviewEvidence
  unanswered_regions: ReadonlyArray<string>
  newly_blocked: ChangesDiffReplyPreviewNewlyBlocked
  accepted: ChangesDiffReplyPreviewNewlyBlocked
  newly_potentially_blocked: ChangesDiffReplyPreviewNewlyBlocked
  newly_allowed: ChangesDiffReplyPreviewNewlyBlocked
  broken_assertions: ReadonlyArray<ChangesDiffReplyPreviewBrokenAssertions>
  ransomware_coverage: { before: number; after: number } | null
  withheld_rules: ReadonlyArray<ChangesDiffReplyPreviewWithheldRules>
  idle_rules: ReadonlyArray<ChangesDiffReplyPreviewIdleRules>
}

type ChangesDiffReply = {
  active_version: number
  changes: ReadonlyArray<ChangesDiffReplyChanges>
  digest: string | null
  preview: ChangesDiffReplyPreview | null
}

type ChangesProvisionBody = {
  change_subset?: ProvisioningProvisionBodyChangeSubset
  message?: string | null
  force?: boolean
  override_assertions?: boolean
  dry_run?: boolean
  digest?: string
}

type ChangesProvisionReplyObstacles = {
  cause: "blocks_flows" | "region_unanswered" | "breaks_assertions" | "deletes_many"
  reason: string
}

type ChangesProvisionReply = {
  outcome: "unchanged" | "planned" | "refused" | "applied"
  changes: ReadonlyArray<ChangesDiffReplyChanges>
  preview: ChangesDiffReplyPreview | null
  obstacles: ReadonlyArray<ChangesProvisionReplyObstacles>
  digest: string
  active_version: number
  num_left_pending: number
}

type ChangesRollbackBody = {
  version: number
  message?: string | null
  force?: boolean
  override_assertions?: boolean
  dry_run?: boolean
  digest?: string
}

type PolicyFilesExportReply = {
  owner: string
  files: ReadonlyArray<{ path: string; content: string }>
  num_objects: number
  num_owned_elsewhere: number
}

type PolicyFilesPlanBody = { files: ReadonlyArray<{ path: string; content: string }>; take_over?: boolean }

type PolicyFilesPlanReplyNotes = {
  cause: "drift_changed" | "drift_deleted" | "taken_over" | "pending_kept" | "not_owned"
  kind: string
  name: string
  edited: { at: string; by: { href: string }; name: string | null } | null
}

type PolicyFilesPlanReply = {
  outcome: "unchanged" | "planned" | "refused" | "applied" | "invalid"
  changes: ReadonlyArray<ChangesDiffReplyChanges>
  preview: ChangesDiffReplyPreview | null
  obstacles: ReadonlyArray<ChangesProvisionReplyObstacles>
  digest: string | null
  active_version: number
  num_left_pending: number
  problems: ReadonlyArray<{ file: string | null; line: number | null; reason: string }>
  notes: ReadonlyArray<PolicyFilesPlanReplyNotes>
}

type PolicyFilesApplyBody = {
  files: ReadonlyArray<{ path: string; content: string }>
  take_over?: boolean
  message?: string | null
  force?: boolean
  override_assertions?: boolean
  dry_run?: boolean
  digest?: string
  delete_many?: boolean
}

type PolicyFilesTestReplyResults = {
  file: string
  line: number
  name: string
  status: "passed" | "failed" | "untested"
  reason: string | null
}

type PolicyFilesTestReply = {
  outcome: "passed" | "failed" | "invalid"
  problems: ReadonlyArray<{ file: string | null; line: number | null; reason: string }>
  results: ReadonlyArray<PolicyFilesTestReplyResults>
}

type DecisionsAllowQuery = {
  src_workload?: string
  src_external_ip?: string
  src_container_workload?: string
  dst_workload?: string
  dst_external_ip?: string
  dst_container_workload?: string
  protocol?: number
  port?: number
  icmp_type?: number
  icmp_code?: number
  service?: string
  fqdn?: string
  process_name?: string
  windows_service_name?: string
}

type DecisionsAllowReply = {
  href: string
  enabled: boolean
  description: string | null
  unscoped_consumers: boolean
  network_type: "brn" | "non_brn" | "all"
  egress_services: ReadonlyArray<{ href: string }>
  providers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  consumers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { port?: number; to_port?: number; proto: number }>
  resolve_labels_as: RuleSetsListReplyRulesResolveLabelsAs
  sec_connect: boolean
  stateless: boolean
  machine_auth: boolean
  consuming_security_principals: ReadonlyArray<{ href: string }>
  use_workload_subnets: ReadonlyArray<"providers" | "consumers">
  external_data_set: string | null
  external_data_reference: string | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
  service: { href: string } | null
  ub_service: null
}

type DecisionsPolicyCheckReplySecRulesRuleSet = {
  href: string
  name: string
  enabled: boolean
  scopes: ReadonlyArray<ReadonlyArray<RuleSetsListReplyScopes>>
}

type DecisionsPolicyCheckReplySecRules = {
  href: string
  enabled: boolean
  description: string | null
  unscoped_consumers: boolean
  network_type: "brn" | "non_brn" | "all"
  egress_services: ReadonlyArray<{ href: string }>
  providers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  consumers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { port?: number; to_port?: number; proto: number }>
  resolve_labels_as: RuleSetsListReplyRulesResolveLabelsAs
  sec_connect: boolean
  stateless: boolean
  machine_auth: boolean
  consuming_security_principals: ReadonlyArray<{ href: string }>
  use_workload_subnets: ReadonlyArray<"providers" | "consumers">
  external_data_set: string | null
  external_data_reference: string | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
  rule_set: DecisionsPolicyCheckReplySecRulesRuleSet
}

type DecisionsPolicyCheckReplyDenyRulesRuleSet = {
  href: string
  name: string
  enabled: boolean
  scopes: ReadonlyArray<ReadonlyArray<RuleSetsCreateBodyScopes>>
}

type DecisionsPolicyCheckReplyDenyRules = {
  href: string
  enabled?: boolean
  description?: string | null
  unscoped_consumers?: boolean
  network_type?: "brn" | "non_brn" | "all"
  egress_services?: ReadonlyArray<{ href: string }>
  providers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  consumers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { port?: number; to_port?: number; proto: number }>
  override?: boolean
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
  rule_set: DecisionsPolicyCheckReplyDenyRulesRuleSet
}

type DecisionsPolicyCheckReplyDenyRules2 = {
  href: string
  name: string
  enabled?: boolean
  providers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  consumers: ReadonlyArray<RuleSetsListReplyRulesProviders>
  ingress_services: ReadonlyArray<{ href: string } | { port?: number; to_port?: number; proto: number }>
  network_type?: "brn" | "non_brn" | "all"
}

type DecisionsPolicyCheckReply = {
  sec_rules: ReadonlyArray<DecisionsPolicyCheckReplySecRules>
  deny_rules: ReadonlyArray<DecisionsPolicyCheckReplyDenyRules | DecisionsPolicyCheckReplyDenyRules2>
  override_deny_rules: ReadonlyArray<DecisionsPolicyCheckReplyDenyRules | DecisionsPolicyCheckReplyDenyRules2>
}

type DecisionsExplainQuery = {
  pversion?: "draft" | "active" | number
  src_workload?: string
  src_external_ip?: string
  src_container_workload?: string
  dst_workload?: string
  dst_external_ip?: string
  dst_container_workload?: string
  protocol?: number
  port?: number
  icmp_type?: number
  icmp_code?: number
  service?: string
  fqdn?: string
  process_name?: string
  windows_service_name?: string
}

type DecisionsExplainReplyOutbound = {
  verdict: "allowed" | "potentially_blocked" | "blocked" | "unknown" | null
  reason: string
  rules: ReadonlyArray<{ href: string }>
  address: string | null
}

type DecisionsExplainReply = {
  policy_decision: "allowed" | "potentially_blocked" | "blocked" | "unknown"
  boundary_decision: "blocked" | "blocked_by_override_deny" | null
  allowing_rules: ReadonlyArray<{ href: string }>
  outbound: DecisionsExplainReplyOutbound
  inbound: DecisionsExplainReplyOutbound
}

type PolicyViewGetReplyWorkloadInstructionsNetworkAccessSbIngressPp = {
  proto: number
  port: ReadonlyArray<string>
  icmp_type: number | null
  icmp_code: number | null
  process_name: string | null
  windows_service_name: string | null
}

type PolicyViewGetReplyWorkloadInstructionsNetworkAccessSbIngress = {
  position: number
  action: "essential" | "quarantine" | "override_deny" | "allow" | "allow_open" | "deny"
  rule: { href: string } | null
  stateless: boolean
  sec_connect: boolean
  machine_auth: boolean
  use_workload_subnets: ReadonlyArray<"providers" | "consumers">
  network_type?: "non_brn"
  egress_services?: ReadonlyArray<{ process_name: string | null; windows_service_name: string | null }>
  user_groups?: ReadonlyArray<string>
  peer_sets: ReadonlyArray<string>
  has_hidden_peers: boolean
  pp: ReadonlyArray<PolicyViewGetReplyWorkloadInstructionsNetworkAccessSbIngressPp>
}

type PolicyViewGetReplyWorkloadInstructionsNetworkAccessSb = {
  ingress: ReadonlyArray<PolicyViewGetReplyWorkloadInstructionsNetworkAccessSbIngress>
  egress: ReadonlyArray<PolicyViewGetReplyWorkloadInstructionsNetworkAccessSbIngress>
}

type PolicyViewGetReplyWorkloadInstructionsNetworkAccess = {
  sb: PolicyViewGetReplyWorkloadInstructionsNetworkAccessSb
  deny: PolicyViewGetReplyWorkloadInstructionsNetworkAccessSb
  custom: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRules>
}

type PolicyViewGetReplyWorkloadInstructions = {
  id: string
  visibility: WorkloadsListQueryVisibilityLevel
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  blocked_connection_action: "drop" | "reject"
  suspended: boolean
  quarantined: boolean
  network_access: PolicyViewGetReplyWorkloadInstructionsNetworkAccess
  withheld_rules: ReadonlyArray<WorkloadsListReplyStagedPolicyWithheldRules>
}

type PolicyViewGetReplySetsNetworks = {
  type: "ipv4" | "ipv6"
  sets: ReadonlyArray<{ id: string; ips: ReadonlyArray<string>; names: ReadonlyArray<string> }>
}

type PolicyViewGetReply = {
  workload_instructions: ReadonlyArray<PolicyViewGetReplyWorkloadInstructions>
  sets: { networks: ReadonlyArray<PolicyViewGetReplySetsNetworks> }
}

type RuleSearchSearchBody = {
  providers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  consumers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  providers_or_consumers?: ReadonlyArray<RuleSetsCreateBodyRulesProviders>
  resolve_actors?: boolean
  ingress_services?: ReadonlyArray<{ href: string } | ServicesCreateBodyWindowsServices>
  consuming_security_principals?: ReadonlyArray<{ href: string }>
  description?: string
  enabled?: boolean
  sec_connect?: boolean
  machine_auth?: boolean
  stateless?: boolean
  unscoped_consumers?: boolean
  update_type?: "create" | "update" | "delete" | null
  max_results?: number
  rule_types?: ReadonlyArray<"sec_rules" | "deny_rules" | "override_deny_rules" | "ip_tables_rules">
}

type RuleSearchSearchReplyIpTablesRules = {
  href: string
  enabled: boolean
  description: string | null
  ip_version: "4" | "6"
  statements: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRulesStatements>
  actors: ReadonlyArray<RuleSetsListReplyRulesProviders>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
  deleted_at: string | null
  deleted_by: { href: string } | null
  update_type: "create" | "update" | "delete" | null
  rule_set: DecisionsPolicyCheckReplySecRulesRuleSet
}

type RuleSearchSearchReply = {
  sec_rules: ReadonlyArray<DecisionsPolicyCheckReplySecRules>
  deny_rules: ReadonlyArray<DecisionsPolicyCheckReplyDenyRules | DecisionsPolicyCheckReplyDenyRules2>
  override_deny_rules: ReadonlyArray<DecisionsPolicyCheckReplyDenyRules | DecisionsPolicyCheckReplyDenyRules2>
  ip_tables_rules: ReadonlyArray<RuleSearchSearchReplyIpTablesRules>
}

type RuleSearchCoverageBodySource = {
  labels?: ReadonlyArray<{ href: string }>
  workload?: { href: string }
  container_workload?: { href: string }
  ip_list?: { href: string }
  virtual_service?: { href: string }
  virtual_server?: { href: string }
  actors?: "ams" | "all"
}

type RuleSearchCoverageBodyServices = {
  port?: number
  icmp_type?: number
  icmp_code?: number
  process_name?: string
  windows_service_name?: string
  os_type?: "windows" | "linux"
  protocol: number
}

type RuleSearchCoverageBodyResolveLabelsAs = {
  source?: ReadonlyArray<"workloads" | "virtual_services">
  destination?: ReadonlyArray<"workloads" | "virtual_services">
}

type RuleSearchCoverageBody = {
  source: RuleSearchCoverageBodySource
  destination: RuleSearchCoverageBodySource
  services: ReadonlyArray<RuleSearchCoverageBodyServices>
  resolve_labels_as?: RuleSearchCoverageBodyResolveLabelsAs
}

type RuleSearchCoverageReply = {
  rules: Record<string, string>
  edges: ReadonlyArray<ReadonlyArray<ReadonlyArray<string>>>
  deny_rules?: Record<string, string>
  deny_edges?: ReadonlyArray<ReadonlyArray<ReadonlyArray<string>>>
  override_deny_rules?: Record<string, string>
  override_deny_edges?: ReadonlyArray<ReadonlyArray<ReadonlyArray<string>>>
}

type AnalysisPreviewBodySuppose = {
  workloads?: ReadonlyArray<{ href: string }>
  matching?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  remove_keys?: ReadonlyArray<string>
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  forwarded_traffic?: "enforce" | "record"
}

type AnalysisPreviewBody = {
  change_subset?: ProvisioningProvisionBodyChangeSubset
  suppose?: ReadonlyArray<AnalysisPreviewBodySuppose>
  start_date?: string | null
  end_date?: string | null
  max_results?: number
}

type AnalysisBlastRadiusQuery = {
  workload?: string
  pversion?: "draft" | "active" | number
  ports?: string
  listening_only?: boolean
  max_hops?: number
  max_results?: number
}

type AnalysisBlastRadiusReplyReachedPath = {
  workload: { href: string; name: string } | null
  proto: number
  port: number | null
}

type AnalysisBlastRadiusReplyReached = {
  workload: { href: string; name: string }
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  hops: number
  path: ReadonlyArray<AnalysisBlastRadiusReplyReachedPath>
}

type AnalysisBlastRadiusReply = {
  origin: { href: string; name: string }
  total: number
  reached: ReadonlyArray<AnalysisBlastRadiusReplyReached>
}

type AssertionsListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  reaches?: "never" | "always"
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type AssertionsListReplyServices = {
  proto: number
  port: number | null
  to_port: number | null
  icmp_type: number | null
  icmp_code: number | null
}

type AssertionsListReply = {
  href: string
  name: string
  description: string | null
  enabled: boolean
  reaches: "never" | "always"
  sources: ReadonlyArray<{ label: { href: string }; exclusion: boolean }>
  destinations: ReadonlyArray<{ label: { href: string }; exclusion: boolean }>
  services: ReadonlyArray<AssertionsListReplyServices>
  external_data_set: string | null
  external_data_reference: string | null
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type AssertionsCreateBody = {
  name: string
  description?: string | null
  enabled?: boolean
  reaches: "never" | "always"
  sources?: ReadonlyArray<{ label: { href: string }; exclusion?: boolean }>
  destinations?: ReadonlyArray<{ label: { href: string }; exclusion?: boolean }>
  services?: ReadonlyArray<ServicesCreateBodyServicePorts>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type AssertionsUpdateBody = {
  name?: string
  description?: string | null
  enabled?: boolean
  reaches?: "never" | "always"
  sources?: ReadonlyArray<{ label: { href: string }; exclusion?: boolean }>
  destinations?: ReadonlyArray<{ label: { href: string }; exclusion?: boolean }>
  services?: ReadonlyArray<ServicesCreateBodyServicePorts>
  external_data_set?: string | null
  external_data_reference?: string | null
}

type AssertionsCheckReply = {
  status: "holds" | "broken" | "empty"
  counter_example: ChangesDiffReplyPreviewBrokenAssertionsCounterExample | null
}

type AcceptancesListQuery = {
  sort?: "created" | "-created" | "updated" | "-updated"
  cursor?: string
  max_results?: number
}

type AcceptancesListReplySource = {
  workload: { href: string; name: string } | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  address: string | null
}

type AcceptancesListReply = {
  href: string
  reason: string
  source: AcceptancesListReplySource
  destination: AcceptancesListReplySource
  services: ReadonlyArray<AssertionsListReplyServices>
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type AcceptancesCreateBodySource = {
  workload?: { href: string } | null
  labels?: ReadonlyArray<{ href: string }>
  address?: string | null
}

type AcceptancesCreateBody = {
  reason: string
  source?: AcceptancesCreateBodySource
  destination?: AcceptancesCreateBodySource
  services?: ReadonlyArray<ServicesCreateBodyServicePorts>
}

type AcceptancesUpdateBody = {
  reason?: string
  source?: AcceptancesCreateBodySource
  destination?: AcceptancesCreateBodySource
  services?: ReadonlyArray<ServicesCreateBodyServicePorts>
}

type TrafficMapDrawBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  start_date?: string | null
  end_date?: string | null
  by?: ReadonlyArray<string>
  open?: string | null
  fold_shared?: boolean
  max_results?: number
}

type TrafficMapDrawReplyNodes = {
  key: string
  kind: "group" | "ip_list" | "network" | "internet" | "host" | "address"
  name: string
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  workload: { href: string } | null
  ip_list: { href: string } | null
  parent: string | null
  num_talking: number
  num_hosts: number | null
}

type TrafficMapDrawReplyLinksActive = {
  decision: "allowed" | "potentially_blocked" | "blocked" | "unknown"
  allowed: number
  potentially_blocked: number
  blocked: number
}

type TrafficMapDrawReplyLinksServices = {
  service: string
  name: string | null
  is_shared: boolean
  flows: number
  attempts: number
  connections: number
  last_seen: string
  active: TrafficMapDrawReplyLinksActive
  draft: TrafficMapDrawReplyLinksActive
}

type TrafficMapDrawReplyLinks = {
  source: string
  destination: string
  flows: number
  attempts: number
  connections: number
  last_seen: string
  active: TrafficMapDrawReplyLinksActive
  draft: TrafficMapDrawReplyLinksActive
  num_services: number
  services: ReadonlyArray<TrafficMapDrawReplyLinksServices>
}

type TrafficMapDrawReplySharedServices = {
  node: string
  node_name: string
  side: "destination" | "source"
  service: string
  name: string | null
  num_hosts: number
  flows: number
  attempts: number
  connections: number
  last_seen: string
  active: TrafficMapDrawReplyLinksActive
  draft: TrafficMapDrawReplyLinksActive
}

type TrafficMapDrawReply = {
  nodes: ReadonlyArray<TrafficMapDrawReplyNodes>
  opened: TrafficMapDrawReplyNodes | null
  num_links: number
  links: ReadonlyArray<TrafficMapDrawReplyLinks>
  shared_services: ReadonlyArray<TrafficMapDrawReplySharedServices>
  num_folded_links: number
  unanswered_regions: ReadonlyArray<string>
}

type TrafficMapFlowsOfLinkBodyLink = {
  by?: ReadonlyArray<string>
  open?: string | null
  source: string
  destination: string
}

type TrafficMapFlowsOfLinkBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  start_date?: string | null
  end_date?: string | null
  link: TrafficMapFlowsOfLinkBodyLink
  fold_shared?: boolean
  max_results?: number
}

type TrafficMapFlowsOfLinkReplyFlowsSource = {
  workload: { href: string } | null
  name: string | null
  address: string | null
}

type TrafficMapFlowsOfLinkReplyFlows = {
  source: TrafficMapFlowsOfLinkReplyFlowsSource
  destination: TrafficMapFlowsOfLinkReplyFlowsSource
  service: string
  outcome: "made" | "unanswered" | "blocked"
  connections: number
  days: number
  last_seen: string
  active: ChangesDiffReplyPreviewNewlyBlockedGroupsBefore
  draft: ChangesDiffReplyPreviewNewlyBlockedGroupsBefore
}

type TrafficMapFlowsOfLinkReply = {
  unanswered_regions: ReadonlyArray<string>
  num_flows: number
  flows: ReadonlyArray<TrafficMapFlowsOfLinkReplyFlows>
}

type SuggestionsSuggestBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  start_date?: string | null
  end_date?: string | null
  by?: ReadonlyArray<string>
  link?: TrafficMapFlowsOfLinkBodyLink
  ransomware?: boolean
  max_results?: number
}

type SuggestionsSuggestReplyFlows = { allowed: number; recommended: number; for_review: number; apart: number }

type SuggestionsSuggestReplySuggestionsReasonsCause =
  | "rare"
  | "few_hosts"
  | "sweep_like"
  | "one_way"
  | "broadcast"
  | "risky_port"
  | "unlabelled"
  | "named_hosts"
  | "many_addresses"
  | "doubtful_use"
  | "no_traffic"
  | "unused"

type SuggestionsSuggestReplySuggestionsTerms = {
  from: ReadonlyArray<string>
  to: ReadonlyArray<string>
  services: ReadonlyArray<string>
  extra_scope: boolean
}

type SuggestionsSuggestReplySuggestionsEvidenceExample = {
  source: TrafficMapFlowsOfLinkReplyFlowsSource
  destination: TrafficMapFlowsOfLinkReplyFlowsSource
  service: string
}

type SuggestionsSuggestReplySuggestionsEvidence = {
  sources: number
  destinations: number
  pairs: number
  ports: number
  connections: number
  days: number
  last_seen: string | null
  example: SuggestionsSuggestReplySuggestionsEvidenceExample | null
}

type SuggestionsSuggestReplySuggestions = {
  id: string
  kind: "allow" | "boundary" | "narrow" | "remove"
  is_recommended: boolean
  reasons: ReadonlyArray<{ cause: SuggestionsSuggestReplySuggestionsReasonsCause; reason: string }>
  rule_set: { href: string | null; name: string; scopes: ReadonlyArray<string> } | null
  boundary_name: string | null
  line: string | null
  terms: SuggestionsSuggestReplySuggestionsTerms
  replaces: { href: string; line: string } | null
  new_ip_lists: ReadonlyArray<{ name: string; entries: ReadonlyArray<string> }>
  new_services: ReadonlyArray<{ name: string; entries: ReadonlyArray<string> }>
  requires: ReadonlyArray<string>
  evidence: SuggestionsSuggestReplySuggestionsEvidence | null
  opens: { sources: number; destinations: number; pairs: number; ports: number } | null
  may_apply: boolean
}

type SuggestionsSuggestReplyApartCause =
  "sweep" | "roaming" | "assertion" | "deny" | "blocked" | "unanswered" | "reply" | "unlabelled_pod" | "outside_scope"

type SuggestionsSuggestReplyApart = {
  cause: SuggestionsSuggestReplyApartCause
  reason: string
  source: string
  destination: string
  services: ReadonlyArray<string>
  sources: number
  destinations: number
  pairs: number
  ports: number
  connections: number
  days: number
  last_seen: string | null
  example: SuggestionsSuggestReplySuggestionsEvidenceExample | null
}

type SuggestionsSuggestReplyUnlabelled = {
  workload: { href: string; name: string }
  missing_keys: ReadonlyArray<string>
  proposed: ReadonlyArray<{ href: string; key: string; value: string }>
  likeness: number | null
}

type SuggestionsSuggestReply = {
  num_days: number
  flows: SuggestionsSuggestReplyFlows
  num_recommended: number
  num_for_review: number
  suggestions: ReadonlyArray<SuggestionsSuggestReplySuggestions>
  num_apart: number
  apart: ReadonlyArray<SuggestionsSuggestReplyApart>
  num_unlabelled: number
  unlabelled: ReadonlyArray<SuggestionsSuggestReplyUnlabelled>
  coverage: { before: number; after: number; once_selective: number } | null
}

type SuggestionsApplyBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  start_date?: string | null
  end_date?: string | null
  by?: ReadonlyArray<string>
  link?: TrafficMapFlowsOfLinkBodyLink
  ransomware?: boolean
  ids: ReadonlyArray<string>
  dry_run?: boolean
}

type LoginLoginReplyOrgsRoleScopesScope = {
  href?: string
  key?: string
  value?: string
  label?: { href: string; key?: string; value?: string }
  label_group?: { href: string; key?: string; name?: string }
}

type LoginLoginReplyOrgsRoleScopes = {
  href: string
  role: { href: string }
  scope: ReadonlyArray<LoginLoginReplyOrgsRoleScopesScope>
}

type LoginLoginReplyOrgs = {
  href: string
  org_href: string
  org_id: number
  display_name: string
  role_scopes: ReadonlyArray<LoginLoginReplyOrgsRoleScopes>
}

type LoginLoginReplyProductVersion = {
  version: string
  build: number
  long_display: string
  short_display: string
  release_info: string
  engineering_info: string
}

type LoginLoginReply = {
  href: string
  username: string
  type: string
  full_name: string | null
  time_zone: string | null
  last_login_on: string | null
  last_login_ip_address: string | null
  auth_username: string
  session_token?: string
  local: boolean
  inactivity_expiration_minutes: number
  start: string
  login_url: string
  orgs: ReadonlyArray<LoginLoginReplyOrgs>
  product_version: LoginLoginReplyProductVersion
}

type SessionGetReplyCallerAbilitiesCapability =
  | "basics"
  | "account"
  | "users"
  | "access"
  | "authentication"
  | "objects"
  | "rule_sets"
  | "policy"
  | "policy_restore"
  | "assertions"
  | "workloads"
  | "quarantine"
  | "pairing"
  | "pairing_authorities"
  | "virtual_services"
  | "virtual_servers"
  | "firewall"
  | "containers"
  | "traffic"
  | "flow_upload"
  | "events"
  | "event_settings"
  | "traffic_collector"
  | "settings"
  | "reports"

type SessionGetReplyCallerAbilities = {
  capability: SessionGetReplyCallerAbilitiesCapability
  read: "nowhere" | "in_scope" | "everywhere"
  write: "nowhere" | "in_scope" | "everywhere"
  provision: "nowhere" | "in_scope" | "everywhere"
}

type SessionGetReplyCaller = {
  name: string
  user: { href: string; local: boolean } | null
  org: { href: string; id: number; name: string }
  abilities: ReadonlyArray<SessionGetReplyCallerAbilities>
  rule_set_scopes: ReadonlyArray<ReadonlyArray<{ label?: { href: string }; label_group?: { href: string } }>>
}

type SessionGetReply = {
  caller: SessionGetReplyCaller | null
  authentication_type: "Local" | "RADIUS" | "SAML" | "LDAP"
}

type UsersListReply = {
  href: string
  username: string
  type: string
  full_name: string | null
  time_zone: string | null
  last_login_on: string | null
  last_login_ip_address: string | null
  id: number
  uuid: string
  locked: boolean
  login_count: number
  effective_groups: ReadonlyArray<string>
  local_profile?: { pending_invitation: boolean }
  invitation_token?: string
  created_at: string
  updated_at: string
}

type UsersCreateBody = {
  username: string
  type: "local" | "external"
  full_name?: string | null
  time_zone?: string | null
  locked?: boolean
  display_name?: string | null
}

type UsersUpdateBody = {
  username?: string
  type?: "local" | "external"
  full_name?: string | null
  time_zone?: string | null
  locked?: boolean
}

type ApiKeysListReply = {
  href: string
  key_id: string
  auth_username: string
  name: string
  description: string | null
  access_restriction: { href: string } | null
  created_at: string
  updated_at: string
}

type ApiKeysCreateBody = { name: string; description?: string | null; access_restriction?: { href: string } | null }

type ApiKeysCreateReply = {
  href: string
  key_id: string
  auth_username: string
  name: string
  description: string | null
  access_restriction: { href: string } | null
  created_at: string
  updated_at: string
  expires_in_seconds: number
  secret: string
}

type ApiKeysUpdateBody = { name?: string; description?: string | null; access_restriction?: { href: string } | null }

type ApiKeysListInOrgQueryRole =
  | "owner"
  | "admin"
  | "read_only"
  | "global_object_provisioner"
  | "ruleset_manager"
  | "limited_ruleset_manager"
  | "ruleset_provisioner"
  | "ruleset_viewer"
  | "workload_manager"

type ApiKeysListInOrgQuery = {
  type?: "user" | "service_account"
  state?: "active" | "expired"
  name?: string
  username?: string
  role?: ApiKeysListInOrgQueryRole
  max_results?: number
}

type ApiKeysListInOrgReplyPermissions = {
  role: { href: string }
  scope: ReadonlyArray<LoginLoginReplyOrgsRoleScopesScope>
}

type ApiKeysListInOrgReply = {
  href: string
  key_id: string
  auth_username: string
  name: string
  description: string | null
  access_restriction: { href: string } | null
  created_at: string
  updated_at: string
  expires_in_seconds: number
  state: string
  last_login_on: string | null
  created_by: { href: string }
  account: { href: string; type: string; name: string }
  permissions: ReadonlyArray<ApiKeysListInOrgReplyPermissions>
}

type ServiceAccountsListQuery = {
  name?: string
  role?: ApiKeysListInOrgQueryRole
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type ServiceAccountsListReplyApiKeys = {
  href: string
  key_id: string
  auth_username: string
  name: string
  description: string | null
  access_restriction: { href: string } | null
  created_at: string
  updated_at: string
  expires_in_seconds: number
}

type ServiceAccountsListReply = {
  href: string
  name: string
  description: string | null
  permissions: ReadonlyArray<LoginLoginReplyOrgsRoleScopes>
  api_keys: ReadonlyArray<ServiceAccountsListReplyApiKeys>
  api_key?: ApiKeysCreateReply
  access_restriction: { href: string } | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type ServiceAccountsCreateBodyApiKey = { expires_in_seconds?: number; access_restriction?: { href: string } | null }

type ServiceAccountsCreateBody = {
  name: string
  description?: string | null
  permissions: ReadonlyArray<ApiKeysListInOrgReplyPermissions>
  access_restriction?: { href: string } | null
  api_key?: ServiceAccountsCreateBodyApiKey
}

type ServiceAccountsUpdateBody = {
  name?: string
  description?: string | null
  permissions?: ReadonlyArray<ApiKeysListInOrgReplyPermissions>
  access_restriction?: { href: string } | null
}

type AuthSecurityPrincipalsListQuery = {
  name?: string
  type?: "user" | "group"
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type AuthSecurityPrincipalsListReply = {
  href: string
  type: "user" | "group"
  name: string | null
  display_name: string | null
  access_restriction: { href: string } | null
  updated_at: string
}

type AuthSecurityPrincipalsCreateBody = {
  type: "user" | "group"
  name: string
  display_name?: string | null
  access_restriction?: { href: string } | null
}

type AuthSecurityPrincipalsUpdateBody = {
  type?: "user" | "group"
  name?: string
  display_name?: string | null
  access_restriction?: { href: string } | null
}

type PermissionsListQuery = {
  role?: string
  scope?: string
  auth_security_principal?: string
  sort?: "created" | "-created" | "updated" | "-updated"
  cursor?: string
  max_results?: number
}

type PermissionsListReply = {
  href: string
  role: { href: string }
  scope: ReadonlyArray<LoginLoginReplyOrgsRoleScopesScope>
  auth_security_principal: { href: string }
  updated_at: string
}

type PermissionsCreateBody = {
  role: { href: string }
  scope: ReadonlyArray<LoginLoginReplyOrgsRoleScopesScope>
  auth_security_principal: { href: string }
}

type PermissionsUpdateBody = {
  role?: { href: string }
  scope?: ReadonlyArray<LoginLoginReplyOrgsRoleScopesScope>
  auth_security_principal?: { href: string }
}

type AccessRestrictionsListQuery = {
  name?: string
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type AccessRestrictionsListReply = {
  href: string
  name: string
  description: string | null
  ips: ReadonlyArray<string>
  enforcement_exclusions: ReadonlyArray<"api_keys" | "user_sessions">
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type AccessRestrictionsCreateBody = {
  name: string
  description?: string | null
  ips: ReadonlyArray<string>
  enforcement_exclusions?: ReadonlyArray<"api_keys" | "user_sessions">
}

type AccessRestrictionsUpdateBody = {
  name?: string
  description?: string | null
  ips?: ReadonlyArray<string>
  enforcement_exclusions?: ReadonlyArray<"api_keys" | "user_sessions">
}

type PasswordPolicyGetReply = {
  require_type_number: boolean
  require_type_lowercase: boolean
  require_type_uppercase: boolean
  require_type_symbol: boolean
  min_characters_per_type: number
  min_length: number
  min_changed_characters: number
  history_count: number
  expire_time_days: number
  session_timeout_minutes: number
  session_lifetime_minutes: number
  updated_at: string
  updated_by: { username: string } | null
}

type PasswordPolicyUpdateBody = {
  require_type_number?: boolean
  require_type_lowercase?: boolean
  require_type_uppercase?: boolean
  require_type_symbol?: boolean
  min_characters_per_type?: number
  min_length?: number
  min_changed_characters?: number
  history_count?: number
  expire_time_days?: number
  session_timeout_minutes?: number
  session_lifetime_minutes?: number
}

type LdapConfigsListReply = {
  href: string
  name: string | null
  address: string
  request_timeout_seconds: number
  pce_fqdn: string | null
  authentication_method: "LDAP" | "LDAPS" | "STARTTLS"
  tls_ca_bundle: string | null
  insecure_disable_tls_certificate_verification: boolean
  bind_distinguished_name: string | null
  user_base_distinguished_name: string
  user_distinguished_name_pattern: string | null
  user_base_filter: string | null
  username_attribute: string
  full_name_attribute: string | null
  user_memberof_attribute: string | null
  port?: number
  is_bind_password_set: boolean
  created_at: string
  updated_at: string
  created_by: { username: string }
  updated_by: { username: string }
}

type LdapConfigsCreateBody = {
  name?: string | null
  address: string
  request_timeout_seconds?: number
  pce_fqdn?: string | null
  authentication_method: "LDAP" | "LDAPS" | "STARTTLS"
  tls_ca_bundle?: string | null
  insecure_disable_tls_certificate_verification?: boolean
  bind_distinguished_name?: string | null
  user_base_distinguished_name: string
  user_distinguished_name_pattern?: string | null
  user_base_filter?: string | null
  username_attribute: string
  full_name_attribute?: string | null
  user_memberof_attribute?: string | null
  port?: number
  bind_password?: string | null
}

type LdapConfigsUpdateBody = {
  name?: string | null
  address?: string
  request_timeout_seconds?: number
  pce_fqdn?: string | null
  authentication_method?: "LDAP" | "LDAPS" | "STARTTLS"
  tls_ca_bundle?: string | null
  insecure_disable_tls_certificate_verification?: boolean
  bind_distinguished_name?: string | null
  user_base_distinguished_name?: string
  user_distinguished_name_pattern?: string | null
  user_base_filter?: string | null
  username_attribute?: string
  full_name_attribute?: string | null
  user_memberof_attribute?: string | null
  port?: number
  bind_password?: string | null
}

type LdapConfigsVerifyConnectionReplyUser = {
  username: string
  full_name: string | null
  groups: ReadonlyArray<string>
}

type LdapConfigsVerifyConnectionReply = {
  verified: boolean
  errors?: ReadonlyArray<{ token: string; message: string }>
  user?: LdapConfigsVerifyConnectionReplyUser
}

type RadiusConfigsListReply = {
  href: string
  name: string | null
  address: string
  request_timeout_seconds: number
  port: number
  authentication_method: "PAP"
  is_secret_set: boolean
  created_at: string
  updated_at: string
  created_by: { username: string }
  updated_by: { username: string }
}

type RadiusConfigsCreateBody = {
  name?: string | null
  address: string
  request_timeout_seconds?: number
  port?: number
  authentication_method?: "PAP"
  secret?: string
}

type RadiusConfigsUpdateBody = {
  name?: string | null
  address?: string
  request_timeout_seconds?: number
  port?: number
  authentication_method?: "PAP"
  secret?: string
}

type SamlConfigsListReply = {
  href: string
  idp_issuer: string | null
  idp_cert: string | null
  idp_sso_target_url: string | null
  idp_slo_target_url: string | null
  authn_context: string
  force_authn: boolean
  sign_authn_request: boolean
  name_identifier_format: string
  pce_signing_cert: string | null
  pce_signing_cert_expires_at: string | null
  cluster_fqdn: string
  issuer: string
  consumer_service_url: string
  consumer_logout_url: string
  created_at: string
  updated_at: string
  created_by: { username: string }
  updated_by: { username: string }
}

type SamlConfigsUpdateBody = {
  idp_issuer?: string | null
  idp_cert?: string | null
  idp_sso_target_url?: string | null
  idp_slo_target_url?: string | null
  authn_context?: string
  force_authn?: boolean
  sign_authn_request?: boolean
  name_identifier_format?: string
}

type SamlConfigsRenewSigningCertificateReply = {
  pce_signing_cert: string | null
  pce_signing_cert_expires_at: string | null
}

type PairingProfilesListQuery = {
  name?: string
  description?: string
  external_data_set?: string
  external_data_reference?: string
  agent_software_release?: string
  ven_type?: "specified_during_activation" | "server" | "endpoint"
  labels?: string
  sort?: "created" | "-created" | "updated" | "-updated" | "name" | "-name"
  cursor?: string
  max_results?: number
}

type PairingProfilesListReply = {
  href: string
  name: string | null
  description: string | null
  enabled: boolean
  allowed_uses_per_key: number | "unlimited"
  key_lifespan: number | "unlimited"
  labels: ReadonlyArray<{ href: string }>
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  visibility_level: WorkloadsListQueryVisibilityLevel
  log_traffic: boolean
  role_label_lock: boolean
  app_label_lock: boolean
  env_label_lock: boolean
  loc_label_lock: boolean
  enforcement_mode_lock: boolean
  visibility_level_lock: boolean
  log_traffic_lock: boolean
  ven_type: "specified_during_activation" | "server" | "endpoint"
  agent_software_release: string | null
  external_data_set: string | null
  external_data_reference: string | null
  mode?: "idle" | "illuminated" | "selective" | "enforced"
  mode_lock?: boolean
  is_default: boolean
  total_use_count: number
  last_pairing_at: string | null
  last_pairing_key_generated_at: string | null
  last_pairing_key_generated_by: { href: string } | null
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type PairingProfilesCreateBody = {
  name?: string | null
  description?: string | null
  enabled: boolean
  allowed_uses_per_key?: number | "unlimited"
  key_lifespan?: number | "unlimited"
  labels?: ReadonlyArray<{ href: string }>
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  role_label_lock?: boolean
  app_label_lock?: boolean
  env_label_lock?: boolean
  loc_label_lock?: boolean
  enforcement_mode_lock?: boolean
  visibility_level_lock?: boolean
  log_traffic_lock?: boolean
  ven_type?: "specified_during_activation" | "server" | "endpoint"
  agent_software_release?: string | null
  external_data_set?: string | null
  external_data_reference?: string | null
  mode?: "idle" | "illuminated" | "selective" | "enforced"
  mode_lock?: boolean
}

type PairingProfilesUpdateBody = {
  name?: string | null
  description?: string | null
  enabled?: boolean
  allowed_uses_per_key?: number | "unlimited"
  key_lifespan?: number | "unlimited"
  labels?: ReadonlyArray<{ href: string }>
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  role_label_lock?: boolean
  app_label_lock?: boolean
  env_label_lock?: boolean
  loc_label_lock?: boolean
  enforcement_mode_lock?: boolean
  visibility_level_lock?: boolean
  log_traffic_lock?: boolean
  ven_type?: "specified_during_activation" | "server" | "endpoint"
  agent_software_release?: string | null
  external_data_set?: string | null
  external_data_reference?: string | null
  mode?: "idle" | "illuminated" | "selective" | "enforced"
  mode_lock?: boolean
}

type PairingAuthoritiesListReplyIssuers = {
  subject: string
  expires_at: string
  revocation_lists: ReadonlyArray<{ issued_at: string; next_update: string | null; revoked: number }>
}

type PairingAuthoritiesListReplyServiceKeysEncryptionType =
  "aes128-cts-hmac-sha1-96" | "aes256-cts-hmac-sha1-96" | "aes128-cts-hmac-sha256-128" | "aes256-cts-hmac-sha384-192"

type PairingAuthoritiesListReplyServiceKeys = {
  principal: string
  version: number
  encryption_type: PairingAuthoritiesListReplyServiceKeysEncryptionType
}

type PairingAuthoritiesListReply = {
  href: string
  name: string
  description: string | null
  type: "certificate" | "kerberos"
  certificates: string | null
  issuers: ReadonlyArray<PairingAuthoritiesListReplyIssuers>
  service_keys: ReadonlyArray<PairingAuthoritiesListReplyServiceKeys>
  is_keytab_set: boolean
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type PairingAuthoritiesCreateBody = {
  name: string
  description?: string | null
  certificates?: string | null
  revocation_lists?: string
  keytab?: string
}

type PairingAuthoritiesUpdateBody = {
  name?: string
  description?: string | null
  certificates?: string | null
  revocation_lists?: string
  keytab?: string
}

type AgentProtocolPairBodyProof = {
  org_id?: number
  certificate?: string
  kerberos_ticket?: string
  server: string
  signed_at: string
  nonce: string
  signature: string
}

type AgentProtocolPairBodyInterfaces = {
  name: string
  address?: string | null
  cidr_block?: number | null
  link_state?: "up" | "down" | "unknown" | null
  default_gateway_address?: string | "" | null
  friendly_name?: string | null
}

type AgentProtocolPairBodyOpenServicePorts = {
  protocol: number
  address: string
  port: number
  process_name?: string | null
  user?: string | null
  package?: string | null
  win_service_name?: string | null
}

type AgentProtocolPairBody = {
  activation_code?: string
  proof?: AgentProtocolPairBodyProof
  hostname: string
  os_id: string
  os_detail?: string | null
  public_ip?: string | null
  interfaces: ReadonlyArray<AgentProtocolPairBodyInterfaces>
  agent_version?: string
  capabilities?: ReadonlyArray<WorkloadsListReplyStagedPolicyWithheldRulesNeeds>
  is_forwarding?: boolean
  open_service_ports?: ReadonlyArray<AgentProtocolPairBodyOpenServicePorts>
  labels?: ReadonlyArray<{ href: string } | { key: string; value: string }>
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  ven_type?: "server" | "endpoint"
}

type AgentProtocolPairReply = {
  workload: { href: string }
  ven: { href: string }
  auth_username: string
  secret: string
}

type AgentProtocolHeartbeatBodyFaults = {
  type: "policy_failed" | "tampering" | "secure_connect" | "unenforced" | "other"
  message?: string
}

type AgentProtocolHeartbeatBody = {
  hostname?: string
  os_id?: string
  os_detail?: string | null
  public_ip?: string | null
  interfaces?: ReadonlyArray<AgentProtocolPairBodyInterfaces>
  agent_version?: string
  capabilities?: ReadonlyArray<WorkloadsListReplyStagedPolicyWithheldRulesNeeds>
  is_forwarding?: boolean
  open_service_ports?: ReadonlyArray<AgentProtocolPairBodyOpenServicePorts>
  ip_tables_saved?: boolean
  uptime_seconds?: number
  firewall_rule_count?: number
  applied_digest?: string | null
  faults?: ReadonlyArray<AgentProtocolHeartbeatBodyFaults>
}

type AgentProtocolHeartbeatReply = {
  status: "active" | "suspended" | "uninstalled"
  policy_digest: string | null
  heartbeat_seconds: number | null
  target_pce_fqdn: string | null
  target_url: string | null
  upgrade: { release: string; expires_at: string } | null
  rapid_flows_until: string | null
  firewall_restore: "saved" | "default" | "disable" | null
  ports_left_open: ReadonlyArray<number> | null
  quarantined: boolean
}

type AgentProtocolPolicyReplySecureConnectGateways = {
  name: string
  address: string
  networks: ReadonlyArray<string>
  ike_id: string | null
  certificate: string
}

type AgentProtocolPolicyReplySecureConnect = {
  identity: string
  authority: string | null
  peers: ReadonlyArray<{ address: string; identity: string; online: boolean }>
  peers_left_out: boolean
  gateways: ReadonlyArray<AgentProtocolPolicyReplySecureConnectGateways>
}

type AgentProtocolPolicyReplyInbound = {
  action: "essential" | "quarantine" | "override_deny" | "allow" | "allow_open" | "deny"
  rule: { href: string } | null
  address_set: string
  fqdns: ReadonlyArray<string>
  services: ReadonlyArray<WorkloadsListReplyStagedPolicyInboundServices>
  stateless: boolean
  sec_connect: boolean
  machine_auth: boolean
  use_workload_subnets: ReadonlyArray<"providers" | "consumers">
  network_type?: "non_brn"
  egress_services?: ReadonlyArray<{ process_name: string | null; windows_service_name: string | null }>
  user_groups?: ReadonlyArray<string>
}

type AgentProtocolPolicyReplyAddressSetChanges = {
  id: string
  base: string
  removed: ReadonlyArray<string>
  added: ReadonlyArray<string>
}

type AgentProtocolPolicyReply = {
  suspended: boolean
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  visibility_level: WorkloadsListQueryVisibilityLevel
  log_traffic: boolean
  quarantined: boolean
  allow_traceroute: boolean
  ip_forwarding: boolean
  forwarded_traffic: "enforce" | "record"
  secure_connect?: AgentProtocolPolicyReplySecureConnect
  digest: string
  blocked_connection_action: "drop" | "reject"
  inbound: ReadonlyArray<AgentProtocolPolicyReplyInbound>
  outbound: ReadonlyArray<AgentProtocolPolicyReplyInbound>
  address_sets: ReadonlyArray<{ id: string; addresses: ReadonlyArray<string> }>
  ip_tables_rules: ReadonlyArray<WorkloadsListReplyStagedPolicyIpTablesRules>
  withheld_rules: ReadonlyArray<WorkloadsListReplyStagedPolicyWithheldRules>
  address_set_changes?: ReadonlyArray<AgentProtocolPolicyReplyAddressSetChanges>
}

type VensListQueryActivationType =
  "pairing_key" | "kerberos" | "certificate" | "ca_signed_certificate" | "self_signed_certificate"

type VensListQuery = {
  name?: string
  hostname?: string
  description?: string
  ip_address?: string
  os_id?: string
  os?: string
  version?: string
  "version[gte]"?: string
  "version[lte]"?: string
  status?: "active" | "suspended" | "uninstalled"
  activation_type?: VensListQueryActivationType
  ven_type?: "server" | "endpoint" | "containerized"
  active_pce_fqdn?: string
  target_pce_fqdn?: string
  labels?: string
  container_clusters?: string
  container_cluster?: string
  container_cluster_id?: string
  health?: "healthy" | "unhealthy" | "error" | "warning"
  condition?: string
  authentication_recovery?: boolean
  upgrade_pending?: boolean
  "last_heartbeat_at[gte]"?: string
  "last_heartbeat_at[lte]"?: string
  "last_goodbye_at[gte]"?: string
  "last_goodbye_at[lte]"?: string
  disconnected_before?: string
  include_deleted?: boolean
  includeDeleted?: boolean
  max_results?: number
}

type VensListReplyConditionsLatestEvent = {
  notification_type: string
  severity: "err" | "warning"
  href: null
  info: { message: string }
  timestamp: string
}

type VensListReplyConditions = { first_reported_timestamp: string; latest_event: VensListReplyConditionsLatestEvent }

type VensListReply = {
  href: string
  name: string | null
  description: string | null
  hostname: string | null
  uid: string
  os_id: string | null
  os_detail: string | null
  active_pce_fqdn: string | null
  target_pce_fqdn: string | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  os_platform: string
  version: string
  status: string
  activation_type: string
  ven_type: string
  capabilities: ReadonlyArray<WorkloadsListReplyStagedPolicyWithheldRulesNeeds>
  forwarded_traffic: "enforce" | "record"
  interfaces: ReadonlyArray<WorkloadsListReplyInterfaces>
  workloads: ReadonlyArray<{ href: string }>
  container_cluster?: { href: string; name: string }
  secure_connect: { matching_issuer_name: string }
  unpair_allowed: boolean
  last_heartbeat_at: string
  last_goodbye_at: string | null
  upgrade_target_version: string | null
  upgrade_expires_at: string | null
  conditions: ReadonlyArray<VensListReplyConditions>
  caps: ReadonlyArray<string>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type VensUpdateBody = {
  name?: string | null
  description?: string | null
  status?: "suspended" | "active" | "unsuspend" | "unsuspended"
  forwarded_traffic?: "enforce" | "record"
  target_pce_fqdn?: string | "" | null
}

type VensUpdateManyBody = {
  vens: ReadonlyArray<{ href: string }>
  name?: string | null
  description?: string | null
  status?: "suspended" | "active" | "unsuspend" | "unsuspended"
  forwarded_traffic?: "enforce" | "record"
  target_pce_fqdn?: string | "" | null
}

type VensUnpairBody = { vens: ReadonlyArray<{ href: string }>; firewall_restore: "saved" | "default" | "disable" }

type VensUnpairReply = { errors: ReadonlyArray<{ token: string; message: string; hrefs: ReadonlyArray<string> }> }

type VensUpgradeBody = {
  vens: ReadonlyArray<{ href: string }>
  release: string
  upgrade_timeout_seconds?: number
  dry_run?: boolean
}

type VensAutocompleteQuery = {
  name?: string
  hostname?: string
  description?: string
  ip_address?: string
  os_id?: string
  os?: string
  version?: string
  "version[gte]"?: string
  "version[lte]"?: string
  status?: "active" | "suspended" | "uninstalled"
  activation_type?: VensListQueryActivationType
  ven_type?: "server" | "endpoint" | "containerized"
  active_pce_fqdn?: string
  target_pce_fqdn?: string
  labels?: string
  container_clusters?: string
  container_cluster?: string
  container_cluster_id?: string
  health?: "healthy" | "unhealthy" | "error" | "warning"
  condition?: string
  authentication_recovery?: boolean
  upgrade_pending?: boolean
  "last_heartbeat_at[gte]"?: string
  "last_heartbeat_at[lte]"?: string
  "last_goodbye_at[gte]"?: string
  "last_goodbye_at[lte]"?: string
  disconnected_before?: string
  query?: string
  max_results?: number
  selected_scope?: string
}

type VensAutocompleteReply = {
  matches: ReadonlyArray<{ href: string; name: string | null; hostname: string | null }>
  num_matches: number
}

type VensFacetsQueryFacet =
  "name" | "hostname" | "description" | "ip_address" | "os_id" | "status" | "version" | "container_cluster_id"

type VensFacetsQuery = {
  name?: string
  hostname?: string
  description?: string
  ip_address?: string
  os_id?: string
  os?: string
  version?: string
  "version[gte]"?: string
  "version[lte]"?: string
  status?: "active" | "suspended" | "uninstalled"
  activation_type?: VensListQueryActivationType
  ven_type?: "server" | "endpoint" | "containerized"
  active_pce_fqdn?: string
  target_pce_fqdn?: string
  labels?: string
  container_clusters?: string
  container_cluster?: string
  container_cluster_id?: string
  health?: "healthy" | "unhealthy" | "error" | "warning"
  condition?: string
  authentication_recovery?: boolean
  upgrade_pending?: boolean
  "last_heartbeat_at[gte]"?: string
  "last_heartbeat_at[lte]"?: string
  "last_goodbye_at[gte]"?: string
  "last_goodbye_at[lte]"?: string
  disconnected_before?: string
  query?: string
  facet?: VensFacetsQueryFacet
  max_results?: number
}

type VensCompatibilityReply = {
  qualify_status: "green" | "yellow" | "red"
  last_updated_at: string
  results: { qualify_tests: ReadonlyArray<unknown> }
}

type AgentsGetReply = {
  href: string
  name: string | null
  description: string | null
  hostname: string | null
  uid: string
  os_id: string | null
  os_detail: string | null
  active_pce_fqdn: string | null
  target_pce_fqdn: string | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  online: boolean
  mode: "idle" | "illuminated" | "selective" | "enforced"
  last_heartbeat_on: string
  uptime_seconds: number
  agent_version: string
  public_ip: string | null
  ip_tables_saved: boolean
  log_traffic: boolean
  visibility_level: WorkloadsListQueryVisibilityLevel
  ven: { href: string }
}

type ManagedWorkloadsUnpairBody = {
  workloads: ReadonlyArray<{ href: string }>
  firewall_restore?: "saved" | "default" | "disable"
  ip_table_restore?: "saved" | "default" | "disable"
}

type QuarantineListReplyHostsCounts = {
  applied: number
  pending: number
  failed: number
  offline: number
  suspended: number
  limited: number
  unpaired: number
  unmanaged: number
}

type QuarantineListReplyHostsListedState =
  "applied" | "pending" | "failed" | "offline" | "suspended" | "limited" | "unpaired" | "unmanaged"

type QuarantineListReplyHostsListed = {
  href: string
  name: string
  quarantine: { reason: string; since: string; addresses: ReadonlyArray<string> } | null
  unblocked_addresses: ReadonlyArray<string>
  state: QuarantineListReplyHostsListedState
}

type QuarantineListReplyHosts = {
  total: number
  is_done: boolean
  counts: QuarantineListReplyHostsCounts
  listed: ReadonlyArray<QuarantineListReplyHostsListed>
}

type QuarantineQuarantineBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  all?: true
  reason: string
  dry_run?: boolean
}

type QuarantineQuarantineReplyHosts = {
  href: string
  name: string
  quarantine: { reason: string; since: string; addresses: ReadonlyArray<string> } | null
  unblocked_addresses: ReadonlyArray<string>
  is_changed: boolean
}

type QuarantineReleaseBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  all?: true
  dry_run?: boolean
}

type EnforcementEnforceBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  all?: true
  mode: "idle" | "visibility_only" | "selective" | "full"
  start_date?: string | null
  min_hours?: number
  revert_after_seconds?: number | null
  force?: boolean
  dry_run?: boolean
}

type EnforcementEnforceReplyCounts = { changed: number; unchanged: number; refused: number; skipped: number }

type EnforcementEnforceReplyHostsObjectionsCause =
  | "unmanaged"
  | "offline"
  | "suspended"
  | "quarantined"
  | "policy_failed"
  | "policy_staged"
  | "little_evidence"
  | "region_unanswered"
  | "management_lost"
  | "no_management_rule"
  | "blocks_traffic"
  | "breaks_assertion"

type EnforcementEnforceReplyHostsLostTraffic = {
  direction: "inbound" | "outbound"
  peer: ChangesDiffReplyPreviewNewlyBlockedGroupsExampleSource
  proto: number
  port: number | null
  is_management: boolean
  connections: number
  last_seen: string
}

type EnforcementEnforceReplyHosts = {
  workload: { href: string; name: string }
  mode: "idle" | "visibility_only" | "selective" | "full"
  revert: { mode: "idle" | "visibility_only" | "selective" | "full"; at: string } | null
  outcome: "changed" | "unchanged" | "refused" | "skipped"
  former_mode: "idle" | "visibility_only" | "selective" | "full"
  objections: ReadonlyArray<{ cause: EnforcementEnforceReplyHostsObjectionsCause; reason: string }>
  caveats: ReadonlyArray<string>
  hours_observed: number | null
  lost_traffic: ReadonlyArray<EnforcementEnforceReplyHostsLostTraffic>
}

type EnforcementEnforceReply = {
  counts: EnforcementEnforceReplyCounts
  hosts: ReadonlyArray<EnforcementEnforceReplyHosts>
}

type EnforcementConfirmBody = {
  workloads?: ReadonlyArray<{ href: string }>
  labels?: ReadonlyArray<{ href: string }>
  address?: string
  all?: true
  force?: boolean
  dry_run?: boolean
}

type EnforcementConfirmReplyHosts = {
  workload: { href: string; name: string }
  mode: "idle" | "visibility_only" | "selective" | "full"
  revert: { mode: "idle" | "visibility_only" | "selective" | "full"; at: string } | null
  is_applied: boolean
  is_confirmed: boolean
}

type EnforcementStatusReplyHosts = {
  workload: { href: string; name: string }
  mode: "idle" | "visibility_only" | "selective" | "full"
  revert: { mode: "idle" | "visibility_only" | "selective" | "full"; at: string } | null
  is_applied: boolean
}

type EnforcementStatusReply = { total: number; num_applied: number; hosts: ReadonlyArray<EnforcementStatusReplyHosts> }

type PairingKeysCreateBody = {
  labels?: ReadonlyArray<{ href: string }>
  workload?: { href: string } | null
  dry_run?: boolean
}

type PairingKeysCreateReply = {
  activation_code: string | null
  command: string
  install_command: string | null
  server_url: string
  ca_fingerprint: string | null
  expires_at: string
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  workload: { href: string; name: string } | null
  warning: string | null
}

type RolloutReportQuery = { mode?: "selective" | "full"; start_date?: string; min_hours?: number; max_results?: number }

type RolloutReportReplyEstateStages = {
  full: number
  selective: number
  visibility_only: number
  inactive: number
  unmanaged: number
}

type RolloutReportReplyEstate = {
  total: number
  stages: RolloutReportReplyEstateStages
  enforced_percent: number
  num_ready: number
}

type RolloutReportReplyApplicationsListed = {
  name: string | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  total: number
  stages: RolloutReportReplyEstateStages
  enforced_percent: number
  num_ready: number
}

type RolloutReportReplyApplications = { total: number; listed: ReadonlyArray<RolloutReportReplyApplicationsListed> }

type RolloutReportReplyReadyListed = {
  workload: { href: string; name: string }
  mode: "idle" | "visibility_only" | "selective" | "full"
  revert: { mode: "idle" | "visibility_only" | "selective" | "full"; at: string } | null
  application: string | null
  hours_observed: number
  objections: ReadonlyArray<{ cause: EnforcementEnforceReplyHostsObjectionsCause; reason: string }>
  lost_traffic: ReadonlyArray<EnforcementEnforceReplyHostsLostTraffic>
}

type RolloutReportReplyNotReady = {
  total: number
  listed: ReadonlyArray<RolloutReportReplyReadyListed>
  causes: ReadonlyArray<{ cause: EnforcementEnforceReplyHostsObjectionsCause; num_hosts: number }>
}

type RolloutReportReplyOnTrialListed = {
  workload: { href: string; name: string }
  mode: "idle" | "visibility_only" | "selective" | "full"
  revert: { mode: "idle" | "visibility_only" | "selective" | "full"; at: string } | null
  application: string | null
}

type RolloutReportReplySilentListed = {
  workload: { href: string; name: string }
  application: string | null
  cause: "not_heard" | "no_flows"
  is_managed: boolean
  since: string | null
}

type RolloutReportReplyRulesUnusedListed = {
  rule: { href: string; name: string | null }
  action: "allow" | "deny" | "override_deny"
  description: string | null
  from: string
  to: string
  services: string
  text: string
  hits: number
  last_used: string | null
}

type RolloutReportReplyRulesUnused = { total: number; listed: ReadonlyArray<RolloutReportReplyRulesUnusedListed> }

type RolloutReportReplyRules = { unused: RolloutReportReplyRulesUnused; used: RolloutReportReplyRulesUnused }

type RolloutReportReplyRansomwareHistoryByExposure = {
  critical: number
  high: number
  medium: number
  low: number
  fully_protected: number
}

type RolloutReportReplyRansomwareHistory = {
  date: string
  workloads: number
  coverage_percent: number
  by_exposure: RolloutReportReplyRansomwareHistoryByExposure
}

type RolloutReportReplyRansomware = {
  coverage_percent: number
  estate_coverage_percent: number
  history: ReadonlyArray<RolloutReportReplyRansomwareHistory>
}

type RolloutReportReply = {
  org_name: string
  generated_at: string
  mode: "selective" | "full"
  flows_since: string | null
  unanswered_regions: ReadonlyArray<string>
  estate: RolloutReportReplyEstate
  applications: RolloutReportReplyApplications
  ready: { total: number; listed: ReadonlyArray<RolloutReportReplyReadyListed> }
  not_ready: RolloutReportReplyNotReady
  on_trial: { total: number; listed: ReadonlyArray<RolloutReportReplyOnTrialListed> }
  silent: { total: number; listed: ReadonlyArray<RolloutReportReplySilentListed> }
  rules: RolloutReportReplyRules | null
  ransomware: RolloutReportReplyRansomware | null
}

type WorkloadSheetsImportBody = {
  files: ReadonlyArray<{ name: string; base64: string }>
  map?: ReadonlyArray<{ column: string; field: string }>
  sheets?: ReadonlyArray<string>
  dry_run?: boolean
  skip_problems?: boolean
  force?: boolean
}

type WorkloadSheetsImportReplySheets = {
  file: string
  sheet: string | null
  not_read_because: string | null
  header_row: number | null
  num_rows: number
  columns: ReadonlyArray<{ heading: string; field: string | null }>
}

type WorkloadSheetsImportReplyChanges = {
  file: string
  sheet: string | null
  row: number
  action: "create" | "update"
  workload: { href: string } | null
  name: string
  fields: ReadonlyArray<{ field: string; before: string | null; after: string }>
  is_applied: boolean
}

type WorkloadSheetsImportReplyProblemsCause =
  "repeated_row" | "shared_address" | "ambiguous_match" | "invalid_value" | "forbidden"

type WorkloadSheetsImportReplyProblems = {
  file: string
  sheet: string | null
  row: number
  cause: WorkloadSheetsImportReplyProblemsCause
  reason: string
}

type WorkloadSheetsImportReplyNotesCause =
  "template" | "powered_off" | "retired" | "not_a_host" | "no_address" | "no_name" | "managed" | "unknown_id"

type WorkloadSheetsImportReplyNotes = {
  file: string
  sheet: string | null
  row: number
  cause: WorkloadSheetsImportReplyNotesCause
  reason: string
}

type WorkloadSheetsImportReply = {
  outcome: "planned" | "applied" | "refused" | "stopped"
  stopped_because: string | null
  needs_force: boolean
  sheets: ReadonlyArray<WorkloadSheetsImportReplySheets>
  new_labels: ReadonlyArray<{ key: string; value: string; is_applied: boolean }>
  changes: ReadonlyArray<WorkloadSheetsImportReplyChanges>
  num_unchanged: number
  problems: ReadonlyArray<WorkloadSheetsImportReplyProblems>
  notes: ReadonlyArray<WorkloadSheetsImportReplyNotes>
  preview: ChangesDiffReplyPreview | null
}

type ContainerClustersListReplyNodes = {
  name: string
  machine_id: string | null
  address: string | null
  pod_subnet: string | null
}

type ContainerClustersListReplyErrors = {
  error_type: "duplicate_machine_id" | "duplicate_node_name"
  duplicate_ids: ReadonlyArray<string>
  audit_event: { href: string }
}

type ContainerClustersListReply = {
  href: string
  name: string
  description: string | null
  manager_type: string | null
  network_type: string | null
  container_runtime: string | null
  kubelink_version: string | null
  nodes: ReadonlyArray<ContainerClustersListReplyNodes>
  errors: ReadonlyArray<ContainerClustersListReplyErrors>
  online: boolean
  last_connected: string | null
  pce_fqdn: string | null
  container_cluster_token?: string
  updated_at: string
  caps: ReadonlyArray<string>
}

type ContainerClustersServiceBackendsReply = {
  name: string
  kind: string
  namespace: string
  virtual_service?: { href: string; name: string }
  virtual_services?: { href: string; name: string }
  created_at: string
  updated_at: string
}

type ContainerWorkloadProfilesListQuerySort =
  "created" | "-created" | "updated" | "-updated" | "name" | "-name" | "namespace" | "-namespace"

type ContainerWorkloadProfilesListQuery = {
  name?: string
  description?: string
  namespace?: string
  assign_labels?: string
  linked?: boolean
  managed?: boolean
  log_traffic?: boolean
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  sort?: ContainerWorkloadProfilesListQuerySort
  cursor?: string
  max_results?: number
  mode?: "unmanaged" | "idle" | "illuminated" | "selective" | "enforced"
}

type ContainerWorkloadProfilesListReplyLabels = {
  key: string
  assignment?: { href: string; value: string }
  restriction?: ReadonlyArray<{ href: string; value: string }>
}

type ContainerWorkloadProfilesListReply = {
  href: string
  name: string | null
  description: string | null
  labels: ReadonlyArray<ContainerWorkloadProfilesListReplyLabels>
  managed: boolean
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  visibility_level: WorkloadsListQueryVisibilityLevel
  log_traffic: boolean
  assign_labels?: ReadonlyArray<{ href: string }>
  mode?: "unmanaged" | "idle" | "illuminated" | "selective" | "enforced"
  namespace: string | null
  linked: boolean
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type ContainerWorkloadProfilesCreateBodyLabels = {
  key?: string
  assignment?: { href: string }
  restriction?: ReadonlyArray<{ href: string }>
}

type ContainerWorkloadProfilesCreateBody = {
  name: string | null
  description?: string | null
  labels?: ReadonlyArray<ContainerWorkloadProfilesCreateBodyLabels>
  managed?: boolean
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  assign_labels?: ReadonlyArray<{ href: string }>
  mode?: "unmanaged" | "idle" | "illuminated" | "selective" | "enforced"
}

type ContainerWorkloadProfilesUpdateBody = {
  name?: string | null
  description?: string | null
  labels?: ReadonlyArray<ContainerWorkloadProfilesCreateBodyLabels>
  managed?: boolean
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  assign_labels?: ReadonlyArray<{ href: string }>
  mode?: "unmanaged" | "idle" | "illuminated" | "selective" | "enforced"
}

type ContainerWorkloadProfilesUpdateManyBody = {
  description?: string | null
  labels?: ReadonlyArray<ContainerWorkloadProfilesCreateBodyLabels>
  managed?: boolean
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  log_traffic?: boolean
  assign_labels?: ReadonlyArray<{ href: string }>
  mode?: "unmanaged" | "idle" | "illuminated" | "selective" | "enforced"
  container_workload_profiles: ReadonlyArray<{ href: string }>
}

type ContainerWorkloadsListQuery = {
  name?: string
  namespace?: string
  node?: string
  ip_address?: string
  labels?: string
  container_clusters?: string
  container_workload_profile?: string
  managed?: boolean
  online?: boolean
  enforcement_mode?: "idle" | "visibility_only" | "selective" | "full"
  visibility_level?: WorkloadsListQueryVisibilityLevel
  max_results?: number
}

type ContainerWorkloadsListReply = {
  href: string
  name: string
  namespace: string
  node: string | null
  container_cluster: { href: string; name: string }
  container_workload_profile: { href: string }
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  interfaces: ReadonlyArray<{ name: string; address: string }>
  managed: boolean
  online: boolean
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  visibility_level: WorkloadsListQueryVisibilityLevel
  log_traffic: boolean
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type ClusterProtocolReportBodyNodes = {
  name: string
  machine_id?: string | null
  address?: string | null
  pod_subnet?: string | null
}

type ClusterProtocolReportBodyPods = {
  namespace: string
  name: string
  node?: string | null
  addresses?: ReadonlyArray<string>
  host_network?: boolean
  labels?: ReadonlyArray<{ key: string; value: string }>
}

type ClusterProtocolReportBody = {
  manager_type?: string | null
  network_type?: string | null
  container_runtime?: string | null
  kubelink_version?: string | null
  nodes?: ReadonlyArray<ClusterProtocolReportBodyNodes>
  namespaces?: ReadonlyArray<{ name: string }>
  pods?: ReadonlyArray<ClusterProtocolReportBodyPods>
  service_backends?: ReadonlyArray<{ namespace: string; name: string; kind: string }>
}

type TrafficReportBodyFlowsService = {
  proto: number
  port?: number | null
  process_name?: string | null
  user_name?: string | null
  windows_service_name?: string | null
}

type TrafficReportBodyFlowsState = "new" | "incomplete" | "snapshot" | "active" | "timed-out" | "closed" | "timed out"

type TrafficReportBodyFlows = {
  src: { ip: string; name?: string | null; port?: number | null }
  dst: { ip: string; name?: string | null; fqdn?: string | null }
  service: TrafficReportBodyFlowsService
  num_connections?: number | null
  policy_decision?: "allowed" | "potentially_blocked" | "blocked" | "unknown" | null
  boundary_decision?: "blocked" | "blocked_by_override_deny" | "blocked_non_illumio_rule" | null
  flow_direction?: "inbound" | "outbound" | null
  state?: TrafficReportBodyFlowsState | null
  answered?: boolean | null
  transmission?: "unicast" | "broadcast" | "multicast" | null
  timestamp_range?: { first_detected?: string | null; last_detected?: string | null } | null
  dst_bi?: number | null
  dst_bo?: number | null
  icmp_type?: number | null
  icmp_code?: number | null
}

type TrafficReportBodyGaps = {
  since: string
  until: string
  reason: "set_full" | "backlog_full" | "not_running" | "table_missing"
}

type TrafficReportBody = {
  batch_id: string
  flows: ReadonlyArray<TrafficReportBodyFlows>
  gaps?: ReadonlyArray<TrafficReportBodyGaps>
}

type TrafficReportReply = {
  num_flows_received: number
  num_flows_failed: number
  num_flows_filtered: number
  failures: ReadonlyArray<{ index: number; token: string; message: string }>
  repeated: boolean
}

type TrafficUploadReply = {
  num_flows_received: number
  num_flows_failed: number
  failed_flows: ReadonlyArray<string>
  failures?: ReadonlyArray<{ line?: number; index?: number; token: string; message: string }>
}

type TrafficSearchBodySourcesInclude = {
  label?: { href: string }
  label_group?: { href: string }
  workload?: { href: string }
  ip_list?: { href: string }
  ip_address?: string
  actors?: "ams"
  fqdn?: string
  transmission?: "unicast" | "broadcast" | "multicast"
}

type TrafficSearchBodySources = {
  include?: ReadonlyArray<ReadonlyArray<TrafficSearchBodySourcesInclude>>
  exclude?: ReadonlyArray<ReadonlyArray<TrafficSearchBodySourcesInclude>>
}

type TrafficSearchBodyServicesInclude = {
  proto?: number | null
  port?: number | null
  to_port?: number | null
  process_name?: string | null
  windows_service_name?: string | null
}

type TrafficSearchBodyServices = {
  include?: ReadonlyArray<TrafficSearchBodyServicesInclude>
  exclude?: ReadonlyArray<TrafficSearchBodyServicesInclude>
}

type TrafficSearchBodyDataSources = {
  include?: ReadonlyArray<"server" | "endpoint" | "flowlink" | "scanner">
  exclude?: ReadonlyArray<"server" | "endpoint" | "flowlink" | "scanner">
}

type TrafficSearchBody = {
  start_date?: string | null
  end_date?: string | null
  sources: TrafficSearchBodySources
  destinations: TrafficSearchBodySources
  sources_destinations_query_op?: "and" | "or"
  services: TrafficSearchBodyServices
  policy_decisions: ReadonlyArray<"allowed" | "potentially_blocked" | "blocked" | "unknown">
  boundary_decisions?: ReadonlyArray<"blocked" | "blocked_by_override_deny" | "blocked_non_illumio_rule">
  data_sources?: TrafficSearchBodyDataSources
  exclude_workloads_from_ip_list_query?: boolean
  max_results?: number | null
}

type TrafficSearchReplySrcWorkload = {
  href: string
  name: string | null
  hostname: string | null
  os_type: string | null
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  managed: boolean
  enforcement_mode: "idle" | "visibility_only" | "selective" | "full"
  endpoint: boolean
  deleted?: boolean
}

type TrafficSearchReplySrc = {
  ip: string
  workload?: TrafficSearchReplySrcWorkload
  ip_lists?: ReadonlyArray<{ href: string; name: string }>
  virtual_service?: { href: string; name: string }
  virtual_server?: { href: string; name: string }
  fqdn?: string
}

type TrafficSearchReplyService = {
  port: number
  proto: number
  process_name?: string
  user_name?: string
  windows_service_name?: string
}

type TrafficSearchReply = {
  src: TrafficSearchReplySrc
  dst: TrafficSearchReplySrc
  service: TrafficSearchReplyService
  num_connections: number
  policy_decision: "allowed" | "potentially_blocked" | "blocked" | "unknown"
  flow_direction: "inbound" | "outbound"
  timestamp_range: { first_detected: string; last_detected: string }
  state?: string
  transmission?: "broadcast" | "multicast"
  dst_bi: number
  dst_bo: number
  icmp_type?: number
  icmp_code?: number
  network?: { href: string; name: string }
  seq_id: number
  caps: ReadonlyArray<string>
  client_type: "server" | "endpoint"
  boundary_decision?: string
  answered?: boolean
  draft_policy_decision?: string
  rules?: ReadonlyArray<{ href: string }>
}

type TrafficMetricsReply = {
  org_id: number
  flows_days: number
  flows_days_limit: number
  flows_size_gb: number
  flows_size_gb_limit: number
  flows_oldest_day?: string
  flows_per_second: number
  updated_at: string
}

type TrafficQueriesListReplyStatus = "queued" | "working" | "completed" | "failed" | "cancel_requested" | "cancelled"

type TrafficQueriesListReply = {
  href: string
  status: TrafficQueriesListReplyStatus
  result?: string | { message: string }
  rules?: TrafficQueriesListReplyStatus
  query_parameters: unknown
  matches_count?: number
  flows_count?: number
  regions?: ReadonlyArray<{ pce_fqdn: string; responded: boolean }>
  created_by: { href: string }
  created_at: string
  updated_at: string
  generated_at?: string
}

type TrafficQueriesCreateBody = {
  query_name: string
  start_date?: string | null
  end_date?: string | null
  sources: TrafficSearchBodySources
  destinations: TrafficSearchBodySources
  sources_destinations_query_op?: "and" | "or"
  services: TrafficSearchBodyServices
  policy_decisions: ReadonlyArray<"allowed" | "potentially_blocked" | "blocked" | "unknown">
  boundary_decisions?: ReadonlyArray<"blocked" | "blocked_by_override_deny" | "blocked_non_illumio_rule">
  data_sources?: TrafficSearchBodyDataSources
  exclude_workloads_from_ip_list_query?: boolean
  max_results?: number | null
}

type FlowImportsListReply = {
  href: string
  name: string
  status: "unfinished" | "complete" | "undoing"
  formats: ReadonlyArray<string>
  num_files: number
  num_flows: number
  num_batches: number
  num_batches_stored: number
  timestamp_range: { first_detected: string; last_detected: string }
  skipped: ReadonlyArray<{ reason: string; count: number; file: string; first_line: number }>
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type FlowImportsStartBodyFiles = {
  name: string
  bytes: number
  digest: string
  start_digest: string | null
  known_bytes: number
  samples?: ReadonlyArray<number>
}

type FlowImportsStartBody = {
  digest: string
  formats: ReadonlyArray<string>
  num_batches: number
  from_seconds: number
  to_seconds: number
  read_at_seconds: number
  continues: ReadonlyArray<number>
  skipped: ReadonlyArray<{ reason: string; count: number; file: string; first_line: number }>
  files: ReadonlyArray<FlowImportsStartBodyFiles>
}

type FlowImportsFilesReplyImports = {
  id: number
  status: "unfinished" | "complete" | "undoing"
  digest: string
  read_at_seconds: number
  files: ReadonlyArray<FlowImportsStartBodyFiles>
}

type FlowImportsFilesReply = { now_seconds: number; imports: ReadonlyArray<FlowImportsFilesReplyImports> }

type FlowImportsHandoversReply = {
  addresses: ReadonlyArray<{ address: string; seconds: ReadonlyArray<number> }>
  next: number | null
}

type FlowImportsImportFilesBodyMapField =
  | "source"
  | "destination"
  | "source_port"
  | "destination_port"
  | "protocol"
  | "first_seen"
  | "last_seen"
  | "date"
  | "verdict"
  | "connections"
  | "bytes_sent"
  | "bytes_received"
  | "ignore"

type FlowImportsImportFilesBody = {
  files: ReadonlyArray<{ name: string; base64: string }>
  format?: "aws" | "azure" | "gcp" | "zeek" | "nfdump" | "explorer" | "csv"
  time_zone?: string
  allow_overlap?: boolean
  map?: ReadonlyArray<{ column: string; field: FlowImportsImportFilesBodyMapField }>
  dry_run?: boolean
}

type FlowImportsImportFilesReplyFilesColumnsField =
  | "source"
  | "destination"
  | "source_port"
  | "destination_port"
  | "protocol"
  | "first_seen"
  | "last_seen"
  | "date"
  | "verdict"
  | "connections"
  | "bytes_sent"
  | "bytes_received"
  | "other"

type FlowImportsImportFilesReplyFilesColumns = {
  heading: string
  field: FlowImportsImportFilesReplyFilesColumnsField | null
}

type FlowImportsImportFilesReplyFiles = {
  name: string
  columns: ReadonlyArray<FlowImportsImportFilesReplyFilesColumns>
}

type FlowImportsImportFilesReplyRepeats = {
  file: string
  import_id: number | null
  same_as: string
  has_grown: boolean
}

type FlowImportsImportFilesReplyOverlaps = {
  file: string
  import_id: number | null
  shares_with: string
  first_line: number
  last_line: number
  is_certain: boolean
}

type FlowImportsImportFilesReply = {
  imported: FlowImportsListReply | null
  refusal: string | null
  files: ReadonlyArray<FlowImportsImportFilesReplyFiles>
  formats: ReadonlyArray<string>
  num_flows: number
  timestamp_range: { first_detected: string; last_detected: string } | null
  examples: ReadonlyArray<TrafficReportBodyFlows>
  skipped: ReadonlyArray<{ reason: string; count: number; file: string; first_line: number }>
  num_guessed: number
  assumed_zone: string | null
  repeats: ReadonlyArray<FlowImportsImportFilesReplyRepeats>
  overlaps: ReadonlyArray<FlowImportsImportFilesReplyOverlaps>
}

type FlowImportsAddBatchBody = {
  number: number
  flows: ReadonlyArray<TrafficReportBodyFlows>
  files: ReadonlyArray<number>
  lines: ReadonlyArray<number>
}

type TrafficCollectorListReplyTarget = {
  proto: number
  dst_port?: number
  dst_ip?: string
  src_port?: number
  src_ip?: string
}

type TrafficCollectorListReply = {
  href: string
  transmission: "unicast" | "broadcast" | "multicast" | "B" | "M" | "U"
  action: "drop" | "aggregate"
  target?: TrafficCollectorListReplyTarget
  data_source?: string
  network?: string
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type TrafficCollectorCreateBodyTarget = {
  proto: 1 | 6 | 17 | 58
  dst_port?: number | null
  dst_ip?: string | "" | null
  src_port?: number | null
  src_ip?: string | "" | null
}

type TrafficCollectorCreateBody = {
  transmission: "unicast" | "broadcast" | "multicast" | "B" | "M" | "U"
  action: "drop" | "aggregate"
  target?: TrafficCollectorCreateBodyTarget | null
  data_source?: "server" | "endpoint" | "flowlink" | "scanner" | "any" | "" | null
  network?: string | null
}

type TrafficCollectorUpdateBody = {
  transmission?: "unicast" | "broadcast" | "multicast" | "B" | "M" | "U"
  action?: "drop" | "aggregate"
  target?: TrafficCollectorCreateBodyTarget | null
  data_source?: "server" | "endpoint" | "flowlink" | "scanner" | "any" | "" | null
  network?: string | null
}

type JobsListReply = {
  href: string
  job_type: string
  description: string
  status: string
  result: { href?: string; message?: string }
  requested_at: string
  requested_by: { href: string }
  terminated_at: string | null
  created_by: { href: string }
}

type EventsListQueryEventType =
  | "org.create"
  | "org.update"
  | "label.create"
  | "label.update"
  | "label.delete"
  | "label_dimension.create"
  | "label_dimension.update"
  | "label_dimension.delete"
  | "security_principal.create"
  | "security_principal.update"
  | "security_principal.delete"
  | "security_principals.bulk_create"
  | "workload.create"
  | "workload.update"
  | "workload.delete"
  | "workload.enforce"
  | "workload.confirm_mode"
  | "workload.revert_mode"
  | "workload.quarantine"
  | "workload.release"
  | "workload_interface.create"
  | "workload_interface.delete"
  | "workload_settings.update"
  | "workloads.bulk_create"
  | "workloads.bulk_update"
  | "workloads.bulk_delete"
  | "workloads.import"
  | "workloads.set_labels"
  | "workloads.remove_labels"
  | "workloads.unpair"
  | "workloads.apply_policy"
  | "workloads.set_flow_reporting_frequency"
  | "quarantine_settings.update"
  | "container_cluster.create"
  | "container_cluster.update"
  | "container_cluster.delete"
  | "container_cluster.replace_token"
  | "container_cluster.online"
  | "container_cluster.offline"
  | "container_cluster.address_conflict"
  | "container_cluster.duplicate_nodes"
  | "container_workload_profile.create"
  | "container_workload_profile.update"
  | "container_workload_profile.delete"
  | "pairing_profile.create"
  | "pairing_profile.update"
  | "pairing_profile.delete"
  | "pairing_profile.create_pairing_key"
  | "pairing_profile.delete_all_pairing_keys"
  | "pairing_key.create"
  | "pairing_keys.delete"
  | "pairing_authority.create"
  | "pairing_authority.update"
  | "pairing_authority.delete"
  | "agent.activate"
  | "agent.deactivate"
  | "agent.update"
  | "agent.suspend"
  | "agent.unsuspend"
  | "agent.goodbye"
  | "agent.tampering"
  | "agent.address_added"
  | "agent.address_conflict"
  | "agent.credential_accepted"
  | "agent.credential_refused"
  | "agent.takeover_refused"
  | "ven.update"
  | "vens.update"
  | "vens.upgrade"
  | "server_suspended"
  | "server_unsuspended"
  | "service.create"
  | "service.update"
  | "service.delete"
  | "ip_list.create"
  | "ip_list.update"
  | "ip_list.delete"
  | "label_group.create"
  | "label_group.update"
  | "label_group.delete"
  | "rule_set.create"
  | "rule_set.update"
  | "rule_set.delete"
  | "sec_rule.create"
  | "sec_rule.update"
  | "sec_rule.delete"
  | "deny_rule.create"
  | "deny_rule.update"
  | "deny_rule.delete"
  | "ip_tables_rule.create"
  | "ip_tables_rule.update"
  | "ip_tables_rule.delete"
  | "enforcement_boundary.create"
  | "enforcement_boundary.update"
  | "enforcement_boundary.delete"
  | "virtual_service.create"
  | "virtual_service.update"
  | "virtual_service.delete"
  | "virtual_services.bulk_create"
  | "virtual_services.bulk_update"
  | "service_binding.create"
  | "service_binding.delete"
  | "virtual_server.create"
  | "virtual_server.update"
  | "virtual_server.delete"
  | "discovered_virtual_server.create"
  | "discovered_virtual_server.delete"
  | "secure_connect_gateway.create"
  | "secure_connect_gateway.update"
  | "secure_connect_gateway.delete"
  | "secure_connect_authority.create"
  | "firewall_settings.update"
  | "sec_policy.create"
  | "sec_policy.force"
  | "sec_policy_pending.delete"
  | "policy_files.apply"
  | "agents.bulk_traffic_flows"
  | "flow_import.create"
  | "flow_import.complete"
  | "flow_import.undo"
  | "traffic_collector_setting.create"
  | "traffic_collector_setting.update"
  | "traffic_collector_setting.delete"
  | "job.delete"
  | "acceptance.create"
  | "acceptance.update"
  | "acceptance.delete"
  | "assertion.create"
  | "assertion.update"
  | "assertion.delete"
  | "assertion.broken"
  | "assertion.restored"
  | "assertion.override"
  | "suggestions.apply"
  | "vulnerability.create"
  | "vulnerability.update"
  | "vulnerability.delete"
  | "vulnerability_report.update"
  | "vulnerability_report.delete"
  | "user.create"
  | "user.update"
  | "user.delete"
  | "user.invite"
  | "user.accept_invitation"
  | "user.reset_owner"
  | "user.update_password"
  | "user.use_expired_password"
  | "user.authenticate"
  | "user.login"
  | "user.logout"
  | "user_local_profile.create"
  | "user_local_profile.delete"
  | "user_local_profile.reinvite"
  | "user_local_profile.update_password"
  | "api_key.create"
  | "api_key.update"
  | "api_key.delete"
  | "service_account.create"
  | "service_account.update"
  | "service_account.delete"
  | "auth_security_principal.create"
  | "auth_security_principal.update"
  | "auth_security_principal.delete"
  | "permission.create"
  | "permission.update"
  | "permission.delete"
  | "access_restriction.create"
  | "access_restriction.update"
  | "access_restriction.delete"
  | "password_policy.update"
  | "authentication_settings.update"
  | "ldap_config.create"
  | "ldap_config.update"
  | "ldap_config.delete"
  | "ldap_config.verify_connection"
  | "radius_config.create"
  | "radius_config.update"
  | "radius_config.delete"
  | "radius_config.verify_connection"
  | "saml_config.update"
  | "request.authentication_failed"
  | "request.authorization_failed"
  | "request.internal_server_error"
  | "event_settings.update"
  | "syslog_destination.create"
  | "syslog_destination.update"
  | "syslog_destination.delete"
  | "health_thresholds.update"
  | "listen_only_mode.enable"
  | "listen_only_mode.disable"
  | "certificate.retire"
  | "certificate_authority.replace"
  | "secret_key.replace"
  | "supercluster.create"
  | "supercluster.join"
  | "supercluster.promote"
  | "supercluster.remove"
  | "supercluster.update_region"
  | "system_task.agent_missed_heartbeats_check"
  | "system_task.agent_offline_check"
  | "system_task.prune_old_log_events"
  | "system_task.agent_offline_check_held"
  | "system_task.agent_offline_check_resumed"

type EventsListQuery = {
  event_type?: EventsListQueryEventType
  severity?: "info" | "informational" | "warning" | "err" | "error"
  status?: "success" | "failure"
  "timestamp[gte]"?: string
  "timestamp[lte]"?: string
  created_by?: string
  resource?: string
  before?: string
  max_results?: number
}

type EventsListReplyAction = {
  uuid: string
  api_endpoint: string
  api_method: string
  http_status_code: number
  src_ip: string | null
  info?: { api_key_id: string }
  errors?: unknown
}

type EventsListReply = {
  href: string
  timestamp: string
  pce_fqdn: string
  created_by: Record<string, { href?: string; username?: string; hostname?: string; name?: string }>
  event_type: EventsListQueryEventType
  status: "success" | "failure" | null
  severity: "info" | "warning" | "err"
  action: EventsListReplyAction | null
  resource_changes: ReadonlyArray<Record<string, unknown>>
  notifications: ReadonlyArray<{ uuid: string; notification_type: string; info: unknown }>
}

type EventsGetSettingsReply = {
  href: string
  audit_event_retention_seconds: number
  audit_event_min_severity: "informational" | "warning" | "error"
  format: "JSON" | "CEF" | "LEEF"
}

type EventsUpdateSettingsBody = {
  audit_event_retention_seconds?: number
  audit_event_min_severity?: "informational" | "warning" | "error"
  format?: "JSON" | "CEF" | "LEEF"
}

type SyslogDestinationsListReplyAuditEventLogger = {
  configuration_event_included: boolean
  system_event_included: boolean
  min_severity: "informational" | "warning" | "error"
}

type SyslogDestinationsListReplyTrafficEventLogger = {
  traffic_flow_allowed_event_included: boolean
  traffic_flow_potentially_blocked_event_included: boolean
  traffic_flow_blocked_event_included: boolean
}

type SyslogDestinationsListReplyRemoteSyslog = {
  address: string
  port: number
  protocol: 6 | 17
  tls_enabled: boolean
  tls_verify_cert: boolean
  tls_ca_bundle?: "" | string | null
}

type SyslogDestinationsListReply = {
  href: string
  pce_scope: ReadonlyArray<string>
  type: "local_syslog" | "remote_syslog"
  description: string
  audit_event_logger: SyslogDestinationsListReplyAuditEventLogger
  traffic_event_logger: SyslogDestinationsListReplyTrafficEventLogger
  node_status_logger: { node_status_included: boolean }
  remote_syslog?: SyslogDestinationsListReplyRemoteSyslog
  tls_framing?: "octet_counting" | "line_feed"
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type SyslogDestinationsCreateBody = {
  pce_scope: ReadonlyArray<string>
  type: "local_syslog" | "remote_syslog"
  description: string
  audit_event_logger: SyslogDestinationsListReplyAuditEventLogger
  traffic_event_logger: SyslogDestinationsListReplyTrafficEventLogger
  node_status_logger: { node_status_included: boolean }
  remote_syslog?: SyslogDestinationsListReplyRemoteSyslog | null
  tls_framing?: "octet_counting" | "line_feed" | null
}

type SyslogDestinationsUpdateBody = {
  pce_scope?: ReadonlyArray<string>
  type?: "local_syslog" | "remote_syslog"
  description?: string
  audit_event_logger?: SyslogDestinationsListReplyAuditEventLogger
  traffic_event_logger?: SyslogDestinationsListReplyTrafficEventLogger
  node_status_logger?: { node_status_included: boolean }
  remote_syslog?: SyslogDestinationsListReplyRemoteSyslog | null
  tls_framing?: "octet_counting" | "line_feed" | null
}

type RansomwareSummaryReplyRansomwareWorkloadProtectionBySeverity = {
  critical: { protected_workload_count: number; unprotected_workload_count: number }
  high: { protected_workload_count: number; unprotected_workload_count: number }
  medium: { protected_workload_count: number; unprotected_workload_count: number }
  low: { protected_workload_count: number; unprotected_workload_count: number }
}

type RansomwareSummaryReplyRansomwareWorkloadProtectionByPortType = {
  admin: { protected_workload_count: number; unprotected_workload_count: number }
  legacy: { protected_workload_count: number; unprotected_workload_count: number }
}

type RansomwareSummaryReplyRansomwareRiskyPortsBySeverity = {
  critical: { num_protected_ports: number; num_unprotected_ports: number }
  high: { num_protected_ports: number; num_unprotected_ports: number }
  medium: { num_protected_ports: number; num_unprotected_ports: number }
  low: { num_protected_ports: number; num_unprotected_ports: number }
}

type RansomwareSummaryReplyRansomwareRiskyPortsByCategory = {
  admin: { num_protected_ports: number; num_unprotected_ports: number }
  legacy: { num_protected_ports: number; num_unprotected_ports: number }
}

type RansomwareSummaryReplyRansomwareTopRiskyServices = {
  href: string
  name: string
  severity: "low" | "medium" | "high" | "critical"
  num_unprotected_workloads: number
  num_protected_workloads: number
  average_ransomware_service_protection_coverage_percent: number
}

type RansomwareSummaryReplyRansomwareTopRiskyApplications = {
  name: string
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  num_workloads: number
  num_unenforced_workloads: number
  ransomware_protection_coverage_percent: number
}

type RansomwareSummaryReplyRansomware = {
  num_total_workloads: number
  num_protected_workloads: number
  ransomware_protection_coverage_percent: number
  workloads_by_exposure: RolloutReportReplyRansomwareHistoryByExposure
  workload_protection_by_severity: RansomwareSummaryReplyRansomwareWorkloadProtectionBySeverity
  workload_protection_by_port_type: RansomwareSummaryReplyRansomwareWorkloadProtectionByPortType
  risky_ports_by_severity: RansomwareSummaryReplyRansomwareRiskyPortsBySeverity
  risky_ports_by_category: RansomwareSummaryReplyRansomwareRiskyPortsByCategory
  num_risky_services: number
  top_risky_services: ReadonlyArray<RansomwareSummaryReplyRansomwareTopRiskyServices>
  num_unenforced_workloads: number
  num_unmanaged_workloads: number
  estate_protection_coverage_percent: number
  top_risky_applications: ReadonlyArray<RansomwareSummaryReplyRansomwareTopRiskyApplications>
  last_updated_at: string
}

type RansomwareTimeSeriesBodyProperty =
  "num_managed_workloads" | "ransomware_protection_coverage_percent" | "num_workloads_by_exposure"

type RansomwareTimeSeriesBody = {
  property: RansomwareTimeSeriesBodyProperty
  resolution?: "day" | "week" | "month" | "quarter"
  granularity?: "day" | "week" | "month" | "quarter"
  max_results?: number
}

type RansomwareTimeSeriesReplyTimeSeriesData = {
  count?: number
  percentage?: number
  critical?: number
  high?: number
  medium?: number
  low?: number
  fully_protected?: number
}

type RansomwareTimeSeriesReplyTimeSeries = {
  start_date: string
  end_date: string
  count?: number
  percentage?: number
  data: RansomwareTimeSeriesReplyTimeSeriesData
}

type RansomwareTimeSeriesReply = {
  property: RansomwareTimeSeriesBodyProperty
  time_series: ReadonlyArray<RansomwareTimeSeriesReplyTimeSeries>
}

type RansomwareDetailsReplyRiskDetailsRansomwareDetailsActivePolicy =
  "allowed" | "allowed_across_boundary" | "blocked_by_boundary" | "blocked_no_rule"

type RansomwareDetailsReplyRiskDetailsRansomwareDetails = {
  href: string
  name: string
  port: number
  proto: number
  category: "admin" | "legacy"
  severity: "low" | "medium" | "high" | "critical"
  os_platforms: ReadonlyArray<"windows" | "linux">
  port_status: "listening" | "inactive"
  protection_state: "unprotected" | "protected_open" | "protected_closed"
  active_policy: RansomwareDetailsReplyRiskDetailsRansomwareDetailsActivePolicy
  draft_policy: RansomwareDetailsReplyRiskDetailsRansomwareDetailsActivePolicy
  recommendation?: "add_boundary" | "has_draft_policy_needs_provisioning"
  protocol: number
}

type RansomwareDetailsReplyRiskDetailsRansomware = {
  details: ReadonlyArray<RansomwareDetailsReplyRiskDetailsRansomwareDetails>
  services: ReadonlyArray<RansomwareDetailsReplyRiskDetailsRansomwareDetails>
  last_updated_at: string
}

type RansomwareDetailsReply = { risk_details: { ransomware: RansomwareDetailsReplyRiskDetailsRansomware | null } }

type AppGroupsRiskSummaryReplyRiskSummaryRansomware = {
  num_workloads: number
  num_unmanaged_workloads: number
  num_unenforced_workloads: number
  ransomware_protection_coverage_percent: number
  workload_exposure_severity: "low" | "medium" | "high" | "critical" | "fully_protected" | null
  workloads_by_exposure: RolloutReportReplyRansomwareHistoryByExposure
  last_updated_at: string
}

type AppGroupsRiskSummaryReply = {
  href: string
  name: string
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  risk_summary: { ransomware: AppGroupsRiskSummaryReplyRiskSummaryRansomware }
}

type AppGroupsRiskDetailsReplyRiskDetailsRansomwareWorkloadRiskSummaryByService = {
  href: string
  name: string
  port: number
  proto: number
  category: "admin" | "legacy"
  severity: "low" | "medium" | "high" | "critical"
  os_platforms: ReadonlyArray<"windows" | "linux">
  num_unprotected_workloads: number
  num_protected_workloads: number
  average_ransomware_service_protection_coverage_percent: number
  protocol: number
}

type AppGroupsRiskDetailsReplyRiskDetailsRansomware = {
  num_workloads: number
  num_unmanaged_workloads: number
  num_unenforced_workloads: number
  ransomware_protection_coverage_percent: number
  workload_exposure_severity: "low" | "medium" | "high" | "critical" | "fully_protected" | null
  workloads_by_exposure: RolloutReportReplyRansomwareHistoryByExposure
  last_updated_at: string
  workload_risk_summary_by_service: ReadonlyArray<AppGroupsRiskDetailsReplyRiskDetailsRansomwareWorkloadRiskSummaryByService>
}

type AppGroupsRiskDetailsReply = {
  href: string
  name: string
  labels: ReadonlyArray<{ href: string; key: string; value: string }>
  risk_details: { ransomware: AppGroupsRiskDetailsReplyRiskDetailsRansomware }
}

type VulnerabilitiesListReply = {
  href: string
  name: string
  score: number
  cve_ids: ReadonlyArray<string>
  description: string | null
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type VulnerabilitiesPutAllBody = {
  reference_id: string
  name: string
  score: number
  cve_ids?: ReadonlyArray<string>
  description?: string | null
}

type VulnerabilitiesPutBody = {
  name: string
  score: number
  cve_ids?: ReadonlyArray<string>
  description?: string | null
}

type VulnerabilityReportsListReply = {
  href: string
  name: string
  report_type: string
  authoritative: boolean
  scanned_ips: ReadonlyArray<string>
  exported_at: string | null
  num_vulnerabilities: number
  created_at: string
  updated_at: string
  created_by: { href: string }
  updated_by: { href: string }
}

type VulnerabilityReportsPutBodyDetectedVulnerabilities = {
  workload: { href: string }
  vulnerability: { href: string }
  ip_address: string
  port?: number | null
  proto?: number | null
  state?: "active" | "fixed"
  external_data_reference?: string | null
}

type VulnerabilityReportsPutBody = {
  name: string
  report_type: string
  authoritative?: boolean
  scanned_ips?: ReadonlyArray<string>
  exported_at?: string | null
  detected_vulnerabilities?: ReadonlyArray<VulnerabilityReportsPutBodyDetectedVulnerabilities>
}

type SettingsGetWorkloadsReplyWorkloadDisconnectedTimeoutSeconds = {
  scope: ReadonlyArray<{ href: string }>
  value: number
  ven_type: "server" | "endpoint"
}

type SettingsGetWorkloadsReplyWorkloadDisconnectedNotificationSeconds = {
  scope: ReadonlyArray<{ href: string }>
  warning: number
  ven_type: "server" | "endpoint"
}

type SettingsGetWorkloadsReply = {
  href: string
  workload_disconnected_timeout_seconds: ReadonlyArray<SettingsGetWorkloadsReplyWorkloadDisconnectedTimeoutSeconds>
  workload_goodbye_timeout_seconds: ReadonlyArray<SettingsGetWorkloadsReplyWorkloadDisconnectedTimeoutSeconds>
  workload_disconnected_notification_seconds: ReadonlyArray<SettingsGetWorkloadsReplyWorkloadDisconnectedNotificationSeconds>
  ven_uninstall_timeout_hours: ReadonlyArray<{ scope: ReadonlyArray<{ href: string }>; value: number }>
  updated_at: string
}

type SettingsUpdateWorkloadsBodyWorkloadDisconnectedTimeoutSeconds = {
  scope: ReadonlyArray<{ href: string }>
  value: number
  ven_type?: "server" | "endpoint"
}

type SettingsUpdateWorkloadsBodyWorkloadDisconnectedNotificationSeconds = {
  scope: ReadonlyArray<{ href: string }>
  warning: number
  ven_type?: "server" | "endpoint"
}

type SettingsUpdateWorkloadsBody = {
  workload_disconnected_timeout_seconds?: ReadonlyArray<SettingsUpdateWorkloadsBodyWorkloadDisconnectedTimeoutSeconds>
  workload_goodbye_timeout_seconds?: ReadonlyArray<SettingsUpdateWorkloadsBodyWorkloadDisconnectedTimeoutSeconds>
  workload_disconnected_notification_seconds?: ReadonlyArray<SettingsUpdateWorkloadsBodyWorkloadDisconnectedNotificationSeconds>
  ven_uninstall_timeout_hours?: ReadonlyArray<{ scope: ReadonlyArray<{ href: string }>; value: number }>
}

type HealthGetReplyNotifications = { status: "normal" | "warning" | "critical"; token: string; message: string }

type HealthGetReplyNodesDisk = {
  location: string
  value: { status: "normal" | "warning" | "critical"; percent: number | null }
}

type HealthGetReplyNodesServices = {
  status: "normal" | "warning" | "critical"
  services: Record<string, ReadonlyArray<string>>
  running?: ReadonlyArray<string>
  not_running?: ReadonlyArray<string>
  partial?: ReadonlyArray<string>
}

type HealthGetReplyNodesMetricsEntries = {
  status: "normal" | "warning" | "critical"
  name: string
  type: "percent" | "string"
  value: number | string
}

type HealthGetReplyNodesMetrics = {
  metric: string
  entries: ReadonlyArray<ReadonlyArray<HealthGetReplyNodesMetricsEntries>>
  last_updated_at: string
}

type HealthGetReplyNodes = {
  hostname: string
  ip_address: string
  type: "core" | "data"
  runlevel: number
  uptime_seconds: number | null
  cpu: { status: "normal" | "warning" | "critical"; percent: number | null }
  memory: { status: "normal" | "warning" | "critical"; percent: number | null }
  disk: ReadonlyArray<HealthGetReplyNodesDisk>
  services: HealthGetReplyNodesServices
  metrics: ReadonlyArray<HealthGetReplyNodesMetrics>
  generated_at: string
}

type HealthGetReplyNetworkReplicationDetails = {
  database_name?: "agent" | "traffic"
  primary_fqdn?: string
  replica_fqdn?: string
  master_fqdn?: string
  slave_fqdn?: string
  fqdn?: string
}

type HealthGetReplyNetworkReplication = {
  type: "intracluster" | "intercluster"
  details: HealthGetReplyNetworkReplicationDetails
  value: { status: "normal" | "warning" | "critical"; lag_seconds: number | null }
}

type HealthGetReplyMetric = {
  metric: string
  entries: ReadonlyArray<ReadonlyArray<HealthGetReplyNodesMetricsEntries>>
  last_updated: string
  display: "table" | "join"
}

type HealthGetReply = {
  status: "normal" | "warning" | "critical"
  type: "standalone" | "leader" | "member"
  fqdn: string
  available_seconds: number
  notifications: ReadonlyArray<HealthGetReplyNotifications>
  listen_only_mode_enabled_at: string | null
  upgrade_pending: boolean
  nodes: ReadonlyArray<HealthGetReplyNodes>
  network: { replication: ReadonlyArray<HealthGetReplyNetworkReplication> }
  metric: HealthGetReplyMetric
  generated_at: string
}
