import { buildEstateOn } from "@firebreak/testing"
import { arbitraries as any, naive } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { firstOrg as org } from "../../src/index.js"
import { forEstates } from "../estates.js"

const pick = (...values) => fc.constantFrom(...values)

/** Adds twins of some workloads, since the analyses work on groups of hosts that policy cannot tell apart. */
const estates = fc
  .tuple(any.estate, fc.array(fc.tuple(pick(...any.workloadNames), any.mode, fc.boolean()), { maxLength: 4 }))
  .map(([estate, twins]) => ({
    ...estate,
    workloads: {
      ...estate.workloads,
      ...Object.fromEntries(
        twins.map(([name, mode, isSame], index) => [
          `twin${index}`,
          { ...estate.workloads[name], address: `10.0.0.${20 + index}`, ...(!isSame && { mode }) }
        ])
      )
    }
  }))

const range = (proto, port = null, toPort = null) => ({ proto, port, toPort })
const portRange = pick(range(6, 80), range(6, 80), range(6, 81, 82), range(6, 53), range(6, 53, 82), range(17, 67, 80))

/** The naive evaluator is slow, and one world is asked the same thing many times. */
const remembered = (ask) => {
  const worlds = new WeakMap()
  return (world, from, to, flow) => {
    const answers = worlds.get(world) ?? worlds.set(world, new Map()).get(world)
    const key = from.id + to.id + JSON.stringify(flow)
    if (!answers.has(key)) answers.set(key, ask(world, { workload: from.id }, { workload: to.id }, flow))
    return answers.get(key)
  }
}

const eachWay = remembered(naive.decideEachWay)
const decision = remembered((world, from, to, flow) => naive.decide(world, from, to, [flow])[0].decision)

const allOnline = (world) => ({
  ...world,
  workloads: world.workloads.map((workload) => ({ ...workload, online: true }))
})

const programs = [
  {},
  ...["Spooler", "other"].flatMap((windowsServiceName) =>
    ["C:\\App.exe", "other"].map((processName) => ({ windowsServiceName, processName }))
  )
]

const packetsIn = (entry) => any.everyPacket.filter((packet) => naive.fitsPorts(packet, entry))

/** Whether anything of an entry gets through. */
const passes = (world, from, to, entry) => {
  const hasPrograms = /^win/i.test(to.osId) && world.services.some(({ windowsServices }) => windowsServices.length > 0)
  return packetsIn(entry)
    .flatMap((packet) => (hasPrograms ? programs : [{}]).map((program) => ({ ...packet, ...program })))
    .some((flow) => eachWay(world, from, to, flow).some(({ decision }) => decision !== "blocked"))
}

describe("assertions", () => {
  const side = fc.array(
    fc.tuple(pick("role=web", "role=db", "env=prod", "env=dev", "os.zone=a"), pick(false, false, true)),
    {
      maxLength: 2
    }
  )
  const statement = fc.record({
    reaches: pick("never", "never", "always"),
    sources: side,
    destinations: side,
    services: fc.array(fc.oneof(portRange, portRange, pick(range(1), range(47), range(-1))), { maxLength: 2 })
  })

  it("hold exactly when no pair of workloads and no packet says otherwise", async () => {
    const seen = new Set()
    await forEstates(
      { runs: 15, estates },
      fc.array(statement, { minLength: 8, maxLength: 8 }),
      async ({ engine, ids }, statements) => {
        const world = allOnline(await naive.readWorld(engine, org, "active"))
        const select = (terms) =>
          world.workloads.filter(({ labels }) =>
            terms.every(([term]) => {
              const ofKey = terms.filter(([other]) => other.split("=")[0] === term.split("=")[0])
              const own = world.labels.find(({ id, key }) => labels.includes(id) && key === term.split("=")[0])
              const listed = (exclusion) =>
                ofKey.filter((entry) => entry[1] === exclusion).map(([pair]) => ids.label(pair))
              return (
                own && !listed(true).includes(own.id) && (listed(false).length === 0 || listed(false).includes(own.id))
              )
            })
          )

        for (const [index, { reaches, sources, destinations, services }] of statements.entries()) {
          const entries = (terms) => terms.map(([pair, exclusion]) => ({ label: ids.label(pair), exclusion }))
          const input = { name: `a${index}`, enabled: false, reaches, services }
          const { id } = await engine.assertions.create(org, {
            ...input,
            sources: entries(sources),
            destinations: entries(destinations)
          })
          const asked = services.length === 0 ? [range(-1)] : services
          const isBreach = ([from, to]) =>
            asked.some((entry) =>
              reaches === "never"
                ? passes(world, from, to, entry)
                : packetsIn(entry).some((packet) => decision(world, from, to, packet) === "blocked")
            )
          const pairs = select(sources).flatMap((from) =>
            select(destinations).flatMap((to) => (from === to ? [] : [[from, to]]))
          )

          const { status, counterExample } = await engine.assertions.check(org, id)
          expect(status, JSON.stringify(statements[index])).toBe(
            pairs.length === 0 ? "empty" : pairs.some(isBreach) ? "broken" : "holds"
          )
          seen.add(`${reaches} ${status}`)
          if (counterExample === null) continue
          const { source, destination } = counterExample
          const pair = pairs.find(([from, to]) => from.id === source.workload.id && to.id === destination.workload.id)
          expect(asked.some((entry) => naive.fitsPorts(counterExample, entry))).toBe(true)
          expect(decision(world, ...pair, counterExample) === "blocked").toBe(reaches === "always")
        }
      }
    )
    expect(seen.size).toBe(6)
  })
})

describe("the blast radius", () => {
  const question = fc.record({
    origin: pick(...any.workloadNames),
    // Essential ports reach most hosts in one hop, so they must be rare for long paths to turn up.
    ports: fc.array(fc.oneof(portRange, pick(range(6, 80), range(6, 81, 82), range(17, 69, 80))), {
      minLength: 1,
      maxLength: 2
    })
  })

  it("is what a search over every pair of workloads finds, each by a shortest path", async () => {
    const depths = new Set()
    await forEstates(
      { runs: 25, estates },
      fc.array(question, { minLength: 4, maxLength: 4 }),
      async ({ engine, ids }, questions) => {
        const world = await naive.readWorld(engine, org, "active")
        const byId = (id) => world.workloads.find((workload) => workload.id === id)
        for (const { origin, ports } of questions) {
          const start = ids.workload(origin)
          const hops = new Map([[start, 0]])
          for (const [id, depth] of hops) {
            for (const to of world.workloads) {
              if (!hops.has(to.id) && ports.some((entry) => passes(world, byId(id), to, entry)))
                hops.set(to.id, depth + 1)
            }
          }
          hops.delete(start)

          const { reached, total } = await engine.blastRadius.from(org, { workload: start, ports })
          expect(new Map(reached.map(({ workload, hops }) => [workload.id, hops]))).toEqual(hops)
          expect(total).toBe(hops.size)
          for (const { workload, path, hops } of reached) {
            expect([path.length, path.at(-1).workload]).toEqual([hops, workload])
            for (const [index, { workload: to, proto, port }] of path.entries()) {
              const from = byId(path[index - 1]?.workload.id ?? start)
              expect(
                programs.some(
                  (program) => decision(world, from, byId(to.id), { proto, port, ...program }) !== "blocked"
                )
              ).toBe(true)
            }
            depths.add(hops)
          }
        }
      }
    )
    expect([...depths]).toEqual(expect.arrayContaining([1, 2, 3]))
  })
})

describe("a preview", () => {
  const supposition = fc.record({
    name: pick(...any.workloadNames),
    mode: pick(undefined, "full", "selective", "visibility_only", "visibility_only"),
    label: pick("role=db", "env=dev")
  })
  const address = pick("10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.1.1", "10.0.0.20", "192.0.2.1")
  const flow = fc.record({ from: address, to: address, proto: pick(6, 6, 17), port: pick(53, 80, 80, 81, 82) })
  const change = fc.record({
    pending: any.policyChange,
    suppose: fc.array(supposition, { minLength: 2, maxLength: 4 }),
    flows: fc.uniqueArray(flow, { minLength: 60, maxLength: 60, selector: JSON.stringify })
  })

  it("says what the naive evaluator finds once the change has really been made", async () => {
    const totals = { newlyBlocked: 0, newlyAllowed: 0, newlyPotentiallyBlocked: 0, idle: 0 }
    await forEstates({ runs: 15, estates }, change, async ({ engine, ids }, { pending, suppose, flows }) => {
      await buildEstateOn(engine, { pending })
      const reports = flows.map(({ from, to, proto, port }) => ({
        src: { ip: from },
        dst: { ip: to },
        service: { proto, port }
      }))
      expect((await engine.flows.upload(org, reports)).refused).toEqual([])
      const before = await naive.readWorld(engine, org, "active")
      const preview = await engine.previews.preview(org, {
        suppose: suppose.map(({ name, mode, label }) => ({
          workloads: [ids.workload(name)],
          labels: [ids.label(label)],
          enforcementMode: mode
        }))
      })
      expect(await naive.readWorld(engine, org, "active")).toEqual(before)

      await engine.provisioning.provision(org)
      for (const { name, mode, label } of suppose) {
        const id = ids.workload(name)
        await engine.workloads.relabel(org, { workloads: [id], labels: [ids.label(label)] })
        const { agent } = await engine.workloads.update(org, id, { enforcementMode: mode })
        if (mode && agent === null) await engine.agents.attach(org, id)
      }
      const after = await naive.readWorld(engine, org, "active")

      const online = [before, after].map(allOnline)
      const holder = (ip) => after.workloads.some(({ addresses }) => addresses.some(({ address }) => address === ip))
      const fates = flows.map(({ from, to, proto, port }) => {
        const fate = (worlds) =>
          worlds.map((world) => naive.decide(world, { address: from }, { address: to }, [{ proto, port }])[0].decision)
        const isLost = ([was, is]) => was !== "blocked" && is === "blocked"
        const [now, onceOnline] = [fate([before, after]), fate(online)]
        const [was, is] = !isLost(now) && isLost(onceOnline) ? onceOnline : now
        return { was, is, text: `${holder(from)} ${holder(to)} ${proto}/${port} ${was} ${is}` }
      })
      const expected = {
        newlyBlocked: ({ was, is }) => was !== "blocked" && is === "blocked",
        newlyAllowed: ({ was, is }) =>
          was !== is && (was === "blocked" || (was === "potentially_blocked" && is === "allowed")),
        newlyPotentiallyBlocked: ({ was, is }) => ["allowed", "unknown"].includes(was) && is === "potentially_blocked"
      }
      for (const [shift, test] of Object.entries(expected)) {
        const found = preview[shift].groups.flatMap((group) =>
          Array(group.flows).fill(
            `${group.sourceLabels !== null} ${group.destinationLabels !== null} ${group.proto}/${group.port} ${group.before.decision} ${group.after.decision}`
          )
        )
        expect(found.toSorted(), shift).toEqual(
          fates
            .filter(test)
            .map(({ text }) => text)
            .toSorted()
        )
        totals[shift] += preview[shift].flows
      }
      const unjudged = fates.filter(({ was, is }) => was === "unknown" && is === "unknown").length
      expect(preview).toMatchObject({ unjudgedFlows: unjudged, judgedFlows: flows.length - unjudged })

      const idle = new Set(preview.idleRules.flatMap(({ rule }) => (rule.kind === "sec_rule" ? rule.id : [])))
      totals.idle += idle.size
      const idleWorld = {
        ...after,
        rules: after.rules.filter(({ kind, rule }) => kind === "allow" && idle.has(rule.id))
      }
      const parties = [
        ...after.workloads.map(({ id }) => ({ workload: id })),
        ...["192.0.2.1", "10.0.0.0", "10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.5.5", "fd00::9"].flatMap((address) =>
          holder(address) ? [] : { address }
        )
      ]
      const packets = [
        { proto: 6, port: 80 },
        { proto: 6, port: 81 },
        { proto: 6, port: 82 },
        { proto: 17, port: 80 }
      ]
      for (const source of parties) {
        // Between two plain addresses there is no host to hold a rule.
        for (const destination of parties.filter(({ workload }) => workload ?? source.workload)) {
          const matched = packets.flatMap((packet) =>
            naive.allowingRules(idleWorld, source, destination, [{ ...packet, fqdn: "api.example.com" }])
          )
          expect(matched).toEqual([])
        }
      }
    })
    for (const total of Object.values(totals)) expect(total).toBeGreaterThan(10)
  })
})
