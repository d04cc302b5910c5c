import { buildEstateOn, demoEstate } from "@firebreak/testing"
import { arbitraries } from "@firebreak/testing/properties"
import { Ajv } from "ajv"
import { FastCheck as fc } from "effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { parse } from "yaml"
import { gatewayCertificate } from "../../../../../test-support/gateway.js"
import { createEngine } from "../../../src/index.js"
import { org } from "../../fixtures.js"
import { folder, problemsOf, summary, yamlOf } from "./support.js"

// prettier-ignore
const awkward = [
  "no", "010", "1e3", "null", "~", "true", "2026-01-01", "a: b", "a #b", "#a", "- a", "[a]", "{a}", "a, b", "!a", "@a", "=a", "*a", "&a",
  "!@a", "'a'", '"a"', "a\\b", "a\nb", "a\tb", "é", "e\u0301", "日本", "😀", "a\u202Eb", "a\u2028b", "<<", "%a", "`a`", "a=b", "|", "?",
  "all", "any", "tcp", "tcp/80", "TCP/80", "443/tcp", "icmp", "proto/47", "22", "service:a", "workload:a", "ipList:a", "../a", "con", "CON",
  "constructor", "toString", "a".repeat(255)
]

const sid = "S-1-5-21-1004336348-1177238915-682003330-512"

/** Every kind of object, with every field that is not its default, under the given names. */
const everything = ([a, b, c]) => {
  const described = (tag) => ({ description: b, externalDataSet: a, externalDataReference: tag })
  const term = (value) => (/^[!@=]/.test(value) ? `=${value}` : value)
  const [one, service] = [{ app: term(a) }, `service:${a}`]
  return {
    workloads: { [a]: { labels: { app: a, "my.key": c }, address: "10.9.0.1" } },
    labels: { app: [a, b, c] },
    labelGroups: {
      [b]: { key: "app", labels: [b, a], ...described(c) },
      [a]: { key: "app", labels: [c] },
      outermost: { key: "app", groups: [a, b] }
    },
    services: {
      [a]: { ports: ["udp/1-9", "icmp/3/4", "47", "icmpv6"], processName: c, ...described(c) },
      [b]: { windows: [{ port: "*/135", serviceName: c }, { port: "tcp/1", processName: c }, { serviceName: a }] },
      [c]: { windowsEgress: [{ processName: "C:\\a b.exe" }] },
      risky: { ports: "tcp/7", ransomware: { category: "admin", severity: "low", osPlatforms: ["linux"] } }
    },
    ipLists: {
      [a]: { addresses: [{ address: "10.0.0.0/8", description: c }, "!10.1.0.0/16", "*.example.com"], ...described(c) },
      [b]: ["fd00::1-fd00::9", { address: "example.org", description: a }]
    },
    virtualServices: {
      [a]: {
        labels: { app: b },
        service: ["tcp/80", "udp/5-6"],
        applyTo: "internal_bridge_network",
        ipOverrides: ["192.0.2.1"],
        addresses: [{ fqdn: "a.example.com", port: 8, description: c }],
        ...described(c)
      },
      [b]: { service: "risky" }
    },
    secureConnectGateways: {
      [a]: {
        description: b,
        address: "192.0.2.7",
        networks: ["10.88.0.0/24"],
        ikeId: c,
        certificate: gatewayCertificate
      }
    },
    virtualServers: {
      [a]: {
        labels: { app: c },
        listens: { address: "192.0.2.9", port: "udp/53", name: b },
        service,
        pool: [one, `workload:${a}`],
        ...described(c)
      }
    },
    ruleSets: {
      [a]: {
        ...described(c),
        scope: [one, { app: [`@${b}`, `!${term(c)}`] }],
        rules: [
          { name: c, from: [`ipList:${a}`, `workload:${a}`], to: "all", services: [service, "tcp"], extraScope: true },
          { from: { "my.key": term(c) }, to: `virtualServer:${a}`, services: `service:${b}`, enabled: false },
          {
            from: "all",
            to: `virtualService:${a}`,
            resolveTo: ["virtual_services"],
            ...described(c),
            description: undefined
          },
          { from: "all", to: "all", services: "tcp/1", secConnect: true, users: [sid] },
          { from: "all", to: "all", services: "tcp/4", machineAuth: true },
          { from: "all", to: "all", services: "tcp/2", stateless: true, useWorkloadSubnets: ["from", "to"] },
          { from: "all", to: `ipList:${b}`, services: "tcp/3", egressServices: `service:${c}`, networkType: "all" }
        ].map((rule) => JSON.parse(JSON.stringify(rule))),
        denyRules: [{ name: a, from: { app: `!@${a}` }, to: "all", services: service, override: true }],
        ipTablesRules: [
          {
            name: b,
            hosts: "all",
            ipVersion: 6,
            statements: [{ tableName: "filter", chainName: "INPUT", parameters: "-j ACCEPT" }]
          }
        ]
      },
      [b]: { enabled: false }
    },
    boundaries: { [c]: { from: `ipList:${a}`, to: one, services: "All Services", enabled: false } },
    firewallSettings: {
      allowTraceroute: false,
      staticPolicyScopes: [one],
      ipForwardingEnabledScopes: [{ app: `@${a}` }],
      firewallCoexistence: [{ scope: one, illumioPrimary: true }]
    },
    assertions: {
      [a]: { from: one, reaches: "never", to: { app: `!${term(b)}` }, services: ["47", "tcp/22"], ...described(c) },
      [b]: { from: "all", reaches: "always", to: "all", enabled: false }
    }
  }
}

const engineWith = async (...estates) => {
  const engine = await createEngine()
  await engine.securityPrincipals.create(org, { sid, name: "Admins" })
  for (const estate of estates) await buildEstateOn(engine, estate)
  return engine
}

let validate

/** Exports the policy of some estates, and applies it to an org that has only their workloads. */
const checkRoundTrip = async (...estates) => {
  const from = await engineWith(...estates)
  const to = await engineWith(...estates.map(({ workloads }) => ({ workloads })))
  try {
    const exported = await from.policyFiles.export(org)
    const files = yamlOf(exported)
    const plan = await from.policyFiles.plan(org, files)
    expect([problemsOf(plan), summary(plan), plan.outcome]).toEqual([[], [], "unchanged"])

    const applied = await to.policyFiles.apply(org, { ...files, overrideAssertions: true })
    expect([problemsOf(applied), applied.outcome]).toEqual([[], "applied"])
    expect(await to.policyFiles.export(org)).toEqual(exported)
    expect((await to.policyFiles.plan(org, files)).outcome).toBe("unchanged")

    const paths = exported.files.map(({ path }) => path.toLowerCase())
    expect(new Set(paths).size).toBe(paths.length)
    validate ??= new Ajv({ strict: false }).compile(JSON.parse(exported.files.at(-1).content))
    // Some editors and linters still read YAML 1.1.
    for (const { content } of files.files) {
      expect(validate(parse(content)) || validate.errors).toBe(true)
      expect(parse(content, { version: "1.1" })).toEqual(parse(content))
    }
    return files.files.map(({ content }) => parse(content))
  } finally {
    await Promise.all([from.close(), to.close()])
  }
}

describe("export, apply, export", () => {
  it("gives the same bytes for the demo", () => checkRoundTrip(demoEstate))

  it("loses no field of any kind", async () => {
    const estate = everything(["a", "b", "c"])
    const documents = await checkRoundTrip(estate)
    const section = (key) => Object.assign({}, ...documents.map((document) => document[key]))
    const {
      workloads: _,
      labels: __,
      ...policy
    } = JSON.parse(JSON.stringify(estate).replaceAll("service:", "").replaceAll('"47"', '"proto/47"'))
    policy.labelGroups.b.labels.sort()
    policy.ruleSets.a.scope[1].app.sort()
    for (const [key, objects] of Object.entries(policy)) expect(section(key)).toMatchObject(objects)
  })

  it("takes away each field that has left the files", async () => {
    const { workloads, labels, ...full } = everything(["a", "b", "c"])
    const rule = { from: "all", to: "all", services: "tcp/1" }
    const least = {
      labelGroups: { key: "app" },
      services: "tcp/1",
      ipLists: ["10.0.0.1"],
      virtualServices: { service: "tcp/1" },
      virtualServers: {},
      secureConnectGateways: { address: "192.0.2.8", networks: ["10.0.0.0/8"], certificate: gatewayCertificate },
      ruleSets: { rules: [rule], denyRules: [{ ...rule, from: { app: "!@a" } }] },
      boundaries: rule,
      assertions: { from: "all", reaches: "never", to: "all", services: "tcp/9" }
    }
    const bare = { labels, firewallSettings: {} }
    for (const [section, spec] of Object.entries(least)) {
      bare[section] = Object.fromEntries(Object.keys(full[section]).map((name) => [name, spec]))
    }
    const [edited, fresh] = [await engineWith({ workloads, labels, ...full }), await engineWith({ workloads })]
    onTestFinished(async () => void (await Promise.all([edited.close(), fresh.close()])))
    for (const engine of [edited, fresh]) {
      const applied = await engine.policyFiles.apply(org, { ...folder(JSON.stringify(bare)), overrideAssertions: true })
      expect([problemsOf(applied), applied.outcome]).toEqual([[], "applied"])
    }
    expect(await edited.policyFiles.export(org)).toEqual(await fresh.policyFiles.export(org))
  })

  it("gives the same bytes whatever things are called", async () => {
    const [shuffled] = fc.sample(fc.shuffledSubarray(awkward, { minLength: awkward.length }), { seed: 20, numRuns: 1 })
    for (let at = 0; at < shuffled.length; at += 3) {
      await checkRoundTrip(everything([0, 1, 2].map((step) => shuffled[(at + step) % shuffled.length])))
    }
  })

  it("gives the same bytes for generated policies", () =>
    fc.assert(
      fc.asyncProperty(arbitraries.estate, async (estate) => void (await checkRoundTrip(estate))),
      { seed: 20, numRuns: 10, endOnFailure: true }
    ))
})
