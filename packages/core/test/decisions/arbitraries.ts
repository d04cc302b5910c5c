// Small worlds in which things collide: few labels, addresses and ports, so that most rules nearly match most flows.
import { FastCheck as fc, Record } from "effect"

const pick = (...values) => fc.constantFrom(...values)
const some = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength })
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })))
const rarely = (arbitrary, otherwise?, odds = 4) => weighted([odds, fc.constant(otherwise)], [1, arbitrary])
const each = (names, arbitrary) => fc.record(Object.fromEntries(names.map((name) => [name, arbitrary])))
const defined = (record) => Record.filter(record, (value) => value !== undefined)

const labels = { role: ["web", "db"], env: ["prod", "dev", "qa"], "os.zone": ["a", "b"] }
export const workloadNames = ["w0", "w1", "w2", "w3", "w4", "w5"]

// Some addresses lie on the edges of the blocks below, and `::a00:1` has the bits of 10.0.0.1.
const hostAddresses = ["10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.1.1", "fd00::1", "FD00:0::2", "::a00:1"]
const otherAddresses = ["192.0.2.1", "192.0.2.1", "fd00::9", "0.0.0.0", "10.0.0.255", "10.0.1.0", "255.255.255.255"]

export const labelSet = fc
  .record(Record.map(labels, (values) => weighted([6, pick(values[0], ...values)], [1, pick(undefined)])))
  .map(defined)

export const addresses = weighted(
  [6, some(pick(...hostAddresses), 1, 1)],
  [3, some(pick(...hostAddresses, "127.0.0.1", "fe80::1"), 0, 3)],
  [1, fc.shuffledSubarray(hostAddresses, { minLength: 5 })]
)

export const mode = pick("full", "full", "full", "selective", "selective", "visibility_only", "idle")

const workload = fc
  .tuple(
    fc.record({ labels: labelSet, address: addresses, os: pick("ubuntu", "win-server", "Windows", "darwin") }),
    weighted(
      [5, fc.record({ mode, offline: rarely(pick(true)), suspended: rarely(pick(true), false, 7) })],
      [1, pick({})]
    )
  )
  .map(([host, agent]) => ({ ...host, ...agent }))

const term = (key) =>
  fc
    .tuple(pick("", "", "", "!"), pick(...labels[key], ...(key === "env" ? ["prod", "@inner", "@outer"] : [])))
    .map((parts) => parts.join(""))

const terms = (key) => weighted([3, term(key)], [1, some(term(key), 2, 3)])
const keys = fc.shuffledSubarray(Object.keys(labels), { minLength: 1, maxLength: 2 })
const selector = keys.chain((chosen) => fc.record(Object.fromEntries(chosen.map((key) => [key, terms(key)]))))

const workloadActor = pick(...workloadNames).map((name) => `workload:${name}`)
const common = [
  [5, selector],
  [3, pick("all")],
  [3, pick("ipList:l0", "ipList:l1", "ipList:names", "ipList:any")]
]
const virtualServiceActor = pick("virtualService:v0", "virtualService:v1")
const side = (...others) => some(weighted(...common, ...others), 1, 2)

const ports = pick(
  "tcp/80",
  "tcp/80",
  "tcp/81",
  "tcp/80-82",
  "tcp/53-82",
  "tcp/82",
  "udp/80",
  "udp/67-80",
  "tcp",
  "udp"
)
const entry = weighted(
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
const service = weighted(
  [2, some(entry, 1, 2)],
  [1, fc.record({ ports: some(entry, 0, 1), windows: some(windowsEntry, 1, 2) })]
)
const services = some(weighted([3, ports], [3, pick("s0", "s1")], [1, pick("All Services")]), 1, 2)

const ipList = some(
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

const binding = fc.record({
  workload: pick(...workloadNames),
  portOverrides: rarely(pick({ "tcp/80": "81" }, { "tcp/80": "81-82" }, { "udp/80": "82" }, { tcp: "82" }), {}, 1)
})

const virtualService = fc.record({
  labels: labelSet,
  service: weighted([3, some(ports, 1, 2)], [1, pick("s0", "s1")]),
  ipOverrides: rarely(some(pick("192.0.2.1", "10.0.0.0/30", "fd00::9"), 1, 2), [], 2),
  addresses: some(pick({ ip: "192.0.2.1" }, { ip: "10.0.0.1", port: 81 }, { fqdn: "*.example.com", port: 82 }), 0, 1),
  boundTo: some(binding, 1, 3)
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
  .map((rule) => (rule.resolveTo.includes("workloads") ? rule : { ...rule, services: [] }))

const denyRule = fc.record({
  ...scoped,
  from: side([1, workloadActor]),
  to: side([1, workloadActor]),
  override: fc.boolean()
})

const ruleSet = fc.record({
  enabled,
  scope: weighted([1, pick([], [{}])], [2, some(selector, 1, 2)]),
  rules: some(rule, 2, 5),
  denyRules: some(denyRule, 0, 2)
})

const group = (groups) => fc.record({ key: pick("env"), labels: fc.subarray(labels.env), groups: fc.subarray(groups) })

const sections = {
  labelGroups: fc.record({ inner: group([]), outer: group(["inner"]) }),
  services: each(["s0", "s1"], service),
  ipLists: fc.record({ l0: ipList, l1: ipList, names: pick(["*.example.com", "*.*.org"]) }),
  virtualServices: each(["v0", "v1"], virtualService),
  virtualServers: each(["lb"], virtualServer),
  ruleSets: each(["r0", "r1", "r2"], ruleSet),
  boundaries: each(["b0"], fc.record({ from: side(), to: side(), services, enabled }))
}

export const estate = fc.record({ labels: pick(labels), workloads: each(workloadNames, workload), ...sections })

/** New definitions for one section of an estate's policy, so that a cache which misses one kind of change shows. */
export const policyChange = fc.oneof(
  ...Object.entries(sections).map(([name, section]) => fc.record({ [name]: section }))
)

/** A workload's name, or an address. */
const party = weighted(
  [6, pick(...workloadNames).map((name) => ({ name }))],
  [2, pick(...hostAddresses).map((address) => ({ address }))],
  [2, pick(...otherAddresses).map((address) => ({ address }))]
)

const packet = weighted(
  [6, fc.record({ proto: pick(6), port: pick(80, 80, 80, 81, 81, 82) })],
  [3, fc.record({ proto: pick(6, 17, 17), port: pick(0, 52, 53, 67, 68, 79, 80, 82, 83, 546, 547, 65_535) })],
  [1, fc.record({ proto: pick(1, 58), icmpType: pick(0, 3, 8), icmpCode: pick(undefined, 0, 4) })],
  [
    1,
    pick(
      { proto: 1 },
      { proto: 47 },
      { proto: 0 },
      ...[129, 130, 136, 137, 143].map((icmpType) => ({ proto: 58, icmpType }))
    )
  ]
)

const details = fc.record({
  fqdn: rarely(pick("API.example.com", "api.example.com.", "a.b.example.com", "example.com", "ai.x.org"), undefined, 2),
  windowsServiceName: rarely(pick("SPOOLER", "other"), undefined, 2),
  processName: rarely(pick("c:\\app.exe", "other"))
})

const flow = fc.tuple(packet, details).map(([packet, details]) => ({ ...packet, ...details }))

export const questions = (count) => fc.noShrink(some(fc.record({ from: party, to: party, flow }), count, count))

/** At least one packet from each stretch of traffic that the services above, or essential traffic, tell apart. */
export const everyPacket = [
  ...[6, 17].flatMap((proto) => [1, 53, 54, 67, 68, 69, 80, 81, 82, 83].map((port) => ({ proto, port }))),
  ...[1, 58].flatMap((proto) => [
    ...[0, 3, 8, 99].map((icmpType) => ({ proto, icmpType, icmpCode: 9 })),
    { proto, icmpType: 3, icmpCode: 4 }
  ]),
  { proto: 47 },
  { proto: 200 }
]
