import type { RuleSetSpec, Selector, ServiceSpec } from "@firebreak/core/internal"
import { FastCheck as fc } from "effect"
import type { Estate, PolicySpec, VirtualServiceSpec } from "../../estate/model.js"
import { type Arbitrary, each, pick, rarely, some, type Weighted, weighted } from "./choices.js"
import { labels, labelSet, workload, workloadNames } from "./inventory.js"

type Key = keyof typeof labels
type Actor = string | Selector

const term = (key: Key): Arbitrary<string> =>
  fc
    .tuple(pick("", "", "", "!"), pick(...labels[key], ...(key === "env" ? ["prod", "@inner", "@outer"] : [])))
    .map((parts) => parts.join(""))

const terms = (key: Key): Arbitrary<Selector[string]> =>
  weighted<Selector[string]>([3, term(key)], [1, some(term(key), 2, 3)])

const selector: Arbitrary<Selector> = fc
  .shuffledSubarray<Key>(["role", "env", "os.zone"], { minLength: 1, maxLength: 2 })
  .chain((keys) => fc.record(Object.fromEntries(keys.map((key) => [key, terms(key)]))))

const workloadActor = pick(...workloadNames).map((name) => `workload:${name}`)
const virtualServiceActor = pick("virtualService:v0", "virtualService:v1")
const ipListActor = pick("ipList:l0", "ipList:l1", "ipList:names", "ipList:any")

const side = (...others: ReadonlyArray<Weighted<Actor>>): Arbitrary<Array<Actor>> =>
  some(weighted<Actor>([5, selector], [3, pick("all")], [3, ipListActor], ...others), 1, 2)

// prettier-ignore
const ports = pick("tcp/80", "tcp/80", "tcp/81", "tcp/80-82", "tcp/53-82", "tcp/82", "udp/80", "udp/67-80", "tcp", "udp")
const entry = weighted<string>(
  [3, ports],
  [2, pick("icmp", "icmp/8", "icmp/3", "icmp/3/4", "icmp/0", "icmpv6", "icmpv6/8", "47", "any")]
)
const windowsEntry = pick(
  { port: "tcp/80", serviceName: "Spooler" },
  { port: "tcp/80-82", processName: "C:\\App.exe" },
  { port: "tcp/81", serviceName: "Spooler", processName: "C:\\App.exe" },
  { port: "udp/80" },
  { serviceName: "Spooler" }
)
const service = weighted<ServiceSpec>(
  [1, some(entry, 1, 2)],
  [2, fc.record({ ports: some(entry, 0, 1), windows: some(windowsEntry, 1, 2) })]
)
const services = some(weighted<string>([3, ports], [3, pick("s0", "s1")], [1, pick("All Services")]), 1, 2)

const ipList = some<ReadonlyArray<string>>(
  pick(
    ["10.0.0.0/24"],
    ["!10.0.0.2", "10.0.0.0/16", "!10.0.1.0/24"],
    ["10.0.0.2-10.0.0.3"],
    ["192.0.2.1"],
    ["fd00::/64", "!fd00::2"],
    ["::/0"],
    ["0.0.0.0/0"],
    ["*.example.com"],
    ["api.example.com", "a*i.*.org"]
  ),
  1,
  2
).map((parts) => parts.flat())

const overrides: Arbitrary<Record<string, string>> = pick(
  { "tcp/80": "81" },
  { "tcp/80": "81-82" },
  { "udp/80": "82" },
  { tcp: "82" }
)

const virtualService: Arbitrary<VirtualServiceSpec> = fc.record({
  labels: labelSet,
  service: weighted<VirtualServiceSpec["service"]>([3, some(ports, 1, 2)], [1, pick("s0", "s1")]),
  ipOverrides: rarely(some(pick("192.0.2.1", "10.0.0.0/30", "fd00::9"), 1, 2), [], 2),
  addresses: some(pick({ ip: "192.0.2.1" }, { ip: "10.0.0.1", port: 81 }, { fqdn: "*.example.com", port: 82 }), 0, 1),
  boundTo: some(fc.record({ workload: pick(...workloadNames), portOverrides: rarely(overrides, {}, 1) }), 1, 3)
})

const virtualServer = fc.record({
  labels: labelSet,
  listens: pick(undefined, { address: "192.0.2.1", port: "tcp/80" }, { address: "10.0.0.1", port: "tcp/80" })
})

const enabled = rarely(pick(false), true, 9)
const resolution = rarely(pick(["virtual_services"], ["workloads", "virtual_services"]), ["workloads"], 2)
const scoped = { services, enabled, extraScope: fc.boolean() }

const rule = fc
  .record({
    ...scoped,
    from: side([2, workloadActor], [2, virtualServiceActor]),
    to: side([2, workloadActor], [2, virtualServiceActor], [2, pick("virtualServer:lb")]),
    resolveFrom: resolution,
    resolveTo: resolution
  })
  .map((rule) => (rule.resolveTo[0] === "workloads" ? rule : { ...rule, services: [] }))

const isList = (actor: Actor): boolean => typeof actor === "string" && actor.startsWith("ipList:")

/** A provision refuses a deny that would block nothing, whatever the services and lists that it names come to hold. */
const blocking = <Deny extends Record<"from" | "to", Array<Actor>> & { services: Array<string> }>(deny: Deny): Deny => {
  const from = deny.from.map((actor) => (actor === "ipList:names" || actor === "ipList:l1" ? "ipList:l0" : actor))
  return {
    ...deny,
    from: [...from, ...deny.to].every(isList) ? [...from, "all"] : from,
    services: deny.to.some(isList) ? deny.services.map((name) => (name === "s1" ? "s0" : name)) : deny.services
  }
}

const denyRule = fc
  .record({ ...scoped, from: side([1, workloadActor]), to: side([1, workloadActor]), override: fc.boolean() })
  .map(blocking)

/** A ruleset with allow and deny rules, which names only what every generated estate has. */
export const ruleSet: Arbitrary<RuleSetSpec> = fc.record({
  enabled,
  scope: weighted<ReadonlyArray<Selector>>([1, pick([], [{}])], [2, some(selector, 1, 2)]),
  rules: some(rule, 2, 5),
  denyRules: some(denyRule, 0, 2)
})

const group = (groups: Array<string>) =>
  fc.record({ key: pick("env"), labels: fc.subarray([...labels.env]), groups: fc.subarray(groups) })

const sections = {
  labelGroups: fc.record({ inner: group([]), outer: group(["inner"]) }),
  services: fc.record({ s0: some(entry, 1, 2), s1: service }),
  ipLists: fc.record({
    l0: ipList.filter((items) => items.some((item) => /\d/.test(item))),
    l1: ipList,
    names: pick(["*.example.com", "*.*.org"])
  }),
  virtualServices: each(["v0", "v1"], virtualService),
  virtualServers: each(["lb"], virtualServer),
  ruleSets: each(["r0", "r1", "r2"], ruleSet),
  boundaries: each(["b0"], fc.record({ from: side(), to: side(), services, enabled }).map(blocking))
}

/** Six workloads under a policy that has every kind of object. All estates use the same names. */
export const estate: Arbitrary<Estate> = fc.record({
  labels: pick(labels),
  workloads: each(workloadNames, workload),
  ...sections
})

/** Another whole policy for any generated estate. */
export const policy: Arbitrary<PolicySpec> = fc.record(sections)

/** New definitions for one section of an estate's policy, so that a cache which misses one kind of change shows. */
export const policyChange: Arbitrary<PolicySpec> = fc.oneof(
  ...Object.entries(sections).map(([name, section]) => fc.record({ [name]: section }))
)
