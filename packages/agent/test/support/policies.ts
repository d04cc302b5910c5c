import { FastCheck as fc } from "effect"

/** Neighbours, so that a range has probes on both sides of each end, and the ports of DNS and DHCP. */
export const ports = [53, 68, 7000, 7001, 7002, 7003]

/** On a host with containers, these lead to one. */
export const publishedPorts = [7004, 7005]

export const names = ["api.east.test", "db.east.test", "api.west.test"]

export const nameLists = [
  { fqdns: [{ fqdn: names[0] }] },
  { fqdns: [{ fqdn: "*.east.test" }] },
  { fqdns: [{ fqdn: names[2] }], ip_ranges: [{ from_ip: "10.77.0.12" }] }
]

const some = <A>(item: fc.Arbitrary<A>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength })

const distinct = <A>(item: fc.Arbitrary<A>) =>
  fc.uniqueArray(item, { minLength: 1, maxLength: 2, selector: JSON.stringify })

const proto = fc.constantFrom(6, 17)
const service = fc.oneof(
  fc.record({ proto, port: fc.constantFrom(...ports, ...publishedPorts) }),
  fc.record({ proto, port: fc.constantFrom(60, 7000, 7001), to_port: fc.constantFrom(7002, 7003, 7004) }),
  fc.record({ proto })
)

const ranges = [
  { from_ip: "10.77.0.10" },
  { from_ip: "10.77.0.12/31" },
  { from_ip: "10.77.0.11", to_ip: "10.77.0.14" },
  { from_ip: "fd77::14" },
  { from_ip: "fd77::10/127" },
  { from_ip: "fd77::11", to_ip: "fd77::13" }
]

export const ipLists = fc.oneof(
  fc.subarray(ranges, { minLength: 1, maxLength: 3 }),
  fc
    .subarray(ranges, { minLength: 1, maxLength: 2 })
    .map((holes) => [
      { from_ip: "10.77.0.0/24" },
      { from_ip: "fd77::/64" },
      ...holes.map((hole) => ({ ...hole, exclusion: true }))
    ])
)

/** A stateless rule for every UDP port cannot tell a request from a reply, so it opens both directions. */
const withSoundStateless = (rule) => ({
  ...rule,
  stateless: rule.stateless && rule.ingress_services.every(({ proto, port }) => proto === 6 || port !== undefined)
})

/** Policies, as bodies for the REST API, and a mode and labels for each host. */
export const worlds = ({ roles, envs, lists, namedLists, allServices, workloads }) => {
  const [ams, role] = [fc.constant({ actors: "ams" }), fc.record({ label: fc.constantFrom(...roles) })]
  const list = fc.record({ ip_list: fc.constantFrom(...lists) })
  const named = fc.record({ workload: fc.constantFrom(...workloads) })
  const services = fc.oneof(
    { weight: 5, arbitrary: distinct(service) },
    { weight: 1, arbitrary: fc.constant([allServices]) }
  )
  const byName = fc.record({ ip_list: fc.constantFrom(...namedLists) })
  const between = (actor) => ({
    providers: distinct(fc.oneof({ weight: 3, arbitrary: actor }, { weight: 1, arbitrary: byName })),
    consumers: distinct(actor),
    ingress_services: services
  })
  // The server refuses a deny that no host would be given.
  const denied = fc
    .record(between(fc.oneof(ams, role, role, list)))
    .filter(({ providers, consumers }) => [...providers, ...consumers].some(({ ip_list }) => ip_list === undefined))
  const inRuleSet = { enabled: fc.constant(true), unscoped_consumers: fc.boolean() }
  const ruleSet = fc.record({
    scopes: fc.constantFrom([[]], [[]], ...envs.map((label) => [[{ label }]])),
    rules: some(
      fc
        .record({
          ...between(fc.oneof(ams, role, list, named)),
          ...inRuleSet,
          resolve_labels_as: fc.constant({ providers: ["workloads"], consumers: ["workloads"] }),
          stateless: fc.constantFrom(false, false, true)
        })
        .map(withSoundStateless),
      2,
      5
    ),
    deny_rules: some(
      fc.tuple(denied, fc.record({ ...inRuleSet, override: fc.boolean() })).map((parts) => Object.assign({}, ...parts)),
      1,
      2
    )
  })
  const host = fc.record({
    enforcement_mode: fc.constantFrom("idle", "visibility_only", "selective", "selective", "full", "full"),
    agent: fc.record({ config: fc.record({ log_traffic: fc.constantFrom(true, true, false) }) }),
    visibility_level: fc.constantFrom("flow_summary", "flow_summary", "flow_summary", "flow_drops", "flow_off"),
    labels: fc.tuple(fc.constantFrom(...roles), fc.constantFrom(...envs))
  })
  return fc.record({
    ruleSets: some(ruleSet, 1, 2),
    boundaries: some(denied, 0, 2),
    settings: fc.record({
      blocked_connection_reject_scopes: fc.subarray(envs).map((labels) => labels.map((label) => [{ label }])),
      allow_dhcp_client: fc.boolean(),
      allow_ipv6: fc.constantFrom(true, true, true, true, false)
    }),
    quarantined: fc.nat(workloads.length - 1),
    hosts: some(host, workloads.length, workloads.length)
  })
}
