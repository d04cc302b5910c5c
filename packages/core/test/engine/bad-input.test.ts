import { describe, expect, it } from "vitest"
import { ams, org, refusal, rule, start, tcp } from "../fixtures.js"

let deep = []
for (let depth = 0; depth < 20_000; depth++) deep = [deep]

const never = [
  1e308,
  2 ** 53,
  NaN,
  1.5,
  10n,
  "a\0b",
  "\ud800",
  Symbol("odd"),
  deep,
  JSON.parse('{"__proto__":{"x":1}}')
]
const odd = [
  ...never,
  undefined,
  null,
  true,
  -1,
  0,
  "",
  "1",
  "constructor",
  [],
  [null],
  Array(2),
  {},
  Object.create(null)
]

/** Every copy of a value in which one part, or the whole, is replaced. */
function* mutations(value, replacement) {
  yield replacement
  if (typeof value !== "object" || value === null) return
  for (const key of Object.keys(value)) {
    for (const part of mutations(value[key], replacement))
      yield Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: part })
  }
}

const prepared = async () => {
  const e = await start()
  const label = await e.label("app", "a")
  const [workload, group, virtualService] = [await e.workload([label]), await e.group("app"), await e.virtualService()]
  const [ruleSet, service] = [await e.ruleSet(), await e.service()]
  const ruleId = await e.rule(ruleSet)
  await e.provision()
  const dimension = (await e.labelDimensions.list(org)).items[0].id
  const subset = { ruleSets: [ruleSet], labelGroups: [group] }
  const server = { name: "s", labels: [label], service, providers: [{ workload }], mode: "enforced" }
  const calls = {
    "labels.create": [{ key: "app", value: "b", externalDataSet: "s" }],
    "labels.get": [label, { usage: true }],
    "labels.list": [{ value: "a", limit: 1 }],
    "labels.delete": [label],
    "labelDimensions.update": [dimension, { displayInfo: { initial: "R" } }],
    "securityPrincipals.bulkCreate": [[{ sid: "S-1", name: "p" }]],
    "workloads.update": [workload, { labels: [label], interfaces: [{ name: "e", address: "::1", cidrBlock: 64 }] }],
    "workloads.list": [{ labels: [[label, { key: "env", exists: false }]] }],
    "workloads.bulkCreate": [[{ name: "w" }]],
    "services.update": [service, { servicePorts: [tcp(1, 2)], windowsServices: [{ serviceName: "s" }] }],
    "services.get": [service, { version: 2 }],
    "ipLists.create": [{ name: "l", ipRanges: [{ fromIp: "::1", toIp: "::2" }], fqdns: [{ fqdn: "a.b" }] }],
    "labelGroups.update": [group, { labels: [label], subGroups: [] }],
    "labelGroups.allLabels": [group, { version: "active" }],
    "ruleSets.update": [ruleSet, { scopes: [[{ label }]], rules: [{ id: ruleId, providers: [ams] }] }],
    "rules.create": [ruleSet, rule()],
    "rules.update": [ruleSet, ruleId, { enabled: true }],
    "rules.list": [ruleSet, { version: "draft", enabled: true }],
    "boundaries.create": [{ name: "b", ...rule() }],
    "virtualServices.bulkUpdate": [[{ id: virtualService, patch: { servicePorts: [tcp(1)] } }]],
    "serviceBindings.bulkCreate": [[{ virtualService, workload, portOverrides: [{ newPort: 1 }] }]],
    "virtualServers.create": [server],
    "firewall.update": [{ staticPolicyScopes: [[{ labelGroup: group }]] }],
    "provisioning.provision": [{ subset, message: "m" }],
    "provisioning.impact": [{ subset }],
    "provisioning.dependencies": [{ operation: "commit", subset }],
    "provisioning.modifiedObjects": [2],
    "provisioning.restore": [1],
    "decisions.explain": [{ source: { workload }, destination: { address: "10.0.0.1" }, proto: 6, port: 80 }],
    "ruleSearch.search": [{ providers: [{ label }], resolveActors: true, ingressServices: [tcp(80)] }],
    "ruleSearch.coverage": [[{ source: { labels: [label] }, destination: { ipList: 1 }, services: [{ proto: 6 }] }]]
  }
  return { e, calls, label, ruleSet, dimension }
}

describe("bad input", () => {
  it("gives a tagged error, never a defect, whichever part of a call is wrong", async () => {
    const { e, calls } = await prepared()
    const defects = new Set()
    for (const [name, args] of Object.entries(calls)) {
      const [service, method] = name.split(".")
      for (const mutant of odd.flatMap((value) => [...mutations(args, value)].slice(1))) {
        await e[service][method](org, ...mutant).catch((error) => {
          if (error._tag === undefined || error._tag === "ParseError" || !error.message)
            defects.add(`${name}: ${error.name}`)
        })
      }
    }
    expect([...defects]).toEqual([])
    for (const orgId of odd) {
      const { _tag } = await refusal(e.services.create(orgId, { name: "s" }))
      expect(_tag).toBe(typeof orgId === "number" ? "NotFound" : "InvalidInput")
    }
    expect({}.x).toBeUndefined()
    expect((await (await start(e.ports)).ruleSets.list(org)).items).toEqual((await e.ruleSets.list(org)).items)
  })

  it("is refused wherever it stands in a record", async () => {
    const e = await start()
    const input = { name: "a", scopes: [[]], rules: [rule({ description: "d" })] }
    const tags = new Set()
    for (const mutant of never.flatMap((value) => [...mutations(input, value)]))
      tags.add((await refusal(e.ruleSets.create(org, mutant)))._tag)
    expect([...tags]).toEqual(["InvalidInput"])
  })

  it("is named by its field and its cause", async () => {
    const { e, label, ruleSet, dimension } = await prepared()
    const messageOf = async (call) => (await refusal(call)).message
    expect(await messageOf(e.labels.create(org, { key: "app" }))).toBe("value is required")
    expect(await messageOf(e.labels.update(org, label, JSON.parse('{"__proto__":{}}')))).toBe(
      "__proto__ is not a known field"
    )
    expect(await messageOf(e.labels.update(org, label, { value: "\0" }))).toBe(
      "value must not hold NUL or a lone surrogate"
    )
    expect(await messageOf(e.rule(ruleSet, { ingressServices: [tcp(2 ** 64)] }))).toMatch(
      /^ingressServices.0.port must be an integer from 0 to 65535/
    )
    expect(await messageOf(e.labelDimensions.update(org, dimension, { displayInfo: 5 }))).toBe(
      "displayInfo must be an object"
    )
    expect(await messageOf(e.ruleSets.get(org, ruleSet, "active"))).toBe("The input must be an object")
  })
})
