import { hiddenAddress, idOf, markers } from "./outside.js"

// How the search calls each operation of the library. An operation that is in neither table fails the test.

const writes = "create update delete"
const crud = `list get ${writes}`

/** The operations that refuse every scoped role. */
export const closed = {
  accessRestrictions: crud,
  agentProtocol: "authenticate heartbeat issueCertificate pair policy reportStatus reportTrust",
  apiKeys: "create delete deleteInOrg get list listInOrg update",
  assertions: writes,
  authentication: "authenticate",
  authenticationSettings: "get revision update",
  boundaries: writes,
  changes: "rollback",
  clusterProtocol: "authenticate report",
  containerClusters: `${crud} replaceToken serviceBackends`,
  containerProfiles: `${crud} updateMany`,
  decisions: "decider",
  discoveredVirtualServers: "create delete",
  events: "follow get list next settings settingsRevision updateSettings",
  firewall: "update",
  flowImports: "get importFiles importLogs list readLogs undo",
  flows: "report upload uploadCsv",
  health: "serverSize setListenOnly thresholds updateThresholds",
  ipLists: writes,
  labelDimensions: writes,
  labelGroups: writes,
  labels: writes,
  ldapConfigs: `${crud} verifyConnection`,
  logins: "authenticate logout open",
  orgSettings: "update",
  orgs: "create resetOwner",
  pairingAuthorities: crud,
  passwordPolicy: "get update",
  passwords: "acceptInvitation changeByName changeOwn",
  permissions: crud,
  policyFiles: "test",
  principals: crud,
  provisioning: "restore",
  quarantines: "quarantine release updateSettings",
  radiusConfigs: `${crud} verifyConnection`,
  ransomware: "percentByService summary timeSeries",
  references: "uses",
  samlConfigs: "get list renewSigningCertificate update",
  samlLogin: "finish logout metadata receiveLogout start",
  secrets: "checkKey replaceKey",
  secureConnectGateways: writes,
  securityPrincipals: `${writes} bulkCreate`,
  serviceAccounts: `${crud} createKey deleteKey`,
  serviceBindings: "bulkCreate create delete",
  services: writes,
  settings: "updateWorkloads",
  syslogDestinations: crud,
  trafficCollector: crud,
  users: `${crud} makeExternal makeLocal memberships reinvite`,
  virtualServers: writes,
  virtualServices: `${writes} bulkCreate bulkUpdate`,
  vulnerabilities: "delete put putAll",
  vulnerabilityReports: "delete put"
}

/** Arguments that get past the first checks of the closed operations which read theirs before they refuse. */
export const closedArguments = {
  "agentProtocol.authenticate": ["agent", "secret"],
  "agentProtocol.heartbeat": [{}],
  "decisions.decider": [1],
  "agentProtocol.pair": [{ activationCode: "unknown", hostname: "host", osId: "linux", interfaces: [] }],
  "agentProtocol.issueCertificate": [{ publicKey: "key" }],
  "agentProtocol.policy": [{}],
  "agentProtocol.reportStatus": [{ status: "active" }],
  "agentProtocol.reportTrust": [{ trusted: [] }],
  "clusterProtocol.authenticate": ["token"],
  "clusterProtocol.report": [{}],
  "events.follow": [1],
  "events.next": [1],
  "samlConfigs.update": ["any", {}],
  "authentication.authenticate": ["api_0", "secret"],
  "logins.authenticate": [{ username: "nobody", password: "wrong" }],
  "logins.open": ["token"],
  "passwords.acceptInvitation": [{ invitationToken: "token", password: "Another-one-3" }],
  "passwords.changeByName": [{ username: "nobody", currentPassword: "wrong", password: "Another-one-3" }],
  "passwords.changeOwn": [{ password: "Another-one-3" }]
}

/** For each other operation, lists of the arguments after the org. At least one call of each must succeed. */
export const openCalls = ({ ids, label, otherLabel, workload }, { own, hidden, shared, assertion, version }, mine) => {
  const none = [[]]
  const known = (collection: string) => idOf({ href: String(ids[collection]) })
  const versions = [{ version: "draft" }, { version: "active" }, { version }]
  const each = (records, ...rest) => records.map((record) => [idOf(record), ...rest])
  const atEach = (calls) => calls.flatMap((call) => versions.map((at) => [...call, at]))
  const reads = (collection: string) => ({ list: none, get: [[known(collection), { usage: true }]] })

  const [ours, http] = [idOf(label), [{ port: 80, proto: 6 }]]
  const hosts = [own.host, hidden.host]
  const workloads = [workload, hidden.workload, ...hosts]
  const hostLists = hosts.map((host) => [idOf(host)])
  const profiles = [{ href: String(ids.pairing_profiles) }, hidden.pairingProfile]
  const ruleSets = [own.ruleSet, hidden.ruleSet]
  const patch = { description: "changed" }
  const ssh = { proto: 6, port: 22 }
  const all = [{ actors: "ams" }]
  const rule = { providers: all, consumers: all, ingressServices: http }
  const statements = [{ tableName: "filter", chainName: "INPUT", parameters: "-j ACCEPT" }]
  // Its address is that of a workload outside the scope.
  const twin = { name: "new", labels: [ours], interfaces: [{ name: "eth0", address: hiddenAddress }] }

  const rulesIn = (ruleSet, ownRule, hiddenRule, input) => {
    const rules = [
      [ruleSet, ownRule],
      [idOf(hidden.ruleSet), idOf(hiddenRule)],
      [ruleSet, idOf(hiddenRule)]
    ]
    return {
      list: atEach(each(ruleSets)),
      get: rules,
      create: each(ruleSets, input),
      update: rules.map((call) => [...call, patch]),
      delete: rules
    }
  }

  const inside = [{ workload: idOf(own.host) }, { containerWorkload: idOf(own.pod) }]
  const outside = [
    { workload: idOf(hidden.host) },
    { workload: idOf(hidden.workload) },
    { containerWorkload: idOf(hidden.pod) }
  ]
  const addresses = [hiddenAddress, `${markers.address}9`].map((address) => ({ address }))
  const pairs = (others) =>
    inside.flatMap((one) =>
      others.flatMap((other) => [
        { source: one, destination: other },
        { source: other, destination: one }
      ])
    )
  const questions = pairs([...outside, ...addresses]).flatMap((ends) =>
    [22, 23, 445, 9].map((port) => [{ ...ends, proto: 6, port }])
  )

  const subsets = [
    { ruleSets: [idOf(own.ruleSet)] },
    { ruleSets: [known("rule_sets")] },
    { ruleSets: [idOf(hidden.ruleSet)] },
    { services: [idOf(shared)] },
    {}
  ]
  const selections = [[], ...subsets.map((subset) => [{ subset }])]
  const jobs = [mine.job, hidden.job]
  const queries = [mine.query, hidden.query]
  const ruleTypes = ["sec_rules", "deny_rules", "override_deny_rules", "ip_tables_rules"]

  const groups = [label, otherLabel].map((one) => `group:${idOf(one)}`)
  const folders = ["ruleSets: { new: { scope: { app: ours } } }", "ruleSets: { new: {} }", ""].map((text) => [
    { files: [{ path: "a.yaml", content: `owner: main\n${text}` }] }
  ])

  const acceptances = [[known("acceptances")], [idOf(hidden.acceptance)]]

  return {
    acceptances: {
      list: none,
      get: acceptances,
      create: workloads.map((one) => [
        { reason: "new", source: { labels: [ours] }, destination: { workload: idOf(one) } }
      ]),
      update: acceptances.map((call) => [...call, { reason: "changed" }]),
      delete: acceptances
    },
    agents: {
      applyPolicy: hostLists.map((list) => [list]),
      attach: each(workloads),
      hastenFlowReports: hostLists.map((list) => [list]),
      policy: each(hosts),
      stagedPolicy: each(hosts),
      unpair: hostLists.map((list) => [{ workloads: list, firewallRestore: "saved" }])
    },
    assertions: { ...reads("assertions"), check: atEach(each([assertion])) },
    blastRadius: { from: hosts.map((host) => [{ workload: idOf(host), ports: [ssh, { proto: 6, port: 445 }] }]) },
    boundaries: reads("enforcement_boundaries"),
    secureConnectGateways: { ...reads("secure_connect_gateways"), authority: none },
    changes: {
      diff: [[], [{ preview: true }], [{ from: 1, to: "draft" }], [{ from: "draft", to: version }]],
      provision: selections
    },
    containerWorkloads: { list: none, get: each([own.pod, hidden.pod]) },
    decisions: { explain: questions, matchingRules: questions },
    denyRules: rulesIn(known("rule_sets"), known("deny_rules"), hidden.denyRule, rule),
    discoveredVirtualServers: reads("discovered_virtual_servers"),
    enforcement: {
      enforce: [{ all: true }, { address: hiddenAddress }, ...hostLists.map((list) => ({ workloads: list }))].flatMap(
        (chosen) => ["full", "idle"].map((mode) => [{ ...chosen, mode }])
      ),
      confirm: [[], [{ all: true }], ...hostLists.map((list) => [{ workloads: list }])],
      status: [[], ...hostLists.map((list) => [{ workloads: list }])]
    },
    firewall: { get: none },
    flows: { metrics: none, search: none, stream: none },
    health: { isAvailable: none, report: none },
    ipLists: reads("ip_lists"),
    ipTablesRules: rulesIn(known("rule_sets") - 1, known("ip_tables_rules"), hidden.ipTablesRule, {
      ipVersion: "4",
      actors: all,
      statements
    }),
    jobs: { list: none, get: each(jobs), download: each(jobs), delete: each(jobs) },
    labelDimensions: reads("label_dimensions"),
    labelGroups: {
      ...reads("label_groups"),
      allLabels: [[known("label_groups")]],
      memberOf: [[known("label_groups")]]
    },
    labels: { ...reads("labels"), list: [[{ usage: true }]] },
    logins: { current: none, method: none, standing: none },
    orgSettings: { get: none, revision: none },
    orgs: { bootstrap: none, get: none, networks: none },
    pairingKeys: { create: workloads.map((one) => [{ workload: idOf(one) }]), revoke: none },
    pairingProfiles: {
      list: none,
      get: each(profiles),
      create: [[{ name: "new", enabled: true, labels: [ours] }]],
      update: each(profiles, patch),
      delete: each(profiles),
      createKey: each(profiles),
      revokeKeys: each(profiles)
    },
    permissions: { roles: none },
    policyFiles: { export: [...versions, { version: 1 }].map((at) => [at]), plan: folders, apply: folders },
    policyViews: { get: atEach(each(hosts)) },
    previews: {
      preview: [...selections, ...hostLists.map((list) => [{ suppose: [{ workloads: list, removeKeys: ["app"] }] }])]
    },
    provisioning: {
      dependencies: subsets.flatMap((subset) => ["commit", "revert"].map((operation) => [{ operation, subset }])),
      impact: selections,
      modifiedObjects: [[version]],
      pending: none,
      provision: selections,
      revert: selections,
      version: [[version]],
      versions: none
    },
    quarantines: {
      settings: none,
      settingsRevision: none,
      status: [[], ...workloads.map((one) => [{ workloads: [idOf(one)] }])]
    },
    ransomware: {
      appGroups: none,
      appGroup: [label, otherLabel].map((one) => [String(idOf(one))]),
      details: each(hosts),
      ofWorkloads: hostLists.map((list) => [list])
    },
    references: {
      names: versions.map((at) => [
        {
          ...at,
          workloads: workloads.map(idOf),
          virtualServices: [own.virtualService, hidden.virtualService].map(idOf)
        }
      ])
    },
    rollout: { report: none },
    ruleSearch: {
      coverage: pairs(outside).map((ends) => [[{ ...ends, services: [ssh] }]]),
      search: versions.map((at) => [{ ...at, ruleTypes }])
    },
    ruleSets: {
      list: atEach(none),
      get: atEach(each(ruleSets)),
      create: [[{ name: "new", scopes: [[{ label: ours }]] }]],
      update: each(ruleSets, patch),
      delete: each(ruleSets)
    },
    rules: rulesIn(known("rule_sets"), known("sec_rules"), hidden.rule, rule),
    securityPrincipals: reads("security_principals"),
    serviceBindings: { list: none, get: each([own.binding, hidden.binding]) },
    services: reads("services"),
    settings: { workloads: none },
    suggestions: {
      suggest: [
        [],
        [{ ransomware: true }],
        [{ address: hiddenAddress }],
        ...hostLists.map((workloads) => [{ workloads }])
      ],
      apply: [[{ ids: mine.suggestions }]]
    },
    trafficMap: {
      draw: [[], [{ address: hiddenAddress }], ...groups.map((open) => [{ by: ["app"], open }])],
      flowsOfLink: groups.flatMap((source) =>
        groups.map((destination) => [{ link: { by: ["app"], source, destination } }])
      )
    },
    trafficQueries: {
      submit: [[{}]],
      list: none,
      get: each(queries),
      download: each(queries),
      judgeDraft: each(queries),
      cancel: each(queries),
      delete: each(queries)
    },
    vens: {
      autocomplete: none,
      byAgentId: [[known("agents")], [idOf(hidden.agent)]],
      facets: ["hostname", "name"].map((facet) => [{ facet }]),
      get: each(hosts),
      list: none,
      update: each(hosts, patch),
      updateMany: hostLists.map((list) => [list, patch]),
      upgrade: hostLists.map((vens) => [{ vens, release: "9.0.0" }])
    },
    virtualServers: reads("virtual_servers"),
    virtualServices: { list: atEach(none), get: atEach(each([own.virtualService, hidden.virtualService])) },
    vulnerabilities: reads("vulnerabilities"),
    vulnerabilityReports: { ...reads("vulnerability_reports"), ofWorkloads: hostLists.map((list) => [list]) },
    workloadSheets: {
      export: none,
      import: [true, false].map((dryRun) => [
        {
          files: [{ name: "a.csv", content: `workload_id,ip,app\n${idOf(hidden.workload)},${hiddenAddress},ours` }],
          dryRun
        }
      ])
    },
    workloads: {
      list: none,
      get: each(workloads),
      create: [[twin]],
      update: each(workloads, patch),
      delete: each(workloads),
      addInterface: each(workloads, { name: "eth1", address: "10.0.0.99" }),
      removeInterface: each(workloads, "eth0"),
      relabel: workloads.map((one) => [{ workloads: [idOf(one)], labels: [ours] }]),
      bulkCreate: [[[twin]]],
      bulkUpdate: [[workloads.map((one) => ({ workload: idOf(one), patch }))]],
      bulkDelete: [[workloads.map(idOf)]]
    }
  }
}
