import { buildEstateOn } from "@firebreak/testing"
import { arbitraries as any, naive } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { forEstates } from "../../estates.js"
import { org, refusal, start, tcp } from "../../fixtures.js"

const host = (env, address, mode) => ({ labels: { env }, address, mode })
const rule = (services, from = { env: "dev" }) => ({ rules: [{ from, to: { env: "prod" }, services }] })

const arrange = async ([devMode, prodMode], policy = {}, services = []) => {
  const engine = await start()
  const workloads = {
    dev: host("dev", "10.0.0.1", devMode),
    prod: host("prod", "10.0.0.2", prodMode),
    qa: host("qa", "10.0.0.3", devMode)
  }
  const ids = await buildEstateOn(engine, { workloads, ...policy })
  const [sources, destinations] = ["env=dev", "env=prod"].map((pair) => [{ label: ids.label(pair) }])
  const never = (name, services) =>
    engine.assertions.create(org, { name, reaches: "never", sources, destinations, services })
  const { id } = await never("Apart", services)
  const draft = (ruleSets) => buildEstateOn(engine, { pending: { ruleSets } })
  return { engine, ids, never, draft, check: (which = id) => engine.assertions.check(org, which) }
}

describe("a never assertion that is broken already", () => {
  it.each([
    ["in visibility mode", ["visibility_only", "visibility_only"]],
    ["unmanaged", [undefined, undefined]]
  ])("refuses a rule that opens a path between hosts that are %s, as the preview says", async (_, modes) => {
    const { engine, draft, check } = await arrange(modes)
    expect((await check()).status).toBe("broken")
    await draft({ Leak: rule("tcp/22") })
    const counterExample = { port: 22, summary: "dev (10.0.0.1) reaches prod (10.0.0.2) on TCP 22" }
    expect(await engine.previews.preview(org)).toMatchObject({
      outcome: "break",
      brokenAssertions: [{ counterExample }]
    })
    expect((await refusal(engine.provision())).message).toContain(counterExample.summary)
    await engine.provisioning.provision(org, { overrideAssertions: true })
    expect((await engine.events.list(org, { type: "assertion.override" })).items).toHaveLength(1)
  })

  it("lets a path stay, by whichever rule, and refuses one more port", async () => {
    const { engine, ids, draft } = await arrange(["full", "full"], { ruleSets: { Old: rule("tcp/22-23") } })
    await draft({ Same: rule("tcp/22"), Other: rule("tcp/80", { env: "qa" }) })
    await engine.ruleSets.delete(org, ids.ruleSet("Old"))
    await engine.provision()
    await draft({ Wider: rule("tcp/22-23") })
    expect((await refusal(engine.provision())).message).toContain("on TCP 23")
  })

  it("refuses the removal of a deny that selective hosts rely on", async () => {
    const boundaries = { Ssh: { from: { env: "dev" }, to: { env: "prod" }, services: "tcp/22" } }
    const { engine, ids } = await arrange(["selective", "selective"], { boundaries })
    await engine.boundaries.delete(org, ids.boundary("Ssh"))
    expect((await refusal(engine.provision())).message).toContain("on TCP 22")
  })

  it("counts the paths of a host that a supposed label brings under it", async () => {
    const { engine, ids } = await arrange(["visibility_only", "visibility_only"])
    const suppose = [{ workloads: [ids.workload("qa")], labels: [ids.label("env=dev")] }]
    const { brokenAssertions } = await engine.previews.preview(org, { suppose })
    expect(brokenAssertions).toMatchObject([{ counterExample: { source: { workload: { name: "qa" } } } }])
  })

  it("refuses exactly the changes in which the naive evaluator finds a new path", async () => {
    const packets = [80, 81, 82].map((port) => ({ proto: 6, port }))
    const estates = any.estate.map((estate) => ({
      ...estate,
      // A path that depends on the listening program is the business of the assertions' own property.
      workloads: Object.fromEntries(
        Object.entries(estate.workloads).map(([name, spec]) => [name, { ...spec, os: "ubuntu" }])
      )
    }))
    const pairs = ["role=web", "role=db", "env=prod", "env=dev"]
    const seen = new Set()
    await forEstates(
      { runs: 12, estates },
      fc.oneof(any.policy, any.policyChange),
      async ({ engine, ids }, pending) => {
        await buildEstateOn(engine, { pending })
        const worlds = [await naive.readWorld(engine, org, "active"), await naive.readWorld(engine, org, "draft")]
        const withHosts = (edit) => worlds.map((world) => ({ ...world, workloads: world.workloads.map(edit) }))
        const online = withHosts((workload) => ({ ...workload, online: true }))
        const agent = {
          ...worlds[0].workloads.find(({ agent }) => agent)?.agent,
          status: "active",
          suspensionMark: null
        }
        const inFull = withHosts((workload) => ({ ...workload, online: true, enforcementMode: "full", agent }))
        const isOpened = (from, to) =>
          [online, inFull].some((both) =>
            packets.some((packet) => {
              const [was, is] = both.map((world) =>
                naive
                  .decideEachWay(world, { workload: from.id }, { workload: to.id }, packet)
                  .some(({ decision }) => decision !== "blocked")
              )
              return is && !was
            })
          )
        const hosts = worlds[0].workloads
        const opened = hosts.flatMap((from) =>
          hosts.filter((to) => from !== to && isOpened(from, to)).map((to) => [from, to])
        )

        const expected = []
        for (const [from, to] of pairs.flatMap((from) => pairs.map((to) => [from, to]))) {
          const [source, destination, name] = [ids.label(from), ids.label(to), `${from} ${to}`]
          const sides = { sources: [{ label: source }], destinations: [{ label: destination }] }
          await engine.assertions.create(org, {
            name,
            reaches: "never",
            ...sides,
            services: [{ ...tcp(80), toPort: 82 }]
          })
          const isBreach = opened.some(([a, b]) => a.labels.includes(source) && b.labels.includes(destination))
          if (isBreach) expected.push(name)
          seen.add(isBreach)
        }
        expect((await engine.previews.preview(org)).brokenAssertions.map(({ name }) => name)).toEqual(expected)
      }
    )
    expect(seen.size).toBe(2)
  })
})

describe("essential traffic", () => {
  it("breaks an assertion on all traffic wherever it breaks one on its port, until policy takes it away", async () => {
    const { engine, never, check } = await arrange(["full", "visibility_only"])
    const dns = await never("No DNS", [tcp(53)])
    expect((await check(dns.id)).status).toBe("broken")
    expect((await check()).counterExample.summary).toMatch(/on TCP 53, which is essential traffic$/)

    const denyRules = [{ from: { env: "dev" }, to: { env: "prod" }, services: "All Services", override: true }]
    await buildEstateOn(engine, { ruleSets: { Apart: { denyRules } } })
    expect((await check(dns.id)).status).toBe("holds")
    expect((await check()).counterExample).toMatchObject({ proto: 17, port: 67 })
    await engine.firewall.update(org, { allowDhcpClient: false })
    await engine.provision()
    expect((await check()).status).toBe("holds")
  })

  it("opens no path between two hosts in full, and neighbour discovery cannot be asserted against", async () => {
    const { never, check } = await arrange(["full", "full"])
    expect((await check()).status).toBe("holds")
    expect(await refusal(never("Discovery", [{ proto: 58, icmpType: 135 }]))).toMatchObject({ path: ["services", 0] })
  })
})
