import { buildEstateOn } from "@firebreak/testing"
import { Effect, Runtime } from "effect"
import { describe, expect, it } from "vitest"
import { eventually } from "../../../../test-support/eventually.js"
import { needsRecheck } from "../../src/analysis/assertions/watch.js"
import { Replay } from "../../src/analysis/preview/Replay.js"
import { atOnce } from "../../src/base/runtime/pacing.js"
import { View } from "../../src/records/catalog/View.js"
import { Store } from "../../src/store/catalog/Store.js"
import { org, refusal, sharedPorts, start, tcp } from "../fixtures.js"

const host = (app, role, env, address, mode = "full") => ({ labels: { app, role, env }, address, mode })
const webToDb = { from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }
const shop = {
  scope: [
    { app: "shop", env: "prod" },
    { app: "shop", env: "dev" }
  ],
  rules: [webToDb]
}
const estate = {
  workloads: {
    web: host("shop", "web", "prod", "10.0.0.1"),
    db: host("shop", "db", "prod", "10.0.0.2"),
    dev: host("shop", "web", "dev", "10.0.0.3"),
    hr: host("hr", "db", "prod", "10.0.0.4")
  },
  ruleSets: { Shop: shop }
}
const leak = { ruleSets: { Leak: { rules: [{ from: { env: "dev" }, to: { role: "db" }, services: "tcp/22" }] } } }

const arrange = async (ports = sharedPorts()) => {
  const engine = await start(ports)
  const ids = await buildEstateOn(engine, estate)
  const labels = (...pairs) => pairs.map((pair) => ({ label: ids.label(pair) }))
  const never = {
    name: "Dev stays out",
    reaches: "never",
    sources: labels("env=dev"),
    destinations: labels("env=prod", "role=db")
  }
  const always = {
    name: "Web has its db",
    reaches: "always",
    services: [tcp(5432)],
    sources: labels("env=prod", "role=web"),
    destinations: labels("app=shop", "role=db")
  }
  const events = async (type) => (await engine.events.list(org, { type })).items
  const seen = (...flows) =>
    engine.flows.upload(
      org,
      flows.map(([from, to, port]) => ({ src: { ip: from }, dst: { ip: to }, service: { proto: 6, port } }))
    )
  return { engine, ids, never, always, events, seen }
}

describe("an assertion", () => {
  it("refuses a provision that would break it, with a counter-example, and nothing changes", async () => {
    const { engine, never } = await arrange()
    const { id } = await engine.assertions.create(org, never)
    await buildEstateOn(engine, { pending: leak })
    const error = await refusal(engine.provision())
    expect(error.code).toBe("assertion_broken")
    expect(error.message).toContain('"Dev stays out": dev (10.0.0.3) reaches db (10.0.0.2) on TCP 22.')
    expect(await engine.provisioning.pending(org)).toHaveLength(1)
    expect((await engine.assertions.check(org, id)).status).toBe("holds")
    expect((await engine.assertions.check(org, id, { version: "draft" })).counterExample.rules).toMatchObject([
      { name: "Leak" }
    ])
  })

  it("refuses a restore that would break it", async () => {
    const { engine, always } = await arrange()
    await engine.assertions.create(org, always)
    expect((await refusal(engine.provisioning.restore(org, 1))).message).toContain(
      "web (10.0.0.1) cannot reach db (10.0.0.2) on TCP 5432"
    )
    await engine.provisioning.restore(org, 1, { overrideAssertions: true })
  })

  it("can be overridden by an owner alone, which is audited, until a restore mends it", async () => {
    const { engine, never, events } = await arrange()
    await engine.assertions.create(org, never)
    await buildEstateOn(engine, { pending: leak })
    const override = (role) => engine.asRole(role).provisioning.provision(org, { overrideAssertions: true })
    expect((await refusal(override("admin")))._tag).toBe("Forbidden")
    const { id: version } = await override("owner")
    expect(await events("assertion.override")).toMatchObject([
      {
        severity: "warning",
        author: { name: "owner" },
        notifications: [{ info: { cause: `owner overrode it to provision version ${version}` } }]
      }
    ])
    await buildEstateOn(engine, { services: { another: "tcp/1" } })
    await engine.provisioning.restore(org, version - 1)
    await eventually(async () => expect(await events("assertion.restored")).toHaveLength(1))
    expect(await events("assertion.broken")).toEqual([])
  })

  it("is not lifted by a host that is offline, nor enforced while it is disabled", async () => {
    const { engine, ids, never } = await arrange()
    await engine.workloads.update(org, ids.workload("dev"), { labels: [ids.label("env=prod")] })
    await buildEstateOn(engine, {
      workloads: { away: { ...host("shop", "web", "dev", "10.0.0.9"), offline: true } },
      pending: leak
    })
    const { id } = await engine.assertions.create(org, never)
    expect((await refusal(engine.provision())).message).toContain("away (10.0.0.9) reaches")
    await engine.assertions.update(org, id, { enabled: false })
    await engine.provision()
  })

  it("raises one event, on all servers together, that names the change of mode that broke it", async () => {
    const ports = sharedPorts()
    const { engine, ids, always, events } = await arrange(ports)
    const other = await start(ports)
    await engine.assertions.create(org, { ...always, name: "Never", reaches: "never", services: [tcp(22)] })
    await engine.workloads.update(org, ids.workload("web"), { enforcementMode: "idle" })
    await engine.assertions.create(org, { ...always, name: "Marker", services: [tcp(1)] })
    await eventually(async () => expect(await events("assertion.broken")).toHaveLength(1))
    await other.labels.list(org)

    await engine.workloads.update(org, ids.workload("db"), { enforcementMode: "visibility_only" })
    await other.labels.list(org)
    await eventually(async () => expect(await events("assertion.restored")).toHaveLength(1))
    const [broken, marker, ...rest] = await events("assertion.broken")
    expect([marker.notifications[0].info.cause, rest]).toEqual(["it was broken when it was written", []])
    expect(broken.notifications[0].info).toEqual({
      assertion: "Never",
      counterExample: "web (10.0.0.1) reaches db (10.0.0.2) on TCP 22",
      cause: 'the mode of db changed from "full" to "visibility_only"'
    })
  })

  it("names the relabelling that broke it", async () => {
    const { engine, ids, always, events } = await arrange()
    await engine.assertions.create(org, { ...always, name: "Marker", services: [tcp(1)] })
    await engine.assertions.create(org, always)
    await engine.assertions.create(org, { ...always, name: "Last", services: [tcp(2)] })
    await eventually(async () => expect(await events("assertion.broken")).toHaveLength(2))
    await engine.workloads.relabel(org, { workloads: [ids.workload("db")], labels: [ids.label("env=dev")] })
    await eventually(async () => expect(await events("assertion.broken")).toHaveLength(3))
    expect((await events("assertion.broken"))[0].notifications[0].info.cause).toBe(
      'the labels of db changed from "app=shop env=prod role=db" to "app=shop env=dev role=db"'
    )
  })

  it("is checked again only after a change to a workload that policy can notice", async () => {
    const { engine, ids } = await arrange()
    const id = ids.workload("db")
    const active = async () =>
      new View(
        await Runtime.runPromise(
          engine.runtime,
          Effect.flatMap(Store, ({ unchecked }) => unchecked.latest)
        ),
        org
      ).provisioned
    const isNoticed = async (change) => {
      const before = await active()
      await change()
      return atOnce(needsRecheck(before, await active()))
    }
    const edit = (patch) => isNoticed(() => engine.workloads.update(org, id, patch))
    expect(await edit({ description: "new", name: "renamed", visibilityLevel: "flow_off" })).toBe(false)
    expect(await edit({ enforcementMode: "idle" })).toBe(true)
    expect(await edit({ labels: [] })).toBe(true)
    expect(await edit({ interfaces: [{ name: "eth0", address: "10.9.0.1" }] })).toBe(true)
    const other = await engine.workload()
    expect(await isNoticed(() => engine.workloads.update(org, other, { osId: "win-x86_64-server" }))).toBe(true)
    expect(await isNoticed(() => engine.workloads.delete(org, other))).toBe(true)
  })

  it("keeps its labels from being deleted, and hides workloads outside the caller's scope", async () => {
    const { engine, ids, never } = await arrange()
    const label = await engine.label("loc", "moon")
    await engine.assertions.create(org, { name: "Moon", reaches: "never", sources: [{ label }] })
    expect((await refusal(engine.labels.delete(org, label)))._tag).toBe("InUse")
    const { id } = await engine.assertions.create(org, never)
    await buildEstateOn(engine, { pending: leak })
    const viewer = engine.asRole("ruleset_viewer", [ids.label("env=dev")])
    expect((await viewer.assertions.check(org, id, { version: "draft" })).counterExample).toMatchObject({
      summary: "dev (10.0.0.3) reaches a workload outside your scope on TCP 22",
      destination: { workload: null, address: null },
      rules: [{ name: null }]
    })
  })
})

describe("a preview", () => {
  it("is no pass while nothing can be judged, and a supposed mode makes an unmanaged estate judged", async () => {
    const engine = await start()
    await buildEstateOn(engine, { workloads: { a: { address: "10.0.0.1" }, b: { address: "10.0.0.2" } } })
    const flow = {
      src: { ip: "10.0.0.1" },
      dst: { ip: "10.0.0.2" },
      service: { proto: 6, port: 22 },
      numConnections: 3
    }
    await engine.flows.upload(org, [
      { ...flow, flowDirection: "inbound" },
      { ...flow, flowDirection: "outbound" }
    ])
    expect(await engine.previews.preview(org)).toMatchObject({
      outcome: "inconclusive",
      judgedFlows: 0,
      unjudgedFlows: 2
    })
    expect(await engine.previews.preview(org, { suppose: [{ matching: [], enforcementMode: "full" }] })).toMatchObject({
      outcome: "break",
      newlyBlocked: {
        flows: 2,
        groups: [
          { port: 22, connections: 3, before: { decision: "unknown" }, after: { decision: "blocked", rules: [] } }
        ]
      },
      ransomwareCoverage: { before: 0, after: 100 }
    })
  })

  it("keeps to its window and its subset, and names the rule that is lost and the assertion that breaks", async () => {
    const { engine, ids, always, seen } = await arrange()
    await engine.assertions.create(org, always)
    await seen(["10.0.0.1", "10.0.0.2", 5432])
    await engine.ruleSets.delete(org, ids.ruleSet("Shop"))
    expect(await engine.previews.preview(org)).toMatchObject({
      outcome: "break",
      newlyBlocked: {
        groups: [{ before: { rules: [{ name: "Shop" }] }, example: { source: { workload: { name: "web" } } } }]
      },
      brokenAssertions: [{ name: always.name }]
    })
    expect((await engine.previews.preview(org, { subset: {} })).outcome).toBe("pass")
    expect((await engine.previews.preview(org, { subset: {}, endDate: "2001-01-01" })).outcome).toBe("inconclusive")
  })

  it("finds the flow that an offline host would lack once it is back", async () => {
    const { engine, ids, seen } = await arrange()
    await buildEstateOn(engine, { workloads: { away: { ...host("shop", "web", "prod", "10.0.0.9"), offline: true } } })
    await seen(["10.0.0.9", "10.0.0.2", 5432])
    expect((await engine.previews.preview(org)).outcome).toBe("pass")
    await engine.ruleSets.delete(org, ids.ruleSet("Shop"))
    expect(await engine.previews.preview(org)).toMatchObject({
      outcome: "break",
      newlyBlocked: {
        groups: [{ before: { decision: "allowed" }, example: { source: { workload: { name: "away" } } } }]
      }
    })
  })

  it("refuses what it would pass unseen: a supposition about nobody, and a named change out of scope", async () => {
    const { engine, ids, seen } = await arrange()
    await seen(["10.0.0.3", "10.0.0.4", 22])
    const nobody = { matching: [ids.label("app=hr"), ids.label("env=dev")], enforcementMode: "full" }
    expect(await refusal(engine.previews.preview(org, { suppose: [nobody] }))).toMatchObject({
      path: ["suppose", 0],
      reason: "chooses no workload"
    })
    await engine.ruleSets.delete(org, ids.ruleSet("Shop"))
    const { previews } = engine.asRole("ruleset_viewer", [ids.label("app=hr")])
    expect((await refusal(previews.preview(org, { subset: { ruleSets: [ids.ruleSet("Shop")] } })))._tag).toBe(
      "Forbidden"
    )
    expect((await previews.preview(org)).outcome).toBe("pass")
  })

  it("refuses suppositions that choose workloads more than 500,000 times", async () => {
    const engine = await start()
    const workloads = Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`host${n}`, {}]))
    await buildEstateOn(engine, { workloads })
    const suppose = Array(1000).fill({ matching: [], enforcementMode: "full" })
    expect((await refusal(engine.previews.preview(org, { suppose }))).reason).toMatch(/more than 500000 times/)
  })

  it("counts every flow of a scan, but keeps a bounded number of groups", () => {
    const evaluator = (decision) => ({
      endOf: (address) => ({ workload: null, address }),
      judge: (source, destination, traffic) => ({ decision, source, destination, traffic, matches: [] }),
      policy: { inOrder: () => [] }
    })
    const replay = new Replay(evaluator("allowed"), evaluator("blocked"), () => undefined, 2)
    const end = { address: 1n, workload: null }
    for (const port of [1, 2, 3, 1]) {
      replay.add({ source: end, destination: end, proto: 6, port, connections: 1, traits: { direction: "inbound" } })
    }
    expect(replay.lists.newlyBlocked.changes({}, 0)).toEqual({ flows: 4, numGroups: 2, groups: [] })
  })

  it("gives each rule that can match nothing its cause", async () => {
    const { engine } = await arrange()
    const rules = [
      { ...webToDb, to: { role: "cache" } },
      { ...webToDb, from: { role: "cache" } },
      { ...webToDb, from: { env: "dev" }, to: { env: "prod" } },
      { ...webToDb, from: "ipList:any", to: "ipList:any" },
      { ...webToDb, services: "Spooler" },
      webToDb
    ]
    const services = { Spooler: { windows: [{ serviceName: "Spooler" }] } }
    await buildEstateOn(engine, {
      labels: { role: ["cache"] },
      pending: { services, ruleSets: { Idle: { ...shop, rules } } }
    })
    const { idleRules } = await engine.previews.preview(org)
    expect(idleRules.map(({ cause }) => cause)).toEqual([
      "no_provider",
      "no_consumer",
      "no_shared_scope",
      "no_workload",
      "no_service"
    ])
  })

  it("shows a scoped caller only the flows of its scope, and lets it suppose nothing outside", async () => {
    const { engine, ids, seen } = await arrange()
    await seen(["10.0.0.1", "10.0.0.2", 5432], ["10.0.0.3", "10.0.0.4", 22])
    const { previews } = engine.asRole("ruleset_viewer", [ids.label("app=hr")])
    expect(await previews.preview(org)).toMatchObject({ judgedFlows: 1, ransomwareCoverage: null })
    const outside = { workloads: [ids.workload("dev")], enforcementMode: "idle" }
    expect((await refusal(previews.preview(org, { suppose: [outside] })))._tag).toBe("Forbidden")
    const everywhere = { suppose: [{ matching: [], enforcementMode: "idle" }] }
    expect((await previews.preview(org, everywhere)).newlyAllowed.flows).toBe(0)
    expect((await engine.previews.preview(org, everywhere)).newlyAllowed.flows).toBe(1)
  })
})

describe("the blast radius", () => {
  const ssh = (from, to) => ({ from: `workload:${from}`, to: `workload:${to}`, services: "tcp/22" })
  const chain = { pending: { ruleSets: { Chain: { rules: [ssh("dev", "web"), ssh("web", "hr")] } } } }
  const names = ({ reached }) => reached.map(({ path }) => path.map(({ workload }) => workload?.name ?? null))

  it("follows the risky ports under either version, and within the caller's scope shows only what it may", async () => {
    const { engine, ids } = await arrange()
    await buildEstateOn(engine, chain)
    const from = { workload: ids.workload("dev"), version: "draft" }
    expect((await engine.blastRadius.from(org, { ...from, version: "active" })).total).toBe(0)
    expect(names(await engine.blastRadius.from(org, from))).toEqual([["web"], ["web", "hr"]])
    expect(names(await engine.blastRadius.from(org, { ...from, maxHops: 1 }))).toEqual([["web"]])
    expect(await engine.blastRadius.from(org, { ...from, limit: 1 })).toMatchObject({
      total: 2,
      reached: [{ hops: 1 }]
    })

    await engine.workloads.relabel(org, { workloads: [ids.workload("hr")], labels: [ids.label("env=dev")] })
    const { blastRadius } = engine.asRole("ruleset_viewer", [ids.label("env=dev")])
    expect(names(await blastRadius.from(org, from))).toEqual([[null, "hr"]])
    expect((await refusal(blastRadius.from(org, { workload: ids.workload("web") })))._tag).toBe("Forbidden")
  })

  it("keeps to a scope of labels that no rule tests", async () => {
    const engine = await start()
    const [here, there] = [await engine.label("loc", "here"), await engine.label("loc", "there")]
    const hosts = []
    for (const [n, label] of [here, here, there, there].entries())
      hosts.push(await engine.workload([label], `10.0.0.${n + 1}`))
    for (const [label, origin, other] of [
      [here, hosts[0], hosts[1]],
      [there, hosts[2], hosts[3]]
    ]) {
      const blast = await engine.asRole("ruleset_viewer", [label]).blastRadius.from(org, { workload: origin })
      expect(blast).toMatchObject({ total: 1, reached: [{ workload: { id: other } }] })
    }
  })

  it("asks for ports where no service is risky, rather than say that nothing is reached", async () => {
    const { engine, ids } = await arrange()
    for (const { id, riskDetails } of (await engine.services.list(org)).items) {
      if (riskDetails?.ransomware) await engine.services.delete(org, id)
    }
    const query = { workload: ids.workload("dev"), version: "draft" }
    expect((await refusal(engine.blastRadius.from(org, query))).path).toEqual(["ports"])
  })

  it("can keep to ports on which something listens to the network", async () => {
    const engine = await start()
    const [origin, open, local] = await Promise.all([1, 2, 3, 4].map((n) => engine.workload([], `10.0.0.${n}`)))
    await engine.agents.attach(org, open, { openServicePorts: [{ protocol: 6, address: "0.0.0.0", port: 445 }] })
    await engine.agents.attach(org, local, { openServicePorts: [{ protocol: 6, address: "127.0.0.1", port: 445 }] })
    expect((await engine.blastRadius.from(org, { workload: origin })).total).toBe(3)
    expect((await engine.blastRadius.from(org, { workload: origin, listeningOnly: true })).reached).toMatchObject([
      { workload: { id: open }, path: [{ proto: 6, port: 445 }] }
    ])
  })
})
