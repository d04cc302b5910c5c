import { agentClientOf, hostOf, pairHost } from "../../../../../test-support/agents.js"
import { silentDestination } from "../../../../../test-support/syslog.js"
import { at, draft, ipTablesRule, org, rule, traffic } from "../../support.js"

/** Every text outside the scope holds one of these, and every address there starts with one. */
export const markers = {
  text: "zzhidden",
  address: "10.7.7.",
  /** A workload outside the scope that has flows with one inside, and which the traffic of that one therefore names. */
  farEndText: "zzfar",
  farEndAddress: "10.8.8."
}

export const hiddenAddress = `${markers.address}7`

const mark = (what: string) => `${markers.text}-${what}`
const notes = (what: string) => ({
  description: mark(what),
  external_data_set: mark("set"),
  external_data_reference: mark(what)
})
const noted = (what: string) => ({ name: mark(what), ...notes(what) })

export const idOf = ({ href }) => {
  const id = href.split("/").at(-1)
  return /^\d+$/.test(id) ? Number(id) : id
}

/**
 * Adds marked records outside the scope of an estate, and ties them to what is inside in every way that policy allows.
 * `own` holds the records inside the scope that those ties need.
 */
export const plantOutside = async ({ api, label, otherLabel, workload: ownWorkload }) => {
  const labels = [otherLabel]
  const ref = async (path: string, body: unknown) => ({ href: (await api.create(path, body)).href })
  const enforcing = { enforcement_mode: "full" }

  const ownHost = await pairHost(api, hostOf("inside-peer", "10.0.0.20"), { labels: [label], ...enforcing })
  const host = await pairHost(
    api,
    { ...hostOf(mark("host"), hiddenAddress), os_detail: mark("os") },
    { labels, ...enforcing }
  )
  await api.update(host.href, noted("host"))
  await api.update(host.ven, { name: mark("ven"), description: mark("ven") })
  const interfaces = (address: string) => [{ name: mark("eth"), address }]
  const workload = await ref(`${org}/workloads`, {
    ...noted("workload"),
    hostname: mark("workload"),
    labels,
    interfaces: interfaces(`${markers.address}8`)
  })
  await pairHost(api, hostOf(markers.farEndText, `${markers.farEndAddress}8`), { labels, ...enforcing })
  const pairingProfile = await ref(`${org}/pairing_profiles`, { ...noted("profile"), enabled: true, labels })

  const podIn = async (name: string, address: string, assignment) => {
    const cluster = await api.create(`${org}/container_clusters`, { name })
    const [profile] = await api.read(`${cluster.href}/container_workload_profiles`)
    await api.update(profile.href, { labels: [{ key: "app", assignment }], managed: true, ...enforcing })
    const report = { namespaces: [{ name }], pods: [{ namespace: name, name, node: name, addresses: [address] }] }
    await agentClientOf(api.handler, `Bearer ${cluster.container_cluster_token}`).update("/cluster", report)
    return { href: (await api.read(`${org}/container_workloads?name=${name}`))[0].href }
  }
  const [ownPod, pod] = [
    await podIn("inside-pod", "10.0.0.21", label),
    await podIn(mark("pod"), `${markers.address}9`, otherLabel)
  ]

  const ports = { service_ports: [{ port: 22, proto: 6 }], apply_to: "host_only" }
  const ownService = await ref(`${draft}/virtual_services`, { name: "inside shared", labels: [label], ...ports })
  const addresses = [{ fqdn: `${mark("service")}.example`, description: mark("address") }]
  const virtualService = await ref(`${draft}/virtual_services`, {
    ...noted("service"),
    labels,
    ...ports,
    service_addresses: addresses
  })
  const shared = await ref(`${draft}/services`, { name: "shared", service_ports: [{ port: 8080, proto: 6 }] })

  // These rules lie outside the scope and act inside it.
  const crossing = { consumers: [{ label }], unscoped_consumers: true }
  const ruleSet = await api.create(`${draft}/rule_sets`, {
    ...noted("ruleset"),
    scopes: [[{ label: otherLabel }]],
    rules: [
      { ...rule, ...notes("own rule"), ingress_services: [shared] },
      { ...rule, ...notes("crossing rule"), ...crossing }
    ],
    deny_rules: [{ ...traffic, ...crossing, description: mark("deny"), ingress_services: [{ port: 23, proto: 6 }] }],
    ip_tables_rules: [
      {
        ...ipTablesRule,
        description: mark("iptables"),
        statements: [
          { table_name: "filter", chain_name: "INPUT", parameters: `-m comment --comment ${mark("statement")}` }
        ]
      }
    ]
  })
  const everywhere = await ref(`${draft}/rule_sets`, {
    ...noted("global ruleset"),
    scopes: [[]],
    rules: [{ ...rule, ...notes("global rule"), ingress_services: [{ port: 445, proto: 6 }] }]
  })
  // This one lies inside the scope and names what is outside.
  const ownRuleSet = await ref(`${draft}/rule_sets`, {
    name: "inside open",
    scopes: [[{ label }]],
    rules: [{ ...rule, unscoped_consumers: true, consumers: [{ workload }, { virtual_service: virtualService }] }]
  })
  const change_subset = {
    rule_sets: [{ href: ruleSet.href }, everywhere, ownRuleSet],
    virtual_services: [ownService, virtualService],
    services: [shared]
  }
  const version = await api.create(`${org}/sec_policy`, { update_description: mark("message"), change_subset })

  const bind = async (service, bound, fields = {}) => {
    const { body } = await api.send("POST", `${org}/service_bindings`, [
      { virtual_service: { href: at("active", service) }, workload: bound, ...fields }
    ])
    return { href: body[0].href }
  }
  const ownBinding = await bind(ownService, workload)
  const binding = await bind(virtualService, ownWorkload, {
    external_data_set: mark("set"),
    external_data_reference: mark("binding")
  })

  // The service's deletion needs the change to the ruleset that used it.
  await api.remove(ruleSet.rules[0].href)
  await api.remove(shared.href)

  const side = (one) => [{ label: one }]
  const assertion = await ref(`${org}/analysis/assertions`, {
    name: "apart",
    reaches: "never",
    sources: side(label),
    destinations: side(otherLabel)
  })
  const acceptance = await ref(`${org}/analysis/acceptances`, {
    reason: mark("reason"),
    source: { workload: { href: host.href } }
  })
  const found = (one, ip_address) => ({
    workload: { href: one.href },
    ip_address,
    port: 22,
    proto: 6,
    vulnerability: { href: `${org}/vulnerabilities/flaw` },
    external_data_reference: ip_address
  })
  await api.update(`${org}/vulnerability_reports/scan`, {
    name: "scan",
    report_type: "scanner",
    scanned_ips: ["10.0.0.20", hiddenAddress, `${markers.address}200`],
    detected_vulnerabilities: [found(ownHost, "10.0.0.20"), found(host, hiddenAddress)]
  })
  const flows = [
    `${markers.address}8,${hiddenAddress},22,6`,
    "10.0.0.20,10.0.0.1,7000,6",
    `10.0.0.20,${markers.farEndAddress}8,22,6`,
    `10.0.0.20,${markers.farEndAddress}8,3389,6`
  ]
  await api.create(`${org}/agents/bulk_traffic_flows`, flows.join("\n"))

  // No scoped role reads these at all.
  await api.create("/users", { username: `${mark("user")}@example.com`, type: "local" })
  await api.create(`${org}/auth_security_principals`, { type: "group", name: mark("group") })
  await api.create(`${org}/service_accounts`, { name: mark("account"), permissions: [] })
  await api.create(`${org}/settings/syslog/destinations`, { ...silentDestination, description: mark("syslog") })
  const job = await api.send("GET", `${org}/workloads`, undefined, { prefer: "respond-async" })
  const query = await api.engine.trafficQueries.submit(1, {}, { name: mark("query") })

  const agent = (await api.read(host.href)).agent
  return {
    own: { host: ownHost, pod: ownPod, ruleSet: ownRuleSet, virtualService: ownService, binding: ownBinding },
    hidden: {
      host,
      acceptance,
      agent,
      workload,
      pod,
      pairingProfile,
      virtualService,
      binding,
      ruleSet,
      rule: ruleSet.rules[1],
      denyRule: ruleSet.deny_rules[0],
      ipTablesRule: ruleSet.ip_tables_rules[0],
      job: { href: job.headers.get("location") },
      query: { href: query.id }
    },
    shared,
    assertion,
    version: version.version
  }
}
